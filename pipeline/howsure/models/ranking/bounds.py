"""Intervals for ranks, from comparisons of every pair that hold together (Mogstad et al. 2023)."""

import numpy as np
from numpy.typing import NDArray

from howsure.numerics.series import Integers

#: Row i and column j say whether system i beats system j.
Wins = NDArray[np.bool_]


def rank_bounds(sure_wins: Wins) -> tuple[Integers, Integers]:
    """From one plus the number surely better, to the count less the number surely worse."""
    wins = _without_circles(sure_wins)
    low, high = 1 + wins.sum(axis=0), len(wins) - wins.sum(axis=1)
    unbeaten = np.flatnonzero(low == 1)
    if len(unbeaten) == 1:
        # No other can be first, though one of them may have lost only to a third.
        high[unbeaten] = 1
    return low, high


def _without_circles(wins: Wins) -> Wins:
    """Pairs that share different keys can say that a beats b, b beats c and c beats a. None of that is then sure."""
    reaches = wins.copy()
    for middle in range(len(wins)):
        reaches |= np.outer(reaches[:, middle], reaches[middle])
    return wins & ~reaches.T
