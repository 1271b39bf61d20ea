"""Checks for drift, skew, outliers and overlooked pairing.

Each is tested at a strict level, because several run on every finding and together they must stay quiet.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import special

from howsure.numerics.caching import once_per_series
from howsure.numerics.reference import t_beyond, t_critical
from howsure.numerics.series import Floats, Series, median
from howsure.numerics.skew import standard_scores

SHORTEST_SERIES = 8
_FALSE_ALARM = 0.002


class Unsteady(NamedTuple):
    #: Rows to drop for the rest to be steady; None for a trend that does not settle.
    warmup: int | None
    #: The mean of the early values less that of the later ones.
    early_excess: float


class Extremes(NamedTuple):
    #: None where the series is too long to have been kept whole.
    number: int | None
    farthest: float
    median: float


@once_per_series
def drift_of(series: Series) -> Unsteady | None:
    if series.n < SHORTEST_SERIES or series.is_constant():
        return None
    looks_steady = series.lag_one * math.sqrt(series.n) < 1.5 and abs(series.first - series.mean) < 2 * series.sd
    if (series.n < 100 and looks_steady) or (series.is_arranged and series.n >= 20):
        return None
    # The last batch of a long series is short, and so noisier than the rest.
    means = series.batches if series.stride == 1 else series.batches[:-1] / series.stride
    drift = _warm_up(means) or _trend(means)
    return drift and Unsteady(drift.warmup and drift.warmup * series.stride, drift.early_excess)


def _warm_up(values: Floats) -> Unsteady | None:
    """The cut that minimises the standard error of the rest (White 1997), if the values before it really differ."""
    n = len(values)
    centred, kept = values - median(values[n // 2 :]), np.arange(n, 0, -1.0)
    backwards = centred[::-1]
    means = backwards.cumsum()[::-1] / kept
    variances = (backwards * backwards).cumsum()[::-1] / kept - means * means
    cut = int((variances / kept)[: n // 2 + 1].argmin())
    if not 0 < cut < n // 2:
        return None
    rest = centred[cut:] - means[cut]
    excess = float(centred[:cut].sum()) / cut - means.item(cut)
    variance = float(rest @ rest) / (n - cut - 1) * (1 / cut + 1 / (n - cut)) * _inflation(rest)
    is_real = variance > 0 and t_beyond(abs(excess) / math.sqrt(variance), n - cut - 1) * n < _FALSE_ALARM
    return Unsteady(cut, excess) if is_real else None


def _trend(values: Floats) -> Unsteady | None:
    n = len(values)
    time, centred = np.arange((1 - n) / 2, n / 2), values - values.sum() / n
    time_squares = n * (n * n - 1) / 12
    slope = float(time @ centred) / time_squares
    residuals = centred - slope * time
    variance = float(residuals @ residuals) / (n - 2) / time_squares * _inflation(residuals)
    is_real = variance > 0 and t_beyond(abs(slope) / math.sqrt(variance), n - 2) * 2 < _FALSE_ALARM / 2
    return Unsteady(None, -slope * n / 2) if is_real else None


def _inflation(residuals: Floats) -> float:
    """So that a series which merely wanders is not said to drift."""
    total = float(residuals @ residuals)
    correlation = min(max(float(residuals[1:] @ residuals[:-1]) / total, 0.0), 0.99) if total else 0.0
    return (1 + correlation) / (1 - correlation)


def is_skewed(series: Series) -> bool:
    return not series.is_constant() and abs(standard_scores(series)) > 3.0


def skewness_of_effect(series: list[Series]) -> float:
    """Of the last series' mean less the first's. Like skews cancel in a comparison of equal sizes."""
    third = series[-1].m3 / series[-1].n ** 3 - (series[0].m3 / series[0].n ** 3 if len(series) == 2 else 0.0)
    se = math.sqrt(sum(one.m2 / one.n**2 for one in series))
    return third / se**3 if se > 1e-100 else 0.0


@lru_cache(maxsize=1024)
def _outlier_distance(n: int, kept: int) -> float:
    # The median absolute deviation is as precise as a standard deviation of 37% as many values.
    return t_critical(_FALSE_ALARM / n, 0.37 * kept + 1) * 1.4826


@once_per_series
def outliers_of(series: Series) -> Extremes | None:
    if series.n < SHORTEST_SERIES - 3:
        return None
    kept = series.thinned
    middle = median(kept)
    distances = np.abs(kept - middle)
    deviation, sd = median(distances), series.sd
    # Where most values are tied, as a coarse timer makes them, only the standard deviation gives a scale.
    reach = _outlier_distance(series.n, len(kept)) * (
        deviation if deviation > 0.01 * sd or len(np.unique(kept)) > len(kept) / 2 else sd / 1.4826
    )
    farthest = series.highest if series.highest - middle >= middle - series.lowest else series.lowest
    if abs(farthest - middle) <= reach or series.is_constant():
        return None
    number = int(np.count_nonzero(distances > reach))
    # So many are a second mode, not exceptions.
    return None if number > len(kept) / 3 else Extremes(number if series.stride == 1 else None, farthest, middle)


def row_correlation(one: Series, other: Series) -> float | None:
    """The correlation between two systems' rows taken in order, if it is too strong to be chance."""
    n = len(one.thinned)
    if one.n != other.n or n < 5 or one.is_constant() or other.is_constant():
        return None
    left, right = one.thinned - one.mean, other.thinned - other.mean
    spread = math.sqrt(float(left @ left)) * math.sqrt(float(right @ right))
    correlation = min(float(left @ right) / spread, 1 - 1e-12) if spread else 0.0
    if correlation < 0.5 or (one.is_arranged and other.is_arranged and correlation < 0.999):
        return None
    return (
        correlation if t_beyond(correlation * math.sqrt((n - 2) / (1 - correlation**2)), n - 2) < _FALSE_ALARM else None
    )


def excess_kurtosis(series: Series) -> float:
    squares = (series.thinned - series.mean) ** 2
    squares = squares / (squares.max() or 1.0)
    total = float(squares.sum())
    return len(squares) * float(squares @ squares) / total**2 - 3 if total else 0.0


def normal_quantiles(series: Series) -> list[float]:
    """Where the kept values, sorted, would lie if they were normal (Blom's positions)."""
    n = len(series.thinned)
    scores = special.ndtri((np.arange(1, n + 1) - 0.375) / (n + 0.25))
    return [series.mean + float(score) * (series.sd if series.n > 1 else 0.0) for score in scores]
