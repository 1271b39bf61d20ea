"""The arithmetic mean."""

import re

from howsure.numerics.samples import Sample
from howsure.statistics.statistic import Estimate, Statistic


class Mean(Statistic):
    name = "mean"
    meaning = "The arithmetic mean. With `per`, the column's total over another column's."
    is_a_mean = True
    streams = True
    can_be_guessed = True
    methods = ("t", "textbook", "bootstrap")

    def estimate(self, sample: Sample) -> Estimate:
        """Needed only under a cap or with a covariate. Otherwise the values are their own pseudo-values."""
        mean = sample.mean_of(sample.values)
        return Estimate(mean, sample.values - mean)

    def phrase(self, measure: str) -> str:
        # A suite's "p99 time" is each process's own p99. That those are then averaged goes without saying.
        return (
            measure
            if re.match(r"(median|p\d[\d.]*|PAR-[\d.]+) |(mean|avg|average)([ _]|$)", measure, re.I)
            else super().phrase(measure)
        )

    def remark(self, column: str, further: str) -> str:
        return ""
