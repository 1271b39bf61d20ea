"""The standard deviation, for the question whether a system is steadier."""

import math

import numpy as np

from howsure.numerics.samples import Sample
from howsure.numerics.series import Floats
from howsure.statistics.statistic import Estimate, Interval, Statistic

#: One row counts as at most this share of the sum of squares, so that the rest is never left with no spread.
_LARGEST_SHARE = 0.999
#: From this many values on, a sample may show that its tails are lighter than normal.
_ENOUGH_TO_TRUST = 30


class StandardDeviation(Statistic):
    name = "sd"
    meaning = "The standard deviation, for whether a system is steadier. Its interval does not assume normal data."
    adjective = "standard deviation of"
    interval = Interval.LOG_STUDENT
    better = "lower"
    is_typical_value = False
    fewest_units = 8

    def estimate(self, sample: Sample) -> Estimate:
        """The jackknife on its logarithm. The chi-square interval and the F test hold only for normal data."""
        count = sample.weight
        deviations = sample.values - sample.mean_of(sample.values)
        squares = np.square(deviations)
        total = sample.mean_of(squares) * count
        if sample.values.min() == sample.values.max() or count <= 1:
            return Estimate(0.0, np.zeros(len(squares)))
        sd = math.sqrt(total / (count - 1))
        # Dropping a row takes this share off the sum of squares, and half as much off the logarithm of the sd.
        shares = np.minimum(squares / total * count / (count - 1), _LARGEST_SHARE)
        drops = -np.log1p(-shares) / 2
        influence = sd * (count - 1) * (drops - sample.mean_of(drops))
        df = degrees_of_freedom(sample, influence)
        # A few rounded values can agree about their spread by luck, so they get at least the error of normal ones.
        least_variance = sd**2 / 2 * min(_ENOUGH_TO_TRUST / count, 1.0)
        lacking = max(least_variance - sample.mean_of(np.square(influence)), 0.0)
        return Estimate(sd, influence + math.sqrt(lacking) * deviations / sd, df=df)


def degrees_of_freedom(sample: Sample, influence: Floats) -> float | None:
    """Satterthwaite's, for a standard error that rests on the few rows farthest out."""
    squares = np.square(influence)
    variance = sample.mean_of(squares)
    if not variance:
        return None
    kurtosis = sample.mean_of(np.square(squares / variance))
    return 2 * sample.weight / max(kurtosis - 1, 2)
