"""Which numbers in a suite's own table are settings, such as a size, and so help to name a benchmark."""

from collections.abc import Sequence

import numpy as np

from howsure.columns import names
from howsure.infer.evidence import patterns
from howsure.infer.evidence.column import ColumnProfile
from howsure.infer.evidence.observations import Observations
from howsure.infer.evidence.profile import Profile
from howsure.infer.roles.kinds import is_named_as_measure
from howsure.read.table import Table
from howsure.spec.dimensions import split_header

#: Unless they are round, more values than these were hardly chosen.
_MOST_SETTINGS = 32
#: Rows whose measurements are this many times apart are no repeats of one benchmark.
_UNLIKE = 3


def settings_in(table: Table, labels: Sequence[str], others: Sequence[str], measures: Sequence[str]) -> list[str]:
    """Those of `others` that tell apart rows with the same `labels`."""
    if not others or len(table.head.distinct([table.columns.index(name) for name in labels])) == len(table.head.lines):
        return []
    profile, found = Profile([table], (), {}), list[str]()
    rows = np.arange(profile.rows)
    for column in (profile[name] for name in others if name in profile.columns):
        benchmarks = patterns.combined(
            np.zeros_like(rows), *(profile[name].codes for name in (*labels, *found) if name)
        )
        measured = [profile[name].numbers for name in measures if name not in (column.name, *found)]
        seen = Observations(rows, np.zeros_like(rows), benchmarks, measured)
        if measured and column.is_numeric and seen.splits_cells(column) and _was_chosen(profile, seen, column):
            found.append(column.name)
    return found


def _was_chosen(profile: Profile, seen: Observations, column: ColumnProfile) -> bool:
    stem, is_few = split_header(column.name)[0], column.distinct <= _MOST_SETTINGS
    if names.matches(names.WORKLOAD_ID, stem) or names.matches(names.FACTOR, stem):
        return True
    if profile.is_named_as_counter(column.name):
        return False
    if names.matches(names.SIZE, stem) or names.matches(names.INPUT, stem):
        return column.is_round or column.is_progression or (column.is_whole and is_few)
    if column.unit or is_named_as_measure(column) or not is_few:
        return False
    return column.is_round or (column.is_whole and seen.scale_ratio(column) > _UNLIKE)
