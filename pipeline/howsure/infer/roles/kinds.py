"""What each column is in itself: measured, or chosen, counted off or read from a clock."""

import math
from functools import partial

import numpy as np

from howsure.columns import names
from howsure.infer.evidence import patterns
from howsure.infer.evidence.column import ColumnProfile
from howsure.infer.evidence.profile import Profile
from howsure.infer.reading import ColumnKind, TableReading
from howsure.infer.weighing import (
    CLOSE,
    DEFAULT,
    FAIR,
    HINT,
    NAME,
    STRONG,
    Option,
    certain,
    contenders,
    either,
    points,
    weigh,
)
from howsure.read.table import folded

#: A rating or a count may have this many values. An id has more.
_MOST_GRADES = 7
#: Further doubtful columns count as measures, which loses nothing.
_MOST_DOUBTS = 3


def assign(start: TableReading) -> list[Option]:
    """Gives each free column its kind. Where it is too close to call whether one is measured, the reading forks."""
    profile, columns = start.profile, start.free()
    kinds = {column.name: unmeasured_kind(profile, column) for column in columns}
    numeric = [column for column in columns if column.is_numeric]
    scores = _scores(profile, numeric)
    if not start.chosen("measure") and ColumnKind.OUTCOME not in kinds.values():
        scores |= dict.fromkeys(_likeliest_measures(profile, numeric, scores), STRONG)
    doubtful = sorted((name for name, score in scores.items() if abs(score) < CLOSE), key=scores.__getitem__)
    asked = doubtful[:_MOST_DOUBTS]
    kinds |= {name: ColumnKind.MEASURE for name, score in scores.items() if score > -CLOSE and name not in asked}
    return contenders(start.varied(kinds=kinds), [partial(_measured_or_not, name, scores[name]) for name in asked])


def _scores(profile: Profile, numeric: list[ColumnProfile]) -> dict[str, float]:
    """For being measured. Constants have none."""
    varying = [column for column in numeric if not _is_uninformative(profile, column)]
    return {column.name: _as_measure(profile, column) - _as_key(profile, column) for column in varying}


def _measured_or_not(name: str, score: float, reading: TableReading) -> list[Option]:
    return either(score, lambda: reading.varied(kinds=reading.kinds | {name: ColumnKind.MEASURE}), reading)


def _likeliest_measures(profile: Profile, numeric: list[ColumnProfile], scores: dict[str, float]) -> list[str]:
    """Something must be measured. Even a constant is likelier than a counter, and of equals the last column is."""
    if max(scores.values(), default=0) >= CLOSE:
        return []
    unnamed = [column for column in numeric if not _is_named_as_key(profile, column)] or numeric
    likely = [column.name for column in unnamed if not column.counts_up] or [column.name for column in unnamed]
    varying = [name for name in likely if name in scores]
    return [max(reversed(varying), key=scores.__getitem__)] if varying else likely


def reconsider(reading: TableReading) -> list[Option]:
    """Once the systems are known. A column whose numbers differ between them may hold the very effect."""
    if reading.chosen("measure") or reading.wide or not reading.is_comparison:
        return certain(reading)
    seen = reading.observations()
    others = [
        one
        for one in reading.free(ColumnKind.LABEL, ColumnKind.ID, ColumnKind.TIME)
        if _could_be_an_effect(reading.profile, one)
    ]
    shifted = [one for one in others if seen.shift(one) > patterns.NOTABLE]
    # A column that is named as a count of iterations seldom is the effect. But a gate must not miss it.
    named = {one.name: ColumnKind.OTHER for one in shifted if _is_named_as_key(reading.profile, one)}
    asked = [one.name for one in shifted if reading.has_claim or one.name not in named][:_MOST_DOUBTS]
    return contenders(
        reading.varied(kinds=reading.kinds | named), [partial(_measured_or_not, name, 0) for name in asked]
    )


def _could_be_an_effect(profile: Profile, column: ColumnProfile) -> bool:
    if not (column.is_numeric or column.is_clock) or column.name in profile.markers or column.rise > patterns.NOTABLE:
        return False
    if profile.is_named_as_counter(column.name):
        return not is_named_as_numbering(profile, column.name)
    is_numbering = column.is_serial and column.distinct > 2
    return not is_numbering and not _is_named_as_key(profile, column)


