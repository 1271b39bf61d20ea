"""Precision, recall and F1 of predicted labels against true ones. Each is a ratio of two counts."""

import math
from abc import abstractmethod

from howsure.numerics.samples import VALUE, Columns, Sample
from howsure.numerics.series import Floats
from howsure.statistics.ratio import ratio_of_totals
from howsure.statistics.statistic import Estimate, Interval, Statistic


class OfLabels(Statistic):
    """A classifier's score. `truth` is 1 where a row is truly positive."""

    interval = Interval.SCORE
    reads = ("truth",)
    better = "higher"
    is_typical_value = False
    has_unit = False

    def phrase(self, measure: str) -> str:
        name = self.adjective or self.name
        return name if measure == "value" else f"{name} of {measure}"


class RatioOfCounts(OfLabels):
    """Of predicted labels. `derived` gives each row's numerator and denominator."""

    reads_outcomes = True
    sums_clusters = True
    #: Why there is none, where the denominator is zero.
    if_zero = "no row is truly positive"

    @abstractmethod
    def out_of(self, predicted: Floats, truth: Floats) -> Floats:
        """What each row adds to the denominator. A true positive adds the same to the numerator."""

    def derived(self, columns: Columns) -> Columns:
        predicted, truth = columns[VALUE], columns["truth"]
        out_of = self.out_of(predicted, truth)
        return {**columns, VALUE: predicted * truth * out_of, "out_of": out_of}

    def estimate(self, sample: Sample) -> Estimate:
        estimate = ratio_of_totals(sample.values, sample.columns["out_of"], self.if_zero)
        # Single rows are trials, whose variance follows from the share. That of clusters has to be estimated.
        return estimate._replace(df=math.inf) if sample.rows == sample.units.n else estimate


class Precision(RatioOfCounts):
    name = "precision"
    meaning = "Of the rows predicted positive, the share that truly are."
    if_zero = "no row is predicted positive"

    def out_of(self, predicted: Floats, truth: Floats) -> Floats:
        return predicted


class Recall(RatioOfCounts):
    name = "recall"
    meaning = "Of the rows that are truly positive, the share predicted to be."

    def out_of(self, predicted: Floats, truth: Floats) -> Floats:
        return truth


class F1(RatioOfCounts):
    name = "f1"
    meaning = "The harmonic mean of precision and recall."
    adjective = "F1"

    def out_of(self, predicted: Floats, truth: Floats) -> Floats:
        """F1 is 2 TP / (2 TP + FP + FN)."""
        return predicted + truth
