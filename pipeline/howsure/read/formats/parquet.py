"""Parquet files, a batch of rows at a time."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import PurePath
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from howsure.files.urls import is_http
from howsure.read.formats import arrow_tables
from howsure.read.formats.arrow_tables import BYTES_PER_ROW, ArrowBlock, ArrowTable, Piece, unnested
from howsure.read.formats.parquet_batches import Choice, Decoder, Ticket, batches, last_row, parquet_file
from howsure.read.formats.stored_cells import as_text, is_numeric
from howsure.read.table import HEAD_ROWS, Block, Request, Rows, Source
from howsure.read.text import summary_rows

SIGNATURE = b"PAR1\x15"
#: How Hive, Spark and pyarrow name the folder of rows whose key is null.
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_PART = re.compile(r"part[-.]\d.*\.parquet")


def _folder_keys(source: Source) -> dict[str, str]:
    """The columns that a dataset keeps in the names of its folders, as in system=old/part-0.parquet."""
    path = unquote(source.name) if is_http(source.name) else source.name
    pairs = (folder.split("=", 1) for folder in PurePath(path).parent.parts if "=" in folder[1:])
    return {unquote(key): "" if value == _NO_VALUE else unquote(value) for key, value in pairs}


def _with_folder_keys(table: pa.Table, source: Source, stored: Sequence[str]) -> pa.Table:
    for key, value in reversed(_folder_keys(source).items()):
        if key not in stored:
            table = table.add_column(0, key, pa.repeat(value, len(table)))
    return table


def _first_rows(source: Source, count: int) -> Iterator[Piece]:
    for table in islice(batches(source, count), 1):
        table = _with_folder_keys(table, source, table.column_names)
        yield Piece(table.column_names, table.columns, np.arange(len(table)) + 1)


def _row_count(source: Source) -> int:
    with parquet_file(source) as file:
        return int(file.metadata.num_rows)


def without_empty_parts(sources: Sequence[Source]) -> list[Source]:
    """Spark writes a part even for a task with no rows. A folder of nothing else is kept, to be refused."""
    rows = {one: _row_count(one) for one in sources if _PART.fullmatch(PurePath(one.name).name)}
    filled = {_folder_of(one) for one, count in rows.items() if count}
    return [one for one in sources if rows.get(one) != 0 or _folder_of(one) not in filled]


def _folder_of(source: Source) -> tuple[str, PurePath]:
    return source.system, PurePath(source.name).parent


class ParquetTable(ArrowTable):
    """A block decodes only the columns that it is asked for, on the thread that asks."""

    def __init__(self, source: Source) -> None:
        with parquet_file(source) as file:
            count, schema = int(file.metadata.num_rows), file.schema_arrow
        super().__init__(source, partial(_first_rows, source, HEAD_ROWS), count)
        self._stored = unnested(schema.empty_table()).schema
        texts = {
            field.name for field in schema if pa.types.is_string(field.type) or pa.types.is_large_string(field.type)
        }
        self._labels = [
            name
            for at, name in enumerate(self.columns)
            if name in texts and 2 * len(self.head.column(at).unique()) < len(self.head.lines)
        ]

    def blocks(self) -> Iterator[Block]:
        step = arrow_tables.ROWS_PER_BLOCK
        decoder = Decoder(self.source, step)
        for number, start in enumerate(range(0, self._rows, step)):
            count = min(step, self._rows - start)
            yield _Block(
                count * BYTES_PER_ROW, partial(self._block_rows, decoder, decoder.ticket(number), start, count)
            )

    def _block_rows(self, decoder: Decoder, ticket: Ticket, start: int, count: int, request: Request) -> Rows:
        wanted = self._choice([self.columns[at] for at in (*request.texts, *request.numbers)])
        has_footer = start + count == self._rows and self._may_end_in_summary(wanted)
        batch = decoder.batch(ticket, None if has_footer else wanted, self._labels)
        piece = Piece(self.columns, self._in_place(batch), np.arange(start + 1, start + count + 1))
        return ArrowBlock(piece, self.head.first(summary_rows.ROWS_EXAMINED) if has_footer else None).rows(request)

    def _choice(self, names: Collection[str]) -> Choice:
        """Arrow chooses columns by name, so it is given no choice where names repeat."""
        stored = self._stored.names
        chosen = [name for name in stored if name in names] or stored[:1]
        return chosen if len(chosen) < len(stored) == len(set(stored)) else None

    def _in_place(self, batch: pa.Table) -> list[pa.ChunkedArray]:
        """A column for each of the table's, with blanks for those not decoded."""
        batch = _with_folder_keys(batch, self.source, self._stored.names)
        if batch.column_names == self.columns:
            return list(batch.columns)
        decoded, blank = dict(zip(batch.column_names, batch.columns, strict=True)), pa.nulls(len(batch))
        return [decoded.get(name, blank) for name in self.columns]

    def _may_end_in_summary(self, wanted: Choice) -> bool:
        """Judging a footer takes every column. A last row with its first cells filled and no such word is none."""
        if wanted is None:
            return True
        worded = [field.name for field in self._stored if not is_numeric(field.type)]
        row = last_row(self.source, self._choice({*self.columns[:2], *worded}), self._labels)
        cells = [as_text(column)[0].as_py().strip() for column in self._in_place(row)]
        return not all(cells[:2]) or any(map(summary_rows.is_summary_word, cells))


class _Block(NamedTuple):
    size: int
    read: Callable[[Request], Rows]

    def rows(self, request: Request) -> Rows:
        return self.read(request)