def _is_uninformative(profile: Profile, column: ColumnProfile) -> bool:
    is_constant = column.is_constant and profile.rows > 2 and not profile.blanks_may_be_zeros(column.name)
    return is_constant and not _is_one_of_two_systems(profile, column)


def unmeasured_kind(profile: Profile, column: ColumnProfile) -> ColumnKind:
    name = column.name
    if column.success:
        return ColumnKind.OUTCOME
    if (
        column.is_date
        or (column.is_clock and not column.is_duration)
        or names.matches(names.DATE, name)
        or (column.is_numeric and column.could_be_epoch)
    ):
        return ColumnKind.TIME
    if column.is_constant or name in profile.markers:
        return ColumnKind.OTHER
    if column.recurs and _is_named_as_label(name):
        return ColumnKind.LABEL
    if names.matches(names.PRODUCED, name) or (not column.is_numeric and column.values[0].startswith("{")):
        return ColumnKind.OTHER
    return ColumnKind.LABEL if column.recurs and not _numbers_things(profile, column) else ColumnKind.ID


def _numbers_things(profile: Profile, column: ColumnProfile) -> bool:
    """1, 2, 3 number repetitions more often than settings."""
    if column.is_numeric:
        return column.looks_like_ids or is_named_as_numbering(profile, column.name)
    # A client or a prompt with a name may be what is compared, or a benchmark.
    is_named_thing = column.name in profile.sampled_ids and not folded(column.name).endswith("id")
    return profile.is_named_as_counter(column.name) and not is_named_thing


def is_named_as_numbering(profile: Profile, name: str) -> bool:
    """`row` numbers the rows, where `rows` says how many."""
    is_plural = folded(name).endswith("s") and not names.matches(names.PROCESS, name)
    return profile.is_named_as_counter(name) and not is_plural


def _is_named_as_label(name: str) -> bool:
    return any(names.matches(pattern, name) for pattern in (names.SYSTEM, names.FACTOR, names.WORKLOAD))


def is_named_as_measure(column: ColumnProfile) -> bool:
    """A size is as often chosen as measured."""
    is_metric = names.is_metric(column.name) or names.likely_direction(column.name, column.unit) is not None
    return is_metric and not names.matches(names.SIZE, column.name) and not _is_named_as_label(column.name)


def _is_one_of_two_systems(profile: Profile, column: ColumnProfile) -> bool:
    """Beside a column called control, one called treatment holds measurements, however they look."""
    if len(profile.tables) > 1 or len(profile.columns) > 4 or profile.is_named_as_counter(column.name):
        return False
    numeric = [name for name, one in profile.columns.items() if one.is_numeric]
    rivals = [name for name in numeric if not profile.is_named_as_counter(name)]
    return len(rivals) == 2 and max(map(names.baseline_rank, rivals)) >= names.LIKELY_BASELINE


def _as_measure(profile: Profile, column: ColumnProfile) -> float:
    """The score for a column of numbers being measured. `_as_key` has the score against."""
    return weigh(
        (True, DEFAULT),
        (is_named_as_measure(column) or names.baseline_rank(column.name) >= names.LIKELY_BASELINE, NAME),
        (column.unit, HINT),
        (not column.is_whole and not column.recurs and not column.could_be_epoch and not column.is_round, FAIR),
        (_is_one_of_two_systems(profile, column), 2 * STRONG),
    )


def _is_named_as_key(profile: Profile, column: ColumnProfile) -> bool:
    is_id = profile.is_named_as_counter(column.name) or names.matches(names.WORKLOAD_ID, column.name)
    return is_id or (column.recurs and _is_named_as_label(column.name))


def _as_key(profile: Profile, column: ColumnProfile) -> float:
    """That the numbers were chosen, counted off or read from a clock."""
    laid_out = _as_chosen(profile, column) if column.recurs else _as_unique_id(profile, column)
    by_data = max(laid_out, _as_recurring_id(profile, column), _as_counter_or_clock(column))
    return by_data + weigh((_is_named_as_key(profile, column), NAME))


