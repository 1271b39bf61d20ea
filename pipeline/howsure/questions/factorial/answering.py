"""Fits each experiment, and describes its terms."""

from dataclasses import replace

from howsure.questions.factorial.experiment import Experiment
from howsure.questions.factorial.findings import Describer
from howsure.questions.factorial.layout import layouts_of
from howsure.questions.question import Question
from howsure.results import Analysis
from howsure.units.cases import Measurements
from howsure.units.tidy import TidyRows


def answer(question: Question, measurements: Measurements) -> Analysis:
    assert isinstance(measurements, TidyRows)
    experiments = [Experiment(measurements.study, layout) for layout in layouts_of(measurements)]
    terms = sum(experiment.term_count for experiment in experiments)
    describers = [Describer(experiment, terms) for experiment in experiments]
    analysis = question.analysis(measurements, [finding for one in describers for finding in one.findings()])
    # Nobody claims that every term matters.
    verdict = analysis.verdict if measurements.study.spec.states_hypothesis else None
    return replace(analysis, verdict=verdict, models=tuple(one.model() for one in describers))
