"""A measure's claim, accuracy and power in its own unit, which only the data could settle."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from howsure import verdict
from howsure.errors import quoted
from howsure.intervals.method import Method
from howsure.planner import Goals
from howsure.questions.sampled.rules import hypothesis_key, measure_breaches
from howsure.results import Claim
from howsure.spec.quantities import Mistake
from howsure.spec.study import KeyPath, Study


@contextmanager
def _at(study: Study, key: KeyPath) -> Iterator[None]:
    try:
        yield
    except Mistake as mistake:
        raise study.error(key, mistake.cause, mistake.remedy) from None


def stated_claim(study: Study, position: int) -> Claim | None:
    spec, measure = study.spec, study.spec.measure[position]
    hypothesis = measure.hypothesis or spec.hypothesis
    if hypothesis is None:
        return None
    with _at(study, hypothesis_key(measure, position)):
        return hypothesis.claim(measure.unit, measure.is_share, spec.design == "single", measure.better)


def stated_accuracy(study: Study, position: int) -> Goals:
    measure = study.spec.measure[position]
    accuracy = measure.accuracy or study.spec.accuracy
    if accuracy is None:
        return Goals()
    with _at(study, ("measure", position, "accuracy") if measure.accuracy else ("accuracy",)):
        width, is_relative = accuracy.resolve(measure.unit, measure.is_share)
    return Goals(accuracy=width, accuracy_is_relative=is_relative)


def goals_of(study: Study, position: int) -> Goals:
    spec, measure = study.spec, study.spec.measure[position]
    for breach in measure_breaches(spec, measure, position):
        raise study.error(*breach)
    is_proportion, is_single = measure.is_share, spec.design == "single"
    goals = Goals(None if is_single else Claim(0.0, 0.0, excludes_point=True, stated=False))
    if claim := stated_claim(study, position):
        goals = Goals(claim)
    goals = replace(stated_accuracy(study, position), claim=goals.claim)
    if spec.power and goals.claim:
        with _at(study, ("power", "effect")):
            effect, is_relative = spec.power.effect.resolve(measure.unit, is_proportion, is_single)
        goals = replace(goals, power_effect=effect, power_is_relative=is_relative, power_target=spec.power.target)
    return goals


def check_against(study: Study, goals: Goals, method: Method, is_proportion: bool) -> None:
    """Refuses goals that these samples cannot serve."""
    claim, spec = goals.claim, study.spec
    has_no_level = math.isnan(method.level) or (not method.level and not is_proportion and not spec.data)
    if has_no_level and (goals.accuracy_is_relative or goals.power_is_relative or (claim and claim.relative)):
        needed = "baseline_mean" if spec.design == "paired" else "mean"
        cause = "a percentage needs a mean, other than zero, to be a percentage of."
        raise study.error("summary" if spec.summary else "assume", cause, f"Add `{needed}`, or use the measure's unit.")
    if goals.power_is_relative and method.level < 0:
        cause = "a relative effect has no meaning on a negative baseline."
        raise study.error(("power", "effect"), cause, "Give it in the measure's unit.")
    _check_power_effect(study, goals, method, is_proportion)


def _check_power_effect(study: Study, goals: Goals, method: Method, is_proportion: bool) -> None:
    claim, spec, effect = goals.claim, study.spec, goals.true_effect(method)
    if claim is None or effect is None or spec.power is None or (claim.relative and not method.level > 0):
        return
    judged = effect / method.level if claim.relative else effect
    if claim.relative == goals.power_is_relative and goals.power_effect is not None:
        # As written, so that an effect exactly at the limit is not rounded past it.
        judged = goals.power_effect
    if verdict.judge(replace(claim, includes_ends=False), judged, judged) != "supported":
        cause = f"a true effect of {quoted(spec.power.effect)} lies outside the claim, so no study could support it."
        remedy = "Give an effect for which the hypothesis holds; it is candidate minus baseline, so mind its sign."
        if spec.design == "single":
            remedy = "Give a true value for which the hypothesis holds."
        raise study.error(("power", "effect"), cause, remedy)
    if is_proportion and spec.design != "single" and not 0 <= method.level + effect <= 1:
        cause = f"an effect of {quoted(spec.power.effect)} takes the proportion outside 0 to 100%."
        raise study.error(("power", "effect"), cause, "Give a smaller effect.")
