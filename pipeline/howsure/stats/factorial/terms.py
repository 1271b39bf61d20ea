"""The terms of a model as columns over the settings, and which of them the data can tell apart."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from howsure.stats.series import Floats, Integers

#: The positions of the factors that a term is made of.
Term = tuple[int, ...]
MOST_TERMS, MOST_COLUMNS = 128, 2048
_NEGLIGIBLE = 1e-8


def highest_order(sizes: Sequence[int]) -> int:
    """The most factors in an interaction that keep the model within its limits. `sizes` count the levels."""
    terms = columns = 0
    for order in range(1, len(sizes) + 1):
        terms += math.comb(len(sizes), order)
        columns += sum(math.prod(size - 1 for size in own) for own in combinations(sizes, order))
        if terms > MOST_TERMS or columns > MOST_COLUMNS:
            return max(order - 1, 1)
    return len(sizes)


def _terms(factors: int, order: int) -> Iterator[Term]:
    for size in range(1, order + 1):
        yield from combinations(range(factors), size)


def _columns(term: Term, settings: Integers) -> Floats:
    """Each factor's columns sum to zero over its levels. With two levels, low is -1 and high is +1."""
    product = np.ones((len(settings), 1))
    for levels in settings.T[list(term)]:
        others = int(levels.max())
        coded = np.vstack([-np.ones(others), np.eye(others)])[levels]
        product = (product[:, :, None] * coded[:, None, :]).reshape(len(settings), -1)
    return product


class Design:
    """Takes terms simplest first, and keeps the columns that say something new.

    `settings` has a row of levels for each setting. `information` is what the data holds on their differences.
    """

    def __init__(self, settings: Integers, information: Floats, order: int) -> None:
        self.settings, self._information = settings, information / max(information.max(), 1.0)
        #: Each kept term's positions among the columns.
        self.kept: dict[Term, list[int]] = {}
        #: False where empty cells leave only part of some term.
        self.is_whole = True
        #: Orthonormal under the information, so that they span what is already explained.
        self._basis = np.zeros((len(settings), len(settings)))
        self._columns: list[Floats] = []
        dropped = {}
        for term in _terms(settings.shape[1], order):
            columns = _columns(term, settings)
            if positions := self._keep_new(columns):
                self.kept[term] = positions
                self.is_whole &= len(positions) == columns.shape[1]
            else:
                dropped[term] = columns
        self.columns: Floats = np.reshape(self._columns, (-1, len(settings))).T
        #: For each term left out, the kept ones that its effect is mixed into. With none, the blocks have it.
        self.aliases = {term: self._carriers(columns) for term, columns in dropped.items()}

    def _keep_new(self, columns: Floats) -> list[int]:
        first = len(self._columns)
        for column in columns.T:
            basis = self._basis[: len(self._columns)]
            new = column - (basis @ (self._information @ column)) @ basis
            if (size := float(new @ self._information @ new)) > _NEGLIGIBLE:
                self._basis[len(self._columns)] = new / math.sqrt(size)
                self._columns.append(column)
        return list(range(first, len(self._columns)))

    def _carriers(self, columns: Floats) -> list[Term]:
        weighted = self.columns.T @ self._information
        loads = np.abs(np.linalg.solve(weighted @ self.columns, weighted @ columns))
        return [term for term, own in self.kept.items() if loads[own].max() > math.sqrt(_NEGLIGIBLE)]

    def positions(self, terms: Sequence[Term]) -> list[int]:
        return [position for term in terms for position in self.kept[term]]
