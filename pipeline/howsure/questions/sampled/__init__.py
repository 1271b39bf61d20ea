"""Findings about the samples of one system or two, which several questions share."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from howsure.bind.needs import Needs
from howsure.errors import Advice, Setting
from howsure.planner import Split
from howsure.questions.family import strictest_tail
from howsure.questions.sampled.finding import Described, Draft
from howsure.questions.sampled.goals import goals_of
from howsure.questions.sampled.losses import loss_caveats
from howsure.questions.sampled.methods import Chooser, keeps_rows
from howsure.reduce.cases import Measurements
from howsure.spec.models import Spec


def needs(spec: Spec, cases: Callable[[Sequence[str]], list[tuple[str, ...]]], has_systems: bool) -> Needs:
    return Needs(
        has_systems=has_systems, is_paired=spec.design == "paired", cases=cases, keeps_rows=partial(keeps_rows, spec)
    )


def drafts(measurements: Measurements, folds: int | None = None, split: Split | None = None) -> list[Draft]:
    study, cases, spec = measurements.study, measurements.cases, measurements.study.spec
    choosers = [Chooser(study, measure, strictest_tail(spec, len(cases)), folds) for measure in spec.measure]
    if folds and any(measure.family != "mean" for measure in spec.measure):
        remedy = Advice(
            "Give each fold's score in a row of its own, or set ", Setting("measure", statistic="mean"), "."
        )
        raise study.error("folds", "`folds` corrects only a mean, and this measure is a proportion.", remedy)
    goals = [replace(goals_of(study, position), split=split) for position in range(len(spec.measure))]
    described = Described()
    return [
        Draft(case, choosers[case.measure], goals[case.measure], loss, described)
        for case, loss in zip(cases, loss_caveats(spec, cases), strict=True)
    ]
