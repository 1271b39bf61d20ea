"""One effect of a factorial experiment, as a method that a claim can be judged by."""

import math

from howsure.intervals.method import Estimator, Method
from howsure.intervals.pivots import Pivot
from howsure.numerics.reference import t_critical
from howsure.results import Step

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

    def half_width(self, tail: float, replicates: int = 1, planned: int = 1) -> float:
        """With `planned` replicates in place of today's. For logarithms it is that of the relative change."""
        effect, growth = self.effect, planned / replicates
        # Degrees of freedom grow with the replicates after the first.
        df_growth = (planned - 1) / (replicates - 1) if replicates > 1 else growth
        reach = t_critical(tail, effect.df * df_growth) * effect.se / math.sqrt(growth)
        if not self._is_logarithm:
            return reach
        return (as_change(effect.value + reach) - as_change(effect.value - reach)) / 2
