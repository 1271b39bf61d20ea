"""Samples to the terms of a mean's interval."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from howsure.intervals.means import Means, OneMean, PairedMeans, TwoMeans
from howsure.numerics.clusters import cluster_df
from howsure.numerics.dependence import Dependence, dependence_of
from howsure.numerics.diagnostics import excess_kurtosis
from howsure.numerics.joint import Joint, Spread
from howsure.numerics.reference import Reference
from howsure.numerics.samples import Sample, Samples
from howsure.numerics.series import Moments, Series
from howsure.numerics.skew import NO_TAIL, Tail, tail_of
from howsure.questions.sampled.ordering import residuals_of


class Assumptions(NamedTuple):
    sigma: float | None
    allows_for_skew: bool
    is_sequential: bool
    checks_dependence: bool
    is_ordered: bool
    plans_accuracy: bool
    folds: int | None
    between_runs: float
    #: The system whose constant values are taken to vary as the other's do.
    too_steady: int | None


def method_for(
    samples: Samples, dependences: Sequence[Dependence | None], reference: Reference, given: Assumptions
) -> Means:
    spreads = [_spread(samples, one, found, given) for one, found in zip(samples.analysed, dependences, strict=True)]
    if len(spreads) == 2:
        if (at := given.too_steady) is not None:
            spreads[at] = spreads[at]._replace(variance=spreads[1 - at].variance)
        return TwoMeans.of(spreads[0], spreads[1], reference, samples.lowest, samples.systems[0].common_variance)
    if samples.differences is None:
        return OneMean.of(spreads[0], reference, samples.systems[0].common_variance)
    pairs = _pairs(samples, spreads[0], given)
    return PairedMeans.of(pairs, _for_ratio(samples, pairs, given), reference, samples.lowest)


def _spread(samples: Samples, sample: Sample, dependence: Dependence | None, given: Assumptions) -> Spread:
    units = sample.units
    between_runs = (given.between_runs * units.mean) ** 2 if given.between_runs else 0.0
    if given.sigma:
        return Spread(units.n, units.mean, given.sigma**2, True, dependence, between_runs=between_runs)
    if units.n < 2 or math.isnan(units.m2):
        return Spread(units.n, units.mean, 0.0, True, between_runs=between_runs)
    is_never_negative = sample is not samples.differences and isinstance(units, Series) and units.lowest >= 0
    return Spread(
        units.n,
        units.mean,
        0.0 if units.is_constant() else units.variance,
        dependence=dependence,
        pilot_df=math.inf if samples.is_assumed else _pilot_df(sample, dependence, given),
        tail=_tail(units, _imbalance(samples) if is_never_negative else 0.0, given),
        # Nadeau and Bengio (2003).
        shared=1 / (given.folds - 1) if given.folds else 0.0,
        between_runs=between_runs,
        evenness=sample.evenness,
    )


def _pilot_df(sample: Sample, dependence: Dependence | None, given: Assumptions) -> float:
    """Heavy tails make a variance harder to estimate than its degrees of freedom say."""
    units = sample.units
    df = dependence.df if dependence else cluster_df(units.n, sample.evenness)
    if not given.plans_accuracy or not isinstance(units, Series):
        return df
    # The values that a long series keeps depend on its order. A gamma's kurtosis follows from its skewness.
    kurtosis = excess_kurtosis(units) if given.is_ordered or units.stride == 1 else 1.5 * units.skewness**2
    return 2 / (2 / df + max(kurtosis, 0.0) / units.n)


def _imbalance(samples: Samples) -> float:
    """From 0 for two systems of like size and spread, whose long tails cancel, to 1 where nothing cancels."""
    if len(samples.analysed) < 2:
        return 1.0
    one, other = samples.systems[0].units, samples.systems[1].units
    variances, sizes = (one.variance, other.variance), (one.n, other.n)
    if not (variances[0] > 0 and variances[1] > 0):
        return 1.0
    return min(max(max(sizes) / min(sizes) - 1.5, max(variances) / min(variances) - 1.5, 0.0), 1.0)


def _tail(units: Moments, from_spread: float, given: Assumptions) -> Tail:
    """`from_spread`, from 0 to 1, is the weight of the tail that the spread of values never negative implies."""
    if not isinstance(units, Series) or not given.allows_for_skew or units.is_constant():
        return NO_TAIL
    tail = tail_of(units, from_spread)
    return Tail(units.skewness, tail.evidence, is_watched=True) if given.is_sequential else tail


def _pairs(samples: Samples, spread: Spread, given: Assumptions) -> Joint:
    """The differences, whose `spread` this is, together with the baseline."""
    baseline, candidate, differences = (one.units for one in (*samples.systems, *samples.analysed))
    scale = 2 * math.sqrt(baseline.m2) * math.sqrt(differences.m2)
    correlation = max(min((candidate.m2 - baseline.m2 - differences.m2) / scale, 1.0), -1.0) if scale > 0 else 0.0
    level = _spread(samples, samples.systems[0], spread.dependence, given._replace(sigma=None))
    return Joint.of_two(spread, level, correlation)


def _for_ratio(samples: Samples, pairs: Joint, given: Assumptions) -> Joint:
    """The relative change is uncertain by what is left of the differences once it is taken out."""
    left = residuals_of(samples)
    if left is None:
        return pairs
    dependence = dependence_of(left) if given.checks_dependence else None
    differences, baseline = (spread._replace(dependence=dependence) for spread in pairs.spreads)
    tail = _tail(left, 0.0, given)
    # A long series keeps only some of its values, and they may lack the spikes that the differences' own tail shows.
    if left.stride == 1 or (given.is_ordered and abs(tail.skewness) > abs(differences.tail.skewness)):
        differences = differences._replace(tail=tail)
    return Joint((differences, baseline), pairs.correlations)
