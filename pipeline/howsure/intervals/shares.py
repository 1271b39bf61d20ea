"""Intervals for a share that is no plain proportion, such as an F1 score or an AUC.

A t interval on its pseudo-values would be too narrow near 0 or 1, and where a class is rare. So the share is treated as
a proportion of as many independent trials as would give it the same standard error, and gets a score interval.
"""

import math

import numpy as np

from howsure.intervals.proportions import Changes, Trials
from howsure.numerics.dependence import Dependence
from howsure.numerics.samples import Sample, Samples
from howsure.numerics.series import dot


def as_trials(sample: Sample, dependence: Dependence | None, count: float | None = None) -> Trials:
    """`count` replaces the sample's own effective number of trials."""
    assert sample.trials
    units, df = sample.units.n, sample.trials.df
    count = (count or sample.trials.effective) / (dependence.inflation if dependence else 1)
    if df == math.inf:
        return Trials(units, count / units, False, dependence, count)
    return Trials(units, count / units, True, dependence, count, evenness=(df + 1) / units)


def as_trials_alone(sample: Sample, dependence: Dependence | None) -> Trials:
    """A covariate narrows a difference. A system's own share still has the error of the covariate's overall mean."""
    assert sample.trials
    own = sample.units.variance
    share_of_error = own / (own + sample.common_variance) if own > 0 else 1.0
    return as_trials(sample, dependence, sample.trials.effective * share_of_error)


def as_paired_trials(samples: Samples, dependence: Dependence | None) -> tuple[Changes, Trials]:
    """The two-by-two table that has the same two shares, and the same standard error of their difference."""
    baseline, candidate = samples.systems
    assert samples.differences and baseline.trials and candidate.trials
    before, after = baseline.share, candidate.share
    step, pairs = after - before, samples.differences.units

    count, changed = min(baseline.trials.effective, candidate.trials.effective), abs(step)
    if not pairs.is_constant(1.0):
        squared_error = pairs.variance / pairs.n
        # Of n trials, k that differ give a squared error of about k / n². Where many pairs differ a little, as
        # with the AUCs of two like models, that makes n far larger than either system's own.
        count = max(count, math.sqrt(_pairs_that_differ(samples.differences) / squared_error))
        most_changed = min(before + after, 2 - before - after)
        changed = min(max(count * squared_error + step**2, abs(step)), most_changed)
        count = (changed - step**2) / squared_error or count
    lost, gained = (changed - step) / 2, (changed + step) / 2
    changes = Changes(max(before - lost, 0.0), lost, gained)
    fewer_df = min(samples.systems, key=lambda sample: sample.trials.df if sample.trials else math.inf)
    return _with_ratio_efficiency(changes, count, samples), as_trials(fewer_df, dependence, count)


def _pairs_that_differ(differences: Sample) -> float:
    """Their effective count: k, if k pairs differ by equal amounts and the rest not at all."""
    squares = np.square(differences.values - differences.units.mean)
    return float(squares.sum()) ** 2 / dot(squares, squares)


def _with_ratio_efficiency(changes: Changes, count: float, samples: Samples) -> Changes:
    """The relative change also suffers from the baseline's own error, which the table may understate."""
    baseline, candidate = samples.systems
    if baseline.units.mean <= 0:
        return changes
    change = candidate.units.mean / baseline.units.mean - 1
    residuals = candidate.values - (1 + change) * baseline.values
    squared_error = float(residuals.var(ddof=1)) / len(residuals)
    by_table = changes.variance(change) / count
    return changes._replace(ratio_efficiency=by_table / squared_error) if 0 < by_table < squared_error else changes
