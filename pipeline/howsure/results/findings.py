"""A finding, and its parts."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeVar

from howsure.caveats import Caveat, Fault, LikeEmpty, gravest_fault

Verdict = Literal["supported", "refuted", "inconclusive"]
Direction = Literal["lower", "higher"]
#: The kinds of finding whose first system is what the effect is measured from.
WITH_BASELINE = ("comparison", "change", "segment")
#: In days.
WEEK = 7
SomeCaveat = TypeVar("SomeCaveat", bound=Caveat)


@dataclass(frozen=True, slots=True)
class Claim:
    """The region that the effect is claimed to lie in; None is an open side."""

    low: float | None
    high: float | None
    includes_ends: bool = False
    #: Everything but the one point `low`, which equals `high`.
    excludes_point: bool = False
    #: About candidate / baseline - 1.
    relative: bool = False
    #: False for the `different` that a comparison gets when its spec has no hypothesis.
    stated: bool = True

    @property
    def sides(self) -> int:
        return 2 if self.excludes_point else 1

    @property
    def is_range(self) -> bool:
        return self.low is not None and self.high is not None and self.low < self.high


@dataclass(frozen=True, slots=True)
class System:
    name: str
    #: Independent units, which are fewer than `rows` where there are clusters.
    n: int
    rows: int
    value: float | None = None
    sd: float | None = None
    #: With `high`, the system's own two-sided interval, unadjusted.
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True, slots=True)
class Effect:
    #: Candidate minus baseline, or a single system's value.
    value: float | None
    low: float | None
    high: float | None
    #: After the adjustment for other findings.
    confidence: float
    sides: int
    method: str
    df: float | None = None
    #: The numbers that went into the method's formula.
    inputs: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Relative:
    #: Candidate / baseline - 1, as a fraction.
    value: float
    low: float | None
    high: float | None


@dataclass(frozen=True, slots=True)
class Plan:
    """Counts are per system: pairs when paired, clusters when clustered."""

    #: Whether `accuracy` is met now.
    met: bool | None = None
    #: The count that meets `accuracy`, of which `more` are missing.
    n: int | None = None
    more: int | None = None
    #: The same by the z formula, (z s / half-width)².
    n_textbook: int | None = None
    #: Meets `accuracy` nine times in ten, allowing for luck in both the pilot and the new study.
    n_assured: int | None = None
    #: Would settle an open claim if the estimate held. The odds at that count are about even.
    n_decide: int | None = None
    #: Separates two unpaired systems' z intervals.
    n_non_overlap: int | None = None
    #: Gives the `power` that was asked for.
    n_power: int | None = None
    #: The smallest effect, measured from the claim's limit, that today's count would show four times in five. None
    #: where a claimed range is too narrow for that.
    detectable: float | None = None
    #: The accuracy target, and today's `half_width` of the two-sided interval, in the measure's unit. For a
    #: percentage in a comparison, they are those of the relative change, times the baseline.
    target: float | None = None
    half_width: float | None = None
    #: The target as a share of the baseline, where the spec gave it so.
    target_share: float | None = None
    #: Rows per cluster that would meet the target with no more clusters; None if no number would.
    rows_per_cluster: int | None = None
    #: What `n_power` was asked for: the true effect, in the measure's unit, and the chance `power_target`.
    power_effect: float | None = None
    power_target: float | None = None
    #: With `sequential`: the planned count that the interval is tuned to, if over 100.
    tuned_to: int | None = None
    #: With `allocation` or `traffic`: each system's units at the larger of `n` and `n_power`, or else at `n_decide`.
    #: The counts above are then those of the system with the smaller share.
    n_by_system: Mapping[str, int] | None = None
    #: The split that the plan assumes. Unless the spec gives it, it is even, or today's if that is surely uneven.
    shares: Mapping[str, float] | None = None
    #: With `traffic`: the days, from the start, that the largest count takes.
    days: int | None = None
    #: With `traffic`: the further days that would settle an open claim, if the estimate holds.
    more_days: int | None = None
    #: With `traffic`: `detectable` after 7 days from the start; `detectable_in_two_weeks` is after 14.
    detectable_in_week: float | None = None
    detectable_in_two_weeks: float | None = None


@dataclass(frozen=True, slots=True)
class Variance:
    """Shares of a single row's variance that lie between clusters and within them."""

    between: float
    within: float
    rows_per_cluster: float


@dataclass(frozen=True, slots=True)
class Trace:
    """A series in file order, thinned evenly when it is long."""

    name: str
    values: Sequence[float]
    stride: int
    #: Where each value, once sorted, would lie if the series were normal.
    normal_quantiles: Callable[[], Sequence[float]]


class Finishes(NamedTuple):
    """Under a timeout: the time within which each of these counts of a system's runs finished."""

    counts: Sequence[int]
    times: Sequence[float]


class Step(NamedTuple):
    """One line of a method's working, such as: standard error, se = sd / √n = 2 / √16 = 0.5."""

    label: str
    symbol: str
    #: With each of `numbers` in braces, to be shown once by name and once by value. Empty for a value looked up.
    formula: str
    numbers: Mapping[str, float]
    #: A number, or the two bounds of an interval; in the measure's own unit.
    result: float | tuple[float, float]


