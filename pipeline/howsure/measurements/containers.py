"""Tables that are not text: DataFrames, Parquet, JSON Lines and spreadsheets."""

import json
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from howsure.errors import refusal, suggestion
from howsure.files.locations import opened
from howsure.measurements import streams, summary_rows
from howsure.measurements.streams import TextFile
from howsure.measurements.table import HEAD_ROWS, MOST_COLUMNS, Convention, Request, Rows, Source, frame_of
from howsure.stats.series import Integers

ROWS_PER_BLOCK = 1 << 18
LARGEST_WORKBOOK = 512 << 20
_BYTES_PER_ROW = 32

Pieces = Callable[[], Iterator[tuple[pd.DataFrame, Integers]]]


class _JsonNumber(str):
    """A number as the JSON wrote it, so that the labels 1.1 and 1.10 differ."""


def _is_number(cell: object) -> bool:
    return isinstance(cell, int | float | _JsonNumber)


def _has_comma(cell: object) -> bool:
    return isinstance(cell, str) and re.search(r"\d,\d", cell) is not None


def _unmistakable(cell: object) -> object:
    """Beside text with decimal commas, the stored number 2.125 would be read as 2125."""
    return f"{cell}0" if _is_number(cell) and re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", str(cell)) else cell


def as_text(column: pd.Series) -> Any:
    if column.dtype.kind == "m":
        column = column.dt.total_seconds().map("{!r} s".format, na_action="ignore")
    elif column.dtype == object and any(map(_has_comma, column)):
        column = column.map(_unmistakable)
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
        frame, lines, summaries = self.frame, self.lines, self._summaries(request.names)
        if summaries:
            keep = np.setdiff1d(np.arange(len(frame)), summaries)
            frame, lines = frame.iloc[keep], lines[keep]
        columns = {position: as_text(frame.iloc[:, position]) for position in request.texts}
        for position in set(request.numbers) - set(request.texts):
            column = frame.iloc[:, position]
            is_number = column.dtype.kind in "biuf"
            columns[position] = pa.array(column.to_numpy(float, na_value=np.nan)) if is_number else as_text(column)
        return Rows(frame_of(columns), lines, {"summary_row": self.lines[summaries].tolist()})

    def _summaries(self, names: frozenset[int]) -> list[int]:
        if self.first_rows is None:
            return []
        last = self.frame.tail(summary_rows.ROWS_EXAMINED)
        rows = list(zip(*(as_text(column).to_pylist() for _, column in last.items()), strict=True))
        return [len(self.frame) - len(rows) + at for at in summary_rows.trailing(rows, self.first_rows, names)[0]]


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


def _parquet_pieces(source: Source) -> Iterator[tuple[pd.DataFrame, Integers]]:
    from pyarrow import parquet

    with opened(source.location) as stream:
        try:
            line = 1
            for batch in parquet.ParquetFile(stream).iter_batches(ROWS_PER_BLOCK, use_threads=False):
                frame = batch.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)
                yield frame, np.arange(line, line + len(frame))
                line += len(frame)
        except (pa.ArrowException, OSError):
            raise refusal(
                "the Parquet file is cut short or damaged.", "Write or copy it again.", source.shown
            ) from None


def parquet_table(source: Source) -> FrameTable:
    from pyarrow import parquet

    next(_parquet_pieces(source), None)
    with opened(source.location) as stream:
        rows = parquet.read_metadata(stream).num_rows
    return FrameTable(source, partial(_parquet_pieces, source), rows)


def _record_pieces(file: TextFile) -> Iterator[tuple[pd.DataFrame, Integers]]:
    columns = None
    for content, first_line, _, _ in streams.cut_into_blocks(file, 0, ""):
        records, lines = [], []
        for line, text in enumerate(content.split(b"\n"), first_line):
            if text.strip():
                records.append(_record(text, file.source, line))
                lines.append(line)
        columns = columns or list(dict.fromkeys(key for record in records for key in record))
        if len(columns) > MOST_COLUMNS:
            raise refusal(f"the records have over {MOST_COLUMNS:,} keys.", "Keep the ones you need.", file.source.shown)
        yield pd.DataFrame(records, columns=columns, dtype=object), np.array(lines, dtype=np.int64)


def _record(text: bytes, source: Source, line: int) -> dict[str, Any]:
    try:
        record = json.loads(text, parse_float=_JsonNumber, parse_int=_JsonNumber)
        if isinstance(record, dict):
            return flattened(record)
    except (ValueError, RecursionError):
        pass
    raise refusal("this line is not a whole JSON object.", "Check whether the file was cut short.", source.shown, line)


def flattened(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        flat |= flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat


def json_lines_table(file: TextFile) -> FrameTable:
    table = FrameTable(file.source, partial(_record_pieces, file), 0)
    table.size = streams.size_of(file.source)
    return table


def sheet_as_text(source: Source, sheet: str | None) -> TextFile:
    """As tab-separated text, a row to a line, so that titles, units and summary rows are treated as in any table."""
    with opened(source.location) as stream:
        try:
            if (
                zipfile.is_zipfile(stream)
                and sum(m.file_size for m in zipfile.ZipFile(stream).infolist()) > LARGEST_WORKBOOK
            ):
                raise refusal("the workbook is over 512 MB unpacked.", "Export the sheet as CSV.", source.shown)
            stream.seek(0)
            book = pd.ExcelFile(stream, engine="calamine")
            names = [str(name) for name in book.sheet_names]
            if sheet is not None and sheet not in names:
                raise refusal(f"the workbook has no sheet {sheet!r}.", suggestion(sheet, names, "sheets"), source.shown)
            frames = {
                name: pd.read_excel(book, name, header=None, dtype=object, na_filter=False)
                for name in names
                if sheet in (None, name)
            }
        except (ValueError, OSError, zipfile.BadZipFile, _calamine_error()):
            raise refusal(
                "this is not a workbook, or it is damaged.", "Save it again as .xlsx or CSV.", source.shown
            ) from None
    filled = {name: frame for name, frame in frames.items() if not frame.empty}
    with_numbers = {
        name: frame
        for name, frame in filled.items()
        if frame.head(200).map(lambda c: isinstance(c, int | float)).any(axis=None)
    }
    filled = with_numbers or filled
    if not filled:
        raise refusal("the sheet is empty.", "Check that the measurements were saved.", source.shown)
    if len(filled) > 1:
        remedy = f"Say which: `read: {{sheet: {next(iter(filled))}}}`."
        raise refusal(f"several sheets hold numbers: {', '.join(map(repr, filled))}.", remedy, source.shown)
    (frame,) = filled.values()
    if frame.map(_has_comma).any(axis=None):
        frame = frame.map(_unmistakable)
    frame = frame.map(lambda cell: " ".join(str(cell).splitlines()))
    return streams.text_in_memory(source, frame.to_csv(sep="\t", header=False, index=False, lineterminator="\n"))


def _calamine_error() -> type[Exception]:
    from python_calamine import CalamineError

    return CalamineError
