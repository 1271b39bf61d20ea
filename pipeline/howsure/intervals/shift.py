"""The shift of Hodges and Lehmann (1963), with the interval that inverts Wilcoxon's (1945) rank tests.

Ties count against the claim. The interval is closed, which makes it conservative on tied data.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np

from howsure.intervals.forecast import ForecastFromWidth
from howsure.intervals.method import Estimator
from howsure.numerics.dependence import Dependence
from howsure.numerics.pairwise import PairwiseSums
from howsure.numerics.reference import t_beyond
from howsure.numerics.series import Floats, median
from howsure.results import Step

#: From this many values on, the rank statistic is taken as normal.
_EXACT_BELOW = 50
#: Wild values keep their rank but not their size, so a bound that rests on one is infinite.
_OFF_THE_GRID = 10**18


@lru_cache(maxsize=256)
def _exact_distribution(sizes: tuple[int, ...]) -> Floats:
    """The cumulative null distribution of the signed-rank (one size) or Mann-Whitney (two) statistic."""
    if len(sizes) == 1:
        counts = np.ones(1)
        for rank in range(1, sizes[0] + 1):
            counts = np.pad(counts, (0, rank)) + np.pad(counts, (rank, 0))
        return np.asarray(np.cumsum(counts) / counts.sum())
    # The coefficients of the Gaussian binomial, in Python's integers because they cancel.
    one, other = sorted(sizes)
    ways = [1] + [0] * (one * other)
    for step in range(1, one + 1):
        for total in range(len(ways) - 1, other + step - 1, -1):
            ways[total] -= ways[total - other - step]
        for total in range(step, len(ways)):
            ways[total] += ways[total - step]
    return np.asarray(np.cumsum(np.array(ways, dtype=float)) / float(sum(ways)))


def rank_chance(count: int, sizes: tuple[int, ...], dependence: Dependence | None) -> float:
    """That at most `count` of the pairwise values fall on one side of the true shift."""
    if len(sizes) == 1:
        (n,) = sizes
        total, variance = n * (n + 1) / 2, n * (n + 1) * (2 * n + 1) / 24
    else:
        total, variance = sizes[0] * sizes[1], sizes[0] * sizes[1] * (sum(sizes) + 1) / 12
    if count >= total:
        return 1.0
    if dependence is None and max(sizes) < _EXACT_BELOW:
        return float(_exact_distribution(sizes)[count])
    inflation, df = (dependence.inflation, dependence.df) if dependence else (1.0, math.inf)
    return t_beyond((total / 2 - count - 0.5) / math.sqrt(variance * inflation), df)


@lru_cache(maxsize=1024)
def _critical_rank(total: int, sizes: tuple[int, ...], dependence: Dependence | None, tail: float) -> int:
    return bisect_left(range(total), tail, key=lambda count: rank_chance(count, sizes, dependence))


def shift_width_df(n: float) -> float:
    """A rank interval's width varies like a standard deviation of about half as many values."""
    return max(n - 1, 1) / 2


@lru_cache(maxsize=64)
def fewest_to_bound_shift(series: int, tail: float) -> int:
    return next(n for n in range(2, 10_000) if rank_chance(0, (n,) * series, None) < tail)


