"""Methods whose intervals are another method's, made wider where that one would claim too much."""

import math

import numpy as np
from scipy import special

from howsure.caveats import Caveat, Ties
from howsure.intervals.method import Estimator, Method, Plannable, Scenario
from howsure.numerics.reference import z_critical
from howsure.numerics.samples import Samples
from howsure.results import Step


class Hull(Estimator):
    """The smallest interval that holds both of two others."""

    def __init__(self, one: Estimator, other: Estimator) -> None:
        self.value, self.df, self._parts = one.value, one.df, (one, other)

    def bounds(self, tail: float) -> tuple[float, float]:
        lows, highs = zip(*(part.bounds(tail) for part in self._parts), strict=True)
        return min(lows), max(highs)

    def p_above(self, threshold: float) -> float:
        return max(part.p_above(threshold) for part in self._parts)

    def p_below(self, threshold: float) -> float:
        return max(part.p_below(threshold) for part in self._parts)


class NeverPastZero(Estimator):
    """A relative change of values that are never negative: it cannot pass -100%."""

    def __init__(self, change: Estimator, effect: Estimator) -> None:
        self.value, self._change, self._effect = change.value, change, effect

    def bounds(self, tail: float) -> tuple[float, float]:
        low, high = self._change.bounds(tail)
        if low >= -1:
            return low, high
        # Where the data bounds nothing, -100% would pass for a finding.
        return -1.0 if self._effect.bound(tail, -1) > -math.inf else -math.inf, high

    def p_above(self, threshold: float) -> float:
        return self._change.p_above(threshold) if threshold >= -1 else 0.0

    def p_below(self, threshold: float) -> float:
        return self._change.p_below(threshold)

    def chance_beyond(self, threshold: float, side: int, tail: float) -> float:
        return self._change.chance_beyond(threshold, side, tail)


class _Margin(Estimator):
    def __init__(self, value: float, margin: float) -> None:
        self.value, self._ends = value, (value - margin, value + margin)

    def bounds(self, tail: float) -> tuple[float, float]:
        return self._ends

    def p_above(self, threshold: float) -> float:
        return float(threshold >= self._ends[0])

    def p_below(self, threshold: float) -> float:
        return float(threshold <= self._ends[1])


class Coarse(Plannable):
    """Where ties close an interval to a point. Rounded values fix a statistic only to half their step."""

    gains_from_data = False

    def __init__(self, method: Method, samples: Samples) -> None:
        self._method, self.name, self.formula, self.level = method, method.name, method.formula, method.level
        distinct = np.unique(np.concatenate([system.values for system in samples.systems]))
        gaps = np.diff(distinct)
        self.step = float(gaps[gaps > 1e-12 * np.abs(distinct[1:])].min(initial=distinct[-1] - distinct[0]))
        self.effect = Hull(method.effect, _Margin(method.effect.value, self.step / 2))

    def inputs(self) -> dict[str, float]:
        return self._method.inputs() | {"step": self.step}

    def caveats(self, has_relative: bool) -> list[Caveat]:
        return [Ties(step=self.step)]

    def working(self, tail: float) -> list[Step]:
        return [
            self._interval_step("{estimate} ± {step} / 2", {"estimate": self.effect.value, "step": self.step}, tail)
        ]

    def relative(self, tail: float) -> Estimator | None:
        relative = self._method.relative(tail)
        return relative and Hull(relative, _Margin(relative.value, self.step / 2 / self.level))

    def projected(self, scenario: Scenario) -> Plannable:
        """More measurements do not make the step finer."""
        return self

    def detectable(self, threshold: float, side: int, tail: float, is_relative: bool) -> float:
        return self.step


class Widened(Plannable):
    """Its bounds are those of a method `within`, moved out. What that one can bound, so can it."""

    def __init__(self, within: Plannable) -> None:
        self._within, self.name, self.formula, self.level = within, within.name, within.formula, within.level
        self.gains_from_data = within.gains_from_data

    def caveats(self, has_relative: bool) -> list[Caveat]:
        return self._within.caveats(has_relative)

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
