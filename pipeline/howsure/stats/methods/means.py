"""Means: Student's t, the paired t, Welch's test and z, with Fieller's interval for the relative change."""

import math
from collections.abc import Callable
from typing import NamedTuple

from scipy import special

from howsure.stats.dependence import Dependence
from howsure.stats.methods.method import (
    USUAL_POWER,
    Estimator,
    Method,
    Scenario,
    satterthwaite,
    tidied,
    unlucky_variance_ratio,
)
from howsure.stats.reference import ANYTIME, TEXTBOOK, Reference, z_critical
from howsure.stats.roots import find_root


class Spread(NamedTuple):
    """What is known of one series' mean."""

    n: float
    mean: float
    variance: float
    #: `variance` is the population's own, not an estimate.
    is_known: bool = False
    dependence: Dependence | None = None
    #: How well `variance` is known, for planning: infinite for a guess, and low for heavy tails.
    pilot_df: float = math.inf
    #: Of the values, where the interval is to allow for it.
    skewness: float = 0.0

    @property
    def effective_n(self) -> float:
        return self.n / self.dependence.inflation if self.dependence else self.n

    @property
    def squared_error(self) -> float:
        return self.variance / self.effective_n

    @property
    def df(self) -> float:
        if self.dependence:
            return self.dependence.df
        return math.inf if self.is_known else self.n - 1

    @property
    def lean(self) -> float:
        """Hall's weight is 1/3. A short sample understates its skew, most of all when it misses, so it gets more."""
        return self.skewness / math.sqrt(self.effective_n) * (0.25 + 25 / max(self.effective_n, 10))

    def at(self, n: int, mean: float, inflate: float = 1.0) -> "Spread":
        dependence = self.dependence and self.dependence.scaled(n / self.n)
        return Spread(n, mean, self.variance * inflate, self.is_known, dependence, self.pilot_df, self.skewness)


def standardised(gap: float, se: float) -> float:
    return gap / se if se > 0 else math.copysign(math.inf, gap) if gap else 0.0


def _power(shift: float, critical: float, df: float) -> float:
    """The chance that a t statistic centred on `shift` exceeds the critical value."""
    if df < 1e6 and math.isfinite(critical) and abs(shift) < 1e4:
        miss = float(special.nctdtr(df, shift, critical))
        if math.isfinite(miss):
            return 1 - miss
    return float(special.ndtr(shift - critical)) if math.isfinite(critical) else 0.0


class Pivot(Estimator):
    """value ± critical value × standard error.

    With a `lean`, the critical value c on that side (above, if positive) becomes c + |lean| c², as in Hall's
    correction for skew. The other side is never narrowed.
    """

    def __init__(self, value: float, se: float, df: float, n: float, reference: Reference, lean: float = 0.0) -> None:
        self.value, self.se, self.df, self.n, self.reference = value, se, reference.degrees(df, n), n, reference
        self.lean = lean

    def _critical(self, tail: float, side: int) -> float:
        critical = self.reference.critical(tail, self.df, self.n)
        return critical * (1 + side * self.lean * critical) if side * self.lean > 0 else critical

    def reach(self, tail: float, side: int) -> float:
        """From the value to its bound on one side."""
        critical = self._critical(tail, side)
        return critical * self.se if critical < math.inf else critical

    def bounds(self, tail: float) -> tuple[float, float]:
        return self.value - self.reach(tail, -1), self.value + self.reach(tail, 1)

    def half_width(self, tail: float) -> float:
        return (self.reach(tail, -1) + self.reach(tail, 1)) / 2 if self.lean else self.reach(tail, 1)

    def _p(self, threshold: float, side: int) -> float:
        statistic = standardised(side * (threshold - self.value), self.se)
        if side * self.lean > 0 and 0 < statistic < math.inf:
            statistic *= 2 / (1 + math.sqrt(1 + 4 * side * self.lean * statistic))
        return self.reference.beyond(statistic, self.df, self.n)

    def p_above(self, threshold: float) -> float:
        return self._p(threshold, -1)

    def p_below(self, threshold: float) -> float:
        return self._p(threshold, 1)

    def chance_beyond(self, threshold: float, side: int, tail: float) -> float:
        shift = standardised(side * (self.value - threshold), self.se)
        return _power(shift, self._critical(tail, -side), self.df)


