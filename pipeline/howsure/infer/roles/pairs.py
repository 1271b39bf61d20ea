"""Whether each measurement of one system belongs with one of the other."""

import math

import numpy as np

from howsure.columns import names
from howsure.errors import Advice, Phrase, Setting
from howsure.infer.evidence import patterns
from howsure.infer.evidence.column import ColumnProfile
from howsure.infer.evidence.observations import Observations
from howsure.infer.reading import ColumnKind, TableReading, statistics_in
from howsure.infer.roles.predictions import true_labels
from howsure.infer.weighing import DEFAULT, FAIR, HINT, NAME, STRONG, Option, certain, either, weigh
from howsure.numerics.series import Integers
from howsure.spec.keys import ROW_ORDER
from howsure.statistics import Interval

#: A user who gives one of these has said that each unit gets one system.
_UNPAIRED_KEYS = {"allocation", "traffic", "covariate"}
_NEARLY_ALL, _MANY = 0.8, 0.5


def choose(reading: TableReading) -> list[Option]:
    keys = reading.keys
    is_said = keys.keys() & {"pair_by", *_UNPAIRED_KEYS} or reading.options.keys() & _UNPAIRED_KEYS
    # A shift of pairs is another quantity than that of two samples, so pairing would change the question.
    is_shift = any(statistic.interval is Interval.SHIFT for statistic in statistics_in(reading.options))
    if not reading.is_comparison or not reading.may_split or is_said or is_shift or "design" in keys:
        return certain(reading)
    seen = reading.observations()
    scores = {column.name: _as_pairs(reading, seen, column) for column in _keys(reading, seen)}
    if reading.wide and "cluster_by" not in keys:
        scores[ROW_ORDER] = _by_correlation(_correlation(seen, seen.rows), not reading.has_claim) - DEFAULT
    if not scores:
        return certain(reading)
    best = max(scores, key=scores.__getitem__)
    why = Advice("the systems share its values; ", Setting(design="unpaired"), " ignores that")
    if best == ROW_ORDER:
        why = Advice("the columns rise and fall together; ", Setting(design="unpaired"), " ignores that")
    return either(scores[best], lambda: reading.assuming("pair_by", [best], why), reading)


def _keys(reading: TableReading, seen: Observations) -> list[ColumnProfile]:
    """The columns that could join pairs. With clusters, only they can, and each one's rows are averaged."""
    if "cluster_by" in reading.keys:
        clusters = reading.chosen("cluster_by")
        columns = [reading.profile[name] for name in clusters] if len(clusters) == 1 else []
    else:
        columns = [
            one for one in reading.free(ColumnKind.LABEL, ColumnKind.ID, ColumnKind.TIME) if seen.most_rows(one) == 1
        ]
    return [one for one in columns if one.is_filled[seen.rows].all() and _overlap(reading, seen, one) >= _MANY]


def _overlap(reading: TableReading, seen: Observations, column: ColumnProfile) -> float:
    """A sample of long rows holds both of a pair only by chance."""
    overlap, share = seen.overlap(seen.codes(column)), reading.profile.share
    if reading.wide or share == 1 or seen.most_rows(column) > 1:
        return overlap
    return overlap / share if overlap * len(seen.rows) >= 200 else 0


def _as_pairs(reading: TableReading, seen: Observations, column: ColumnProfile) -> float:
    name, together = column.name, _correlation(seen, seen.codes(column))
    is_repeat = names.matches(names.REPEAT, name) or names.matches(names.PROCESS, name)
    # Each system may well number its own runs, or people, from 1. Other values are not shared by chance.
    is_counted = column.is_serial or is_repeat or reading.kinds.get(name) is ColumnKind.TIME
    is_person = name in reading.profile.sampled_ids and names.sampled_noun(name)
    truth = true_labels(reading)
    score = weigh(
        (True, -DEFAULT),
        (not is_counted, FAIR),
        (any(names.matches(pattern, name) for pattern in (names.WORKLOAD, names.WORKLOAD_ID, names.FOLD)), NAME),
        (True, _by_correlation(together, may_ask=not reading.has_claim and not is_repeat)),
        (is_person, HINT),
        # A key that always comes with the same true label names the same example.
        (truth and patterns.determines(column.codes, truth.codes), STRONG),
        (is_person and (together > patterns.FAINT or name.casefold().endswith("id")), HINT),
    )
    return min(score, 0) if _loses_rows(reading, seen, column) else score


def _by_correlation(surprise: float, may_ask: bool) -> float:
    """Runs that only share a number correlate now and then. Pairing those does no harm, but a question stops a gate."""
    if surprise <= patterns.CLEAR:
        return 0
    return HINT if may_ask and surprise <= patterns.SURE else FAIR


def _loses_rows(reading: TableReading, seen: Observations, column: ColumnProfile) -> bool:
    """Rows with no partner are left out, and they may be just those that got slower. So a gate allows none."""
    if not reading.has_claim or reading.profile.share < 1 or "unmatched" in reading.keys:
        return _overlap(reading, seen, column) < _NEARLY_ALL
    has_blanks = "missing" not in reading.options and any(np.isnan(values).any() for values in seen.measures)
    return has_blanks or _overlap(reading, seen, column) < 1


def _correlation(seen: Observations, keys: Integers) -> float:
    """The surprise that the systems rise and fall together, in the measure that shows it most."""
    found = [patterns.correlation(*seen.matched(keys, values)) for values in seen.measures]
    # Bonferroni's correction, for having taken the best of several.
    return max(found, default=0) - math.log10(max(len(found), 1))


def suggest(reading: TableReading) -> None:
    if not reading.is_comparison or reading.keys.get("pair_by") or reading.keys.get("design") == "paired":
        return
    keys = [column.name for column in _keys(reading, reading.observations())]
    key = next(iter(keys), ROW_ORDER if reading.wide else "COLUMN")
    pairing = Advice(Phrase(for_flags="", for_spec="design: paired and "), Setting(pair_by=key))
    if key in reading.chosen("cluster_by"):
        pairing = Advice(pairing, " ", Setting(cluster_by=key))
    reading.said.append(Advice("design: unpaired (if rows belong together in pairs, say so with ", pairing, ")"))
