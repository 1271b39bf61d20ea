"""Choosing and grouping the rows of Arrow and NumPy arrays."""

import hashlib

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from howsure.stats.series import Integers

Flags = NDArray[np.bool_]
#: By their position in the file.
Columns = dict[int, pa.Array]


def flags(array: pa.Array) -> Flags:
    """Arrow's booleans as NumPy's, with false for null."""
    return np.array(pc.fill_null(array, False).to_numpy(zero_copy_only=False), dtype=bool)


def factorized(values: Integers) -> tuple[Integers, Integers]:
    """A code for each value, counted in the order first seen; and the distinct values."""
    encoded = pa.array(values).dictionary_encode()
    return encoded.indices.to_numpy(), encoded.dictionary.to_numpy()


def split_by(codes: Integers, rows: Integers) -> list[Integers]:
    """The rows that share each code, in their given order."""
    rows = rows[np.argsort(codes[rows], kind="stable")]
    return np.split(rows, np.flatnonzero(np.diff(codes[rows])) + 1) if len(rows) else []


Hashes = NDArray[np.uint64]
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_LONGEST_QUICK_KEY = 256


def hashed(keys: pa.Array) -> Hashes:
    """A hash of each key, eight bytes at a time. Arrow has no kernel for this."""
    if not pa.types.is_string(keys.type) or not len(keys):
        return np.asarray(keys).astype(np.uint64) * _MIXER
    offsets = np.frombuffer(keys.buffers()[1], np.int32)[keys.offset : keys.offset + len(keys) + 1]
    text = np.concatenate([np.frombuffer(keys.buffers()[2], np.uint8), np.zeros(_LONGEST_QUICK_KEY + 8, np.uint8)])
    words = np.ndarray(len(text) - 7, "<u8", text, strides=(1,))
    lengths, hashes = np.diff(offsets), np.zeros(len(keys), np.uint64)
    for done in range(0, min(int(lengths.max()), _LONGEST_QUICK_KEY), 8):
        unused_bits = (64 - 8 * np.clip(lengths - done, 1, 8)).astype(np.uint64)
        mixed = (hashes ^ ((words[offsets[:-1] + done] << unused_bits) >> unused_bits)) * _MIXER
        hashes = np.where(lengths > done, mixed ^ (mixed >> np.uint64(29)), hashes)
    # Long keys, such as prompts, may differ only at their ends.
    if len(long := np.flatnonzero(lengths > _LONGEST_QUICK_KEY)):
        digests = (hashlib.sha256(key).digest()[:8] for key in keys.take(long).cast(pa.binary()).to_pylist())
        hashes[long] = np.frombuffer(b"".join(digests), "<u8")
    return hashes * _MIXER


def one_of(hashes: Hashes, choices: Integers | int) -> Integers:
    """For each hash, a number from 0 up to but not including `choices`."""
    return np.asarray(((hashes >> np.uint64(32)) * np.asarray(choices, np.uint64)) >> np.uint64(32), np.int64)
