"""Intervals from an estimate and its standard error, for a value and for a ratio."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from scipy import special

from howsure.intervals.method import Estimator, tidied
from howsure.numerics.reference import STUDENT, Reference, z_critical
from howsure.numerics.roots import find_root, find_root_from
from howsure.results import Step


def standardised(gap: float, se: float) -> float:
    if se > 0:
        return gap / se
    return math.copysign(math.inf, gap) if gap else 0.0


def critical_step(reference: Reference, tail: float, df: float, n: float) -> Step:
    where = f"{100 * tail:.3g}% in the tail" + ("" if df == math.inf else f", {df:.4g} degrees of freedom")
    return Step(f"Critical value ({where})", "z" if df == math.inf else "t", "", {}, reference.critical(tail, df, n))


def _power(shift: float, critical: float, df: float) -> float:
    """The chance that a t statistic centred on `shift` exceeds the critical value."""
    if df < 1e6 and math.isfinite(critical) and abs(shift) < 1e4:
        miss = float(special.nctdtr(df, shift, critical))
        if math.isfinite(miss):
            return 1 - miss
    return float(special.ndtr(shift - critical)) if math.isfinite(critical) else 0.0


class Borrowed(NamedTuple):
    """A larger standard error for one side, from a large sample whose tail a small one may have missed."""

    side: int
    se: float


class Pivot(Estimator):
    """value ± critical value × standard error.

    With a `skew`, the critical value c on that side (above, if positive) becomes c + |skew| c². This keeps only the
    quadratic term of Hall's (1992) transformation and, unlike his, leaves the other bound as it is.
    """

    def __init__(
        self,
        value: float,
        se: float,
        df: float,
        n: float,
        reference: Reference,
        skew: float = 0.0,
        borrowed: Borrowed | None = None,
    ) -> None:
        self.value, self.se, self.df, self.n, self.reference = value, se, reference.degrees(df, n), n, reference
        self.skew, self.borrowed, self.is_symmetric = skew, borrowed, not skew and borrowed is None

    @property
    def symbol(self) -> str:
        return "z" if self.df == math.inf else "t"

    def moved(self, value: float, scale: float) -> "Pivot":
        """About another value, with its standard error multiplied by `scale`."""
        borrowed = self.borrowed and Borrowed(self.borrowed.side, self.borrowed.se * scale)
        return Pivot(value, self.se * scale, self.df, self.n, self.reference, self.skew, borrowed)

    def _critical(self, tail: float, side: int) -> float:
        critical = self.reference.critical(tail, self.df, self.n)
        if self.is_symmetric or critical == math.inf:
            return critical
        return max(critical * (1 + max(side * self.skew, 0.0) * critical), critical * self._stretch(side))

    def _stretch(self, side: int) -> float:
        return self.borrowed.se / self.se if self.borrowed and self.borrowed.side == side else 1.0

    def reach(self, tail: float, side: int) -> float:
        """From the value to its bound on one side."""
        critical = self._critical(tail, side)
        return critical * self.se if critical < math.inf else critical

    def excess(self, tail: float, side: int) -> float:
        """How much farther the value is from zero than the bound on that side is from the value."""
        return abs(self.value) - self.reach(tail, side)

    def bounds(self, tail: float) -> tuple[float, float]:
        return self.value - self.reach(tail, -1), self.value + self.reach(tail, 1)

    def half_width(self, tail: float) -> float:
        return self.reach(tail, 1) if self.is_symmetric else (self.reach(tail, -1) + self.reach(tail, 1)) / 2

    def _p(self, threshold: float, side: int) -> float:
        statistic = standardised(side * (threshold - self.value), self.se)
        if not self.is_symmetric and 0 < statistic < math.inf:
            for_skew = 2 / (1 + math.sqrt(1 + 4 * max(side * self.skew, 0.0) * statistic))
            statistic *= min(for_skew, 1 / self._stretch(side))
        return self.reference.beyond(statistic, self.df, self.n)

    def p_above(self, threshold: float) -> float:
        return self._p(threshold, -1)

    def p_below(self, threshold: float) -> float:
        return self._p(threshold, 1)

    def chance_beyond(self, threshold: float, side: int, tail: float) -> float:
        shift = standardised(side * (self.value - threshold), self.se)
        return _power(shift, self._critical(tail, -side), self.df)

    def working(self, tail: float, estimate: str) -> list[Step]:
        """From the standard error on. `estimate` names the value."""
        critical = critical_step(self.reference, tail, self.df, self.n)
        plain, symbol = self.reference.critical(tail, self.df, self.n), critical.symbol
        numbers = {estimate: self.value, "se": self.se, symbol: plain}
        if self.is_symmetric:
            return [
                critical,
                Step("Interval", "", f"{{{estimate}}} ± {{{symbol}}} × {{se}}", numbers, self.bounds(tail)),
            ]
        below, above = self._widened_step(tail, -1, symbol, plain), self._widened_step(tail, 1, symbol, plain)
        widened = [step for step in (below, above) if step]
        names = [step.symbol if step else symbol for step in (below, above)]
        numbers |= {step.symbol: self._critical(tail, 1 if step is above else -1) for step in widened}
        ends = f"{{{estimate}}} − {{{names[0]}}} × {{se}} to {{{estimate}}} + {{{names[1]}}} × {{se}}"
        return [critical, *widened, Step("Interval", "", ends, numbers, self.bounds(tail))]

    def _widened_step(self, tail: float, side: int, symbol: str, plain: float) -> Step | None:
        wide, name = self._critical(tail, side), "c₊" if side > 0 else "c₋"
        if wide == plain:
            return None
        if self.borrowed and wide == plain * self._stretch(side):
            numbers = {symbol: plain, "borrowed se": self.borrowed.se, "se": self.se}
            return Step(
                "With the larger system's spread", name, f"{{{symbol}}} × {{borrowed se}} / {{se}}", numbers, wide
            )
        numbers = {symbol: plain, "w": abs(self.skew)}
        return Step("On the side of the long tail", name, f"{{{symbol}}} + {{w}} × {{{symbol}}}²", numbers, wide)


class WithAssumedSpread(Pivot):
    """A pivot and a known normal error beside it. Each has its own critical value, so the interval only widens."""

    def __init__(self, within: Pivot, sd: float) -> None:
        super().__init__(within.value, math.hypot(within.se, sd), math.inf, within.n, STUDENT)
        self.within, self.sd, self.is_symmetric = within, sd, within.is_symmetric

    @property
    def symbol(self) -> str:
        return self.within.symbol

    def _critical(self, tail: float, side: int) -> float:
        return math.hypot(self.within.reach(tail, side), z_critical(tail) * self.sd) / self.se

    def _p(self, threshold: float, side: int) -> float:
        statistic = side * (threshold - self.value) / self.se
        if statistic <= 0:
            return float(special.ndtr(-statistic))
        z = find_root(lambda z: self._critical(float(special.ndtr(-z)), side) - statistic, 0.0, min(statistic, 37.0))
        return float(special.ndtr(-z))

    def working(self, tail: float, estimate: str) -> list[Step]:
        return with_assumed_spread(self.within.working(tail, estimate), self.sd, tail, self.bounds(tail))


def with_assumed_spread(within: list[Step], sd: float, tail: float, bounds: tuple[float, float]) -> list[Step]:
    """A method's working, carried on to the interval that allows for other processes."""
    *steps, own = within
    formula = "each bound's reach r becomes √(r² + ({z} × {sd between runs})²)"
    widened = Step("Interval", "", formula, {"z": z_critical(tail), "sd between runs": sd}, bounds)
    return [*steps, own._replace(label="Within one process"), widened]


