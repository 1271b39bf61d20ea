"""Counting and renumbering codes: the whole numbers, from 0, that stand for labels."""

import numpy as np

from howsure.numerics.series import Integers


def renumbered(codes: Integers) -> tuple[Integers, Integers]:
    """The codes without gaps between them, in the same order; and the old code of each new one."""
    if codes.max(initial=0) > 4 * len(codes):
        seen, dense = np.unique(codes, return_inverse=True)
        return dense, seen
    is_seen = np.bincount(codes) > 0
    return (np.cumsum(is_seen) - 1)[codes], np.flatnonzero(is_seen)


def stable_order(codes: Integers) -> Integers:
    """As a stable `argsort`, but several times quicker: a plain sort of each code with its position attached."""
    largest, bits = int(codes.max(initial=0)), len(codes).bit_length()
    if largest < 1 << 16 or largest.bit_length() + bits > 63:
        return np.argsort(codes.astype(np.min_scalar_type(largest)), kind="stable")
    packed = codes.astype(np.int64) << bits | np.arange(len(codes))
    packed.sort()
    return packed & ((1 << bits) - 1)


def rank_within(codes: Integers) -> Integers:
    """For each entry, how many earlier ones have its code."""
    order = stable_order(codes)
    starts = np.flatnonzero(np.diff(codes[order], prepend=-1))
    ranks = np.empty(len(codes), np.int64)
    ranks[order] = np.arange(len(codes)) - np.repeat(starts, np.diff(starts, append=len(codes)))
    return ranks
