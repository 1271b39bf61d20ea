"""The result's lists, other than its findings, as DataFrames. Their columns are the JSON's fields."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from howsure.errors import listing, quoted, refusal
from howsure.report.wording.words import group_label
from howsure.results import Analysis

if TYPE_CHECKING:
    import pandas as pd

Record = dict[str, Any]


def _members(owners: list[Record], key: str) -> list[Record]:
    """Each with the measure and the group of its owner."""
    return [
        {"measure": owner["measure"], "group": owner["group"]} | one for owner in owners for one in owner.get(key, ())
    ]


_TABLES: dict[str, Callable[[Record], Iterable[Record]]] = {
    "rankings": lambda result: _members(result["rankings"], "systems"),
    "terms": lambda result: _members(result["models"], "terms"),
    "settings": lambda result: _members(result["models"], "settings"),
    "models": lambda result: result["models"],
    "geomeans": lambda result: result["geomeans"],
    "series": lambda result: result["history"]["series"] if result["history"] else [],
}


def other_table(analysis: Analysis, name: str) -> "pd.DataFrame":
    import pandas as pd

    if name not in _TABLES:
        raise refusal(f"there is no table {quoted(name)}.", f"Choose from {listing(['findings', *_TABLES])}.")
    records = _TABLES[name](replace(analysis, findings=()).to_dict())
    return pd.json_normalize(list(map(_row, records)), sep="_")


def _row(record: Record) -> Record:
    cells = {key: value for key, value in record.items() if not isinstance(value, list)}
    return cells | {"group": group_label(record["group"])} if "group" in record else cells
