"""Choosing, grouping and hashing the rows of Arrow and NumPy arrays.

Arrow keeps a column of text as one run of bytes, and the offset at which each cell starts. Several functions here work
on those two buffers directly, for what Arrow has no kernel for or does slowly.
"""

import hashlib

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from howsure.numerics.series import Integers

Flags = NDArray[np.bool_]
#: By their position in the file.
Columns = dict[int, pa.Array]
_LONG_TEXT = 1 << 14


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


def holds(content: bytes, fragment: bytes) -> bool:
    """`fragment in content`, but several times sooner in a long text. Often one of its bytes is nowhere at all."""
    if len(content) < _LONG_TEXT:
        return fragment in content
    if not all(byte in content for byte in fragment):
        return False
    each, places = np.frombuffer(content, np.uint8), len(content) - len(fragment) + 1
    may_start = each[:places] == fragment[0]
    for at, byte in enumerate(fragment[1:], 1):
        may_start &= each[at : at + places] == byte
        if not may_start.any():
            return False
    return True


def in_one_piece(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    if not isinstance(array, pa.ChunkedArray):
        return array
    return array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()


def text_array(content: bytes | NDArray[np.uint8], offsets: Integers) -> pa.Array:
    """The text from each offset to the next, not copied."""
    buffers = [None, pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(content)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


def pieces(content: bytes, starts: Integers, ends: Integers) -> pa.Array:
    """The text from each start to its end. They are in order, and do not overlap."""
    with_gaps = text_array(content, np.append(0, np.column_stack([starts, ends])))
    return with_gaps.take(np.arange(1, len(with_gaps), 2))


def bytes_of(text: pa.Array) -> tuple[NDArray[np.uint8], Integers]:
    """A text column's bytes, and the offset of each cell in them. `text_array` is the inverse."""
    _, offsets, content = text.buffers()
    if not len(text):
        return np.zeros(0, np.uint8), np.zeros(1, np.int32)
    offsets = np.frombuffer(offsets, np.int32)[text.offset : text.offset + len(text) + 1]
    return np.frombuffer(content or b"", np.uint8)[offsets[0] : offsets[-1]], offsets - offsets[0]


def trimmed(text: pa.Array) -> pa.Array:
    """Most columns hold no space at all, which is far quicker to see than to trim them."""
    content, _ = bytes_of(text)
    # As signed bytes, all that is not ASCII is negative.
    return text if (content.view(np.int8) > ord(" ")).all() else pc.utf8_trim_whitespace(text)


Hashes = NDArray[np.uint64]
#: 2^64 over the golden ratio. Multiplying by it spreads a change in any bit to the high bits (Fibonacci hashing).
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_LONGEST_QUICK_KEY = 256


def hashed(keys: pa.Array) -> Hashes:
    """A hash of each key, eight bytes at a time. Arrow has no kernel for this."""
    if not pa.types.is_string(keys.type) or not len(keys):
        return np.asarray(keys).astype(np.uint64) * _MIXER
    content, offsets = bytes_of(keys)
    text = np.concatenate([content, np.zeros(_LONGEST_QUICK_KEY + 8, np.uint8)])
    # A view that has the eight bytes from each position on, as one number.
    words = np.ndarray(len(text) - 7, "<u8", text, strides=(1,))
    lengths, hashes = np.diff(offsets), np.zeros(len(keys), np.uint64)
    for done in range(0, min(int(lengths.max()), _LONGEST_QUICK_KEY), 8):
        # A key's last word may run on into the next key. Shifting up and down again drops those bytes.
        unused_bits = (64 - 8 * np.clip(lengths - done, 1, 8)).astype(np.uint64)
        word = (words[offsets[:-1] + done] << unused_bits) >> unused_bits
        mixed = (hashes ^ word) * _MIXER
        hashes = np.where(lengths > done, mixed ^ (mixed >> np.uint64(29)), hashes)
    # Long keys, such as prompts, may differ only at their ends.
    if len(long := np.flatnonzero(lengths > _LONGEST_QUICK_KEY)):
        digests = (hashlib.sha256(key).digest()[:8] for key in keys.take(long).cast(pa.binary()).to_pylist())
        hashes[long] = np.frombuffer(b"".join(digests), "<u8")
    return hashes * _MIXER


def one_of(hashes: Hashes, choices: Integers | int) -> Integers:
    """For each hash, a number from 0 up to but not including `choices`.

    The hash's top 32 bits are taken as a fraction, and multiplied by `choices`. That is quicker than a remainder.
    """
    half = np.uint64(32)
    return np.asarray(((hashes >> half) * np.asarray(choices, np.uint64)) >> half, np.int64)
