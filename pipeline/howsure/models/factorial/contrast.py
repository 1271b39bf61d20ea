"""One effect of a factorial experiment, as a method that a claim can be judged by."""

import math
from bisect import bisect_left

from howsure.intervals.method import Estimator, Method
from howsure.intervals.pivots import Pivot
from howsure.numerics.reference import t_critical
from howsure.results import Step

_MOST_REPLICATES = 10**9
#: The largest logarithm whose exponential is a float.
_LARGEST_LOG = 700.0


def as_change(logarithm: float) -> float:
    return math.expm1(logarithm) if logarithm < _LARGEST_LOG else math.inf


class _Change(Estimator):
    """A difference of logarithms as a relative change."""

    def __init__(self, logarithm: Pivot) -> None:
        self._logarithm, self.value = logarithm, as_change(min(logarithm.value, _LARGEST_LOG - 1))

    def bounds(self, tail: float) -> tuple[float, float]:
        low, high = self._logarithm.bounds(tail)
        return as_change(low), as_change(high)

    def p_above(self, threshold: float) -> float:
        return self._logarithm.p_above(math.log1p(threshold)) if threshold > -1 else 0.0

    def p_below(self, threshold: float) -> float:
        return self._logarithm.p_below(math.log1p(threshold)) if threshold > -1 else 1.0


class Contrast(Method):
    formula = "a weighted sum of the settings' means, ± t times its standard error"
    effect: Pivot

    def __init__(self, effect: Pivot, name: str, is_logarithm: bool) -> None:
        self.effect, self.name, self._is_logarithm = effect, name, is_logarithm
        self.has_interval = math.isfinite(effect.se)

    def inputs(self) -> dict[str, float]:
        return {"se": self.effect.se}

    def relative(self, tail: float) -> Estimator | None:
        return _Change(self.effect) if self._is_logarithm else None

    def working(self, tail: float) -> list[Step]:
        return self.effect.working(tail, "effect") if 0 < self.effect.se < math.inf else []

    def half_width(self, tail: float, growth: float = 1.0, more_df: float = 0.0) -> float:
        """With `growth` times the replicates. For logarithms it is that of the relative change."""
        effect = self.effect
        reach = t_critical(tail, effect.df * growth + more_df) * effect.se / math.sqrt(growth)
        return (as_change(effect.value + reach) - as_change(effect.value - reach)) / 2 if self._is_logarithm else reach

    def replicates_for(self, target: float, tail: float, replicates: int) -> int | None:
        """The fewest that would give this half-width, if the spread holds."""

        def is_enough(count: int) -> bool:
            # Degrees of freedom grow with the replicates after the first.
            growth, df = count / replicates, self.effect.df
            more_df = df * (count - 1) / (replicates - 1) - df * growth if replicates > 1 else 0.0
            return self.half_width(tail, growth, more_df) <= target

        count = bisect_left(range(_MOST_REPLICATES), True, lo=min(replicates, 2), key=is_enough)
        return count if count < _MOST_REPLICATES else None
