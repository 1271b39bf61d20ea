"""Where a series might have changed. These cuts are only candidates, and there are too many on purpose."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from howsure.stats.changes.noise import CLIP, Values
from howsure.stats.series import Integers

#: What a cut must save, in variances times the logarithm of the length. It allows for correlated neighbours.
_PENALTY = 1.6
_WINDOW = 5


def candidate_cuts(values: Values, sd: float, alpha: float) -> list[int]:
    """A cut that must be confirmed at a smaller `alpha` has to save more."""
    penalty = _PENALTY * math.log(len(values)) + max(math.log(0.05 / alpha), 0.0)
    return optimal_partition(without_spikes(values, sd) / sd, penalty)


def without_spikes(values: Values, sd: float) -> Values:
    """Clipped to a running median, which follows a step at once and ignores one or two stray values."""
    windows = sliding_window_view(np.pad(values, _WINDOW // 2, mode="reflect"), _WINDOW)
    middle = np.sort(windows, axis=1)[:, _WINDOW // 2]
    return np.clip(values, middle - CLIP * sd, middle + CLIP * sd)


def optimal_partition(values: Values, penalty: float) -> list[int]:
    """The cuts with the least sum of squares plus `penalty` for each (Jackson and others, 2005)."""
    sums = np.concatenate([[0.0], np.cumsum(values - values.mean())])
    edges = _plausible_edges(sums, penalty)
    sums = sums[edges]
    # For the values up to each edge: the most that their levels can explain, and where the last level then starts.
    explained, starts = np.zeros(len(edges)), [0] * len(edges)
    for end in range(1, len(edges)):
        gains = explained[:end] + (sums[end] - sums[:end]) ** 2 / (edges[end] - edges[:end])
        starts[end] = int(gains.argmax())
        explained[end] = gains[starts[end]] - penalty
    cuts = [starts[-1]]
    while cuts[-1]:
        cuts.append(starts[cuts[-1]])
    return [int(edges[cut]) for cut in cuts[-2::-1]]


def _plausible_edges(sums: Values, penalty: float) -> Integers:
    """The two ends, and each place where windows of some width on its two sides come near to paying for a cut."""
    count = len(sums) - 1
    places, widths = np.arange(1, count), 3 ** np.arange(1, int(math.log(count, 3)) + 2)[:, None]
    starts, ends = np.maximum(places - widths, 0), np.minimum(places + widths, count)
    before, after = places - starts, ends - places
    steps = (sums[ends] - sums[places]) / after - (sums[places] - sums[starts]) / before
    savings = steps**2 * before * after / (before + after)
    return np.concatenate([[0], places[savings.max(axis=0) > penalty / 2], [count]])
