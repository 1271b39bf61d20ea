"""A table with a column for each placeholder in its path, or for its sheet."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa

from howsure.errors import quoted, refusal
from howsure.read.table import Block, Request, Rows, Source, Table, Wrapper, folded


def _with_labels(rows: Rows, labels: Sequence[str], wanted: Sequence[int]) -> Rows:
    count = len(labels)
    columns = {at: rows.columns[at - count] if at >= count else pa.repeat(labels[at], len(rows.lines)) for at in wanted}
    return rows._replace(columns=columns)


class _LabelledBlock(NamedTuple):
    block: Block
    labels: Sequence[str]

    @property
    def size(self) -> int:
        return self.block.size

    def rows(self, request: Request) -> Rows:
        count = len(self.labels)
        texts, numbers, names, keys = (tuple(at - count for at in own if at >= count) for own in request[:4])
        # With no column to read, a block could not count its rows.
        own = Request(
            texts if texts or numbers else (0,), numbers, frozenset(names), frozenset(keys), request.keeps_types
        )
        return _with_labels(self.block.rows(own), self.labels, (*request.texts, *request.numbers))


def refuse_taken_names(source: Source, columns: Sequence[str]) -> None:
    for name, _ in source.labels:
        if folded(name) in map(folded, columns):
            cause = f"it has a column {quoted(name)} already."
            raise refusal(cause, "Give the placeholder another name, or write * for it.", source.shown)


class LabelledTable(Wrapper):
    def __init__(self, table: Table) -> None:
        names, self._labels = zip(*table.source.labels, strict=True)
        if table.convention:
            remedy = "Name its systems in `data`, as in {old: old/*.json, new: new/*.json}."
            raise refusal("a placeholder gives a column only to a plain table.", remedy, table.source.shown)
        refuse_taken_names(table.source, table.columns)
        super().__init__(table)
        self.columns = [*names, *table.columns]
        self.typed = frozenset(at + len(names) for at in table.typed)
        self.head = _with_labels(table.head, self._labels, range(len(self.columns)))

    def blocks(self) -> Iterator[Block]:
        return (_LabelledBlock(block, self._labels) for block in self._table.blocks())
