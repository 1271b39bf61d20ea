"""The series of a history."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from howsure.caveats import Caveat
from howsure.results.findings import Claim, Finding, Verdict

#: Why a series of a history cannot support a claim.
Doubt = Literal[
    "too_short", "stopped", "lost_rows", "new_machine", "no_percentage", "newest_far", "newest_differs", "too_noisy"
]
#: How a series came to break one: by steps, along a line, by an uneven climb, or in the repeats of its newest commit.
Way = Literal["steps", "creep", "climb", "repeats"]


class Stretch(NamedTuple):
    """Part of a series at one level. Its ends are positions among the history's commits."""

    first: int
    last: int
    value: float


@dataclass(frozen=True, slots=True)
class Course:
    """What a report shows of a series beyond the JSON."""

    positions: Sequence[int]
    values: Sequence[float]
    stretches: Sequence[Stretch]
    #: Oldest first, one between each two stretches.
    changes: Sequence[Finding]


@dataclass(frozen=True, slots=True)
class Net:
    """From the level before a recent change to today's, in the claim's terms."""

    since: str
    value: float
    low: float
    high: float
    way: Way = "steps"


@dataclass(frozen=True, slots=True)
class Timeline:
    """One measure of one group, through a history."""

    measure: str
    unit: str | None
    group: Mapping[str, str]
    commits: int
    #: The newest commit that has a value. `value` is the level there.
    last: str | None
    value: float | None
    changes: int
    course: Course = field(repr=False, compare=False)
    #: With no change: a step smaller than this, among the recent commits, could have been missed.
    detectable: float | None = None
    detectable_relative: float | None = None
    claim: Claim | None = None
    verdict: Verdict | None = None
    #: What refutes the claim.
    net: Net | None = None
    #: Why it cannot support a claim.
    doubt: Doubt | None = None
    #: The rows that were left out.
    caveats: tuple[Caveat, ...] = ()
    #: It is what all the benchmarks of its measure share.
    is_suite: bool = False
    #: The suite's passing ups and downs were taken out of its values.
    is_net_of_suite: bool = False


@dataclass(frozen=True, slots=True)
class History:
    commits: int
    recent: int
    series: tuple[Timeline, ...]
    #: How many commits it takes, unless a measure is exact, to confirm a level; `fewest_commits` is to judge a series.
    fewest_at_level: int
    fewest_commits: int
    #: Of the commits, oldest first.
    names: Sequence[str] = field(repr=False, compare=False)
