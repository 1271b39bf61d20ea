"""Fits each series, and gives a finding for each change and a timeline that holds them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from howsure import verdict
from howsure.caveats import Caveat, Gradual, Undone
from howsure.models.change_points.evidence import FEWEST_AT_LEVEL
from howsure.models.change_points.search import FEWEST_COMMITS
from howsure.models.change_points.sizes import LevelChange, LevelShift
from howsure.questions.family import Allowance, equal_share
from howsure.questions.history.fitting import FittedSeries
from howsure.questions.history.judging import SeriesJudge, SeriesRuling
from howsure.questions.history.series import CommitSeries, series_of
from howsure.questions.history.spec import USUAL_RECENT, HistoryKeys
from howsure.questions.history.suite import told_once, with_suites
from howsure.questions.history.violations import Violation
from howsure.questions.history.window import Window, obstacle
from howsure.questions.judging import Judge
from howsure.questions.question import Question
from howsure.questions.sampled.goals import stated_claim
from howsure.results import Analysis, Claim, Finding, System
from howsure.results.history import Course, History, Net, Stretch, Timeline
from howsure.spec.keys import Measure
from howsure.units.cases import Measurements
from howsure.units.tidy import TidyRows


def answer(question: Question, measurements: Measurements) -> Analysis:
    assert isinstance(measurements, TidyRows)
    study, spec = measurements.study, measurements.study.spec
    claims = [stated_claim(study, position) for position in range(len(spec.measure))]
    names, all_series = series_of(measurements)
    window = Window(len(names), spec.own(HistoryKeys).recent or USUAL_RECENT, measurements.moved_at)

    def fitted(series: CommitSeries) -> FittedSeries:
        return FittedSeries(series, spec.measure[series.measure], equal_share(spec, len(all_series)).alpha, spec.level)

    readings = with_suites(all_series, spec.measure, len(names), fitted)
    fits = [[fitted(series) for series in own if len(series.values)] for own in readings]
    changed = sum(any(map(window.has_change, own)) for own in fits)
    tail = equal_share(spec, changed).alpha

    def described(series: CommitSeries, own: Sequence[FittedSeries]) -> Timeline:
        """Net of the suite's noise, unless it breaks the claim only as it was measured."""
        claim = claims[series.measure]
        if not own:
            return all_lost(series, spec.measure[series.measure], claim)
        first = TimelineBuilder(own[0], claim, names, window, tail, spec.level)
        timeline = first.timeline()
        if claim is None or timeline.net or len(own) == 1:
            return timeline
        violation = SeriesJudge(own[1], claim, window, tail, spec.level).violation()
        # As measured, a climb may be no more than a few slow runners.
        if violation and violation.way != "climb":
            return replace(first, fit=own[1]).timeline()
        return timeline

    timelines = [described(series, own) for (series, *_), own in zip(readings, fits, strict=True)]
    return replace(
        question.analysis(measurements, _newest_and_largest_first(told_once(timelines), names)),
        verdict=verdict.overall((one.verdict, one.verdict) for one in timelines),
        history=History(len(names), window.recent, tuple(timelines), FEWEST_AT_LEVEL, FEWEST_COMMITS, names),
        sampled="commits",
    )


def _newest_and_largest_first(changes: Sequence[Finding], names: Sequence[str]) -> list[Finding]:
    positions = {name: position for position, name in enumerate(names)}

    def rank(change: Finding) -> tuple[int, float]:
        assert isinstance(change.at, str)
        return positions[change.at], abs(change.relative.value) if change.relative else float("inf")

    return sorted(changes, key=rank, reverse=True)


@dataclass(frozen=True)
class TimelineBuilder:
    fit: FittedSeries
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
            net=self._net(ruling.violation),
            doubt=ruling.doubt,
            caveats=series.caveats,
            is_suite=series.is_suite,
            is_net_of_suite=series.is_net_of_suite,
        )

    def _ruling(self) -> SeriesRuling:
        if self.claim is None:
            return SeriesRuling(doubt=obstacle(self.fit, self.window))
        return SeriesJudge(self.fit, self.claim, self.window, self.tail, self.confidence).ruling()

    def _commit(self, index: int) -> str:
        return self.names[int(self.fit.series.positions[index])]

    def _stretches(self) -> list[Stretch]:
        positions = self.fit.series.positions
        return [
            Stretch(int(positions[start]), int(positions[end - 1]), level.value)
            for (start, end), level in zip(pairwise(self.fit.edges), self.fit.levels, strict=True)
        ]

    def _net(self, violation: Violation | None) -> Net | None:
        return violation and Net(
            self._commit(violation.since), violation.value, violation.low, violation.high, violation.way
        )

    def _finding(self, number: int, ruling: SeriesRuling) -> Finding:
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
        bounds = LevelShift(level.value, level.se, level.df).bounds((1 - self.confidence) / 2)
        return System(name, level.commits, int(self.fit.series.rows[start:end].sum()), level.value, level.sd, *bounds)

    def _caveats(self, number: int, ruling: SeriesRuling) -> tuple[Caveat, ...]:
        caveats: list[Caveat] = [Gradual()] if self.fit.steps[number].is_gradual else []
        if number in ruling.undone:
            caveats.append(Undone(is_sure=ruling.undone[number]))
        return tuple(caveats)


def all_lost(series: CommitSeries, measure: Measure, claim: Claim | None) -> Timeline:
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
