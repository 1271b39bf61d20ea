"""What each column of a table's key becomes: the systems' names, a curve's axis, or groups."""

from collections.abc import Collection

import numpy as np

from howsure.columns import names
from howsure.errors import Advice, Setting, listing
from howsure.infer import offers
from howsure.infer.evidence import patterns
from howsure.infer.evidence.column import ColumnProfile
from howsure.infer.grid import key
from howsure.infer.reading import ColumnKind, TableReading, statistics_in
from howsure.infer.roles import measures, systems, wide
from howsure.infer.roles.groups import USUAL_GROUPS
from howsure.infer.roles.systems import FEW_VALUES

#: What a user may have said, and still get curves. Any other key is about a comparison.
_KEYS_OF_CURVES = {
    *("measure", "compare_by", "baseline", "candidate", "against", "fit"),
    *("derive", "where", "read", "confidence", "failed", "title"),
}
_OPTIONS_OF_CURVES = {"better", "unit", "missing"}
#: A user who gives one of these has laid the table out.
_LAYOUT_KEYS = {
    *("hypothesis", "design", "for_each", "pair_by", "cluster_by", "segment_by"),
    *("allocation", "traffic", "folds", "sampled", "warmup"),
}
_KEYS_OF_RANKINGS = {
    *("measure", "compare_by", "for_each", "pair_by", "cluster_by", "sampled", "between_runs"),
    *("derive", "where", "read", "confidence", "failed", "title"),
}
_FEWEST_POINTS, _FEWEST_RANKED, _MOST_COMPARED = 4, 3, 5
#: Two columns are crossed if this share of their combinations occurs.
_FULL = 0.6
#: With no more than this share, they are hardly crossed at all.
_SPARSE = 0.25


def read(start: TableReading) -> TableReading | None:
    """With its systems, groups and axis. None for a table that is no grid, or that is only a label and its repeats."""
    if not start.may_split or len(start.profile.tables) > 1 or start.keys.keys() & _LAYOUT_KEYS:
        return None
    if (found := key.find(start)) is None:
        return None
    reading = start.varied(kinds=found.kinds)
    left = [one for one in found.chosen if one in reading.free()]
    if not (reading.chosen("measure") or reading.free(ColumnKind.MEASURE, ColumnKind.OUTCOME)):
        return None
    if any(names.matches(names.COMMIT, one.name) and one.distinct >= FEW_VALUES for one in left):
        return None
    reading = _with_systems_in_columns(reading, left)
    if axis := _axis(reading, left):
        reading.assume("against", axis.name, f"a setting, from {axis.ascending[0]:g} to {axis.ascending[-1]:g}")
        reading.keys.setdefault("fit", "none")
        reading.offers = [offers.scaling(axis.name), *(one for one in reading.offers if one.question == "columns")]
        left.remove(axis)
    if _is_for_the_clues(reading, found, left):
        return None
    if not reading.is_comparison and (named := _naming_systems(reading, left)):
        reading.keys["compare_by"] = [one.name for one in named]
        reading.assume("compare_by", reading.keys["compare_by"], f"it holds {listing(reading.system_names(), 3)}")
        left = [one for one in left if one not in named]
    if left:
        reading.assume("for_each", [one.name for one in left], "chosen, so never averaged over")
    return reading


def has_repeats(reading: TableReading) -> bool:
    seen = reading.observations()
    settings = (seen.codes(reading.profile[name]) for name in reading.chosen("against"))
    return patterns.count(patterns.combined(seen.cells, *settings)) < len(seen.rows)


