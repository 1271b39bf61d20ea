"""For a ranking: all the systems side by side, key by key, and their ranks on each key."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from howsure.numerics.series import Floats, Integers

#: Adding up the same total in another way moves it by less than this share of what was added.
_ROUNDING = 1e-14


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
    sizes = np.array([np.bincount(unit_of, np.abs(side)) for side in sides], dtype=float)
    return firsts, _midranks(totals.T, _ROUNDING * sizes.T)


def _midranks(rows: Floats, errors: Floats) -> Floats:
    """Within each row, from 1. Values within their rounding errors of each other share the mean of their ranks."""
    order = np.argsort(rows, axis=1)
    ordered, slack = (np.take_along_axis(one, order, axis=1) for one in (rows, errors))
    is_new = np.ones(rows.shape, bool)
    is_new[:, 1:] = np.diff(ordered, axis=1) > slack[:, 1:] + slack[:, :-1]
    starts = np.flatnonzero(is_new)
    ties = np.diff(starts, append=rows.size)
    ranks = np.empty(rows.shape)
    np.put_along_axis(ranks, order, np.repeat(starts % rows.shape[1] + (ties + 1) / 2, ties).reshape(rows.shape), 1)
    return ranks
