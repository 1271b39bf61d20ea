"""Fits each series of commits, and describes its changes."""

from collections.abc import Sequence
from dataclasses import replace

from howsure import verdict
from howsure.models.change_points.evidence import FEWEST_AT_LEVEL
from howsure.models.change_points.search import FEWEST_COMMITS
from howsure.questions.family import equal_share
from howsure.questions.history.findings import Describer, all_lost
from howsure.questions.history.fitting import Fit
from howsure.questions.history.judging import SeriesJudge
from howsure.questions.history.keys import USUAL_RECENT, HistoryKeys
from howsure.questions.history.series import Series, series_of
from howsure.questions.history.suite import told_once, with_suites
from howsure.questions.history.window import Window
from howsure.questions.question import Question
from howsure.questions.sampled.goals import stated_claim
from howsure.results import Analysis, Finding
from howsure.results.history import History, Timeline
from howsure.units.cases import Measurements
from howsure.units.tidy import TidyRows


def answer(question: Question, measurements: Measurements) -> Analysis:
    assert isinstance(measurements, TidyRows)
    study, spec = measurements.study, measurements.study.spec
    claims = [stated_claim(study, position) for position in range(len(spec.measure))]
    names, all_series = series_of(measurements)
    window = Window(len(names), spec.own(HistoryKeys).recent or USUAL_RECENT, measurements.moved_at)

    def fitted(series: Series) -> Fit:
        return Fit(series, spec.measure[series.measure], equal_share(spec, len(all_series)).alpha, spec.level)

    readings = with_suites(all_series, spec.measure, len(names), fitted)
    fits = [[fitted(series) for series in own if len(series.values)] for own in readings]
    changed = sum(any(map(window.has_change, own)) for own in fits)
    tail = equal_share(spec, changed).alpha

    def described(series: Series, own: Sequence[Fit]) -> Timeline:
        """The first reading of it, unless only the second is refuted. There, a climb may be a few slow runners."""
        claim = claims[series.measure]
        if not own:
            return all_lost(series, spec.measure[series.measure], claim)
        first = Describer(own[0], claim, names, window, tail, spec.level)
        timeline = first.timeline()
        if claim is None or timeline.net or len(own) == 1:
            return timeline
        breach = SeriesJudge(own[1], claim, window, tail, spec.level).breach()
        return replace(first, fit=own[1]).timeline() if breach and breach.way != "climb" else timeline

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
