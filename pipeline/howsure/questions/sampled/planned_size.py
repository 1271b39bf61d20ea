"""The size that anytime-valid intervals are tuned to. They hold only if the data has no say in it."""

from collections.abc import Callable
from functools import partial

from howsure.columns.needs import Needs
from howsure.errors import HowsureError
from howsure.planner import Split
from howsure.results import Finding
from howsure.spec.keys import UNNAMED, Spec
from howsure.spec.study import Study
from howsure.units.cases import Measurements
from howsure.units.figures import from_figures

#: Gives the findings, and so the plans, of these guesses under this split, with intervals tuned to this size.
PlanFor = Callable[[Measurements, Split | None, int | None], list[Finding]]
#: The plan hardly moves with the tuning, so about five rounds are the rule.
_MOST_ROUNDS = 10
#: Sizes that differ by less than this share give the same intervals.
_CLOSE = 1e-5


def planned_size(study: Study, plan_for: PlanFor) -> int | None:
    """In units of each system, or of the one with the smaller share. None leaves the default tuning."""
    if not study.spec.is_sequential:
        return None
    guessed = _from_guesses(study, plan_for) if is_tuned_by_guesses(study.spec) else None
    return guessed or _from_budget(study.spec)


def is_tuned_by_guesses(spec: Spec) -> bool:
    return spec.is_sequential and bool(spec.assume) and (spec.power is not None or _has_accuracy(spec))


def _from_budget(spec: Spec) -> int | None:
    """A budget is the study's size only if nothing can stop the run sooner.

    Otherwise it is a limit, which most runs stay far below and which is raised when the data leaves the question open.
    Tuning to it would delay every clear verdict, and let the data choose the tuning.
    """
    if spec.run is None or spec.run.until == "verdict" or _has_accuracy(spec):
        return None
    return spec.run.budget.blocks


def _has_accuracy(spec: Spec) -> bool:
    return spec.accuracy is not None or any(measure.accuracy for measure in spec.measure)


def _from_guesses(study: Study, plan_for: PlanFor) -> int | None:
    try:
        guesses = _guesses(study)
        return _fixed_point(partial(_count_needed, plan_for, guesses, _stated_split(guesses)))
    except HowsureError:
        # Guesses that give no plan are refused while they are all there is. They must not block the data's answer.
        return None


def _guesses(study: Study) -> Measurements:
    """As they are before there is data, which may bring other systems and another kind of measure."""
    spec, measure = study.spec, study.spec.measure[0]
    if measure.is_share != next(iter(spec.assume.values())).is_proportion:
        # A count may have been only 0 or 1 so far.
        study = study.changed(measure=(measure.model_copy(update={"statistic": None}),))
    if UNNAMED not in spec.assume:
        baseline = spec.baseline if spec.baseline in spec.assume else next(iter(spec.assume))
        candidates = tuple(name for name in spec.candidate if name in spec.assume and name != baseline)
        study = study.changed(baseline=baseline, candidate=candidates)
    is_single = spec.design == "single"
    needs = Needs(
        has_systems=not is_single,
        is_paired=spec.design == "paired",
        cases=lambda names: [(names[0],)] if is_single else [(names[0], name) for name in names[1:]],
        keeps_rows=lambda _: False,
    )
    return from_figures(study.changed(summary={}), needs)


def _stated_split(guesses: Measurements) -> Split | None:
    """Never the split that the data shows, which other plans go by."""
    shares = getattr(guesses.study.spec, "allocation", None)
    names = {system.name for case in guesses.cases for system in case.samples.systems}
    return Split(shares) if isinstance(shares, dict) and names <= shares.keys() else None


def _count_needed(plan_for: PlanFor, guesses: Measurements, split: Split | None, tuned_to: int | None) -> int | None:
    plans = [finding.plan for finding in plan_for(guesses, split, tuned_to)]
    return max((count for plan in plans for count in (plan.n, plan.n_power) if count), default=None)


def _fixed_point(count_needed: Callable[[int | None], int | None]) -> int | None:
    """The size at which intervals tuned to it meet the goals. Exact counts can go round a few close sizes instead."""
    tried: list[int] = []
    size = count_needed(None)
    while size and len(tried) < _MOST_ROUNDS and all(abs(size - one) > _CLOSE * size for one in tried):
        tried.append(size)
        size = count_needed(size)
    return size
