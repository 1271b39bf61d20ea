"""Intervals for a share that is no plain proportion, such as an F1 score or an AUC.

A t interval on its pseudo-values would be too narrow near 0 or 1, and where a class is rare. So the share is treated as
a proportion of as many independent trials as would give it the same standard error, and gets a score interval.
"""

import math

from howsure.intervals.proportions import Changes, Trials
from howsure.numerics.dependence import Dependence
from howsure.numerics.samples import Sample, Samples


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
        most_changed = min(before + after, 2 - before - after)
        changed = min(max(count * squared_error + step**2, abs(step)), most_changed)
        # Where no table of that many trials has this error, take the nearest count that does.
        count = (changed - step**2) / squared_error or count
    lost, gained = (changed - step) / 2, (changed + step) / 2
    fewer_df = min(samples.systems, key=lambda sample: sample.trials.df if sample.trials else math.inf)
    return Changes(max(before - lost, 0.0), lost, gained), as_trials(fewer_df, dependence, count)
