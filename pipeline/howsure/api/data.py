"""Data as callers hand it over."""

import os
from collections.abc import Mapping
from typing import Any

import pandas as pd

from howsure.errors import refusal


def as_frames(data: Any) -> Any:
    """Records and plain numbers become DataFrames. Paths stay as they are."""
    if isinstance(data, list | tuple) and data and all(isinstance(item, Mapping) for item in data):
        return pd.DataFrame(list(data))
    if isinstance(data, Mapping):
        return {name: as_frames(item) for name, item in data.items()}
    is_numbers = isinstance(data, list | tuple) and not any(isinstance(item, str | os.PathLike) for item in data)
    return pd.DataFrame({"value": pd.Series(data).to_numpy()}) if is_numbers or getattr(data, "ndim", 0) == 1 else data


def refuse_columns(data: Any, keys: Mapping[str, Any]) -> None:
    if isinstance(data, Mapping) and str(keys.get("compare_by")) in data:
        raise refusal("`data` maps system names to their data, and this maps columns.", "Pass pandas.DataFrame(data).")
