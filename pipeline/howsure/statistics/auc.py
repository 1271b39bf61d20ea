"""The area under the ROC curve: the chance that a positive row outscores a negative one. Ties count half."""

import math

import numpy as np

from howsure.numerics.samples import Sample
from howsure.numerics.series import Floats
from howsure.statistics.f1 import OfLabels
from howsure.statistics.statistic import Estimate, Undefined

#: Rows are worth at most this many times positives × negatives / rows in trials. Normal scores give 3 at an AUC of 0.5,
#: and 6 at 0.99. More is claimed only by a sample that happens to lack its misranked rows.
_MOST_TRIALS = 6


class AreaUnderCurve(OfLabels):
    name = "auc"
    meaning = "The area under the ROC curve. `column` holds a score that is higher for the positive label."
    adjective = "AUC"
    chance = 0.5

    def estimate(self, sample: Sample) -> Estimate:
        """With DeLong's variance, from the share of the other class that each row is rightly ranked against."""
        is_positive = sample.columns["truth"] > 0
        weights = np.ones(len(is_positive)) if sample.weights is None else sample.weights
        _, score = np.unique(sample.values, return_inverse=True)
        positives_at = np.bincount(score, weights * is_positive).astype(float)
        negatives_at = np.bincount(score, weights * ~is_positive).astype(float)
        positives, negatives = float(positives_at.sum()), float(negatives_at.sum())
        if not negatives:
            raise Undefined("no row is truly negative")

        negatives_below, positives_above = _share_below(negatives_at), 1 - _share_below(positives_at)
        auc = float(np.average(negatives_below, weights=positives_at))
        rows = positives + negatives
        of_positive = (negatives_below - auc) * _scale(positives, rows)
        of_negative = (positives_above - auc) * _scale(negatives, rows)
        # The score interval already allows for a variance that depends on the AUC, so t would widen it twice.
        return Estimate(
            auc,
            np.where(is_positive, of_positive[score], of_negative[score]),
            df=math.inf,
            trials=_MOST_TRIALS * positives * negatives / rows,
        )


def _share_below(counts: Floats) -> Floats:
    """For each distinct score, the share of these rows that score less, with half of those that tie."""
    return np.asarray((counts.cumsum() - counts / 2) / counts.sum())


def _scale(in_class: float, rows: float) -> float:
    """A row of a rare class has more influence. Each class's variance is taken over its count less one."""
    return rows / math.sqrt(in_class * max(in_class - 1, 1))
