"""Files that one program wrote, as when each run has its own. What they have in common is worked out once.

Finding a dialect, and each call to Arrow, cost about as much for 50 rows as for thousands. So a file takes the dialect
of an earlier one with the same header, if its own rows leave nothing to guess. Small files that hold only measurements
are then stacked, and parsed as one `CsvBlock`.

Nothing here splits a row for the analysis or leaves one out. A file that is odd in any way is simply opened by itself.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from howsure.read import streams
from howsure.read.arrays import Columns
from howsure.read.cells import is_missing, is_value
from howsure.read.headers import is_counter
from howsure.read.streams import TextFile
from howsure.read.table import HEAD_ROWS, Block, Request, Rows, Source
from howsure.read.text import summary_rows
from howsure.read.text.csv_table import CsvBlock, CsvTable, FirstRows
from howsure.read.text.dialect import LINES_STUDIED, MARKS, Dialect, SeparatorScore, find_dialect, split_lines
from howsure.spec.keys import NO_SEPARATOR, Read

_TOP = re.compile(r"(?:# .*\n){0,100}+(.*)")


class AlikeFiles:
    """Opens text tables that have one and the same `top_line`, given the same `read` and `wanted`."""

    def __init__(self) -> None:
        self._dialect: Dialect | None = None
        self._stack: _Stack | None = None

    def table(self, file: TextFile, read: Read, wanted: Sequence[str]) -> CsvTable:
        is_small = file.is_whole and file.head.count("\n") <= HEAD_ROWS
        line, _ = top_line(file)
        if read.header_row not in (None, line):
            return CsvTable(file, read, list(wanted))
        if self._dialect is None or not _are_plain(rows := _first_rows(file, line, is_small), self._dialect):
            dialect = find_dialect(file, read, wanted)
            if self._dialect is None and _has_plain_header(dialect, line):
                self._dialect = dialect
            return CsvTable(file, read, list(wanted), dialect)
        dialect = replace(self._dialect, header_line=line, skipped_lines=line)
        if not is_small or _may_hold_summaries(rows, dialect):
            return AlikeTable(file, read, list(wanted), dialect)
        if self._stack is None or not self._stack.has_room:
            self._stack = _Stack(file.source, dialect)
        return _StackedTable(file, read, dialect, self._stack, rows)


def top_line(file: TextFile) -> tuple[int, str]:
    """The number and the text of the first line, below any comments such as the date of the run."""
    match = _TOP.match(file.head)
    assert match
    return match[0].count("\n") + 1, match[1]


def _has_plain_header(dialect: Dialect, line: int) -> bool:
    """One line of names at the top, which no rows below it could make anything else of."""
    header = dialect.header
    return (
        dialect.separator in (*MARKS, NO_SEPARATOR)
        and dialect.header_line == dialect.skipped_lines == line
        and dialect.has_comments
        and dialect.score >= SeparatorScore.SOME_HEADER
        and not any(map(is_value, header))
        and 2 * sum(map(is_missing, header)) <= len(header)
    )


def _first_rows(file: TextFile, header_line: int, is_small: bool) -> str:
    """Those that a dialect depends on, or all of a small file's. Each has its line end."""
    below = "".join(file.head.split("\n", header_line)[header_line:])
    lines = below.rstrip("\n") if is_small else "\n".join(below.split("\n", LINES_STUDIED)[:-1])
    return lines + "\n"


def _are_plain(rows: str, dialect: Dialect) -> bool:
    """Whether every line has the header's width, and some one column has a number in them all.

    Then there is no blank line, comment, title, row of units or second header.
    """
    separator = "," if dialect.separator == NO_SEPARATOR else dialect.separator
    first, width = _split([rows[: rows.index("\n")]], separator)[0], len(dialect.header)
    is_number = re.compile(_number(separator)).fullmatch
    position = next((at for at, cell in enumerate(first[:width]) if is_number(cell)), None)
    if position is None or not _plain_rows(separator, position, width).fullmatch(rows):
        return False
    if dialect.score == SeparatorScore.WANTED_HEADER:
        return True
    # A line is not guessed to be the header if one of its names is also a label below it.
    cells = rows.replace('"', "").replace("\n", separator).replace(f"{separator} ", separator).split(separator)
    return set(filter(None, dialect.header)).isdisjoint(cells)


