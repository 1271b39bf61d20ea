"""Means, as contrasts on independent samples: the t intervals of Student (1908) and Welch (1947), and z."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from scipy import special

from howsure.caveats import Caveat, DependentBaseline, FixedBaseline
from howsure.intervals.adjusted import NeverPastZero
from howsure.intervals.method import (
    USUAL_POWER,
    Estimator,
    Plannable,
    Scenario,
    satterthwaite,
    unlucky_variance_ratio,
)
from howsure.intervals.pivots import Borrowed, Fieller, Pivot, WithAssumedSpread
from howsure.numerics.joint import Joint, Spread, Weights
from howsure.numerics.reference import TEXTBOOK, Anytime, Reference, z_critical
from howsure.results import Step

#: In simulation, half the way leaves too many false alarms and the whole way almost none, which wastes data.
_TOWARDS_POOLED = 0.7


class Term(NamedTuple):
    """One independent sample, and what its means count for in the effect and in the baseline."""

    sample: Joint
    effect: Weights
    baseline: Weights
    #: The same sample, with the dependence and the tail that bear on the relative change where those differ.
    for_ratio: Joint | None = None


class _Noise(NamedTuple):
    """A term's part in the variance of the effect, of the baseline, and in their covariance."""

    effect: float
    baseline: float
    shared: float
    df: float
    n: float
    skew: float

    @staticmethod
    def of(sample: Joint, effect: Weights, baseline: Weights) -> "_Noise":
        first = sample.spreads[0]
        skew = first.skew * math.copysign(1, effect[0])
        return _Noise(*sample.variances(effect, baseline), first.df, first.effective_n, skew)


