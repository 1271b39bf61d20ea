"""How many independent trials a share of clustered rows is worth: its effective size (Kish 1965)."""

import math
from typing import NamedTuple

from howsure.stats.samples import Sample
from howsure.stats.series import Floats


class EffectiveSize(NamedTuple):
    #: Independent trials per unit.
    trials: float = 1.0
    #: Kish's effective count of clusters over their real count: below 1 when a few large ones hold most rows.
    evenness: float = 1.0


def effective_size(row_variance: float, deviations: Floats, sizes: Floats) -> EffectiveSize:
    """`deviations` are the clusters' own shares less the share of all rows.

    A large cluster pulls that share towards itself, so its deviation is scaled up by as much as it would shrink if all
    the variance lay between clusters. With equal sizes this is the variance of the clusters' shares over their count.
    """
    clusters, weights = len(sizes), sizes / sizes.sum()
    squares = weights * weights
    evenness = 1 / float(squares.sum()) / clusters
    if row_variance <= 0 or clusters < 2:
        # With no events there is no telling whether they come in clumps, so assume that they do.
        return EffectiveSize(evenness, evenness)
    variance = float(squares @ (deviations**2 / (1 - 2 * weights + squares.sum())))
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
