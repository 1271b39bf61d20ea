"""Medians and other percentiles: exact order statistics, combined across systems by recovering their variances."""

import math
from bisect import bisect_left
from functools import partial

import numpy as np
from scipy import special

from howsure.results import Step
from howsure.stats.clusters import cluster_df, share_and_size
from howsure.stats.dependence import Dependence
from howsure.stats.methods.forecast import ForecastFromWidth, Power
from howsure.stats.methods.method import Estimator, FromBounds, tidied
from howsure.stats.reference import t_beyond, z_critical
from howsure.stats.roots import find_root
from howsure.stats.samples import Sample
from howsure.stats.series import Floats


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


class OrderStatistics(Estimator):
    """The count of values below a percentile is binomial, whatever their distribution (Thompson 1936).

    Clusters and dependence leave fewer effective trials than rows; ranks are then spread evenly over the rows.
    """

    def __init__(self, sample: Sample, quantile: float, dependence: Dependence | None) -> None:
        self.sample, self.quantile = sample, quantile
        self._sorted = sample.sorted_values()
        position = quantile * (len(self._sorted) - 1)
        below, above = self._sorted[math.floor(position)], self._sorted[math.ceil(position)]
        self.value = float(below + (above - below) * (position % 1))
        effective, self.evenness = float(sample.rows), 1.0
        if sample.sizes is not None:
            per_cluster, self.evenness = share_and_size(sample, self.is_above())[1]
            effective, self.df = per_cluster * sample.units.n, cluster_df(sample.units.n, self.evenness)
        if dependence:
            effective, self.df = effective / dependence.inflation, min(dependence.df, self.df)
        self.trials = max(int(effective + 1e-9), 1)

    def is_above(self) -> Floats:
        """1 above the estimate and 0 below it; ties count on whichever side has fewer rows."""
        values = self.sample.values
        return (values >= self.value if self.value == self._sorted[-1] else values > self.value).astype(float)

    def chance(self, count: int, side: int) -> float:
        """That at most `count` trials fall below (side 0) or above (side 1) the true percentile."""
        if count >= self.trials:
            return 1.0
        exact = float(special.betaincc(count + 1, self.trials - count, 1 - self.quantile if side else self.quantile))
        return exact if self.df == math.inf else t_beyond(z_critical(max(exact, 1e-300)), self.df)

    def _rank(self, order: int) -> int:
        return order * (len(self._sorted) + 1) // (self.trials + 1)

    def _rank_of_bound(self, tail: float, side: int) -> int:
        """Counted from that side's end; 0 if there is no bound."""
        return self._rank(bisect_left(range(self.trials), tail, key=lambda count: self.chance(count, side)))

    def working(self, tail: float, estimate: str) -> list[Step]:
        formula = "the values of rank {j} from the bottom and {k} from the top, by Binomial({n}, {q})"
        if self.trials != len(self._sorted):
            formula += f" on the effective n, scaled to all {len(self._sorted):,} rows"
        numbers = {
            "j": self._rank_of_bound(tail, 0),
            "k": self._rank_of_bound(tail, 1),
            "n": self.trials,
            "q": self.quantile,
        }
        return [Step("Interval", "", formula, numbers, self.bounds(tail))]

    def bounds(self, tail: float) -> tuple[float, float]:
        low, high = self._rank_of_bound(tail, 0), self._rank_of_bound(tail, 1)
        return float(self._sorted[low - 1]) if low else -math.inf, float(self._sorted[-high]) if high else math.inf

    def fewest_units(self, tail: float, sides: tuple[bool, bool]) -> int:
        trials_per_unit = self.trials / self.sample.units.n

        def is_enough(n: int) -> bool:
            df = self.df if self.sample.sizes is None else cluster_df(n, self.evenness)
            needed = tail if df == math.inf else max(float(special.ndtr(special.stdtrit(df, tail))), 1e-300)
            return n * trials_per_unit + 1e-9 >= fewest_to_bound(self.quantile, needed, sides)

        return 2 + bisect_left(range(2, max(self.sample.units.n, 2) << 30), True, key=is_enough)

    def _p(self, rows_beyond: int, side: int) -> float:
        return self.chance(-(-(rows_beyond + 1) * (self.trials + 1) // (len(self._sorted) + 1)) - 1, side)

    def p_above(self, threshold: float) -> float:
        return self._p(int(np.searchsorted(self._sorted, threshold, "right")), 0)

    def p_below(self, threshold: float) -> float:
        return self._p(len(self._sorted) - int(np.searchsorted(self._sorted, threshold, "left")), 1)


class Percentile(ForecastFromWidth):
    """One percentile, or the difference and ratio of two by the method of variance estimates recovery.

    That method, MOVER, is from Zou and Donner (2008).
    """

    def __init__(self, parts: tuple[OrderStatistics, ...], is_paired: bool) -> None:
        self.parts, self.level = parts, parts[0].value
        self.count = min(part.sample.units.n for part in parts)
        self._correlation = _correlation(*parts) if is_paired else 0.0
        if len(parts) == 1:
            self.name, self.effect = "order statistics", parts[0]
            self.formula = "two of the sorted values, chosen by the binomial distribution"
        else:
            self.name = "order statistics, combined by MOVER"
            self.formula = "each system's exact interval, combined by the method of variance estimates recovery"
            self.effect = FromBounds(parts[1].value - self.level, self._difference_bound)

    def _reaches(self, tail: float, side: int) -> tuple[float, float]:
        """How far the candidate's interval reaches to one side, and the baseline's to the other."""
        baseline, candidate = self.parts
        own = side * (candidate.bound(tail, side) - candidate.value)
        return max(own, 0.0), max(side * (baseline.value - baseline.bound(tail, -side)), 0.0)

    def _combined(self, one: float, other: float) -> float:
        if math.inf in (one, other):
            return math.inf
        return math.sqrt((one - other) ** 2 + 2 * (1 - self._correlation) * one * other)

    def _difference_bound(self, tail: float, side: int) -> float:
        bound = self.effect.value + side * self._combined(*self._reaches(tail, side))
        return tidied(bound, max(abs(part.value) for part in self.parts))

    def _ratio_bound(self, tail: float, side: int) -> float:
        """As Fieller's: the ratio r at which the bound of candidate - r × baseline is zero."""
        (own, other), base, value = self._reaches(tail, side), self.level, self.parts[1].value
        base_low = self.parts[0].bounds(tail)[0]
        if base_low <= 0 or own == math.inf:
            return side * math.inf
        edge, opposite = value + side * own, base - side * other
        if value <= 0 or edge <= 0 or other == math.inf:
            corners = [edge / end for end in (base_low, self.parts[0].bounds(tail)[1])]
            return (max(corners) if side > 0 else min(corners)) - 1
        return (
            find_root(lambda r: value - r * base + side * self._combined(own, r * other), value / base, edge / opposite)
            - 1
        )

    def relative(self, tail: float) -> Estimator | None:
        if len(self.parts) == 1 or self.level <= 0 or self.parts[0].bounds(tail)[0] <= 0:
            return None
        return FromBounds(self.effect.value / self.level, lambda tail, side: tidied(self._ratio_bound(tail, side), 100))

    def inputs(self) -> dict[str, float]:
        roles = [""] if len(self.parts) == 1 else [" (baseline)", " (candidate)"]
        figures = {f"effective n{role}": float(part.trials) for role, part in zip(roles, self.parts, strict=True)}
        return figures | ({"correlation": self._correlation} if self._correlation else {})

    def working(self, tail: float) -> list[Step]:
        if len(self.parts) == 1:
            return super().working(tail)
        baseline, candidate = (part.working(tail, "")[0] for part in self.parts)
        steps = [
            baseline._replace(label="The baseline's interval"),
            candidate._replace(label="The candidate's interval"),
        ]
        numbers = {"difference": self.effect.value}
        for side, symbol in ((-1, "below"), (1, "above")):
            u, v = self._reaches(tail, side)
            numbers[symbol] = self._combined(u, v)
            formula, reaches = "√({u}² + {v}² − 2 × {ρ} × {u} × {v})", {"u": u, "v": v, "ρ": self._correlation}
            steps.append(Step(f"Reach {symbol}, from each system's own", symbol, formula, reaches, numbers[symbol]))
        return [*steps, self._interval_step("{difference} − {below} to {difference} + {above}", numbers, tail)]

    def smallest(self, tail: float, sides: tuple[bool, bool] = (True, True)) -> int:
        # The baseline's lower bound sets the difference's upper one.
        *baseline, last = self.parts
        return max(
            [last.fewest_units(tail, sides), *(part.fewest_units(tail, (sides[1], sides[0])) for part in baseline)]
        )

    def variance_shares(self, tail: float) -> list[tuple[int, float]]:
        widths = [part.half_width(tail) ** 2 for part in self.parts]
        if not 0 < sum(widths) < math.inf:
            widths = self._squared_errors()
        return [(part.sample.units.n, width) for part, width in zip(self.parts, widths, strict=True)]

    def power(self, se: float) -> Power | None:
        part = self.parts[0]
        if len(self.parts) > 1 or part.df < math.inf or not se:
            return None
        sd = se * math.sqrt(part.trials) / normal_sd_of_percentile(part.quantile)
        return partial(order_statistic_power, part.quantile, sd)

    def _squared_errors(self) -> list[float]:
        """Of each system's mean."""
        return [float(part.sample.values.var(ddof=1)) / part.trials for part in self.parts]

    def rough_se(self) -> float:
        variance = sum(self._squared_errors())
        return math.sqrt(variance * (1 - self._correlation)) * normal_sd_of_percentile(self.parts[0].quantile)

    def width_df(self, growth: float) -> float:
        return sum(width_df(part.quantile, part.trials * growth) for part in self.parts)


def _correlation(baseline: OrderStatistics, candidate: OrderStatistics) -> float:
    """Between paired percentiles, which is that of being above them; shrunk, since a sample easily shows 1."""
    marks = [part.is_above() for part in (baseline, candidate)]
    one, other = (
        part.sample.totals(mark - np.average(mark, weights=part.sample.weights))
        for part, mark in zip((baseline, candidate), marks, strict=True)
    )
    spread = math.sqrt(float(one @ one) * float(other @ other))
    events = min(baseline.trials, candidate.trials) * baseline.quantile * (1 - baseline.quantile)
    return float(one @ other) / spread * events / (events + 1) if spread else 0.0
