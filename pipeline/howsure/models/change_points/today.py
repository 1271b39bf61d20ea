"""How far a series is today from where it was, where no one step accounts for that.

The search for steps needs three commits at one level, and steady noise around it. These look without it: at stairs,
at a creep, and at the newest commits.
"""

import math
from typing import NamedTuple

import numpy as np

from howsure.models.change_points import sizes
from howsure.models.change_points.evidence import FEWEST_AT_LEVEL, TAIL_DF
from howsure.models.change_points.noise import (
    CLIP,
    Noise,
    Values,
    noise_around,
    robust_sd,
    running_median,
    sd_from_neighbours,
)
from howsure.numerics.reference import t_critical
from howsure.numerics.series import median

#: A shorter departure may be a spike.
FEWEST_LASTING = 5
#: Trying each start among the recent commits is worth about so many independent tests.
_LOOKS = 3
#: The level at a commit is the median of so many, up to it.
_BEFORE = 5
#: A departure that lasts under half of this is a spike.
_SPIKE_WINDOW = 11
#: One value is beyond the earlier spikes at this many times the largest. Two in a row need only pass it.
_BEYOND_SPIKES = 2
#: A line is fitted to this many times the recent commits.
_CREEP_SPAN = 3


class Move(NamedTuple):
    """From a level to today's, which lies between `low` and `high`."""

    before: float
    today: float
    low: float
    high: float


def _local_sd(values: Values) -> float:
    """Neither a step nor a steady climb adds to it."""
    return sd_from_neighbours(values - median(np.diff(values)) * np.arange(len(values)))


def _spikes(values: Values) -> Values:
    """How far each value strayed from its neighbours, either way, once any steady climb is taken out."""
    flat = values - median(np.diff(values)) * np.arange(len(values)) if len(values) > _SPIKE_WINDOW else values
    return np.abs(flat - running_median(flat, _SPIKE_WINDOW))


def by_newest_three(values: Values, first: int, last_step: int, alpha: float) -> Move:
    """Since the commit before `first`. Even the mildest of them must be farther out than noise would put three.

    `last_step` is where that commit's level began.
    """
    before, newest = median(values[max(first - _BEFORE, last_step) :][:_BEFORE]), values[-FEWEST_AT_LEVEL:]
    # Neighbours resemble each other, so three count as two.
    chance = math.sqrt(alpha) / 2
    assumed = t_critical(chance, TAIL_DF) * _local_sd(values)
    seen = float(np.quantile(_spikes(values[:first]), 1 - chance))
    reach = max(assumed, seen)
    return Move(before, median(newest), float(newest.min()) - reach, float(newest.max()) + reach)


def by_recent_level(level: Values, recent: int, noise: Noise, alpha: float, tail: float) -> Move | None:
    """Of the newest commits against the rest of their level. The search pays for trying every cut; this tries few.

    That they differ is held to `alpha`, and each bound to `tail`.
    """
    splits = []
    for count in range(FEWEST_LASTING, min(recent, len(level) // 2) + 1):
        old, new = level[:-count], level[-count:]
        sd = max(noise.sd_of(old), noise.sd_of(level[-_CREEP_SPAN * recent : -count]))
        before = sizes.level_of(old, sd, noise)
        splits.append((before.value, sizes.difference(before, sizes.level_of(new, sd, noise))))
    if not splits or not all(shift.se for _, shift in splits):
        return None
    start, shift = max(splits, key=lambda split: abs(split[1].value) / split[1].se)
    if abs(shift.value) < t_critical(alpha / _LOOKS, shift.df) * shift.se:
        return None
    low, high = shift.bounds(tail)
    return Move(start, start + shift.value, start + low, start + high)


def by_creep(values: Values, recent: int, alpha: float) -> Move | None:
    """Over the recent commits, along a line through more of them. None if a step fits better, or the climb is over."""
    stretch = values[-_CREEP_SPAN * recent :]
    if len(stretch) < recent + _BEFORE:
        return None
    positions = np.arange(len(stretch), dtype=np.float64) - (len(stretch) - 1) / 2
    stretch = _without_spikes(stretch, positions)
    slope = float(stretch @ positions / (positions @ positions))
    if slope**2 * float(positions @ positions) <= _best_step(stretch):
        return None
    left = stretch - slope * positions
    noise = noise_around([left])
    sd = float(left.std(ddof=2))
    se = sd * math.sqrt(noise.inflation / float(positions @ positions))
    # A climb that is over has left the newest values below the line.
    shortfall = float(left[-_BEFORE:].mean() - left[-recent - _BEFORE : -recent].mean())
    se_of_shortfall = sd * math.sqrt(2 / _BEFORE)
    if abs(shortfall) > 2 * se_of_shortfall and shortfall * slope < 0:
        return None
    today = float(stretch.mean()) + slope * float(positions[-1])
    reach = recent * se * t_critical(alpha, len(stretch) - 2)
    return Move(today - slope * recent, today, today - reach, today + reach)


def _without_spikes(stretch: Values, positions: Values) -> Values:
    half = len(stretch) // 2
    line = positions * median(stretch[-half:] - stretch[:half]) / (len(stretch) - half)
    line += median(stretch - line)
    reach = CLIP * robust_sd(stretch - line)
    return np.asarray(stretch.clip(line - reach, line + reach))


def _best_step(values: Values) -> float:
    """The sum of squares that it explains."""
    sums, before = np.cumsum(values - values.mean())[:-1], np.arange(1, len(values))
    return float((sums**2 * (1 / before + 1 / (len(values) - before))).max())


def beyond_spikes(values: Values, alpha: float) -> Move | None:
    """To the newest value, if nothing in the series' past explains it, or it and the one before."""
    past, newest = values[:-2], values[-2:]
    before = median(past[-_BEFORE:])
    largest, by_chance = float(_spikes(past).max()), t_critical(alpha, TAIL_DF) * _local_sd(past)
    gaps = (newest - before) * math.copysign(1, newest[-1] - before)
    is_beyond = gaps[-1] > max(_BEYOND_SPIKES * largest, by_chance) or gaps.min() > max(largest, by_chance)
    today = float(newest[-1])
    return Move(before, today, low=today, high=today) if is_beyond else None
