"""A method and a claim to the intervals, the verdict and the p-values of a finding, whatever its question.

`alpha` is a finding's error rate, and `tail` is that of one bound. A claim with a limit is settled by one bound, which
gets all of `alpha`. An estimate, or the claim that there is any difference, can be wrong on both sides, so each gets
half. A finding has two verdicts: one at its share of the study's error rate, and one **alone**, at the whole of it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from howsure import verdict
from howsure.caveats import Caveat
from howsure.intervals.method import Estimator, Method
from howsure.questions.family import Allowance
from howsure.results import Claim, Effect, Evidence, Finding, Relative, Verdict, finite
from howsure.spec.keys import Measure

#: The error rates above which a claim is supported, and refuted.
PValues = tuple[float, float | None]


class _Ruling(NamedTuple):
    """The fields of a finding that follow from its claim."""

    verdict: Verdict | None = None
    verdict_alone: Verdict | None = None
    p_value: float | None = None
    p_refute: float | None = None
    significance: str | None = None


@dataclass(frozen=True)
class Judge:
    method: Method
    claim: Claim | None
    confidence: float
    #: There is something for a relative change to be relative to.
    has_baseline: bool
    #: False where there is nothing to estimate from, as in a plan from guesses.
    is_measured: bool = True
    #: Those that are known before the interval is. The heaviest may limit the verdict.
    caveats: Sequence[Caveat] = ()

    @property
    def is_withheld(self) -> bool:
        """Something, such as lost rows, lets the data refute the claim but not support it."""
        return any(caveat.withholds_support for caveat in self.caveats)

    @property
    def is_void(self) -> bool:
        """Something, such as a broken split, may bias the estimate either way, so the data cannot refute it either."""
        return any(caveat.withholds_refutation for caveat in self.caveats)

    @property
    def _sides(self) -> int:
        return self.claim.sides if self.claim else 2

    def tail(self, alpha: float) -> float:
        return alpha / self._sides

    def smaller_p(self, strictest_tail: float) -> float:
        """Unadjusted. A relative claim is not settled at any error rate that leaves its baseline in doubt."""
        judged = self._judged(self.tail(2 * strictest_tail))
        if judged is None:
            return 1.0
        support, refute = self._p_values(judged)
        return min(support, 1.0 if refute is None else refute)

    def finding(self, allowance: Allowance, kind: str, measure: Measure, group: Mapping[str, str]) -> Finding:
        """All but its systems, its plan and its caveats, which the question adds."""
        method, tail = self.method, self.tail(allowance.alpha)
        change = method.relative(tail) if self.is_measured and self.has_baseline else None
        effect = self._effect(allowance.alpha)
        relative = Relative(change.value, *map(finite, change.bounds(tail))) if change else None
        ruling = _Ruling()
        if self.claim:
            ruling = self._ruling(relative if self.claim.relative else effect, allowance)
        return Finding(
            kind=kind,
            measure=measure.label,
            unit=measure.unit,
            group=group,
            statistic=measure.statistic or "mean",
            better=measure.better,
            combine=measure.combine,
            claim=self.claim,
            systems=(),
            effect=effect,
            relative=relative,
            evidence=Evidence(
                formula=method.formula,
                remarks=tuple(method.remarks(change is not None)),
                working=partial(method.working, tail) if self.is_measured else tuple,
            ),
            **ruling._asdict(),
        )

    def _effect(self, alpha: float) -> Effect:
        method, sides = self.method, self._sides
        # 1 - (1 - 0.95) is not quite 0.95.
        confidence = self.confidence if alpha == 1 - self.confidence else 1 - alpha
        if not self.is_measured:
            return Effect(None, None, None, confidence, sides, method.name)
        low, high = map(finite, method.effect.bounds(self.tail(alpha)))
        value, df = finite(method.effect.value), finite(method.effect.df)
        return Effect(value, low, high, confidence, sides, method.name, df, method.inputs())

    def _judged(self, tail: float) -> Estimator | None:
        if self.claim is None or not self.is_measured:
            return None
        return self.method.judged_relative(tail) if self.claim.relative else self.method.effect

    def _p_values(self, judged: Estimator) -> PValues:
        assert self.claim
        support, refute = verdict.p_values(self.claim, judged)
        if self.is_withheld:
            support = 1.0
        if self.is_void and refute is not None:
            refute = 1.0
        return support, refute

    def _verdict(self, low: float, high: float) -> Verdict:
        assert self.claim
        outcome = "inconclusive" if self.is_void else verdict.judge(self.claim, low, high)
        return "inconclusive" if self.is_withheld and outcome == "supported" else outcome

    def _verdict_alone(self, p_values: PValues | None) -> Verdict:
        """`p_values` are those at the adjusted error rate, which serve unless that changes what is judged."""
        assert self.claim
        if p_values is None or self.claim.relative:
            judged = self._judged(self.tail(1 - self.confidence))
            if judged is None:
                return "inconclusive"
            p_values = self._p_values(judged)
        # The p-values say what the bounds would, with no search.
        support, refute = p_values
        if support < 1 - self.confidence:
            return "supported"
        return "refuted" if refute is not None and refute < 1 - self.confidence else "inconclusive"

    def _ruling(self, shown: Effect | Relative | None, allowance: Allowance) -> _Ruling:
        """`shown` is the interval that the claim is about."""
        if not self.method.has_interval:
            return _Ruling("inconclusive", "inconclusive")
        tail, alpha = self.tail(allowance.alpha), 1 - self.confidence
        judged = self._judged(tail)
        outcome = self._verdict(*_bounds(shown, judged, tail)) if judged else "inconclusive"
        p_values = self._p_values(judged) if judged else None
        alone = outcome
        if outcome == "inconclusive" and allowance.alpha != alpha:
            alone = self._verdict_alone(p_values)
        if p_values is None:
            return _Ruling(outcome, alone)
        support, refute = p_values
        if refute is None and outcome == "refuted":
            # Only exact values can refute that there is a difference.
            refute = 0.0
        support = verdict.in_agreement(min(support * allowance.p_factor, 1.0), outcome == "supported", alpha)
        if refute is not None:
            refute = verdict.in_agreement(min(refute * allowance.p_factor, 1.0), outcome == "refuted", alpha)
        label = verdict.significance(support if refute is None else min(support, refute))
        return _Ruling(outcome, alone, support, refute, label)


def plain_verdict(method: Method, claim: Claim, tail: float) -> Verdict:
    """By the interval alone, for a second look at a finding through another method."""
    judged = method.judged_relative(tail) if claim.relative else method.effect
    return verdict.judge(claim, *judged.bounds(tail)) if judged else "inconclusive"


def is_likely_worse(method: Method, claim: Claim, tail: float) -> bool:
    """Whether the estimate is past an end of the claim, and the change is surely not zero on that side."""
    judged = method.judged_relative(tail) if claim.relative else method.effect
    if judged is None or claim.excludes_point or not method.has_interval:
        return False
    # A claim with two ends has two ways to raise a false alarm.
    tail = tail / 2 if claim.is_range else tail
    is_too_high = claim.high is not None and judged.value > claim.high >= 0 and judged.p_above(0.0) < tail
    is_too_low = claim.low is not None and judged.value < claim.low <= 0 and judged.p_below(0.0) < tail
    return is_too_high or is_too_low


def _bounds(shown: Effect | Relative | None, judged: Estimator, tail: float) -> tuple[float, float]:
    """Those that the finding shows, where it shows them; finding them again would take a search."""
    if shown is None or shown.low is None or shown.high is None:
        return judged.bounds(tail)
    return shown.low, shown.high
