"""A sample's rows to one pseudo-value for each unit. Their mean is the statistic, and their standard error is its."""

import math
from dataclasses import replace

from howsure.numerics.clusters import cluster_df, pseudo_values_of_clusters
from howsure.numerics.samples import COVARIATE, VALUE, ClusterMeans, Sample, Samples, Trials
from howsure.numerics.series import Floats, Series
from howsure.statistics.statistic import Estimate, Statistic, Undefined


def pseudo_values(statistic: Statistic, sample: Sample, are_runs: bool) -> Sample:
    """Raises `Undefined` where the rows have no such statistic.

    Clusters that `are_runs` each count once in a mean, however many rows they have. Otherwise every row does.
    """
    if "truth" in sample.columns and not sample.columns["truth"].any():
        # Whatever could be worked out would be the same for a perfect model and a useless one.
        raise Undefined("no row is truly positive")
    if statistic.sums_clusters:
        sample = sample.combined("sum")
    elif statistic.is_a_mean and are_runs:
        sample = sample.combined("mean")
    estimate = statistic.estimate(sample)
    values, evenness = _for_each_unit(sample, estimate.value + estimate.influence)
    count = len(values)
    if estimate.df is not None:
        evenness = min(evenness, (estimate.df + 1) / count)
    found = replace(sample.with_unit_values(values, estimate.value), evenness=evenness)
    if COVARIATE in sample.columns:
        covariate, _ = _for_each_unit(sample, sample.columns[COVARIATE])
        found = replace(found, columns={**found.columns, COVARIATE: covariate})
    if statistic.is_share:
        found = replace(found, trials=_effective_trials(found, estimate))
    return found


def _for_each_unit(sample: Sample, per_row: Floats) -> tuple[Floats, float]:
    """Also how evenly the rows are spread over the units."""
    if sample.sizes is None:
        return per_row, 1.0
    sizes = sample.weighted_sizes
    return pseudo_values_of_clusters(ClusterMeans(sample.totals(per_row) / sizes, sizes))


def _effective_trials(sample: Sample, estimate: Estimate) -> Trials:
    """How many independent trials would give a proportion the same standard error."""
    units, most = sample.units, estimate.trials or sample.rows
    is_binomial = estimate.df in (None, math.inf) and sample.rows == units.n
    df = math.inf if is_binomial else cluster_df(units.n, sample.evenness)
    if units.is_constant(1.0):
        # With no failures there is no telling whether they come in clumps, so assume that they do.
        return Trials(min(most, df + 1), df)
    squared_error = units.variance / units.n
    return Trials(min(units.mean * (1 - units.mean) / squared_error, most), df)


def with_differences(samples: Samples) -> Samples:
    """Of two systems whose units line up, pair by pair."""
    baseline, candidate = samples.systems
    steps = candidate.unit_values - baseline.unit_values
    units = replace(Series.of(steps), mean=candidate.units.mean - baseline.units.mean)
    evenness = min(baseline.evenness, candidate.evenness)
    return replace(
        samples, differences=Sample("difference", units, len(steps), columns={VALUE: steps}, evenness=evenness)
    )
