"""Whether each measurement of one system belongs with one of the other."""

import math

import numpy as np

from howsure.bind import names
from howsure.errors import Advice, Phrase, Setting
from howsure.infer.evidence import patterns
from howsure.infer.evidence.column import Column
from howsure.infer.evidence.observations import Observations
from howsure.infer.reading import Kind, Reading
from howsure.infer.weighing import CLOSE, DEFAULT, FAIR, HINT, NAME, Option, certain, either, weigh
from howsure.spec.models import ROW_ORDER
from howsure.stats.series import Integers

#: A user who gives one of these has said that each unit gets one system.
_UNPAIRED_KEYS = {"allocation", "traffic", "covariate"}
_NEARLY_ALL, _MANY = 0.8, 0.5


def choose(reading: Reading) -> list[Option]:
    keys = reading.keys
    is_said = keys.keys() & {"pair_by", *_UNPAIRED_KEYS} or reading.options.keys() & _UNPAIRED_KEYS
    is_shift = "shift" in map(str.casefold, reading.options.get("statistic", ()))
    if not reading.is_comparison or not reading.may_split or is_said or is_shift or "design" in keys:
        return certain(reading)
    seen = reading.observations()
    scores = {column.name: _as_pairs(reading, seen, column) for column in _keys(reading, seen)}
    if reading.wide and "cluster_by" not in keys:
        scores[ROW_ORDER] = _by_correlation(seen, seen.rows, is_repeat=False) - DEFAULT
    if not scores:
        return certain(reading)
    best = max(scores, key=scores.__getitem__)
    codes = seen.rows if best == ROW_ORDER else seen.codes(reading.profile[best])
    if -CLOSE < scores[best] <= 0 and not _would_matter(reading, seen, codes):
        return certain(reading)
    why = Advice("the systems share its values; ", Setting(design="unpaired"), " ignores that")
    if best == ROW_ORDER:
        why = Advice("the columns rise and fall together; ", Setting(design="unpaired"), " ignores that")
    return either(scores[best], lambda: reading.assuming("pair_by", [best], why), reading)


def _keys(reading: Reading, seen: Observations) -> list[Column]:
    """The columns that could join pairs. With clusters, only they can, and each one's rows are averaged."""
    if "cluster_by" in reading.keys:
        clusters = reading.chosen("cluster_by")
        columns = [reading.profile[name] for name in clusters] if len(clusters) == 1 else []
    else:
        columns = [one for one in reading.free(Kind.LABEL, Kind.ID, Kind.TIME) if seen.most_rows(one) == 1]
    return [one for one in columns if one.is_filled[seen.rows].all() and _overlap(reading, seen, one) >= _MANY]


def _overlap(reading: Reading, seen: Observations, column: Column) -> float:
    """A sample of long rows holds both of a pair only by chance."""
    overlap, share = seen.overlap(seen.codes(column)), reading.profile.share
    if reading.wide or share == 1 or seen.most_rows(column) > 1:
        return overlap
    return overlap / share if overlap * len(seen.rows) >= 200 else 0


def _as_pairs(reading: Reading, seen: Observations, column: Column) -> float:
    name = column.name
    is_repeat = names.matches(names.REPEAT, name) or names.matches(names.PROCESS, name)
    # Each system may well number its own runs from 1. Other values are not shared by chance.
    is_counted = column.is_serial or is_repeat or reading.kinds.get(name) is Kind.TIME
    is_sampled = name in reading.profile.sampled_ids
    is_named = any(names.matches(pattern, name) for pattern in (names.WORKLOAD, names.WORKLOAD_ID, names.FOLD))
    score = _by_correlation(seen, seen.codes(column), is_repeat) + weigh(
        (True, -DEFAULT), (not is_counted, FAIR), (is_named, NAME), (is_sampled, HINT)
    )
    # The rest would be left out.
    return score if _overlap(reading, seen, column) >= _NEARLY_ALL else min(score, 0)


def _by_correlation(seen: Observations, keys: Integers, is_repeat: bool) -> float:
    """Runs that merely share a number correlate now and then, and should not stop a gate with a question."""
    found = [patterns.correlation(*seen.matched(keys, values)) for values in seen.measures]
    surprise = max(found, default=0) - math.log10(max(len(found), 1))
    if surprise > 3:
        return FAIR
    return 0 if is_repeat else weigh((surprise > 1.3, HINT), (surprise > 2, HINT / 2))


def _would_matter(reading: Reading, seen: Observations, keys: Integers) -> bool:
    """Whether pairing narrows an interval enough to decide a claim, or to show a difference that is hidden without."""
    for values in seen.measures:
        one, other, groups = seen.matched(keys, values)
        if len(one) < 3:
            continue
        apart = patterns.centred(one, groups).var() + patterns.centred(other, groups).var()
        together = patterns.centred(other - one, groups).var()
        effect = float(np.mean(other - one)) ** 2 * (len(one) - 1) / 4
        if together < apart / 2 and (reading.has_claim or together < effect < apart or patterns.count(groups) > 1):
            return True
    return False


def suggest(reading: Reading) -> None:
    if not reading.is_comparison or reading.keys.get("pair_by") or reading.keys.get("design") == "paired":
        return
    keys = [column.name for column in _keys(reading, reading.observations())]
    key = next(iter(keys), ROW_ORDER if reading.wide else "COLUMN")
    pairing = Advice(Phrase(for_flags="", for_spec="design: paired and "), Setting(pair_by=key))
    if key in reading.chosen("cluster_by"):
        pairing = Advice(pairing, " ", Setting(cluster_by=key))
    reading.said.append(Advice("design: unpaired (if rows belong together in pairs, say so with ", pairing, ")"))
