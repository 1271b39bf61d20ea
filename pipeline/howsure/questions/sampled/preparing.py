"""A case's samples to what its method sees: the values themselves, or pseudo-values, adjusted for any covariate."""

import math
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from howsure.caveats import Adjusted, Caveat, CovariateDiffers, NotAdjusted, NotDefined, WorseThanChance
from howsure.errors import Advice, Setting, quoted
from howsure.intervals.method import satterthwaite
from howsure.numerics import covariate
from howsure.numerics.clusters import as_means_of_rows
from howsure.numerics.reference import t_beyond, z_critical
from howsure.numerics.samples import Sample, Samples
from howsure.numerics.series import Moments
from howsure.spec.keys import Measure
from howsure.spec.study import Study
from howsure.statistics import Interval
from howsure.statistics.pseudo_values import pseudo_values, with_differences
from howsure.statistics.statistic import Undefined
from howsure.units.cases import Case, systems_by_group

#: The p-value below which a covariate differs between the systems by more than chance.
_IMBALANCE_ALARM = 0.001


class Prepared(NamedTuple):
    samples: Samples
    caveats: list[Caveat]


class _System(NamedTuple):
    sample: Sample
    #: Set where its rows have no such statistic. The sample then has only its count.
    undefined: NotDefined | None = None


def prepared(study: Study, cases: Sequence[Case]) -> list[Prepared]:
    """One for each case."""
    preparer = _Preparer(study, cases)
    found = list(map(preparer.prepared, cases))
    for position in range(len(study.spec.measure)):
        _refuse_if_never_defined(
            study, position, [one for case, one in zip(cases, found, strict=True) if case.measure == position]
        )
    return found


class _Preparer:
    def __init__(self, study: Study, cases: Sequence[Case]) -> None:
        self._study, self._spec = study, study.spec
        #: By each sample's `id`. A system of a ranking is in many pairs.
        self._systems: dict[int, _System] = {}
        #: A ranking's values must be comparable, so all its systems are adjusted to one mean of the covariate.
        self._ranked = systems_by_group(cases) if getattr(self._spec, "rank", False) else {}

    def prepared(self, case: Case) -> Prepared:
        measure, samples = self._spec.measure[case.measure], case.samples
        if not measure.needs_pseudo_values or not any(system.columns for system in samples.systems):
            is_mean = measure.likely_statistic.is_a_mean
            return Prepared(as_means_of_rows(samples) if is_mean else samples, [])
        if measure.truth and samples.differences:
            self._refuse_if_truths_differ(case)
        systems = [self._system(measure, sample) for sample in samples.systems]
        found = Samples(tuple(system.sample for system in systems))
        if undefined := next((system.undefined for system in systems if system.undefined), None):
            return Prepared(found, [undefined])
        caveats: list[Caveat] = []
        if measure.covariate:
            found, caveats = self._adjusted(case, measure, found)
        caveats += _backwards(measure, systems[0].sample)
        return Prepared(with_differences(found) if samples.differences else found, caveats)

    def _refuse_if_truths_differ(self, case: Case) -> None:
        one, other = case.samples.systems
        gaps = one.totals(one.columns["truth"]) - other.totals(other.columns["truth"])
        if differing := int(np.count_nonzero(np.abs(gaps) > 1e-9)):
            cause = (
                f"{quoted(one.name)} and {quoted(other.name)} have other true labels for {differing:,} of their keys."
            )
            remedy = Advice("Check that ", Setting(pair_by=None), " names one example, of one version of the test set.")
            raise self._study.error("pair_by", cause, remedy)

    def _system(self, measure: Measure, sample: Sample) -> _System:
        if id(sample) not in self._systems:
            self._systems[id(sample)] = self._with_pseudo_values(measure, sample)
        return self._systems[id(sample)]

    def _with_pseudo_values(self, measure: Measure, sample: Sample) -> _System:
        if not sample.columns:
            return _System(sample)
        try:
            return _System(pseudo_values(measure.likely_statistic, sample, self._spec.is_ordered))
        except Undefined as undefined:
            only_count = Sample(sample.name, Moments(sample.units.n, math.nan, math.nan), sample.rows)
            return _System(only_count, NotDefined(system=sample.name, reason=str(undefined)))

    def _adjusted(self, case: Case, measure: Measure, samples: Samples) -> Prepared:
        column, is_paired = measure.covariate or "", case.samples.differences is not None
        if samples.count < 2:
            return Prepared(samples, [NotAdjusted(column=column)])
        caveats = _imbalance(column, samples, is_paired)
        fit = covariate.slope_within_pairs if is_paired else covariate.slope_within_systems
        slope = fit(*samples.systems) if samples.count >= covariate.FEWEST_TO_ADJUST else None
        if slope is None:
            return Prepared(samples, [*caveats, NotAdjusted(column=column)])

        ranked = [self._system(measure, sample).sample for sample in self._ranked.get(case.measure_and_group, ())]
        everyone = [sample for sample in ranked or samples.systems if sample.columns]
        overall = reduce(Moments.pooled, map(covariate.moments_of_covariate, everyone))
        if is_paired:
            found = Samples(covariate.adjusted_pairs(samples.systems, slope, overall))
        else:
            found = Samples(tuple(covariate.adjusted(sample, slope, overall) for sample in samples.systems))
        if (
            measure.likely_statistic.interval is Interval.LOG_STUDENT
            and min(one.units.mean for one in found.systems) <= 0
        ):
            # A few units with a far covariate have moved a positive statistic past zero.
            return Prepared(samples, [*caveats, NotAdjusted(column=column)])
        plain, left = _squared_error(samples, is_paired), _squared_error(found, is_paired)
        note = Adjusted(column=column, slope=slope.value, variance_ratio=left / plain if plain else 1.0)
        return Prepared(found, [*caveats, note])


