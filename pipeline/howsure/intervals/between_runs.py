"""An assumed spread between processes, for the methods that have no variance to add it to."""

import math
from functools import partial

from scipy import special

from howsure.caveats import Caveat
from howsure.intervals.method import Estimator, FromBounds, Plannable, Scenario
from howsure.intervals.pivots import with_assumed_spread
from howsure.numerics.reference import z_critical
from howsure.results import Step


class BetweenRuns(Plannable):
    """Each bound reaches as far as the root of the sum of squares of its own reach and the assumed one."""

    has_lasting_error = True

    def __init__(self, within: Plannable, share: float, is_comparison: bool) -> None:
        self._within, self._share, self._is_comparison = within, share, is_comparison
        self.name, self.formula, self.level = within.name, within.formula, within.level
        self.gains_from_data = within.gains_from_data
        values = (self.level, self.level + within.effect.value) if is_comparison else (self.level,)
        self._sd = share * math.hypot(*values)
        self.effect = FromBounds(within.effect.value, self._effect_bound)

    def _effect_bound(self, tail: float, side: int) -> float:
        within = self._within.effect
        return within.value + side * math.hypot(within.bound(tail, side) - within.value, z_critical(tail) * self._sd)

    def _relative_bound(self, within: Estimator, tail: float, side: int) -> float:
        """On logarithms, so that it never passes -100%."""
        bound = within.bound(tail, side)
        if bound <= -1 or bound == math.inf:
            return bound
        reach = math.hypot(math.log1p(bound) - math.log1p(within.value), z_critical(tail) * self._share * math.sqrt(2))
        return math.expm1(math.log1p(within.value) + side * min(reach, 700))

    def relative(self, tail: float) -> Estimator | None:
        within = self._within.relative(tail)
        if within is None or within.value <= -1:
            return within
        return FromBounds(within.value, partial(self._relative_bound, within))

    def inputs(self) -> dict[str, float]:
        return self._within.inputs() | {"sd between runs": self._sd}

    def caveats(self, has_relative: bool) -> list[Caveat]:
        return self._within.caveats(has_relative)

    def working(self, tail: float) -> list[Step]:
        return with_assumed_spread(self._within.working(tail), self._sd, tail, self.effect.bounds(tail))

    def smallest(self, tail: float, sides: tuple[bool, bool] = (True, True)) -> int:
        return self._within.smallest(tail, sides)

    def can_forecast_a_bound(self, tail: float) -> bool:
        return self._within.can_forecast_a_bound(tail)

    def can_count_to_a_bound(self, tail: float) -> bool:
        return self._within.can_count_to_a_bound(tail)

    def chance_beyond(self, threshold: float, side: int, tail: float, is_relative: bool) -> float:
        estimator = self.relative(tail) if is_relative else self.effect
        if estimator is None or not 0 < (se := estimator.half_width(tail) / z_critical(tail)) < math.inf:
            return 0.0
        return float(special.ndtr(side * (estimator.bound(tail, -side) - threshold) / se))

    def projected(self, scenario: Scenario) -> Plannable:
        return BetweenRuns(self._within.projected(scenario), self._share, self._is_comparison)