class Fieller(Estimator):
    """The relative changes r at which the test of candidate - (1 + r) × baseline does not reject."""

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


class _Mean(Method):
    effect: Pivot
    spreads: tuple[Spread, ...]
    reference: Reference
    #: What is known of the baseline's mean, if anything.
    baseline: Spread | None

    def _named(self, t_name: str, z_name: str) -> str:
        name = z_name if self.effect.df == math.inf else t_name
        return {ANYTIME: f"anytime-valid {name}", TEXTBOOK: f"textbook {name}"}.get(self.reference, name)

    @property
    def unit_sds(self) -> tuple[float, ...]:  # type: ignore[override]
        return tuple(math.sqrt(spread.variance) for spread in self.spreads)

    def smallest(self, tail: float, sides: tuple[bool, bool] = (True, True)) -> int:
        return 1 if all(spread.is_known for spread in self.spreads) else 2

    def contrast(self, change: float) -> Pivot:
        """The estimate of candidate - (1 + change) × baseline."""
        raise NotImplementedError

    def relative(self, tail: float) -> Estimator | None:
        base = self.baseline
        if base is None:
            return None
        own = Pivot(base.mean, math.sqrt(base.squared_error), base.df, base.effective_n, self.reference)
        if not (base.mean > 0 and (not own.se or own.p_above(0.0) < tail)):
            return None
        return Fieller(self.effect.value / base.mean, base.mean, self.contrast)

    def log_ratio_variance(self, tail: float) -> tuple[float, float] | None:
        if self.reference is ANYTIME:
            return super().log_ratio_variance(tail)
        contrast = self.contrast(self.effect.value / self.level)
        return (contrast.se / (self.level + self.effect.value)) ** 2, contrast.df

    def detectable(self, threshold: float, side: int, tail: float, is_relative: bool) -> float:
        effect = self.contrast(threshold / self.level) if is_relative and self.level > 0 else self.effect
        critical = self.reference.critical(tail, effect.df, effect.n)
        shift = critical + z_critical(1 - USUAL_POWER)
        if effect.df < 1e5 and critical < 1e3:
            shift = float(special.nctdtrinc(effect.df, 1 - USUAL_POWER, critical))
        return shift * effect.se

    def _unluckiness(self, scenario: Scenario) -> float:
        if not scenario.unlucky:
            return 1.0
        futures = [spread.at(scenario.n, 0.0) for spread in self.spreads]
        pilot_df = satterthwaite(*((future.squared_error, future.pilot_df) for future in futures))
        future_df = satterthwaite(*((future.squared_error, future.df) for future in futures))
        base = self.baseline or self.spreads[0]
        if scenario.unlucky == "relative" and pilot_df < math.inf and self.level:
            # The target is a share of a mean that the pilot has not pinned down either.
            pilot_df = 1 / (1 / pilot_df + 2 * base.squared_error / self.level**2)
        return unlucky_variance_ratio(pilot_df, future_df) if future_df < math.inf else 1.0


class OneMean(_Mean):
    def __init__(self, spread: Spread, reference: Reference) -> None:
        self.spreads, self.reference, self.baseline, self.level = (spread,), reference, None, spread.mean
        se = math.sqrt(spread.squared_error)
        self.effect = Pivot(spread.mean, se, spread.df, spread.effective_n, reference, spread.lean)

    @property
    def name(self) -> str:  # type: ignore[override]
        return self._named("Student t", "z")

    def inputs(self) -> dict[str, float]:
        return {"n": self.spreads[0].n, "mean": self.level, "sd": self.unit_sds[0], "se": self.effect.se}

    def projected(self, scenario: Scenario) -> Method:
        mean = self.level if scenario.effect is None else scenario.effect
        return OneMean(self.spreads[0].at(scenario.n, mean, self._unluckiness(scenario)), self.reference)


