"""The roles of a table's columns in a factorial experiment."""

from collections.abc import Mapping
from typing import Any

from howsure.bind import names
from howsure.infer.evidence.column import Column
from howsure.infer.reading import Kind, Reading
from howsure.infer.roles.kinds import is_named_as_measure, is_named_as_numbering
from howsure.infer.weighing import Option, certain

#: With more levels than this, a column more likely holds measurements, or a suite's benchmarks.
FEW_LEVELS = 6


def is_asked(given: Mapping[str, Any]) -> bool:
    return given.get("design") == "factorial" or ("factors" in given and "design" not in given)


def choose(reading: Reading) -> list[Option]:
    blocks = [column.name for column in reading.free() if names.matches(names.BLOCK, column.name)]
    if reading.may_split and blocks and "block_by" not in reading.keys:
        reading = reading.assuming("block_by", blocks[0], "by its name")
    if "factors" not in reading.keys and (factors := likely_factors(reading)):
        reading = reading.assuming("factors", [column.name for column in factors], "their values recur")
    return certain(reading)


def likely_factors(reading: Reading) -> list[Column]:
    """Labels, and numbers with a few values that nobody measured. The last column is left to be the measure."""
    free = reading.free()
    spared = [] if "measure" in reading.keys else free[-1:]
    coded = [column for column in free if column not in spared and _could_be_coded(reading, column)]
    return [column for column in free if reading.kinds.get(column.name) is Kind.LABEL or column in coded]


def _could_be_coded(reading: Reading, column: Column) -> bool:
    profile, name = reading.profile, column.name
    has_few = column.is_numeric and column.recurs and column.distinct <= FEW_LEVELS
    return has_few and not (
        name in profile.markers or is_named_as_measure(column) or is_named_as_numbering(profile, name)
    )
