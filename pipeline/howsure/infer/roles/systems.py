"""Where the systems are: in the files, in a column of labels, in a column each, or nowhere."""

import math

from howsure.columns import names
from howsure.columns.tallies import MOST_SYSTEMS
from howsure.errors import listing
from howsure.infer.evidence import patterns
from howsure.infer.evidence.column import ColumnProfile
from howsure.infer.reading import ColumnKind, TableReading
from howsure.infer.roles import wide
from howsure.infer.roles.kinds import is_named_as_measure, is_named_as_numbering
from howsure.infer.weighing import CLOSE, DEFAULT, FAIR, HINT, NAME, STRONG, Option, certain, weigh
from howsure.spec import dimensions

#: More values than these are a sample of something, if they look like ids.
FEW_VALUES = 8
#: What a value's name says for its column, by `names.baseline_rank`: A, then main, then old_parser, then old.
_BY_BASELINE = (0, HINT, HINT, FAIR + HINT, STRONG + HINT)


def choose(reading: TableReading) -> list[Option]:
    if reading.is_comparison or reading.keys.get("design") == "single":
        return certain(reading)
    if stated := wide.as_stated(reading):
        return certain(stated)
    return _ranked(reading, [*_in_labels(reading), *wide.options(reading)])


def choose_label(reading: TableReading) -> list[Option]:
    """For a question that cannot have a column for each system."""
    return certain(reading) if reading.is_comparison else _ranked(reading, _in_labels(reading))


def _ranked(reading: TableReading, options: list[Option]) -> list[Option]:
    """A score says whether there are systems there at all. Of several such places, the likelier is then preferred."""
    plausible = [option for option in options if option.score > -CLOSE]
    if not plausible:
        return certain(reading)
    preferred = [Option(score + _preference(reading, varied), varied) for score, varied in plausible]
    # Having no systems trails the best by that one's own score, whichever is preferred.
    nowhere = max(option.score for option in preferred) - max(option.score for option in plausible)
    is_asked_for = reading.keys.keys() & {"pair_by", "baseline", "candidate", "rank", "design", "segment_by"}
    return preferred if is_asked_for and "against" not in reading.keys else [*preferred, Option(nowhere, reading)]


def _in_labels(reading: TableReading) -> list[Option]:
    columns = [
        one
        for one in reading.free(ColumnKind.LABEL, ColumnKind.ID)
        if one.distinct <= MOST_SYSTEMS
        and (one.recurs or (not one.is_numeric and reading.keys.get("baseline") in one.values))
    ]
    scored = [(_as_systems(reading, one), one) for one in columns]
    scored += [(_as_coded_systems(reading, one), one) for one in reading.free(ColumnKind.MEASURE) if one.distinct == 2]
    scored.sort(key=lambda pair: -pair[0])
    kept: list[tuple[float, ColumnProfile]] = []
    for score, column in scored:
        if score > -CLOSE and not any(_are_aliases(column, other) for _, other in kept):
            kept.append((score, column))
    return [
        Option(score, reading.assuming("compare_by", column.name, f"it holds {listing(column.values, 3)}"))
        for score, column in kept
    ]


def _are_aliases(one: ColumnProfile, other: ColumnProfile) -> bool:
    return one.distinct == other.distinct and patterns.determines(one.codes, other.codes)


def _as_systems(reading: TableReading, column: ColumnProfile) -> float:
    profile, name, values = reading.profile, column.name, column.values
    are_many_ids = len(values) > FEW_VALUES and (column.looks_like_ids or name in profile.sampled_ids)
    return _BY_BASELINE[_baseline_rank(column)] + weigh(
        (True, DEFAULT),
        (reading.keys.get("baseline") in values, 3 * STRONG),
        (names.matches(names.SYSTEM, name), NAME + HINT),
        (reading.kinds[name] is ColumnKind.ID and is_named_as_numbering(profile, name), -STRONG),
        (column.is_numeric and len(values) > 2, -HINT if column.is_index else -FAIR),
        (column.is_numeric and not names.matches(names.SYSTEM, name) and _is_named_as_setting(name), -FAIR),
        (are_many_ids, -FAIR),
        # With only a row or two each, the values name inputs.
        (len(values) > max(profile.rows / 3, 2), -HINT),
        (True, -_as_quantities(reading, column)),
    )


