"""How many measurements are needed: one search, driven by each method's own forecast.

A plan answers up to four questions, each with a count: how many meet the accuracy target (`n`), settle an open claim
if the estimate holds (`n_decide`), show a stated effect often enough (`n_power`), and keep two systems' own intervals
apart (`n_non_overlap`). It also gives the smallest effect that today's count would show (`detectable`).

No formula is inverted. A method says what its interval would be at another count, and `smallest_count` searches.
Every question puts its accuracy target through `Accuracy`. `Planner` adds the rest for a `Plannable` method.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from howsure import verdict
from howsure.intervals.method import USUAL_POWER, Bound, Method, Plannable, Scenario
from howsure.numerics.reference import z_critical
from howsure.numerics.roots import find_root
from howsure.results import Claim, Effect, Plan, finite
from howsure.results.findings import WEEK, whole

#: Past this count a plan says that no practical number will do.
LARGEST_COUNT = 10**12
#: The square root of a count is capped here, so that squaring it cannot overflow.
_LARGEST_ROOT = 1e15
#: A search by powers gives up after so many rounds. It usually settles in two.
_ROUNDS = 4
#: The search for a detectable effect goes out to 2⁷ half-widths.
_DOUBLINGS = 8


@dataclass(frozen=True)
class Split:
    """How an experiment's units are shared among all its systems, and how many arrive in a day."""

    shares: Mapping[str, float]
    per_day: float | None = None


@dataclass(frozen=True)
class Goals:
    claim: Claim | None = None
    #: A half-width, as a share of the baseline if `accuracy_is_relative`.
    accuracy: float | None = None
    accuracy_is_relative: bool = False
    power_effect: float | None = None
    power_is_relative: bool = False
    power_target: float | None = None
    split: Split | None = None

    def target(self, method: Method) -> float | None:
        return self.target_at(method.level)

    def target_at(self, level: float) -> float | None:
        """The accuracy in the measure's unit, where a percentage is of this level."""
        if self.accuracy is None or not self.accuracy_is_relative:
            return self.accuracy
        return finite(self.accuracy * abs(level)) or None

    def true_effect(self, method: Method) -> float | None:
        if self.power_effect is None or not self.power_is_relative:
            return self.power_effect
        return finite(self.power_effect * method.level)


