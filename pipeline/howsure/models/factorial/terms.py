"""The terms of a model as columns over the settings, and which of them the data can tell apart."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from howsure.numerics.series import Floats, Integers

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
        # Larger interactions are not fitted, but may still be aliases of those that are.
        for term in _terms(settings.shape[1], highest_order((settings.max(axis=0) + 1).tolist())):
            columns = _columns(term, settings)
            if all(self._new_part(column) is None for column in columns.T):
                dropped[term] = columns
            elif len(term) <= order:
                self.kept[term] = self._keep_new(columns)
                self.is_whole &= len(self.kept[term]) == columns.shape[1]
        self.columns: Floats = np.reshape(self._columns, (-1, len(settings))).T
        #: For each term left out, the kept ones that its effect is mixed into. With none, the blocks have it.
        self.aliases = {term: self._carriers(columns) for term, columns in dropped.items()}

    def _new_part(self, column: Floats) -> Floats | None:
        """What the kept columns do not explain of it, at unit length."""
        basis = self._basis[: len(self._columns)]
        new = column - (basis @ (self._information @ column)) @ basis
        size = float(new @ self._information @ new)
        return new / math.sqrt(size) if size > _NEGLIGIBLE else None

    def _keep_new(self, columns: Floats) -> list[int]:
        first = len(self._columns)
        for column in columns.T:
            if (new := self._new_part(column)) is not None:
                self._basis[len(self._columns)] = new
                self._columns.append(column)
        return list(range(first, len(self._columns)))

    def _carriers(self, columns: Floats) -> list[Term]:
        weighted = self.columns.T @ self._information
        loads = np.abs(np.linalg.solve(weighted @ self.columns, weighted @ columns))
        return [term for term, own in self.kept.items() if loads[own].max() > math.sqrt(_NEGLIGIBLE)]

    def positions(self, terms: Sequence[Term]) -> list[int]:
        return [position for term in terms for position in self.kept[term]]