def _backwards(measure: Measure, baseline: Sample) -> list[Caveat]:
    """A candidate that is worse than chance may really be. A baseline that is has its scores the wrong way round."""
    chance, units = measure.likely_statistic.chance, baseline.units
    if chance is None or units.n < 2 or units.mean + z_critical(0.025) * units.sd / math.sqrt(units.n) >= chance:
        return []
    return [WorseThanChance(system=baseline.name)]


def _squared_error(samples: Samples, is_paired: bool) -> float:
    analysed = with_differences(samples).analysed if is_paired else samples.systems
    return sum(sample.units.variance / sample.units.n for sample in analysed)


def _imbalance(column: str, samples: Samples, is_paired: bool) -> list[Caveat]:
    """A covariate from before the experiment differs between the systems only by chance. This is the t test of that."""
    one, other = map(covariate.moments_of_covariate, samples.systems)
    if one.pooled(other).is_constant():
        return []
    parts = [covariate.gaps_within_pairs(*samples.systems)] if is_paired else [one, other]
    if is_paired and parts[0].is_constant(abs(one.mean)) and not parts[0].mean:
        return []
    errors = [(part.variance / part.n, part.n - 1.0) for part in parts]
    se = math.sqrt(sum(error for error, _ in errors))
    p_value = 2 * t_beyond(abs(other.mean - one.mean) / se, satterthwaite(*errors)) if se else 0.0
    if p_value >= _IMBALANCE_ALARM:
        return []
    return [CovariateDiffers(column=column, baseline_mean=one.mean, candidate_mean=other.mean, p_value=p_value)]


def _refuse_if_never_defined(study: Study, position: int, found: Sequence[Prepared]) -> None:
    """In one group that is a caveat. In all of them it is a mistake in the spec."""
    undefined = [caveat for one in found for caveat in one.caveats if isinstance(caveat, NotDefined)]
    if not undefined or any(math.isfinite(system.units.mean) for one in found for system in one.samples.systems):
        return
    measure = study.spec.measure[position]
    cause = f"there is no {measure.likely_statistic.phrase(measure.label)}: {undefined[0].reason}."
    keys = [Setting(**{key: None}) for key in (*measure.likely_statistic.reads, "success") if getattr(measure, key)]
    named = Advice(keys[0], *(Advice(" and ", key) for key in keys[1:])) if keys else "the column"
    raise study.error(("measure", position), cause, Advice("Check ", named, "."))


def remarks(measure: Measure, samples: Samples, caveats: list[Caveat]) -> list[str]:
    """What the method's mean and sd, or its trials, are of."""
    statistic, said = measure.likely_statistic, []
    if samples.systems[0].trials:
        said.append(
            "Here n is the number of independent trials that would give a proportion this statistic's standard error."
        )
    elif measure.needs_pseudo_values and samples.systems[0].columns:
        said.append(statistic.remark(measure.column or measure.label, measure.per or ""))
    said += [
        f"Here each value is less {one.slope:.4g} × ({one.column} − its mean in both systems), "
        "and sd allows for the error of that slope."
        for one in caveats
        if isinstance(one, Adjusted)
    ]
    return list(filter(None, said))
