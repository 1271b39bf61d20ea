"""JMeter's CSV results. They can be huge, so they stream as any table does.

Each label is a finding of its own, which also keeps a transaction's total apart from its requests.

Some labels are parts of another: a transaction's requests, and a request's redirects and resources. The CSV does not
say which. But a thread does one thing at a time, so a row that ran during another of its thread is a part.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice, repeat
from typing import NamedTuple

from howsure.caveats import OneTestRun
from howsure.read import headers
from howsure.read.convention import Convention, FailureColumn, Identity, Note
from howsure.read.streams import TextFile
from howsure.read.table import Request, Table
from howsure.read.text.csv_table import CsvTable
from howsure.spec.keys import Measure, Read

ROWS_STUDIED = 50_000
_TRANSACTION = "Number of samples in transaction"
_SUB_SAMPLE = re.compile(r"(.+)-\d+")
_COLUMNS = ("label", "responseMessage", "threadName", "timeStamp", "elapsed", "IdleTime")


def is_csv(head: str) -> bool:
    names = set(re.split(r"[,;\t|]", head[:2000].partition("\n")[0].replace('"', "")))
    return {"elapsed", "label"} <= names and bool(names & {"timeStamp", "responseCode", "threadName"})


def read_csv(file: TextFile, settings: Read) -> Table:
    table = CsvTable(file, settings, ["elapsed", "label"])
    if headers.find(table, "elapsed") is None:
        raise KeyError("elapsed")
    measures = [
        Measure(column=name, unit="ms", better="lower")
        for name in ("elapsed", "Latency", "Connect")
        if name in table.columns
    ]
    if "success" in table.columns:
        measures.append(Measure(column="success", statistic="proportion", better="higher"))
    table.convention = Convention(
        "JMeter",
        tuple(measures),
        for_each=Identity(("label",), find_parents=parents_of_labels),
        sampled="requests",
        failed=FailureColumn("success"),
        notes=(Note({}, OneTestRun),),
        has_other_measures=True,
    )
    return table


class _Row(NamedTuple):
    """The cells of `_COLUMNS`."""

    label: str
    message: str
    thread: str
    timestamp: str
    elapsed: str
    idle: str


class _Span(NamedTuple):
    """When a row ran."""

    label: str
    thread: str
    start: float
    end: float
    is_transaction: bool
    is_parent: bool


def parents_of_labels(table: Table) -> dict[str, str]:
    """For each label that is a part, the label that it is a part of."""
    rows = list(islice(_rows(table), ROWS_STUDIED))
    labels = {row.label for row in rows}
    by_name = {label: match[1] for label in labels if (match := _SUB_SAMPLE.fullmatch(label)) and match[1] in labels}
    transactions = [row.label for row in rows if row.message.startswith(_TRANSACTION)]
    if not transactions and not by_name:
        return {}
    if _has_threads_and_times(rows):
        with_sub_samples = set(by_name.values())
        return _by_time([_span(row, with_sub_samples) for row in rows])
    # Without threads and times, any request may be in a transaction.
    return dict.fromkeys(labels - set(transactions), transactions[0]) if transactions else by_name


def _rows(table: Table) -> Iterator[_Row]:
    """With empty cells for the columns that the file lacks."""
    positions = {name: table.columns.index(name) for name in _COLUMNS if name in table.columns}
    for block in table.blocks():
        rows = block.rows(Request(tuple(positions.values()), (), names=frozenset(positions.values())))
        cells = {name: rows.column(position).to_pylist() for name, position in positions.items()}
        cells["label"] = list(map(str.strip, cells["label"]))
        yield from map(_Row, *(cells.get(name, repeat("")) for name in _COLUMNS))


def _has_threads_and_times(rows: list[_Row]) -> bool:
    return any(row.thread for row in rows) and all(row.timestamp.isdecimal() for row in rows)


def _span(row: _Row, with_sub_samples: set[str]) -> _Span:
    start, is_transaction = float(row.timestamp), row.message.startswith(_TRANSACTION)
    end = start + _milliseconds(row.elapsed) + _milliseconds(row.idle)
    return _Span(row.label, row.thread, start, end, is_transaction, is_transaction or row.label in with_sub_samples)


def _milliseconds(cell: str) -> float:
    return float(cell) if cell.replace(".", "", 1).isdecimal() else 0.0


def _by_time(spans: list[_Span]) -> dict[str, str]:
    # Of rows that start together, the outermost comes first.
    spans.sort(key=lambda span: (span.thread, span.start, not span.is_transaction, not span.is_parent, -span.end))
    placed = [pair for _, own in groupby(spans, lambda span: span.thread) for pair in _with_parents(list(own))]
    total = Counter(label for label, _ in placed)
    inside = Counter(label for label, parent in placed if parent is not None)
    return {
        label: parent
        for label, parent in placed
        if parent is not None and parent != label and 2 * inside[label] > total[label]
    }


def _with_parents(thread: list[_Span]) -> Iterator[tuple[str, str | None]]:
    """Each row's label, and that of the outermost row during which it ran."""
    # A transaction is written when it ends, so a thread's last rows may lack theirs.
    settled_until = max((span.end for span in thread if span.is_parent), default=0.0)
    outermost, open_until = None, 0.0
    for span in thread:
        # By its middle, since times are rounded and the next request may seem to start a little early.
        is_inside = (span.start + span.end) / 2 < open_until
        if span.start <= settled_until:
            yield span.label, outermost if is_inside else None
        if span.is_parent:
            outermost, open_until = outermost if is_inside else span.label, max(open_until, span.end)
