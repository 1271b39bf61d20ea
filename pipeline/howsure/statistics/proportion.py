"""The share of outcomes that are successes."""

import re

from howsure.numerics.samples import Sample
from howsure.statistics.ratio import ratio_of_totals
from howsure.statistics.statistic import Estimate, Interval, Statistic


class Proportion(Statistic):
    name = "proportion"
    meaning = "The share of successes. With `out_of`, each row counts successes out of trials."
    interval = Interval.SCORE
    reads_outcomes = True
    streams = True
    can_be_guessed = True
    methods = ("textbook", "wilson")

    def estimate(self, sample: Sample) -> Estimate:
        """Needed only with a covariate. Otherwise the counts give an exact or a score interval."""
        share = sample.mean_of(sample.values)
        return Estimate(share, sample.values - share, trials=sample.rows)

    def phrase(self, measure: str) -> str:
        return measure if re.search(r"rate|accuracy|share|proportion", measure, re.I) else f"{measure} rate"


class Counts(Proportion):
    """Each row counts successes out of trials."""

    reads = ("out_of",)
    is_typical_value = False
    reads_outcomes = False
    streams = False
    sums_clusters = True

    def estimate(self, sample: Sample) -> Estimate:
        """Needed only where the units are pairs, clusters or rows with a covariate. Otherwise they are the trials."""
        return ratio_of_totals(sample.values, sample.columns["out_of"], "there are no trials")
