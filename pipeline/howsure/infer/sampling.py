"""Rows to judge a table by: all of them, or a seeded sample from the whole length of a long one."""

import math

import numpy as np
import pandas as pd

from howsure.read.streams import BLOCK_BYTES
from howsure.read.table import HEAD_ROWS, Request, Table

MOST_ROWS, MOST_CELLS, MOST_BLOCKS = 50_000, 1_000_000, 32


def sampled_rows(table: Table, tables: int) -> tuple[pd.DataFrame, bool]:
    """As text, labelled by position; and whether some are left out. `tables` share the room."""
    room = max(min(MOST_ROWS, MOST_CELLS // len(table.columns) // tables), HEAD_ROWS)
    stride = max(math.ceil(table.size / BLOCK_BYTES / MOST_BLOCKS), 1)
    request, random = Request(tuple(range(len(table.columns))), ()), np.random.default_rng(0)
    kept, lots, read = table.head.frame[:0], np.zeros(0), 0
    for at, block in enumerate(table.blocks()):
        if at % stride == 0:
            rows = block.rows(request).frame
            kept, lots = pd.concat([kept, rows], ignore_index=True), np.append(lots, random.random(len(rows)))
            read += len(rows)
            if len(kept) > room:
                chosen = np.sort(np.argpartition(lots, room)[:room])
                kept, lots = kept.iloc[chosen], lots[chosen]
    return kept, stride > 1 or read > room
