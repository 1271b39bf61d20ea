"""The one rule that turns an interval and a claim into a verdict, and the p-values that go with it."""

import math
import operator
from collections.abc import Iterable

from howsure.intervals.method import Estimator
from howsure.results import Claim, Verdict

_LABELS = ((0.001, "very highly significant"), (0.01, "highly significant"), (0.05, "significant"))


def judge(claim: Claim, low: float, high: float) -> Verdict:
    """Supported if the whole interval is in the claimed region, refuted if all of it is outside."""
    inside, outside = _against_point(claim, low, high) if claim.excludes_point else _against_range(claim, low, high)
    if inside:
        return "supported"
    return "refuted" if outside else "inconclusive"


def _against_point(claim: Claim, low: float, high: float) -> tuple[bool, bool]:
    assert claim.low is not None
    return low > claim.low or high < claim.low, low == claim.low == high


def _against_range(claim: Claim, low: float, high: float) -> tuple[bool, bool]:
    precedes = operator.le if claim.includes_ends else operator.lt
    inside = (claim.low is None or precedes(claim.low, low)) and (claim.high is None or precedes(high, claim.high))
    is_below = claim.low is not None and not precedes(claim.low, high)
    is_above = claim.high is not None and not precedes(low, claim.high)
    return inside, is_below or is_above


def _least_step(threshold: float) -> float:
    """From zero, it is one that can still be squared."""
    return max(math.ulp(threshold), 1e-100)


def p_values(claim: Claim, estimator: Estimator) -> tuple[float, float | None]:
    """The error rates above which the claim is supported, and refuted."""

    def above(threshold: float, or_equal: bool) -> float:
        return estimator.p_above(threshold - _least_step(threshold) if or_equal else threshold)

    def below(threshold: float, or_equal: bool) -> float:
        return estimator.p_below(threshold + _least_step(threshold) if or_equal else threshold)

    if claim.excludes_point:
        assert claim.low is not None
        return min(1.0, 2 * min(estimator.p_above(claim.low), estimator.p_below(claim.low))), None
    support, refute = [], []
    if claim.low is not None:
        support.append(above(claim.low, claim.includes_ends))
        refute.append(below(claim.low, not claim.includes_ends))
    if claim.high is not None:
        support.append(below(claim.high, claim.includes_ends))
        refute.append(above(claim.high, not claim.includes_ends))
    return max(support), min(refute)


def in_agreement(p_value: float, holds: bool, alpha: float) -> float:
    """A bound found by search and its p-value can round to opposite sides of the line; the interval decides."""
    if holds:
        return min(p_value, alpha * (1 - 1e-9))
    return max(p_value, alpha * (1 + 1e-9)) if p_value < alpha * (1 + 1e-9) else p_value


def significance(p_value: float) -> str:
    return next((label for level, label in _LABELS if p_value <= level), "not significant")


def overall(verdicts: Iterable[tuple[Verdict | None, Verdict | None]]) -> Verdict | None:
    """A spec's verdict, from each finding's with and without adjustment. That all claims hold needs none."""
    claimed = [(adjusted, alone) for adjusted, alone in verdicts if adjusted]
    if not claimed:
        return None
    if any(adjusted == "refuted" for adjusted, _ in claimed):
        return "refuted"
    return "supported" if all(alone == "supported" for _, alone in claimed) else "inconclusive"