class PairedMeans(_Mean):
    def __init__(self, differences: Spread, baseline: Spread | None, correlation: float, reference: Reference) -> None:
        """`correlation` is between the baseline and the differences."""
        self.spreads, self.reference, self.baseline = (differences,), reference, baseline
        self.level = baseline.mean if baseline else math.nan
        self._correlation = correlation
        #: The baseline's own dependence, where the differences show none.
        self.wanders = None if differences.dependence or not baseline else baseline.dependence
        se = math.sqrt(differences.squared_error)
        self.effect = Pivot(differences.mean, se, differences.df, differences.effective_n, reference, differences.lean)

    @property
    def name(self) -> str:  # type: ignore[override]
        return self._named("paired t", "paired z")

    def inputs(self) -> dict[str, float]:
        return {
            "n": self.spreads[0].n,
            "mean difference": self.effect.value,
            "sd": self.unit_sds[0],
            "se": self.effect.se,
        }

    def contrast(self, change: float) -> Pivot:
        assert self.baseline
        effect, moved = self.effect, change * math.sqrt(self.baseline.squared_error)
        variance = effect.se**2 - 2 * self._correlation * effect.se * moved + moved * moved
        df = satterthwaite((effect.se**2, effect.df), (moved * moved, self.baseline.df)) if self.wanders else effect.df
        # Where every pair changed by the same share, what is left is rounding error.
        se = math.sqrt(variance) if variance > 1e-11 * effect.se**2 else 0.0
        return Pivot(effect.value - change * self.level, se, df, effect.n, self.reference, effect.lean)

    def projected(self, scenario: Scenario) -> Method:
        mean = self.effect.value if scenario.effect is None else scenario.effect
        differences = self.spreads[0].at(scenario.n, mean, self._unluckiness(scenario))
        baseline = self.baseline and self.baseline.at(scenario.n, self.level)
        return PairedMeans(differences, baseline, self._correlation, self.reference)


class TwoMeans(_Mean):
    baseline: Spread

    def __init__(self, baseline: Spread, candidate: Spread, reference: Reference) -> None:
        self.spreads, self.reference, self.baseline, self.level = (
            (baseline, candidate),
            reference,
            baseline,
            baseline.mean,
        )
        self._errors = baseline.squared_error, candidate.squared_error
        self._dfs, self._leans = (baseline.df, candidate.df), (baseline.lean, candidate.lean)
        self._n = min(baseline.effective_n, candidate.effective_n)
        self._gap = candidate.mean - baseline.mean
        self.effect = self.contrast(0.0)

    @property
    def name(self) -> str:  # type: ignore[override]
        return self._named("two-sample t" if self.reference is TEXTBOOK else "Welch t", "two-sample z")

    def inputs(self) -> dict[str, float]:
        figures = {
            f"{name} ({role})": value
            for role, spread, sd in zip(("baseline", "candidate"), self.spreads, self.unit_sds, strict=True)
            for name, value in (("n", spread.n), ("mean", spread.mean), ("sd", sd))
        }
        return figures | {"se": self.effect.se}

    def contrast(self, change: float) -> Pivot:
        one, other = self._errors[0] * (1 + change) ** 2, self._errors[1]
        total, extra = one + other, 2 if self.reference is TEXTBOOK else 0
        # Satterthwaite's formula, written out because the planner and Fieller's search call this most of all.
        spread = (
            (one / total) ** 2 / (self._dfs[0] + extra) + (other / total) ** 2 / (self._dfs[1] + extra) if total else 0
        )
        df = 1 / spread - extra if spread else math.inf
        lean = self._leans[1] * (other / total) ** 1.5 - self._leans[0] * (one / total) ** 1.5 if total else 0.0
        return Pivot(self._gap - change * self.level, math.sqrt(total), df, self._n, self.reference, lean)

    def projected(self, scenario: Scenario) -> Method:
        baseline, candidate = self.spreads
        if scenario.effect is not None and math.isnan(baseline.mean):
            baseline = baseline._replace(mean=0.0)
        mean = candidate.mean if scenario.effect is None else baseline.mean + scenario.effect
        inflate = self._unluckiness(scenario)
        return TwoMeans(
            baseline.at(scenario.n, baseline.mean, inflate), candidate.at(scenario.n, mean, inflate), self.reference
        )
