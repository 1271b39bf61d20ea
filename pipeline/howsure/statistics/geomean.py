"""The geometric mean, for values that differ by factors."""

import math

import numpy as np

from howsure.numerics.samples import Sample
from howsure.statistics.statistic import Estimate, Interval, Statistic


class GeometricMean(Statistic):
    name = "geomean"
    meaning = "The geometric mean, with a t interval on the logarithms. Every value must be above zero."
    adjective = "geometric mean"
    interval = Interval.LOG_STUDENT
    needs_positive_values = True

    def estimate(self, sample: Sample) -> Estimate:
        logarithms = np.log(sample.values)
        centre = sample.mean_of(logarithms)
        value = math.exp(centre)
        # A row that moves the mean logarithm by d moves the geometric mean by value × d.
        return Estimate(value, value * (logarithms - centre))
