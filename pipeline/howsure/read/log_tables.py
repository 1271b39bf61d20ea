"""A study's logs as tables. Those of one system become one, however many there are, with their paths' columns."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
import pyarrow as pa

from howsure.errors import Advice, Setting, quoted, refusal
from howsure.read import headers, streams
from howsure.read.arrays import flags
from howsure.read.formats import logs
from howsure.read.formats.arrow_tables import arrow_table
from howsure.read.labelled import refuse_taken_names
from howsure.read.table import Source, Table, folded_stem
from howsure.spec import expressions
from howsure.spec.keys import Read, Spec

_NOT_FOUND = "the pattern is found in none of its lines."


class _LinesUsed(str):
    """A table's remark, which can be added up over several."""

    #: The lines that a pattern fits, all the lines, and the logs.
    counts: tuple[int, int, int]

    def __new__(cls, used: int, lines: int, logs: int) -> "_LinesUsed":
        where = f"the {lines:,} lines in {logs:,} logs" if logs > 1 else f"the log's {lines:,} lines"
        remark = super().__new__(cls, f"the pattern fits {used:,} of {where}, and any others are skipped")
        remark.counts = used, lines, logs
        return remark

    def __reduce__(self) -> tuple[type["_LinesUsed"], tuple[int, int, int]]:
        """Tables are sent to Dask's workers."""
        return _LinesUsed, self.counts


def remarks_of(tables: Sequence[Table]) -> list[str]:
    """Each once, and one for all the logs."""
    if counts := [table.remark.counts for table in tables if isinstance(table.remark, _LinesUsed)]:
        return [_LinesUsed(*map(sum, zip(*counts, strict=True)))]
    return list(dict.fromkeys(table.remark for table in tables if table.remark))


def one_table(sources: Sequence[Source], read: Read) -> Table:
    """For a first look, before there is a spec."""
    source, records = _read(sources, read, lambda _: False)
    if not records.used:
        raise refusal(_NOT_FOUND, logs.CHECK, source.shown)
    return _table(source, records)


def tables_of(spec: Spec, sources: Sequence[Source]) -> list[Table]:
    labels = set(map(folded_stem, _labels_in(spec)))
    values = [name for one in spec.measure for name in (one.column, *one.further_columns.values()) if name]
    inputs = set(map(folded_stem, expressions.columns_read_by(spec.derive.values())))
    measured = set(map(folded_stem, values)) | (inputs - labels)
    # Which file a row is from would be lost.
    keeps_apart = spec.design == "history" or headers.FILE in labels | inputs
    alike = groupby(sources, lambda one: one if keeps_apart else (one.system, [name for name, _ in one.labels]))
    found = [_read(list(own), spec.read, lambda name: folded_stem(name) in measured) for _, own in alike]
    if found and not any(records.used for _, records in found):
        raise refusal(_NOT_FOUND, logs.CHECK, found[0][0].shown)
    for source, records in found:
        _refuse_empty_logs(spec, source, records)
        _refuse_runs_of_nobody(source, records, labels - measured)
    return [_table(source, records) for source, records in found]


def _labels_in(spec: Spec) -> list[str]:
    return [*spec.compare_by, *spec.for_each, *spec.pair_by, *spec.cluster_by, *_filtered_by(spec)]


def _filtered_by(spec: Spec) -> list[str]:
    return [*spec.where, *expressions.columns_read_by(expressions.conditions_in(spec.where).values())]


def _read(sources: Sequence[Source], read: Read, is_measured: Callable[[str], bool]) -> tuple[Source, logs.Records]:
    """The source stands for them all."""
    starts: list[int] = []
    try:
        records = logs.records_in((_opened(one, read) for one in sources), read.pattern or (), is_measured, starts)
    except logs.Unreadable as error:
        own, line = replace(sources[0], parts=tuple(zip(starts, sources, strict=False))).at(error.line)
        raise refusal(error.cause, error.remedy, own.shown, line or None) from None
    return replace(sources[0], parts=tuple(zip(starts, sources, strict=True))), records


def _opened(source: Source, read: Read) -> streams.TextFile | None:
    """None for an empty log, as a run that is killed may leave."""
    start = streams.start_of(source)
    return streams.open_text(source, start, read.encoding) if start.strip() else None


def _refuse_empty_logs(spec: Spec, source: Source, records: logs.Records) -> None:
    """Under a timeout, one is a run that did not finish. A filter on the paths may be there to leave it out."""
    paths = {folded_stem(name) for name, _ in source.labels}
    if any(measure.timeout for measure in spec.measure) or paths & set(map(folded_stem, _filtered_by(spec))):
        return
    if len(empty := np.intersect1d(records.lines, [start for start, _ in source.parts])):
        timeout, where = Setting(timeout=None), Setting(where=None)
        hint = Advice(" If that run timed out, give the measure its ", timeout, ". To leave the file out, use ", where)
        raise refusal(_NOT_FOUND, Advice(logs.CHECK, hint, " on a placeholder."), source.at(int(empty[0]))[0].shown)


def _refuse_runs_of_nobody(source: Source, records: logs.Records, labels: set[str]) -> None:
    """A run that broke off before it said whose it was would count against no system, or be filtered out."""
    for column, cells in records.columns.items():
        if cells.null_count and folded_stem(column) in labels:
            own, line = source.at(int(records.lines[flags(cells.is_null()).argmax()]))
            cause = f"a run breaks off before its {quoted(column)} is found, so there is no telling where it counts."
            remedy = "Take that column from the file's path, or from a line that each run prints when it starts."
            raise refusal(cause, remedy, own.shown, line or None)


def _table(source: Source, records: logs.Records) -> Table:
    starts, files = zip(*source.parts, strict=True)
    owners = np.searchsorted(starts, records.lines, side="right") - 1
    refuse_taken_names(source, list(records.columns))
    paths = {
        name: pa.array([file.labels[at][1] for file in files]).take(owners)
        for at, (name, _) in enumerate(source.labels)
    }
    columns = paths | {name: cells.fill_null("") for name, cells in records.columns.items()}
    table = arrow_table(source, pa.table(columns), lines=records.lines)
    table.used_keys = frozenset({"pattern", "encoding"})
    table.remark = _LinesUsed(records.used, records.total, len(files))
    return table
