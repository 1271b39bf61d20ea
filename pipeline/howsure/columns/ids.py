"""The ids that each cell holds, as hashes: whether one recurs, and how many two systems share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howsure.numerics.series import Integers
from howsure.read.arrays import Hashes, hashed, split_by

#: In larger data only a share of the ids is followed, so that memory stays bounded.
MOST_BYTES_FOLLOWED = 128 << 20


def share_to_follow(size: int) -> float:
    return min(MOST_BYTES_FOLLOWED / max(size, 1), 1.0)


class BlockIds(NamedTuple):
    """The ids in one block."""

    #: Each one's position among the block's cells.
    cells: Integers
    hashes: Hashes

    @staticmethod
    def of(ids: pa.Array, cells: Integers, share: float) -> "BlockIds":
        """The hash picks the share, so an id is followed in every row or in none."""
        hashes = hashed(ids)
        is_followed = pc.binary_length(ids).to_numpy() > 0
        if share < 1:
            is_followed &= hashes < np.uint64(share * 2**64)
        return BlockIds(cells[is_followed], hashes[is_followed])


class IdsByCell:
    def __init__(self) -> None:
        self._parts: dict[int, list[Hashes]] = {}

    def add(self, sighted: BlockIds, cell_ids: Sequence[int]) -> None:
        for rows in split_by(sighted.cells, np.arange(len(sighted.cells))):
            self._parts.setdefault(cell_ids[sighted.cells[rows[0]]], []).append(sighted.hashes[rows])

    def ids_in(self, cell: int) -> "Ids":
        ordered = np.sort(np.concatenate(self._parts.get(cell, [np.zeros(0, np.uint64)])))
        is_first = np.ones(len(ordered), bool)
        is_first[1:] = ordered[1:] != ordered[:-1]
        return Ids(ordered[is_first], len(ordered))


class Ids(NamedTuple):
    #: In ascending order.
    distinct: Hashes
    rows: int

    @property
    def recur(self) -> bool:
        """One id on every row is only a label."""
        return 1 < len(self.distinct) < self.rows

    def shared_with(self, other: "Ids") -> int:
        return len(np.intersect1d(self.distinct, other.distinct, assume_unique=True))
