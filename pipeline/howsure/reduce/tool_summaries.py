"""Benchmarks of which a tool kept only the count, the mean and the spread."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from howsure.bind import Binding, Cell, Census, Reading, Tally, selected
from howsure.errors import refusal
from howsure.read import columns
from howsure.read.table import Convention, Rows, Summary, Table, folded, frame_of
from howsure.reduce.accumulator import Key
from howsure.spec import units
from howsure.spec.models import Measure, Spec
from howsure.stats.series import Moments


def tool_summaries(binding: Binding, census: Census) -> dict[Key, Moments]:
    found: dict[Key, Moments] = {}
    for table, reading in zip(binding.tables, binding.readings, strict=True):
        if not (convention := table.convention):
            continue
        _refuse_if_averaged(binding, table, convention)
        for summary, (group, system) in _admitted(binding.study.spec, census, table, reading, convention):
            for at, measure in enumerate(binding.measures):
                if measure.column == summary.column:
                    _refuse_if_rows_needed(binding, measure, table, convention)
                    key, moments = Key(at, group, (system,)), _in_unit_of(measure, summary, convention)
                    found[key] = found[key].pooled(moments) if key in found else moments
    return found


def cell_of(spec: Spec, table: Table, labels: Mapping[str, str]) -> Cell:
    """Where a benchmark with these labels belongs."""
    named = {folded(name): text for name, text in labels.items()}
    system = named.get(folded(spec.compare_by), "") if spec.compare_by else table.source.system
    return tuple(named.get(folded(name), "") for name in spec.for_each), system


def _admitted(
    spec: Spec, census: Census, table: Table, reading: Reading, convention: Convention
) -> list[tuple[Summary, Cell]]:
    """The summaries that `where` accepts. Their labels go through it as rows do."""
    summaries, tally = convention.summaries, Tally(reading.index, 0)
    labels = {
        at: pa.array([summary.labels.get(table.columns[at], "") for summary in summaries], pa.string())
        for at in reading.request.names
    }
    rows = Rows(frame_of(labels).reindex(range(len(summaries))), np.zeros(len(summaries), np.int64))
    kept = [summaries[at] for at in selected(reading, rows, tally).frame.index]
    tally.cells = [cell_of(spec, table, {**summary.labels, columns.FILE: table.source.name}) for summary in kept]
    tally.systems = {system: 0 for _, system in tally.cells}
    census.register(tally)
    return list(zip(kept, tally.cells, strict=True))


def _in_unit_of(measure: Measure, summary: Summary, convention: Convention) -> Moments:
    own_unit = next(known.unit for known in convention.measures if known.column == summary.column)
    factor = float(units.conversion(own_unit or "", measure.unit or "") or 1)
    return Moments(summary.moments.n, summary.moments.mean * factor, summary.moments.m2 * factor**2)


def _refuse_if_averaged(binding: Binding, table: Table, convention: Convention) -> None:
    if convention.is_averaged and any(map(binding.needs.needs_raw_values, binding.measures)):
        cause = f"{convention.tool} sampled these times into histograms, which howsure reads only as a mean per fork."
        raise refusal(cause, "Use the mean, or export the individual times as CSV.", table.source.shown)


def _refuse_if_rows_needed(binding: Binding, measure: Measure, table: Table, convention: Convention) -> None:
    spec, needs = binding.study.spec, binding.needs
    if needs.keeps_rows(measure) or needs.is_paired or spec.warmup or spec.cluster_by:
        cause = (
            "the file has only each benchmark's mean and spread, which allow no percentile, shift, "
            "bootstrap, pairing, clusters or warm-up."
        )
        raise refusal(cause, f"Have {convention.tool} save every measurement, or analyse the mean.", table.source.shown)