def rank_if_clearer(reading: TableReading, given: Collection[str]) -> None:
    """Where none is the baseline, a few changes from the first system are easy to read, but many are not."""
    keys, names_of_systems = reading.keys, reading.system_names()
    if len(names_of_systems) < _FEWEST_RANKED or not keys.keys() <= _KEYS_OF_RANKINGS or statistics_in(reading.options):
        return
    directions, seen = measures.directions(reading), reading.observations()
    has_baseline = max(map(names.baseline_rank, names_of_systems)) >= names.LIKELY_BASELINE
    is_long = len(names_of_systems) > _MOST_COMPARED or len(directions) > 2 or "for_each" in keys
    # A long list of single results is a leaderboard, though one of them is called the baseline.
    has_baseline &= len(names_of_systems) <= _MOST_COMPARED or has_repeats(reading)
    is_full = patterns.count(seen.cells) == patterns.count(seen.groups) * patterns.count(seen.systems)
    aimless = [name for name, direction in directions.items() if not direction]
    may_leave_out = (
        len(names_of_systems) > _MOST_COMPARED and 2 * len(aimless) < len(directions) and "measure" not in given
    )
    if is_long and is_full and not has_baseline and (not aimless or may_leave_out):
        if aimless:
            keys["measure"] = [name for name in directions if name not in aimless]
            reading.said.append(f"not ranked, since nothing says which way is better: {', '.join(aimless)}")
        keys["rank"] = True
        reading.said.append(Advice("rank (no system is named as the baseline; ", Setting(baseline=None), " names one)"))


def _is_for_the_clues(reading: TableReading, found: key.Key, left: list[ColumnProfile]) -> bool:
    """Where the structure leaves open what the rows are. So many inputs are a sample, and one label may be anything."""
    if reading.is_comparison and any(one.distinct > 2 * USUAL_GROUPS for one in left):
        return True
    if not reading.profile.table.has_header and not all(one.is_filled.all() for one in reading.free()):
        # In rows of unlike lengths, one column holds unlike things.
        return True
    quantities = [one for one in left if systems.names_quantities(reading, one)]
    rest = [one for one in left if one not in quantities]
    if quantities and rest and not reading.is_comparison and all(names.is_workload(one.name) for one in rest):
        # One system's scores on several tasks.
        return "against" not in reading.keys
    first, *others = found.chosen
    is_setting = "against" in reading.keys or (first.is_numeric and names.is_setting(first.name))
    return found.has_repeats and not others and not is_setting


def _with_systems_in_columns(reading: TableReading, left: list[ColumnProfile]) -> TableReading:
    if reading.is_comparison:
        return reading
    if stated := wide.as_stated(reading):
        return stated
    has_other_systems = "baseline" in reading.keys or any(names.is_system(one.name) for one in left)
    is_a_log = any(names.matches(names.PROGRESS, one.name) for one in left)
    return wide.beside_a_key(reading, must_be_named=has_other_systems or is_a_log)


def _axis(reading: TableReading, left: list[ColumnProfile]) -> ColumnProfile | None:
    """The setting that gives the longest curves."""
    is_open = reading.keys.keys() <= _KEYS_OF_CURVES and reading.options.keys() <= _OPTIONS_OF_CURVES
    if not is_open or "against" in reading.keys or reading.free(ColumnKind.OUTCOME):
        return None
    given = [reading.profile[name] for name in reading.chosen("compare_by")]
    settings = [one for one in left if _could_be_axis(one)]
    points = {one: _points(one, [other for other in (*given, *left) if other is not one]) for one in settings}
    # Three values are a curve only if there is nothing to compare at each.
    has_systems = reading.is_comparison or len(left) > 2 or not all(one.is_numeric for one in left)
    fewest = _FEWEST_POINTS if has_systems and "fit" not in reading.keys else _FEWEST_POINTS - 1
    long_enough = [one for one in settings if points[one] >= fewest]
    return max(long_enough, key=lambda one: (points[one], not _is_size(one)), default=None)


def _is_size(column: ColumnProfile) -> bool:
    is_of_the_input = names.is_workload(column.name) and "batch" not in column.name.casefold()
    return is_of_the_input or column.name.casefold() == "n"


