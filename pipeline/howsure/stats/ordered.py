"""What the methods built on order or resampling share: with no formula for their width, they forecast it."""

import math
from abc import abstractmethod

from howsure.stats.means import Forecast
from howsure.stats.method import Method, Scenario
from howsure.stats.reference import z_critical


class ForecastFromWidth(Method):
    #: Today's units per system.
    count: int

    @abstractmethod
    def rough_se(self) -> float:
        """The standard error under normality, for when today's data gives no interval to scale."""

    @abstractmethod
    def width_df(self) -> float:
        """How well today's width is known, as the degrees of freedom of a variance."""

    def projected(self, scenario: Scenario) -> Method:
        forecasts: dict[float, Forecast] = self.__dict__.setdefault("_forecasts", {})
        if scenario.tail not in forecasts:
            se = self.effect.half_width(scenario.tail) / z_critical(scenario.tail)
            se = se if math.isfinite(se) else self.rough_se()
            forecasts[scenario.tail] = Forecast(self.effect.value, se, self.level, self.count, self.width_df())
        return forecasts[scenario.tail].projected(scenario)
