"""The columns that together are a table's key: the names and settings that were chosen, and not measured."""

from itertools import takewhile
from typing import NamedTuple

import numpy as np

from howsure.columns import names
from howsure.infer.evidence import patterns
from howsure.infer.evidence.column import ColumnProfile
from howsure.infer.grid import signs
from howsure.infer.reading import ColumnKind, TableReading
from howsure.infer.roles import kinds
from howsure.infer.roles.groups import USUAL_GROUPS
from howsure.infer.roles.systems import FEW_VALUES

#: With more names than this, each on one row, the rows are a sample of something.
_MOST_NAMES = 200
_MOST_WORDS = 12


class Key(NamedTuple):
    #: In the table's order. None of them follows from the others.
    chosen: list[ColumnProfile]
    #: For every free column.
    kinds: dict[str, ColumnKind]
    has_repeats: bool


def find(reading: TableReading) -> Key | None:
    """None where the rows were not laid out, as those of visitors to a site are not."""
    profile, free = reading.profile, reading.free()
    found = {column.name: kinds.unmeasured_kind(profile, column) for column in free}
    varying = [one for one in free if found[one.name] not in (ColumnKind.OUTCOME, ColumnKind.TIME)]
    varying = [one for one in varying if _varies(one) and one.name not in profile.markers]
    given = [profile[name] for name in reading.chosen("compare_by", "against")]
    repeats = [one for one in varying if signs.numbers_repeats(reading, one)]
    others = [one for one in varying if one not in repeats]
    chosen = _chosen(reading, given, others, repeats)
    if _strays_from(leading := _leading_key(reading, varying), chosen[len(given) :]):
        chosen = [*given, *(one for one in leading if one not in repeats)]
    chosen += _completing(reading, others, chosen, repeats)
    if name := _column_of_names(reading, others, chosen, repeats):
        chosen = [*given, name]
    rows = np.bincount(signs.cells_of(reading, chosen))
    are_plainly_chosen = any(one.is_numeric for one in chosen) and all(map(signs.is_named_as_chosen, chosen))
    if not chosen or not (
        are_plainly_chosen or signs.is_regular(rows) or signs.is_complete(reading, [*chosen, *repeats])
    ):
        return None
    if any(_may_hide_a_setting(reading, one, chosen) for one in others):
        return None
    for column in others:
        is_measured = column.is_numeric and column not in chosen and not _only_describes(reading, column, chosen)
        found[column.name] = ColumnKind.MEASURE if is_measured else _idle_kind(reading, column, chosen)
    found |= {one.name: ColumnKind.ID for one in repeats} | {one.name: ColumnKind.LABEL for one in chosen}
    in_order = [one for one in profile.columns.values() if one in chosen]
    return Key(in_order, found, has_repeats=bool(np.median(rows) > 1))


def _may_hide_a_setting(reading: TableReading, column: ColumnProfile, chosen: list[ColumnProfile]) -> bool:
    """A label among the settings, too uneven to have been taken for one, must not be averaged over unweighed."""
    if column.is_numeric and reading.chosen("against") and signs.is_named_as_chosen(column) and column not in chosen:
        # An axis that was measured tells all the rows apart, whatever else was varied.
        return column.recurs and all(one.distinct == one.rows for one in chosen)
    if column.is_numeric:
        # So may 0 and 1 be, if they halve every cell.
        is_a_switch = column.ascending.tolist() == [0, 1] and not kinds.is_named_as_measure(column)
        return is_a_switch and column not in chosen and signs.is_even(column, signs.cells_of(reading, chosen))
    if not column.recurs or names.matches(names.PRODUCED, column.name):
        return False
    splits_cells = not patterns.determines(signs.cells_of(reading, chosen), column.codes)
    return splits_cells and column.distinct <= FEW_VALUES and signs.comes_before_the_measures(reading, column)


def _varies(column: ColumnProfile) -> bool:
    """A setting that only some systems have may be blank or one value."""
    return not column.is_constant or (
        column.distinct == 1 and signs.is_named_as_chosen(column) and not column.is_filled.all()
    )


