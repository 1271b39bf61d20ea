"""A change in the measure's own verb: slower, less time, more memory, or plain higher and lower."""

import re
from functools import lru_cache
from typing import NamedTuple

from howsure import statistics
from howsure.report import numbers
from howsure.report.wording.words import quantity
from howsure.results import Direction
from howsure.spec.dimensions import CURRENCIES, is_time, is_time_or_size, split_header


class Verbs(NamedTuple):
    """Each `{}` takes an amount."""

    up: str
    down: str
    either: str
    across: str


# "Slower" always means more time, and "faster" more work in the same time. The opposites get other words, because
# 64% less time is not 64% faster.
TIME = Verbs("is {} slower", "takes {} less time", "is faster or slower", "takes anywhere from {} less to {} more time")
THROUGHPUT = Verbs(
    "is {} faster", "has {} less throughput", "is faster or slower", "has anywhere from {} less to {} more throughput"
)
MEMORY = Verbs(
    "uses {} more memory",
    "uses {} less memory",
    "uses more or less memory",
    "uses anywhere from {} less to {} more memory",
)
PLAIN = Verbs("is {} higher", "is {} lower", "is higher or lower", "is anywhere from {} lower to {} higher")

_LARGE_MULTIPLE = 3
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

    def as_multiple(self, change: float) -> str | None:
        """For a large change of speed: "is 39 times as fast" is easier to grasp than "takes 97.5% less time"."""
        if self.verbs not in (TIME, THROUGHPUT) or change <= -1:
            return None
        speed = 1 / (1 + change) if self.verbs is TIME else 1 + change
        times = max(speed, 1 / speed)
        if times < _LARGE_MULTIPLE:
            return None
        return f"is {numbers.plain(times, 2)} times as {'fast' if speed > 1 else 'slow'}"

    def clause(self, predicate: str, candidate: str, baseline: str | None = None) -> str:
        if self.verbs is PLAIN:
            return f"{self.measured} {predicate} in {candidate}" + (f" than in {baseline}" if baseline else "")
        than = "as" if " times as " in predicate else "than"
        return f"{candidate} {predicate}" + (f" {than} {baseline}" if baseline else "") + self.respect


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
