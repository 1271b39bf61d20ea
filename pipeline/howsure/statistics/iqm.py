"""The interquartile mean, which reinforcement-learning papers report over seeds."""

import math

import numpy as np

from howsure.numerics.samples import Sample
from howsure.numerics.series import Floats
from howsure.statistics.statistic import Estimate, Statistic


class InterquartileMean(Statistic):
    name = "iqm"
    meaning = "The mean of the middle half: a quarter of the values is left out at each end."
    adjective = "interquartile mean"
    fewest_units = 4

    def estimate(self, sample: Sample) -> Estimate:
        """With the standard error of the values clipped to their middle half, as in Yuen's test, and any gap nearby."""
        ordered = sample.sorted_values
        trimmed = len(ordered) // 4
        middle = ordered[trimmed : len(ordered) - trimmed]
        clipped = sample.values.clip(middle[0], middle[-1])
        clipped += _beyond_gaps(sample.values, ordered, float(middle[-1] - middle[0]))
        share_kept = len(middle) / len(ordered)
        influence = (clipped - sample.mean_of(clipped)) / share_kept
        return Estimate(float(middle.mean()), influence, df=len(middle) - 1)


def _beyond_gaps(values: Floats, ordered: Floats, spread: float) -> Floats:
    """For each value, how much of the wide gaps between it and the middle half still counts. Here we depart from Yuen.

    If 2 of 10 runs collapse, both are trimmed and the rest look steady. But the next ten might have 3 such runs, and an
    IQM far lower. So a gap wider than the middle half's `spread` counts the more, the nearer it lies to the cut.
    """
    count = len(ordered)
    below = np.arange(1, count)
    from_cut = count // 4 - np.minimum(below, count - below)
    # Two standard deviations of the number of values that fall below a quartile.
    reach = 2 * math.sqrt(count * 0.25 * 0.75)
    nearness = np.where(from_cut >= 0, np.maximum(1 - from_cut / reach, 0.0), 0.0)
    counted = np.maximum(np.diff(ordered) - spread, 0.0) * nearness
    if not counted.any():
        return np.zeros(len(values))
    return np.asarray(np.interp(values, ordered, np.append(0.0, counted.cumsum())))
