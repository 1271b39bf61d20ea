"""Exact tests of whether rows were lost more often than chance explains."""

from typing import NamedTuple

import numpy as np
from scipy import special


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

    def plus(self, other: "Loss") -> "Loss":
        return Loss(self.lost + other.lost, self.total + other.total)

    def without(self, part: "Loss") -> "Loss":
        return Loss(self.lost - part.lost, self.total - part.total)


def binomial_p(loss: Loss, share: float) -> float:
    """The chance of losing so many or more, if each row is lost with a chance of `share`."""
    if not loss.lost:
        return 1.0
    return float(special.betainc(loss.lost, loss.total - loss.lost + 1, share))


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
    # Tables that are equally likely may differ by a rounding error.
    no_likelier = chances[chances <= seen * (1 + 1e-7)]
    return float(no_likelier.sum() / chances.sum())