def likelihood(reading: TableReading, column: ColumnProfile) -> float:
    """The score by which one label is preferred to another."""
    return _as_systems(reading, column) + _preference(reading, reading.assuming("compare_by", column.name, ""))


def names_quantities(reading: TableReading, column: ColumnProfile) -> bool:
    return _as_quantities(reading, column) >= NAME


def _as_coded_systems(reading: TableReading, column: ColumnProfile) -> float:
    """A column of 0 and 1 may be an outcome. But if it halves the rows, it may as well say who was treated."""
    profile = reading.profile
    has_other_measure = reading.chosen("measure") or len(reading.free(ColumnKind.MEASURE, ColumnKind.OUTCOME)) > 1
    is_plain = column.is_whole and column.recurs and not (column.unit or is_named_as_measure(column))
    if not has_other_measure or not is_plain or column.name in profile.markers:
        return -math.inf
    ids = [one for one in reading.free(ColumnKind.ID, ColumnKind.LABEL) if one.recurs and one.distinct > FEW_VALUES]
    is_fixed_by_an_id = any(patterns.determines(one.codes, column.codes) for one in ids)
    is_halved = column.is_filled.all() and patterns.unevenness(column.codes) < patterns.SURE
    return weigh((not is_halved and not is_fixed_by_an_id, -HINT), (is_fixed_by_an_id, HINT))


def _baseline_rank(column: ColumnProfile) -> int:
    rank = max(map(names.baseline_rank, column.values))
    # 0 is the control's code only beside 1.
    return 0 if column.is_numeric and column.distinct > 2 else rank


def _is_named_as_setting(name: str) -> bool:
    return any(names.matches(pattern, name) for pattern in (names.FACTOR, names.SIZE, names.WORKLOAD))


def _as_quantities(reading: TableReading, column: ColumnProfile) -> float:
    """That the values say what was measured, as accuracy and loss do. Those are not rivals."""
    measures = [reading.profile[name] for name in reading.chosen("measure")] or reading.free(ColumnKind.MEASURE)
    in_one_unit = [one for one in measures if one.name not in reading.profile.units_of]
    is_of_one_sort = any(one.unit or is_named_as_measure(one) for one in in_one_unit)
    labels = [*reading.free(ColumnKind.LABEL), *map(reading.profile.__getitem__, reading.profile.units_of.values())]
    others = [other for other in labels if other is not column]
    has_own_units = any(_are_unlike_units(one) and patterns.determines(column.codes, one.codes) for one in others)
    return weigh(
        (names.matches(names.QUANTITY, column.name), NAME),
        (2 * sum(map(names.is_metric, column.values)) > column.distinct, FAIR),
        (has_own_units, STRONG),
        (not is_of_one_sort and reading.observations().scale_ratio(column) > 5, HINT),
    )


def _are_unlike_units(column: ColumnProfile) -> bool:
    first, *others = map(dimensions.canonical, column.values[:20])
    are_units = "unit" in column.name.casefold() or 2 * sum(map(dimensions.is_time_or_size, others)) > len(others) > 1
    return are_units and not all(dimensions.conversion(other, first) for other in others)


def _preference(before: TableReading, reading: TableReading) -> float:
    """Systems are few, and of like size. Benchmarks are many, and differ more than systems do."""
    if reading.wide:
        return -HINT / 2
    profile, (name,) = reading.profile, reading.chosen("compare_by")
    column = profile[name]
    is_named_otherwise = names.matches(names.WORKLOAD, name) or name in profile.sampled_ids
    ratio = before.varied(taken={*before.taken, name}).observations().scale_ratio(column)
    # It loses a point for each tenfold spread in size beyond 1.5, and half a point for each doubling beyond two values.
    for_spread = min(math.log10(max(ratio / 1.5, 1)), 1.5)
    for_number = math.log2(column.distinct / 2) / 2
    return weigh((is_named_otherwise, -NAME)) - for_spread - for_number
