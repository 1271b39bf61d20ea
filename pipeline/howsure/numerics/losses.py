"""Whether rows were lost more often than chance explains."""

from typing import NamedTuple

import numpy as np
from scipy import special

LEVEL = 0.05
#: Two systems' losses matter only if their shares are this far apart.
SMALLEST_GAP = 0.01
#: Among a few runs no test can tell, so a gap this wide counts by itself, from this many rows on.
WIDE_GAP, FEWEST_ROWS = 0.2, 2


class Loss(NamedTuple):
    lost: int
    #: Lost and kept together.
    total: int

    @property
    def share(self) -> float:
        return self.lost / self.total if self.total else 0.0

    @property
    def is_most(self) -> bool:
        return 2 * self.lost > self.total


def are_unequal(one: Loss, other: Loss) -> bool:
    better_off, worse_off = sorted((one, other), key=lambda loss: loss.share)
    gap = round(worse_off.share - better_off.share, 12)
    if gap >= WIDE_GAP and worse_off.lost >= FEWEST_ROWS:
        return True
    return gap >= SMALLEST_GAP and fisher_p(one, other) < LEVEL


def is_surely_over(loss: Loss, share: float) -> bool:
    """By the exact binomial test."""
    return loss.lost > 0 and float(special.betainc(loss.lost, loss.total - loss.lost + 1, share)) < LEVEL


def fisher_p(one: Loss, other: Loss) -> float:
    """Fisher's exact test, two-sided (Fisher 1935): the chance of all tables that are no likelier than this one.

    `scipy.stats` has it too, but importing that would add half to the start-up of any file with a blank in it.
    """
    lost = one.lost + other.lost
    possible = np.arange(max(lost - other.total, 0), min(lost, one.total) + 1)
    cells = (possible, one.total - possible, lost - possible, other.total - lost + possible)
    logarithms = -np.sum([special.gammaln(cell + 1) for cell in cells], axis=0)
    chances = np.exp(logarithms - logarithms.max())
    seen = chances[one.lost - possible[0]]
    return float(chances[chances <= seen * (1 + 1e-7)].sum() / chances.sum())
