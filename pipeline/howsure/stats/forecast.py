"""Plans for the methods built on order or resampling, which have no formula for their width."""

import math
from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property

from howsure.stats.means import Pivot
from howsure.stats.method import Estimator, Method, Scenario, unlucky_variance_ratio
from howsure.stats.reference import STUDENT, z_critical

Fewest = Callable[[float, tuple[bool, bool]], int]


class Forecast(Method):
    """A normal approximation whose standard error at each n is given.

    `df_at` is how steady the width is at each n, as the degrees of freedom of a variance, and `pilot_df` the same
    for the data that the forecast rests on.
    """

    name = "normal approximation"

    def __init__(
        self,
        value: float,
        level: float,
        n: int,
        se_at: Callable[[int], float],
        df_at: Callable[[int], float],
        pilot_df: float = math.inf,
        fewest: Fewest = lambda tail, sides: 2,
    ) -> None:
        self.effect, self.level = Pivot(value, se_at(n), math.inf, n, STUDENT), level
        self._n, self._se_at, self._df_at, self._pilot_df, self._fewest = n, se_at, df_at, pilot_df, fewest

    def smallest(self, tail: float, sides: tuple[bool, bool] = (True, True)) -> int:
        return self._fewest(tail, sides)

    def inputs(self) -> dict[str, float]:
        return {"se": self.effect.se}

    def relative(self, tail: float) -> Estimator | None:
        if not self.level > 0:
            return None
        return Pivot(self.effect.value / self.level, self.effect.se / self.level, math.inf, self._n, STUDENT)

    def projected(self, scenario: Scenario) -> Method:
        luck = unlucky_variance_ratio(self._pilot_df, self._df_at(scenario.n)) if scenario.unlucky else 1.0
        value = self.effect.value if scenario.effect is None else scenario.effect
        return Forecast(value, self.level, scenario.n, lambda n: self._se_at(n) * math.sqrt(luck), self._df_at)


class ForecastFromWidth(Method):
    """Scales today's width by 1 / √n."""

    #: Today's units per system.
    count: int

    @abstractmethod
    def rough_se(self) -> float:
        """The standard error under normality, for when today's data gives no interval to scale."""

    @abstractmethod
    def width_df(self, growth: float) -> float:
        """How steady the width is with `growth` times today's data, as the degrees of freedom of a variance."""

    @cached_property
    def _forecasts(self) -> dict[float, Forecast]:
        return {}

    def projected(self, scenario: Scenario) -> Method:
        if scenario.tail not in self._forecasts:
            today = self.effect.half_width(scenario.tail) / z_critical(scenario.tail)
            se = today if math.isfinite(today) else self.rough_se()
            self._forecasts[scenario.tail] = Forecast(
                self.effect.value,
                self.level,
                self.count,
                lambda n: se * math.sqrt(self.count / n),
                lambda n: self.width_df(n / self.count),
                self.width_df(1.0),
            )
        return self._forecasts[scenario.tail].projected(scenario)
