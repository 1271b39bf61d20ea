"""Counts each group's labels, and judges their shares."""

from dataclasses import replace

from howsure import verdict
from howsure.questions.categories.counting import Counting
from howsure.questions.categories.judging import judged_groups
from howsure.questions.question import Question
from howsure.results import Analysis
from howsure.units.cases import Measurements
from howsure.units.tidy import TidyRows


def answer(question: Question, measurements: Measurements) -> Analysis:
    assert isinstance(measurements, TidyRows)
    counting = Counting(measurements)
    groups = judged_groups(measurements.study, counting)
    return replace(
        question.analysis(measurements, [finding for group in groups for finding in group.findings]),
        verdict=verdict.overall(one for group in groups for one in group.verdicts()),
        models=tuple(group.model() for group in groups),
        implied=(*measurements.implied, *counting.assumed),
    )
