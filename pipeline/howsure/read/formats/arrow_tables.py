"""Tables whose cells were stored with a type, and so reach Arrow with no parsing of text.

A reader gives an `ArrowTable` its rows in pieces, and each `Piece` becomes one block. A `Frame` is a whole table that
is already in memory, such as a tool's results or a caller's data, and `arrow_table` cuts one into pieces.
"""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import NamedTuple, Protocol

import numpy as np
import pyarrow as pa

from howsure.caveats import SummaryRow
from howsure.errors import refusal
from howsure.numerics.series import Integers
from howsure.read.convention import Convention
from howsure.read.formats.stored_cells import Cells, are_numbers, as_floats_or_text, as_list, as_stored_or_text, as_text
from howsure.read.table import HEAD_ROWS, MOST_COLUMNS, Block, Request, Rows, Source
from howsure.read.text import summary_rows
from howsure.read.text.summary_rows import misjudged

ROWS_PER_BLOCK = 1 << 18
BYTES_PER_ROW = 32
_ROWS_TYPED = 200


class FrameColumn(Protocol):
    """An Arrow or NumPy array or a list, or something that makes them on demand."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: slice, /) -> Cells: ...


class Piece(NamedTuple):
    """The rows of these columns from `start`, one for each of `lines`."""

    names: Sequence[str]
    columns: Sequence[FrameColumn]
    lines: Integers
    start: int = 0

    def cells(self, position: int) -> Cells:
        return self.columns[position][self.start : self.start + len(self.lines)]

    def head(self, count: int) -> "Piece":
        return self._replace(lines=self.lines[:count])

    def tail(self, count: int) -> "Piece":
        skipped = max(len(self.lines) - count, 0)
        return self._replace(lines=self.lines[skipped:], start=self.start + skipped)

    def as_text(self) -> Rows:
        return Rows({at: as_text(self.cells(at)) for at in range(len(self.names))}, self.lines)


Pieces = Callable[[], Iterator[Piece]]


@dataclass(frozen=True)
class ArrowBlock:
    piece: Piece
    #: The table's first rows, where a summary row may end this block.
    first_rows: list[list[str]] | None = None

    @property
    def size(self) -> int:
        return len(self.piece.lines) * BYTES_PER_ROW

    def rows(self, request: Request) -> Rows:
        piece, summaries = self.piece, self._summaries(request)
        converted = as_stored_or_text if request.keeps_types else as_text
        columns = {position: converted(piece.cells(position)) for position in request.texts}
        columns |= {at: as_floats_or_text(piece.cells(at)) for at in request.numbers if at not in columns}
        rows = Rows(columns, piece.lines)
        if len(summaries):
            rows = rows.only(~np.isin(np.arange(len(piece.lines)), summaries))
        return rows._replace(skipped={SummaryRow: piece.lines[summaries].tolist()})

    def _summaries(self, request: Request) -> Integers:
        if self.first_rows is None:
            return np.zeros(0, np.int64)
        last = self.piece.tail(summary_rows.ROWS_EXAMINED).as_text().first(summary_rows.ROWS_EXAMINED)
        found = sorted(summary_rows.Footer(last, self.first_rows, request.names).summaries)
        suspects = np.array(found, dtype=np.int64) + len(self.piece.lines) - len(last)
        if found and request.keys and self.piece.lines[0] == 1:
            measured = misjudged(self.piece.as_text().columns, suspects, request.keys)
            return np.setdiff1d(suspects, np.array(measured, dtype=np.int64))
        return suspects


class ArrowTable:
    """Any table that comes piece by piece. `rows` counts them all, so that the last piece is known."""

    has_header = True
    separator: str | None = None
    remark: str | None = None
    used_keys: frozenset[str] = frozenset()

    def __init__(self, source: Source, pieces: Pieces, rows: int, convention: Convention | None = None) -> None:
        self.source, self.convention, self._pieces, self.size = source, convention, pieces, rows * BYTES_PER_ROW
        first = next(pieces(), Piece((), (), np.zeros(0, np.int64)))
        if len(first.names) > MOST_COLUMNS:
            raise refusal(f"the table has over {MOST_COLUMNS:,} columns.", "Keep the ones you need.", source.shown)
        self.columns, self._rows = list(first.names), rows
        top = first.head(_ROWS_TYPED)
        self.typed = frozenset(at for at in range(len(first.names)) if are_numbers(top.cells(at)))
        # A tool's head is its whole first piece, so that it shows every benchmark.
        head = first if convention else first.head(HEAD_ROWS)
        self.head = head.as_text()

    def blocks(self) -> Iterator[Block]:
        first_rows = self.head.first(summary_rows.ROWS_EXAMINED)
        for piece in self._pieces():
            is_last = len(piece.lines) > 0 and piece.lines[-1] == self._rows and not self.convention
            yield ArrowBlock(piece, first_rows if is_last else None)


@dataclass(frozen=True)
class Frame:
    """A whole table in memory. Its names may repeat."""

    names: Sequence[str]
    columns: Sequence[FrameColumn]

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def sha256(self) -> str:
        digest = hashlib.sha256()
        for name, column in zip(self.names, self.columns, strict=True):
            cells = as_floats_or_text(column[:])
            is_text = pa.types.is_string(cells.type)
            digest.update(ascii((name, cells.to_pylist() if is_text else len(cells))).encode())
            digest.update(b"" if is_text else cells.to_numpy().tobytes())
        return digest.hexdigest()


def frame_of(columns: Mapping[str, FrameColumn] | pa.Table) -> Frame:
    if isinstance(columns, pa.Table):
        return Frame(columns.column_names, columns.columns)
    return Frame(list(columns), list(columns.values()))


def unnested(table: pa.Table) -> pa.Table:
    """With the fields of structs as columns, named `outer.inner`."""
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def keys_of(records: Sequence[Mapping[str, object]]) -> list[str]:
    """In the order first seen."""
    return list(dict.fromkeys(chain.from_iterable(records)))


def columns_of(records: Sequence[Mapping[str, object]]) -> dict[str, list[object]]:
    """With None where a record lacks a key."""
    return {key: [record.get(key) for record in records] for key in keys_of(records)}


def stacked(frames: Sequence[Frame]) -> Frame:
    """The rows of each in turn, with blanks where one lacks a column."""
    by_name = [dict(zip(frame.names, frame.columns, strict=True)) for frame in frames]
    columns = {}
    for name in dict.fromkeys(chain.from_iterable(by_name)):
        parts = []
        for own, frame in zip(by_name, frames, strict=True):
            parts.append(own[name][:] if name in own else pa.nulls(len(frame)))
        columns[name] = _joined(parts)
    return frame_of(columns)


def _joined(parts: Sequence[Cells]) -> Cells:
    kinds = {getattr(part, "type", None) for part in parts}
    if len(kinds) == 1 and None not in kinds:
        return pa.concat_tables([pa.table({"cells": part}) for part in parts]).column(0)
    return list(chain.from_iterable(map(as_list, parts)))


def _slices(frame: Frame, lines: Integers | None, step: int) -> Iterator[Piece]:
    for start in range(0, max(len(frame), 1), step):
        stop = min(start + step, len(frame))
        own_lines = np.arange(start, stop) + 1 if lines is None else lines[start:stop]
        yield Piece(frame.names, frame.columns, own_lines, start)


def arrow_table(
    source: Source,
    columns: Mapping[str, FrameColumn] | pa.Table | Frame,
    convention: Convention | None = None,
    lines: Integers | None = None,
) -> ArrowTable:
    """A table of columns in memory. Without `lines`, messages give row numbers, from 1."""
    frame = columns if isinstance(columns, Frame) else frame_of(columns)
    step = max(len(frame), 1) if convention else ROWS_PER_BLOCK
    return ArrowTable(source, partial(_slices, frame, lines, step), len(frame), convention)
