"""Intervals from an estimate and its standard error, for a value and for a ratio."""

import math
from collections.abc import Callable

from scipy import special

from howsure.results import Step
from howsure.stats.methods.method import Estimator, tidied
from howsure.stats.reference import Reference
from howsure.stats.roots import find_root


def standardised(gap: float, se: float) -> float:
    return gap / se if se > 0 else math.copysign(math.inf, gap) if gap else 0.0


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


class Pivot(Estimator):
    """value ± critical value × standard error.

    With a `skew`, the critical value c on that side (above, if positive) becomes c + |skew| c², after Hall (1992).
    The other side is never narrowed.
    """

    def __init__(self, value: float, se: float, df: float, n: float, reference: Reference, skew: float = 0.0) -> None:
        self.value, self.se, self.df, self.n, self.reference = value, se, reference.degrees(df, n), n, reference
        self.skew = skew

    @property
    def symbol(self) -> str:
        return "z" if self.df == math.inf else "t"

    def _critical(self, tail: float, side: int) -> float:
        critical = self.reference.critical(tail, self.df, self.n)
        return critical * (1 + side * self.skew * critical) if side * self.skew > 0 else critical

    def reach(self, tail: float, side: int) -> float:
        """From the value to its bound on one side."""
        critical = self._critical(tail, side)
        return critical * self.se if critical < math.inf else critical

    def bounds(self, tail: float) -> tuple[float, float]:
        return self.value - self.reach(tail, -1), self.value + self.reach(tail, 1)

    def half_width(self, tail: float) -> float:
        return (self.reach(tail, -1) + self.reach(tail, 1)) / 2 if self.skew else self.reach(tail, 1)

    def _p(self, threshold: float, side: int) -> float:
        statistic = standardised(side * (threshold - self.value), self.se)
        if side * self.skew > 0 and 0 < statistic < math.inf:
            statistic *= 2 / (1 + math.sqrt(1 + 4 * side * self.skew * statistic))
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
        if not self.skew:
            return [
                critical,
                Step("Interval", "", f"{{{estimate}}} ± {{{symbol}}} × {{se}}", numbers, self.bounds(tail)),
            ]
        wide = self._critical(tail, 1 if self.skew > 0 else -1)
        formula, weights = f"{{{symbol}}} + {{w}} × {{{symbol}}}²", {symbol: plain, "w": abs(self.skew)}
        below, above = (symbol, "c") if self.skew > 0 else ("c", symbol)
        ends = f"{{{estimate}}} − {{{below}}} × {{se}} to {{{estimate}}} + {{{above}}} × {{se}}"
        return [
            critical,
            Step("On the side of the long tail", "c", formula, weights, wide),
            Step("Interval", "", ends, numbers | {"c": wide}, self.bounds(tail)),
        ]


class Fieller(Estimator):
    """The changes r at which the test of candidate - (1 + r) × baseline does not reject (Fieller 1954)."""

    def __init__(self, value: float, baseline: float, contrast: Callable[[float], Pivot]) -> None:
        self.value, self._baseline, self._contrast = value, baseline, contrast

    def bounds(self, tail: float) -> tuple[float, float]:
        step = self._contrast(self.value).half_width(tail) / self._baseline
        return (self._bound(-step, tail), self._bound(step, tail)) if step else (tidied(self.value, 100),) * 2

    def _bound(self, step: float, tail: float) -> float:
        def excess(change: float) -> float:
            contrast = self._contrast(change)
            return abs(contrast.value) - contrast.reach(tail, 1 if step > 0 else -1)

        near = self.value
        while 0 < abs(step) < 1e30:
            far = self.value + step * 1.1
            if excess(far) >= 0:
                return find_root(excess, near, far)
            near, step = far, step * 2
        return self.value + step * math.inf

    def p_above(self, threshold: float) -> float:
        return self._contrast(threshold).p_above(0.0)

    def p_below(self, threshold: float) -> float:
        return self._contrast(threshold).p_below(0.0)

    def chance_beyond(self, threshold: float, side: int, tail: float) -> float:
        return self._contrast(threshold).chance_beyond(0.0, side, tail)
