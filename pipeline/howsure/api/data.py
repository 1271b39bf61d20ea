"""Data as callers hand it over. It is turned into frames of Arrow columns here, so the engine needs no pandas."""

import hashlib
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from types import NoneType
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from howsure.errors import refusal
from howsure.read.formats.arrow_tables import Frame, FrameColumn, columns_of, frame_of, stacked
from howsure.read.formats.stored_cells import Cells

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class _SeriesColumn:
    """Converts only the rows asked for, so a column that the spec does not use costs next to nothing."""

    series: "pd.Series"

    def __len__(self) -> int:
        return len(self.series)

    def __getitem__(self, rows: slice) -> Cells:
        from pandas.api.types import infer_dtype

        part = self.series.iloc[rows]
        # Among objects, Arrow would round a Timedelta down to microseconds.
        if part.dtype == object and infer_dtype(part) == "timedelta":
            part = part.infer_objects()
        if part.dtype != object:
            with suppress(pa.ArrowException, TypeError, OverflowError, UnicodeError):
                array = pa.array(part, from_pandas=True)
                # Arrow knows pandas' intervals and periods only by how they are stored.
                if not isinstance(getattr(array.type, "value_type", array.type), pa.ExtensionType):
                    return array
            if part.dtype.kind not in "biuf":
                return [None if blank else str(cell) for cell, blank in zip(part, part.isna(), strict=True)]
        return list(part.astype(object).to_numpy(object, na_value=None).tolist())


@dataclass(frozen=True)
class _PandasFrame(Frame):
    original: "pd.DataFrame"

    def sha256(self) -> str:
        from pandas.util import hash_pandas_object

        frame = self.original
        hashable = frame.astype({name: str for name, kind in frame.dtypes.items() if kind.name == "object"})
        return hashlib.sha256(hash_pandas_object(hashable, index=False).to_numpy().tobytes()).hexdigest()


def _from_pandas(original: "pd.DataFrame") -> Frame:
    has_named_index = any(name is not None and name not in original.columns for name in original.index.names)
    frame = original.reset_index() if has_named_index else original
    return _PandasFrame(list(map(str, frame.columns)), [_SeriesColumn(one) for _, one in frame.items()], original)


def as_frames(data: Any) -> Any:
    """DataFrames, records and plain numbers become frames. Paths stay as they are."""
    if isinstance(data, Mapping):
        return {name: as_frames(item) for name, item in data.items()}
    if isinstance(data, list | tuple):
        return _from_list(data)
    # Whoever holds a DataFrame has imported pandas.
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame):
        return _from_pandas(data)
    if pandas and isinstance(data, pandas.Series | pandas.Index | pandas.api.extensions.ExtensionArray):
        return _from_pandas(pandas.DataFrame({"value": pandas.Series(data).to_numpy()}))
    if isinstance(data, np.ma.MaskedArray) and data.ndim == 1:
        return _from_list(data.tolist())
    if getattr(data, "ndim", 0) == 1:
        return frame_of({"value": _of_array(np.asarray(data))})
    return data


def _from_list(items: Sequence[Any]) -> Frame | Sequence[Any]:
    if items and all(isinstance(item, Mapping) for item in items):
        return frame_of({str(name): _typed(cells) for name, cells in columns_of(items).items()})
    if any(issubclass(kind, str | os.PathLike) for kind in set(map(type, items))):
        return items
    return frame_of({"value": _typed(items)})


def _typed(cells: Sequence[object]) -> FrameColumn:
    """An array if they are all of one kind of number. Times and other objects are left to pandas, which knows them."""
    kinds = set(map(type, cells))
    if kinds in ({float}, {int}, {bool}):
        return np.array(cells)
    if kinds <= {float, int, bool, str, NoneType}:
        # Only NaN differs from itself.
        return [None if cell != cell else cell for cell in cells]
    return _by_pandas(list(cells))


def _of_array(cells: NDArray[Any]) -> FrameColumn:
    return cells if cells.dtype.kind in "biuf" else _by_pandas(cells)


def _by_pandas(cells: Cells) -> FrameColumn:
    import pandas as pd

    return _SeriesColumn(pd.Series(cells))


def pooled(frames: Sequence[Frame]) -> Frame:
    """The frames as one, each below the last."""
    originals = [frame.original for frame in frames if isinstance(frame, _PandasFrame)]
    if len(frames) == 1:
        return frames[0]
    if len(originals) == len(frames):
        return _from_pandas(sys.modules["pandas"].concat(originals))
    return stacked(frames)


def refuse_columns(data: Any, keys: Mapping[str, Any]) -> None:
    if isinstance(data, Mapping) and any(str(name) in data for name in np.atleast_1d(keys.get("compare_by", ()))):
        raise refusal("`data` maps system names to their data, and this maps columns.", "Pass pandas.DataFrame(data).")
