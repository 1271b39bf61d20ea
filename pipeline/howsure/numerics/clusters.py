"""Rows in clusters of unequal size: a share's effective size (Kish 1965), and a mean's cluster-robust variance."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from howsure.numerics.samples import VALUE, ClusterMeans, Sample, Samples
from howsure.numerics.series import Floats, Moments, Series


class EffectiveSize(NamedTuple):
    #: Independent trials per unit.
    trials: float = 1.0
    #: Kish's effective count of clusters over their real count: below 1 when a few large ones hold most rows.
    evenness: float = 1.0


def _evenness(weights: Floats) -> float:
    return 1 / float(weights @ weights) / len(weights)


def _pulls(deviations: Floats, weights: Floats) -> Floats:
    """Each cluster's pull on the mean of all rows. Their squares add up to its variance.

    A large cluster draws that mean towards itself, so its deviation is scaled up by as much as it would shrink if all
    the variance lay between clusters. With equal sizes this gives the variance of the clusters' means over their count.
    """
    return np.asarray(weights * deviations / np.sqrt(1 - 2 * weights + weights @ weights))


def effective_size(row_variance: float, deviations: Floats, sizes: Floats) -> EffectiveSize:
    """`deviations` are the clusters' own shares less the share of all rows."""
    clusters, weights = len(sizes), sizes / sizes.sum()
    evenness = _evenness(weights)
    if row_variance <= 0 or clusters < 2:
        # With no events there is no telling whether they come in clumps, so assume that they do.
        return EffectiveSize(evenness, evenness)
    variance = float(np.square(_pulls(deviations, weights)).sum())
    return EffectiveSize(
        min(row_variance / variance if variance else math.inf, float(sizes.sum())) / clusters, evenness
    )


def share_and_size(sample: Sample, outcomes: Floats) -> tuple[float, EffectiveSize]:
    """The share of ones among a clustered sample's rows, and the clusters' effective size."""
    totals, sizes = sample.totals(outcomes), sample.weighted_sizes
    share = min(float(totals.sum() / sizes.sum()), 1.0)
    return share, effective_size(share * (1 - share), totals / sizes - share, sizes)


def cluster_df(clusters: float, evenness: float) -> float:
    return max(clusters * evenness - 1, 1.0)


def pseudo_values_of_clusters(clusters: ClusterMeans) -> tuple[Floats, float]:
    """One for each cluster, and how evenly the rows are spread over them.

    Their mean is that of all the rows, and their variance over their count is its cluster-robust variance.
    """
    weights, means = clusters.counts / clusters.counts.sum(), clusters.means
    if Moments.of(means).is_constant():
        return means, _evenness(weights)
    mean = float(weights @ means)
    pulls = _pulls(means - mean, weights)
    # The correction for leverage moves the pulls off centre. They go back with their sum of squares unchanged.
    scale = math.sqrt((len(means) - 1) * float(pulls @ pulls)) / pulls.std()
    return mean + (pulls - pulls.mean()) * scale, _evenness(weights)


def as_means_of_rows(samples: Samples) -> Samples:
    """With a pseudo-value for each cluster, so that every method for a mean gives that of the rows."""
    clusters = [system.clusters for system in samples.systems]
    systems = tuple(map(_as_mean_of_rows, samples.systems, clusters))
    if samples.differences is None or clusters[0] is None or clusters[1] is None:
        return replace(samples, systems=systems)
    steps = replace(clusters[0], means=clusters[1].means - clusters[0].means)
    return replace(samples, systems=systems, differences=_as_mean_of_rows(samples.differences, steps))


def _as_mean_of_rows(sample: Sample, clusters: ClusterMeans | None) -> Sample:
    real = sample.units
    if clusters is None or not isinstance(real, Series) or clusters.counts.min() == clusters.counts.max():
        return sample
    values, evenness = pseudo_values_of_clusters(clusters)
    # Whether the measurements can be negative is a fact about the real ones.
    units = replace(Series.of(values), lowest=real.lowest, places=real.places)
    return Sample(sample.name, units, sample.rows, sample.nesting, columns={VALUE: values}, evenness=evenness)
