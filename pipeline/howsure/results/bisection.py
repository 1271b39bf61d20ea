"""The answer of `howsure bisect`."""

from dataclasses import dataclass
from typing import Literal

from howsure.results.analysis import Analysis
from howsure.results.findings import Finding

#: After `commit` come three kinds of range: its commits fail, they share the change, or the search was cut short.
#: With the last two the ends are not known to differ, and no commit is looked for.
Found = Literal["commit", "broken", "gradual", "unfinished", "too_noisy", "no_change"]


@dataclass(frozen=True, slots=True)
class TriedCommit:
    commit: str
    subject: str
    runs: int
    #: Its typical value / the good end's - 1, where that has a meaning.
    relative: float | None
    #: Why it cannot be measured, if so.
    skipped: str | None


@dataclass(frozen=True, kw_only=True)
class Bisection:
    found: Found
    #: With `bad`, the ends that were measured.
    good: str
    bad: str
    #: GOOD as it was typed, if it is off the line of first parents. `good` is then where it left that line.
    replaced: str | None
    #: How many commits could have brought the change, and how many of those are `merges`.
    commits: int
    merges: int
    blocks: int
    #: The change from one end to the other.
    whole: Finding
    #: How much of `whole` the finding explains.
    share: float | None
    #: The subject of the commit `at`, and whether it `is_merge`.
    subject: str | None
    is_merge: bool
    #: How many commits there are from `earliest` to `latest`.
    in_range: int
    #: How many measures of benchmarks were compared at the ends. Others that surely got worse are `also_worse`.
    series: int
    also_worse: tuple[str, ...]
    #: Oldest first.
    tried: tuple[TriedCommit, ...]


@dataclass(frozen=True, kw_only=True)
class BisectionAnalysis(Analysis):
    """Its one finding is the change, if there is one."""

    bisection: Bisection
