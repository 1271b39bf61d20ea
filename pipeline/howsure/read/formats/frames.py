"""Tables that come as pandas DataFrames, whole or piece by piece."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from howsure.caveats import SummaryRow
from howsure.errors import refusal
from howsure.read.table import HEAD_ROWS, MOST_COLUMNS, Convention, Request, Rows, Source
from howsure.read.text import summary_rows
from howsure.read.text.summary_check import misjudged
from howsure.stats.series import Integers

ROWS_PER_BLOCK = 1 << 18
_BYTES_PER_ROW = 32

Pieces = Callable[[], Iterator[tuple[pd.DataFrame, Integers]]]


class JsonNumber(str):
    """A number as the JSON wrote it, so that the labels 1.1 and 1.10 differ."""


def _is_number(cell: object) -> bool:
    return isinstance(cell, int | float | JsonNumber)


def has_comma(cell: object) -> bool:
    return isinstance(cell, str) and re.search(r"\d,\d", cell) is not None


def unmistakable(cell: object) -> object:
    """Beside text with decimal commas, the stored number 2.125 would be read as 2125."""
    return f"{cell}0" if _is_number(cell) and re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", str(cell)) else cell


def as_text(column: pd.Series) -> pa.Array:
    if column.dtype.kind == "m":
        column = column.dt.total_seconds().map("{!r} s".format, na_action="ignore")
    elif column.dtype == object and any(map(has_comma, column)):
        column = column.map(unmistakable)
    try:
        text = pa.array(column, from_pandas=True).cast(pa.string())
    except (pa.ArrowException, OverflowError, UnicodeError):
        cells = column.astype(object).where(column.notna(), "")
        text = pa.array([str(cell).encode(errors="backslashreplace").decode() for cell in cells], pa.string())
    return pc.fill_null(text, "")


@dataclass(frozen=True)
class FrameBlock:
    frame: pd.DataFrame
    lines: Integers
    #: The table's first rows, where a summary row may end this block.
    first_rows: list[list[str]] | None = None

    @property
    def size(self) -> int:
        return len(self.frame) * _BYTES_PER_ROW

    def rows(self, request: Request) -> Rows:
        frame, lines, summaries = self.frame, self.lines, self._summaries(request)
        if summaries:
            keep = np.setdiff1d(np.arange(len(frame)), summaries)
            frame, lines = frame.iloc[keep], lines[keep]
        columns = {position: as_text(frame.iloc[:, position]) for position in request.texts}
        for position in set(request.numbers) - set(request.texts):
            column = frame.iloc[:, position]
            is_number = column.dtype.kind in "biuf"
            columns[position] = pa.array(column.to_numpy(float, na_value=np.nan)) if is_number else as_text(column)
        return Rows(columns, lines, {SummaryRow: self.lines[summaries].tolist()})

    def _summaries(self, request: Request) -> list[int]:
        if self.first_rows is None:
            return []
        last = self.frame.tail(summary_rows.ROWS_EXAMINED)
        rows = list(zip(*(as_text(column).to_pylist() for _, column in last.items()), strict=True))
        found = sorted(summary_rows.Footer(rows, self.first_rows, request.names).summaries)
        suspects = np.array(found, dtype=np.int64) + len(self.frame) - len(rows)
        if found and request.keys and self.lines[0] == 1:
            columns = {at: as_text(column) for at, (_, column) in enumerate(self.frame.items())}
            suspects = np.setdiff1d(suspects, np.array(misjudged(columns, suspects, request.keys), dtype=np.int64))
        return list(suspects.tolist())


class FrameTable:
    """Any table that pandas can give piece by piece. Its "lines" are row numbers, from 1."""

    has_header = True
    separator: str | None = None
    remark: str | None = None

    def __init__(self, source: Source, pieces: Pieces, rows: int, convention: Convention | None = None) -> None:
        self.source, self.convention, self._pieces, self.size = source, convention, pieces, rows * _BYTES_PER_ROW
        first, lines = next(pieces(), (pd.DataFrame(), np.zeros(0, int)))
        if first.shape[1] > MOST_COLUMNS:
            raise refusal(f"the table has over {MOST_COLUMNS:,} columns.", "Keep the ones you need.", source.shown)
        self.columns, self._rows = [str(name) for name in first.columns], rows
        self.typed = frozenset(
            at for at in range(first.shape[1]) if all(map(_is_number, first.iloc[:200, at].dropna().tolist()))
        )
        shown = len(first) if convention else HEAD_ROWS
        self.head = FrameBlock(first.head(shown), lines[:shown]).rows(Request(tuple(range(first.shape[1])), ()))

    def blocks(self) -> Iterator[FrameBlock]:
        first_rows = self.head.first(summary_rows.ROWS_EXAMINED)
        for frame, lines in self._pieces():
            is_last = len(lines) > 0 and lines[-1] == self._rows and not self.convention
            yield FrameBlock(frame, lines, first_rows if is_last else None)


def _slices(frame: pd.DataFrame, step: int) -> Iterator[tuple[pd.DataFrame, Integers]]:
    for start in range(0, max(len(frame), 1), step):
        piece = frame.iloc[start : start + step]
        yield piece, np.arange(start + 1, start + len(piece) + 1)


def frame_table(source: Source, frame: pd.DataFrame, convention: Convention | None = None) -> FrameTable:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    step = max(len(frame), 1) if convention else ROWS_PER_BLOCK
    return FrameTable(source, partial(_slices, frame, step), len(frame), convention)
