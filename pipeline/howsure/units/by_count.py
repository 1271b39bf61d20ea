"""The reduction of rows that each count successes out of trials. Only sums are kept."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa

from howsure.caveats import Caveat, NoSharedPeriod, Overdispersed, SplitChanges
from howsure.columns import Binding, Census, Cleaned
from howsure.columns.counts import period_column
from howsure.errors import quoted
from howsure.numerics import totals
from howsure.numerics.samples import Sample, Samples
from howsure.numerics.series import Floats, Moments
from howsure.numerics.totals import Rate, Rates, Totals
from howsure.units.accumulator import Key
from howsure.units.assembly import Assembly
from howsure.units.cases import Case
from howsure.units.workers import Workers, jobs_of


def counted_cases(binding: Binding, census: Census, workers: Workers) -> list[Case]:
    gathered: dict[Key, Totals] = defaultdict(Totals)
    for parts in workers.reduce(jobs_of(binding), census.admit, _parts):
        for key, part in parts:
            gathered[key].add(part)
    cases = Assembly(binding, census, {}, {}).all()
    return [_with_counts(case, gathered, binding) for case in cases]


def _parts(cleaned: Cleaned, _: object) -> list[tuple[Key, Totals]]:
    parts, ends = [], np.cumsum(cleaned.tally.counts).tolist()
    for measure, columns in enumerate(zip(cleaned.values, cleaned.trials, strict=True)):
        counts = np.column_stack(columns)
        for (group, system), size, end in zip(cleaned.tally.cells, cleaned.tally.counts, ends, strict=True):
            rows = np.arange(end - size, end)
            rows = rows[~np.isnan(counts[rows, 0])]
            periods = {} if cleaned.pair is None else _by_period(cleaned.pair.take(rows), counts[rows])
            parts.append((Key(measure, group, (system,)), Totals.of(counts[rows], periods)))
    return parts


def _by_period(labels: pa.Array, counts: Floats) -> dict[str, Floats]:
    encoded = labels.dictionary_encode()
    sums = np.column_stack([np.bincount(encoded.indices.to_numpy(), column) for column in counts.T])
    return {name: own for name, own in zip(encoded.dictionary.to_pylist(), sums, strict=True) if own[1]}


def _with_counts(case: Case, gathered: Mapping[Key, Totals], binding: Binding) -> Case:
    names = [system.name for system in case.samples.systems]
    labels = names if binding.needs.has_systems else list(binding.study.spec.data)[:1]
    counted = [gathered.get(Key(case.measure, tuple(case.group.values()), (label,)), Totals()) for label in labels]
    if not all(one.trials for one in counted):
        shares = (Rate(one.share if one.trials else np.nan) for one in counted)
        return replace(case, samples=Samples(tuple(map(_sample, names, counted, shares))))
    rates = totals.compared(*counted) if len(counted) == 2 else totals.alone(*counted)
    samples = Samples(tuple(map(_sample, names, counted, rates.systems)))
    period = period_column(binding.study.spec, binding.tables[0])
    if rates.is_stratified and not binding.needs.has_baseline:
        cause = f"the split between the systems changes with {quoted(period)}, so their totals cannot be ranked."
        raise binding.study.error("rank", cause, "Compare them with a baseline, which allows for that.")
    return replace(case, samples=samples, caveats=(*case.caveats, *_caveats(counted, rates, period)))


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
