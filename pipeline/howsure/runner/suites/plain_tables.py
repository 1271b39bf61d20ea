"""A suite that writes a plain table: which columns name its benchmarks, and which are measures.

Words name benchmarks. A column of numbers is a measure, unless it is a setting that someone chose, such as a size.
"""

import re
from collections.abc import Sequence

import numpy as np

from howsure.columns import failures, names, units_of_measure
from howsure.errors import Advice, Setting, quoted, refusal
from howsure.infer.evidence import patterns
from howsure.infer.evidence.column import ColumnProfile
from howsure.infer.evidence.observations import Observations
from howsure.infer.evidence.profile import Profile
from howsure.infer.roles.kinds import is_named_as_measure
from howsure.read import headers
from howsure.read.cells import mostly_values
from howsure.read.table import Table, folded
from howsure.read.tools.recorded_suite import Suite
from howsure.spec.dimensions import split_header
from howsure.spec.keys import Measure, Spec

#: Unless they are round, more values than these were hardly chosen.
_MOST_SETTINGS = 32
#: Rows whose measurements are this many times apart are no repeats of one benchmark.
_UNLIKE = 3
_MOMENT = re.compile(r"(time)?stamp|date|datetime")


def suite_of_plain_table(table: Table, spec: Spec, earlier: Suite) -> Suite:
    """The table's labels and measures, as far as the spec does not name them. `earlier` is what is recorded so far."""
    markers = {table.columns[marker.position] for marker in failures.markers_in(table)}
    labels = _headers(table, list(spec.for_each))
    stated = _headers(table, [one.column or one.name or "" for one in spec.measure if one.column or one.name])
    measures = stated or [name for name in headers.numeric(table) if name not in (*labels, *markers)]
    if not measures:
        raise refusal("they hold no column of measurements.", "Write a header, and a row for each benchmark.")
    if not labels:
        units_of = _unit_columns(table)
        others = [name for name in table.columns if name not in (*stated, *markers, *units_of.values())]
        labels = _naming_columns(table, others, measures, earlier)
        # The unit of a setting, as in 1 KB and 1 MB, is part of its name.
        in_use = {units_of.get(name) for name in measures if name not in labels}
        labels += [name for name in dict.fromkeys(units_of.values()) if name not in in_use]
    measures = [name for name in measures if name not in labels]
    by_column = {name: Measure(column=name) for name in measures}
    return Suite(tool="a table", labels=labels, measures=by_column, defaults=measures)


def _headers(table: Table, wanted: list[str]) -> list[str]:
    """Those of the wanted columns that the table has, as it spells them."""
    positions = (headers.find(table, name) for name in wanted)
    return list(dict.fromkeys(table.columns[at] for at in positions if at is not None))


def _unit_columns(table: Table) -> dict[str, str]:
    """By a column of numbers, the column that gives each row's unit."""
    positions = {name: units_of_measure.position_of(table, name) for name in table.columns}
    return {name: table.columns[at] for name, at in positions.items() if at is not None}


def _naming_columns(table: Table, free: list[str], measures: list[str], earlier: Suite) -> list[str]:
    known = [
        name
        for name in free
        if earlier.column_for(name) in earlier.labels or (name not in measures and _holds_names(table, name))
    ]
    settings = _settings_in(table, known, [name for name in free if name not in known], measures)
    if settings and earlier.tool:
        cause = f"{quoted(settings[0])} tells apart rows that have so far been averaged."
        remedy = Advice("List the columns that name a benchmark in ", Setting(for_each=None), ", with or without it.")
        raise refusal(cause, remedy)
    return [name for name in table.columns if name in (*known, *settings)]


def _holds_names(table: Table, name: str) -> bool:
    is_moment = _MOMENT.fullmatch(folded(name))
    return not is_moment and not mostly_values(headers.head_cells(table, table.columns.index(name)))


def _settings_in(table: Table, labels: Sequence[str], others: Sequence[str], measures: Sequence[str]) -> list[str]:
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
