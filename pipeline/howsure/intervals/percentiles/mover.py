"""The method for one percentile, and for two that are combined by recovering their variances."""

import math
from functools import partial

from howsure.intervals.forecast import ForecastFromWidth, Power
from howsure.intervals.method import Estimator, FromBounds, Plannable, Scenario, tidied
from howsure.intervals.percentiles.anytime import AnytimeOrderStatistics
from howsure.intervals.percentiles.order_statistics import (
    OrderStatistics,
    normal_sd_of_percentile,
    order_statistic_power,
    width_df,
)
from howsure.results import Step


class Percentile(ForecastFromWidth):
    """One percentile, or the difference and ratio of two by the method of variance estimates recovery.

    That method, MOVER, is from Zou and Donner (2008).
    """

    #: Between the two systems' estimates.
    _correlation = 0.0

    def __init__(self, parts: tuple[OrderStatistics, ...]) -> None:
        self.parts, self.level = parts, parts[0].value
        self.count = min(part.sample.units.n for part in parts)
        self._scale = max(abs(part.value) for part in parts)
        self._is_positive = all(part.sorted[0] > 0 for part in parts)
        if len(parts) == 1:
            self.name, self.effect = parts[0].name, parts[0]
            self.formula = f"two of the sorted values, chosen by {parts[0].chosen_by}"
        else:
            self.name = f"{parts[0].name}, combined by MOVER"
            self.formula = "each system's exact interval, combined by the method of variance estimates recovery"
            self.effect = FromBounds(parts[1].value - self.level, self._difference_bound)

    def _reaches(self, tail: float, side: int) -> tuple[float, float]:
        """How far the candidate's interval reaches to one side, and the baseline's to the other."""
        baseline, candidate = self.parts
        own = side * (candidate.bound(tail, side) - candidate.value)
        return max(own, 0.0), max(side * (baseline.value - baseline.bound(tail, -side)), 0.0)

    def _combined(self, one: float, other: float) -> float:
        if math.inf in (one, other):
            return math.inf
        # A positive correlation has already shortened the reaches.
        return math.sqrt((one - other) ** 2 + 2 * (1 - min(self._correlation, 0.0)) * one * other)

    def _difference_bound(self, tail: float, side: int) -> float:
        bound = self.effect.value + side * self._combined(*self._reaches(tail, side))
        return tidied(bound, self._scale)

    def _ratio_bound(self, tail: float, side: int) -> float:
        """As Fieller's: the ratio r at which the bound of candidate - r × baseline is zero."""
        (own, other), base, value = self._reaches(tail, side), self.level, self.parts[1].value
        if self._is_positive:
            is_open = math.inf in (own, other)
        else:
            is_open = own == math.inf or self.parts[0].bound(tail, -1) <= 0
        if is_open:
            return side * math.inf
        edge, opposite = value + side * own, base - side * other
        if self._is_positive and min(edge, opposite) <= 0:
            return side * math.inf
        if value <= 0 or edge <= 0 or opposite <= 0 or other == math.inf:
            corners = [edge / end for end in self.parts[0].bounds(tail)]
            return (max(corners) if side > 0 else min(corners)) - 1
        return self._ratio_root(value / base, own / base, other / base, side) - 1

    def _ratio_root(self, ratio: float, own: float, other: float, side: int) -> float:
        """Solves (ratio - r)² = combined(own, r × other)², a quadratic, in the form in which nothing cancels."""
        opposed = min(self._correlation, 0.0)
        spread = self._combined(own, ratio * other) ** 2 - (1 - opposed**2) * (own * other) ** 2
        larger = ratio - opposed * own * other + math.sqrt(max(spread, 0.0))
        return larger / ((1 - other) * (1 + other)) if side > 0 else (ratio - own) * (ratio + own) / larger

    def relative(self, tail: float) -> Estimator | None:
        if len(self.parts) == 1 or not (self._is_positive or min(self.level, self.parts[0].bound(tail, -1)) > 0):
            return None
        return FromBounds(self.effect.value / self.level, lambda tail, side: tidied(self._ratio_bound(tail, side), 100))

    def inputs(self) -> dict[str, float]:
        roles = [""] if len(self.parts) == 1 else [" (baseline)", " (candidate)"]
        figures = {f"effective n{role}": float(part.trials) for role, part in zip(roles, self.parts, strict=True)}
        return figures | ({"correlation": self._correlation} if self._correlation else {})

    def working(self, tail: float) -> list[Step]:
        if len(self.parts) == 1:
            return super().working(tail)
        baseline, candidate = (part.working(tail, "")[0] for part in self.parts)
        steps = [
            baseline._replace(label="The baseline's interval"),
            candidate._replace(label="The candidate's interval"),
        ]
        reaches = [self._reach_step(tail, -1, "below"), self._reach_step(tail, 1, "above")]
        numbers = {"difference": self.effect.value} | {
            step.symbol: self._combined(*self._reaches(tail, side)) for step, side in zip(reaches, (-1, 1), strict=True)
        }
        return [*steps, *reaches, self._last_step(numbers, tail)]

    def _reach_step(self, tail: float, side: int, symbol: str) -> Step:
        (u, v), opposed = self._reaches(tail, side), min(self._correlation, 0.0)
        formula = "√({u}² + {v}² − 2 × {ρ} × {u} × {v})" if opposed else "√({u}² + {v}²)"
        numbers = {"u": u, "v": v} | ({"ρ": opposed} if opposed else {})
        return Step(f"Reach {symbol}, from each system's own", symbol, formula, numbers, self._combined(u, v))

    def _last_step(self, numbers: dict[str, float], tail: float) -> Step:
        return self._interval_step("{difference} − {below} to {difference} + {above}", numbers, tail)

    def projected(self, scenario: Scenario) -> Plannable:
        fewest = min(self.parts, key=lambda part: part.sample.units.n)
        is_from_today = math.isfinite(self._today(scenario.tail, scenario.deciding))
        return super().projected(scenario._replace(n=fewest.worth(scenario.n, scenario.tail, is_from_today)))

    def smallest(self, tail: float, sides: tuple[bool, bool] = (True, True)) -> int:
        # The baseline's lower bound sets the difference's upper one.
        *baseline, last = self.parts
        return max(
            [last.fewest_units(tail, sides), *(part.fewest_units(tail, (sides[1], sides[0])) for part in baseline)]
        )

    def variance_shares(self, tail: float) -> list[tuple[int, float]]:
        widths = [part.half_width(tail) ** 2 for part in self.parts]
        if not 0 < sum(widths) < math.inf:
            widths = self._squared_errors()
        return [(part.sample.units.n, width) for part, width in zip(self.parts, widths, strict=True)]

    def power(self, se: float) -> Power | None:
        part = self.parts[0]
        if len(self.parts) > 1 or part.df < math.inf or isinstance(part, AnytimeOrderStatistics) or not se:
            return None
        sd = se * math.sqrt(part.trials) / normal_sd_of_percentile(part.quantile)
        return partial(order_statistic_power, part.quantile, sd)

    def _squared_errors(self) -> list[float]:
        """Of each system's mean."""
        return [float(part.sample.values.var(ddof=1)) / part.trials for part in self.parts]

    def rough_se(self) -> float:
        variance, quantile = sum(self._squared_errors()), self.parts[0].quantile
        # Too few values to give an interval easily show a correlation of 1, so it is shrunk.
        events = min(part.trials for part in self.parts) * quantile * (1 - quantile)
        return math.sqrt(variance * (1 - self._correlation * events / (events + 1))) * normal_sd_of_percentile(quantile)

    def width_df(self, growth: float) -> float:
        return sum(width_df(part.quantile, part.trials * growth) for part in self.parts)