def _split(lines: Sequence[str], separator: str) -> list[list[str]]:
    return [[cell.strip() for cell in cells] for _, cells in split_lines(lines, separator)]


def _number(separator: str) -> str:
    point = "[.]" if separator == "," else "[.,]"
    return rf"-?[0-9]{{1,40}}+(?:{point}[0-9]{{1,40}}+)?(?:[eE][-+]?[0-9]{{1,3}})?"


@lru_cache(maxsize=100)
def _plain_rows(separator: str, position: int, width: int) -> re.Pattern[str]:
    """With a number at this position."""
    mark, number = re.escape(separator), _number(separator)
    cell = rf'(?>(?:"[^"\n]*+")++|[^{mark}"\n]*+)'
    before, after = f"(?:{cell}{mark}){{{position}}}", f"(?:{mark}{cell}){{{width - position - 1}}}"
    return re.compile(rf'(?:(?! *[#/`]){before}(?: *+{number}|"{number}"){after}\n)++')


def _may_hold_summaries(rows: str, dialect: Dialect) -> bool:
    ends = rows[: rows.index("\n")], rows[rows.rfind("\n", 0, -1) + 1 : -1]
    first, last = _split(ends, dialect.separator)
    if summary_rows.may_have_footer(first, last, is_counter(dialect.header[0])):
        return True
    if not summary_rows.may_hold_one(rows.encode()):
        return False
    return summary_rows.may_name_one(_split(rows.split("\n")[:-1], dialect.separator))


class _Stack:
    """The rows of several files, one after another. They are parsed when the first file's are wanted."""

    def __init__(self, source: Source, dialect: Dialect) -> None:
        self._source, self._dialect = source, dialect
        self._texts: list[str] = []
        self._size = self._count = 0

    @property
    def has_room(self) -> bool:
        return self._size < streams.BLOCK_BYTES and "columns" not in vars(self)

    def add(self, rows: str) -> slice:
        """Where in the stack they are."""
        start = self._count
        self._texts.append(rows)
        self._size, self._count = self._size + len(rows), start + rows.count("\n")
        return slice(start, self._count)

    @cached_property
    def columns(self) -> Columns:
        content, self._texts = "".join(self._texts).encode(), []
        block = CsvBlock(
            self._source, self._dialect, FirstRows(()), content, 2, self._count, is_last=False, has_no_summaries=True
        )
        rows = block.rows(Request(tuple(range(len(self._dialect.header))), ()), as_text=True)
        assert len(rows.lines) == self._count, "plain rows are never skipped"
        return rows.columns


class AlikeTable(CsvTable):
    """Its rows are plain, so it has this dialect whichever of its columns are wanted."""


class _StackedTable(AlikeTable):
    """A small file, whose `head` is all of its rows."""

    def __init__(self, file: TextFile, read: Read, dialect: Dialect, stack: _Stack, rows: str) -> None:
        super().__init__(file, read, [], dialect)
        self._stack, self._place = stack, stack.add(rows)

    @cached_property
    def head(self) -> Rows:
        start, count = self._place.start, self._place.stop - self._place.start
        columns = {at: column.slice(start, count) for at, column in self._stack.columns.items()}
        return Rows(columns, np.arange(count) + self._dialect.skipped_lines + 1)

    def blocks(self) -> Iterator[Block]:
        yield _ParsedBlock(self.head, self.size)

    def __copy__(self) -> Self:
        """Unlike what is pickled, a copy stays in the stack."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        """A Dask worker gets a table of its own to read, and not the rows of the whole stack."""
        own = {name: value for name, value in vars(self).items() if name not in ("_stack", "_place", "head")}
        return object.__new__, (CsvTable,), own


@dataclass(frozen=True)
class _ParsedBlock:
    parsed: Rows
    size: int

    def rows(self, request: Request) -> Rows:
        wanted = (*request.texts, *request.numbers)
        return Rows({at: self.parsed.columns[at] for at in wanted}, self.parsed.lines)
