"""Serial correlation: the test for it, and how much it inflates the variance of a mean."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from howsure.numerics.reference import t_critical, z_critical
from howsure.numerics.series import Floats, Moments, Series, quantile_of_sorted

SHORTEST_SERIES = 20
FEWEST_WAVES, MOST_WAVES = 3, 16
_FEWEST_TURNS = 5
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
    projections = _projections(series.batches, (edges[1:] + edges[:-1]) / 2 / series.n)
    return _from_waves(projections**2 / series.n / series.variance, series.n, series.lag_one)


def _projections(sums: Floats, times: Floats) -> Floats:
    """On each wave. `times` run from 0 to 1."""
    return np.asarray(math.sqrt(2) * np.cos(np.outer(np.arange(1, MOST_WAVES + 1), math.pi * times)) @ sums)


def _from_waves(power: Floats, n: int, correlation: float) -> Dependence | None:
    """`power` is each wave's, over what independent values would give it."""
    inflations = np.cumsum(power) / np.arange(1, MOST_WAVES + 1)
    # A wave must be slow beside the series' memory: allow one for every four effective observations.
    waves = MOST_WAVES
    while waves > FEWEST_WAVES and 4 * waves * inflations[waves - 1] > n:
        waves -= 1
    found = Dependence(correlation, max(float(inflations[waves - 1]), 1.0), float(waves))
    return found if inflations[waves - 1] * found.widening**2 > found.inflation else None


def are_mixed(one: Moments, other: Moments) -> bool:
    """Whether two systems take turns through the file, so that a slow drift reaches them alike."""
    if not (isinstance(one, Series) and isinstance(other, Series)) or one.places is None or other.places is None:
        return False
    return len(set(other.places.searchsorted(one.places).tolist())) >= _FEWEST_TURNS


def dependence_of_difference(one: Series, other: Series) -> Dependence | None:
    """For mixed systems: the same estimate on the rows' signed contributions to the difference, in file order.

    Neighbours from different systems hide the lag-one correlation, so the waves themselves are tested, at 5%.
    """
    own, others = (_projections(a.batches / a.n, _times(a, b)) for a, b in ((one, other), (other, one)))
    power = (others - own) ** 2 / (one.variance / one.n + other.variance / other.n)
    found = _from_waves(power, one.n + other.n, max(one.lag_one, other.lag_one))
    return found if found and found.inflation * found.df > special.chdtri(found.df, 0.05) else None


def _times(series: Series, other: Series) -> Floats:
    """The middle of each batch, as a share of both systems' rows."""
    assert series.places is not None and other.places is not None
    edges = series.batch_edges
    own = (edges[1:] + edges[:-1] - 1) / 2
    origin = min(series.places[0], other.places[0])
    place = np.interp(own, edges[:-1], series.places - origin)
    before = np.interp(place, other.places - origin, other.batch_edges[:-1] + 0.5, left=0)
    return np.asarray((own + 0.5 + before) / (series.n + other.n))


def clipped(values: Floats, ordered: Floats) -> Floats:
    """So that one huge value neither hides dependence nor invents it. `ordered` holds the same values, sorted."""
    return np.asarray(values.clip(quantile_of_sorted(ordered, 0.1), quantile_of_sorted(ordered, 0.9)))


def robust_dependence(
    values: Floats, quantile: float | None = None, ordered: Floats | None = None
) -> Dependence | None:
    """For methods built on order. `ordered` saves sorting the values again."""
    if len(values) < SHORTEST_SERIES:
        return None
    ordered = np.sort(values) if ordered is None else ordered
    found = dependence_of(Series.of(clipped(values, ordered)))
    if quantile and (beyond := _beyond_tail(values, ordered, quantile)):
        # A tail percentile depends only on how the values beyond it bunch, which they may do in a steady series.
        found = _estimate(beyond) if found else dependence_of(beyond)
    return None if found is None or Series.of(values).is_arranged else found


def _beyond_tail(values: Floats, ordered: Floats, quantile: float) -> Series | None:
    """1 for each value above the percentile. None unless it is far from the middle, with enough values past it."""
    rarity = min(quantile, 1 - quantile)
    if rarity > 0.2 or len(values) * rarity < 10:
        return None
    marks = Series.of((values > quantile_of_sorted(ordered, quantile)).astype(float))
    return None if marks.is_constant() else marks
