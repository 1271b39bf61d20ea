"""Several files as one table, for judging its columns. The analysis reads each file by itself."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa

from howsure.read import headers, streams
from howsure.read.formats.stored_cells import as_text
from howsure.read.table import Block, Request, Rows, Table, Wrapper, end_to_end, have_same_types


def joined(tables: Sequence[Table]) -> Table:
    """A tool's first file stands for the rest, since its format says what each column is."""
    return tables[0] if len(tables) == 1 or tables[0].convention else _JoinedTable(tables)


class _JoinedTable(Wrapper):
    """The first table's head and columns, and the rows of them all."""

    def __init__(self, tables: Sequence[Table]) -> None:
        super().__init__(tables[0])
        self._tables, self.size = tables, sum(table.size for table in tables)

    def blocks(self) -> Iterator[Block]:
        """Small files' blocks come as one, since a block costs its reader much the same whatever its size."""
        for blocks in streams.in_batches(self._each_block(), lambda block: block.size):
            yield blocks[0] if len(blocks) == 1 else _Batch(blocks)

    def _each_block(self) -> Iterator[Block]:
        for table in self._tables:
            if table.columns == self.columns:
                yield from table.blocks()
            else:
                places = [headers.find(table, name) if name else None for name in self.columns]
                yield from (_Rearranged(block, places) for block in table.blocks())


class _Batch(NamedTuple):
    blocks: Sequence[Block]

    @property
    def size(self) -> int:
        return sum(block.size for block in self.blocks)

    def rows(self, request: Request) -> Rows:
        parts = [block.rows(request) for block in self.blocks]
        if not have_same_types(parts):
            parts = [Rows({at: as_text(part.column(at)) for at in part.columns}, part.lines) for part in parts]
        return end_to_end(parts)


class _Rearranged(NamedTuple):
    block: Block
    #: Where this block has each of the joined table's columns. One that it lacks is blank.
    places: Sequence[int | None]

    @property
    def size(self) -> int:
        return self.block.size

    def rows(self, request: Request) -> Rows:
        wanted = {at: self.places[at] for at in (*request.texts, *request.numbers)}
        present = tuple(dict.fromkeys(place for place in wanted.values() if place is not None))
        rows = self.block.rows(Request(present, (), keeps_types=request.keeps_types))
        blank = pa.repeat("", len(rows.lines))
        return rows._replace(columns={at: blank if own is None else rows.column(own) for at, own in wanted.items()})