def _as_chosen(profile: Profile, column: ColumnProfile) -> float:
    """Whoever chooses settings tries each about as often, and often in turn."""
    # Any measure with few values is in good order, once the file is sorted by it.
    is_only_sorted = column.is_sorted and column.distinct > 2 and not points(profile.evenness(column))
    by_design = points(profile.design(column), most=HINT if is_only_sorted else STRONG - HINT)
    if by_design and not column.is_serial and profile.follows_from_others(column):
        return 0
    # Two even values are too common for a hint: half of the visitors may convert.
    is_telling = by_design > 0 and column.distinct > 2 and not is_only_sorted
    return by_design + weigh(
        (is_telling and (column.is_round or column.is_index), HINT),
        # An outcome is 0 or 1, and a rating has more than two values.
        (column.ascending.tolist() == [1, 2] and not column.unit, HINT),
        (names.matches(names.SIZE, column.name) and profile.design(column) > patterns.FAINT / 2, NAME),
    )


def _as_recurring_id(profile: Profile, column: ColumnProfile) -> float:
    """Measurements bunch around a middle, and neighbouring ones have much in common. Neither is true of ids."""
    distinct = len(column.ascending)
    if not column.is_whole or not _MOST_GRADES < distinct <= 0.8 * len(column.known) or column.ascending[0] < 0:
        return 0
    is_flat = column.is_serial and patterns.unevenness(column.codes) < patterns.SURE
    # Ids that were drawn at random use few of the numbers in their range.
    low, high = np.quantile(column.ascending, [0.25, 0.75])
    is_sparse = (high - low) / column.step > 20 * distinct
    jaggedness = _jaggedness(profile, column) if column.recurs else 0
    return points(jaggedness - profile.luck) + weigh(
        (is_flat, points(patterns.flatness(column.known), most=HINT)),
        (is_sparse and column.recurs and not column.unit and not profile.follows_from_others(column), HINT),
    )


def _jaggedness(profile: Profile, column: ColumnProfile) -> float:
    context, found = profile.context(column), [0.0]
    for other in profile.amounts:
        known = ~np.isnan(other.numbers + column.numbers)
        if other is not column and known.sum() > _MOST_GRADES:
            codes, within = patterns.renumbered(column.codes[known]), patterns.renumbered(context[known])
            found.append(patterns.jaggedness(other.numbers[known], column.numbers[known], codes, within))
    return max(found)


def _as_unique_id(profile: Profile, column: ColumnProfile) -> float:
    """Measurements this close together would coincide now and then. Random ids fill their range evenly."""
    distinct = len(column.ascending)
    if not column.is_whole or distinct < _MOST_GRADES or column.ascending[0] < 0:
        return 0
    # As in the birthday problem. The chance of no tie is exp(-expected_ties), whose surprise is taken below.
    possible_values = np.ptp(column.ascending) / column.step + 1
    expected_ties = len(column.known) ** 2 / (2 * possible_values)
    lacking_ties = expected_ties / math.log(10) if distinct == len(column.known) else 0
    are_long_and_far_apart = column.typical >= 10_000 and column.ascending[-1] > 3 * column.ascending[0]
    if are_long_and_far_apart and patterns.could_be_flat(column.ascending) and not _depends_on_labels(profile, column):
        return HINT + points(patterns.flatness(column.ascending), most=HINT)
    return points(lacking_ties)


def _depends_on_labels(profile: Profile, column: ColumnProfile) -> bool:
    known = ~np.isnan(column.numbers)
    cells = patterns.renumbered(profile.context(column)[known])
    return patterns.likeness(column.known, cells, np.zeros_like(cells)).surprise > patterns.SURE


def _as_counter_or_clock(column: ColumnProfile) -> float:
    """A sorted measure rises too, so rising alone only raises a doubt."""
    rises = column.rise > patterns.NOTABLE or (column.rise > 0 and len(column.ascending) == len(column.known) > 2)
    is_laid_out = column.is_progression or column.is_round
    return weigh(
        (column.counts_up, FAIR),
        (column.rise > patterns.NOTABLE and column.is_whole and not column.recurs, HINT),
        (rises and is_laid_out, FAIR),
        (column.could_be_epoch and rises, FAIR + HINT),
    )
