"""A regression's findings, each waiting for its share of the error rate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from howsure.caveats import Caveat, Extrapolated, MayNotCross
from howsure.intervals.method import Method
from howsure.models.linear.estimates import Contrast, Crossover, NoLine
from howsure.planner import Goals
from howsure.questions.family import Allowance
from howsure.questions.judging import Judge
from howsure.questions.regression.bends import bend_of
from howsure.questions.regression.fitting import Fit
from howsure.questions.regression.planning import plan_of
from howsure.results import Claim, Finding


def _judge(fit: Fit, method: Method, claim: Claim | None = None, caveats: Sequence[Caveat] = ()) -> Judge:
    return Judge(method, claim, fit.spec.level, has_baseline=False, caveats=caveats)


def _finding(judge: Judge, fit: Fit, kind: str, allowance: Allowance) -> Finding:
    found = judge.finding(allowance, kind, fit.measure, fit.series.group)
    caveats = fit.widenings(judge.method, judge.tail(allowance.alpha)) if isinstance(judge.method, Contrast) else []
    return replace(found, systems=(fit.system,), caveats=(*fit.caveats, *caveats))


def _beyond(smallest: float, largest: float, *values: float | None) -> list[Caveat]:
    is_inside = all(smallest <= value <= largest for value in values if value is not None)
    return [] if is_inside else [Extrapolated(smallest=smallest, largest=largest)]


@dataclass(frozen=True)
class Slope:
    fit: Fit
    goals: Goals

    @cached_property
    def _bend(self) -> list[Caveat]:
        claim = self.goals.claim
        bend = bend_of(self.fit, claim, 1 - self.fit.spec.level) if claim else None
        return [bend] if bend else []

    @cached_property
    def _judge(self) -> Judge:
        method = Contrast(self.fit.curve) if self.fit.curve else NoLine()
        return _judge(self.fit, method, self.goals.claim, (*self.fit.caveats, *self._bend))

    def smaller_p(self) -> float:
        return self._judge.smaller_p(0.5) if self._judge.method.has_interval else 1.0

    def finding(self, allowance: Allowance) -> Finding:
        found, method = _finding(self._judge, self.fit, "slope", allowance), self._judge.method
        if found.verdict != "refuted":
            found = replace(found, caveats=(*found.caveats, *self._bend))
        if isinstance(method, Contrast):
            found = replace(found, plan=plan_of(found, method, self.goals, allowance.alpha))
        return replace(found, unit=None) if self.fit.keys.is_power else found


@dataclass(frozen=True)
class Prediction:
    fit: Fit
    at: float

    def smaller_p(self) -> float:
        return 1.0

    def finding(self, allowance: Allowance) -> Finding:
        fit = self.fit
        assert fit.curve
        found = _finding(_judge(fit, Contrast(fit.curve, self.at)), fit, "prediction", allowance)
        return replace(found, at=self.at, caveats=(*found.caveats, *_beyond(*fit.range, self.at)))


@dataclass(frozen=True)
class Crossing:
    baseline: Fit
    other: Fit

    def smaller_p(self) -> float:
        return 1.0

    def finding(self, allowance: Allowance) -> Finding:
        one, other = self.baseline, self.other
        assert one.curve
        assert other.curve
        method = Crossover(one.curve, other.curve)
        found = _finding(_judge(one, method), one, "crossover", allowance)
        effect, caveats = found.effect, [*{caveat.code: caveat for caveat in (*other.caveats, *one.caveats)}.values()]
        if effect.value is None or (method.has_interval and effect.low is None):
            caveats.append(MayNotCross())
        # Only where both were measured is a crossing seen.
        smallest, largest = max(one.range[0], other.range[0]), min(one.range[1], other.range[1])
        caveats += _beyond(smallest, largest, effect.value, effect.low, effect.high)
        return replace(found, unit=one.against_unit, systems=(one.system, other.system), caveats=tuple(caveats))
