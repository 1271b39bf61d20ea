"""Serial correlation: the test for it, and how much it inflates the variance of a mean."""

import math
from typing import NamedTuple

import numpy as np

from howsure.stats.reference import t_critical, z_critical
from howsure.stats.series import Floats, Moments, Series

SHORTEST_SERIES = 20
FEWEST_WAVES, MOST_WAVES = 3, 16
_THRESHOLD = z_critical(0.01)


class Dependence(NamedTuple):
    correlation: float
    #: The long-run variance over the plain variance; n / inflation is the effective n.
    inflation: float
    df: float

    def scaled(self, growth: float) -> "Dependence":
        """For a series `growth` times as long."""
        return self._replace(df=min(max(self.df * growth, FEWEST_WAVES), MOST_WAVES))

    @property
    def widening(self) -> float:
        """About how many times wider a 95% interval becomes."""
        return math.sqrt(self.inflation) * t_critical(0.025, self.df) / z_critical(0.025)


def dependence_of(series: Moments) -> Dependence | None:
    """The equal-weighted cosine estimate, where the lag-one correlation is positive at p < 0.01.

    It is from Lazarus, Lewis, Stock and Watson (2018).

    The series is projected on its slowest cosine waves. Those projections are nearly independent, with the long-run
    variance, so their mean square has as many degrees of freedom as there are waves.
    """
    if not isinstance(series, Series) or series.n < SHORTEST_SERIES or series.is_constant():
        return None
    if (series.lag_one + 1 / series.n) * math.sqrt(series.n) <= _THRESHOLD or series.is_arranged:
        return None
    return _estimate(series)


def _estimate(series: Series) -> Dependence | None:
    """None where it would not widen the interval."""
    edges = series.batch_edges
    angles = np.outer(np.arange(1, MOST_WAVES + 1), (edges[1:] + edges[:-1]) * (math.pi / 2 / series.n))
    power = (np.cos(angles) @ series.batches) ** 2 * (2 / series.n / series.variance)
    inflations = np.cumsum(power) / np.arange(1, MOST_WAVES + 1)
    # A wave must be slow beside the series' memory: allow one for every four effective observations.
    waves = MOST_WAVES
    while waves > FEWEST_WAVES and 4 * waves * inflations[waves - 1] > series.n:
        waves -= 1
    found = Dependence(series.lag_one, max(float(inflations[waves - 1]), 1.0), float(waves))
    return found if inflations[waves - 1] * found.widening**2 > found.inflation else None


def robust_dependence(values: Floats, quantile: float | None = None) -> Dependence | None:
    """For methods built on order, where one huge value must neither hide dependence nor invent it."""
    if len(values) < SHORTEST_SERIES or Series.of(values).is_arranged:
        return None
    low, high, cut = np.quantile(values, [0.1, 0.9, quantile or 0.5])
    overall = dependence_of(Series.of(np.clip(values, low, high)))
    rarity = min(quantile, 1 - quantile) if quantile else 0.5
    if rarity > 0.2 or len(values) * rarity < 10 or (tail := Series.of((values > cut).astype(float))).is_constant():
        return overall
    # A tail percentile depends only on how the values beyond it bunch. They may do so in an otherwise steady series.
    return _estimate(tail) if overall else dependence_of(tail)
