"""A column whose cells hold several things, such as quick/sorted, as a column for each part: `name 1`, `name 2`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from howsure.errors import Advice, Setting, quoted, refusal
from howsure.read import headers
from howsure.read.table import Block, Request, Rows, Table, Wrapper


class _Origin(NamedTuple):
    """Where one column of the split table comes from."""

    position: int
    #: Empty for a column that is taken whole.
    joint: str = ""
    part: int = 0
    parts: int = 1

    def cells(self, rows: Rows) -> pa.Array:
        whole = rows.column(self.position)
        if not self.joint:
            return whole
        # A cell with too few parts gets blanks, and one with too many keeps the rest in its last.
        pieces = pc.split_pattern(whole, self.joint, max_splits=self.parts - 1)
        own = pc.list_slice(pieces, self.part, self.part + 1, return_fixed_size_list=False)
        return pc.binary_join(own, "")


def _split(rows: Rows, origins: Mapping[int, _Origin]) -> Rows:
    return rows._replace(columns={at: origin.cells(rows) for at, origin in origins.items()})


class _SplitBlock(NamedTuple):
    block: Block
    origins: Sequence[_Origin]

    @property
    def size(self) -> int:
        return self.block.size

    def rows(self, request: Request) -> Rows:
        wanted = {at: self.origins[at] for at in (*request.texts, *request.numbers)}
        texts = {origin.position for at, origin in wanted.items() if origin.joint or at in request.texts}
        numbers = {origin.position for origin in wanted.values()} - texts
        names, keys = (frozenset(self.origins[at].position for at in own) for own in (request.names, request.keys))
        return _split(self.block.rows(Request(tuple(sorted(texts)), tuple(sorted(numbers)), names, keys)), wanted)


class SplitTable(Wrapper):
    def __init__(self, table: Table, joints: Mapping[str, str]) -> None:
        """`joints` gives the text between the parts, by the column's name."""
        super().__init__(table)
        self._origins = _origins(table, joints)
        self.columns = [
            f"{table.columns[one.position]} {one.part + 1}" if one.joint else table.columns[one.position]
            for one in self._origins
        ]
        self.typed = frozenset(at for at, one in enumerate(self._origins) if one.position in table.typed)
        self.head = _split(table.head, dict(enumerate(self._origins)))
        self.has_header, self.used_keys = True, table.used_keys | {"split"}

    def blocks(self) -> Iterator[Block]:
        return (_SplitBlock(block, self._origins) for block in self._table.blocks())


def _origins(table: Table, joints: Mapping[str, str]) -> list[_Origin]:
    origins = [[_Origin(at)] for at in range(len(table.columns))]
    for name, joint in joints.items():
        if (position := headers.find(table, name)) is None:
            raise headers.missing(table, name)
        count = 1 + max((cell.count(joint) for cell in headers.head_cells(table, position)), default=0)
        if not joint or count == 1 or position in table.typed:
            cause = f"the first cells of {quoted(name)} have no parts that {quoted(joint)} joins."
            raise refusal(cause, Advice("Check ", Setting("read", split=None), "."), table.source.shown)
        origins[position] = [_Origin(position, joint, part, count) for part in range(count)]
    return [origin for own in origins for origin in own]
