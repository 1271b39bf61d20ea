"""Order statistics of all the sums of two series' values, without listing them all."""

import math
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from howsure.numerics.series import Integers

_MOST_LISTED = 250_000
_SAMPLED = 40_000


class _Cut(NamedTuple):
    """Parts the sums up to `limit` from the rest."""

    limit: int
    #: How many those are.
    below: int
    #: In each row of the table of sums, the first column past the cut.
    columns: Integers


class PairwiseSums:
    """All u[i] + v[j], or those with i <= j, as exact integers.

    A sum of some rank is found by narrowing two cuts around it, at pivots from a sample of the sums between them
    (after Floyd and Rivest 1975). The sample decides only how soon it is found.
    """

    def __init__(self, one: Integers, other: Integers, is_triangle: bool) -> None:
        self._one = np.sort(one)
        self._other = self._one if is_triangle else np.sort(other)
        self._is_triangle = is_triangle
        self.size = len(one) * (len(one) + 1) // 2 if is_triangle else len(one) * len(other)
        self.span = range(self._one.item(0) + self._other.item(0), self._one.item(-1) + self._other.item(-1) + 1)
        self._found: dict[int, int] = {}

    def count_up_to(self, limit: int) -> int:
        return self._cut(limit).below

    def at_ranks(self, ranks: list[int]) -> list[int]:
        """Ranks count from 1. Those asked for together share the work."""
        wanted = sorted(set(ranks) - self._found.keys())
        if wanted and self.size <= _MOST_LISTED:
            listed = _latest_listed(self)
            self._found |= {rank: listed.item(rank - 1) for rank in wanted}
        elif wanted:
            rows, columns = len(self._one), len(self._other)
            firsts = np.arange(rows) if self._is_triangle else np.zeros(rows, int)
            self._find(
                wanted, _Cut(self.span.start - 1, 0, firsts), _Cut(self.span[-1], self.size, np.full(rows, columns))
            )
        return [self._found[rank] for rank in ranks]

    def listed(self) -> Integers:
        """All of them, sorted."""
        table = self._one[:, None] + self._other
        return np.sort(table[np.tri(len(table), dtype=bool)] if self._is_triangle else table.ravel())

    def _cut(self, limit: int) -> _Cut:
        if not self._is_triangle:
            columns = self._reached(limit, self._one)
            return _Cut(limit, int(columns.sum()), columns)
        # Only these rows start within the limit.
        rows = int(self._one.searchsorted(limit // 2, "right"))
        columns = np.arange(len(self._one))
        columns[:rows] = self._reached(limit, self._one[:rows])
        return _Cut(limit, int(columns[:rows].sum()) - rows * (rows - 1) // 2, columns)

    def _reached(self, limit: int, rows: Integers) -> Integers:
        # The search is much quicker for rising keys.
        return self._other.searchsorted(limit - rows[::-1], "right")[::-1]

    def _find(self, ranks: list[int], low: _Cut, high: _Cut) -> None:
        """Of ranks that lie between the cuts."""
        if high.limit == low.limit + 1:
            self._found |= dict.fromkeys(ranks, high.limit)
        elif high.below - low.below <= _MOST_LISTED:
            listed = np.sort(self._between(low, high))
            self._found |= {rank: int(listed[rank - low.below - 1]) for rank in ranks}
        else:
            cuts = [low, *map(self._cut, self._limits_around(ranks, low, high)), high]
            for lower, upper in pairwise(cuts):
                if inside := [rank for rank in ranks if lower.below < rank <= upper.below]:
                    self._find(inside, lower, upper)

    def _between(self, low: _Cut, high: _Cut) -> Integers:
        lengths = high.columns - low.columns
        columns = np.arange(high.below - low.below) + np.repeat(high.columns - np.cumsum(lengths), lengths)
        return np.repeat(self._one, lengths) + self._other[columns]

    def _sample_between(self, low: _Cut, high: _Cut) -> Integers:
        """Sorted. One from each of many equal stretches of the table."""
        count, ends = high.below - low.below, np.cumsum(high.columns - low.columns)
        shares = (np.arange(_SAMPLED) + np.random.default_rng(0).random(_SAMPLED)) / _SAMPLED
        places = np.minimum((shares * count).astype(np.int64), count - 1)
        rows = np.searchsorted(ends, places, "right")
        return np.sort(self._one[rows] + self._other[high.columns[rows] - ends[rows] + places])

    def _limits_around(self, ranks: list[int], low: _Cut, high: _Cut) -> list[int]:
        """Each pair of limits parts two sampled sums, or sets one apart, so the search advances however many tie."""
        sample, margin = self._sample_between(low, high), math.isqrt(_SAMPLED)
        places = [(rank - low.below) * _SAMPLED // (high.below - low.below) for rank in ranks]
        # Ranks that the sample can hardly tell apart stay together for another round.
        stretches = [(places[0], places[-1])] if places[-1] - places[0] < 2 * margin else [(at, at) for at in places]
        limits = set()
        for first, last in stretches:
            limits |= {int(sample[max(first - margin, 0)]), int(sample[min(last + margin, _SAMPLED - 1)]) - 1}
        return sorted(limits)


# Findings are made one after another, so only the latest lists are worth their memory.
_latest_listed = lru_cache(maxsize=4)(PairwiseSums.listed)
