"""Whether a first row of numbers, such as `50%,99%` or `2023,2024`, names the columns under it.

A slow first run is unlike the others too, and must not be lost. So one odd size is never enough.
"""

import re
from collections import Counter
from collections.abc import Sequence

from howsure.read.cells import NUMBER, is_missing, is_value, mostly_values, plain_number

_FEWEST_BELOW = 3
_YEAR = re.compile(r"(19|20)\d\d")


def names_the_columns(first: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Every number in it must be unlike its column, and something else must agree."""
    if not any(map(is_value, first)):
        return False
    pairs = list(zip(map(str.strip, first), map(_filled, zip(*below, strict=False)), strict=False))
    numbers = [(name, column) for name, column in pairs if is_value(name)]
    if len({name for name, _ in numbers}) < len(numbers):
        return False
    if not all(_has_its_own_unit(*pair) or _is_out_of_place(*pair) for pair in numbers):
        return False
    is_percentile = any(name.endswith("%") for name, _ in numbers)
    return is_percentile or len(numbers) > 1 or any(_is_no_label(*pair) for pair in pairs)


def _filled(column: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in column if not is_missing(cell)]


def _unit(cell: str) -> str:
    match = re.match(NUMBER, cell)
    return (match["unit"] or match["currency"]) if match else ""


def _has_its_own_unit(name: str, column: list[str]) -> bool:
    """`99%` above times, or `4 KiB` above bare numbers."""
    own, others = _unit(name), set(map(_unit, column))
    return bool(own and column) and (others == {""} or (own == "%" and own not in others))


def _is_out_of_place(name: str, column: list[str]) -> bool:
    """A whole number far from the column's values, which is a year or stands above fractions."""
    values = [float(value) for value in map(plain_number, column) if value is not None]
    if not name.isdecimal() or len(values) < _FEWEST_BELOW:
        return False
    low, high = min(values), max(values)
    is_far = not low - (high - low) <= int(name) <= high + (high - low) and not low / 2 <= int(name) <= 2 * high
    return is_far and (_YEAR.fullmatch(name) is not None or not any(map(str.isdecimal, column)))


def _is_no_label(name: str, column: list[str]) -> bool:
    """It stands above labels that all recur, and is none of them."""
    counts = Counter(column)
    return min(counts.values(), default=0) > 1 and name not in counts and not mostly_values(column)