def _chosen(
    reading: TableReading, given: list[ColumnProfile], columns: list[ColumnProfile], repeats: list[ColumnProfile]
) -> list[ColumnProfile]:
    """Takes each column that looks chosen and tells more rows apart, the likeliest first."""
    chosen, repeats = list(given), [one for one in repeats if one.distinct < one.rows]

    def unlikelihood(column: ColumnProfile) -> tuple[bool, bool, bool, bool]:
        is_late = column.is_numeric and not signs.comes_before_the_measures(reading, column)
        is_counter = reading.profile.is_named_as_counter(column.name)
        return is_late, not signs.is_named_as_chosen(column), is_counter, column.is_numeric

    for column in sorted(columns, key=unlikelihood):
        cells = signs.cells_of(reading, chosen)
        if patterns.determines(cells, column.codes) or not _leaves_a_measure(reading, columns, [*chosen, column]):
            continue
        # Rows that the numbers of their runs tell apart need no more key, unless each setting has its own runs.
        is_needed = not repeats or not patterns.determines(signs.cells_of(reading, [*chosen, *repeats]), column.codes)
        looks_chosen = signs.is_setting if column.is_numeric else signs.is_label
        is_named = signs.is_named_as_chosen(column) and signs.comes_before_the_measures(reading, column)
        if looks_chosen(reading, column, cells) and (is_needed or is_named or signs.is_even(column, cells)):
            chosen.append(column)
    for column in reversed(chosen[len(given) :]):
        rest = [one for one in chosen if one is not column]
        if not names.is_system(column.name) and patterns.determines(signs.cells_of(reading, rest), column.codes):
            chosen = rest
    return chosen


def _leading_key(reading: TableReading, columns: list[ColumnProfile]) -> list[ColumnProfile]:
    """The first few columns, if each recurs and together they tell every row apart. Empty if there are none such."""
    leading = list(takewhile(lambda one: one.recurs, columns[:-1]))
    for count in range(2, len(leading) + 1):
        if patterns.count(signs.cells_of(reading, leading[:count])) == reading.profile.rows:
            return leading[:count]
    return []


def _strays_from(leading: list[ColumnProfile], chosen: list[ColumnProfile]) -> bool:
    """What comes after a whole key is a result, unless it restates one part of the key, as a graph's size does."""
    later = [one for one in chosen if leading and one not in leading]
    return any(not any(patterns.determines(part.codes, one.codes) for part in leading) for one in later)


def _completing(
    reading: TableReading, columns: list[ColumnProfile], chosen: list[ColumnProfile], repeats: list[ColumnProfile]
) -> list[ColumnProfile]:
    """Seeming repeats may differ in settings too uneven to look chosen, as where several sweeps share a file.

    Such columns come first, have few values, and with the rest of the key tell the rows apart.
    """
    if not chosen or repeats or signs.is_complete(reading, chosen):
        return []
    further: list[ColumnProfile] = []
    for column in takewhile(lambda one: one in chosen or _has_few_values(one), columns):
        cells = signs.cells_of(reading, [*chosen, *further])
        # Ids that every cell has are the repeats themselves.
        are_ids = column.looks_like_ids and signs.is_even(column, cells)
        if not are_ids and not patterns.determines(cells, column.codes):
            further.append(column)
    return further if signs.is_complete(reading, [*chosen, *further]) else []


def _has_few_values(column: ColumnProfile) -> bool:
    is_measured = kinds.is_named_as_measure(column) or column.unit or (column.is_numeric and not column.is_whole)
    return not is_measured and column.distinct <= column.rows / 4


def _leaves_a_measure(reading: TableReading, columns: list[ColumnProfile], chosen: list[ColumnProfile]) -> bool:
    has_outcome = any(one.success for one in reading.free())
    is_said = reading.chosen("measure", "baseline", "candidate")
    return bool(is_said) or has_outcome or any(one.is_numeric and one not in chosen for one in columns)


