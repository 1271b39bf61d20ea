"""Fits each sweep, and settles its slope, predictions and crossings as one family."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from howsure.caveats import Caveat, Extrapolated, MayNotCross
from howsure.errors import Advice, Setting
from howsure.intervals.method import Method
from howsure.models.linear.estimates import LineCrossing, LineEstimate, NoLine
from howsure.planner import Goals
from howsure.questions.family import Allowance, Pending, settle
from howsure.questions.judging import Judge
from howsure.questions.question import Question
from howsure.questions.regression.fitting import FittedSweep, bend_of
from howsure.questions.regression.naming import with_named_measure
from howsure.questions.regression.planning import plan_of, with_shared_counts
from howsure.questions.regression.sweeps import has_clusters, sweeps_of
from howsure.questions.sampled.goals import stated_accuracy, stated_claim
from howsure.questions.sampled.rules import hypothesis_key
from howsure.results import Analysis, Claim, Finding
from howsure.spec.study import Study
from howsure.units.cases import Measurements
from howsure.units.tidy import TidyRows

MOST_FINDINGS = 10_000


def answer(question: Question, measurements: Measurements) -> Analysis:
    assert isinstance(measurements, TidyRows)
    study = with_named_measure(measurements.study)
    # A count that happens to be 0 or 1 is no proportion here.
    means = tuple(one.model_copy(update={"statistic": "mean"}) for one in study.spec.measure)
    rows = replace(measurements, study=study.changed(measure=means))
    goals = [_goals(rows.study, position) for position in range(len(means))]
    # A panel is the lines that may cross: those of one measure in one group.
    panels = [[FittedSweep(rows, sweep) for sweep in panel] for panel in sweeps_of(rows)]
    family = [one for fits in panels for one in _pending(fits, goals[fits[0].sweep.measure])]
    if len(family) > MOST_FINDINGS:
        raise rows.study.error("predict", f"there would be over {MOST_FINDINGS:,} findings.", "Predict fewer.")
    findings = with_shared_counts(settle(rows.study.spec, family))
    # All the findings of a family have one confidence.
    tail = (1 - findings[0].effect.confidence) / 2
    return replace(
        question.analysis(rows, findings),
        models=tuple(fit.model(tail) for fits in panels for fit in fits),
        cluster_by=rows.study.spec.cluster_by if has_clusters(rows) else (),
    )


def _goals(study: Study, position: int) -> Goals:
    measure = study.spec.measure[position]
    hypothesis = measure.hypothesis or study.spec.hypothesis
    if hypothesis and hypothesis.kind == "no_worse_than" and measure.better == "higher":
        cause = "where higher is better, `no_worse_than` could limit the slope's rise or its fall."
        remedy = Advice("State the lowest slope that you accept, with its sign, in ", Setting(greater_than=None), ".")
        raise study.error(hypothesis_key(measure, position), cause, remedy)
    return replace(stated_accuracy(study, position), claim=stated_claim(study, position))


def _pending(fits: Sequence[FittedSweep], goals: Goals) -> Iterator[Pending]:
    yield from (PendingSlope(fit, goals) for fit in fits)
    lines = [fit for fit in fits if fit.curve]
    yield from (PendingPrediction(fit, at) for at in fits[0].keys.predict for fit in lines)
    yield from (PendingCrossing(lines[0], other) for other in lines[1:])


def _judge(fit: FittedSweep, method: Method, claim: Claim | None = None, caveats: Sequence[Caveat] = ()) -> Judge:
    return Judge(method, claim, fit.spec.level, has_baseline=False, caveats=caveats)


def _finding(judge: Judge, fit: FittedSweep, kind: str, allowance: Allowance) -> Finding:
    found = judge.finding(allowance, kind, fit.measure, fit.sweep.group)
    caveats = fit.widenings(judge.method, judge.tail(allowance.alpha)) if isinstance(judge.method, LineEstimate) else []
    return replace(found, systems=(fit.system,), caveats=(*fit.caveats, *caveats))


def _beyond(smallest: float, largest: float, *values: float | None) -> list[Caveat]:
    is_inside = all(smallest <= value <= largest for value in values if value is not None)
    return [] if is_inside else [Extrapolated(smallest=smallest, largest=largest)]


@dataclass(frozen=True)
class PendingSlope:
    fit: FittedSweep
    goals: Goals

    @cached_property
    def _bend(self) -> list[Caveat]:
        claim = self.goals.claim
        bend = bend_of(self.fit, claim, 1 - self.fit.spec.level) if claim else None
        return [bend] if bend else []

    @cached_property
    def _judge(self) -> Judge:
        method = LineEstimate(self.fit.curve) if self.fit.curve else NoLine()
        return _judge(self.fit, method, self.goals.claim, (*self.fit.caveats, *self._bend))

    def smaller_p(self) -> float:
        # The tail matters only to a relative claim, which a slope never has.
        return self._judge.smaller_p(strictest_tail=0.5) if self._judge.method.has_interval else 1.0

    def finding(self, allowance: Allowance) -> Finding:
        found, method = _finding(self._judge, self.fit, "slope", allowance), self._judge.method
        if found.verdict != "refuted":
            found = replace(found, caveats=(*found.caveats, *self._bend))
        if isinstance(method, LineEstimate):
            found = replace(found, plan=plan_of(found, method, self.goals, allowance.alpha))
        return replace(found, unit=None) if self.fit.keys.is_power else found


@dataclass(frozen=True)
class PendingPrediction:
    fit: FittedSweep
    at: float

    def smaller_p(self) -> float:
        return 1.0

    def finding(self, allowance: Allowance) -> Finding:
        fit = self.fit
        assert fit.curve
        found = _finding(_judge(fit, LineEstimate(fit.curve, self.at)), fit, "prediction", allowance)
        return replace(found, at=self.at, caveats=(*found.caveats, *_beyond(*fit.range, self.at)))


@dataclass(frozen=True)
class PendingCrossing:
    baseline: FittedSweep
    other: FittedSweep

    def smaller_p(self) -> float:
        return 1.0

    def finding(self, allowance: Allowance) -> Finding:
        one, other = self.baseline, self.other
        assert one.curve
        assert other.curve
        method = LineCrossing(one.curve, other.curve)
        found = _finding(_judge(one, method), one, "crossover", allowance)
        effect = found.effect
        # One of each kind, the baseline's where both have it.
        by_code = {caveat.code: caveat for caveat in (*other.caveats, *one.caveats)}
        caveats = list(by_code.values())
        if effect.value is None or (method.has_interval and effect.high is None):
            caveats.append(MayNotCross())
        # Only where both were measured is a crossing seen.
        smallest, largest = max(one.range[0], other.range[0]), min(one.range[1], other.range[1])
        caveats += _beyond(smallest, largest, effect.value, effect.low, effect.high)
        return replace(found, unit=one.against_unit, systems=(one.system, other.system), caveats=tuple(caveats))
