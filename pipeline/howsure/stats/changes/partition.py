"""Where a series might have changed. These cuts are only candidates, and there are too many on purpose."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from howsure.stats.changes.noise import CLIP, Values

#: What a cut must save, in variances times the logarithm of the length. It allows for correlated neighbours.
_PENALTY = 1.6
_WINDOW = 5


def candidate_cuts(values: Values, sd: float) -> list[int]:
    clipped = without_spikes(values, sd)
    return optimal_partition(clipped / sd, _PENALTY * math.log(len(values)))


def without_spikes(values: Values, sd: float) -> Values:
    """Clipped to a running median, which follows a step at once and ignores one or two stray values."""
    windows = sliding_window_view(np.pad(values, _WINDOW // 2, mode="reflect"), _WINDOW)
    middle = np.sort(windows, axis=1)[:, _WINDOW // 2]
    return np.clip(values, middle - CLIP * sd, middle + CLIP * sd)


def optimal_partition(values: Values, penalty: float) -> list[int]:
    """The cuts with the least sum of squares plus `penalty` for each (Jackson and others, 2005)."""
    count = len(values)
    sums = np.concatenate([[0.0], np.cumsum(values - values.mean())])
    lengths = np.arange(count, 0, -1.0)
    # For the first so many values: the most that their levels can explain, and where the last level then starts.
    explained, starts = np.zeros(count + 1), [0] * (count + 1)
    for end in range(1, count + 1):
        gains = explained[:end] + (sums[end] - sums[:end]) ** 2 / lengths[-end:]
        starts[end] = int(gains.argmax())
        explained[end] = gains[starts[end]] - penalty
    cuts = [starts[count]]
    while cuts[-1]:
        cuts.append(starts[cuts[-1]])
    return cuts[-2::-1]
