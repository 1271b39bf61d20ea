"""Seeded resamples, as how often each takes each unit."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from howsure.numerics.series import Floats

#: A row for each resample and a column for each unit. A count averages 1, so a byte holds it.
Counts = NDArray[np.uint8]

#: The systems take turns at the generator in batches of this size, so changing it changes every seeded result.
_CELLS_IN_A_BATCH = 1 << 21
#: So few stay in the processor's cache.
_CELLS_AT_ONCE = 1 << 16
_MOST_CELLS_SHARED = 1 << 25


def resampled(units: Sequence[Floats], is_paired: bool, rows: int, resamples: int, seed: int) -> Iterator[list[Counts]]:
    """Each system's counts, a few resamples at a time. `rows` are those of the system that has most.

    Units are dealt by their rank, so row order is irrelevant, and groups of the same size can share one deal.
    """
    orders = [np.lexsort(units)] if is_paired else [np.argsort(values, kind="stable") for values in units]
    ranks, sizes = [np.argsort(order) for order in orders], tuple(map(len, orders))
    deal = _shared_batches if resamples * sum(sizes) <= _MOST_CELLS_SHARED else _batches
    for batch in deal(sizes, rows, resamples, seed):
        for part in _parts(len(batch[0]), rows):
            counts = [by_rank[part].take(own, axis=1) for by_rank, own in zip(batch, ranks, strict=True)]
            yield counts * 2 if is_paired else counts


def _parts(resamples: int, rows: int) -> list[slice]:
    # BLAS sums a few rows at a time, and rounds those that are left over differently.
    step = max(_CELLS_AT_ONCE // rows // 16, 1) * 16
    return [slice(start, start + step) for start in range(0, resamples, step)]


def _batches(sizes: tuple[int, ...], rows: int, resamples: int, seed: int) -> Iterator[list[Counts]]:
    random, batch = np.random.default_rng(seed), max(_CELLS_IN_A_BATCH // rows, 1)
    for done in range(0, resamples, batch):
        yield [_deal(random, units, min(batch, resamples - done)) for units in sizes]


@lru_cache(maxsize=2)
def _shared_batches(sizes: tuple[int, ...], rows: int, resamples: int, seed: int) -> list[list[Counts]]:
    return list(_batches(sizes, rows, resamples, seed))


def _deal(random: np.random.Generator, units: int, resamples: int) -> Counts:
    counts, step = np.empty((resamples, units), np.uint8), max(_CELLS_AT_ONCE // units, 1)
    row_starts = np.repeat(np.arange(step) * units, units)
    for start in range(0, resamples, step):
        cells = counts[start : start + step].reshape(-1)
        picks = random.integers(units, size=cells.size)
        picks += row_starts[: cells.size]
        cells[:] = np.bincount(picks, minlength=cells.size)
    return counts
