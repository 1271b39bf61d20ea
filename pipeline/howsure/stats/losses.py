"""Whether rows were lost more often than chance explains."""

from typing import NamedTuple

import numpy as np
from scipy import special

LEVEL = 0.05
#: Two systems' losses matter only if their shares are this far apart.
SMALLEST_GAP = 0.01


class Loss(NamedTuple):
    lost: int
    #: Lost and kept together.
    total: int

    @property
    def share(self) -> float:
        return self.lost / self.total if self.total else 0.0


def are_unequal(one: Loss, other: Loss) -> bool:
    is_apart = abs(one.share - other.share) >= SMALLEST_GAP - 1e-12
    return is_apart and fisher_p(one, other) < LEVEL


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
