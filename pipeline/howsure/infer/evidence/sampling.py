"""Rows to judge a table by: all of them, or a seeded sample from the whole length of a long one."""

import math
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from howsure.read import columns
from howsure.read.arrays import Flags, flags
from howsure.read.formats.stored_cells import as_text
from howsure.read.streams import BLOCK_BYTES
from howsure.read.table import HEAD_ROWS, Request, Table, folded
from howsure.reduce.workers import in_order

MOST_ROWS, MOST_CELLS, MOST_BLOCKS = 50_000, 1_000_000, 16
_NO_TEXT = pa.array([], pa.string())
#: A spec's `where`: by column, the value or values to keep.
Filters = Mapping[str, Any]


class Sample(NamedTuple):
    #: As text, by folded name.
    columns: dict[str, pa.Array]
    rows: int
    #: How much of the table it holds.
    share: float


class _Entrants(NamedTuple):
    """A block's rows that were among the lowest when it was read."""

    columns: list[pa.Array]
    lots: NDArray[np.float64]

    def text(self, position: int, highest: float) -> pa.Array:
        return as_text(self.columns[position].take(np.flatnonzero(self.lots <= highest)))


def sampled_rows(table: Table, tables: int, where: Filters) -> Sample:
    """Every row draws a lot, and the lowest lots are kept. `tables` share the room."""
    room = max(min(MOST_ROWS, MOST_CELLS // len(table.columns) // tables), HEAD_ROWS)
    stride = max(math.ceil(table.size / BLOCK_BYTES / MOST_BLOCKS), 1)
    positions = tuple(range(len(table.columns)))
    request, random = Request(positions, (), keeps_numbers=True), np.random.default_rng(0)
    entrants, lowest, highest, read = [], np.zeros(0), 1.0, 0
    for rows in in_order(lambda block: block.rows(request), islice(table.blocks(), 0, None, stride)):
        drawn = random.random(len(rows.lines))
        read += len(drawn)
        lowest = np.append(lowest, drawn[drawn <= highest])
        if len(lowest) > room:
            lowest = np.partition(lowest, room)[:room]
            highest = lowest.max()
        entered = np.flatnonzero(drawn <= highest)
        entrants.append(_Entrants([rows.column(at).take(entered) for at in positions], drawn[entered]))
    kept = [pa.concat_arrays([_NO_TEXT, *(block.text(at, highest) for block in entrants)]) for at in positions]
    selected = _selected(table, kept, where)
    by_name = {folded(name): cells.filter(selected) for name, cells in zip(table.columns, kept, strict=True)}
    return Sample(by_name, int(selected.sum()), len(lowest) / read / stride)


def _selected(table: Table, cells: Sequence[pa.Array], where: Filters) -> Flags:
    """The rows that will be analysed. If the sample has none of them, all stand in."""
    selected = np.ones(len(cells[0]), bool)
    for name, accepted in where.items():
        if (position := columns.find(table, name)) is not None:
            labels = pa.array(list(map(str, np.atleast_1d(accepted))), pa.string())
            selected &= flags(pc.is_in(pc.utf8_trim_whitespace(cells[position]), labels))
    return selected if selected.any() else ~selected
