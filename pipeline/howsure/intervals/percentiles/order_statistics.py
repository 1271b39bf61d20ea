"""One system's percentile, bounded by two of its sorted values."""

import math
from bisect import bisect_left
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np
from scipy import special

from howsure.intervals.binomial import BetaMixture
from howsure.intervals.method import Estimator
from howsure.numerics.clusters import cluster_df, share_and_size
from howsure.numerics.dependence import Dependence
from howsure.numerics.reference import Anytime, t_beyond, z_critical
from howsure.numerics.samples import Sample
from howsure.numerics.series import Floats
from howsure.results import Step


def normal_sd_of_percentile(quantile: float) -> float:
    """sqrt(n) × the standard error of a percentile of a standard normal."""
    return math.sqrt(2 * math.pi * quantile * (1 - quantile)) * math.exp(z_critical(quantile) ** 2 / 2)


def fewest_to_bound(quantile: float, tail: float, sides: tuple[bool, bool]) -> int:
    """The n at which the smallest (largest) value is a lower (upper) bound."""
    chances = [chance for chance, wanted in zip((1 - quantile, quantile), sides, strict=True) if wanted]
    return max(math.floor(math.log(tail) / math.log(chance)) + 1 for chance in chances)


def width_df(quantile: float, n: float) -> float:
    """A 95% interval spans about 4 √(n q (1 - q)) gaps between neighbouring values, each roughly exponential."""
    return 2 * math.sqrt(n * quantile * (1 - quantile))


def order_statistic_power(quantile: float, sd: float, n: int, gap: float, side: int, tail: float) -> float:
    """The chance that a bound clears a threshold `gap` short of the true percentile of normal values."""
    share = quantile if side > 0 else 1 - quantile
    allowed = bisect_left(range(n), tail, key=lambda count: special.betaincc(count + 1, n - count, share))
    against = special.ndtr(special.ndtri(share) - gap / sd)
    return float(special.betaincc(allowed, n - allowed + 1, against)) if allowed else 0.0


class SignTest(NamedTuple):
    """Of how many trials fall on the side of a percentile that holds `share` of all values."""

    share: float
    trials: int
    units: int
    df: float
    #: None for a test that is made once.
    anytime: Anytime | None = None

    def chance(self, count: int) -> float:
        """That at most `count` do.

        At any time, it is by a beta-binomial mixture. An effective n is only an estimate, so with one the count is
        judged on the boundary for t, as a proportion is.
        """
        share, trials, units, df, anytime = self
        if count >= trials:
            return 1.0
        if anytime and df == math.inf:
            return BetaMixture(count / trials, trials, anytime).p_below(share)
        exact = float(special.betaincc(count + 1, trials - count, share))
        if df == math.inf:
            return exact
        statistic = z_critical(max(exact, 1e-300))
        # A cluster arrives all at once, so it is one step of the boundary.
        return anytime.beyond(statistic, df, min(units, trials)) if anytime else t_beyond(statistic, df)


# Groups of one size ask the same questions, and so does each step of the search for a p-value.
_chance = lru_cache(maxsize=1 << 15)(SignTest.chance)


@lru_cache(maxsize=1 << 13)
def _critical_count(test: SignTest, tail: float) -> int:
    return bisect_left(range(test.trials), tail, key=partial(_chance, test))


@lru_cache(maxsize=1 << 13)
def _fractional_count(test: SignTest, tail: float) -> float:
    """The critical count, and the share of a step past it at which the chance is just `tail`; 0 if there is none."""
    count = _critical_count(test, tail)
    if not count:
        return 0.0
    outer, inner = _chance(test, count - 1), _chance(test, count)
    return count + (tail - outer) / (inner - outer)


