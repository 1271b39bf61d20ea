"""What every kind of input looks like once it is open.

Opening a `Table` reads only its `head`, which is enough to find columns and units. The rest comes as `Block`s, which
threads or Dask workers read separately. Each is given a `Request` for some columns and returns `Rows`, with the line
that each came from.
"""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howsure.caveats import LeftOut
from howsure.numerics.series import Integers
from howsure.read.arrays import Columns, Flags, flags, in_one_piece
from howsure.read.convention import Convention
from howsure.spec.dimensions import split_header

MOST_COLUMNS = 10_000
#: How many of a table's first rows settle its units and decimal marks.
HEAD_ROWS = 2000


@dataclass(frozen=True)
class Source:
    #: What to open. It may hold credentials, so it is never shown.
    location: str = field(repr=False)
    #: As the spec has it, for reports.
    name: str
    #: As the user would type it here, for messages.
    shown: str
    #: The system that the whole file measures, if the spec says.
    system: str = ""
    #: What each placeholder in the spec's path stands for.
    labels: tuple[tuple[str, str], ...] = ()
    #: Where it stands for several files whose lines are counted straight through: each one's line 0, and that file.
    parts: tuple[tuple[int, "Source"], ...] = field(default=(), repr=False, compare=False)

    def at(self, line: int) -> tuple["Source", int]:
        """The file that one of its lines is in, and the line there."""
        if not self.parts:
            return self, line
        start, file = self.parts[bisect_right(self.parts, line, key=lambda part: part[0]) - 1]
        return file, line - start


class Request(NamedTuple):
    """The columns wanted from a block, by position."""

    texts: tuple[int, ...]
    #: These may come as floats, and come as text if any cell is more than a plain number.
    numbers: tuple[int, ...]
    #: Among `texts`, those that name systems and groups or select rows. "Mean" may be a name there.
    names: frozenset[int] = frozenset()
    #: Among `texts`, those that tell groups, pairs and clusters apart.
    keys: frozenset[int] = frozenset()
    #: Stored numbers, times and lists among `texts` may stay so, for a caller that turns only a few rows into text.
    keeps_types: bool = False


class Rows(NamedTuple):
    columns: Columns
    lines: Integers
    #: Lines that hold no measurement, by their caveat.
    skipped: Mapping[type[LeftOut], Sequence[int]] = {}

    def column(self, position: int) -> pa.Array:
        return in_one_piece(self.columns[position])

    def first(self, count: int) -> list[list[str]]:
        """The first few rows, each as a list of cells."""
        columns = [column[:count].to_pylist() for column in self.columns.values()]
        return [list(row) for row in zip(*columns, strict=True)]

    def only(self, keep: Flags) -> "Rows":
        mask = pa.array(keep)
        return Rows({position: column.filter(mask) for position, column in self.columns.items()}, self.lines[keep])

    def distinct(self, positions: Sequence[int]) -> list[tuple[str, ...]]:
        """The combinations of these columns' cells, as first seen."""
        if not positions:
            return [()]
        # Tools write each benchmark's rows together, so most rows repeat the one above.
        columns = [self.column(position) for position in positions]
        is_new = np.arange(len(self.lines)) == 0
        for column in columns:
            is_new[1:] |= flags(pc.not_equal(column[1:], column[:-1]))
        cells = [column.filter(is_new).to_pylist() for column in columns]
        return list(dict.fromkeys(zip(*cells, strict=True)))


def folded_stem(header: str) -> str:
    """Also without its unit, as a spec may name a column."""
    return folded(split_header(header)[0])


def end_to_end(parts: Sequence[Rows]) -> Rows:
    """The rows of several blocks, which have the same columns, of the same types. What they skipped is not kept."""
    columns = {at: pa.concat_arrays([part.column(at) for part in parts]) for at in parts[0].columns}
    return Rows(columns, np.concatenate([part.lines for part in parts]))


def have_same_types(parts: Sequence[Rows]) -> bool:
    return all(part.columns[at].type == column.type for at, column in parts[0].columns.items() for part in parts)


class Block(Protocol):
    @property
    def size(self) -> int:
        """Its share of the table's `size`."""

    def rows(self, request: Request) -> Rows: ...


class Table(Protocol):
    source: Source
    columns: list[str]
    #: Roughly its bytes.
    size: int
    has_header: bool
    #: None where the table is not text.
    separator: str | None
    convention: Convention | None
    #: Columns stored as numbers, to which no decimal mark applies.
    typed: frozenset[int]
    #: What was guessed about its header.
    remark: str | None
    #: The keys under `read` that its reader went by. `unused_keys.py` refuses the others.
    used_keys: frozenset[str]

    @property
    def head(self) -> Rows:
        """The first rows, all as text."""

    def blocks(self) -> Iterator[Block]: ...


def folded(name: str) -> str:
    """Column names match whatever their case and spacing."""
    return " ".join(name.replace("\ufeff", "").split()).casefold()


class Wrapper:
    """A table that is made from another, and is like it in whatever it does not set."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self.source, self.columns, self.size, self.head = table.source, table.columns, table.size, table.head
        self.has_header, self.separator, self.typed = table.has_header, table.separator, table.typed
        self.convention, self.remark, self.used_keys = table.convention, table.remark, table.used_keys
