"""Text tables. Arrow parses a block when its rows are regular, and Python's csv module when they are not."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from howsure.caveats import Commented, SummaryRow
from howsure.errors import Advice, Setting, refusal
from howsure.files.locations import is_recorded_run
from howsure.numerics.series import Integers
from howsure.read import streams
from howsure.read.arrays import Columns, Flags, bytes_of, flags, holds, in_one_piece, trimmed
from howsure.read.cells import is_value, plain_number
from howsure.read.convention import Convention
from howsure.read.headers import is_counter
from howsure.read.streams import TextFile
from howsure.read.table import HEAD_ROWS, Block, Request, Rows, Source
from howsure.read.text import spaced, summary_rows
from howsure.read.text.dialect import (
    ALIGNED,
    COMMENT_MARKS,
    Dialect,
    SeparatorScore,
    find_dialect,
    is_comment,
    is_rule,
    may_be_skipped,
    split_lines,
)
from howsure.read.text.summary_rows import misjudged
from howsure.spec.keys import NO_SEPARATOR, SPACES, Read

#: Git leaves them around the rows that two branches each added. The line between those is a rule.
_MERGE_MARKERS = ("<<<<<<< ", ">>>>>>> ")


class _Parsed(NamedTuple):
    columns: Columns
    lines: Integers


class _Body(NamedTuple):
    """Some of a block's lines, and their numbers."""

    content: bytes
    lines: Integers
    #: The lines, not among these, of rows that are commented out.
    commented: Sequence[int] = ()


class FirstRows:
    """They tell a summary row from a measurement."""

    def __init__(self, cells: summary_rows.TextRows) -> None:
        self.cells = cells

    @cached_property
    def summary_patterns(self) -> dict[int, str]:
        return summary_rows.patterns_by_column(self.cells)


class CsvTable:
    def __init__(self, file: TextFile, read: Read, wanted: list[str], dialect: Dialect | None = None) -> None:
        self.source, self._file = file.source, file
        self.convention: Convention | None = None
        self._dialect = dialect = dialect or find_dialect(file, read, wanted)
        self.columns, self.has_header = list(dialect.header), dialect.has_header
        self.separator: str | None = dialect.separator
        self.size = _size_of(file)
        # A study may have thousands of files, so little of each is held on to.
        kept = dialect.skipped_lines + HEAD_ROWS
        if len(lines := file.head.split("\n", kept)) > kept and lines[-1]:
            self._file = replace(file, head="\n".join(lines[:kept]) + "\n", is_whole=False)
        self.typed: frozenset[int] = frozenset()
        self.used_keys = frozenset({"separator", "header_row"})
        self.remark = _remark(self.source.name, dialect) if read.header_row is None else None
        self._is_recorded = is_recorded_run(self.source.location)

    @cached_property
    def head(self) -> Rows:
        file, dialect = self._file, self._dialect
        lines = file.head.split("\n")[dialect.skipped_lines :]
        if not file.is_whole:
            # The last line may be cut short.
            lines = lines[:-1]
        body = "\n".join(lines).encode()
        while (opening := streams.open_quote(body, dialect.separator)) is not None:
            body = body[: body.rfind(b"\n", 0, opening) + 1]
        count = streams.count_lines(body)
        cut = streams.Cut(body, dialect.skipped_lines + 1, count, file.is_whole)
        block = CsvBlock(self.source, dialect, FirstRows(()), *cut, self._is_recorded)
        return block.rows(Request(tuple(range(len(self.columns))), ()), as_text=True)

    def blocks(self) -> Iterator[Block]:
        first_rows = FirstRows(self.head.first(summary_rows.ROWS_EXAMINED))
        for cut in streams.cut_into_blocks(self._file, self._dialect.skipped_lines, self._dialect.separator):
            yield CsvBlock(self.source, self._dialect, first_rows, *cut, self._is_recorded)


def _size_of(file: TextFile) -> int:
    if file.is_whole:
        return len(file.head)
    return len(file.content) if file.content else streams.size_of(file.source)


def with_fixed_layout(file: TextFile, read: Read, wanted: Sequence[str], **fixed: object) -> CsvTable:
    """For a format that settles some keys itself. They count as used only where `read` says the same."""
    table = CsvTable(file, read.model_copy(update=fixed), list(wanted))
    table.used_keys -= {key for key, value in fixed.items() if getattr(read, key) != value}
    return table


