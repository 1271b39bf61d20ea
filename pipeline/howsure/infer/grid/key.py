"""The columns that together are a table's key: the names and settings that were chosen, and not measured."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from howsure.columns import names
from howsure.infer.evidence import patterns
from howsure.infer.evidence.column import ColumnProfile
from howsure.infer.reading import ColumnKind, TableReading
from howsure.infer.roles import kinds
from howsure.infer.roles.groups import USUAL_GROUPS
from howsure.infer.roles.systems import FEW_VALUES
from howsure.numerics.series import Integers
from howsure.read import headers

#: A grid may have some cells missing, or run again. This share of them must be regular.
_MOST_CELLS = 0.75
#: With more names than this, each on one row, the rows are a sample of something.
_MOST_NAMES = 200
_MOST_WORDS = 12
#: A measure follows a setting if their ranks correlate so well, and it moves by this share of its size.
_CLOSELY, _FAR = 0.85, 0.2
_FEWEST_FOR_A_TREND = 5
#: Chance sends this share of so many steps one way once in 150 tables.
_ONE_WAY, _FEWEST_STEPS = 0.9, 12
_PATH_OR_HASH = re.compile(r".*[/\\].*[/\\].*|[\da-f-]{16,}|[\[{].*", re.DOTALL)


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
    repeats = [one for one in varying if _numbers_repeats(reading, one)]
    others = [one for one in varying if one not in repeats]
    chosen = _chosen(reading, given, others, repeats)
    if _strays_from(leading := _leading_key(reading, varying), chosen[len(given) :]):
        chosen = [*given, *(one for one in leading if one not in repeats)]
    chosen += _completing(reading, others, chosen, repeats)
    if name := _column_of_names(reading, others, chosen, repeats):
        chosen = [*given, name]
    rows = np.bincount(_cells(reading, chosen))
    are_plainly_chosen = any(one.is_numeric for one in chosen) and all(map(_is_named_as_chosen, chosen))
    if not chosen or not (are_plainly_chosen or _is_regular(rows) or _is_complete(reading, [*chosen, *repeats])):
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
    if column.is_numeric and reading.chosen("against") and _is_named_as_chosen(column) and column not in chosen:
        # An axis that was measured tells all the rows apart, whatever else was varied.
        return column.recurs and all(one.distinct == one.rows for one in chosen)
    if column.is_numeric:
        # So may 0 and 1 be, if they halve every cell.
        is_a_switch = column.ascending.tolist() == [0, 1] and not kinds.is_named_as_measure(column)
        return is_a_switch and column not in chosen and _is_even(column, _cells(reading, chosen))
    if not column.recurs or names.matches(names.PRODUCED, column.name):
        return False
    splits_cells = not patterns.determines(_cells(reading, chosen), column.codes)
    return splits_cells and column.distinct <= FEW_VALUES and _comes_before_the_measures(reading, column)


def _varies(column: ColumnProfile) -> bool:
    """A setting that only some systems have may be blank or one value."""
    return not column.is_constant or (
        column.distinct == 1 and _is_named_as_chosen(column) and not column.is_filled.all()
    )


def _cells(reading: TableReading, columns: Sequence[ColumnProfile]) -> Integers:
    return patterns.combined(reading.profile.kinds, *(column.codes for column in columns))


def _is_complete(reading: TableReading, columns: Sequence[ColumnProfile]) -> bool:
    """Whether they tell nearly all the rows apart."""
    return bool((np.bincount(_cells(reading, columns)) == 1).mean() >= _MOST_CELLS)


def _is_regular(rows: Integers) -> bool:
    """Whether most cells have the same number of rows. Among many repeats, one or two may have been lost."""
    usual = int(np.median(rows))
    allowed = (usual > 3) + (usual > 20)
    return usual > 0 and bool((np.abs(rows - usual) <= allowed).mean() >= _MOST_CELLS)


def _is_named_as_chosen(column: ColumnProfile) -> bool:
    if column.is_numeric:
        return names.is_setting(column.name) or _holds_numbered_names(column)
    return names.is_system(column.name) or names.is_workload(column.name)


def _holds_numbered_names(column: ColumnProfile) -> bool:
    """Versions, or queries 1 to 22."""
    is_workload = names.matches(names.WORKLOAD, column.name) or names.matches(names.WORKLOAD_ID, column.name)
    return names.matches(names.SYSTEM, column.name) or (
        is_workload and column.is_whole and column.distinct <= USUAL_GROUPS
    )


def _numbers_repeats(reading: TableReading, column: ColumnProfile) -> bool:
    """Runs, seeds, people and questions: a sample of what there could be, where a setting is one of a list."""
    profile, name = reading.profile, column.name
    if names.matches(names.PROGRESS, name) and column.is_whole:
        # Timings that settle as they warm up are still repeats.
        may_be_repeats = column.is_serial and names.matches(names.REPEAT, name) and "epoch" not in name.casefold()
        return may_be_repeats and not _is_followed(reading, column, only_by_scores=True)
    # One pass or fail says nothing by itself, so the tasks that give one each are a sample.
    are_outcomes = all(one.success or one.ascending.tolist() == [0, 1] for one in profile.amounts if one is not column)
    is_sampled = name in profile.sampled_ids and column.looks_like_ids
    if names.matches(names.FOLD, name) or (is_sampled and not names.is_workload(name)):
        return True
    if are_outcomes and names.is_workload(name) and (is_sampled or column.distinct > FEW_VALUES):
        return True
    if names.matches(names.EXPERIMENT, name) and not column.is_numeric and column.distinct <= USUAL_GROUPS:
        return False
    if kinds.is_named_as_numbering(profile, name) and not _is_named_as_chosen(column):
        return column.is_whole if column.is_numeric else column.looks_like_ids or column.distinct > USUAL_GROUPS
    if not column.is_numeric:
        is_long = column.distinct > (USUAL_GROUPS if _is_named_as_chosen(column) else FEW_VALUES)
        is_sample = column.looks_like_ids or name in profile.sampled_ids
        return is_long and is_sample and not names.is_system(name)
    # n is a size, unless it numbers the rows.
    is_named = _is_named_as_chosen(column) and not kinds.is_named_as_numbering(profile, name)
    if is_named or kinds.is_named_as_measure(column) or column.distinct < 3 or not column.is_serial:
        return False
    is_a_cause = _is_followed(reading, column) or _moves_a_measure(reading, column)
    return _is_regular(np.bincount(column.codes)) and not is_a_cause


def _moves_a_measure(reading: TableReading, column: ColumnProfile) -> bool:
    """With too few values to see a trend: whether nearly every step up by one moves some measure the same way."""
    others = [one for one in reading.free() if one is not column and one.recurs]
    cells = _cells(reading, others)
    order = np.lexsort((column.numbers, cells))
    is_step = (np.diff(cells[order]) == 0) & (np.diff(column.numbers[order]) == 1)
    if is_step.sum() < _FEWEST_STEPS:
        return False
    rises = (np.diff(one.numbers[order])[is_step] > 0 for one in reading.profile.amounts if not one.recurs)
    return any(abs(own.mean() - 0.5) >= _ONE_WAY - 0.5 for own in rises)


def _is_followed(reading: TableReading, column: ColumnProfile, only_by_scores: bool = False) -> bool:
    """Whether some measure rises or falls steadily with it, as none does with the number of a run."""
    if column.distinct < _FEWEST_FOR_A_TREND:
        return False
    for other in reading.profile.amounts:
        known = ~np.isnan(column.numbers + other.numbers)
        is_score = kinds.is_named_as_measure(other) and not names.is_time_or_speed(other.name, other.unit)
        is_excluded = other.could_be_epoch or (only_by_scores and not is_score)
        if other is column or is_excluded or not known.any():
            continue
        codes = patterns.renumbered(column.codes[known])
        settings, means = (patterns.means_by(codes, one.numbers[known]) for one in (column, other))
        moves_far = np.ptp(means) > _FAR * np.abs(means).max() and np.ptp(settings) > 0
        if moves_far and abs(np.corrcoef(patterns.ranks(settings), patterns.ranks(means))[0, 1]) > _CLOSELY:
            return True
    return False


def _chosen(
    reading: TableReading, given: list[ColumnProfile], columns: list[ColumnProfile], repeats: list[ColumnProfile]
) -> list[ColumnProfile]:
    """Takes each column that looks chosen and tells more rows apart, the likeliest first."""
    chosen, repeats = list(given), [one for one in repeats if one.distinct < one.rows]

    def unlikelihood(column: ColumnProfile) -> tuple[bool, bool, bool, bool]:
        is_late = column.is_numeric and not _comes_before_the_measures(reading, column)
        is_counter = reading.profile.is_named_as_counter(column.name)
        return is_late, not _is_named_as_chosen(column), is_counter, column.is_numeric

    for column in sorted(columns, key=unlikelihood):
        cells = _cells(reading, chosen)
        if patterns.determines(cells, column.codes) or not _leaves_a_measure(reading, columns, [*chosen, column]):
            continue
        # Rows that the numbers of their runs tell apart need no more key, unless each setting has its own runs.
        is_needed = not repeats or not patterns.determines(_cells(reading, [*chosen, *repeats]), column.codes)
        looks_chosen = _is_setting if column.is_numeric else _is_label
        is_named = _is_named_as_chosen(column) and _comes_before_the_measures(reading, column)
        if looks_chosen(reading, column, cells) and (is_needed or is_named or _is_even(column, cells)):
            chosen.append(column)
    for column in reversed(chosen[len(given) :]):
        rest = [one for one in chosen if one is not column]
        if not names.is_system(column.name) and patterns.determines(_cells(reading, rest), column.codes):
            chosen = rest
    return chosen


def _leading_key(reading: TableReading, columns: list[ColumnProfile]) -> list[ColumnProfile]:
    """The first few columns, if each recurs and together they tell every row apart. Empty if there are none such."""
    leading = list(takewhile(lambda one: one.recurs, columns[:-1]))
    for count in range(2, len(leading) + 1):
        if patterns.count(_cells(reading, leading[:count])) == reading.profile.rows:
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
    if not chosen or repeats or _is_complete(reading, chosen):
        return []
    further: list[ColumnProfile] = []
    for column in takewhile(lambda one: one in chosen or _has_few_values(one), columns):
        if not patterns.determines(_cells(reading, [*chosen, *further]), column.codes):
            further.append(column)
    return further if _is_complete(reading, [*chosen, *further]) else []


def _has_few_values(column: ColumnProfile) -> bool:
    is_measured = kinds.is_named_as_measure(column) or column.unit or (column.is_numeric and not column.is_whole)
    return not is_measured and column.distinct <= column.rows / 4


def _leaves_a_measure(reading: TableReading, columns: list[ColumnProfile], chosen: list[ColumnProfile]) -> bool:
    has_outcome = any(one.success for one in reading.free())
    is_said = reading.chosen("measure", "baseline", "candidate")
    return bool(is_said) or has_outcome or any(one.is_numeric and one not in chosen for one in columns)


def _is_even(column: ColumnProfile, cells: Integers) -> bool:
    """Whether each cell has all its values, and equally often."""
    counts = patterns.counts_by(cells, column.codes)
    return counts is not None and column.recurs and _is_regular(counts.ravel())


def _comes_before_the_measures(reading: TableReading, column: ColumnProfile) -> bool:
    """People write what they chose first, and then what came of it."""
    columns = list(reading.profile.columns.values())
    earlier = [one for one in columns[: columns.index(column)] if not one.is_constant]
    return not any(one.success or (one.is_numeric and _looks_measured(one)) for one in earlier)


def _looks_measured(column: ColumnProfile) -> bool:
    is_laid_out = column.is_mostly_round or column.is_progression or column.is_serial or column.could_be_epoch
    return not is_laid_out and not _is_named_as_chosen(column) and not _is_regular_label(column)


def _is_regular_label(column: ColumnProfile) -> bool:
    return column.recurs and _is_regular(np.bincount(column.codes))


def _is_label(reading: TableReading, column: ColumnProfile, cells: Integers) -> bool:
    if column.distinct == column.rows or names.matches(names.PRODUCED, column.name):
        return False
    if _is_named_as_chosen(column) or _is_even(column, cells):
        return True
    # A label that nobody dealt out is a trait, if it is one among many rows.
    rows = np.bincount(patterns.combined(cells, column.codes))
    is_plain = not any(map(_PATH_OR_HASH.fullmatch, column.values[:5]))
    return is_plain and _comes_before_the_measures(reading, column) and (_is_regular(rows) or _is_regular_label(column))


def _is_setting(reading: TableReading, column: ColumnProfile, cells: Integers) -> bool:
    if names.matches(names.BESIDE, column.name) or names.is_spread(column.name, reading.profile.columns):
        return False
    is_laid_out = column.is_mostly_round or (column.is_progression and column.distinct > 3)
    is_first, is_even = _comes_before_the_measures(reading, column), _is_even(column, cells)
    if _is_named_as_chosen(column):
        if headers.holds_versions(column.name):
            return True
        is_alone = is_first and patterns.count(cells) == 1 and column.is_whole
        return is_laid_out or is_even or is_alone or _is_regular_label(column) or (column.is_index and is_first)
    if is_first and _comes_in_stretches(column) and _is_followed(reading, column):
        return True
    if kinds.is_named_as_measure(column) or column.unit:
        return is_first and is_laid_out and (is_even or column.distinct == column.rows > 3)
    if names.baseline_rank(column.name) >= names.LIKELY_BASELINE or not (
        column.recurs or _is_leftmost(reading, column)
    ):
        return False
    if column.ascending.tolist() == [0, 1]:
        # Half of the runs may happen to succeed.
        return is_even and (is_first or patterns.evenness(column.codes, cells) > patterns.NOTABLE)
    if column.is_serial or not is_laid_out:
        is_typed = _is_followed(reading, column) if column.is_whole else _is_coarser(reading, column)
        is_sweep = is_first and column.is_sorted and is_typed
        return is_sweep or (is_even and (column.distinct <= FEW_VALUES or _is_followed(reading, column)))
    return is_even or (is_first and (column.is_sorted or column.rise > 0 or _is_regular_label(column)))


def _comes_in_stretches(column: ColumnProfile) -> bool:
    """Each value has several rows, one after another, as no measurement would."""
    return column.recurs and np.count_nonzero(np.diff(column.codes)) == column.distinct - 1


def _is_coarser(reading: TableReading, column: ColumnProfile) -> bool:
    """People type two digits, as in 0.75, 0.9, 0.95, 0.99. Machines print more."""

    def is_short(one: ColumnProfile) -> bool:
        return all(number == float(f"{number:.2g}") for number in one.ascending[:USUAL_GROUPS].tolist())

    return column.distinct > 3 and is_short(column) and not all(map(is_short, reading.profile.amounts))


def _is_leftmost(reading: TableReading, column: ColumnProfile) -> bool:
    return column is next(one for one in reading.profile.columns.values() if one.is_numeric and not one.is_constant)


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
    if _is_complete(reading, [*chosen, *numbering]):
        if not _is_complete(reading, chosen):
            # It differs between the repeats of one cell, so it names a run, as run_a_seed1.log does.
            return None
        is_crossed = len(chosen) > 1 and _MOST_CELLS * np.prod([one.distinct for one in chosen]) <= best.rows
        is_spelt_out = is_crossed or any(names.is_system(one.name) for one in chosen)
        return None if is_spelt_out and not names.is_system(best.name) else best
    # As the names of input files may be, of which each cell has its own.
    is_sample = best.rows > USUAL_GROUPS or any(map(_is_named_as_chosen, chosen))
    return best if names.is_system(best.name) or not is_sample or best.rows <= 2 * FEW_VALUES else None


def _could_be_names(reading: TableReading, column: ColumnProfile) -> bool:
    if column.name in reading.profile.sampled_ids or names.matches(names.PRODUCED, column.name):
        return False
    is_plain = not all(map(_PATH_OR_HASH.fullmatch, column.values[:5])) or names.is_workload(column.name)
    is_prose = np.median([len(value.split()) for value in column.values]) > _MOST_WORDS or column.values[0].endswith(
        "?"
    )
    return is_plain and not is_prose and _comes_before_the_measures(reading, column)


def _only_describes(reading: TableReading, column: ColumnProfile, chosen: list[ColumnProfile]) -> bool:
    """A setting that follows from the key, as the number of requests may from that of the clients."""
    is_unnamed = not kinds.is_named_as_measure(column) and not column.unit
    follows_one = len(chosen) > 1 and any(one.recurs and patterns.determines(one.codes, column.codes) for one in chosen)
    is_a_multiple = any(_is_a_multiple(column, one) for one in chosen) and _has_measures_after(reading, column)
    if ((follows_one and is_unnamed) or is_a_multiple) and _comes_before_the_measures(reading, column):
        return True
    is_numbering = kinds.is_named_as_numbering(reading.profile, column.name) or names.words_of(column.name)[-1:] == [
        "number"
    ]
    if column.is_constant or is_numbering:
        return True
    return _is_named_as_chosen(column) and (column.is_mostly_round or column.is_index)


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
    follows_from_key = patterns.determines(_cells(reading, chosen), column.codes)
    is_a_result = column.is_numeric and not _comes_before_the_measures(reading, column)
    return ColumnKind.OTHER if follows_from_key or is_a_result else kinds.unmeasured_kind(reading.profile, column)