def _column_of_names(
    reading: TableReading, columns: list[ColumnProfile], chosen: list[ColumnProfile], repeats: list[ColumnProfile]
) -> ColumnProfile | None:
    """One with a different name on each row, unless the other columns spell out what those names mean."""
    unique = [one for one in columns if not one.is_numeric and one.distinct == one.rows <= _MOST_NAMES]
    unique = [one for one in unique if names.is_system(one.name) or _could_be_names(reading, one)]
    if not unique or reading.chosen("compare_by", "against"):
        return None
    best = max(unique, key=lambda one: (names.is_system(one.name), not names.is_workload(one.name)))
    if not chosen:
        return best
    numbering = [one for one in repeats if one.distinct < one.rows]
    if signs.is_complete(reading, [*chosen, *numbering]):
        if not signs.is_complete(reading, chosen):
            # It differs between the repeats of one cell, so it names a run, as run_a_seed1.log does.
            return None
        is_crossed = len(chosen) > 1 and signs.MOST_CELLS * np.prod([one.distinct for one in chosen]) <= best.rows
        is_spelt_out = is_crossed or any(names.is_system(one.name) for one in chosen)
        return None if is_spelt_out and not names.is_system(best.name) else best
    # As the names of input files may be, of which each cell has its own.
    is_sample = best.rows > USUAL_GROUPS or any(map(signs.is_named_as_chosen, chosen))
    return best if names.is_system(best.name) or not is_sample or best.rows <= 2 * FEW_VALUES else None


def _could_be_names(reading: TableReading, column: ColumnProfile) -> bool:
    if column.name in reading.profile.sampled_ids or names.matches(names.PRODUCED, column.name):
        return False
    is_plain = not all(map(signs.PATH_OR_HASH.fullmatch, column.values[:5])) or names.is_workload(column.name)
    is_prose = np.median([len(value.split()) for value in column.values]) > _MOST_WORDS or column.values[0].endswith(
        "?"
    )
    return is_plain and not is_prose and signs.comes_before_the_measures(reading, column)


def _only_describes(reading: TableReading, column: ColumnProfile, chosen: list[ColumnProfile]) -> bool:
    """A setting that follows from the key, as the number of requests may from that of the clients."""
    is_unnamed = not kinds.is_named_as_measure(column) and not column.unit
    follows_one = len(chosen) > 1 and any(one.recurs and patterns.determines(one.codes, column.codes) for one in chosen)
    is_a_multiple = any(_is_a_multiple(column, one) for one in chosen) and _has_measures_after(reading, column)
    if ((follows_one and is_unnamed) or is_a_multiple) and signs.comes_before_the_measures(reading, column):
        return True
    is_numbering = kinds.is_named_as_numbering(reading.profile, column.name) or names.words_of(column.name)[-1:] == [
        "number"
    ]
    if column.is_constant or is_numbering:
        return True
    return signs.is_named_as_chosen(column) and (column.is_mostly_round or column.is_index)


def _is_a_multiple(column: ColumnProfile, setting: ColumnProfile) -> bool:
    """As a graph may have five edges for each node, or a size be given in bits and again in bytes."""
    if not (setting.is_whole and column.is_whole and min(setting.distinct, column.distinct) > 3):
        return False
    factor = column.ascending[-1] / (setting.ascending[-1] or 1)
    # A time in whole milliseconds can be as regular, but its factor is no ratio of units.
    is_plausible = column.ascending[-1] >= 100 and factor >= 1 / 1024
    return is_plausible and np.allclose(column.numbers, factor * setting.numbers, rtol=1e-4, atol=1)


def _has_measures_after(reading: TableReading, column: ColumnProfile) -> bool:
    columns = list(reading.profile.columns.values())
    return any(one.is_numeric for one in columns[columns.index(column) + 1 :])


def _idle_kind(reading: TableReading, column: ColumnProfile, chosen: list[ColumnProfile]) -> ColumnKind:
    """A label that varies among the repeats stays one, so that the last check looks at it."""
    follows_from_key = patterns.determines(signs.cells_of(reading, chosen), column.codes)
    is_a_result = column.is_numeric and not signs.comes_before_the_measures(reading, column)
    return ColumnKind.OTHER if follows_from_key or is_a_result else kinds.unmeasured_kind(reading.profile, column)
