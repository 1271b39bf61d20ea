"""Text tables. Arrow parses a block when its rows are regular, and Python's csv module when they are not."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from howsure.caveats import Commented, LeftOut, SummaryRow
from howsure.errors import Advice, Setting, refusal
from howsure.read import streams
from howsure.read.arrays import flags
from howsure.read.cells import is_value
from howsure.read.columns import is_counter
from howsure.read.streams import TextFile
from howsure.read.table import HEAD_ROWS, Convention, Request, Rows, Source, frame_of
from howsure.read.text import summary_rows
from howsure.read.text.dialect import ALIGNED, COMMENT_MARKS, Dialect, find_dialect, is_comment, is_rule, split_lines
from howsure.read.text.summary_check import misjudged
from howsure.spec.models import NO_SEPARATOR, SPACES, Read
from howsure.stats.series import Integers


class CsvTable:
    def __init__(self, file: TextFile, read: Read, wanted: list[str]) -> None:
        self.source, self._file = file.source, file
        self.convention: Convention | None = None
        self._dialect = dialect = find_dialect(file, read, wanted)
        self.columns, self.has_header = list(dialect.header), dialect.has_header
        self.separator: str | None = dialect.separator
        self.size = len(file.head) if file.is_whole else len(file.content or b"") or streams.size_of(file.source)
        # A study may have thousands of files, so little of each is held on to.
        kept = dialect.skipped_lines + HEAD_ROWS
        if len(lines := file.head.split("\n", kept)) > kept and lines[-1]:
            self._file = replace(file, head="\n".join(lines[:kept]) + "\n", is_whole=False)
        self.typed: frozenset[int] = frozenset()
        self.remark = None
        if dialect.header_line is None and read.header_row is None and len(self.columns) > 1:
            self.remark = f"{self.source.name} has no header; its data starts on line {dialect.skipped_lines + 1}"
        elif (dialect.header_line or 0) > 1 and dialect.fit < 3 and read.header_row is None:
            self.remark = (
                f"the header of {self.source.name} is on line {dialect.header_line}; what is above it is skipped"
            )

    @cached_property
    def head(self) -> Rows:
        file, dialect = self._file, self._dialect
        body = "\n".join(file.head.split("\n")[dialect.skipped_lines : None if file.is_whole else -1]).encode()
        while (
            streams.has_quoting(dialect.separator)
            and (opening := streams.open_quote(body, dialect.separator)) is not None
        ):
            body = body[: body.rfind(b"\n", 0, opening) + 1]
        count = streams.count_lines(body)
        block = CsvBlock(self.source, dialect, {}, (), body, dialect.skipped_lines + 1, count, file.is_whole)
        return block.rows(Request(tuple(range(len(self.columns))), ()), as_text=True)

    def blocks(self) -> Iterator["CsvBlock"]:
        first_rows = self.head.first(summary_rows.ROWS_EXAMINED)
        patterns = summary_rows.patterns_by_column(first_rows)
        for cut in streams.cut_into_blocks(self._file, self._dialect.skipped_lines, self._dialect.separator):
            yield CsvBlock(self.source, self._dialect, patterns, first_rows, *cut)


@dataclass(frozen=True)
class CsvBlock:
    source: Source
    dialect: Dialect
    #: These two tell a summary row from a measurement.
    summary_patterns: dict[int, str]
    first_rows: Any
    content: bytes
    first_line: int
    line_count: int
    is_last: bool

    @property
    def size(self) -> int:
        return len(self.content)

    def rows(self, request: Request, as_text: bool = False) -> Rows:
        is_regular = self._is_regular()
        if is_regular and not (as_text or self.is_last or summary_rows.may_hold_one(self.content)):
            types = dict.fromkeys(request.numbers, pa.float64()) | dict.fromkeys(request.texts, pa.string())
            parsed = self._by_arrow(types)
            if parsed and not self._has_odd_rows(parsed[0]):
                return Rows(frame_of(parsed[0]), parsed[1])
        every_column = dict.fromkeys(range(len(self.dialect.header)), pa.string())
        commented: list[int] = []
        columns, lines = (is_regular and self._by_arrow(every_column)) or self._by_python(commented)
        columns, lines, skipped = self._measurements_only(columns, lines, request)
        wanted = {position: columns[position] for position in (*request.texts, *request.numbers)}
        return Rows(frame_of(wanted), lines, skipped | {Commented: sorted(commented + skipped[Commented])})

    def _is_regular(self) -> bool:
        if self.dialect.separator in (NO_SEPARATOR, SPACES, ALIGNED):
            # One plain column is regular under any separator that it does not hold.
            return len(self.dialect.header) == 1 and not any(mark in self.content for mark in b'#/"\x1f')
        for mark in (mark.encode() for mark in COMMENT_MARKS if self.dialect.has_comments):
            if mark[0] in self.content and (self.content.lstrip(b" ").startswith(mark) or b"\n" + mark in self.content):
                return False
        return True

    def _by_arrow(self, types: dict[int, Any]) -> tuple[dict[int, Any], Integers] | None:
        separator = self.dialect.separator if len(self.dialect.header) > 1 or self.dialect.separator.strip() else "\x1f"
        lines, has_quotes = np.arange(self.first_line, self.first_line + self.line_count), b'"' in self.content
        if has_quotes:
            if (quotes := streams.regular_quotes(self.content, separator)) is None:
                return None
            breaks = np.flatnonzero(np.frombuffer(self.content, np.uint8) == streams.NEWLINE)[: self.line_count - 1]
            lines = lines[np.append(True, np.searchsorted(quotes, breaks) % 2 == 0)]
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(self.content),
                arrow_csv.ReadOptions(
                    column_names=[str(position) for position in range(len(self.dialect.header))],
                    use_threads=False,
                    block_size=len(self.content) + 1,
                ),
                arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=has_quotes, ignore_empty_lines=False),
                arrow_csv.ConvertOptions(
                    column_types={str(position): kind for position, kind in types.items()},
                    include_columns=[str(position) for position in types],
                    null_values=["", "NA"],
                ),
            )
        except pa.ArrowInvalid:
            return None
        return (dict(zip(types, table.columns, strict=True)), lines) if table.num_rows == len(lines) else None

    def _has_odd_rows(self, columns: dict[int, Any]) -> bool:
        """Blank rows and repeated headers, which only the whole row can tell from missing values and labels."""
        numbers = [column for column in columns.values() if column.type == pa.float64()]
        if not numbers or any(is_value(self.dialect.header[at]) for at in columns):
            return True
        if not all(column.null_count for column in numbers):
            return False
        blank = pc.is_null(numbers[0])
        for column in columns.values():
            is_text = column.type == pa.string()
            blank = pc.and_(blank, pc.equal(pc.ascii_trim_whitespace(column), "") if is_text else pc.is_null(column))
        return bool(pc.any(blank).as_py())

    def _by_python(self, commented: list[int]) -> tuple[dict[int, Any], Integers]:
        width, rows, lines, is_inside_row = len(self.dialect.header), [], [], False
        try:
            text = self.content.decode()
        except UnicodeDecodeError as error:
            raise streams.not_decodable(
                self.source, self.first_line + self.content.count(b"\n", 0, error.start)
            ) from None

        def uncommented() -> Iterator[str]:
            nonlocal is_inside_row
            for before, line in enumerate(io.StringIO(text, newline=None)):
                if not is_inside_row and ((self.dialect.has_comments and is_comment(line)) or is_rule(line)):
                    cells = next(split_lines([line.lstrip("#/ ")], self.dialect.separator))[1]
                    if len(cells) == width and any(map(is_value, cells)):
                        commented.append(self.first_line + before)
                    line = "\n"
                is_inside_row = True
                yield line

        try:
            for before, cells in split_lines(uncommented(), self.dialect.separator):
                is_inside_row = False
                if len(cells) != width and any(cell.strip() for cell in cells):
                    is_final = self.is_last and before == self.line_count - 1 and not text.endswith("\n")
                    self._check_width(cells, self.first_line + before, is_final)
                rows.append(cells if len(cells) == width else (cells + [""] * width)[:width])
                lines.append(self.first_line + before)
        except csv.Error as error:
            line = lines[-1] + 1 if lines else self.first_line
            raise refusal(f"this row cannot be read: {error}.", "Check its quotes.", self.source.shown, line) from None
        by_column = zip(*rows, strict=True) if rows else [()] * width
        return {at: pa.array(cells, pa.string()) for at, cells in enumerate(by_column)}, np.array(lines, dtype=np.int64)

    def _check_width(self, cells: list[str], line: int, ends_abruptly: bool) -> None:
        width, is_spaced = len(self.dialect.header), self.dialect.separator in (SPACES, ALIGNED)
        cause = f"this row has {len(cells)} cells where the table has {width} columns."
        if any(cell.strip() for cell in cells[width:]):
            quoting = "Put quotes around a cell that holds the separator (a decimal comma, say), or set "
            raise refusal(cause, Advice(quoting, Setting("read", separator="..."), "."), self.source.shown, line)
        if len(cells) < width and any(map(is_value, cells)):
            if is_spaced:
                raise refusal(cause, "Spaces cannot show which cell is empty; write NA there.", self.source.shown, line)
            if ends_abruptly and not summary_rows.may_hold_one(cells[0].encode()):
                remedy = "The file looks cut short. Copy it again, or finish or remove this last row."
                raise refusal(cause, remedy, self.source.shown, line)

    def _measurements_only(
        self, columns: dict[int, Any], lines: Integers, request: Request
    ) -> tuple[dict[int, Any], Integers, dict[type[LeftOut], list[int]]]:
        columns = {at: pc.utf8_trim_whitespace(column) for at, column in columns.items()}
        columns, lines = _without(self._blank_or_header(columns, len(lines)), columns, lines)
        is_summary = self._named_as_summaries(columns, len(lines), request.names)
        is_note = np.zeros(len(lines), bool)
        if self.is_last and len(lines):
            last = np.arange(len(lines))[-summary_rows.ROWS_EXAMINED :]
            rows = list(zip(*(column.take(last).to_pylist() for column in columns.values()), strict=True))
            is_numbered = is_counter(self.dialect.header[0])
            summaries, notes = summary_rows.trailing(rows, self.first_rows, request.names, is_numbered)
            is_summary[last[summaries]], is_note[last[notes]] = True, True
        is_summary[self._misjudged(columns, is_summary, is_note, request.keys)] = False
        skipped = {SummaryRow: lines[is_summary].tolist(), Commented: lines[is_note].tolist()}
        return *_without(is_summary | is_note, columns, lines), skipped

    def _blank_or_header(self, columns: dict[int, Any], count: int) -> Any:
        is_blank = np.ones(count, bool)
        is_header = np.full(count, not all(map(is_value, self.dialect.header)))
        for at, column in columns.items():
            if is_blank.any():
                is_blank &= flags(pc.equal(column, ""))
            if is_header.any():
                is_header &= flags(pc.equal(pc.utf8_ltrim(column, "\ufeff"), self.dialect.header[at]))
        return is_blank | is_header

    def _named_as_summaries(self, columns: dict[int, Any], count: int, names: frozenset[int]) -> Any:
        is_summary = np.zeros(count, bool)
        if not summary_rows.may_hold_one(self.content):
            return is_summary
        for at in set(self.summary_patterns) - names:
            is_summary |= flags(pc.match_substring_regex(columns[at], self.summary_patterns[at]))
        for column in columns.values():
            if any(pc.any(pc.ends_with(column, word)).as_py() for word in (" Total", " Average")):
                is_summary[summary_rows.subtotals(column.to_pylist())] = True
        return is_summary

    def _misjudged(self, columns: dict[int, Any], is_summary: Any, is_note: Any, keys: frozenset[int]) -> list[int]:
        """Benchmarks that are only named like summaries. A row that ends the table is doubted only if it is a key."""
        suspects = np.flatnonzero(is_summary)
        if not len(suspects):
            return []
        end = np.flatnonzero(~is_summary & ~is_note).max(initial=0) if self.is_last else len(is_summary)
        if self.first_line > self.dialect.skipped_lines + 1:
            # Most of the rows above are in other blocks, so no sum can be checked.
            return [row for row in misjudged(columns, suspects, keys) if row < end]
        in_middle = [row for row in misjudged(columns, suspects, set(columns) - keys) if row < end]
        return in_middle + misjudged(columns, suspects, keys)


def _without(is_unwanted: Any, columns: dict[int, Any], lines: Integers) -> tuple[dict[int, Any], Integers]:
    if not is_unwanted.any():
        return columns, lines
    return {at: column.filter(~is_unwanted) for at, column in columns.items()}, lines[~is_unwanted]
