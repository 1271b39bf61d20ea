"""Where a series might have changed. These cuts are only candidates, and there are too many on purpose."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from howsure.models.change_points.noise import CLIP, Values
from howsure.numerics.series import Integers

#: What a cut must save, in variances times the logarithm of the length. It allows for correlated neighbours.
_PENALTY = 1.6
#: The median of five ignores two stray values.
_WINDOW = 5


def candidate_cuts(values: Values, sd: float, alpha: float) -> list[int]:
    """A cut that must be confirmed at a smaller `alpha` has to save more."""
    penalty = _PENALTY * math.log(len(values)) + max(math.log(0.05 / alpha), 0.0)
    return optimal_partition(without_spikes(values, sd) / sd, penalty)


def without_spikes(values: Values, sd: float) -> Values:
    """Clipped to a running median, which follows a step at once and ignores one or two stray values."""
    middle = np.sort(values[_windows(len(values))], axis=1)[:, _WINDOW // 2]
    return values.clip(middle - CLIP * sd, middle + CLIP * sd)


@lru_cache(maxsize=4)
def _windows(count: int) -> Integers:
    """The positions around each value, reflected at the ends. Most series of a history have one length."""
    return np.lib.stride_tricks.sliding_window_view(np.pad(np.arange(count), _WINDOW // 2, "reflect"), _WINDOW).copy()


def optimal_partition(values: Values, penalty: float) -> list[int]:
    """The cuts with the least sum of squares plus `penalty` for each (Jackson and others, 2005).

    We depart from that by trying only the plausible edges, which is quicker and misses the true least in about 5% of
    series. The cuts are only candidates, and each is moved and tested afterwards.
    """
    sums = np.concatenate([[0.0], np.cumsum(values - values.mean())])
    edges = _plausible_edges(sums, penalty)
    sums, places = sums[edges], edges.astype(float)
    # For the values up to each edge: the most that their levels can explain, and where the last level then starts.
    explained, starts = np.zeros(len(edges)), [0] * len(edges)
    for end in range(1, len(edges)):
        gains = explained[:end] + (sums[end] - sums[:end]) ** 2 / (places[end] - places[:end])
        starts[end] = int(gains.argmax())
        explained[end] = gains[starts[end]] - penalty
    cuts = [starts[-1]]
    while cuts[-1]:
        cuts.append(starts[cuts[-1]])
    return [int(edges[cut]) for cut in cuts[-2::-1]]


def _plausible_edges(sums: Values, penalty: float) -> Integers:
    """The two ends, and each place where windows of some width on its two sides come near to paying for a cut."""
    count = len(sums) - 1
    starts, ends, before, after = _flanks(count)
    steps = (sums[ends] - sums[1:-1]) / after - (sums[1:-1] - sums[starts]) / before
    savings = steps**2 * before * after / (before + after)
    is_plausible = savings.max(axis=0) > penalty / 2
    return np.concatenate([[0], 1 + np.flatnonzero(is_plausible), [count]])


class _Flanks(NamedTuple):
    """The windows on the two sides of a cut: a row for each width, and a column for each place."""

    starts: Integers
    ends: Integers
    before: Values
    after: Values


@lru_cache(maxsize=4)
def _flanks(count: int) -> _Flanks:
    places = np.arange(1, count)
    # 3, 9, 27 and so on, until one spans the series.
    widths = 3 ** np.arange(1, int(math.log(count, 3)) + 2)[:, None]
    starts, ends = np.maximum(places - widths, 0), np.minimum(places + widths, count)
    return _Flanks(starts, ends, (places - starts).astype(float), (ends - places).astype(float))
