"""What shows that one column was chosen, numbers the repeats, or was measured: its name, its place and its values."""

import re
from collections.abc import Sequence

import numpy as np

from howsure.columns import names
from howsure.infer.evidence import patterns
from howsure.infer.evidence.column import ColumnProfile
from howsure.infer.reading import TableReading
from howsure.infer.roles import kinds
from howsure.infer.roles.groups import USUAL_GROUPS
from howsure.infer.roles.systems import FEW_VALUES
from howsure.numerics.series import Integers
from howsure.read import headers

#: A grid may have some cells missing, or run again. This share of them must be regular.
MOST_CELLS = 0.75
#: A measure follows a setting if their ranks correlate so well, and it moves by this share of its size.
_CLOSELY, _FAR = 0.85, 0.2
_FEWEST_FOR_A_TREND = 5
#: Chance sends this share of so many steps one way once in 150 tables.
_ONE_WAY, _FEWEST_STEPS = 0.9, 12
PATH_OR_HASH = re.compile(r".*[/\\].*[/\\].*|[\da-f-]{16,}|[\[{].*", re.DOTALL)


def cells_of(reading: TableReading, columns: Sequence[ColumnProfile]) -> Integers:
    return patterns.combined(reading.profile.kinds, *(column.codes for column in columns))


def is_complete(reading: TableReading, columns: Sequence[ColumnProfile]) -> bool:
    """Whether they tell nearly all the rows apart."""
    return bool((np.bincount(cells_of(reading, columns)) == 1).mean() >= MOST_CELLS)


def is_regular(rows: Integers) -> bool:
    """Whether most cells have the same number of rows. Among many repeats, one or two may have been lost."""
    usual = int(np.median(rows))
    allowed = (usual > 3) + (usual > 20)
    return usual > 0 and bool((np.abs(rows - usual) <= allowed).mean() >= MOST_CELLS)


def is_named_as_chosen(column: ColumnProfile) -> bool:
    if column.is_numeric:
        return names.is_setting(column.name) or _holds_numbered_names(column)
    return names.is_system(column.name) or names.is_workload(column.name)


def _holds_numbered_names(column: ColumnProfile) -> bool:
    """Versions, or queries 1 to 22."""
    is_workload = names.matches(names.WORKLOAD, column.name) or names.matches(names.WORKLOAD_ID, column.name)
    return names.matches(names.SYSTEM, column.name) or (
        is_workload and column.is_whole and column.distinct <= USUAL_GROUPS
    )


def numbers_repeats(reading: TableReading, column: ColumnProfile) -> bool:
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
    if kinds.is_named_as_numbering(profile, name) and not is_named_as_chosen(column):
        return column.is_whole if column.is_numeric else column.looks_like_ids or column.distinct > USUAL_GROUPS
    if not column.is_numeric:
        is_long = column.distinct > (USUAL_GROUPS if is_named_as_chosen(column) else FEW_VALUES)
        is_sample = column.looks_like_ids or name in profile.sampled_ids
        return is_long and is_sample and not names.is_system(name)
    # n is a size, unless it numbers the rows.
    is_named = is_named_as_chosen(column) and not kinds.is_named_as_numbering(profile, name)
    if is_named or kinds.is_named_as_measure(column) or column.distinct < 3 or not column.is_serial:
        return False
    is_a_cause = _is_followed(reading, column) or _moves_a_measure(reading, column)
    return is_regular(np.bincount(column.codes)) and not is_a_cause


def _moves_a_measure(reading: TableReading, column: ColumnProfile) -> bool:
    """With too few values to see a trend: whether nearly every step up by one moves some measure the same way."""
    others = [one for one in reading.free() if one is not column and one.recurs]
    cells = cells_of(reading, others)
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


def is_even(column: ColumnProfile, cells: Integers) -> bool:
    """Whether each cell has all its values, and equally often."""
    counts = patterns.counts_by(cells, column.codes)
    return counts is not None and column.recurs and is_regular(counts.ravel())


def comes_before_the_measures(reading: TableReading, column: ColumnProfile) -> bool:
    """People write what they chose first, and then what came of it."""
    columns = list(reading.profile.columns.values())
    earlier = [one for one in columns[: columns.index(column)] if not one.is_constant]
    return not any(one.success or (one.is_numeric and _looks_measured(one)) for one in earlier)


def _looks_measured(column: ColumnProfile) -> bool:
    is_laid_out = column.is_mostly_round or column.is_progression or column.is_serial or column.could_be_epoch
    return not is_laid_out and not is_named_as_chosen(column) and not _is_regular_label(column)


def _is_regular_label(column: ColumnProfile) -> bool:
    return column.recurs and is_regular(np.bincount(column.codes))


def is_label(reading: TableReading, column: ColumnProfile, cells: Integers) -> bool:
    if column.distinct == column.rows or names.matches(names.PRODUCED, column.name):
        return False
    if is_named_as_chosen(column) or is_even(column, cells):
        return True
    # A label that nobody dealt out is a trait, if it is one among many rows.
    rows = np.bincount(patterns.combined(cells, column.codes))
    is_plain = not any(map(PATH_OR_HASH.fullmatch, column.values[:5]))
    return is_plain and comes_before_the_measures(reading, column) and (is_regular(rows) or _is_regular_label(column))


def is_setting(reading: TableReading, column: ColumnProfile, cells: Integers) -> bool:
    if names.matches(names.BESIDE, column.name) or names.is_spread(column.name, reading.profile.columns):
        return False
    is_laid_out = column.is_mostly_round or (column.is_progression and column.distinct > 3)
    is_first, is_dealt = comes_before_the_measures(reading, column), is_even(column, cells)
    if is_named_as_chosen(column):
        if headers.holds_versions(column.name):
            return True
        is_alone = is_first and patterns.count(cells) == 1 and column.is_whole
        return is_laid_out or is_dealt or is_alone or _is_regular_label(column) or (column.is_index and is_first)
    if is_first and _comes_in_stretches(column) and _is_followed(reading, column):
        return True
    if kinds.is_named_as_measure(column) or column.unit:
        return is_first and is_laid_out and (is_dealt or column.distinct == column.rows > 3)
    if names.baseline_rank(column.name) >= names.LIKELY_BASELINE or not (
        column.recurs or _is_leftmost(reading, column)
    ):
        return False
    if column.ascending.tolist() == [0, 1]:
        # Half of the runs may happen to succeed.
        return is_dealt and (is_first or patterns.evenness(column.codes, cells) > patterns.NOTABLE)
    if column.is_serial or not is_laid_out:
        is_typed = _is_followed(reading, column) if column.is_whole else _is_coarser(reading, column)
        is_sweep = is_first and column.is_sorted and is_typed
        return is_sweep or (is_dealt and (column.distinct <= FEW_VALUES or _is_followed(reading, column)))
    return is_dealt or (is_first and (column.is_sorted or column.rise > 0 or _is_regular_label(column)))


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
