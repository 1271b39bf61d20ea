"""All the systems side by side, key by key."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from howsure.stats.series import Floats, Integers


class KeyedRows(NamedTuple):
    """One system's rows."""

    rows: Integers
    keys: Integers
    values: Floats


def side_by_side(systems: Sequence[KeyedRows], keys: int, sums_repeats: bool) -> tuple[Integers, Floats]:
    """For each key that two systems have: the row of the first that has it, and each system's value or NaN."""
    row_of, holders = np.zeros(keys, np.int64), np.zeros(keys, np.int64)
    for system in reversed(systems):
        row_of[system.keys] = system.rows
        holders[system.keys] += 1
    shared = np.flatnonzero(holders > 1)
    sides = np.full((len(systems), len(shared)), np.nan)
    for side, system in zip(sides, systems, strict=True):
        repeats = np.bincount(system.keys, minlength=keys)[shared]
        totals = np.bincount(system.keys, system.values, keys)[shared]
        np.divide(totals, 1 if sums_repeats else repeats, out=side, where=repeats > 0)
    return row_of[shared], sides


def ranked_units(units: Integers, sides: Floats) -> tuple[Integers, Floats]:
    """For each unit: the position of its first key, and a row that ranks the systems by their totals over its keys."""
    _, firsts, unit_of = np.unique(units, return_index=True, return_inverse=True)
    totals = np.array([np.bincount(unit_of, side) for side in sides], dtype=float)
    return firsts, pd.DataFrame(totals.T).rank(axis=1).to_numpy()
