"""Benchmarks of which a tool kept only the count, the mean and the spread."""

from functools import reduce
from itertools import compress

import numpy as np
import pyarrow as pa

from howsure.columns import Binding, Cell, Reading, Tallies, Tally
from howsure.columns.blocks import Cleaned
from howsure.columns.cleaning import accepted_by_where, clean_rows
from howsure.columns.sampled import cell_of, names_the_file
from howsure.errors import refusal
from howsure.numerics.series import EMPTY, Moments
from howsure.read.convention import Convention, ToolSummary
from howsure.read.table import Rows, Table
from howsure.spec import dimensions
from howsure.spec.keys import Measure, Spec
from howsure.units.accumulator import Key


def tool_summaries(binding: Binding, tallies: Tallies) -> dict[Key, Moments]:
    found: dict[Key, list[Moments]] = {}
    for table, reading in zip(binding.tables, binding.readings, strict=True):
        for key, moments in _of_file(binding, tallies, table, reading).items():
            found.setdefault(key, []).append(moments)
    return {key: _pooled(files, bool(binding.study.spec.cluster_by)) for key, files in found.items()}


def _pooled(files: list[Moments], is_clustered: bool) -> Moments:
    """The only cluster that a summary allows is its file, whose mean is then one unit. So too if it has no spread."""
    if is_clustered or (len(files) > 1 and any(np.isnan(one.m2) for one in files)):
        files = [Moments(1, one.mean, 0.0) for one in files]
    return reduce(Moments.pooled, files, EMPTY)


def _of_file(binding: Binding, tallies: Tallies, table: Table, reading: Reading) -> dict[Key, Moments]:
    found: dict[Key, Moments] = {}
    if not (convention := table.convention):
        return found
    _refuse_if_averaged(binding, table, convention)
    for summary, (group, system) in _admitted(binding.study.spec, tallies, table, reading, convention):
        for at, measure in enumerate(binding.measures):
            if measure.column == summary.column:
                _refuse_if_rows_needed(binding, measure, table, convention)
                key = Key(at, group, (system,))
                found[key] = found.get(key, EMPTY).pooled(_in_unit_of(measure, summary, convention))
    return found


def _admitted(
    spec: Spec, tallies: Tallies, table: Table, reading: Reading, convention: Convention
) -> list[tuple[ToolSummary, Cell]]:
    """The summaries that `where` accepts. Their labels go through it as rows do."""
    summaries, tally = convention.summaries, Tally(reading.index, 0)
    rows = _as_rows(table, reading, convention)
    kept = list(compress(summaries, accepted_by_where(reading, rows, tally)))
    tally.cells = [cell_of(spec, table, summary.labels) for summary in kept]
    tally.systems = {system: 0 for _, system in tally.cells}
    tallies.register(tally)
    return list(zip(kept, tally.cells, strict=True))


def summaries_as_rows(binding: Binding, table: Table, reading: Reading) -> Cleaned | None:
    """For tidy rows, each summary's mean is one row. None where the file has no summaries."""
    if not (table.convention and table.convention.summaries):
        return None
    if binding.study.spec.warmup:
        raise _only_summaries(table, table.convention)
    rows = _as_rows(table, reading, table.convention)
    return clean_rows(reading, rows, Tally(reading.index, 0, read=len(rows.lines)))


def _as_rows(table: Table, reading: Reading, convention: Convention) -> Rows:
    summaries, request = convention.summaries, reading.request
    columns = {at: _column(table.columns[at], convention) for at in (*request.texts, *request.numbers)}
    return Rows(columns, np.zeros(len(summaries), np.int64))


def _column(name: str, convention: Convention) -> pa.Array:
    if any(measure.column == name for measure in convention.measures):
        means = [one.moments.mean if one.column == name else np.nan for one in convention.summaries]
        return pa.array(means, pa.float64())
    return pa.array([one.labels.get(name, "") for one in convention.summaries], pa.string())


def _in_unit_of(measure: Measure, summary: ToolSummary, convention: Convention) -> Moments:
    own_unit = next(known.unit for known in convention.measures if known.column == summary.column)
    factor = float(dimensions.conversion(own_unit or "", measure.unit or "") or 1)
    return Moments(summary.moments.n, summary.moments.mean * factor, summary.moments.m2 * factor**2)


def _refuse_if_averaged(binding: Binding, table: Table, convention: Convention) -> None:
    if convention.is_averaged and any(map(binding.needs.needs_raw_values, binding.measures)):
        cause = f"{convention.tool} sampled these times into histograms, which howsure reads only as a mean per fork."
        raise refusal(cause, "Use the mean, or export the individual times as CSV.", table.source.shown)


def _refuse_if_rows_needed(binding: Binding, measure: Measure, table: Table, convention: Convention) -> None:
    spec, needs = binding.study.spec, binding.needs
    has_other_clusters = spec.cluster_by and not names_the_file(spec.cluster_by, table)
    needs_values = needs.keeps_rows(measure) or needs.is_outcome(measure) or measure.combine == "sum"
    if needs_values or needs.is_paired or spec.warmup or has_other_clusters:
        raise _only_summaries(table, convention)


def _only_summaries(table: Table, convention: Convention) -> Exception:
    cause = (
        "the file has only each benchmark's mean and spread, which allow no proportion, percentile, shift, "
        "bootstrap, pairing, sum, warm-up or clusters within it."
    )
    return refusal(
        cause, "Analyse the mean, or give a file with every measurement in the order taken.", table.source.shown
    )
