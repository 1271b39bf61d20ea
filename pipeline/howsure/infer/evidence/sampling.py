"""Rows to judge a table by: all of them, or a seeded sample from the whole length of a long one."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howsure.infer.evidence.rare_labels import RareLabels
from howsure.numerics.series import Floats
from howsure.read import headers
from howsure.read.arrays import Flags, flags
from howsure.read.formats.stored_cells import as_text
from howsure.read.table import HEAD_ROWS, Request, Rows, Table, folded
from howsure.units.workers import in_order

MOST_ROWS, MOST_CELLS = 50_000, 1_000_000
#: Of each table, however many there are.
_FEWEST_ROWS = 200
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
    """Rows of one block, each with the lot that it drew."""

    rows: Rows
    lots: Floats

    def within(self, rare: RareLabels, highest: float) -> "_Entrants":
        is_kept = self.lots <= rare.chances(self.rows, highest)
        return self if is_kept.all() else _Entrants(self.rows.only(is_kept), self.lots[is_kept])


def sampled_rows(table: Table, tables: int, where: Filters) -> Sample:
    """Every row draws a lot. The lowest lots are kept, and some rows of each rare label. `tables` share the room."""
    least = max(min(HEAD_ROWS, MOST_ROWS // tables), _FEWEST_ROWS)
    room = max(min(MOST_ROWS, MOST_CELLS // len(table.columns) // tables), least)
    positions = tuple(range(len(table.columns)))
    request, random = Request(positions, (), keeps_types=True), np.random.default_rng(0)
    rare, entrants = RareLabels(len(positions)), []
    lowest, highest, read = np.zeros(0), 1.0, 0
    for rows in in_order(lambda block: block.rows(request), table.blocks()):
        drawn = random.random(len(rows.lines))
        read += len(drawn)
        rare.count(rows)
        lowest = np.append(lowest, drawn[drawn <= highest])
        if len(lowest) > room:
            lowest = np.partition(lowest, room)[:room]
            highest = lowest.max()
        entrants.append(_Entrants(rows, drawn).within(rare, highest))
    blocks = [one.within(rare, highest).rows for one in entrants]
    kept = [pa.concat_arrays([_NO_TEXT, *(as_text(rows.column(at)) for rows in blocks)]) for at in positions]
    selected = _selected(table, kept, where)
    by_name = {folded(name): cells.filter(selected) for name, cells in zip(table.columns, kept, strict=True)}
    return Sample(by_name, int(selected.sum()), len(lowest) / read)


def _selected(table: Table, cells: Sequence[pa.Array], where: Filters) -> Flags:
    """The rows that will be analysed. If the sample has none of them, all stand in."""
    selected = np.ones(len(cells[0]), bool)
    for name, accepted in where.items():
        if (position := headers.find(table, name)) is not None:
            labels = pa.array(list(map(str, np.atleast_1d(accepted))), pa.string())
            selected &= flags(pc.is_in(pc.utf8_trim_whitespace(cells[position]), labels))
    return selected if selected.any() else ~selected
