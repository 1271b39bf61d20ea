"""A fitted series as results: a finding for each change, and a timeline that holds them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from howsure import verdict
from howsure.caveats import Caveat, Gradual, Undone
from howsure.models.change_points.sizes import LevelChange, Shift
from howsure.questions.family import Allowance
from howsure.questions.history.breaches import Breach
from howsure.questions.history.fitting import Fit
from howsure.questions.history.judging import Ruling, SeriesJudge
from howsure.questions.history.series import Series
from howsure.questions.history.window import Window, obstacle
from howsure.questions.judging import Judge
from howsure.results import Claim, Finding, System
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
        fit, step = self.fit, self.fit.steps[number]
        claim = self.claim if number in ruling.standing else None
        alpha = self.tail if claim else fit.alpha
        allowance = Allowance(alpha, (1 - self.confidence) / alpha)
        judge = Judge(LevelChange(*fit.levels[number : number + 2]), claim, self.confidence, has_baseline=True)
        finding = replace(
            judge.finding(allowance, "change", fit.measure, fit.series.group),
            statistic="mean",
            systems=(self._system("before", number), self._system("after", number + 1)),
            caveats=self._caveats(number, ruling),
            at=self._commit(step.location.at),
            # A commit that the series skipped may be the cause.
            earliest=self.names[fit.series.positions[step.location.earliest - 1] + 1],
            latest=self._commit(step.location.latest),
        )
        if claim:
            return finding
        # With no claim to be about, the p-value is that of there being a change at all.
        p_value = min(step.p_value * (1 - self.confidence) / alpha, 1.0)
        return replace(finding, p_value=p_value, significance=verdict.significance(p_value))

    def _system(self, name: str, number: int) -> System:
        level, (start, end) = self.fit.levels[number], self.fit.edges[number : number + 2]
        bounds = Shift(level.value, level.se, level.df).bounds((1 - self.confidence) / 2)
        return System(name, level.commits, int(self.fit.series.rows[start:end].sum()), level.value, level.sd, *bounds)

    def _caveats(self, number: int, ruling: Ruling) -> tuple[Caveat, ...]:
        caveats: list[Caveat] = [Gradual()] if self.fit.steps[number].is_gradual else []
        if number in ruling.undone:
            caveats.append(Undone(is_sure=ruling.undone[number]))
        return tuple(caveats)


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