class FindingId(NamedTuple):
    """What stored files know a finding by. It does not change with the wording."""

    kind: str
    name: str | None
    measure: str
    statistic: str
    group: tuple[tuple[str, str], ...]
    systems: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Evidence:
    """What a report shows beyond the JSON."""

    systems: tuple[Trace, ...] = ()
    differences: Trace | None = None
    half_width_at: Callable[[int], float] | None = None
    #: By a system's position.
    finishes: Callable[[int], Finishes] | None = None
    #: The method's own words: its formula in a phrase, then any further sentences.
    formula: str = ""
    remarks: tuple[str, ...] = ()
    working: Callable[[], Sequence[Step]] = tuple
    #: False where the measure has a key that only a mean takes, or the data is looked at as it grows.
    allows_shift: bool = True
    #: Every value is above zero.
    is_positive: bool = False


@dataclass(frozen=True, slots=True)
class Finding:
    measure: str
    unit: str | None
    group: Mapping[str, str]
    statistic: str
    better: Direction | None
    claim: Claim | None
    #: The baseline first.
    systems: tuple[System, ...]
    effect: Effect
    relative: Relative | None = None
    #: How two unpaired systems' own intervals lie. It never decides the verdict.
    overlap: Literal["apart", "mean_inside", "partial"] | None = None
    #: Below 1 - confidence exactly when the claim is supported, as `p_refute` is when it is refuted.
    p_value: float | None = None
    p_refute: float | None = None
    #: Grades the smaller of those at 5%, 1% and 0.1%. Reports omit it where it would seem to contradict the verdict.
    significance: str | None = None
    verdict: Verdict | None = None
    #: The verdict with no adjustment for the other findings. If only this is supported, a report says "holds alone".
    verdict_alone: Verdict | None = None
    conclusion: str = ""
    plan: Plan = Plan()
    variance: Variance | None = None
    caveats: tuple[Caveat, ...] = ()
    #: How each cluster's rows became one value, if they did: mean or sum.
    combine: str | None = None
    #: For a mean: an event this rare, or rarer, could be missing from the sample at the stated confidence.
    unseen: float | None = None
    #: `estimate` for one system, `comparison` for a baseline and a candidate; or `segment`, `change`, `term`, `level`,
    #: `slope`, `prediction`, `crossover`, `point` or `share`.
    kind: str = "estimate"
    #: Tells it from others of its kind, where the measure, the group and the systems do not.
    name: str | None = None
    #: For a change: the first commit at the new level, which lies from `earliest` to `latest`. For a prediction, or on
    #: a curve: its setting.
    at: str | float | None = None
    earliest: str | None = None
    latest: str | None = None
    evidence: Evidence = field(default=Evidence(), repr=False, compare=False)

    def caveat(self, kind: type[SomeCaveat]) -> SomeCaveat | None:
        return next((caveat for caveat in self.caveats if isinstance(caveat, kind)), None)

    @property
    def fault(self) -> Fault | None:
        """What keeps the interval from being taken at its word. A refutation stands in spite of it."""
        return None if self.verdict == "refuted" else gravest_fault(self.caveats)

    @property
    def id(self) -> FindingId:
        names = tuple(system.name for system in self.systems)
        return FindingId(self.kind, self.name, self.measure, self.statistic, tuple(self.group.items()), names)

    @property
    def count(self) -> int:
        """Today's count in the plan's terms."""
        return min((system.n for system in self.systems), default=0)

    @property
    def change(self) -> float | None:
        """Candidate / baseline - 1, also where that has no interval."""
        if self.relative:
            return self.relative.value
        baseline = self.systems[0].value if self.kind in WITH_BASELINE else None
        if baseline is None or baseline <= 0 or self.effect.value is None or self.caveat(LikeEmpty):
            return None
        return self.effect.value / baseline

    @property
    def has_stated_claim(self) -> bool:
        return self.claim is not None and self.claim.stated

    @property
    def is_bounded(self) -> bool:
        """Whether the interval that the claim is about has both its ends."""
        judged = self.judged
        return judged is not None and judged.low is not None and judged.high is not None

    @property
    def judged(self) -> Effect | Relative | None:
        """The interval that the claim is about."""
        return self.relative if self.claim and self.claim.relative else self.effect


@dataclass(frozen=True, slots=True)
class Bounds:
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Geomean:
    measure: str
    statistic: str
    candidate: str
    groups: int
    #: The change, as a fraction.
    value: float
    low: float | None
    high: float | None
    confidence: float
    left_out: tuple[Mapping[str, str], ...] = ()
    #: For other groups like these, where `low` and `high` are for these very groups.
    across: Bounds | None = None
    #: The groups are only settings of one numeric parameter, so their mean depends on which were chosen.
    of_settings: bool = False
    #: Groups that do not count, since another group includes them.
    parts: tuple[Mapping[str, str], ...] = ()


def finite(value: float | None) -> float | None:
    """A number as results hold it: None where it is unbounded or undefined."""
    return float(value) if value is not None and math.isfinite(value) else None


def whole(count: float) -> int:
    """Rounded up, but not for an error in the last bits."""
    return math.ceil(round(count, 6))
