"""Which labels split the rows into groups, each with a result of its own.

A benchmark does, since the experimenter chose it. A user's country does not, nor anything that a system causes.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from howsure.columns import failures, names, warning_signs
from howsure.errors import Advice
from howsure.infer.evidence import patterns
from howsure.infer.evidence.column import ColumnProfile
from howsure.infer.evidence.observations import Observations
from howsure.infer.reading import POOL, ColumnKind, TableReading
from howsure.infer.roles.kinds import is_named_as_numbering
from howsure.infer.roles.systems import FEW_VALUES
from howsure.infer.weighing import DEFAULT, FAIR, HINT, NAME, STRONG, Option, certain, contenders, either, weigh
from howsure.read import headers

#: A list of benchmarks is seldom longer than this. A sample of people or inputs often is.
USUAL_GROUPS = 32
#: Benchmarks whose sizes are this far apart have no mean worth the name.
_UNLIKE = 30
#: A question may say which columns are fit to group by.
Fitness = Callable[[TableReading, ColumnProfile], bool]


def choose(reading: TableReading, is_fit: Fitness = lambda *_: True) -> list[Option]:
    if not reading.may_split or "for_each" in reading.keys:
        return certain(reading)
    seen = reading.observations()
    columns = [
        one
        for one in reading.free(ColumnKind.LABEL, ColumnKind.ID)
        if (one.recurs or _is_setting(one)) and seen.splits_cells(one)
    ]
    for column in columns:
        if reading.kinds[column.name] is ColumnKind.LABEL:
            table = reading.profile.table
            warning_signs.refuse_if_labelled_once(table, headers.find(table, column.name) or 0)
    columns.sort(key=lambda column: -_as_groups(reading, seen, column))
    return contenders(reading, [*(partial(_group_or_not, column, is_fit) for column in columns), _settle_for_each])


def _group_or_not(column: ColumnProfile, is_fit: Fitness, reading: TableReading) -> list[Option]:
    seen = reading.observations()
    if not seen.splits_cells(column) or not is_fit(reading, column):
        return certain(reading)
    has_replicates = 2 * patterns.count(seen.units(column)) <= len(seen.rows)
    score = _as_groups(reading, seen, column) if has_replicates else _as_groups_of_one_row(reading, seen, column)
    return either(score, lambda: reading.varied(groups=[*reading.groups, column.name]), reading)


def _settle_for_each(reading: TableReading) -> list[Option]:
    # A benchmark that is the only one with its kind of unit is apart already, but its result should bear its name.
    kinds = reading.profile.kinds
    of_kinds = [
        one.name for one in reading.free(ColumnKind.LABEL) if kinds.any() and patterns.determines(kinds, one.codes)
    ]
    if groups := [name for name in reading.profile.columns if name in (*reading.groups, *of_kinds)]:
        reading = reading.assuming("for_each", groups, Advice(POOL, " puts them together"))
    return certain(reading.varied(groups=[]))


def is_named_as_groups(name: str) -> bool:
    patterns_of_names = (names.WORKLOAD, names.WORKLOAD_ID, names.FACTOR, names.SIZE, names.QUANTITY)
    return any(names.matches(pattern, name) for pattern in patterns_of_names)


def _is_setting(column: ColumnProfile) -> bool:
    return column.is_numeric and (column.is_round or names.matches(names.FACTOR, column.name))


def _as_groups(reading: TableReading, seen: Observations, column: ColumnProfile) -> float:
    if is_caused(reading, column) or (seen.is_comparison and seen.overlap(seen.codes(column)) < 0.5):
        return -math.inf
    is_designed = is_by_design(reading, seen, column)
    score = (FAIR if is_designed else -DEFAULT) + _by_values(reading, column)
    if is_named_as_groups(column.name):
        return score + NAME + HINT + _sets_the_scale(seen, column)
    score -= _as_sample(reading, column)
    if is_designed:
        return score + _sets_the_scale(seen, column) - _as_trait(reading, seen, column)
    # With one system and no people, there is nothing that a label could be a trait of.
    is_alone = not seen.is_comparison and not reading.profile.sampled_ids
    return score + weigh((is_alone, FAIR), (_may_be_outcome(reading, seen, column), HINT))


def _by_values(reading: TableReading, column: ColumnProfile) -> float:
    if column.looks_like_ids or (column.is_numeric and is_named_as_sample(reading, column)):
        return -FAIR if column.distinct <= FEW_VALUES else -STRONG
    return weigh((column.is_numeric and column.is_round, HINT))


def is_named_as_sample(reading: TableReading, column: ColumnProfile) -> bool:
    name = column.name
    is_counted = reading.kinds[name] is ColumnKind.ID and is_named_as_numbering(reading.profile, name)
    if names.matches(names.FACTOR, name):
        # n is a size, unless it numbers the rows.
        return column.is_index
    return is_counted or name in reading.profile.sampled_ids or names.matches(names.PROCESS, name)


def _as_sample(reading: TableReading, column: ColumnProfile) -> float:
    """The score for its values being some of many runs, people or inputs, and so no list of benchmarks."""
    values = column.distinct
    return weigh(
        (is_named_as_sample(reading, column), NAME),
        (names.matches(names.PROCESS, column.name), STRONG),
        (values > USUAL_GROUPS, HINT),
        (values > 4 * USUAL_GROUPS, FAIR),
    )


def _as_trait(reading: TableReading, seen: Observations, column: ColumnProfile) -> float:
    """Where each person has one row, a label can only describe people."""
    ids = [reading.profile[name] for name in reading.profile.sampled_ids if name != column.name]
    return weigh((ids and all(seen.most_rows(one) == 1 for one in ids), FAIR + HINT))


def _may_be_outcome(reading: TableReading, seen: Observations, column: ColumnProfile) -> bool:
    """A label that nobody dealt out, and that matters. It could be a setting, or something that the runs did."""
    if reading.profile.sampled_ids or reading.chosen("pair_by"):
        return False
    return (
        patterns.association(seen.systems, seen.codes(column)) > patterns.NOTABLE or _sets_the_scale(seen, column) > 0
    )


def is_caused(reading: TableReading, column: ColumnProfile) -> bool:
    """To split by what a system did would split by the effect itself."""
    if names.matches(names.WORKLOAD, column.name):
        return False
    words = set(names.words_of(column.name))
    is_of_one_system = sum(bool(words & set(names.words_of(system))) for system in reading.wide) == 1
    is_failure = column.distinct <= FEW_VALUES and any(map(failures.is_word_for_failure, column.values))
    return is_of_one_system or (is_failure and reading.profile.design(column) < patterns.SURE)


def is_by_design(reading: TableReading, seen: Observations, column: ColumnProfile) -> bool:
    """Whether its values come up as evenly, or in such order, as if someone chose them."""
    counts = patterns.counts_by(seen.systems, seen.codes(column))
    if counts is None:
        return False
    is_same_in_each = len(counts) > 1 and not reading.wide and bool((counts == counts[0]).all())
    is_mostly_equal = 2 * np.bincount(counts[counts > 1]).max(initial=0) > counts.size
    return is_same_in_each or bool(is_mostly_equal) or reading.profile.design(column) > patterns.CLEAR


def _sets_the_scale(seen: Observations, column: ColumnProfile) -> float:
    """The score for a column's values differing in size as benchmarks do, by far more than their noise.

    People differ by only about as much as their noise.
    """
    share, ratio = seen.likeness(column).share, seen.scale_ratio(column)
    return weigh((share > 0.5 and ratio > 1.5, HINT), (share > 0.9 and ratio > 3, STRONG - HINT))


def tells_rows_apart(seen: Observations, column: ColumnProfile) -> bool:
    """A few rows cannot surprise a test, so a wide gap will do for them."""
    if is_named_as_groups(column.name) and seen.scale_ratio(column) > 3:
        return True
    return _sets_the_scale(seen, column) >= (HINT if seen.likeness(column).surprise > patterns.SURE else STRONG)


def _as_groups_of_one_row(reading: TableReading, seen: Observations, column: ColumnProfile) -> float:
    """Such groups have no intervals, so pairs are the default. But unlike things cannot be averaged."""
    if not seen.is_comparison:
        are_averaged = _is_setting(column) and not is_named_as_sample(reading, column) and "against" not in reading.keys
        return weigh((True, -DEFAULT), (are_averaged and "design" not in reading.keys, HINT))
    if seen.overlap(seen.codes(column)) < 0.8 or reading.chosen("pair_by"):
        return -math.inf
    are_quantities = names.matches(names.QUANTITY, column.name)
    is_a_list = column.distinct <= USUAL_GROUPS or is_named_as_groups(column.name)
    are_unlike = is_a_list and column.name not in reading.profile.sampled_ids and seen.scale_ratio(column) > _UNLIKE
    return weigh((True, -DEFAULT), (are_unlike or are_quantities, HINT), (are_quantities, HINT))
