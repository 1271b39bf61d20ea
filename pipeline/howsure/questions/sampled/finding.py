"""One case to one finding, in two steps: its tests, then its intervals once the suite has shared out the error rate."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from howsure import verdict
from howsure.caveats import (
    BaselineNearZero,
    Caveat,
    Dependent,
    DependentBaseline,
    FixedBaseline,
    NoSuccesses,
    NoVariation,
    OneConstant,
    Ties,
    TooFew,
)
from howsure.planner import Goals, Planner, smallest_count
from howsure.questions.goals import check_against, for_planning
from howsure.questions.sampled.caveats import shape_caveats
from howsure.questions.sampled.methods import Chooser
from howsure.questions.sampled.typical import typical_caveat
from howsure.reduce.cases import Case
from howsure.results import (
    Claim,
    Effect,
    Evidence,
    Finding,
    Plan,
    Relative,
    System,
    Trace,
    Variance,
    Verdict,
    finite,
)
from howsure.stats import nesting
from howsure.stats.diagnostics import normal_quantiles
from howsure.stats.methods import bootstrap
from howsure.stats.methods.adjusted import Coarse
from howsure.stats.methods.exact import Exact, NoInterval
from howsure.stats.methods.forecast import ForecastFromWidth
from howsure.stats.methods.means import PairedMeans
from howsure.stats.methods.method import Estimator, Method, Scenario
from howsure.stats.samples import Sample, Samples
from howsure.stats.series import Series


class Draft:
    def __init__(self, case: Case, chooser: Chooser, goals: Goals, loss: Caveat | None) -> None:
        """With a `loss`, the rows that are left can refute the claim but not support it."""
        self.case, self._chooser, self._goals, self._loss = case, chooser, goals, loss
        self._spec, self._samples = chooser.study.spec, case.samples
        self._dependences = chooser.dependences(case.samples)
        self.method = chooser.choose(case.samples, self._dependences)
        self._count = 0 if case.samples.is_assumed else min(system.units.n for system in case.samples.systems)
        self._sides = goals.claim.sides if goals.claim else 2
        self._alpha = 1 - self._spec.level
        if self._count or case.samples.is_assumed:
            check_against(chooser.study, goals, self.method, chooser.measure.family == "proportion")

    def _judged(self, relative: Estimator | None) -> Estimator | None:
        claim = self._goals.claim
        if claim is None or not self._count:
            return None
        if claim.relative and relative is None and isinstance(self.method, Exact):
            return self.method.change_from_zero()
        return relative if claim.relative else self.method.effect

    def _judged_at(self, alpha: float) -> Estimator | None:
        claim = self._goals.claim
        return self._judged(
            self.method.relative(alpha / self._sides) if claim and claim.relative and self._count else None
        )

    def smaller_p(self) -> float:
        """Unadjusted. A relative claim is not settled at any error rate that leaves its baseline in doubt."""
        judged = self._judged_at(self._chooser.smallest_tail * 2)
        if judged is None or self._goals.claim is None:
            return 1.0
        support, refute = self._p_values(self._goals.claim, judged)
        return min(support, 1.0 if refute is None else refute)

    def _p_values(self, claim: Claim, judged: Estimator) -> tuple[float, float | None]:
        support, refute = verdict.p_values(claim, judged)
        return 1.0 if self._loss else support, refute

    def _verdict(self, claim: Claim, bounds: tuple[float, float]) -> Verdict:
        outcome = verdict.judge(claim, *bounds)
        return "inconclusive" if self._loss and outcome == "supported" else outcome

    def _objections(self, judgement: dict[str, Any], tail: float) -> Iterator[Caveat]:
        """The caveats that stop a gate."""
        claim, is_mean = self._goals.claim, self._chooser.measure.family == "mean"
        if claim and self._loss:
            yield self._loss
        is_open = judgement.get("verdict") == "inconclusive" and judgement.get("verdict_alone") != "supported"
        if claim and is_mean and is_open and self._count > 1:
            yield from filter(None, [typical_caveat(self._chooser, self._samples, claim, tail)])

    def finding(self, alpha: float, p_factor: float) -> Finding:
        measure, samples, method, tail = self._chooser.measure, self._samples, self.method, alpha / self._sides
        low, high = method.effect.bounds(tail) if self._count else (-math.inf, math.inf)
        change = method.relative(tail) if self._count and len(samples.systems) == 2 else None
        change_bounds = change.bounds(tail) if change else (-math.inf, math.inf)
        effect = Effect(
            value=finite(method.effect.value) if self._count else None,
            low=finite(low),
            high=finite(high),
            confidence=self._spec.level if alpha == self._alpha else 1 - alpha,
            sides=self._sides,
            method=method.name,
            df=finite(method.effect.df) if self._count else None,
            inputs=method.inputs() if self._count else self._guesses(),
        )
        judged = self._judged(change)
        bounds = (low, high) if judged is method.effect else change_bounds
        if judged not in (None, change, method.effect):
            assert judged
            bounds = judged.bounds(tail)
        judgement = self._judgement(judged, bounds, alpha, p_factor)
        systems = tuple(self._system(at) for at in range(len(samples.systems)))
        planner = Planner(method, for_planning(self._goals, method), alpha, self._count)
        return Finding(
            kind="comparison" if len(systems) == 2 else "estimate",
            measure=measure.label,
            unit=measure.unit,
            group=self.case.group,
            statistic=measure.statistic or "mean",
            better=measure.better,
            claim=self._goals.claim,
            systems=systems,
            effect=effect,
            relative=Relative(change.value, *map(finite, change_bounds)) if change else None,
            overlap=_overlap(*systems) if self._spec.design == "unpaired" else None,
            plan=self._plan(planner, judgement.get("verdict"), judged is None or math.inf in map(abs, bounds), tail),
            variance=self._variance(),
            caveats=(*self._objections(judgement, tail), *self.case.caveats, *self._caveats(effect, change, tail)),
            evidence=Evidence(
                tuple(filter(None, map(_trace, samples.systems))),
                _trace(samples.differences) if samples.differences else None,
                None if isinstance(method, NoInterval | Exact) else planner.half_width_at,
            ),
            **judgement,
        )

    def _guesses(self) -> dict[str, float]:
        if not self._samples.is_assumed:
            return {}
        is_proportion, figures = self._chooser.measure.family == "proportion", {}
        for sample in (*self._samples.systems, *filter(None, [self._samples.differences])):
            suffix = f" ({sample.name})" if len(self._samples.systems) > 1 else ""
            figures[f"{'proportion' if is_proportion else 'mean'}{suffix}"] = sample.units.mean
            if not is_proportion:
                figures[f"sd{suffix}"] = sample.units.sd
        return {name: value for name, value in figures.items() if math.isfinite(value)}

    def _judgement(
        self, judged: Estimator | None, bounds: tuple[float, float], alpha: float, p_factor: float
    ) -> dict[str, Any]:
        claim = self._goals.claim
        if claim is None:
            return {}
        outcome: Verdict = self._verdict(claim, bounds) if judged else "inconclusive"
        fields: dict[str, Any] = {"verdict": outcome, "verdict_alone": outcome}
        if isinstance(self.method, NoInterval):
            return fields
        if alpha != self._alpha and outcome == "inconclusive" and (alone := self._judged_at(self._alpha)):
            fields["verdict_alone"] = self._verdict(claim, alone.bounds(self._alpha / self._sides))
        if judged is None:
            return fields
        support, refute = self._p_values(claim, judged)
        if claim.excludes_point and outcome == "refuted":
            refute = 0.0
        support = verdict.in_agreement(min(support * p_factor, 1.0), outcome == "supported", self._alpha)
        if refute is not None:
            refute = verdict.in_agreement(min(refute * p_factor, 1.0), outcome == "refuted", self._alpha)
        label = verdict.significance(support if refute is None else min(support, refute))
        return fields | {"p_value": support, "p_refute": refute, "significance": label}

    def _system(self, position: int) -> System:
        sample, chooser = self._samples.systems[position], self._chooser
        if self._samples.is_assumed:
            return System(sample.name, 0, 0)
        method = self.method
        if len(self._samples.systems) == 2:
            alone = Samples((sample,))
            dependences = chooser.dependences(alone) if self._samples.differences else (self._dependences[position],)
            method = chooser.choose(alone, dependences, for_one_system=True)
        low, high = method.effect.bounds(self._alpha / 2)
        sd = 0.0 if sample.units.n > 1 and sample.units.is_constant() else finite(sample.units.sd)
        return System(
            sample.name, sample.units.n, sample.rows, finite(method.effect.value), sd, finite(low), finite(high)
        )

    def _plan(self, planner: Planner, outcome: Verdict | None, lacks_a_bound: bool, tail: float) -> Plan:
        if isinstance(self.method, NoInterval):
            return Plan(met=None if self._goals.accuracy is None else False, target=self._goals.target(self.method))
        # With enough values and still no bound, the cause is one that a forecast knows nothing of.
        is_stuck = (
            lacks_a_bound and isinstance(self.method, ForecastFromWidth) and self._count >= self.method.smallest(tail)
        )
        plan = planner.plan(
            outcome == "inconclusive" and not is_stuck and not self._loss, self._spec.design == "unpaired"
        )
        if (
            self._spec.cluster_by
            and plan.met is False
            and plan.target
            and plan.half_width
            and self._chooser.measure.family == "mean"
        ):
            plan = replace(plan, rows_per_cluster=nesting.rows_to_shrink(self._samples, plan.target / plan.half_width))
        return plan

    def _variance(self) -> Variance | None:
        between = nesting.between_share(self._samples) if self._spec.cluster_by else None
        if between is None:
            return None
        systems = self._samples.systems
        return Variance(between, 1 - between, sum(s.rows for s in systems) / sum(s.units.n for s in systems))

    def _caveats(self, effect: Effect, change: Estimator | None, tail: float) -> Iterator[Caveat]:
        method, samples = self.method, self._samples
        if samples.is_assumed or any(caveat.code == "absent" for caveat in self.case.caveats):
            return
        if isinstance(method, NoInterval):
            needed = bootstrap.FEWEST_UNITS if self._spec.method == "bootstrap" else 2
            yield TooFew(n=self._count, needed=needed) if method.reason == "too_few" else NoVariation()
            return
        is_unbounded = effect.low is None or effect.high is None
        if is_unbounded:
            yield TooFew(n=self._count, needed=_count_to_bound(method, effect, tail, self._count))
        has_level = len(samples.systems) == 2 and not math.isnan(method.level)
        if has_level and change is None and not is_unbounded and not (isinstance(method, Exact) and not effect.value):
            yield BaselineNearZero()
        if any(self._dependences):
            yield self._dependent(tail)
        if isinstance(method, PairedMeans) and change and method.wanders:
            yield DependentBaseline(correlation=method.wanders.correlation)
        if isinstance(method, PairedMeans) and change and math.isnan(samples.systems[0].units.m2):
            yield FixedBaseline()
        if (at := self._chooser.too_steady(samples)) is not None:
            yield OneConstant(system=samples.systems[at].name)
        if isinstance(method, Coarse):
            yield Ties(step=method.step)
        if self._chooser.measure.success is not None and not any(system.units.mean for system in samples.systems):
            yield NoSuccesses(success=self._chooser.measure.success)
        if not isinstance(method, Exact):
            yield from shape_caveats(self._spec, self._chooser.measure, samples)

    def _dependent(self, tail: float) -> Caveat:
        low, high = self._chooser.choose(self._samples, (None,) * len(self._dependences)).effect.bounds(tail)
        found = [(sample, one) for sample, one in zip(self._samples.analysed, self._dependences, strict=True) if one]
        sample, strongest = max(found, key=lambda entry: entry[1].inflation)
        n = sample.units.n
        return Dependent(
            correlation=strongest.correlation,
            n=n,
            effective_n=n / strongest.inflation,
            plain_low=finite(low),
            plain_high=finite(high),
        )


def _count_to_bound(method: Method, effect: Effect, tail: float, count: int) -> int | None:
    if isinstance(method, bootstrap.Bootstrap) and count >= method.smallest(tail):
        return None
    fewest = max(method.smallest(tail, (effect.low is None, effect.high is None)), count + 1)
    return smallest_count(lambda n: method.projected(Scenario(n, tail)).effect.half_width(tail) < math.inf, fewest)


def _overlap(one: System, other: System) -> Literal["apart", "mean_inside", "partial"] | None:
    """The visual test."""
    if (
        one.low is None
        or one.high is None
        or other.low is None
        or other.high is None
        or one.value is None
        or other.value is None
    ):
        return None
    if one.high < other.low or other.high < one.low:
        return "apart"
    return "mean_inside" if one.low <= other.value <= one.high or other.low <= one.value <= other.high else "partial"


def _trace(sample: Sample) -> Trace | None:
    series = sample.units
    if not isinstance(series, Series):
        return None
    return Trace(sample.name, series.thinned.tolist(), series.stride, partial(normal_quantiles, series))
