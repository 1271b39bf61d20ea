"""Capping a measure's values, and whether what was cut off tells against a claim that the rest might support."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from howsure.caveats import CapDoubt, CapHides, Capped, Caveat
from howsure.errors import Advice, Setting, quoted
from howsure.intervals.method import Method
from howsure.numerics.samples import VALUE, Sample, Samples
from howsure.numerics.series import Floats, Series
from howsure.questions.judging import plain_verdict
from howsure.questions.sampled.methods import Chooser
from howsure.results import Claim
from howsure.spec.keys import Measure
from howsure.spec.study import Study
from howsure.statistics.pseudo_values import pseudo_values, with_differences
from howsure.units.cases import Case, systems_by_group

#: The column in which a capped sample keeps its values as they were.
_UNCAPPED = "uncapped"
#: Long tails make the uncapped t interval too hopeful, so it must clear the claim by far to excuse a worse tail.
_BEYOND_DOUBT = 0.001


def capped(study: Study, cases: Sequence[Case]) -> list[Case]:
    """Those whose measure has no cap stay as they are."""
    measures = study.spec.measure
    with_cap = systems_by_group(case for case in cases if measures[case.measure].cap is not None)
    caps = {(at, group): _cap(study, measures[at], systems) for (at, group), systems in with_cap.items()}
    return [
        case if (cap := caps.get(case.measure_and_group)) is None else _capped_case(case, measures[case.measure], cap)
        for case in cases
    ]


def _cap(study: Study, measure: Measure, systems: list[Sample]) -> float | None:
    """A percentile is that of all the group's systems together. None where they have no values."""
    parts = [system.values for system in systems if system.columns]
    if not parts or not isinstance(measure.cap, str):
        return float(measure.cap or 0.0) if parts else None
    values = np.concatenate(parts)
    cap = float(np.quantile(values, measure.cap_quantile or 1.0))
    if cap == values.min() < values.max():
        cause = f"{measure.cap} of {quoted(measure.label)} is {cap:g}, so that cap would make every value the same."
        raise study.error("measure", cause, Advice("Raise ", Setting(cap=None), ", or give it as a value."))
    return cap


def _capped_case(case: Case, measure: Measure, cap: float) -> Case:
    systems = tuple(_capped_sample(system, cap) if system.columns else system for system in case.samples.systems)
    measured = [system for system in systems if system.columns]
    if not measured:
        return case
    counts = [{"name": one.name, "capped": _count_capped(one), "total": len(one.values)} for one in measured]
    samples = with_differences(Samples(systems)) if case.samples.differences else Samples(systems)
    note = Capped(at=cap, quantile=measure.cap_quantile, systems=counts)
    return replace(case, samples=samples, caveats=(*case.caveats, note))


def _capped_sample(sample: Sample, cap: float) -> Sample:
    assert isinstance(sample.units, Series)
    columns = {**sample.columns, VALUE: np.minimum(sample.values, cap), _UNCAPPED: sample.values}
    found = replace(sample, columns=columns, nesting=None)
    return replace(found, units=replace(Series.of(found.unit_values), places=sample.units.places))


def _count_capped(sample: Sample) -> int:
    return int(np.count_nonzero(sample.columns[_UNCAPPED] > sample.values))


def cap_caveats(chooser: Chooser, samples: Samples, claim: Claim | None, capped_effect: float) -> list[Caveat]:
    """`samples` are the capped ones, before any pseudo-values."""
    are_capped = all(_UNCAPPED in system.columns for system in samples.systems)
    if claim is None or not are_capped or math.isnan(capped_effect) or not any(map(_count_capped, samples.systems)):
        return []
    uncapped = _with_values(chooser, samples, lambda sample: sample.columns[_UNCAPPED])
    reason = _reason(chooser, samples, uncapped, _as_seen(claim, capped_effect))
    return [CapHides(reason=reason, uncapped_means=[one.units.mean for one in uncapped.systems])] if reason else []


def _reason(chooser: Chooser, samples: Samples, uncapped: Samples, claim: Claim) -> CapDoubt | None:
    if 2 * sum(map(_count_capped, samples.systems)) > sum(len(system.values) for system in samples.systems):
        return "most_capped"
    tail, without_cap = (1 - chooser.study.spec.level) / 2, _plain_method(chooser, uncapped)
    if plain_verdict(without_cap, claim, tail) == "refuted":
        return "uncapped_refutes"
    if not samples.is_comparison or plain_verdict(without_cap, claim, min(tail, _BEYOND_DOUBT)) == "supported":
        return None
    excess = _with_values(chooser, samples, lambda sample: sample.columns[_UNCAPPED] - sample.values)
    is_worse = plain_verdict(_plain_method(chooser, excess), _without_margin(claim), tail) == "refuted"
    return "excess_differs" if is_worse else None


def _as_seen(claim: Claim, effect: float) -> Claim:
    """A claim of any difference is read as one in the direction that the capped values show."""
    if not claim.excludes_point:
        return claim
    one_sided = replace(claim, excludes_point=False)
    return replace(one_sided, high=None) if effect > (claim.low or 0.0) else replace(one_sided, low=None)


def _without_margin(claim: Claim) -> Claim:
    """No change toward any end that the claim has."""
    return Claim(None if claim.low is None else 0.0, None if claim.high is None else 0.0, includes_ends=True)


def _with_values(chooser: Chooser, samples: Samples, values_of: Callable[[Sample], Floats]) -> Samples:
    """Ready for a method, with other values in place of the capped ones."""
    changed = (replace(one, columns={**one.columns, VALUE: values_of(one)}) for one in samples.systems)
    found = Samples(tuple(pseudo_values(chooser.statistic, one, chooser.study.spec.is_ordered) for one in changed))
    return with_differences(found) if samples.differences else found


def _plain_method(chooser: Chooser, samples: Samples) -> Method:
    return chooser.ignoring_skew.choose(samples, (None,) * len(samples.analysed))