@lru_cache(maxsize=1024)
def _fewest_units(today: SignTest, evenness: float | None, tail: float) -> int:
    """That bound one side. `evenness` is that of the clusters, if there are any."""
    trials_per_unit = today.trials / today.units

    def is_enough(n: int) -> bool:
        df = today.df if evenness is None else cluster_df(n, evenness)
        trials = max(int(n * trials_per_unit + 1e-9), 1)
        return _chance(SignTest(today.share, trials, n, df, today.anytime), 0) < tail

    return 2 + bisect_left(range(2, max(today.units, 2) << 30), True, key=is_enough)


class Ranks:
    """Where the bounds lie among so many sorted values, whatever those are. Systems of one size share it."""

    def __init__(self, tests: tuple[SignTest, SignTest], rows: int, position: float) -> None:
        self._tests, self._rows, self._position = tests, rows, position
        #: Only a larger tail has a bound below, and above.
        self.least_tails = _chance(tests[0], 0), _chance(tests[1], 0)

    def _to_bound(self, test: SignTest, from_end: float, tail: float) -> float:
        order = _fractional_count(test, tail)
        if not order:
            return from_end
        rank = order * (self._rows + 1) / (test.trials + 1)
        return min(max(from_end - (rank - 1), 0.0), from_end)

    def to_bounds(self, tail: float) -> tuple[float, float]:
        """From the estimate down and up, with the fraction of a rank at which the chance is just `tail`.

        Where there is no bound, they reach the last value.
        """
        (below, above), position = self._tests, self._position
        return self._to_bound(below, position, tail), self._to_bound(above, self._rows - 1 - position, tail)


_shared_ranks = lru_cache(maxsize=1024)(Ranks)
ranks_to_bounds = lru_cache(maxsize=1 << 13)(Ranks.to_bounds)