def _could_be_axis(column: ColumnProfile) -> bool:
    is_a_name = names.is_system(column.name) or names.matches(names.WORKLOAD_ID, column.name)
    is_a_name |= names.matches(names.WORKLOAD, column.name) and column.is_serial
    return column.is_numeric and not is_a_name and not np.isnan(column.numbers).any()


def _points(axis: ColumnProfile, others: list[ColumnProfile]) -> float:
    """How long the curves would be: three points in four would lie on one with at least so many."""
    curves = patterns.combined(np.zeros(axis.rows, np.int64), *(one.codes for one in others))
    first_rows = np.unique(patterns.combined(curves, axis.codes), return_index=True)[1]
    return float(np.quantile(np.bincount(curves[first_rows])[curves[first_rows]], 0.25))


def _naming_systems(reading: TableReading, left: list[ColumnProfile]) -> list[ColumnProfile]:
    """The likeliest column, and those that are part of what it names."""
    is_curve = "against" in reading.keys
    rivals = [one for one in left if not systems.names_quantities(reading, one)]
    if is_curve:
        # That the smaller input is quicker is no news, so sizes get a panel each.
        rivals = [one for one in rivals if not one.is_numeric or (one.distinct <= FEW_VALUES and not _is_size(one))]
    if not rivals:
        return []
    first = max(rivals, key=lambda one: _claim_to_be_systems(reading, one))
    named = [first]
    for column in (one for one in rivals if one is not first):
        if _is_part_of_name(reading, column, named, left):
            named.append(column)
    return [one for one in left if one in named] if _often_meet(named, left) else []


def _often_meet(named: list[ColumnProfile], left: list[ColumnProfile]) -> bool:
    """Several experiments in one file are no rivals, and nearly every comparison of them would be absent."""
    if not (others := [one for one in left if one not in named]):
        return True
    systems, groups = (patterns.combined(*(one.codes for one in own)) for own in (named, others))
    cells = patterns.count(patterns.combined(systems, groups))
    return cells > _SPARSE * patterns.count(systems) * patterns.count(groups)


def _claim_to_be_systems(reading: TableReading, column: ColumnProfile) -> tuple[bool, bool, bool, bool, float]:
    is_stated = reading.keys.get("baseline") in column.values
    is_coded = column.is_index and column.distinct == 2 and not names.is_setting(column.name)
    is_word = (is_coded or not column.is_numeric) and not names.is_workload(column.name)
    has_baseline = not column.is_numeric and max(map(names.baseline_rank, column.values)) > names.LIKELY_BASELINE
    return is_stated, has_baseline, names.is_system(column.name), is_word, systems.likelihood(reading, column)


def _is_part_of_name(
    reading: TableReading, column: ColumnProfile, named: list[ColumnProfile], left: list[ColumnProfile]
) -> bool:
    """As `workers` is, where only one mode has them. Groups would then have nothing to compare."""
    own = patterns.combined(*(one.codes for one in named))
    both = patterns.count(patterns.combined(own, column.codes))
    if reading.keys.get("baseline") in named[0].values:
        return False
    values = patterns.count(column.codes)
    is_crossed = both > values if names.is_workload(column.name) else both > _FULL * patterns.count(own) * values
    if not column.is_filled.all() or not is_crossed:
        return "against" not in reading.keys or not column.is_numeric or not column.is_filled.all()
    # Of models and features, or of hyperparameters, the best mix is wanted. But old and new stay the systems.
    is_a_search = len(left) > 2 and all(one.is_numeric and not _is_size(one) for one in left)
    are_all_parts = is_a_search or all(names.is_system(one.name) for one in (column, *named))
    values_of_both = (*named[0].values, *column.values)
    has_baseline = any(names.baseline_rank(value) >= names.LIKELY_BASELINE for value in values_of_both)
    most = FEW_VALUES if "against" in reading.keys else USUAL_GROUPS * len(left)
    return are_all_parts and not has_baseline and both <= most