class Means(Plannable):
    #: What it is called with t, and with z; and what its estimate is.
    names: tuple[str, str]
    estimate_name: str
    effect: Pivot

    def __init__(self, terms: Sequence[Term], reference: Reference, lowest: float = -math.inf) -> None:
        """`lowest` is the least value measured."""
        self.terms, self.reference, self._lowest = terms, reference, lowest
        self.spreads: list[Spread] = []
        self._value = self.level = 0.0
        self._is_one_process = has_own_for_ratio = False
        noises = []
        for sample, effect, baseline, for_ratio in terms:
            self.spreads.append(sample.spreads[0])
            self._value += sample.mean(effect)
            self.level += sample.mean(baseline)
            self._is_one_process |= bool(sample.spreads[0].between_runs)
            has_own_for_ratio |= for_ratio is not None
            noises.append(_Noise.of(sample, effect, baseline))
        self._ratio_noises = noises
        self.effect = self._pivot(noises, 0.0)
        if has_own_for_ratio:
            self._ratio_noises = [
                _Noise.of(term.for_ratio or term.sample, term.effect, term.baseline) for term in terms
            ]

    @property
    def baseline(self) -> Spread | None:
        """What is known of the baseline's mean, if there is one."""
        return None

    @property
    def name(self) -> str:  # type: ignore[override]
        with_t, with_z = self.names
        name = with_z if self.effect.symbol == "z" else with_t
        if isinstance(self.reference, Anytime):
            return f"anytime-valid {name}"
        return f"textbook {name}" if self.reference is TEXTBOOK else name

    @cached_property
    def unit_sds(self) -> tuple[float, ...]:  # type: ignore[override]
        return tuple(math.sqrt(spread.variance) for spread in self.spreads)

    @property
    def has_lasting_error(self) -> bool:  # type: ignore[override]
        return self._is_one_process

    def contrast(self, change: float) -> Pivot:
        """The estimate of candidate - (1 + change) × baseline."""
        return self._pivot(self._ratio_noises, change)

    def _pivot(self, noises: list[_Noise], change: float) -> Pivot:
        variances, skew = [], 0.0
        for effect, baseline, shared, _, _, weight in noises:
            variance = effect + change * (change * baseline - 2 * shared) if change else effect
            # Where every pair changed by the same share, what is left is rounding error.
            variance = variance if variance > 1e-11 * effect else 0.0
            variances.append(variance)
            if weight:
                skew += weight * variance * math.sqrt(variance)
        total = sum(variances)
        if skew:
            # Each sample's skew counts by its share of the standard error, cubed.
            skew = skew / total / math.sqrt(total)
        value = self._value - change * self.level if change else self._value
        df, n = self._df(noises, variances), min(noises[0].n, noises[-1].n)
        within = Pivot(value, math.sqrt(total), df, n, self.reference, skew, self._borrowed(total, change))
        if not self._is_one_process:
            return within
        assumed = sum(
            (term.effect[0] - change * term.baseline[0]) ** 2 * spread.between_runs
            for term, spread in zip(self.terms, self.spreads, strict=True)
        )
        return WithAssumedSpread(within, math.sqrt(assumed)) if assumed else within

    def _df(self, noises: list[_Noise], variances: list[float]) -> float:
        return noises[0].df

    def _borrowed(self, variance: float, change: float) -> Borrowed | None:
        return None

    def relative(self, tail: float) -> Estimator | None:
        base = self.baseline
        if base is None or not base.mean > 0:
            return None
        own = Pivot(base.mean, math.sqrt(base.squared_error), base.df, base.effective_n, self.reference)
        is_surely_positive = not own.se or own.p_above(0.0) < tail
        if not is_surely_positive and not self._lowest > 0:
            return None
        change = Fieller(self.effect.value / base.mean, base.mean, self.contrast, is_surely_positive)
        return NeverPastZero(change, self.effect) if self._lowest >= 0 else change

    def log_ratio_variance(self, tail: float) -> tuple[float, float] | None:
        if isinstance(self.reference, Anytime):
            return super().log_ratio_variance(tail)
        contrast = self.contrast(self.effect.value / self.level)
        return (contrast.se / (self.level + self.effect.value)) ** 2, contrast.df

    def remarks(self, has_relative: bool) -> list[str]:
        remarks = []
        if isinstance(self.reference, Anytime):
            remarks.append("The multiplier is that of a confidence sequence, and larger than the usual one.")
        if has_relative:
            remarks.append("The relative change has Fieller's interval.")
        return remarks

    def working(self, tail: float) -> list[Step]:
        return [*self._error_steps(), *self.effect.working(tail, self.estimate_name)]

    def _error_steps(self) -> list[Step]:
        spread = self.spreads[0]
        formula, numbers = "{sd} / √{n}", {"sd": self.unit_sds[0], "n": spread.effective_n}
        if spread.shared:
            formula, numbers = "{sd} × √(1 / {n} + 1 / ({folds} − 1))", numbers | {"folds": 1 / spread.shared + 1}
        return [Step("Standard error", "se", formula, numbers, self._se)]

    @property
    def _se(self) -> float:
        """Within one process."""
        return math.sqrt(sum(spread.squared_error for spread in self.spreads))

    def smallest(self, tail: float, sides: tuple[bool, bool] = (True, True)) -> int:
        return 1 if all(spread.is_known for spread in self.spreads) else 2

    def detectable(self, threshold: float, side: int, tail: float, is_relative: bool) -> float:
        effect = self.contrast(threshold / self.level) if is_relative and self.level > 0 else self.effect
        critical = effect.reach(tail, -side) / effect.se if effect.se else 0.0
        shift = critical + z_critical(1 - USUAL_POWER)
        if effect.df < 1e5 and critical < 1e3:
            shift = float(special.nctdtrinc(effect.df, 1 - USUAL_POWER, critical))
        return shift * effect.se

    def projected(self, scenario: Scenario) -> "Means":
        terms, inflate, shift = self.terms, self._unluckiness(scenario), 0.0
        if scenario.effect is not None:
            terms = list(map(_with_known_mean, terms))
            shift = scenario.effect - sum(term.sample.mean(term.effect) for term in terms)
        # The effect is moved by moving the last sample: the candidate, or the differences.
        moved = [
            _at(term, n, inflate, shift if term is terms[-1] else 0.0)
            for term, n in zip(terms, scenario.counts(len(terms)), strict=True)
        ]
        return type(self)(moved, self.reference, self._lowest)

    def _unluckiness(self, scenario: Scenario) -> float:
        if not scenario.unlucky:
            return 1.0
        futures = [
            spread.at(n, 0.0) for spread, n in zip(self.spreads, scenario.counts(len(self.spreads)), strict=True)
        ]
        pilot_df = satterthwaite(*((future.squared_error, future.pilot_df) for future in futures))
        future_df = satterthwaite(*((future.squared_error, future.df) for future in futures))
        base = self.baseline or self.spreads[0]
        if scenario.unlucky == "relative" and pilot_df < math.inf and self.level:
            # The target is a share of a mean that the pilot has not pinned down either.
            pilot_df = 1 / (1 / pilot_df + 2 * base.squared_error / self.level**2)
        return unlucky_variance_ratio(pilot_df, future_df) if future_df < math.inf else 1.0