def _remark(name: str, dialect: Dialect) -> str | None:
    """What was guessed about the header."""
    if dialect.header_line is None:
        start = dialect.skipped_lines + 1
        return f"{name} has no header; its data starts on line {start}" if len(dialect.header) > 1 else None
    if dialect.score == SeparatorScore.WANTED_HEADER:
        return None
    found = f"the header of {name} is on line {dialect.header_line}"
    if dialect.header_line > 1:
        return f"{found}; what is above it is skipped"
    return f"{found}; the numbers in it are names" if any(map(is_value, dialect.header)) else None


@dataclass(frozen=True)
class CsvBlock:
    source: Source
    dialect: Dialect
    first_rows: FirstRows
    content: bytes
    first_line: int
    line_count: int
    is_last: bool
    #: As where `howsure run` wrote it: every row is a measurement, whatever its system is called.
    has_no_summaries: bool

    @property
    def size(self) -> int:
        return len(self.content)

    def rows(self, request: Request, as_text: bool = False) -> Rows:
        """By the quickest of three ways that is safe.

        Most blocks hold only measurements, and Arrow parses just the wanted columns. If some row may be a summary or a
        repeated header, it parses every column as text, and the rows are sifted. What Arrow cannot parse, such as
        ragged rows, goes to Python.
        """
        body = self._whole() if self._is_regular() else self._without_skipped_lines()
        if body and not (as_text or self.is_last) and (parsed := self._if_all_measurements(body, request)):
            return Rows(parsed.columns, parsed.lines, {Commented: body.commented})
        every_column = dict.fromkeys(range(len(self.dialect.header)), pa.string())
        if body and (parsed := self._in_bulk(body, every_column)):
            return self._measurements_only(parsed, list(body.commented), request)
        commented: list[int] = []
        return self._measurements_only(self._by_python(commented), commented, request)

    def _whole(self) -> _Body:
        return _Body(self.content, np.arange(self.first_line, self.first_line + self.line_count))

    def _without_skipped_lines(self) -> _Body | None:
        """Less comments, rules and blank lines. None if a lone CR ends a line, which only Python's parser counts."""
        if "\r" in (text := self._text()) and text.count("\r") > text.count("\r\n"):
            return None
        lines, commented = streams.lines_of(self.content), list[int]()
        is_kept = np.ones(len(lines), bool)
        suspects = np.flatnonzero(may_be_skipped(lines))
        for at, line in zip(suspects.tolist(), lines.take(suspects).to_pylist(), strict=True):
            is_kept[at] = not self._is_skipped(line, self.first_line + at, commented) and line.strip() != ""
        content = self.content if is_kept.all() else bytes_of(lines.filter(is_kept))[0].tobytes()
        return _Body(content, self.first_line + np.flatnonzero(is_kept), commented)

    def _if_all_measurements(self, body: _Body, request: Request) -> _Parsed | None:
        """The wanted columns alone, unless some row needs a closer look at all of its cells."""
        wanted = dict.fromkeys(request.numbers, pa.float64()) | dict.fromkeys(request.texts, pa.string())
        watched: set[int] = set()
        if summary_rows.may_hold_one(body.content):
            if any(holds(body.content, ending.encode()) for ending in summary_rows.SUBTOTAL_ENDINGS):
                return None
            watched = set(self.first_rows.summary_patterns) - request.names
        if (parsed := self._in_bulk(body, dict.fromkeys(watched, pa.string()) | wanted)) is None:
            return None
        columns, count = {at: parsed.columns[at] for at in wanted}, len(parsed.lines)
        if self._has_odd_rows(columns, count) or self._has_summary_word(parsed.columns, watched, count).any():
            return None
        return _Parsed(columns, parsed.lines)

    def _in_bulk(self, body: _Body, types: dict[int, pa.DataType]) -> _Parsed | None:
        separator, width = self.dialect.separator, len(self.dialect.header)
        if separator not in (NO_SEPARATOR, SPACES, ALIGNED) or self._is_regular():
            return self._by_arrow(body, types)
        columns = spaced.columns_of(body.content, separator, width, types)
        return None if columns is None else _Parsed(columns, body.lines)

    def _is_regular(self) -> bool:
        if self.dialect.separator in (NO_SEPARATOR, SPACES, ALIGNED):
            # One plain column is regular under any separator that it does not hold.
            return len(self.dialect.header) == 1 and not any(mark in self.content for mark in b'#/`"\x1f')
        for mark in (mark.encode() for mark in COMMENT_MARKS if self.dialect.has_comments):
            if self.content.lstrip(b" ").startswith(mark) or holds(self.content, b"\n" + mark):
                return False
        return True

    def _by_arrow(self, body: _Body, types: dict[int, pa.DataType]) -> _Parsed | None:
        separator = self.dialect.separator if len(self.dialect.header) > 1 or self.dialect.separator.strip() else "\x1f"
        content, has_quotes = body.content, b'"' in body.content
        if has_quotes and ((quotes := streams.regular_quotes(content, separator)) is None or len(quotes) % 2):
            return None
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(content),
                arrow_csv.ReadOptions(
                    column_names=[str(position) for position in range(len(self.dialect.header))],
                    use_threads=False,
                    block_size=len(content) + 1,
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
        lines = body.lines
        # Where lines were skipped, they may have been inside a cell of several lines.
        if has_quotes and table.num_rows < len(lines) == self.line_count:
            lines = lines[streams.starts_a_row(content)]
        columns = dict(zip(types, map(in_one_piece, table.columns), strict=True))
        return _Parsed(columns, lines) if table.num_rows == len(lines) else None

    def _has_odd_rows(self, columns: Columns, count: int) -> bool:
        """Blank rows and repeated headers, which only the whole row can tell from missing values and labels."""
        numbers = {at: column for at, column in columns.items() if column.type == pa.float64()}
        could_be_header = all(plain_number(self.dialect.header[at]) is not None for at in numbers)
        if not could_be_header and not all(column.null_count for column in numbers.values()):
            return False
        is_odd = self._blank_or_header({at: trimmed(columns[at]) for at in columns if at not in numbers}, count)
        if not could_be_header:
            for column in numbers.values():
                is_odd &= flags(column.is_null())
        return bool(is_odd.any())

    def _by_python(self, commented: list[int]) -> _Parsed:
        """Also notes the lines of rows that are commented out."""
        width, rows, lines, is_inside_row = len(self.dialect.header), [], [], False

        def uncommented() -> Iterator[str]:
            nonlocal is_inside_row
            for number, line in enumerate(io.StringIO(self._text(), newline=None), self.first_line):
                is_skipped = not is_inside_row and self._is_skipped(line, number, commented)
                is_inside_row = True
                yield "\n" if is_skipped else line

        try:
            for before, cells in split_lines(uncommented(), self.dialect.separator):
                is_inside_row = False
                rows.append(cells if len(cells) == width else self._to_width(cells, self.first_line + before))
                lines.append(self.first_line + before)
        except csv.Error as error:
            line = lines[-1] + 1 if lines else self.first_line
            raise refusal(f"this row cannot be read: {error}.", "Check its quotes.", self.source.shown, line) from None
        by_column = zip(*rows, strict=True) if rows else [()] * width
        columns = {at: pa.array(cells, pa.string()) for at, cells in enumerate(by_column)}
        return _Parsed(columns, np.array(lines, dtype=np.int64))

    def _text(self) -> str:
        try:
            return self.content.decode()
        except UnicodeDecodeError as error:
            line = self.first_line + self.content.count(b"\n", 0, error.start)
            raise streams.not_decodable(self.source, line) from None

    def _is_skipped(self, line: str, number: int, commented: list[int]) -> bool:
        if not (self.dialect.has_comments and is_comment(line)) and not is_rule(line):
            return False
        _, cells = next(split_lines([line.lstrip("#/ ")], self.dialect.separator))
        if len(cells) == len(self.dialect.header) and any(map(is_value, cells)):
            commented.append(number)
        return True

    def _to_width(self, cells: list[str], line: int) -> list[str]:
        """A row with too few cells is padded with blanks, unless that could put a value in the wrong column."""
        width, is_spaced = len(self.dialect.header), self.dialect.separator in (SPACES, ALIGNED)
        cause = f"this row has {len(cells)} cells where the table has {width} columns."
        if any(cell.strip() for cell in cells[width:]):
            layout = Setting("read", separator="...", header_row="...")
            quoting = ". If both were guessed right, put quotes around the cell that holds the separator."
            raise refusal(cause, Advice("Set ", layout, quoting), self.source.shown, line)
        if len(cells) < width and any(map(is_value, cells)):
            if is_spaced:
                raise refusal(cause, "Spaces cannot show which cell is empty; write NA there.", self.source.shown, line)
            is_final = self.is_last and line == self.first_line + self.line_count - 1
            if is_final and not self.content.endswith(b"\n") and not summary_rows.may_hold_one(cells[0].encode()):
                remedy = "The file looks cut short. Copy it again, or finish or remove this last row."
                raise refusal(cause, remedy, self.source.shown, line)
        return (cells + [""] * width)[:width]

    def _measurements_only(self, parsed: _Parsed, commented: list[int], request: Request) -> Rows:
        columns, lines = {at: trimmed(column) for at, column in parsed.columns.items()}, parsed.lines
        columns, lines = _without(self._blank_or_header(columns, len(lines)), columns, lines)
        is_summary, is_note = self._summaries_and_notes(columns, len(lines), request)
        skipped = {SummaryRow: lines[is_summary].tolist(), Commented: sorted(commented + lines[is_note].tolist())}
        wanted = {position: columns[position] for position in (*request.texts, *request.numbers)}
        wanted, lines = _without(is_summary | is_note, wanted, lines)
        return Rows(wanted, lines, skipped)

    def _summaries_and_notes(self, columns: Columns, count: int, request: Request) -> tuple[Flags, Flags]:
        is_note = np.zeros(count, bool)
        if self.has_no_summaries:
            return np.zeros(count, bool), is_note
        if any(holds(self.content, marker.encode()) for marker in _MERGE_MARKERS):
            is_note = np.logical_or.reduce([flags(pc.starts_with(columns[0], marker)) for marker in _MERGE_MARKERS])
        is_summary = self._named_as_summaries(columns, count, request.names)
        if self.is_last and count:
            last = np.arange(count)[-summary_rows.ROWS_EXAMINED :]
            rows = list(zip(*(column.take(last).to_pylist() for column in columns.values()), strict=True))
            footer = summary_rows.Footer(rows, self.first_rows.cells, request.names, is_counter(self.dialect.header[0]))
            is_summary[last[footer.summaries]], is_note[last[footer.notes]] = True, True
        is_summary[self._misjudged(columns, is_summary, is_note, request.keys)] = False
        return is_summary, is_note

    def _blank_or_header(self, columns: Columns, count: int) -> Flags:
        is_blank: Flags = np.ones(count, bool)
        is_header: Flags = np.full(
            count, self.dialect.has_numbers_as_names or not all(map(is_value, self.dialect.header))
        )
        for at, column in columns.items():
            if is_blank.any():
                is_blank &= flags(pc.equal(column, ""))
            if is_header.any():
                is_header &= flags(pc.equal(_without_bom(column), self.dialect.header[at]))
        return is_blank | is_header

    def _named_as_summaries(self, columns: Columns, count: int, names: frozenset[int]) -> Flags:
        if not summary_rows.may_hold_one(self.content):
            return np.zeros(count, bool)
        is_summary = self._has_summary_word(columns, set(self.first_rows.summary_patterns) - names, count)
        for column in columns.values():
            if any(pc.any(pc.ends_with(column, ending)).as_py() for ending in summary_rows.SUBTOTAL_ENDINGS):
                is_summary[summary_rows.subtotals(column.to_pylist())] = True
        return is_summary

    def _has_summary_word(self, columns: Columns, positions: set[int], count: int) -> Flags:
        has_word = np.zeros(count, bool)
        for at in positions:
            if columns[at].type == pa.string() and summary_rows.may_hold_one(bytes_of(columns[at])[0].tobytes()):
                has_word |= flags(pc.match_substring_regex(trimmed(columns[at]), self.first_rows.summary_patterns[at]))
        return has_word

    def _misjudged(self, columns: Columns, is_summary: Flags, is_note: Flags, keys: frozenset[int]) -> list[int]:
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


def _without_bom(column: pa.Array) -> pa.Array:
    """Files that were joined end to end each start with one."""
    is_ascii = bytes_of(column)[0].max(initial=0) < 0x80
    return column if is_ascii else pc.utf8_ltrim(column, "\ufeff")


def _without(is_unwanted: Flags, columns: Columns, lines: Integers) -> _Parsed:
    if is_unwanted.any():
        columns, lines = {at: column.filter(~is_unwanted) for at, column in columns.items()}, lines[~is_unwanted]
    return _Parsed(columns, lines)
