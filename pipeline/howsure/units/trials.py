"""Where each row counts successes out of trials, the trials are the units, and the rows only add them up."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from howsure.caveats import Caveat, NoSharedPeriod, NotIndependent, Overdispersed, SplitChanges
from howsure.columns import Binding
from howsure.columns.counts import PERIOD, period_column
from howsure.errors import quoted
from howsure.numerics import totals
from howsure.numerics.samples import Sample, Samples
from howsure.numerics.series import Moments
from howsure.numerics.totals import Rate, Rates, Totals
from howsure.read.arrays import factorized
from howsure.units.cases import Case


def _totals(sample: Sample) -> Totals:
    if not sample.rows:
        return Totals()
    counts = np.column_stack([sample.values, sample.columns["out_of"]])
    if PERIOD not in sample.columns:
        return Totals.of(counts, {})
    codes, periods = factorized(sample.columns[PERIOD].astype(np.int64))
    sums = np.column_stack([np.bincount(codes, column) for column in counts.T])
    return Totals.of(counts, {period: own for period, own in zip(periods.tolist(), sums, strict=True) if own[1]})


def with_trials_as_units(case: Case, binding: Binding) -> Case:
    names = [system.name for system in case.samples.systems]
    counted = list(map(_totals, case.samples.systems))
    if not all(one.trials for one in counted):
        shares = (Rate(one.share if one.trials else np.nan) for one in counted)
        return replace(case, samples=Samples(tuple(map(_sample, names, counted, shares))))
    rates = totals.compared(*counted) if len(counted) == 2 else totals.alone(*counted)
    spec, doubts = binding.study.spec, []
    if rates.dispersion > 1 and spec.is_textbook and not spec.widens_for_dependence and not rates.is_stratified:
        rates, doubts = Rates(tuple(Rate(one.share) for one in counted)), [NotIndependent()]
    samples = Samples(tuple(map(_sample, names, counted, rates.systems)))
    period = period_column(spec, binding.tables[0])
    if rates.is_stratified and not binding.needs.has_baseline:
        cause = f"the split between the systems changes with {quoted(period)}, so their totals cannot be ranked."
        raise binding.study.error("rank", cause, "Compare them with a baseline, which allows for that.")
    return replace(case, samples=samples, caveats=(*case.caveats, *doubts, *_caveats(counted, rates, period)))


def _sample(name: str, counted: Totals, rate: Rate) -> Sample:
    if not counted.trials:
        return Sample(name)
    moments = Moments(counted.trials, rate.share, counted.trials * rate.share * (1 - rate.share))
    return Sample(name, moments, counted.rows, widening=rate.widening)


def _caveats(counted: list[Totals], rates: Rates, period: str | None) -> Iterator[Caveat]:
    are_aligned = len(counted) == 2 and totals.share_a_period(*counted)
    if period and rates.is_stratified:
        yield SplitChanges(column=period, pooled=[one.share for one in counted])
    if period and len(counted) == 2 and not are_aligned:
        yield NoSharedPeriod(column=period)
    if rates.dispersion > 1:
        yield Overdispersed(column=period, dispersion=rates.dispersion, of_difference=are_aligned)
