"""What a drafted ranking needs beyond a comparison's keys."""

from collections.abc import Mapping
from typing import Any

from howsure.errors import Advice, Setting, listing, refusal
from howsure.read.table import Table


def require_systems(keys: Mapping[str, Any], given: Mapping[str, Any], table: Table) -> None:
    if given.get("rank") and keys["design"] == "single" and "design" not in given:
        remedy = Advice("Give a file for each, or ", Setting(compare_by=None), f" one of {listing(table.columns)}.")
        raise refusal("a ranking needs several systems, and no column seems to name them.", remedy, table.source.shown)
