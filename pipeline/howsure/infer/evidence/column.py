"""What one column's cells show, whatever it is called."""

import math
import re
from functools import cached_property
from itertools import filterfalse, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howsure.columns import names
from howsure.infer.evidence import patterns
from howsure.numerics.series import Floats, Integers
from howsure.read import numbers, plus_minus
from howsure.read.arrays import Flags
from howsure.read.cells import CLOCK, MISSING, is_missing, is_value, mostly_values
from howsure.read.table import folded

#: How many values are looked at to tell what sort they all are.
_FIRST_VALUES = 200
_DATE = re.compile(r"\d{4}([-/.])\d\d?\1\d\d?([T ].*)?|\d\d?([-/.])\d\d?\3(\d\d){1,2}( .*)?")
_SERIAL = re.compile(r"(\D*)\d+")
_HASH = re.compile(r"[\da-f-]{7,}", re.IGNORECASE)
_SHORT = re.compile(r"00?:|\d+:\d\d[.,]")
_MOMENT = re.compile(r"start(ed)?|end(ed)?|finish(ed)?|(time)?stamp|date|at")
_DURATION = re.compile(r"duration|elapsed|runtime|wall|took|taken|training|execution")
#: What people write for a run that has no time.
NO_TIME = ("-1", "-1.0")
#: Seconds since 1970, from 2001 to 2040.
_EPOCH = (1e9, 2.2e9)


