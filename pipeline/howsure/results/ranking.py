"""A leaderboard."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from howsure.results.findings import Direction
from howsure.results.models import ModelTest

#: Why a system could have any rank, whatever its values say.
RankDoubt = Literal["absent", "lost_rows"]


@dataclass(frozen=True, slots=True)
class RankedSystem:
    name: str
    n: int
    #: With its own interval, which makes no allowance for the other systems.
    value: float | None
    low: float | None
    high: float | None
    #: By the estimates. Equals share the better rank, and a system with no value has none.
    rank: int | None
    #: With `rank_high`, an interval. All the true ranks lie in theirs at once, at the study's confidence.
    rank_low: int
    rank_high: int
    #: When paired: its average place on the keys that every system has.
    mean_rank: float | None = None
    #: Why it could have any rank.
    doubt: RankDoubt | None = None
    #: It lacks some of the keys that the values are for, so its own is carried over from the rest, with no interval.
    is_estimated: bool = False


@dataclass(frozen=True, slots=True)
class Ranking:
    """Of one measure in one group."""

    measure: str
    statistic: str
    unit: str | None
    better: Direction
    group: Mapping[str, str]
    #: Those that could be first.
    best: tuple[str, ...]
    #: Best first.
    systems: tuple[RankedSystem, ...]
    #: Where its pairs are among the findings.
    pairs: Sequence[int] = field(repr=False, compare=False)
    #: The count per system that would part the leader from all its rivals, if the estimates hold.
    n_decide: int | None = None
    #: Where paired systems answered different keys: the system whose keys all the values are for.
    on_keys_of: str | None = None


@dataclass(frozen=True, kw_only=True)
class AnyDifference(ModelTest):
    """Whether the systems of a ranking differ at all."""

    statistic: float | None = None
    df: float | None = None
    #: The second degrees of freedom of an F statistic.
    df_error: float | None = None
