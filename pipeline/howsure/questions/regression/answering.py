"""Fits each series, and settles its slope, predictions and crossings as one family."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from howsure.errors import Advice, Setting
from howsure.planner import Goals
from howsure.questions.family import Pending, settle
from howsure.questions.question import Question
from howsure.questions.regression.findings import Crossing, Prediction, Slope
from howsure.questions.regression.fitting import Fit
from howsure.questions.regression.planning import with_shared_counts
from howsure.questions.regression.series import has_clusters, series_of
from howsure.questions.sampled.goals import stated_accuracy, stated_claim
from howsure.questions.sampled.rules import hypothesis_key
from howsure.results import Analysis
from howsure.spec.study import Study
from howsure.units.cases import Measurements
from howsure.units.tidy import TidyRows

MOST_FINDINGS = 10_000


def answer(question: Question, measurements: Measurements) -> Analysis:
    assert isinstance(measurements, TidyRows)
    # A count that happens to be 0 or 1 is no proportion here.
    means = tuple(one.model_copy(update={"statistic": "mean"}) for one in measurements.study.spec.measure)
    rows = replace(measurements, study=measurements.study.changed(measure=means))
    goals = [_goals(rows.study, position) for position in range(len(means))]
    panels = [[Fit(rows, series) for series in panel] for panel in series_of(rows)]
    family = [one for fits in panels for one in _pending(fits, goals[fits[0].series.measure])]
    if len(family) > MOST_FINDINGS:
        raise rows.study.error("predict", f"there would be over {MOST_FINDINGS:,} findings.", "Predict fewer.")
    return replace(
        question.analysis(rows, with_shared_counts(settle(rows.study.spec, family))),
        models=tuple(fit.model() for fits in panels for fit in fits),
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


def _pending(fits: Sequence[Fit], goals: Goals) -> Iterator[Pending]:
    yield from (Slope(fit, goals) for fit in fits)
    lines = [fit for fit in fits if fit.curve]
    yield from (Prediction(fit, at) for at in fits[0].keys.predict for fit in lines)
    yield from (Crossing(lines[0], other) for other in lines[1:])
