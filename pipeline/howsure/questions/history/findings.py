"""A fitted series as results: a finding for each change, and a timeline that holds them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from howsure import verdict
from howsure.caveats import Caveat, Gradual, Undone
from howsure.models.change_points import sizes
from howsure.models.change_points.sizes import Shift
from howsure.questions.history.breaches import Breach, shift_for, verdict_on
from howsure.questions.history.fitting import Fit
from howsure.questions.history.judging import Ruling, SeriesJudge
from howsure.questions.history.series import Series
from howsure.questions.history.window import Window, obstacle
from howsure.results import Claim, Effect, Finding, Relative, System, finite
from howsure.results.history import Course, Net, Stretch, Timeline
from howsure.spec.keys import Measure


@dataclass(frozen=True)
class Describer:
    fit: Fit
    claim: Claim | None
    names: Sequence[str]
    window: Window
    #: The error rate of a bound on a change that the claim applies to.
    tail: float
    confidence: float

    def timeline(self) -> Timeline:
        fit, series, ruling = self.fit, self.fit.series, self._ruling()
        changes = [self._finding(number, ruling) for number in range(len(fit.steps))]
        now = fit.levels[-1].value
        missed = None if changes or fit.is_too_short else fit.detectable(self.window.recent)
        return Timeline(
            measure=fit.measure.label,
            unit=fit.measure.unit,
            group=series.group,
            commits=fit.count,
            last=self._commit(fit.count - 1),
            value=now,
            changes=len(changes),
            course=Course(series.positions.tolist(), series.values.tolist(), self._stretches(), changes),
            detectable=missed,
            detectable_relative=missed / now if missed is not None and now > 0 else None,
            claim=self.claim,
            verdict=ruling.verdict,
            net=self._net(ruling.breach),
            doubt=ruling.doubt,
            caveats=series.caveats,
            is_suite=series.is_suite,
            is_net_of_suite=series.is_net_of_suite,
        )

    def _ruling(self) -> Ruling:
        if self.claim is None:
            return Ruling(doubt=obstacle(self.fit, self.window))
        return SeriesJudge(self.fit, self.claim, self.window, self.tail, self.confidence).ruling()

    def _commit(self, index: int) -> str:
        return self.names[int(self.fit.series.positions[index])]

    def _stretches(self) -> list[Stretch]:
        positions = self.fit.series.positions
        return [
            Stretch(int(positions[start]), int(positions[end - 1]), level.value)
            for (start, end), level in zip(pairwise(self.fit.edges), self.fit.levels, strict=True)
        ]

    def _net(self, breach: Breach | None) -> Net | None:
        return breach and Net(self._commit(breach.since), breach.value, breach.low, breach.high, breach.way)

    def _finding(self, number: int, ruling: Ruling) -> Finding:
        fit, measure, step = self.fit, self.fit.measure, self.fit.steps[number]
        claim = self.claim if number in ruling.standing else None
        sides, alpha = (1, self.tail) if claim else (2, fit.alpha)
        before, after = fit.levels[number : number + 2]
        shift, tail = sizes.difference(before, after), alpha / sides
        method, df = ("clipped means", shift.df) if shift.se else ("exact", None)
        p_value = min(step.p_value * (1 - self.confidence) / fit.alpha, 1.0)
        finding = Finding(
            kind="change",
            measure=measure.label,
            unit=measure.unit,
            group=fit.series.group,
            statistic="mean",
            better=measure.better,
            claim=claim,
            systems=(self._system("before", number), self._system("after", number + 1)),
            effect=Effect(shift.value, *shift.bounds(tail), 1 - alpha, sides, method, df, {"se": shift.se}),
            relative=_relative(sizes.relative(before, after), tail),
            p_value=p_value,
            significance=verdict.significance(p_value),
            caveats=self._caveats(number, ruling),
            at=self._commit(step.location.at),
            # A commit that the series skipped may be the cause.
            earliest=self.names[fit.series.positions[step.location.earliest - 1] + 1],
            latest=self._commit(step.location.latest),
        )
        return self._judged(finding, claim, number) if claim else finding

    def _system(self, name: str, number: int) -> System:
        level, (start, end) = self.fit.levels[number], self.fit.edges[number : number + 2]
        bounds = Shift(level.value, level.se, level.df).bounds((1 - self.confidence) / 2)
        return System(name, level.commits, int(self.fit.series.rows[start:end].sum()), level.value, level.sd, *bounds)

    def _caveats(self, number: int, ruling: Ruling) -> tuple[Caveat, ...]:
        caveats: list[Caveat] = [Gradual()] if self.fit.steps[number].is_gradual else []
        if number in ruling.undone:
            caveats.append(Undone(is_sure=ruling.undone[number]))
        return tuple(caveats)

    def _judged(self, finding: Finding, claim: Claim, number: int) -> Finding:
        """Its p-values are then about the claim, as every finding's are."""
        before, after = self.fit.levels[number : number + 2]
        alpha, shift = 1 - self.confidence, shift_for(claim, before, after)
        outcome, alone = (verdict_on(claim, before, after, tail) for tail in (self.tail, alpha))
        p_values = verdict.p_values(claim, shift) if shift else (1.0, 1.0)
        support, refute = (min((p or 0.0) * alpha / self.tail, 1.0) for p in p_values)
        label = verdict.significance(min(support, refute))
        return replace(
            finding, verdict=outcome, verdict_alone=alone, p_value=support, p_refute=refute, significance=label
        )


def all_lost(series: Series, measure: Measure, claim: Claim | None) -> Timeline:
    return Timeline(
        measure=measure.label,
        unit=measure.unit,
        group=series.group,
        commits=0,
        last=None,
        value=None,
        changes=0,
        course=Course((), (), (), ()),
        claim=claim,
        verdict="inconclusive" if claim else None,
        doubt="lost_rows",
        caveats=series.caveats,
    )


def _relative(shift: Shift | None, tail: float) -> Relative | None:
    if shift is None or math.isinf(shift.value):
        return None
    return Relative(shift.value, *map(finite, shift.bounds(tail)))
