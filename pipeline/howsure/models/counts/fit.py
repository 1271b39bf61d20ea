"""Pearson's (1900) test of counts against expected shares. Small counts get an exact or a simulated p-value."""

import math
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import chain, combinations
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from howsure.models.counts.curve import CorrectedChiSquare, curve_holds
from howsure.numerics.series import Floats

Reference = Literal["chi-square", "exact", "simulated", "corrected"]

#: By the number of labels, the least expected count at which the chi-square curve keeps a 5% test under 5.5%.
#: With few labels the statistic takes few values, so the curve needs more.
_AMPLE_COUNTS, _USUALLY_AMPLE = {2: 300, 3: 50, 4: 30}, 20
#: With more possible tables than this, they are simulated instead of listed.
_MOST_OUTCOMES = 50_000
#: A cell is one label's count in one simulated table.
_USUAL_CELLS, _MOST_CELLS, _MOST_CELLS_IN_ALL = 1_000_000, 50_000_000, 100_000_000
_FEWEST_DRAWS, _MOST_DRAWS = 10_000, 50_000
#: So many simulated tables should lie beyond the critical value.
_DRAWS_IN_TAIL = 50
#: Equal statistics may differ by this much once they are added up in another order.
_TIE = 1e-10
#: Two sizes may share a simulation if they, or their tails, differ by no more than this.
_ALIKE = 0.1


class PearsonTest(NamedTuple):
    statistic: float
    p_value: float
    reference: Reference
    #: The p-value of the most lopsided counts that there could have been.
    least_p: float


class ShortCuts(NamedTuple):
    """For a study whose groups have too many sizes to simulate each."""

    #: The sizes that a corrected curve serves.
    curved: frozenset[int]
    #: For each other size, one a little smaller whose simulation it shares.
    borrowed_sizes: Mapping[int, int]


_NO_SHORT_CUTS = ShortCuts(frozenset(), {})


class _Null(NamedTuple):
    """The statistic's values in rising order, if the shares are as expected."""

    statistics: Floats
    #: The chance of each or a larger one. A last entry is for a statistic beyond them all.
    tails: Floats

    def p_value(self, statistic: float) -> float:
        return min(float(self.tails[np.searchsorted(self.statistics, statistic * (1 - _TIE))]), 1.0)


def _pearson(counts: Floats, expected: Floats) -> Floats:
    return np.asarray(((counts - expected) ** 2 / expected).sum(axis=-1))


def pearson_test(
    counts: Floats,
    shares: Floats,
    alpha: float,
    seed: int = 0,
    design_effect: float = 1.0,
    is_textbook: bool = False,
    short_cuts: ShortCuts = _NO_SHORT_CUTS,
) -> PearsonTest:
    """`design_effect` is how many of the counted are worth one independent one (Rao and Scott 1981)."""
    statistic = float(_pearson(counts, counts.sum() * shares))
    n, labels = effective_count(counts, design_effect), len(shares)
    judged = statistic / design_effect
    # The statistic if all had the rarest label.
    largest = n * (1 / shares.min() - 1)
    reference = "chi-square" if is_textbook else _reference(n, shares, alpha)
    if reference == "chi-square":
        p_value, least_p = special.chdtrc(labels - 1, [judged, largest]).tolist()
        return PearsonTest(statistic, p_value, reference, least_p)
    in_order = tuple(sorted(shares.tolist()))
    null: _Null | CorrectedChiSquare
    if reference == "exact":
        null = _enumerated(n, in_order)
    elif n in short_cuts.curved:
        reference, null = "corrected", CorrectedChiSquare(n, shares)
    else:
        null = _simulated(short_cuts.borrowed_sizes.get(n, n), in_order, _draws(labels, alpha), seed)
    return PearsonTest(statistic, null.p_value(min(judged, largest)), reference, null.p_value(largest))


def effective_count(counts: Floats, design_effect: float) -> int:
    return max(round(counts.sum() / design_effect), 1)


def short_cuts_for(sizes: Iterable[int], shares: Floats, alpha: float) -> ShortCuts:
    simulated = {n for n in set(sizes) if _reference(n, shares, alpha) == "simulated"}
    if len(simulated) * _draws(len(shares), alpha) * len(shares) <= _MOST_CELLS_IN_ALL:
        return _NO_SHORT_CUTS
    curved = frozenset(n for n in simulated if curve_holds(n, shares, alpha))
    return ShortCuts(curved, _borrowed_sizes(sorted(simulated - curved), shares))


def _borrowed_sizes(sizes: list[int], shares: Floats) -> dict[int, int]:
    """The statistic's distribution changes slowly with the size, and a smaller size gives it the longer tail."""
    borrowed, smaller = {}, min(sizes, default=0)
    for n in sizes:
        # The tail depends on one over the least expected count.
        tail_gap = (1 / smaller - 1 / n) / shares.min()
        is_alike = n <= (1 + _ALIKE) * smaller or (n <= 2 * smaller and tail_gap <= _ALIKE)
        if not is_alike:
            smaller = n
        borrowed[n] = smaller
    return borrowed


def _reference(n: int, shares: Floats, alpha: float) -> Reference:
    labels = len(shares)
    if n * shares.min() >= _ample_count(labels, alpha):
        return "chi-square"
    return "exact" if math.comb(n + labels - 1, labels - 1) <= _MOST_OUTCOMES else "simulated"


def _ample_count(labels: int, alpha: float) -> float:
    """The curve is less accurate further out: it needs 4 times the count at 0.5% as at 5%, and 9 times at 0.05%."""
    return _AMPLE_COUNTS.get(labels, _USUALLY_AMPLE) * max(math.log10(0.5 / alpha), 1) ** 2


def _draws(labels: int, alpha: float) -> int:
    usual = min(max(_USUAL_CELLS // labels, _FEWEST_DRAWS), _MOST_DRAWS)
    for_the_tail = math.ceil(_DRAWS_IN_TAIL / alpha)
    affordable = _MOST_CELLS // max(labels, 10)
    return min(max(usual, for_the_tail), affordable)


@lru_cache(maxsize=16)
def _enumerated(n: int, shares: tuple[float, ...]) -> _Null:
    """Each way of putting dividers among n items is one table of counts."""
    dividers = len(shares) - 1
    places = np.fromiter(chain.from_iterable(combinations(range(n + dividers), dividers)), float)
    tables = np.diff(places.reshape(-1, dividers), prepend=-1, append=n + dividers) - 1
    # The multinomial: n! × Π share^count / count!
    by_label = tables * np.log(shares) - special.gammaln(tables + 1)
    chances = np.exp(special.gammaln(n + 1) + by_label.sum(axis=1))
    statistics = _pearson(tables, n * np.array(shares))
    order = np.argsort(statistics, kind="stable")
    tails = np.cumsum(chances[order][::-1])[::-1]
    return _Null(statistics[order], np.append(tails, 0.0))


@lru_cache(maxsize=48)
def _simulated(n: int, shares: tuple[float, ...], draws: int, seed: int) -> _Null:
    """The observed table counts as one more draw, so that no p-value is zero."""
    generator, batch, expected = np.random.default_rng(seed), _USUAL_CELLS // len(shares), n * np.array(shares)
    batches = (generator.multinomial(n, shares, min(batch, draws - done)) for done in range(0, draws, batch))
    statistics = np.concatenate([_pearson(tables.astype(float), expected) for tables in batches])
    return _Null(np.sort(statistics), np.arange(draws + 1, 0, -1) / (draws + 1))
