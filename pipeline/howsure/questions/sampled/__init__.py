"""Findings about the samples of one system or two: what an estimate, a comparison and a ranking share.

Each case goes through these steps, in `_drafts`:

1. `caps.py` caps its values, if the measure has a cap.
2. `preparing.py` replaces them by pseudo-values, if its statistic needs that, and takes out any covariate.
3. A `Chooser` (`methods.py`) picks the method, from the statistic's kind of interval and from what `ordering.py` finds
   of dependence between rows.
4. That makes a `Draft` (`finding.py`): a finding that waits to be told its share of the family's error rate. It then
   gets its verdict, its plan, and the caveats of `diagnostics.py`, `losses.py` and `typical.py`.

`abilities.py` and `rules.py` refuse, when the spec loads, whatever these steps cannot do.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from howsure.columns.needs import Needs
from howsure.errors import Advice, Setting
from howsure.planner import Split
from howsure.questions.family import Allowance, settle, strictest_tail
from howsure.questions.sampled import between_runs, finishing
from howsure.questions.sampled.caps import capped
from howsure.questions.sampled.finding import Described, Draft
from howsure.questions.sampled.goals import goals_of
from howsure.questions.sampled.losses import loss_caveats
from howsure.questions.sampled.methods import Chooser, keeps_rows
from howsure.questions.sampled.planned_size import planned_size
from howsure.questions.sampled.preparing import prepared
from howsure.results import Finding
from howsure.spec.keys import Spec
from howsure.units.cases import Measurements


def needs(spec: Spec, cases: Callable[[Sequence[str]], list[tuple[str, ...]]], has_systems: bool) -> Needs:
    return Needs(
        has_systems=has_systems,
        is_paired=spec.design == "paired",
        cases=cases,
        keeps_rows=partial(keeps_rows, spec),
    )


def drafts(measurements: Measurements, folds: int | None = None, split: Split | None = None) -> list[Draft]:
    def plan(guesses: Measurements, stated: Split | None, tuned_to: int | None) -> list[Finding]:
        return findings(guesses.study.spec, _drafts(guesses, folds, stated, tuned_to))

    return _drafts(measurements, folds, split, planned_size(measurements.study, plan))


def _drafts(measurements: Measurements, folds: int | None, split: Split | None, tuned_to: int | None) -> list[Draft]:
    study, spec = measurements.study, measurements.study.spec
    cases = capped(study, measurements.cases)
    choosers = [Chooser(study, measure, strictest_tail(spec, len(cases)), folds, tuned_to) for measure in spec.measure]
    if folds and any(measure.is_share for measure in spec.measure):
        remedy = Advice(
            "Give each fold's score in a row of its own, or set ", Setting("measure", statistic="mean"), "."
        )
        raise study.error("folds", "`folds` corrects only a mean, and this measure is a proportion.", remedy)
    between_runs.refuse_if_useless(study)
    finishing.refuse_if_none_finished(study, cases)
    goals = [replace(goals_of(study, position), split=split) for position in range(len(spec.measure))]
    described = Described()
    return [
        Draft(case, ready, choosers[case.measure], goals[case.measure], loss, described)
        for case, ready, loss in zip(cases, prepared(study, cases), loss_caveats(spec, cases), strict=True)
    ]


def findings(spec: Spec, family: Sequence[Draft]) -> list[Finding]:
    """An exact finding cannot be wrong by chance, so it takes no share of the error rate."""
    uncertain = [draft for draft in family if not draft.method.is_exact]
    settled = iter(settle(spec, uncertain) if uncertain else ())
    return [draft.finding(Allowance(1 - spec.level)) if draft.method.is_exact else next(settled) for draft in family]
