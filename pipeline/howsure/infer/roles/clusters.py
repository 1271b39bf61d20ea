"""Which rows are not independent, since they are of one person, one question or one process."""

from howsure.bind import names
from howsure.errors import Advice
from howsure.infer.evidence import patterns
from howsure.infer.evidence.column import Column
from howsure.infer.evidence.observations import Observations
from howsure.infer.reading import POOL, Kind, Reading
from howsure.infer.roles.groups import is_dealt_out
from howsure.infer.roles.systems import FEW_SYSTEMS
from howsure.infer.weighing import CLOSE, DEFAULT, FAIR, HINT, NAME, Option, certain, either, weigh

#: Traits such as a country seldom have more values than this.
_MOST_TRAITS = 16
#: Rows without an id would be left out, so they must be few.
_MOST_BLANKS = 0.05


def choose(reading: Reading) -> list[Option]:
    if not reading.may_split or reading.keys.keys() & {"cluster_by", "pair_by"}:
        return certain(reading)
    seen = reading.observations()
    columns = [one for one in reading.free(Kind.LABEL, Kind.ID) if _could_cluster(reading, seen, one)]
    scores = {column: _as_clusters(reading, seen, column) for column in columns}
    # Where the rows of a doubtful cluster are not alike, both readings give the same answer.
    likely = [one for one in columns if scores[one] >= CLOSE or (scores[one] > -CLOSE and _are_alike(seen, one))]
    if not likely:
        return certain(reading)
    best = max(likely, key=lambda one: (seen.likeness(one).design_effect if _are_alike(seen, one) else 0, scores[one]))
    why = Advice("its rows are not independent; ", POOL, " counts each row")
    return either(scores[best], lambda: reading.assuming("cluster_by", [best.name], why), reading)


def _could_cluster(reading: Reading, seen: Observations, column: Column) -> bool:
    if column.is_filled.mean() < 1 - _MOST_BLANKS or not seen.splits_cells(column) or seen.most_rows(column) < 2:
        return False
    # A sample holds few of each cluster's rows.
    may_be_rare = column.name in reading.profile.sampled_ids or reading.profile.share < 1 or column.looks_like_ids
    return may_be_rare or patterns.count(seen.units(column)) <= 0.8 * len(seen.rows)


def _are_alike(seen: Observations, column: Column) -> bool:
    return seen.likeness(column).surprise > 2


def _as_clusters(reading: Reading, seen: Observations, column: Column) -> float:
    profile, name, values = reading.profile, column.name, len(column.values)
    is_named = name in profile.sampled_ids or names.matches(names.PROCESS, name)
    is_nested = seen.is_comparison and seen.overlap(seen.codes(column)) < 0.2
    is_designed = is_dealt_out(reading, seen, column)
    is_of_one_row = [seen.most_rows(profile[other]) == 1 for other in profile.sampled_ids]
    return weigh(
        (True, -DEFAULT),
        (is_named, NAME),
        (is_nested, FAIR),
        (column.looks_like_ids and column.recurs and (is_designed or values > FEW_SYSTEMS), HINT),
        (_are_alike(seen, column), FAIR if column.looks_like_ids or is_nested or is_named else HINT),
        (not (is_named or is_nested or is_designed or column.looks_like_ids) and values <= _MOST_TRAITS, -FAIR),
        # People were dealt out one by one, so what they share with the other system's people is a trait.
        (any(is_of_one_row) and not is_named and not is_nested, -FAIR),
    )