class HodgesLehmann(Estimator):
    def __init__(
        self,
        series: tuple[Floats, ...],
        scale: float,
        dependence: Dependence | None,
        back: Callable[[float], float] = float,
    ) -> None:
        """Of one series, the median of the means of its pairs; of two, the median of their differences."""
        # Thirteen digits of the data's scale: values that differ only by rounding become ties.
        self._digits = min(12 - math.floor(math.log10(scale)), 300) if scale else 0
        limit = 2 * _OFF_THE_GRID / 10.0**self._digits
        grids = [np.rint(values.clip(-limit, limit) * 10.0**self._digits).astype(np.int64) for values in series]
        self._is_single = len(series) == 1
        self._sums = PairwiseSums(grids[0] if self._is_single else -grids[0], grids[-1], self._is_single)
        self._sizes, self._dependence, self._back = tuple(map(len, series)), dependence, back
        middles = [(self._sums.size + 1) // 2, self._sums.size // 2 + 1]
        self.value = self._shown(sum(self._sums.at_ranks(middles)) / 2)

    def _shown(self, total: float) -> float:
        if abs(total) >= _OFF_THE_GRID:
            return math.copysign(math.inf, total)
        return self._back(total / 10.0**self._digits / (2 if self._is_single else 1))

    def _chance(self, count: int) -> float:
        return rank_chance(count, self._sizes, self._dependence)

    def _rank(self, tail: float) -> int:
        return _critical_rank(self._sums.size, self._sizes, self._dependence, tail)

    def working(self, tail: float, estimate: str) -> list[Step]:
        what = "means of two values" if self._is_single else "differences between the systems' values"
        numbers = {"m": self._sums.size, "k": self._rank(tail)}
        return [
            Step("Estimate", "shift", f"the median of all {{m}} {what}", numbers, self.value),
            Step(f"Critical rank ({100 * tail:.3g}% in the tail)", "k", "", {}, numbers["k"]),
            Step("Interval", "", "those of rank {k} from each end", numbers, self.bounds(tail)),
        ]

    def bounds(self, tail: float) -> tuple[float, float]:
        rank = self._rank(tail)
        if not rank:
            return -math.inf, math.inf
        low, high = self._sums.at_ranks([rank, self._sums.size + 1 - rank])
        return self._shown(low), self._shown(high)

    def is_a_point(self, tail: float) -> bool:
        # A p-value takes one pass over the data, and the bounds a dozen.
        return self.p_above(math.nextafter(self.value, -math.inf)) < tail and super().is_a_point(tail)

    def p_above(self, threshold: float) -> float:
        span = self._sums.span
        return self._chance(self._sums.count_up_to(span.start + bisect_right(span, threshold, key=self._shown) - 1))

    def p_below(self, threshold: float) -> float:
        span = self._sums.span
        below = self._sums.count_up_to(span.start + bisect_left(span, threshold, key=self._shown) - 1)
        return self._chance(self._sums.size - below)


class Shift(ForecastFromWidth):
    def __init__(self, systems: tuple[Floats, ...], is_paired: bool, dependence: Dependence | None) -> None:
        self._systems, self._is_paired, self._dependence = systems, is_paired, dependence
        self._series = self._analysed(systems)
        self.count = min(map(len, systems))
        test = "signed-rank" if len(self._series) == 1 else "rank-sum"
        self.name, self.formula = f"Hodges-Lehmann, {test}", f"the shifts that Wilcoxon's {test} test does not reject"
        if len(self._series) == 2 and dependence is None and (widening := _unequal_spreads(*self._series)):
            self.name, self._dependence = f"spread-adjusted {self.name}", widening
        self._scale = _scale(systems)
        self.effect = HodgesLehmann(self._series, self._scale, self._dependence)
        self._relative: Estimator | None = None

    @cached_property
    def level(self) -> float:  # type: ignore[override]
        if len(self._systems) == 1:
            return self.effect.value
        return HodgesLehmann(self._systems[:1], self._scale, None).value

    def _analysed(self, systems: tuple[Floats, ...]) -> tuple[Floats, ...]:
        return (systems[1] - systems[0],) if self._is_paired else systems

    def inputs(self) -> dict[str, float]:
        names = ["n"] if len(self._series) == 1 else ["n (baseline)", "n (candidate)"]
        return {name: float(len(values)) for name, values in zip(names, self._series, strict=True)}

    def relative(self, tail: float) -> Estimator | None:
        if self._relative is None and len(self._systems) == 2 and all(values.min() > 0 for values in self._systems):
            logarithms = tuple(np.log(values) for values in self._systems)
            scale = max(_scale(logarithms), 1.0)
            self._relative = HodgesLehmann(
                self._analysed(logarithms), scale, self._dependence, lambda x: math.expm1(min(x, 700))
            )
        return self._relative

    def smallest(self, tail: float, sides: tuple[bool, bool] = (True, True)) -> int:
        return fewest_to_bound_shift(len(self._series), tail)

    def variance_shares(self, tail: float) -> list[tuple[int, float]]:
        return [(len(values), 1 / len(values)) for values in self._series]

    def rough_se(self) -> float:
        return math.sqrt(math.pi / 3 * sum(float(values.var(ddof=1)) / len(values) for values in self._series))

    def width_df(self, growth: float) -> float:
        if self._dependence:
            return self._dependence.scaled(growth).df
        return sum(shift_width_df(len(values) * growth) for values in self._series)


def _scale(systems: tuple[Floats, ...]) -> float:
    """The size of the largest values, unless they dwarf the typical one."""
    sizes = [np.abs(values[values != 0]) for values in systems]
    return max((min(float(size.max()), 100 * median(size)) for size in sizes if len(size)), default=0.0)


def _unequal_spreads(one: Floats, other: Floats) -> Dependence | None:
    """How much too bold the rank-sum test is when the smaller sample is the wider (Brunner and Munzel 2000)."""
    small, large = sorted((one, other), key=len)
    if not 3 <= len(small) <= len(large) * 2 / 3:
        return None
    # Sorted, since a search for rising keys is much quicker.
    small, large = np.sort(small - median(small)), np.sort(large - median(large))
    variance = 0.0
    for own, rest in ((small, large), (large, small)):
        placements = (np.searchsorted(rest, own, "left") + np.searchsorted(rest, own, "right")) / (2 * len(rest))
        variance += float(placements.var(ddof=1)) / len(own)
    inflation = variance * 12 * len(small) * len(large) / (len(small) + len(large) + 1)
    return Dependence(0.0, inflation, len(small) - 1) if inflation > 1 + 2.3 / math.sqrt(len(small)) else None
