"""Percentiles whose intervals hold however often they are looked at."""

import math
from bisect import bisect_left
from collections.abc import Callable
from functools import partial

from howsure.intervals.forecast import Forecast
from howsure.intervals.method import Plannable, Scenario
from howsure.intervals.percentiles.order_statistics import OrderStatistics, SignTest
from howsure.numerics.dependence import Dependence
from howsure.numerics.reference import ANYTIME, Anytime, z_critical
from howsure.numerics.samples import Sample


def _price_of_looking(anytime: Anytime, tail: float, n: float) -> float:
    """How many times the data an anytime-valid interval takes, for the width of an ordinary one."""
    return (anytime.critical(tail, math.inf, n) / z_critical(tail)) ** 2


def _fewest_to_bound(anytime: Anytime, quantile: float, tail: float, sides: tuple[bool, bool]) -> int:
    shares = [share for share, wanted in zip((quantile, 1 - quantile), sides, strict=True) if wanted]
    return 2 + bisect_left(
        range(2, 1 << 40), True, key=lambda n: SignTest(min(shares), n, n, math.inf, anytime).chance(0) < tail
    )


class AnytimeOrderStatistics(OrderStatistics):
    """The count of values below the percentile is tested by a beta-binomial mixture (Howard and Ramdas 2022)."""

    name = "anytime-valid order statistics"
    chosen_by = "a beta-binomial Bayes factor"
    _distribution = "the anytime-valid boundary for {n} trials and the share {q}"

    def __init__(
        self, sample: Sample, quantile: float, dependence: Dependence | None, anytime: Anytime = ANYTIME
    ) -> None:
        super().__init__(sample, quantile, dependence, anytime)
        self._anytime = anytime

    def worth(self, n: int, tail: float, is_from_today: bool) -> int:
        units = self.sample.units.n
        steps_per_unit = min(self.trials / units, 1.0)
        paid = _price_of_looking(self._anytime, tail, units * steps_per_unit) if is_from_today else 1.0
        return max(round(n * paid / _price_of_looking(self._anytime, tail, n * steps_per_unit)), 1)


class AnytimeForecast(Forecast):
    """A plan from guesses, which pays for looking."""

    def __init__(
        self,
        value: float,
        level: float,
        n: int,
        se_at: Callable[[int], float],
        df_at: Callable[[int], float],
        quantile: float,
        anytime: Anytime,
    ) -> None:
        super().__init__(value, level, n, se_at, df_at, fewest=partial(_fewest_to_bound, anytime, quantile))
        self._anytime = anytime

    def projected(self, scenario: Scenario) -> Plannable:
        price = _price_of_looking(self._anytime, scenario.tail, scenario.n)
        return super().projected(scenario._replace(n=max(round(scenario.n / price), 1)))