def _at(term: Term, n: int, inflate: float, shift: float) -> Term:
    for_ratio = term.for_ratio and term.for_ratio.at(n, inflate, shift)
    return Term(term.sample.at(n, inflate, shift), term.effect, term.baseline, for_ratio)


def _with_known_mean(term: Term) -> Term:
    """A guess may give only the spread."""
    first, *others = term.sample.spreads
    if not math.isnan(first.mean):
        return term
    return term._replace(sample=term.sample._replace(spreads=(first._replace(mean=0.0), *others)))


def _with_common(spread: Spread, variance: float) -> Joint:
    """An adjusted mean, and the error of the covariate's overall mean, which moves both systems alike."""
    return Joint.of_two(spread, Spread(spread.n, 0.0, variance, dependence=spread.dependence), 0.0)


class OneMean(Means):
    names, estimate_name = ("Student t", "z"), "mean"

    @staticmethod
    def of(spread: Spread, reference: Reference, common_variance: float = 0.0) -> "OneMean":
        if common_variance:
            return OneMean([Term(_with_common(spread, common_variance), (1, 1), (1, 1))], reference)
        return OneMean([Term(Joint((spread,)), (1,), (1,))], reference)

    @property
    def formula(self) -> str:  # type: ignore[override]
        return f"mean ± {self.effect.symbol} × se, where se = sd / √n"

    def inputs(self) -> dict[str, float]:
        return {"n": self.spreads[0].n, "mean": self.level, "sd": self.unit_sds[0], "se": self.effect.se}


class PairedMeans(Means):
    """One sample of two series: the differences, then the baseline."""

    names, estimate_name = ("paired t", "paired z"), "mean difference"

    @staticmethod
    def of(sample: Joint, for_ratio: Joint, reference: Reference, lowest: float) -> "PairedMeans":
        return PairedMeans([Term(sample, (1, 0), (0, 1), for_ratio)], reference, lowest)

    @property
    def baseline(self) -> Spread | None:
        baseline = self._for_ratio.spreads[1]
        return None if math.isnan(baseline.mean) else baseline

    @property
    def formula(self) -> str:  # type: ignore[override]
        return f"mean difference ± {self.effect.symbol} × se, where se = sd / √n over the pairs' differences"

    @property
    def _for_ratio(self) -> Joint:
        return self.terms[0].for_ratio or self.terms[0].sample

    def inputs(self) -> dict[str, float]:
        return {
            "n": self.spreads[0].n,
            "mean difference": self.effect.value,
            "sd": self.unit_sds[0],
            "se": self.effect.se,
        }

    def caveats(self, has_relative: bool) -> list[Caveat]:
        wandering = self._for_ratio.spreads[0].dependence
        if has_relative and wandering and not self.spreads[0].dependence:
            return [DependentBaseline(correlation=wandering.correlation)]
        return [FixedBaseline()] if has_relative and self.baseline and self.baseline.is_known else []


