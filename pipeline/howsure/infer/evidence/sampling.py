"""Rows to judge a table by: all of them, or a seeded sample from the whole length of a long one."""

import math
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howsure.read import columns
from howsure.read.arrays import Flags, flags
from howsure.read.streams import BLOCK_BYTES
from howsure.read.table import HEAD_ROWS, Request, Table, folded
from howsure.reduce.workers import in_order

MOST_ROWS, MOST_CELLS, MOST_BLOCKS = 50_000, 1_000_000, 16
#: A spec's `where`: by column, the value or values to keep.
Filters = Mapping[str, Any]


class Sample(NamedTuple):
    #: As text, by folded name.
    columns: dict[str, pa.Array]
    rows: int
    #: How much of the table it holds.
    share: float


def sampled_rows(table: Table, tables: int, where: Filters) -> Sample:
    """`tables` share the room."""
    room = max(min(MOST_ROWS, MOST_CELLS // len(table.columns) // tables), HEAD_ROWS)
    stride = max(math.ceil(table.size / BLOCK_BYTES / MOST_BLOCKS), 1)
    positions = tuple(range(len(table.columns)))
    request, random = Request(positions, ()), np.random.default_rng(0)
    kept, lots, read = [pa.array([], pa.string())] * len(positions), np.zeros(0), 0
    for rows in in_order(lambda block: block.rows(request), islice(table.blocks(), 0, None, stride)):
        # Every row draws a lot, and the lowest lots are kept.
        drawn = random.random(len(rows.lines))
        read += len(drawn)
        entered = np.flatnonzero(drawn < (lots.max() if len(lots) == room else 1))
        kept = [pa.concat_arrays([kept[at], rows.column(at).take(entered).cast(pa.string())]) for at in positions]
        lots = np.append(lots, drawn[entered])
        if len(lots) > room:
            chosen = np.sort(np.argpartition(lots, room)[:room])
            kept, lots = [cells.take(chosen) for cells in kept], lots[chosen]
    selected = _selected(table, kept, where)
    by_name = {folded(name): cells.filter(selected) for name, cells in zip(table.columns, kept, strict=True)}
    return Sample(by_name, int(selected.sum()), len(lots) / read / stride)


def _selected(table: Table, cells: Sequence[pa.Array], where: Filters) -> Flags:
    """The rows that will be analysed. If the sample has none of them, all stand in."""
    selected = np.ones(len(cells[0]), bool)
    for name, accepted in where.items():
        if (position := columns.find(table, name)) is not None:
            labels = pa.array(list(map(str, np.atleast_1d(accepted))), pa.string())
            selected &= flags(pc.is_in(pc.utf8_trim_whitespace(cells[position]), labels))
    return selected if selected.any() else ~selected