def smallest_count(
    is_enough: Callable[[int], bool], fewest: int, guess: float = 0, is_close: bool = False
) -> int | None:
    """The first count from `fewest` on that is enough: gallop out from the guess, then bisect."""
    start = int(min(max(guess, fewest), LARGEST_COUNT))
    # A guess is usually within a few percent.
    step = 1 if is_close else max(start // 32, 1)
    if is_enough(start):
        enough = start
        while (short := enough - step) >= fewest and is_enough(short):
            enough, step = short, step * 4
        short = max(short, fewest - 1)
    else:
        short = start
        while not is_enough(enough := short + step):
            short, step = enough, step * 4
            if short > LARGEST_COUNT:
                return None
    while enough - short > 1:
        middle = (enough + short) // 2
        if is_enough(middle):
            enough = middle
        else:
            short = middle
    return enough


@dataclass(frozen=True)
class Accuracy:
    """Today's interval against the spec's target. Widths are half-widths, in the measure's unit."""

    goals: Goals
    #: None without a target, and for a percentage that has nothing to be a percentage of.
    target: float | None
    #: Today's units, in the question's own terms: runs per system, replicates, labels counted.
    count: int
    #: None where nothing is measured yet, or the interval is unbounded.
    half_width: float | None

    @property
    def is_met(self) -> bool:
        return self.half_width is not None and self.half_width <= (self.target or 0.0)

    def search(self, half_width_at: Callable[[int], float], fewest: int, guess: float = 0) -> int | None:
        """The smallest count that meets the target, by a forecast that holds from `fewest` on."""
        target = self.target
        if target is None:
            return None
        return smallest_count(lambda n: half_width_at(n) <= target, fewest, guess)

    def plan(self, needed: int | None = None) -> Plan:
        """`needed` is None where no count would do, or none can be forecast."""
        if self.goals.accuracy is None:
            return Plan(half_width=self.half_width)
        more = None
        if self.is_met:
            more = 0
        elif needed is not None:
            # A forecast for today's count may be a shade narrower than today's interval.
            needed = max(needed, self.count + 1)
            more = needed - self.count
        share = self.goals.accuracy if self.goals.accuracy_is_relative else None
        return Plan(self.is_met, needed, more, target=self.target, half_width=self.half_width, target_share=share)


def _close_count(tail_at: Callable[[int], float], tail: float, fewest: int, guess: float) -> int | None:
    """About where a one-sided p-value falls to `tail`, if the square of its z grows with the count, as most do."""
    n = int(min(max(guess, fewest), LARGEST_COUNT))
    for _ in range(_ROUNDS):
        z = z_critical(tail_at(n))
        if not 1e-6 < z < math.inf:
            return None
        previous, n = n, max(math.ceil(n * (z_critical(tail) / z) ** 2), fewest)
        if n > LARGEST_COUNT / 10:
            return None
        if abs(n - previous) <= 1:
            return n
    return None


def _within_limits(claim: Claim, lowest: float, highest: float) -> Claim:
    """Without an end of a range that every value meets, as 0 is for a proportion. No study has to show it."""
    if claim.includes_ends and claim.low == lowest and claim.high not in (None, highest):
        return replace(claim, low=None)
    if claim.includes_ends and claim.high == highest and claim.low not in (None, lowest):
        return replace(claim, high=None)
    return claim


def _largest_count(plan: Plan) -> int | None:
    """Of those that the spec's accuracy and power ask for or, with neither, the one that settles the claim."""
    goals = ((plan.n, plan.target), (plan.n_power, plan.power_effect))
    asked = [count or math.inf for count, goal in goals if goal is not None]
    if not asked:
        return plan.n_decide
    return int(max(asked)) if max(asked) < math.inf else None


def plan_without_interval(goals: Goals, level: float) -> Plan:
    """There is no spread to forecast from, so a target is simply not met."""
    return Plan(met=None if goals.accuracy is None else False, target=goals.target_at(level))


class Planner:
    """`alpha` is the finding's error rate after adjustment, and `count` today's units per system (0 if guessed).

    Under an unequal split, every count is that of whichever of `systems` has the smaller share.
    """

    def __init__(self, method: Plannable, goals: Goals, alpha: float, count: int, systems: Sequence[str] = ()) -> None:
        self.method, self.alpha, self.count = method, alpha, count
        claim = goals.claim and _within_limits(goals.claim, *method.limits)
        self.goals = goals if claim is goals.claim else replace(goals, claim=claim)
        has_baseline = len(systems) == 2
        shares = [goals.split.shares[name] for name in systems] if goals.split else []
        #: That of the system whose units are counted, and how many times as many each system gets, if they differ.
        self._share = min(shares, default=1.0)
        self._multiples = tuple(share / self._share for share in shares) if len(set(shares)) > 1 else ()
        #: A percentage in a comparison is about the relative change, which is the interval that the reader sees.
        self._is_of_change = has_baseline and goals.accuracy_is_relative and method.relative(alpha / 2) is not None
        self.claim_tail = alpha / (goals.claim.sides if goals.claim else 2)

    def plan(self, is_inconclusive: bool, is_unpaired: bool) -> Plan:
        plan = self._for_accuracy()
        if is_inconclusive:
            plan = replace(plan, n_decide=self._to_decide())
        if is_unpaired:
            plan = replace(plan, n_non_overlap=self._to_separate())
        effect = self.goals.true_effect(self.method)
        if effect is not None and self.method.gains_from_data:
            n_power = self._for_power(effect)
            plan = replace(plan, n_power=n_power, power_effect=effect, power_target=self.goals.power_target)
        if self.count:
            plan = replace(plan, detectable=self._detectable())
        return self._with_split(plan, self.goals.split) if self.goals.split else plan

    def _with_split(self, plan: Plan, split: Split) -> Plan:
        largest = _largest_count(plan)
        by_system = {name: whole((largest or 0) * share / self._share) for name, share in split.shares.items()}
        plan = replace(plan, shares=split.shares, n_by_system=by_system if largest else None)
        if split.per_day is None:
            return plan
        per_day = split.per_day * self._share
        days = more_days = None
        if largest:
            days = max(whole(largest / per_day), 1)
        if plan.n_decide and self.count:
            more_days = max(whole((plan.n_decide - self.count) / per_day), 1)
        return replace(
            plan,
            days=days,
            more_days=more_days,
            detectable_in_week=self._detectable_at(round(WEEK * per_day)),
            detectable_in_two_weeks=self._detectable_at(round(2 * WEEK * per_day)),
        )

    def _study(self, scenario: Scenario) -> Plannable:
        return self.method.projected(scenario._replace(multiples=self._multiples) if self._multiples else scenario)

    @property
    def _unit_sds(self) -> list[float]:
        """A system with several units for each one counted has that much less noise."""
        sds = self.method.unit_sds
        return [sd / math.sqrt(times) for sd, times in zip(sds, self._multiples or [1] * len(sds), strict=False)]

    def half_width_at(self, n: int) -> float:
        return self._half_width(self._projected(n))

    def _projected(self, n: int, unlucky: Literal["absolute", "relative"] | None = None) -> Plannable:
        deciding = Bound(0, is_relative=True) if self._is_of_change else None
        return self._study(Scenario(n, self.alpha / 2, unlucky=unlucky, deciding=deciding))

    def _half_width(self, method: Method) -> float:
        """In the measure's unit."""
        tail = self.alpha / 2
        if not self._is_of_change:
            return method.effect.half_width(tail)
        change = method.relative(tail)
        return change.half_width(tail) * method.level if change else math.inf

    def count_to_bound(self, effect: Effect, tail: float) -> int | None:
        """The count that would give the bounds which the effect lacks."""
        if not self.method.can_count_to_a_bound(tail):
            return None
        fewest = max(self.method.smallest(tail, (effect.low is None, effect.high is None)), self.count + 1)
        return smallest_count(lambda n: self._study(Scenario(n, tail)).effect.half_width(tail) < math.inf, fewest)

    def _is_assured(self, n: int) -> bool:
        """Whether so many would meet the target even with an unlucky spread."""
        study = self._projected(n, "relative" if self.goals.accuracy_is_relative else "absolute")
        return self._half_width(study) <= (self.goals.target(study) or 0.0)

    def _textbook_count(self, target: float) -> int | None:
        if not self.method.unit_sds:
            return None
        return max(math.ceil(self._z_count(self.alpha / 2, target)), 1)

    def _z_count(self, tail: float, distance: float) -> float:
        """At which z standard errors are this distance."""
        return min(z_critical(tail) * math.hypot(*self._unit_sds) / distance, _LARGEST_ROOT) ** 2

    def _for_accuracy(self) -> Plan:
        now = finite(self._half_width(self.method)) if self.count else None
        accuracy = Accuracy(self.goals, self.goals.target(self.method), self.count, now)
        if accuracy.target is None:
            return accuracy.plan()
        textbook = self._textbook_count(accuracy.target)
        fewest = self.method.smallest(self.alpha / 2)
        plan = accuracy.plan(accuracy.search(self.half_width_at, fewest, guess=textbook or self.count))
        assured = smallest_count(self._is_assured, plan.n) if plan.n else None
        return replace(plan, n_textbook=textbook, n_assured=assured)

    def _smaller_p(self, claim: Claim, bound: Bound, n: int) -> float:
        study = self._study(Scenario(n, self.claim_tail, deciding=bound))
        judged = study.relative(self.claim_tail) if claim.relative else study.effect
        if judged is None:
            return 1.0
        support, refute = verdict.p_values(claim, judged)
        return support if refute is None else min(support, refute)

    def _fewest_for_claim(self) -> int:
        claim = self.goals.claim
        assert claim
        return self.method.smallest(self.claim_tail, (claim.low is not None, claim.high is not None))

    def _to_decide(self) -> int | None:
        """The count that would settle the claim, if the estimate holds."""
        claim, value = self.goals.claim, self.method.effect.value
        assert claim
        scale = self.method.level if claim.relative else 1.0
        # From the estimate to the claim's nearer end.
        gap = min((end * scale - value for end in (claim.low, claim.high) if end is not None), key=abs)
        if not abs(gap) > 0:
            return None
        bound = Bound(1 if gap > 0 else -1, claim.relative)
        is_in_range = (
            claim.low is not None and claim.high is not None and claim.low * scale < value < claim.high * scale
        )
        fewest = self.method.smallest(self.claim_tail, (gap < 0 or is_in_range, gap > 0 or is_in_range))
        return self._count_to_decide(claim, bound, max(self.count + 1, fewest), abs(gap))

    def _count_to_decide(self, claim: Claim, bound: Bound, fewest: int, gap: float) -> int | None:
        known: dict[int, float] = {}

        def p_at(n: int) -> float:
            if n not in known:
                known[n] = self._smaller_p(claim, bound, n)
            return known[n]

        if self.method.has_lasting_error and not p_at(LARGEST_COUNT) < self.alpha:
            return None
        guess = self._z_count(self.claim_tail, gap)
        close = _close_count(lambda n: p_at(n) / claim.sides, self.claim_tail, fewest, guess)
        return smallest_count(lambda n: p_at(n) < self.alpha, fewest, close or guess, close is not None)

    def _to_separate(self) -> int | None:
        """The count at which the two systems' own z intervals would stop overlapping."""
        gap = abs(self.method.effect.value)
        if len(self.method.unit_sds) != 2 or not gap:
            return None
        n = min(z_critical(self.alpha / 2) * sum(self._unit_sds) / gap, _LARGEST_ROOT) ** 2
        return math.floor(n) + 1 if n < LARGEST_COUNT else None

    def _power(self, n: int, effect: float) -> float:
        """The chance that so many would support the claim, if this is the true effect."""
        claim, tail = self.goals.claim, self.claim_tail
        assert claim
        study = self._study(Scenario(n, tail, effect))
        ends = [(end, side) for end, side in ((claim.low, 1), (claim.high, -1)) if end is not None]
        chance = sum(study.chance_beyond(end, side, tail, claim.relative) for end, side in ends)
        # A range needs both bounds to hold; for `different` either will do.
        return chance - 1 if len(ends) == 2 and not claim.excludes_point else chance

    def _for_power(self, effect: float) -> int | None:
        target = self.goals.power_target or USUAL_POWER
        return smallest_count(lambda n: self._power(n, effect) >= target, self._fewest_for_claim())

    def _detectable_in_range(self, n: int, low: float, high: float) -> float | None:
        """None if even a truth in the middle would be missed too often."""

        def surplus(effect: float) -> float:
            return round(self._power(n, effect) - USUAL_POWER, 7)

        middle = (low + high) / 2
        return find_root(surplus, low, middle) - low if surplus(middle) > 0 else None

    def _detectable_beyond(self, n: int, threshold: float, side: int) -> float | None:
        """None if no truth on that side would be shown often enough."""

        def surplus(distance: float) -> float:
            return round(self._power(n, threshold + side * distance) - USUAL_POWER, 7)

        width = self.half_width_at(n)
        if not 0 < width < math.inf or surplus(0.0) > 0:
            return None
        for doublings in range(_DOUBLINGS):
            far = width * 2**doublings
            if surplus(far) > 0:
                return find_root(surplus, 0.0, far)
        return None

    def _detectable_at(self, n: int) -> float | None:
        """How far inside the claim the truth must lie for so many to support it with the usual power."""
        claim = self.goals.claim
        if claim is None or not self.method.gains_from_data or n < 2:
            return None
        scale = self.method.level if claim.relative else 1.0
        if not scale > 0:
            return None
        if claim.is_range:
            return self._detectable_in_range(n, (claim.low or 0.0) * scale, (claim.high or 0.0) * scale)
        if n < self._fewest_for_claim():
            return None
        threshold, side = self._limit(claim)
        distance = self._detectable_beyond(n, threshold, side)
        return self._detectable_beyond(n, threshold, -side) if distance is None and claim.excludes_point else distance

    def _limit(self, claim: Claim) -> tuple[float, int]:
        """In the measure's unit, and the side of it on which the claim holds."""
        threshold, side = (claim.low, 1) if claim.low is not None else (claim.high or 0.0, -1)
        return threshold * (self.method.level if claim.relative else 1.0), side

    def _detectable(self) -> float | None:
        """At today's count, where the method may know it without a search."""
        claim = self.goals.claim
        if claim is None:
            return None
        if claim.is_range or self._multiples:
            return self._detectable_at(self.count)
        threshold, side = self._limit(claim)
        distance = self.method.detectable(threshold, side, self.claim_tail, claim.relative)
        if math.isnan(distance) and claim.excludes_point:
            distance = self.method.detectable(threshold, -side, self.claim_tail, claim.relative)
        return finite(distance)
