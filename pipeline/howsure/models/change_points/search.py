"""Every lasting change in one series: propose cuts, then drop the weakest until all the rest are confirmed."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from howsure.models.change_points import evidence
from howsure.models.change_points.location import Location, is_gradual, locate
from howsure.models.change_points.noise import Noise, Values, noise_around, sd_from_neighbours
from howsure.models.change_points.partition import candidate_cuts
from howsure.numerics.series import median

#: A shorter series does not show what its noise is like.
FEWEST_COMMITS = 10
#: A series that leaves its level and is back sooner than this had a spike.
SHORTEST_EXCURSION = 5


class ChangePoint(NamedTuple):
    location: Location
    #: For its own series, before any allowance for the others.
    p_value: float
    is_gradual: bool = False


class ChangePoints(NamedTuple):
    steps: list[ChangePoint]
    noise: Noise


def find_steps(values: Values, alpha: float, confidence: float = 0.95) -> ChangePoints:
    """A series with no change has a chance of about `alpha` of getting one. `confidence` is that of the locations."""
    cuts = _candidates(values, alpha) if len(values) >= FEWEST_COMMITS else []
    while True:
        noise = noise_around(np.split(values, cuts))
        edges = _relocated(values, [0, *cuts, len(values)], noise)
        p_values = _p_values(values, edges, noise)
        if max(p_values, default=0.0) < alpha:
            steps = [_step(values, edges[at : at + 3], noise, p, confidence) for at, p in enumerate(p_values)]
            return ChangePoints(steps, noise)
        cuts = _without_weakest(edges[1:-1], p_values, alpha)


def exact_steps(values: Values) -> ChangePoints:
    """With no noise every new value is a change, unless the old one is soon back."""
    cuts, at = [], 1
    while at < len(values):
        returns = np.flatnonzero(values[at : at + SHORTEST_EXCURSION] == values[at - 1])
        if len(returns):
            at += int(returns[0])
        else:
            cuts.append(at)
        at += 1
    return ChangePoints(
        [ChangePoint(Location(cut, cut, cut), 0.0) for cut in cuts], Noise(0.0, 0.0, np.zeros(len(values)))
    )


def _candidates(values: Values, alpha: float) -> list[int]:
    sd = sd_from_neighbours(values)
    if sd > 1e-6 * np.ptp(values):
        return candidate_cuts(values, sd, alpha)
    # Next to no noise, so there is nothing to scale a penalty by.
    return [step.location.at for step in exact_steps(values).steps]


def _relocated(values: Values, edges: list[int], noise: Noise) -> list[int]:
    moved = list(edges)
    for at in range(1, len(edges) - 1):
        start, cut, end = moved[at - 1 : at + 2]
        moved[at] = start + locate(values[start:end], cut - start, noise).at
    return moved


def _p_values(values: Values, edges: list[int], noise: Noise) -> list[float]:
    """One for each cut. It is infinite beside a level that does not last."""
    levels = [values[start:end] for start, end in pairwise(edges)]
    fleeting = [_is_fleeting(levels, at) for at in range(len(levels))]
    p_values = []
    for at in range(len(edges) - 2):
        if fleeting[at] or fleeting[at + 1]:
            p_values.append(math.inf)
        else:
            start, cut, end = edges[at : at + 3]
            p_values.append(evidence.p_value(evidence.sides_of(values, start, cut, end), noise))
    return p_values


def _is_fleeting(levels: list[Values], at: int) -> bool:
    """A short level counts only as the newest, or as a stair between two others."""
    if len(levels[at]) >= SHORTEST_EXCURSION or at == len(levels) - 1:
        return False
    if at == 0:
        return True
    before, own, after = map(median, levels[at - 1 : at + 2])
    return (own - before) * (after - own) <= 0


def _without_weakest(cuts: list[int], p_values: list[float], alpha: float) -> list[int]:
    """A cut that is weaker than its neighbours goes. They stay for now, since their levels then grow."""
    around = [0.0, *p_values, 0.0]
    return [cut for at, cut in enumerate(cuts) if not _is_weakest(around[at], around[at + 1], around[at + 2], alpha)]


def _is_weakest(before: float, own: float, after: float, alpha: float) -> bool:
    return own >= alpha and own > before and own >= after


def _step(values: Values, edges: list[int], noise: Noise, p_value: float, confidence: float) -> ChangePoint:
    start, cut, end = edges
    if noise.sd and is_gradual(values[start:end], cut - start, noise):
        return ChangePoint(Location(cut, start + 1, end - 1), p_value, is_gradual=True)
    _, earliest, latest = locate(values[start:end], cut - start, noise, confidence)
    return ChangePoint(Location(cut, min(start + earliest, cut), max(start + latest, cut)), p_value)
