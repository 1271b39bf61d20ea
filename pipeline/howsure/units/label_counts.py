"""A block of labels to one row for each label of each group, so that counting them takes constant memory."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from howsure.columns.blocks import Labels, TidyBlock
from howsure.numerics.codes import stable_order
from howsure.numerics.series import Integers
from howsure.read.arrays import factorized


class Succession(NamedTuple):
    """What is kept of the order of one group's labels."""

    first: str
    last: str
    #: How many labels differ from the one before.
    changes: int

    def followed_by(self, later: "Succession") -> "Succession":
        return Succession(self.first, later.last, self.changes + later.changes + int(self.last != later.first))


class Condensed(NamedTuple):
    block: TidyBlock
    #: How many rows each of the block's stands for.
    repeats: Integers
    #: By the group's position in the block.
    successions: dict[int, Succession]


def condensed(block: TidyBlock, counted_as: Mapping[str, str]) -> Condensed:
    """The block's last label is the one counted. Rows whose label counts as nothing all stay, to be reported."""
    seen, names = block.labels[-1], list(dict.fromkeys(counted_as.values()))
    positions = {name: at for at, name in enumerate(names)}
    codes = np.array([positions[counted_as[name]] if name in counted_as else -1 for name in seen.names], np.int32)
    codes = codes[seen.codes]
    is_counted = codes >= 0
    kinds, distinct = factorized(block.cells.astype(np.int64) * len(seen.names) + seen.codes)
    is_kept = ~is_counted
    # Kinds are numbered as first seen.
    is_kept[np.searchsorted(np.maximum.accumulate(kinds), np.arange(len(distinct)))] = True
    kept = np.flatnonzero(is_kept)
    labels = [Labels(own.codes[kept], own.names) for own in block.labels]
    return Condensed(
        TidyBlock(block.cells[kept], labels, [], block.places[kept]),
        np.where(is_counted[kept], np.bincount(kinds)[kinds[kept]], 1),
        _successions(block.cells[is_counted], Labels(codes[is_counted], names)),
    )


def _successions(groups: Integers, labels: Labels) -> dict[int, Succession]:
    order = stable_order(groups)
    groups, codes = groups[order], labels.codes[order]
    starts = np.flatnonzero(groups[1:] != groups[:-1]) + 1
    return {
        int(group[0]): Succession(labels.names[own[0]], labels.names[own[-1]], int(np.count_nonzero(np.diff(own))))
        for group, own in zip(np.split(groups, starts), np.split(codes, starts), strict=True)
        if len(own)
    }
