"""Columns that spaces set apart, for which Arrow has no parser. A whole block is cut into words at once."""

from collections.abc import Iterable
from functools import reduce

import numpy as np
import pyarrow.compute as pc

from howsure.numerics.series import Integers
from howsure.read.arrays import Columns, Flags, pieces
from howsure.read.streams import NEWLINE, QUOTE
from howsure.read.text.dialect import ALIGNED, is_suffix
from howsure.spec.keys import NO_SEPARATOR

_SPACE = ord(" ")
_USUAL_SPACES = " \t\r\n"
#: The last space in Unicode is U+3000.
_UNUSUAL_SPACES = [char for char in map(chr, range(0x3001)) if char.isspace() and char not in _USUAL_SPACES]


def columns_of(content: bytes, separator: str, width: int, wanted: Iterable[int]) -> Columns | None:
    """The cells that `split_lines` would give. None unless every line is a plain row of `width` cells."""
    text = content.decode()
    if any(space in text for space in _UNUSUAL_SPACES):
        return None
    words = _Words(content)
    if (continues := words.continuing_a_cell(separator)) is None:
        return None
    starts, ends = words.starts[~continues], words.ends[~np.roll(continues, -1)]
    cells_in_line = np.diff(np.searchsorted(starts, words.line_ends), prepend=0)
    if (cells_in_line != width).any():
        return None
    columns = {at: pieces(content, starts[at::width], ends[at::width]) for at in wanted}
    return {at: pc.ascii_trim(column, '"') for at, column in columns.items()} if '"' in text else columns


class _Words:
    """Where each run of characters between spaces starts and ends."""

    def __init__(self, content: bytes) -> None:
        self._content = content if content.endswith(b"\n") else content + b"\n"
        self._bytes = np.frombuffer(self._content, np.uint8)
        is_space = reduce(np.logical_or, (self._bytes == ord(space) for space in _USUAL_SPACES))
        edges = np.flatnonzero(np.diff(is_space, prepend=True))
        self.starts, self.ends = edges[::2], edges[1::2]
        self.line_ends = np.flatnonzero(self._bytes == NEWLINE)

    def continuing_a_cell(self, separator: str) -> Flags | None:
        """The words that belong with the one before."""
        if separator == NO_SEPARATOR:
            return np.asarray(np.diff(self._lines_of(self.starts), prepend=-1) == 0)
        gap_starts = np.roll(self.ends, 1)
        after_one_space = (self.starts == gap_starts + 1) & (self._bytes[gap_starts] == _SPACE)
        if separator == ALIGNED:
            return np.asarray(after_one_space)
        if (is_quoted := self._inside_quotes()) is None:
            return None
        suffixes = self._suffixes(after_one_space & ~is_quoted & (self._bytes[gap_starts - 1] != QUOTE))
        # A cell takes only one.
        return None if (suffixes[1:] & suffixes[:-1]).any() else suffixes | is_quoted

    def _lines_of(self, positions: Integers) -> Integers:
        return np.searchsorted(self.line_ends, positions)

    def _inside_quotes(self) -> Flags | None:
        """None unless the quotes simply enclose whole words of one line."""
        quotes = np.flatnonzero(self._bytes == QUOTE)
        opening, closing = quotes[::2], quotes[1::2]
        outside = self._bytes[np.concatenate([opening - 1, closing + 1])]
        is_in_one_line = np.array_equal(self._lines_of(opening), self._lines_of(closing))
        if not is_in_one_line or not np.isin(outside, list(_USUAL_SPACES.encode())).all():
            return None
        return np.asarray(np.searchsorted(quotes, self.starts) % 2, bool)

    def _suffixes(self, is_candidate: Flags) -> Flags:
        """Such as the unit of `12 ms`. Numbers never are, and other words recur, so few need a closer look."""
        initials = self._bytes[self.starts]
        candidates = np.flatnonzero(is_candidate & ((initials < ord("0")) | (initials > ord("9"))))
        words = pieces(self._content, self.starts[candidates], self.ends[candidates]).dictionary_encode()
        suffixes = np.zeros(len(self.starts), bool)
        by_word = np.array(list(map(is_suffix, words.dictionary.to_pylist())), bool)
        suffixes[candidates] = by_word[words.indices.to_numpy()]
        return suffixes
