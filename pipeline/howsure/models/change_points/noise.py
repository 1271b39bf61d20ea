"""How much a series varies while its level stays the same."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import special

from howsure.numerics.series import median

Values = NDArray[np.float64]

#: Values count as if they were no more than this many standard deviations from their level.
CLIP = 2.0
#: A short series says little about its correlation, so it starts from this one, as if from so many commits.
_USUAL_CORRELATION, _USUAL_WEIGHT = 0.3, 30
#: Beyond this, the resemblance of neighbours is a level that moves.
_MOST_CORRELATION = 0.8
#: The root mean square of a standard normal value, once its size is capped at its 80th percentile.
_CAPPED_RMS = 0.8237
#: A level with fewer commits than this borrows the spread of the whole series.
_ENOUGH_FOR_SPREAD = 10


@dataclass(frozen=True)
class Noise:
    sd: float
    #: Between neighbouring commits.
    correlation: float
    #: Each value less its level, sorted.
    residuals: Values

    @property
    def inflation(self) -> float:
        """The long-run variance over the variance: how many commits are worth one independent value."""
        return (1 + self.correlation) / (1 - self.correlation)

    def inflation_of(self, count: int) -> float:
        """The same for the mean of so few commits that it is not yet reached, if the noise is AR(1)."""
        rho = self.correlation
        return self.inflation - 2 * rho * (1 - rho**count) / (count * (1 - rho) ** 2)

    def sd_of(self, level: Values) -> float:
        return robust_sd(level - median(level)) if self.sd and len(level) >= _ENOUGH_FOR_SPREAD else self.sd


def robust_sd(deviations: Values) -> float:
    """Spikes cannot inflate it. Unlike the median deviation, it is not zero for coarsely rounded values."""
    sizes = np.sort(np.abs(deviations))
    percentile_80 = sizes[int(0.8 * (len(sizes) - 1) + 0.5)]
    capped = np.minimum(sizes, percentile_80)
    return math.sqrt(float(capped @ capped) / len(capped)) / _CAPPED_RMS


def sd_from_neighbours(values: Values) -> float:
    """It needs no levels, since a step spoils only one difference."""
    # The difference of two neighbours has 2 × (1 - correlation) times the variance of one.
    return robust_sd(np.diff(values)) / math.sqrt(2 * (1 - _USUAL_CORRELATION))


def running_median(values: Values, window: int) -> Values:
    """It follows a step at once, and a spike not at all. The ends are mirrored."""
    half = min(window // 2, len(values) - 1)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(values, half, "reflect"), 2 * half + 1)
    return np.asarray(np.partition(windows, half, axis=1)[:, half])


def normal_scores(values: Values) -> Values:
    """Van der Waerden's: each value's rank as a normal quantile, centred. Ties share a rank."""
    order = values.argsort()
    ordered, scores = values[order], np.empty(len(values))
    quantiles = _quantiles_at_half_ranks(len(values))
    if (ordered[1:] > ordered[:-1]).all():
        scores[order] = quantiles[1::2]
        return scores
    scores[order] = quantiles[ordered.searchsorted(ordered, "left") + ordered.searchsorted(ordered, "right")]
    return scores - float(scores.mean())


@lru_cache(maxsize=16)
def _quantiles_at_half_ranks(count: int) -> Values:
    quantiles: Values = special.ndtri(np.arange(1, 2 * count + 1) / (2 * count + 2))
    return quantiles


def noise_around(levels: Sequence[Values]) -> Noise:
    residuals = np.concatenate([level - median(level) for level in levels])
    sd = robust_sd(residuals)
    return Noise(sd, _correlation(levels) if sd else 0.0, np.sort(residuals))


def _correlation(levels: Sequence[Values]) -> float:
    """Of ranks, around a line through each level, so that neither a spike nor a trend passes for correlation."""
    scores = normal_scores(np.concatenate([_without_trend(level) for level in levels]))
    count, squares = len(scores), float(scores @ scores)
    seen = float(scores[1:] @ scores[:-1]) / squares if squares else 0.0
    # Each fitted line takes about this much out of the correlation.
    unbiased = seen + len(levels) * (2 + 4 * max(seen, 0.0)) / count
    blended = (count * unbiased + _USUAL_WEIGHT * _USUAL_CORRELATION) / (count + _USUAL_WEIGHT)
    return min(max(blended, 0.0), _MOST_CORRELATION)


def _without_trend(level: Values) -> Values:
    half = len(level) // 2
    slope = median(level[-half:] - level[:half]) / (len(level) - half) if half else 0.0
    flat = level - slope * np.arange(len(level))
    return flat - median(flat)
