"""Decoding some of a Parquet file's columns, a batch of rows at a time."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Lock
from weakref import WeakValueDictionary

import pyarrow as pa

from howsure.errors import refusal
from howsure.files.locations import opened
from howsure.read.formats import arrow_tables
from howsure.read.formats.arrow_tables import unnested
from howsure.read.table import Source

#: Columns by name, or None for all.
Choice = Sequence[str] | None
#: With no buffer, a column's whole row group is read at once.
_BUFFER_BYTES = 1 << 20


@contextmanager
def parquet_file(source: Source, labels: Sequence[str] = ()) -> Iterator["pa.parquet.ParquetFile"]:
    """The columns of `labels` keep their dictionaries."""
    from pyarrow import parquet

    with opened(source.location) as stream:
        try:
            yield parquet.ParquetFile(stream, read_dictionary=labels, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        except MemoryError:
            raise
        except (pa.ArrowException, OSError):
            raise _damaged(source) from None


def batches(source: Source, step: int, columns: Choice = None, labels: Sequence[str] = ()) -> Iterator[pa.Table]:
    """Each of `step` rows, but for the last. Arrow itself cuts a batch short where a dictionary changes."""
    with parquet_file(source, labels) as file:
        held: list[pa.RecordBatch] = []
        count = 0
        for batch in file.iter_batches(step, columns=columns, use_threads=False):
            held.append(batch)
            count += len(batch)
            if count >= step:
                table = pa.Table.from_batches(held)
                yield unnested(table[:step])
                held, count = table[step:].to_batches(), count - step
        if count:
            yield unnested(pa.Table.from_batches(held))


def last_row(source: Source, columns: Choice, labels: Sequence[str]) -> pa.Table:
    with parquet_file(source, labels) as file:
        group = max(at for at in range(file.num_row_groups) if file.metadata.row_group(at).num_rows)
        (batch,) = deque(file.iter_batches(arrow_tables.ROWS_PER_BLOCK, [group], columns, use_threads=False), 1)
        return unnested(pa.Table.from_batches([batch[-1:]]))


class Ticket:
    """A claim on one batch. A batch whose ticket has been dropped is not kept."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.batch: pa.Table | None = None
        self.columns: Choice = None


class Decoder:
    """Decodes for whichever thread asks first. Arrow cannot seek within a row group, so batches come in order."""

    def __init__(self, source: Source, step: int) -> None:
        self._source, self._step, self._lock = source, step, Lock()
        self._tickets: WeakValueDictionary[int, Ticket] = WeakValueDictionary()
        self._batches: Iterator[pa.Table] = iter(())
        self._columns: Choice = ()
        self._next = 0

    def ticket(self, number: int) -> Ticket:
        self._tickets[number] = ticket = Ticket(number)
        return ticket

    def batch(self, ticket: Ticket, columns: Choice, labels: Sequence[str]) -> pa.Table:
        with self._lock:
            if ticket.batch is None or ticket.columns != columns:
                self._decode_as_far_as(ticket.number, columns, labels)
            batch, ticket.batch = ticket.batch, None
            return batch

    def _decode_as_far_as(self, number: int, columns: Choice, labels: Sequence[str]) -> None:
        if columns != self._columns or number < self._next:
            self._batches, self._columns, self._next = batches(self._source, self._step, columns, labels), columns, 0
        # If decoding fails, the next thread starts afresh and meets the same error.
        self._columns = ()
        while self._next <= number:
            batch = next(self._batches, None)
            if batch is None:
                raise _damaged(self._source)
            if waiting := self._tickets.get(self._next):
                waiting.batch, waiting.columns = batch, columns
            self._next += 1
        self._columns = columns


def _damaged(source: Source) -> Exception:
    return refusal("the Parquet file is cut short or damaged.", "Write or copy it again.", source.shown)
