"""The change in a percentile between the two halves of pairs."""

import math
import operator
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from scipy import special

from howsure.intervals.method import FromBounds, tidied
from howsure.intervals.percentiles.mover import Percentile
from howsure.intervals.percentiles.order_statistics import OrderStatistics, ranks_to_bounds
from howsure.numerics.roots import last_positive
from howsure.results import Step

#: The grid of z on which `FromBounds` finds a p-value.
_Z_STEPS = 1 << 36
_Z_STEP = 37 / _Z_STEPS


#: From the candidate's value and the baseline's, or from arrays of them.
_Change = Callable[[Any, Any], Any]


@lru_cache(maxsize=1024)
def _tail_at(steps: int) -> float:
    return float(special.ndtr(-steps * _Z_STEP))


def _ratio(candidate: Any, baseline: Any) -> Any:
    return candidate / baseline - 1


class _Difference(FromBounds):
    """A ranking has thousands, so it spares what work it can."""

    def __init__(
        self,
        value: float,
        scale: float,
        bound: Callable[[float, int], float],
        inner_bound: Callable[[float, int], float],
        is_steady: Callable[[float, float, int], bool],
    ) -> None:
        super().__init__(value, bound)
        self._scale = scale
        #: Quicker to find than the bound, never beyond it, and usually the same.
        self._inner_bound = inner_bound
        #: Whether a side's two bounds only ever widen from one tail to a smaller one.
        self._is_steady = is_steady
        self._found: dict[tuple[float, int], float] = {}

    def bound(self, tail: float, side: int) -> float:
        if (tail, side) not in self._found:
            self._found[tail, side] = self._bound(tail, side)
        return self._found[tail, side]

    def bounds(self, tail: float) -> tuple[float, float]:
        return self.bound(tail, -1), self.bound(tail, 1)

    def _p(self, threshold: float, side: int) -> float:
        """What bisection finds. Once the bound is steady over what is left, secants find the same in fewer steps."""

        def margin(steps: int) -> float:
            return side * (threshold - self._bound(_tail_at(steps), side))

        def inner_margin(steps: int) -> float:
            return side * (threshold - self._inner_bound(_tail_at(steps), side))

        near, far = 0, _Z_STEPS
        is_estimate_clear = side * (threshold - tidied(self.value, self._scale)) > 0
        if not (is_estimate_clear and margin(near) > 0):
            return 1.0
        while far - near > 1 and not self._is_steady(_tail_at(near), _tail_at(far), side):
            middle = (near + far) // 2
            near, far = (middle, far) if margin(middle) > 0 else (near, middle)
        last = last_positive(inner_margin, near, far) or near
        if not margin(last) > 0:
            last = last_positive(margin, near, last) or near
        return _tail_at(last)


class PairedPercentile(Percentile):
    """Luck moves the rank of each true percentile. The systems share the part ρ of that variance.

    What they do not share is combined by MOVER, over √(1 - ρ) of the ranks that each system's own interval spans.
    What they share moves both along their sorted values together, over √ρ of those ranks.
    The interval holds the changes that either can give.
    """

    def __init__(self, baseline: OrderStatistics, candidate: OrderStatistics) -> None:
        super().__init__((baseline, candidate))
        self.name = f"{baseline.name}, paired"
        self.formula = "each system's sorted values near the percentile, allowing for how the pairs move together"
        self._correlation = _correlation(baseline, candidate)
        self._shared = max(self._correlation, 0.0)
        self._own_part, self._shared_part = math.sqrt(1 - self._shared), math.sqrt(self._shared)
        self._has_ties = baseline.has_ties or candidate.has_ties
        self.effect = _Difference(
            self.effect.value, self._scale, self._difference_bound, self._unshared_bound, self._is_steady
        )

    def _own_ranks(self, part: OrderStatistics, tail: float, side: int) -> float:
        return ranks_to_bounds(part.ranks, tail)[side > 0] * self._own_part

    def _own_reach(self, part: OrderStatistics, tail: float, side: int) -> float:
        return part.reach(self._own_ranks(part, tail, side), side) if part.has_bound(tail, side) else math.inf

    def _reaches(self, tail: float, side: int) -> tuple[float, float]:
        baseline, candidate = self.parts
        return self._own_reach(candidate, tail, side), self._own_reach(baseline, tail, -side)

    def _is_steady(self, tail: float, smaller: float, side: int) -> bool:
        """A reach is rounded outwards near a tie, so it can shrink again once it is past one."""
        return not self._has_ties or all(
            part.is_steady(self._own_ranks(part, tail, way), self._own_ranks(part, smaller, way), way)
            for part, way in zip(self.parts, (-side, side), strict=True)
        )

    def _nearby(self, tail: float) -> tuple[float, float]:
        """The first and the last position to which shared luck may have moved both systems."""
        baseline, candidate = self.parts
        one, other = ranks_to_bounds(baseline.ranks, tail), ranks_to_bounds(candidate.ranks, tail)
        below, above = max(one[0], other[0]), max(one[1], other[1])
        return baseline.position - self._shared_part * below, baseline.position + self._shared_part * above

    def _farthest(self, change: _Change, tail: float, side: int) -> float:
        """Of the changes between the two systems' values at the same nearby positions."""
        (baseline, candidate), (first, last) = self.parts, self._nearby(tail)
        at_first = change(candidate.value_at(first), baseline.value_at(first))
        at_last = change(candidate.value_at(last), baseline.value_at(last))
        inside = slice(math.ceil(first), math.floor(last) + 1)
        changes = change(candidate.sorted[inside], baseline.sorted[inside])
        between = changes.item(changes.argmax() if side > 0 else changes.argmin()) if len(changes) else at_first
        return float((max if side > 0 else min)(at_first, between, at_last))

    def _unshared_bound(self, tail: float, side: int) -> float:
        return super()._difference_bound(tail, side)

    def _difference_bound(self, tail: float, side: int) -> float:
        outermost = max if side > 0 else min
        bound = outermost(self._farthest(operator.sub, tail, side), self._unshared_bound(tail, side))
        return tidied(bound, self._scale)

    def _ratio_bound(self, tail: float, side: int) -> float:
        if not self._is_positive and self.parts[0].value_at(self._nearby(tail)[0]) <= 0:
            return side * math.inf
        outermost = max if side > 0 else min
        return outermost(self._farthest(_ratio, tail, side), super()._ratio_bound(tail, side))

    def _reach_step(self, tail: float, side: int, symbol: str) -> Step:
        return super()._reach_step(tail, side, symbol)._replace(label=f"Reach {symbol}, from what pairs do not share")

    def _last_step(self, numbers: dict[str, float], tail: float) -> Step:
        least, most = (self._farthest(operator.sub, tail, side) for side in (-1, 1))
        step = super()._last_step(numbers | {"least": least, "most": most}, tail)
        return step._replace(formula=step.formula + ", widened to hold those at nearby ranks, {least} to {most}")


def _correlation(baseline: OrderStatistics, candidate: OrderStatistics) -> float:
    """Between paired percentiles, which is that of being above them."""
    one, other = baseline.centred_marks, candidate.centred_marks
    spread = math.sqrt(float(one @ one) * float(other @ other))
    return min(float(one @ other) / spread, 1.0) if spread else 0.0
