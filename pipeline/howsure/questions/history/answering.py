"""Fits each series of commits, and describes its changes."""

from collections.abc import Sequence
from dataclasses import replace

from howsure import verdict
from howsure.questions.history.findings import Describer, all_lost
from howsure.questions.history.fitting import Fit
from howsure.questions.history.keys import USUAL_RECENT, HistoryKeys
from howsure.questions.history.series import series_of
from howsure.questions.question import Question
from howsure.questions.sampled.goals import stated_claim
from howsure.reduce.cases import Measurements
from howsure.reduce.tidy import TidyRows
from howsure.results import Analysis, Finding
from howsure.results.history import History, Timeline
from howsure.stats.changes.evidence import FEWEST_AT_LEVEL
from howsure.stats.changes.search import FEWEST_COMMITS


def answer(question: Question, measurements: Measurements) -> Analysis:
    assert isinstance(measurements, TidyRows)
    study, spec = measurements.study, measurements.study.spec
    claims = [stated_claim(study, position) for position in range(len(spec.measure))]
    names, all_series = series_of(measurements, spec.own(HistoryKeys).order_by)
    recent = spec.own(HistoryKeys).recent or USUAL_RECENT
    alpha = (1 - spec.level) / (1 if spec.multiplicity == "none" else len(all_series))
    timelines = []
    for series in all_series:
        measure, claim = spec.measure[series.measure], claims[series.measure]
        if len(series.values):
            fit = Fit(series, measure, alpha, spec.level)
            timelines.append(Describer(fit, claim, names, recent, spec.level).timeline())
        else:
            timelines.append(all_lost(series, measure, claim))
    return replace(
        question.analysis(measurements, _newest_and_largest_first(timelines, names)),
        verdict=verdict.overall((one.verdict, one.verdict) for one in timelines),
        history=History(len(names), recent, tuple(timelines), FEWEST_AT_LEVEL, FEWEST_COMMITS, names),
        sampled="commits",
    )


def _newest_and_largest_first(timelines: Sequence[Timeline], names: Sequence[str]) -> list[Finding]:
    positions = {name: position for position, name in enumerate(names)}

    def rank(change: Finding) -> tuple[int, float]:
        assert isinstance(change.at, str)
        return positions[change.at], abs(change.relative.value) if change.relative else float("inf")

    return sorted((change for one in timelines for change in one.course.changes), key=rank, reverse=True)
