"""Whether a cut is more than noise, allowing for the search that found it."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from howsure.models.change_points.noise import Noise, Values, normal_scores
from howsure.numerics.series import median

#: Fewer commits at a new level could be a spike.
FEWEST_AT_LEVEL = 3
#: Noise is taken to have tails as heavy as Student's t with these degrees of freedom, or as its own if heavier.
TAIL_DF = 4
#: The part of the error rate that the test by ranks gets. The test by distance gets the rest.
_RANKS_SHARE = 0.8
#: The test by distance looks at no more commits than this.
_MOST_DISTANT = 8
#: Scales the allowance for trying every cut. It was set by simulation; see benchmarks/history.py.
_LOOKS = 0.45


class Sides(NamedTuple):
    """The two levels that meet at a cut. Each runs outwards from it."""

    shorter: Values
    longer: Values
    #: In how many places a level like the shorter could have been found: 1 if it ends the series.
    places: float


def sides_of(values: Values, start: int, cut: int, end: int) -> Sides:
    before, after = values[start:cut][::-1], values[cut:end]
    if len(after) <= len(before):
        return Sides(after, before, 1 if end == len(values) else len(values))
    return Sides(before, after, 1 if start == 0 else len(values))


def p_value(sides: Sides, noise: Noise) -> float:
    """About the chance that a series with no change has so strong a cut anywhere."""
    if len(sides.shorter) < FEWEST_AT_LEVEL:
        return math.inf
    return min(_by_ranks(sides, noise), _by_distance(sides, noise))


def is_confirmed(sides: Sides, noise: Noise, alpha: float) -> bool:
    """Whether `p_value` is below `alpha`. The slower test is run only if the other fails."""
    return _by_ranks(sides, noise) < alpha or _by_distance(sides, noise) < alpha


def _by_ranks(sides: Sides, noise: Noise) -> float:
    """It finds a small step between long levels."""
    scores = normal_scores(np.concatenate([sides.shorter, sides.longer]))
    few, count = len(sides.shorter), len(scores)
    # Of the sum of so few scores, drawn without replacement.
    variance = float(scores @ scores) / (count - 1) * few * (count - few) / count
    variance *= noise.inflation_of(few)
    z = abs(float(scores[:few].sum())) / math.sqrt(variance) if variance else 0.0
    # The largest z over all cuts has a tail that grows like z² log n (James, James and Siegmund, 1987).
    looks = 1 + _LOOKS * z**2 * math.log(count / FEWEST_AT_LEVEL)
    # A level in the middle of a series could also have ended elsewhere.
    other_ends = max(1.0, 4 * sides.places / few)
    return 2 * float(special.ndtr(-z)) * looks * other_ends / _RANKS_SHARE


def _by_distance(sides: Sides, noise: Noise) -> float:
    """It finds a large step that is only a few commits old, of which ranks can say no more than that it is on top."""
    offsets = sides.shorter[:_MOST_DISTANT] - median(sides.longer)
    direction = math.copysign(1.0, median(offsets))
    # What each commit adds to the echo of its neighbour, farthest first. A spike adds nothing after the first.
    echoes = noise.correlation * np.concatenate([[0.0], offsets[:-1]])
    surprises = np.sort(direction * (offsets - echoes))[::-1]
    distances = surprises[FEWEST_AT_LEVEL - 1 :]
    sd = max(noise.sd_of(sides.shorter), noise.sd_of(sides.longer))
    chances = np.maximum(_assumed_tail(distances, sd, len(sides.longer)), _seen_tail(distances, direction, noise))
    # The chance that at least three, at least four and so on would be so far out.
    as_many = special.bdtrc(np.arange(FEWEST_AT_LEVEL - 1, len(offsets)), len(offsets), chances)
    # Either direction, each of those counts, each length of the level, and each place for it.
    looks = 2 * len(distances) * len(sides.shorter) * sides.places
    return float(as_many.min()) * looks / (1 - _RANKS_SHARE)


def _assumed_tail(distances: Values, sd: float, count: int) -> Values:
    if not sd:
        return np.where(distances > 0, 0.0, 1.0)
    # A spread from few commits may be too small.
    tail: Values = special.stdtr(TAIL_DF, -distances / (sd * (1 + 4 / count)))
    return tail


def _seen_tail(distances: Values, direction: float, noise: Noise) -> Values:
    """The share of all commits that strayed as far from their own level."""
    strays = noise.residuals if direction > 0 else -noise.residuals[::-1]
    return 1 - strays.searchsorted(distances) / len(strays)