class Fieller(Estimator):
    """The changes r at which the test of candidate - (1 + r) × baseline does not reject (Fieller 1954)."""

    def __init__(
        self, value: float, baseline: float, contrast: Callable[[float], Pivot], has_upper_bound: bool = True
    ) -> None:
        """There is no upper bound unless the baseline is surely above zero. All values must then be positive."""
        self.value, self._baseline, self._contrast, self._has_upper_bound = value, baseline, contrast, has_upper_bound

    def bounds(self, tail: float) -> tuple[float, float]:
        if not self._has_upper_bound:
            return self._lowest_accepted(tail), math.inf
        centre = self._contrast(self.value)
        step = centre.half_width(tail) / self._baseline
        if not step:
            return (tidied(self.value, 100),) * 2
        return self._bound(centre, -step, tail), self._bound(centre, step, tail)

    def _excess(self, tail: float, side: int, change: float) -> float:
        """Positive where the change is rejected."""
        return self._contrast(change).excess(tail, side)

    def _lowest_accepted(self, tail: float) -> float:
        """The accepted changes may lie in two pieces, of which the lower then starts at -100%."""
        excess = partial(self._excess, tail, -1)
        return find_root(excess, -1.0, self.value) if excess(-1.0) > 0 else -math.inf

    def _bound(self, centre: Pivot, step: float, tail: float) -> float:
        side, near = 1 if step > 0 else -1, self.value
        known = {near: centre.excess(tail, side)}

        def excess(change: float) -> float:
            if change not in known:
                known[change] = self._excess(tail, side, change)
            return known[change]

        while 0 < abs(step) < 1e30:
            far = self.value + step * 1.1
            if excess(far) >= 0:
                return find_root_from(excess, near, far, (near, far))
            near, step = far, step * 2
        return self.value + step * math.inf

    def p_above(self, threshold: float) -> float:
        p_value = self._contrast(threshold).p_above(0.0)
        return p_value if self._has_upper_bound else max(p_value, self._contrast(-1.0).p_above(0.0))

    def p_below(self, threshold: float) -> float:
        return self._contrast(threshold).p_below(0.0) if self._has_upper_bound else 1.0

    def chance_beyond(self, threshold: float, side: int, tail: float) -> float:
        return self._contrast(threshold).chance_beyond(0.0, side, tail)
