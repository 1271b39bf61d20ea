"""The interquartile mean, which reinforcement-learning papers report over seeds."""

from howsure.numerics.samples import Sample
from howsure.statistics.statistic import Estimate, Statistic


class InterquartileMean(Statistic):
    name = "iqm"
    meaning = "The mean of the middle half: a quarter of the values is left out at each end."
    adjective = "interquartile mean"
    fewest_units = 4

    def estimate(self, sample: Sample) -> Estimate:
        """With the standard error of Tukey and McLaughlin: that of the values clipped to the middle half."""
        ordered = sample.sorted_values
        trimmed = len(ordered) // 4
        middle = ordered[trimmed : len(ordered) - trimmed]
        clipped = sample.values.clip(middle[0], middle[-1])
        share_kept = len(middle) / len(ordered)
        influence = (clipped - sample.mean_of(clipped)) / share_kept
        return Estimate(float(middle.mean()), influence, df=len(middle) - 1)