class TwoMeans(Means):
    estimate_name = "difference"

    @staticmethod
    def of(
        baseline: Spread, candidate: Spread, reference: Reference, lowest: float, common_variance: float = 0.0
    ) -> "TwoMeans":
        first = Term(Joint((baseline,)), (-1,), (1,))
        if common_variance:
            first = Term(_with_common(baseline, common_variance), (-1, 0), (1, 1))
        return TwoMeans([first, Term(Joint((candidate,)), (1,), (0,))], reference, lowest)

    @property
    def baseline(self) -> Spread:
        return self.spreads[0]

    @property
    def names(self) -> tuple[str, str]:  # type: ignore[override]
        return "two-sample t" if self.reference is TEXTBOOK else "Welch t", "two-sample z"

    @property
    def formula(self) -> str:  # type: ignore[override]
        formula = f"difference ± {self.effect.symbol} × se, where se = √(sd₁²/n₁ + sd₂²/n₂)"
        is_welch = self.reference is not TEXTBOOK and self.effect.symbol == "t"
        return f"{formula}, with Satterthwaite's degrees of freedom" if is_welch else formula

    def _borrowed(self, variance: float, change: float) -> Borrowed | None:
        """Most of the way to the pooled variance, as the larger system's skew becomes evident."""
        baseline, candidate = self.spreads
        is_candidate_smaller = candidate.n < baseline.n
        evidence = (baseline if is_candidate_smaller else candidate).tail.evidence
        if not evidence or baseline.n == candidate.n or not variance:
            return None
        counts = baseline.effective_n, candidate.effective_n
        # Lent spread that grew with the change tested would outrun it, and leave no upper bound.
        ratio = min(1 + change, max(1.0, 1 + self._value / self.level)) if change else 1.0
        variances = baseline.variance * ratio**2, candidate.variance
        pooled = (variances[0] * counts[0] + variances[1] * counts[1]) / (counts[0] * counts[1])
        gain = pooled - variances[0] / counts[0] - variances[1] / counts[1]
        if gain <= 0:
            return None
        se, tail_side = math.sqrt(variance), 1 if evidence > 0 else -1
        wider = se + _TOWARDS_POOLED * abs(evidence) * (math.sqrt(variance + gain) - se)
        return Borrowed(tail_side if is_candidate_smaller else -tail_side, wider)

    def _df(self, noises: list[_Noise], variances: list[float]) -> float:
        # Satterthwaite's formula, written out because the planner and Fieller's search call this most of all.
        (one, other), (first, second) = variances, noises
        total, extra = one + other, 2 if self.reference is TEXTBOOK else 0
        if not total:
            return math.inf
        spread = (one / total) ** 2 / (first.df + extra) + (other / total) ** 2 / (second.df + extra)
        return 1 / spread - extra if spread else math.inf

    def inputs(self) -> dict[str, float]:
        figures = {
            f"{name} ({role})": value
            for role, spread, sd in zip(("baseline", "candidate"), self.spreads, self.unit_sds, strict=True)
            for name, value in (("n", spread.n), ("mean", spread.mean), ("sd", sd))
        }
        return figures | {"se": self.effect.se}

    def _error_steps(self) -> list[Step]:
        (baseline, candidate), sds = self.spreads, self.unit_sds
        means = {"mean₁": baseline.mean, "mean₂": candidate.mean}
        spreads = {"sd₁": sds[0], "n₁": baseline.effective_n, "sd₂": sds[1], "n₂": candidate.effective_n}
        return [
            Step("Estimate", "difference", "{mean₂} − {mean₁}", means, self.effect.value),
            Step("Standard error", "se", "√({sd₁}² / {n₁} + {sd₂}² / {n₂})", spreads, self._se),
        ]
