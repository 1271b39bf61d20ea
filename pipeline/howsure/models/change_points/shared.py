"""What the benchmarks of a suite have in common at each commit, such as a slow runner. All is on logarithms."""

from typing import NamedTuple

import numpy as np

from howsure.models.change_points.noise import CLIP, Values, robust_sd, running_median, sd_from_neighbours

#: With fewer, one benchmark's own change could pass for the suite's.
FEWEST_SERIES = 3
#: A benchmark's own level is the running median of so many commits.
_LEVEL_WINDOW = 21
#: Taking the shared noise out of a series must leave less than this of its noise, or it is left alone.
_WORTH_IT = 0.9


class Shared(NamedTuple):
    #: For each commit, how far the suite was from its usual level. NaN where too few benchmarks ran.
    course: Values
    #: The same for each series, from the others alone, so that none explains its own noise.
    by_others: Values


def shared_by(series: Values) -> Shared:
    """`series` has a row for each benchmark and a column for each commit, with NaN where it did not run."""
    is_known = ~np.isnan(series)
    is_known &= is_known.sum(axis=0) >= FEWEST_SERIES
    rough, is_shared = np.zeros(series.shape[1]), is_known.any(axis=0)
    from_usual = series - np.nanmedian(series, axis=1)[:, None]
    rough[is_shared] = np.nanmedian(from_usual[:, is_shared], axis=0)
    own, weights = np.zeros(series.shape), np.zeros(series.shape)
    for at, (row, ran) in enumerate(zip(series, is_known, strict=True)):
        if ran.sum() > 1:
            net = row[ran] - rough[ran]
            strays = net - running_median(net, _LEVEL_WINDOW)
            sd = max(robust_sd(strays), sd_from_neighbours(net), 1e-6)
            own[at, ran], weights[at, ran] = strays.clip(-CLIP * sd, CLIP * sd), sd**-2
    # The median is safe from any one benchmark, and a mean of what it leaves is steadier.
    total, weight = (weights * own).sum(axis=0), weights.sum(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        return Shared(rough + total / weight, rough + (total - weights * own) / (weight - weights))


def net_of(values: Values, noise: Values) -> Values | None:
    """A series less its own multiple of the shared noise. None where that hardly steadies it."""
    noise = np.nan_to_num(noise, posinf=0.0, neginf=0.0)
    # From commit to commit, so that a step in the series spoils only one pair.
    moves, shared_moves = np.diff(values), np.diff(noise)
    if not (squares := float(shared_moves @ shared_moves)):
        return None
    # A robust regression through the origin, by a few rounds on clipped residuals.
    multiple = 1.0
    for _ in range(3):
        left = moves - multiple * shared_moves
        reach = CLIP * robust_sd(left)
        multiple += float(left.clip(-reach, reach) @ shared_moves) / squares
    net = values - multiple * noise
    return net if _roughness(net) < _WORTH_IT * _roughness(values) else None


def _roughness(values: Values) -> float:
    """A slow runner in one run of five counts in full, but a few steps do not."""
    moves = np.sort(np.abs(np.diff(values)))
    return float(np.minimum(moves, moves[int(0.9 * (len(moves) - 1))]).mean())
