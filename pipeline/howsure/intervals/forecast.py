"""Plans for the methods built on order or resampling, which have no formula for their width."""

import math
from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property

from howsure.intervals.method import Bound, Estimator, Plannable, Scenario, unlucky_variance_ratio
from howsure.intervals.pivots import Pivot
from howsure.numerics.reference import STUDENT, z_critical

Fewest = Callable[[float, tuple[bool, bool]], int]
#: From n, how far the truth is beyond a threshold, on which side, and the tail.
Power = Callable[[int, float, int, float], float]


class Forecast(Plannable):
    """A normal approximation whose standard error at each n is given.

    `df_at` is how steady the width is at each n, as the degrees of freedom of a variance, and `pilot_df` the same
    for the data that the forecast rests on.
    """

    name, formula = "normal approximation", "estimate ± z × se"

    def __init__(
        self,
        value: float,
        level: float,
        n: int,
        se_at: Callable[[int], float],
        df_at: Callable[[int], float],
        pilot_df: float = math.inf,
        fewest: Fewest = lambda tail, sides: 2,
        power: Power | None = None,
    ) -> None:
        self.effect, self.level = Pivot(value, se_at(n), math.inf, n, STUDENT), level
        self._n, self._se_at, self._df_at, self._pilot_df, self._fewest = n, se_at, df_at, pilot_df, fewest
        self._power = power

    def smallest(self, tail: float, sides: tuple[bool, bool] = (True, True)) -> int:
        return self._fewest(tail, sides)

    def inputs(self) -> dict[str, float]:
        return {"se": self.effect.se}

    def relative(self, tail: float) -> Estimator | None:
        if not self.level > 0:
            return None
        return Pivot(self.effect.value / self.level, self.effect.se / self.level, math.inf, self._n, STUDENT)

    def chance_beyond(self, threshold: float, side: int, tail: float, is_relative: bool) -> float:
        if self._power is None:
            return super().chance_beyond(threshold, side, tail, is_relative)
        return self._power(self._n, side * (self.effect.value - threshold), side, tail)

    def projected(self, scenario: Scenario) -> Plannable:
        luck = unlucky_variance_ratio(self._pilot_df, self._df_at(scenario.n)) if scenario.unlucky else 1.0
        value = self.effect.value if scenario.effect is None else scenario.effect
        return Forecast(
            value, self.level, scenario.n, lambda n: self._se_at(n) * math.sqrt(luck), self._df_at, power=self._power
        )


class ForecastFromWidth(Plannable):
    """Scales today's width by 1 / √n."""

    #: Today's units per system.
    count: int

    @abstractmethod
    def rough_se(self) -> float:
        """The standard error under normality, for when today's data gives no interval to scale."""

    @abstractmethod
    def width_df(self, growth: float) -> float:
        """How steady the width is with `growth` times today's data, as the degrees of freedom of a variance."""

    @abstractmethod
    def variance_shares(self, tail: float) -> list[tuple[int, float]]:
        """Each series' count, and a number in proportion to what it adds to today's variance."""

    def can_forecast_a_bound(self, tail: float) -> bool:
        """With enough values and still no bound, the cause is one that scaling a width knows nothing of."""
        return self.count < self.smallest(tail)

    def power(self, se: float) -> Power | None:
        """Where there is a better formula than the normal approximation."""
        return None

    @cached_property
    def _forecasts(self) -> dict[Scenario, Forecast]:
        return {}

    def projected(self, scenario: Scenario) -> Plannable:
        key = Scenario(0, scenario.tail, deciding=scenario.deciding, multiples=scenario.multiples)
        if key not in self._forecasts:
            self._forecasts[key] = self._forecast(key.tail, key.deciding, key.multiples)
        return self._forecasts[key].projected(scenario)

    @cached_property
    def _reaches_today(self) -> dict[tuple[float, Bound | None], float]:
        return {}

    def _today(self, tail: float, bound: Bound | None) -> float:
        """A plan asks for today's reach at every count that it tries."""
        if (tail, bound) not in self._reaches_today:
            self._reaches_today[tail, bound] = self._reach(tail, bound)
        return self._reaches_today[tail, bound]

    def _reach(self, tail: float, bound: Bound | None) -> float:
        """In the effect's unit. On a long tail one bound lies much farther out than the other."""
        if bound is None:
            return self.effect.half_width(tail)
        estimator = self.relative(tail) if bound.is_relative else self.effect
        if estimator is None:
            return math.inf
        reach = abs(estimator.bound(tail, bound.side) - estimator.value) if bound.side else estimator.half_width(tail)
        return reach * self.level if bound.is_relative else reach

    def _forecast(self, tail: float, bound: Bound | None, multiples: tuple[float, ...]) -> Forecast:
        today = self._today(tail, bound) / z_critical(tail)
        se = today if math.isfinite(today) else self.rough_se()
        # The count that, in every system, would give today's width.
        shares = self.variance_shares(tail)
        total = sum(share for _, share in shares)
        parts = zip(shares, multiples or [1] * len(shares), strict=True)
        count = sum(n * share / multiple for (n, share), multiple in parts) / total if total else self.count
        return Forecast(
            self.effect.value,
            self.level,
            self.count,
            lambda n: se * math.sqrt(count / n),
            lambda n: self.width_df(n / count),
            self.width_df(1.0),
            power=self.power(se),
        )
