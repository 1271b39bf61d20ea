"""The roles of a table's columns in a factorial experiment."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from howsure.columns import names
from howsure.errors import Advice
from howsure.infer.evidence import patterns
from howsure.infer.evidence.column import ColumnProfile
from howsure.infer.reading import POOL, ColumnKind, TableReading
from howsure.infer.roles.kinds import is_named_as_measure, is_named_as_numbering
from howsure.infer.weighing import Option, certain
from howsure.numerics.series import Floats, Integers

#: With more levels than this, a column more likely holds measurements, or a suite's benchmarks.
FEW_LEVELS = 6


def is_asked(given: Mapping[str, Any]) -> bool:
    return given.get("design") == "factorial" or ("factors" in given and "design" not in given)


def choose(reading: TableReading) -> list[Option]:
    blocks = [column.name for column in reading.free() if names.matches(names.BLOCK, column.name)]
    if reading.may_split and blocks and "block_by" not in reading.keys:
        reading = reading.assuming("block_by", blocks[0], "by its name")
    if "factors" not in reading.keys and (factors := likely_factors(reading)):
        reading = reading.assuming("factors", [column.name for column in factors], "their values recur")
    if reading.may_split and not reading.keys.keys() & {"block_by", "cluster_by"} and (subject := _subject(reading)):
        why = Advice("each was measured at several settings; ", POOL, " counts each row")
        reading = reading.assuming("cluster_by", [subject.name], why)
    return certain(reading)


def _subject(reading: TableReading) -> ColumnProfile | None:
    """A column of people or things that recur at several settings. Its name says so, or else its rows are alike."""
    profile, seen = reading.profile, reading.observations()
    settings = patterns.combined(seen.systems, *(profile[name].codes for name in reading.chosen("factors")))
    groups = patterns.combined(seen.systems, *(profile[name].codes for name in reading.chosen("for_each")))
    found = {}
    for column in reading.free(ColumnKind.LABEL, ColumnKind.ID):
        ids = patterns.combined(groups, column.codes)
        if column.is_constant or not column.is_filled.all() or patterns.determines(ids, settings):
            continue
        is_named = column.name in profile.sampled_ids
        likeness = max((_likeness(values, ids, seen.groups) for values in seen.measures), default=0.0)
        is_many = column.distinct > FEW_LEVELS and not is_named_as_numbering(profile, column.name)
        if is_named or (is_many and likeness > patterns.NOTABLE):
            found[column] = (is_named, likeness)
    return max(found, key=found.__getitem__, default=None)


def _likeness(values: Floats, ids: Integers, cells: Integers) -> float:
    """The surprise that the rows of one id stray from their settings' means alike."""
    known = ~np.isnan(values)
    strays = patterns.centred(values[known], patterns.renumbered(cells[known]))
    return patterns.likeness(strays, patterns.renumbered(ids[known]), np.zeros(len(strays), np.int64)).surprise


def likely_factors(reading: TableReading) -> list[ColumnProfile]:
    """Labels, and numbers with a few values that nobody measured. The last column is left to be the measure."""
    free = reading.free()
    spared = [] if "measure" in reading.keys else free[-1:]
    coded = [column for column in free if column not in spared and _could_be_coded(reading, column)]
    return [column for column in free if reading.kinds.get(column.name) is ColumnKind.LABEL or column in coded]


def _could_be_coded(reading: TableReading, column: ColumnProfile) -> bool:
    profile, name = reading.profile, column.name
    has_few = column.is_numeric and column.recurs and column.distinct <= FEW_LEVELS
    return has_few and not (
        name in profile.markers or is_named_as_measure(column) or is_named_as_numbering(profile, name)
    )
