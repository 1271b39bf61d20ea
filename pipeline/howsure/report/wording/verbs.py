"""A change in the measure's own verb: slower, less time, more memory, or plain higher and lower."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from howsure import statistics
from howsure.report import numbers
from howsure.report.wording.words import quantity
from howsure.results import Direction, Effect, Relative
from howsure.spec.dimensions import CURRENCIES, is_time, is_time_or_size, split_header


class Verbs(NamedTuple):
    """Each `{}` takes an amount."""

    up: str
    down: str
    either: str
    across: str
    #: These take a factor. A fall has none where a percentage is plainer, as it is than "1/40 as much".
    times_up: str
    times_down: str | None = None


# "Slower" always means more time, and "faster" more work in the same time. The opposites get other words, because
# 64% less time is not 64% faster.
TIME = Verbs(
    "is {} slower",
    "takes {} less time",
    "is faster or slower",
    "takes anywhere from {} less to {} more time",
    "is {} times as slow",
    "is {} times as fast",
)
THROUGHPUT = Verbs(
    "is {} faster",
    "has {} less throughput",
    "is faster or slower",
    "has anywhere from {} less to {} more throughput",
    "is {} times as fast",
    "is {} times as slow",
)
MEMORY = Verbs(
    "uses {} more memory",
    "uses {} less memory",
    "uses more or less memory",
    "uses anywhere from {} less to {} more memory",
    "uses {} times as much memory",
)
PLAIN = Verbs(
    "is {} higher", "is {} lower", "is higher or lower", "is anywhere from {} lower to {} higher", "is {} times as high"
)

SEVERAL_FOLD = 3
_PAST_TENSE = {"is": "became", "takes": "began to take", "has": "began to have", "uses": "began to use"}
_JUST_TIME = re.compile(r"((wall|own|real|run|elapsed)[ _]?)?time|wall|own|elapsed", re.I)
_SAYS_NO_MORE_THAN_THE_VERB = re.compile(rf"{_JUST_TIME.pattern}|value|score|throughput|memory|[nuµm]?s|seconds", re.I)


class ChangeWords(NamedTuple):
    verbs: Verbs
    #: What was measured: `extra`, or `the p99 latency`.
    measured: str
    #: Follows a verb that does not tell which measure is meant: ` in p99 latency`.
    respect: str

    def predicate(self, sign: float, amount: str = "") -> str:
        return (self.verbs.down if sign < 0 else self.verbs.up).format(amount).replace("  ", " ")

    def multiple(self, sign: float, factor: str) -> str:
        pattern = self.verbs.times_down if sign < 0 else self.verbs.times_up
        assert pattern
        return pattern.format(factor)

    def is_multiple(self, change: float) -> bool:
        """Whether a factor is plainer: "is 40 times as fast" is easier to grasp than "takes 97.5% less time"."""
        has_words = change > 0 or self.verbs.times_down is not None
        return has_words and SEVERAL_FOLD <= numbers.fold(change) < math.inf

    def changed(self, interval: Effect | Relative, scale: numbers.Scale) -> str:
        """The estimate in round figures, as in: is 23% slower."""
        value = interval.value or 0.0
        if isinstance(interval, Relative) and self.is_multiple(value):
            return self.multiple(value, numbers.factor_of(Relative(value, None, None), scale.lines)(value))
        return self.predicate(value, scale.coarse(value).size(value))

    def clause(self, predicate: str, candidate: str, baseline: str | None = None) -> str:
        than = "as" if " times as " in predicate else "than"
        if self.verbs is PLAIN:
            return f"{self.measured} {predicate} in {candidate}" + (f" {than} in {baseline}" if baseline else "")
        return f"{candidate} {predicate}" + (f" {than} {baseline}" if baseline else "") + self.respect


def in_the_past(predicate: str) -> str:
    """From "is 17% slower" to "became 17% slower"."""
    verb, _, rest = predicate.partition(" ")
    return f"{_PAST_TENSE[verb]} {rest}"


@lru_cache
def change_words(measure: str, statistic: str, unit: str | None, better: Direction | None) -> ChangeWords:
    name, full = split_header(measure)[0], quantity(measure, statistic)
    # A larger sd of times is not "slower", and nor is a larger share.
    known = statistics.named(statistic)
    verbs = PLAIN if known.is_share or not known.is_typical_value else _verbs(name, unit or "", better)
    if not known.is_a_mean:
        return ChangeWords(verbs, f"the {full}", f" in {full}")
    if _SAYS_NO_MORE_THAN_THE_VERB.fullmatch(name):
        return ChangeWords(verbs, f"the {full}", "")
    return ChangeWords(verbs, name, f" in {name}")


def _verbs(name: str, unit: str, better: Direction | None) -> Verbs:
    """A unit is not enough: more hours of sleep are not slower."""
    if is_time(unit) or (not unit and better == "lower" and _JUST_TIME.fullmatch(name)):
        return TIME if better == "lower" or (better is None and _JUST_TIME.fullmatch(name)) else PLAIN
    if is_time(unit.partition("/")[2]):
        return THROUGHPUT if better == "higher" and not unit.startswith(CURRENCIES) else PLAIN
    return MEMORY if is_time_or_size(unit) and re.search("memory|rss|heap|alloc", name, re.I) else PLAIN
