"""Which rows are not independent, since they are of one person, one question or one process."""

from collections.abc import Mapping

from howsure.columns import names
from howsure.errors import Advice
from howsure.infer.evidence import patterns
from howsure.infer.evidence.column import ColumnProfile
from howsure.infer.evidence.observations import Observations
from howsure.infer.reading import POOL, ColumnKind, TableReading
from howsure.infer.roles.groups import is_by_design
from howsure.infer.roles.systems import FEW_VALUES
from howsure.infer.weighing import CLOSE, DEFAULT, FAIR, HINT, NAME, Option, certain, either, weigh

#: Traits such as a country seldom have more values than this.
_MOST_TRAITS = 16
#: Rows without an id would be left out, so they must be few.
_MOST_BLANKS = 0.05


def choose(reading: TableReading) -> list[Option]:
    if not reading.may_split or reading.keys.keys() & {"cluster_by", "pair_by"}:
        return certain(reading)
    seen = reading.observations()
    columns = [
        one
        for one in reading.free(ColumnKind.LABEL, ColumnKind.ID, ColumnKind.TIME)
        if _could_cluster(reading, seen, one)
    ]
    scores = {column: _as_clusters(reading, seen, column) for column in columns}
    # Where the rows of a doubtful cluster are not alike, both readings give the same answer.
    likely = [one for one in columns if scores[one] >= CLOSE or (scores[one] > -CLOSE and _are_alike(seen, one))]
    if not likely:
        return certain(reading)
    best = _most_telling(seen, {column: scores[column] for column in likely})
    why = Advice("its rows are not independent; ", POOL, " counts each row")
    clustered = reading.assuming("cluster_by", [best.name], why)
    clustered.said += _left_out(seen, best, likely)
    return either(scores[best], lambda: clustered, reading)


def _left_out(seen: Observations, best: ColumnProfile, likely: list[ColumnProfile]) -> list[str]:
    crossed = [one for one in likely if one is not best and _are_alike(seen, one) and not _lies_within(seen, one, best)]
    return [f"rows with the same {one.name} are alike too, which the interval does not allow for" for one in crossed]


def _could_cluster(reading: TableReading, seen: Observations, column: ColumnProfile) -> bool:
    if column.is_filled.mean() < 1 - _MOST_BLANKS or not seen.splits_cells(column) or seen.most_rows(column) < 2:
        return False
    if reading.kinds[column.name] is ColumnKind.TIME:
        # Days that both systems share affect both alike.
        return column.recurs and _is_in_one_system(seen, column) and _are_alike(seen, column)
    if _describes_pairs(reading, seen, column):
        return False
    # A sample holds few of each cluster's rows.
    may_be_rare = column.name in reading.profile.sampled_ids or reading.profile.share < 1 or column.looks_like_ids
    return may_be_rare or patterns.count(seen.units(column)) <= 0.8 * len(seen.rows)


def _describes_pairs(reading: TableReading, seen: Observations, column: ColumnProfile) -> bool:
    """As a number of loops follows from an input's size. The input is then the key, and its pairs are independent."""
    keys = [one for one in reading.free(ColumnKind.LABEL, ColumnKind.ID) if seen.most_rows(one) == 1 and one.recurs]
    shared = [one for one in keys if seen.is_comparison and seen.overlap(seen.codes(one)) > 0.8]
    return any(patterns.determines(one.codes, column.codes) for one in shared)


def _are_alike(seen: Observations, column: ColumnProfile) -> bool:
    return seen.likeness(column).surprise > patterns.NOTABLE


def _most_telling(seen: Observations, scores: Mapping[ColumnProfile, float]) -> ColumnProfile:
    """Only one column can make the clusters. Those that hold others cover both."""
    sure = [one for one, score in scores.items() if score >= CLOSE and _are_alike(seen, one)]
    outermost = [one for one in scores if not any(_lies_within(seen, one, other) for other in sure)]

    def harm_if_ignored(column: ColumnProfile) -> tuple[bool, bool, float, float]:
        """What the systems share cancels out of their difference."""
        are_alike, design_effect = _are_alike(seen, column), seen.likeness(column).design_effect
        return _is_in_one_system(seen, column), are_alike, scores[column], design_effect

    return max(outermost, key=harm_if_ignored)


def _is_in_one_system(seen: Observations, column: ColumnProfile) -> bool:
    return seen.is_comparison and seen.overlap(seen.codes(column)) < 0.2


def _lies_within(seen: Observations, inner: ColumnProfile, outer: ColumnProfile) -> bool:
    """As pupils lie within classes."""
    inners, outers = seen.units(inner), seen.units(outer)
    return patterns.count(outers) < patterns.count(inners) and patterns.determines(inners, outers)


def _as_clusters(reading: TableReading, seen: Observations, column: ColumnProfile) -> float:
    is_named = column.name in reading.profile.sampled_ids or names.matches(names.PROCESS, column.name)
    is_in_one_system = _is_in_one_system(seen, column)
    if is_named or is_in_one_system:
        return weigh((True, -DEFAULT), (is_named, NAME), (is_in_one_system, FAIR), (_are_alike(seen, column), FAIR))
    return _as_shared_clusters(reading, seen, column)


def _as_shared_clusters(reading: TableReading, seen: Observations, column: ColumnProfile) -> float:
    """Values that every system has may be raters, or only a trait such as a country."""
    profile, is_designed = reading.profile, is_by_design(reading, seen, column)
    are_many_ids = column.looks_like_ids and (is_designed or column.distinct > FEW_VALUES)
    return weigh(
        (True, -DEFAULT),
        (are_many_ids and column.recurs, HINT),
        (column.is_numeric and not column.looks_like_ids, -FAIR),
        (_are_alike(seen, column), FAIR if are_many_ids else HINT),
        (not is_designed and not are_many_ids and column.distinct <= _MOST_TRAITS, -FAIR),
        # People who were dealt out one by one are independent, whatever they share.
        (any(seen.most_rows(profile[name]) == 1 for name in profile.sampled_ids), -FAIR),
    )