class OrderStatistics(Estimator):
    """The count of values below a percentile is binomial, whatever their distribution (Thompson 1936).

    Clusters and dependence leave fewer effective trials than rows; ranks are then spread evenly over the rows.
    """

    name = "order statistics"
    #: What says which two values to take.
    chosen_by = "the binomial distribution"
    _distribution = "Binomial({n}, {q})"

    def __init__(
        self, sample: Sample, quantile: float, dependence: Dependence | None, anytime: Anytime | None = None
    ) -> None:
        self.sample, self.quantile = sample, quantile
        self.sorted = sample.sorted_values
        #: Where the estimate lies among the sorted values, counted from 0.
        self.position = quantile * (len(self.sorted) - 1)
        self.value = self.value_at(self.position)
        effective, self.evenness = float(sample.units.n), 1.0
        if sample.sizes is not None:
            per_cluster, self.evenness = share_and_size(sample, self.is_above())[1]
            effective, self.df = per_cluster * sample.units.n, cluster_df(sample.units.n, self.evenness)
        if dependence:
            effective, self.df = effective / dependence.inflation, min(dependence.df, self.df)
        self.trials = max(int(effective + 1e-9), 1)
        below, above = (
            SignTest(share, self.trials, sample.units.n, self.df, anytime) for share in (quantile, 1 - quantile)
        )
        self._tests = below, above

    @cached_property
    def ranks(self) -> Ranks:
        return _shared_ranks(self._tests, len(self.sorted), self.position)

    def value_at(self, position: float) -> float:
        """Between the two nearest sorted values."""
        item = self.sorted.item
        if not 0 <= position <= len(self.sorted) - 1:
            return item(0 if position < 0 else -1)
        below = item(math.floor(position))
        return float(below + (item(math.ceil(position)) - below) * (position % 1))

    def reach(self, ranks: float, side: int) -> float:
        """From the estimate to the value so many ranks away."""
        position = self.position + side * ranks
        if not (self.has_ties and self._is_near_a_tie(position, position)):
            return abs(self.value_at(position) - self.value)
        # A percentile of tied values jumps by whole steps, and two systems may both jump. So this rounds outwards.
        reach = abs(self.value_at(math.ceil(position) if side > 0 else math.floor(position)) - self.value)
        return reach + min(self._step, reach) / 2

    def is_steady(self, ranks: float, farther: float, side: int) -> bool:
        """Whether the reach surely never shrinks on the way from so many ranks to more."""
        first, last = sorted((self.position + side * ranks, self.position + side * farther))
        is_in_one_gap = math.floor(first) == math.floor(last) and math.ceil(first) == math.ceil(last)
        return is_in_one_gap or not (self.has_ties and self._is_near_a_tie(first, last))

    def _is_near_a_tie(self, first: float, last: float) -> bool:
        """Whether any position from the first to the last is."""
        nearby = self.sorted[max(math.floor(first) - 1, 0) : math.ceil(last) + 2].tolist()
        return len(set(nearby)) < len(nearby)

    @cached_property
    def has_ties(self) -> bool:
        return bool((self.sorted[1:] == self.sorted[:-1]).any())

    @cached_property
    def _step(self) -> float:
        """From the estimate to the nearest other value."""
        below, above = np.searchsorted(self.sorted, self.value), np.searchsorted(self.sorted, self.value, "right")
        others = [self.sorted[at] for at in (below - 1, above) if 0 <= at < len(self.sorted)]
        return float(min((abs(other - self.value) for other in others), default=0.0))

    def is_above(self) -> Floats:
        """1 above the estimate and 0 below it; ties count on whichever side has fewer rows."""
        values = self.sample.values
        return (values >= self.value if self.value == self.sorted[-1] else values > self.value).astype(float)

    @cached_property
    def centred_marks(self) -> Floats:
        """Each unit's rows above the estimate, less its share of them all."""
        marks = self.is_above()
        return self.sample.totals(marks - np.average(marks, weights=self.sample.weights))

    def chance(self, count: int, side: int) -> float:
        """That at most `count` trials fall below (side 0) or above (side 1) the true percentile."""
        return _chance(self._tests[side], count)

    def _rank_of_bound(self, tail: float, side: int) -> int:
        """Counted from that side's end; 0 if there is no bound."""
        return _critical_count(self._tests[side], tail) * (len(self.sorted) + 1) // (self.trials + 1)

    def working(self, tail: float, estimate: str) -> list[Step]:
        formula = "the values of rank {j} from the bottom and {k} from the top, by " + self._distribution
        if self.trials != len(self.sorted):
            formula += f" on the effective n, scaled to all {len(self.sorted):,} rows"
        numbers = {
            "j": self._rank_of_bound(tail, 0),
            "k": self._rank_of_bound(tail, 1),
            "n": self.trials,
            "q": self.quantile,
        }
        return [Step("Interval", "", formula, numbers, self.bounds(tail))]

    def bounds(self, tail: float) -> tuple[float, float]:
        return self.bound(tail, -1), self.bound(tail, 1)

    def bound(self, tail: float, side: int) -> float:
        if side > 0:
            rank = self._rank_of_bound(tail, 1)
            return self.sorted.item(-rank) if rank else math.inf
        rank = self._rank_of_bound(tail, 0)
        return self.sorted.item(rank - 1) if rank else -math.inf

    def has_bound(self, tail: float, side: int) -> bool:
        return self.ranks.least_tails[side > 0] < tail

    def worth(self, n: int, tail: float, is_from_today: bool) -> int:
        """The count at which a width that falls as 1 / √n is that of n units."""
        return n

    def fewest_units(self, tail: float, sides: tuple[bool, bool]) -> int:
        evenness = None if self.sample.sizes is None else self.evenness
        tests = [test for test, wanted in zip(self._tests, sides, strict=True) if wanted]
        return max((_fewest_units(test, evenness, tail) for test in tests), default=2)

    def _p(self, rows_beyond: int, side: int) -> float:
        return self.chance(-(-(rows_beyond + 1) * (self.trials + 1) // (len(self.sorted) + 1)) - 1, side)

    def p_above(self, threshold: float) -> float:
        return self._p(int(np.searchsorted(self.sorted, threshold, "right")), 0)

    def p_below(self, threshold: float) -> float:
        return self._p(len(self.sorted) - int(np.searchsorted(self.sorted, threshold, "left")), 1)
