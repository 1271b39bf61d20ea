"""Intervals on the logarithm of a positive statistic, such as a geometric mean or a standard deviation.

A small change in the logarithm of a value v is the change in v, over v. So the t interval's standard errors, degrees
of freedom and skew serve here too, each divided by the value that it belongs to.
"""

import math
from collections.abc import Callable

from howsure.caveats import Caveat
from howsure.intervals.means import Means
from howsure.intervals.method import Estimator, Plannable, Scenario
from howsure.intervals.pivots import Pivot
from howsure.numerics.roots import find_root
from howsure.results import Step

#: The exponential of anything larger overflows.
_LARGEST_LOGARITHM = 700


def _exp(logarithm: float) -> float:
    return math.exp(logarithm) if logarithm < _LARGEST_LOGARITHM else math.inf


class _Exponential(Estimator):
    """exp(x) - offset, from an estimator of x."""

    is_symmetric = False

    def __init__(self, logarithm: Pivot, offset: float) -> None:
        self._logarithm, self._offset = logarithm, offset
        self.value, self.df = math.exp(logarithm.value) - offset, logarithm.df
        self.se = logarithm.se * math.exp(logarithm.value)

    def bounds(self, tail: float) -> tuple[float, float]:
        low, high = self._logarithm.bounds(tail)
        return _exp(low) - self._offset if low > -math.inf else low, _exp(high) - self._offset

    def _as_logarithm(self, threshold: float) -> float:
        return math.log(threshold + self._offset) if threshold + self._offset > 0 else -math.inf

    def p_above(self, threshold: float) -> float:
        return self._logarithm.p_above(self._as_logarithm(threshold))

    def p_below(self, threshold: float) -> float:
        return self._logarithm.p_below(self._as_logarithm(threshold))

    def chance_beyond(self, threshold: float, side: int, tail: float) -> float:
        return self._logarithm.chance_beyond(self._as_logarithm(threshold), side, tail)


class _Difference(Estimator):
    """The differences that a test on the logarithms does not reject. At zero it is the test of the ratio."""

    is_symmetric = False

    def __init__(self, value: float, size: float, test_of: Callable[[float], Pivot]) -> None:
        """`size` is that of the larger value, from which the search for a bound sets out."""
        self.value, self._size, self._test_of = value, size, test_of
        at_estimate = test_of(value)
        self.se, self.df = at_estimate.se * size, at_estimate.df

    def bounds(self, tail: float) -> tuple[float, float]:
        return self.bound(tail, -1), self.bound(tail, 1)

    def bound(self, tail: float, side: int) -> float:
        def excess(difference: float) -> float:
            return self._test_of(difference).excess(tail, side)

        step = -excess(self.value) * self._size
        near = self.value
        while 0 < step < 1e30 * self._size:
            far = self.value + side * step
            if excess(far) >= 0:
                return find_root(excess, min(near, far), max(near, far))
            near, step = far, 2 * step
        return side * math.inf if step else self.value

    def p_above(self, threshold: float) -> float:
        return self._test_of(threshold).p_above(0.0)

    def p_below(self, threshold: float) -> float:
        return self._test_of(threshold).p_below(0.0)

    def chance_beyond(self, threshold: float, side: int, tail: float) -> float:
        return self._test_of(threshold).chance_beyond(0.0, side, tail)


class OnLogs(Plannable):
    def __init__(self, means: Means, effect: float | None = None) -> None:
        """`means` is the t interval of the pseudo-values. A plan may suppose another `effect` than theirs."""
        self._means, self.level = means, means.level
        self.name = f"{means.name} on logarithms"
        self._is_comparison = means.baseline is not None
        effect = means.effect.value if effect is None else effect
        if self._is_comparison:
            self.formula = "the ratio is exp(log ratio ± t × se), and the difference is what that test does not reject"
            self._candidate = max(self.level + effect, 1e-9 * self.level)
            self.effect = _Difference(effect, max(self.level, self._candidate), self._test_of_difference)
        else:
            self.formula = "exp(log estimate ± t × se), where se is that of the pseudo-values over the estimate"
            self._logarithm = means.effect.moved(math.log(max(effect, 1e-9 * self.level)), 1 / self.level)
            self.effect = _Exponential(self._logarithm, 0.0)

    def _test_of_difference(self, difference: float) -> Pivot:
        """Of log(candidate / baseline) once the difference is added to the smaller, so that both stay positive."""
        baseline = self.level + max(difference, 0.0)
        candidate = self._candidate + max(-difference, 0.0)
        # What was added is known exactly, so each logarithm is less uncertain by these factors.
        of_baseline, of_candidate = self.level / baseline, self._candidate / candidate
        measured = self.level + self._means.effect.value
        contrast = self._means.contrast(measured / self.level * of_baseline / of_candidate - 1)
        return contrast.moved(math.log(candidate / baseline), of_candidate / measured)

    def relative(self, tail: float) -> Estimator | None:
        return _Exponential(self._test_of_difference(0.0), 1.0) if self._is_comparison else None

    def log_ratio_variance(self, tail: float) -> tuple[float, float] | None:
        return self._means.log_ratio_variance(tail)

    def inputs(self) -> dict[str, float]:
        return self._means.inputs()

    def caveats(self, has_relative: bool) -> list[Caveat]:
        return self._means.caveats(has_relative)

    def working(self, tail: float) -> list[Step]:
        if self._is_comparison:
            logarithm, name = self._test_of_difference(0.0), "log ratio"
        else:
            logarithm, name = self._logarithm, "log estimate"
        *steps, on_logs = logarithm.working(tail, name)
        error = Step(f"Standard error of the {name}", "se", "", {}, logarithm.se)
        return [error, *steps, on_logs._replace(label=f"For the {name}"), *self.effect.working(tail, "estimate")]

    def projected(self, scenario: Scenario) -> Plannable:
        return OnLogs(self._means.projected(scenario._replace(effect=None)), scenario.effect)
