"""Whether a row called "mean" or "total" really summarises others. A benchmark may have such a name."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howsure.numerics.series import Floats, Integers
from howsure.read import numbers
from howsure.read.arrays import Columns, Flags, flags
from howsure.read.cells import is_value, mostly_values
from howsure.read.text import summary_rows

#: A summary may have been worked out from values with more digits than the table shows.
_TOLERANCE = 0.002
_MOST_CHECKED = 50


def misjudged(columns: Columns, suspects: Integers, doubted: Collection[int]) -> list[int]:
    """The suspects that are measurements: their name is in a doubted column, and their numbers do not add up."""
    return [row for position in doubted for row in _misnamed(columns, position, suspects)] if len(suspects) else []


def _misnamed(columns: Columns, position: int, suspects: Integers) -> list[int]:
    names, others = columns[position], {at: column for at, column in columns.items() if at != position}
    if mostly_values([name for name in names[:200].to_pylist() if not summary_rows.is_summary_word(name)]):
        return []
    by_word: dict[str, list[int]] = {}
    for row, word in zip(suspects.tolist(), names.take(suspects).to_pylist(), strict=True):
        if summary_rows.is_summary_word(word):
            by_word.setdefault(word, []).append(row)
    averages = list(filter(summary_rows.is_average_or_total, by_word))[:_MOST_CHECKED]
    false = [word for word in averages if not _is_summary(others, by_word[word][0], suspects)]
    # Min and Std Dev are summaries, unless the averages that they stand beside are all false.
    misnamed = by_word if false and false == averages else false
    return [row for word in misnamed for row in by_word[word]]


def _is_summary(columns: Columns, row: int, suspects: Integers) -> bool:
    is_above = np.ones(row, bool)
    is_above[suspects[suspects < row]] = False
    amounts = []
    for column in columns.values():
        cell, above = column[row].as_py(), column[:row]
        if is_value(cell):
            amounts.append(column[: row + 1])
        elif not cell and row and pc.all(pc.not_equal(above, "")).as_py():
            # Measurements fill this column.
            return True
        elif cell and (is_alike := flags(pc.equal(above, cell))).any():
            is_above &= is_alike
    agreeing = sum(_adds_up(column, is_above) for column in amounts)
    return 2 * agreeing > len(amounts) or not amounts


def _adds_up(column: pa.Array, is_above: Flags) -> bool:
    """Whether the last cell is the sum or a mean of the chosen cells before it."""
    values = numbers.parse_leniently(column)
    if values is None:
        return True
    parts, written = values[:-1][is_above], float(values[-1])
    parts = parts[~np.isnan(parts)]
    slack = max(_TOLERANCE * abs(written), _last_place(column[-1].as_py(), written) / 2)
    return len(parts) > 1 and any(abs(summary - written) <= slack for summary in _summaries(parts))


def _last_place(cell: str, value: float) -> float:
    """What a step of the cell's last digit is worth, whatever its separators and unit."""
    digits = int("".join(filter(str.isdecimal, cell)) or 0)
    return abs(value) / digits if digits else 1.0


def _summaries(parts: Floats) -> list[float]:
    geometric = [float(np.exp(np.log(parts).mean()))] if parts.min() > 0 else []
    return [float(parts.sum()), float(parts.mean()), *geometric]
