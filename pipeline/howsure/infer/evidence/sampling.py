"""Rows to judge a table by: all of them, or a seeded sample from the whole length of a long one.

A benchmark with 40 rows among millions would miss a uniform sample, and so be pooled with the rest. So the sample also
holds some rows of every rare label.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howsure.numerics.series import Floats
from howsure.read import headers
from howsure.read.arrays import Flags, flags
from howsure.read.formats.stored_cells import as_text
from howsure.read.table import HEAD_ROWS, Request, Rows, Table, folded
from howsure.threads import in_order

#: A column with at most so many labels gets about so many rows of each. That is few, so the sample stays near uniform.
MOST_LABELS, ROWS_EACH = 64, 20
_FIRST_CELLS = 1000

MOST_ROWS, MOST_CELLS = 50_000, 1_000_000
#: Of each table, however many there are.
_FEWEST_ROWS = 200
_NO_TEXT = pa.array([], pa.string())
#: A spec's `where`: by column, the value or values to keep.
Filters = Mapping[str, Any]


class RareLabels:
    """Counts the values of each column that has few."""

    def __init__(self, width: int) -> None:
        self._counts: dict[int, Counter[str]] = {position: Counter() for position in range(width)}

    def count(self, rows: Rows) -> None:
        for position, counts in list(self._counts.items()):
            found = _few_labels(rows.column(position))
            counts.update(found)
            if found is None or len(counts) > MOST_LABELS:
                del self._counts[position]

    def chances(self, rows: Rows, usual: float) -> Floats:
        """Each row's chance of a place, going by the rows counted so far. More rows can only lower it."""
        chances = np.full(len(rows.lines), usual)
        for position, counts in self._counts.items():
            if usual < 1 and any(count * usual < ROWS_EACH for count in counts.values()):
                encoded = rows.column(position).dictionary_encode(null_encoding="encode")
                totals = np.array([counts[label] for label in as_text(encoded.dictionary).to_pylist()])
                chances = np.maximum(chances, ROWS_EACH / totals[encoded.indices.to_numpy()])
        return chances


def _few_labels(cells: pa.Array) -> Counter[str] | None:
    if pa.types.is_nested(cells.type) or len(pc.unique(cells[:_FIRST_CELLS])) > MOST_LABELS:
        return None
    if len(found := pc.value_counts(cells)) > MOST_LABELS:
        return None
    labels: Counter[str] = Counter()
    for label, count in zip(as_text(found.field("values")).to_pylist(), found.field("counts").to_pylist(), strict=True):
        labels[label] += count
    return labels


class RowSample(NamedTuple):
    #: As text, by folded name.
    columns: dict[str, pa.Array]
    rows: int
    #: How much of the table it holds.
    share: float


class _Candidates(NamedTuple):
    """Rows of one block that may end up in the sample, each with its random priority. The lowest win."""

    rows: Rows
    priorities: Floats

    def within(self, rare: RareLabels, cutoff: float) -> "_Candidates":
        is_kept = self.priorities <= rare.chances(self.rows, cutoff)
        return self if is_kept.all() else _Candidates(self.rows.only(is_kept), self.priorities[is_kept])


def sampled_rows(table: Table, tables: int, where: Filters) -> RowSample:
    """A sample of one table, taken in one pass. `tables` is how many tables share the limit on rows and cells.

    Each row gets a random priority between 0 and 1, and those with the lowest are kept.
    """
    least = max(min(HEAD_ROWS, MOST_ROWS // tables), _FEWEST_ROWS)
    room = max(min(MOST_ROWS, MOST_CELLS // len(table.columns) // tables), least)
    positions = tuple(range(len(table.columns)))
    request = Request(positions, (), keeps_types=True)
    random = np.random.default_rng(0)
    rare = RareLabels(len(positions))
    candidates, uncounted = [], []
    lowest, cutoff, read = np.zeros(0), 1.0, 0
    for rows in in_order(lambda block: block.rows(request), table.blocks()):
        drawn = random.random(len(rows.lines))
        read += len(drawn)
        uncounted.append(rows)
        lowest = np.append(lowest, drawn[drawn <= cutoff])
        if len(lowest) > room:
            lowest = np.partition(lowest, room)[:room]
            cutoff = lowest.max()
        # Rare labels matter only once rows are being left out, and in a small table none is.
        while cutoff < 1 and uncounted:
            rare.count(uncounted.pop())
        candidates.append(_Candidates(rows, drawn).within(rare, cutoff))
    # The cutoff has fallen since the early blocks were thinned.
    blocks = [one.within(rare, cutoff).rows for one in candidates]
    kept = [pa.concat_arrays([_NO_TEXT, *(as_text(rows.column(at)) for rows in blocks)]) for at in positions]
    selected = _selected(table, kept, where)
    by_name = {folded(headers.name_at(table.columns, at)): kept[at].filter(selected) for at in positions}
    return RowSample(by_name, int(selected.sum()), len(lowest) / read)


def _selected(table: Table, cells: Sequence[pa.Array], where: Filters) -> Flags:
    """The rows that will be analysed. If the sample has none of them, all stand in."""
    selected = np.ones(len(cells[0]), bool)
    for name, accepted in where.items():
        if (position := headers.find(table, name)) is not None:
            labels = pa.array(list(map(str, np.atleast_1d(accepted))), pa.string())
            selected &= flags(pc.is_in(pc.utf8_trim_whitespace(cells[position]), labels))
    return selected if selected.any() else ~selected
