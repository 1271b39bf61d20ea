"""An assumed spread between processes, for the methods that have no variance to add it to."""

import math
from functools import partial

from howsure.intervals.adjusted import Widened
from howsure.intervals.method import Estimator, FromBounds, Plannable, Scenario
from howsure.intervals.pivots import with_assumed_spread
from howsure.numerics.reference import z_critical
from howsure.results import Step


class BetweenRuns(Widened):
    """Each bound reaches as far as the root of the sum of squares of its own reach and the assumed one."""

    has_lasting_error = True

    def __init__(self, within: Plannable, share: float, is_comparison: bool) -> None:
        super().__init__(within)
        self._share, self._is_comparison = share, is_comparison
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

    def working(self, tail: float) -> list[Step]:
        return with_assumed_spread(self._within.working(tail), self._sd, tail, self.effect.bounds(tail))

    def projected(self, scenario: Scenario) -> Plannable:
        return BetweenRuns(self._within.projected(scenario), self._share, self._is_comparison)
