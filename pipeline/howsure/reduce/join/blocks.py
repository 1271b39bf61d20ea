"""All the systems side by side, on the keys that every one of them has."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from howsure.stats.series import Floats, Integers


class KeyedRows(NamedTuple):
    #: From 0, among the systems that are set side by side.
    system: Integers
    #: The pair's key, and the independent unit that it lies in.
    item: Integers
    unit: Integers
    values: Floats


def ranked_blocks(rows: KeyedRows, systems: int, sums_repeats: bool) -> tuple[Integers, Floats]:
    """The units, and for each a row that ranks the systems by their totals over the keys that all of them have."""
    cells, first, cell_of = np.unique(
        rows.item.astype(np.int64) * systems + rows.system, return_index=True, return_inverse=True
    )
    values = np.bincount(cell_of, rows.values) / (1 if sums_repeats else np.bincount(cell_of))
    items = cells // systems
    is_complete = np.bincount(items)[items] == systems
    units, unit_of = np.unique(rows.unit[first[is_complete]], return_inverse=True)
    totals = np.bincount(unit_of * systems + cells[is_complete] % systems, values[is_complete], len(units) * systems)
    return units, pd.DataFrame(totals.reshape(-1, systems)).rank(axis=1).to_numpy()