class ColumnProfile:
    def __init__(self, name: str, unit: str | None, cells: pa.Array) -> None:
        self.name, self.unit, self.rows = name, unit, len(cells)
        encoded = cells.dictionary_encode()
        self._distinct: pa.Array = encoded.dictionary
        #: For each row, which of the distinct cells it has. A blank is one of them.
        self.codes: Integers = encoded.indices.to_numpy().astype(np.int64)
        self.is_filled: Flags = self.codes != pc.index(self._distinct, "").as_py()

    @cached_property
    def _texts(self) -> list[str]:
        return list(self._distinct.to_pylist())

    @cached_property
    def cells(self) -> list[str]:
        return [self._texts[code] for code in self.codes.tolist()]

    @cached_property
    def values(self) -> list[str]:
        """The distinct cells that are not blank, as first seen."""
        return list(filter(None, self._texts))

    @cached_property
    def distinct(self) -> int:
        """How many `values` there are. A long column of measurements need never be made into text."""
        return len(self._distinct) - (not self.is_filled.all())

    @cached_property
    def _first_values(self) -> list[str]:
        return list(filterfalse(is_missing, self._distinct[: _FIRST_VALUES + len(MISSING)].to_pylist()))[:_FIRST_VALUES]

    @cached_property
    def is_numeric(self) -> bool:
        if self.is_duration or self.has_plus_minus:
            return True
        filled = (self._distinct[code].as_py() for code in self.codes[self.is_filled])
        return mostly_values(list(islice(filterfalse(is_missing, filled), _FIRST_VALUES)))

    @cached_property
    def numbers(self) -> Floats:
        """For each row, and NaN where it has none. An outcome is 1 or 0."""
        if self.success:
            parsed = [math.nan if is_missing(text) else folded(text) == folded(self.success) for text in self._texts]
            return np.array(parsed, dtype=float)[self.codes]
        cells = plus_minus.half_of(self._distinct, "mean") if self.has_plus_minus else self._distinct
        values = numbers.parse_leniently(cells)
        if values is None:
            # The analysis will report the faulty cell, with its line.
            values = numbers.parse_leniently(pc.if_else(list(map(is_value, self._texts)), self._distinct, ""))
        return np.full(self.rows, math.nan) if values is None else values[self.codes]

    def convert(self, unit: str, factors: Floats) -> None:
        """Before anything is worked out from the numbers."""
        self.unit, self.numbers = unit, self.numbers * factors

    @cached_property
    def known(self) -> Floats:
        """The numbers, in the rows' order, with no gaps."""
        return np.asarray(self.numbers[~np.isnan(self.numbers)])

    @cached_property
    def ascending(self) -> Floats:
        """The distinct numbers."""
        return np.unique(self.known)

    @cached_property
    def is_whole(self) -> bool:
        return len(self.known) > 0 and bool((self.known == np.rint(self.known)).all())

    @property
    def is_constant(self) -> bool:
        return len(self._first_values) < 2

    @property
    def recurs(self) -> bool:
        """Whether its values repeat as labels do: there are several, with about two rows each or more."""
        # The second limit allows for some rows that are missing.
        most = max(self.rows / 2, 0.6 * self.rows - 1)
        if self.rows <= 3 and not self.is_numeric:
            # Three rows need only share a word.
            most = max(most, 2)
        return 2 <= self.distinct <= most

    @cached_property
    def success(self) -> str | None:
        """In a column of outcomes such as Y and N, the good one."""
        words = {folded(value): value for value in self._first_values}
        for good, bad in names.OUTCOMES.items():
            if good in words and len(words) > 1 and set(words) - {good} <= bad:
                return words[good]
        return None

    @cached_property
    def is_date(self) -> bool:
        return bool(self._first_values) and all(map(_DATE.fullmatch, self._first_values))

    @cached_property
    def is_clock(self) -> bool:
        """0:01:20 is a time of day, or a duration."""
        values = [value for value in self._first_values if value not in NO_TIME]
        return bool(values) and all(re.match(CLOCK, value) for value in values)

    @cached_property
    def is_duration(self) -> bool:
        """Under a plain `time`, only what begins with no hours: 00:01:20, or 1:20.5."""
        if not self.is_clock or names.has_word(_MOMENT, self.name):
            return False
        is_short = 2 * sum(bool(_SHORT.match(value)) for value in self._first_values) > len(self._first_values)
        in_order = self.rows > 4 and self.cells == sorted(self.cells)
        return names.has_word(_DURATION, self.name) or (is_short and not in_order)

    @cached_property
    def has_plus_minus(self) -> bool:
        """12.3 ± 0.4 counts as 12.3."""
        found = [re.split(plus_minus.SIGN, value) for value in self._first_values[:20]]
        return 2 * sum(len(parts) > 1 and is_value(parts[0]) for parts in found) > len(found)

    @property
    def could_be_epoch(self) -> bool:
        """Times since 1970, in seconds or in their thousandths, millionths or billionths."""
        if not len(self.ascending):
            return False
        low, high = self.ascending[0], self.ascending[-1]
        return any(_EPOCH[0] * per <= low and high <= min(_EPOCH[1] * per, 1.1 * low) for per in (1, 1e3, 1e6, 1e9))

    @cached_property
    def is_index(self) -> bool:
        """1, 2, 3 or 0, 1, 2, in any order and with few gaps."""
        if not self.is_numeric or not self.is_whole:
            return False
        first, last = self.ascending[0], self.ascending[-1]
        return first in (0, 1) and len(self.ascending) >= 0.9 * (last - first + 1)

    @cached_property
    def is_serial(self) -> bool:
        """Its values are counted off and mean nothing themselves: 1, 2, 3 or 101 to 120 or u01, u02, u03."""
        if self.is_numeric:
            # Whole numbers with no gap outnumber their own range by one.
            is_long_run = self.is_whole and len(self.ascending) > float(np.ptp(self.ascending)) > 8
            return self.is_index or is_long_run
        found = [_SERIAL.fullmatch(value) for value in self._first_values]
        stems = {match[1] for match in found if match}
        return all(found) and 0 < len(stems) <= max(len(found) / 4, 1)

    @cached_property
    def looks_like_ids(self) -> bool:
        """Serial numbers, arbitrary whole numbers or hashes. Neither words nor round settings."""
        if self.is_numeric:
            return self.is_serial or (self.is_whole and not self.is_round and len(self.ascending) > 5)
        return self.is_serial or all(map(_HASH.fullmatch, self._first_values))

    @cached_property
    def is_round(self) -> bool:
        """As a person chooses settings: 1, 2, 4, 8 or 0.1, 0.25, 0.5 or 100, 200, 300."""
        sizes = [abs(number) for number in self.ascending[:_FIRST_VALUES].tolist() if number]
        return not self.is_index and len(sizes) > 1 and all(map(_is_round, sizes))

    @cached_property
    def is_mostly_round(self) -> bool:
        """Also 1, 4, 8, 12, 16 or 1200, 2400, 4800. Two digits are round only before a zero."""
        sizes = [abs(number) for number in self.ascending[:_FIRST_VALUES].tolist() if number]
        are_round = [
            _is_round(size) or (size >= 100 and size == float(f"{size:.2g}")) or size % 16 == 0 for size in sizes
        ]
        return not self.is_index and len(sizes) > 1 and sum(are_round) >= 0.8 * len(sizes)

    @cached_property
    def counts_up(self) -> bool:
        """1, 2, 3 down the rows, perhaps starting again for each system."""
        if not self.is_whole or len(self.ascending) < 3 or self.known[0] not in (0, 1):
            return False
        return bool(((np.diff(self.known) == 1) | (self.known[1:] == self.known[0])).all())

    @property
    def is_sorted(self) -> bool:
        steps = np.diff(self.known)
        return bool((steps >= 0).all() or (steps <= 0).all())

    @cached_property
    def rise(self) -> float:
        """The surprise that nearly every change from row to row is upward."""
        steps = np.diff(self.known)
        ups, downs = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
        # A counter falls only where it starts again, which is seldom.
        if 8 * downs > ups:
            return 0
        # Each rise counts as a coin that came up heads, and each fall takes three of those back.
        return patterns.surprise(0.5 ** (ups - 3 * downs))

    @cached_property
    def is_progression(self) -> bool:
        """The distinct numbers are equal steps or equal ratios apart."""
        if len(self.ascending) < 3:
            return False
        scales = [self.ascending, np.log(self.ascending)] if self.ascending[0] > 0 else [self.ascending]
        return any(np.allclose(np.diff(scale), scale[1] - scale[0], rtol=1e-3, atol=0) for scale in scales)

    @cached_property
    def step(self) -> float:
        """The finest difference that whole numbers show, such as 4096 for pages of memory."""
        if not self.is_whole or np.abs(self.ascending).max() > 2**62:
            return 1
        return max(float(np.gcd.reduce(self.ascending.astype(np.int64))), 1)

    @cached_property
    def typical(self) -> float:
        """The median size of the numbers that are not zero, or 0."""
        sizes = np.abs(self.known[self.known != 0])
        return float(np.median(sizes)) if len(sizes) else 0


def _is_round(size: float) -> bool:
    digits = f"{size:.6e}".partition("e")[0].replace(".", "").rstrip("0")
    return len(digits) == 1 or digits in ("15", "25", "75") or math.log2(size).is_integer()
