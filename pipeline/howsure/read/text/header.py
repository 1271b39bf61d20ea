"""Which of a text table's first rows is its header."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from functools import cached_property

from howsure.read.cells import NUMBER, is_missing, is_value, mostly_values, plain_number
from howsure.read.table import folded
from howsure.spec.dimensions import split_header

_FAILURE = re.compile(r"time[d ]*out|err(or)?|fail(ed|ure)?|crash(ed)?|killed|oom|dnf|-?inf(inity)?|#.*[!?]", re.I)

_FEWEST_BELOW = 3
_YEAR = re.compile(r"(19|20)\d\d")


def _unit(cell: str) -> str | None:
    return split_header(f"x ({cell.strip(' ()[]')})")[1]


def _is_units_row(cells: list[str], numeric: Container[int] = ()) -> bool:
    """Alone, s, h and B are as likely to be names, except among the numbers of a `numeric` column."""
    filled = {at: cell for at, cell in enumerate(cells) if cell.strip(" -")}
    are_units = all(re.fullmatch(r"\s*[(\[][^\d]*[)\]]\s*", cell) or _unit(cell) for cell in filled.values())
    return are_units and any(len(cell.strip()) > 1 or at in numeric for at, cell in filled.items())


def _filled_width(cells: list[str]) -> int:
    return next(width for width in range(len(cells), 0, -1) if cells[width - 1].strip())


class HeaderFinder:
    """`rows` are the lines that are not blank, by position; `comments` says which of them are commented out."""

    def __init__(self, rows: dict[int, list[str]], comments: set[int]) -> None:
        self.rows, self._comments = rows, comments
        #: The rows that hold a number.
        self.body = {at: cells for at, cells in rows.items() if at not in comments and any(map(is_value, cells))}
        widths = Counter(map(_filled_width, list(self.body.values())[-50:]))
        self.width = max(widths, key=lambda width: (widths[width], width), default=0)
        self._full = {at: cells for at, cells in self.body.items() if len(cells) >= self.width}
        self._last = list(self._full.values())[-50:]

    @cached_property
    def _numeric(self) -> list[int]:
        return [at for at in range(self.width) if mostly_values([cells[at] for cells in self._last])]

    def is_full(self, line: int) -> bool:
        return len(self.rows[line]) >= self.width

    def row_with(self, wanted: Sequence[str]) -> int | None:
        names = {folded(name) for name in wanted}
        matches = []
        for at, cells in self.rows.items() if names else ():
            if names <= {folded(name) for cell in cells if len(cell) < 500 for name in (cell, split_header(cell)[0])}:
                if len(cells) >= self.width and at not in self._comments:
                    return at
                matches.append(at)
        return min(matches, key=lambda at: (not self.is_full(at), at in self._comments), default=None)

    def header_at(self, line: int) -> tuple[list[str], int]:
        """The names, with the units from a row of them just below, and the line after both."""
        names, below = [cell.strip() for cell in self.rows[line]], self.rows.get(line + 1, [])
        if not _is_units_row(below, self._numeric) or len(below) > len(names):
            return names, line + 1
        units = [_unit(cell) if cell.strip(" -") else None for cell in below] + [None] * (len(names) - len(below))
        return [f"{name} ({unit})" if unit else name for name, unit in zip(names, units, strict=True)], line + 2

    def _is_data(self, cells: list[str]) -> bool:
        return any(is_value(cells[at]) for at in self._numeric or range(self.width))

    def _shares_a_label(self, cells: list[str]) -> bool:
        """With another row. A header that holds a number is among `_last` in a short table."""
        others = [row for row in self._last if row is not cells]
        return any(cell.strip() and cell == row[at] for row in others for at, cell in enumerate(cells[: self.width]))

    def _could_be_header(self, line: int) -> bool:
        cells = self.rows.get(line, [])
        if len(cells) < self.width or self._is_data(cells) or self._shares_a_label(cells):
            return False
        if all(map(is_value, " ".join(cells).split())):
            # Such as "512 3714.05", which is a row of data that has been split wrongly.
            return False
        return 2 * sum(not is_missing(cell) for cell in cells) >= self.width

    def _names_a_measure(self, line: int) -> bool:
        """A label beside only blanks, such as `red,`, is likelier a row whose values are missing."""
        return any(not is_missing(self.rows[line][at]) for at in self._numeric or range(self.width))

    def _belongs_to_the_row_above(self, line: int) -> bool:
        cells = self.rows[line]
        is_failed_run = any(_FAILURE.fullmatch(cells[at].strip()) for at in self._numeric)
        return (
            (is_failed_run or _is_units_row(cells))
            and line - 1 not in self._comments
            and self._could_be_header(line - 1)
        )

    def guess(self) -> int | None:
        if not self.body:
            return next((at for at in self.rows if at not in self._comments), None)
        first = next((at for at, cells in self._full.items() if self._is_data(cells)), min(self._full))
        guesses = (way(first) for way in (self._below_notes, self._above_data, self._narrow_or_numbered))
        return next((line for line in guesses if line is not None), None)

    def _below_notes(self, first: int) -> int | None:
        """Notes such as "runs,10" look like data, but a blank line and a header follow them."""
        earlier = [cells for at, cells in self.rows.items() if at < first]
        for at in range(first + 2, min(first + 30, max(self._full))):
            if at - 1 not in self.rows and at not in self._comments and self._could_be_header(at):
                is_mostly_below = sum(line > at for line in self._full) > sum(line < at for line in self._full)
                if is_mostly_below and self.rows[at] not in earlier and self._names_a_measure(at):
                    return at
        return None

    def _above_data(self, first: int) -> int | None:
        """The nearest row of names. A comment is one only if it fits the data just below it."""
        above = [
            at
            for at in self.rows
            if at < first and self._could_be_header(at) and not self._belongs_to_the_row_above(at)
        ]
        if plain := set(above) - self._comments:
            return max(plain, key=lambda at: (self._names_a_measure(at), at))
        return first - 1 if first - 1 in above and len(self.rows[first - 1]) == self.width > 1 else None

    def _narrow_or_numbered(self, first: int) -> int | None:
        """A header may be narrower than its rows, which are then reported as too wide. It may also hold numbers."""
        before, cells = min(self.body) - 1, self.rows[first]
        if before in self.rows and before not in self._comments and 1 < _filled_width(self.rows[before]) < self.width:
            return before
        has_text = any(not is_value(cells[at]) and not is_missing(cells[at]) for at in self._numeric)
        return first if (has_text and self._is_all_names(cells)) or self.is_unlike_the_rest(first) else None

    def _is_all_names(self, cells: list[str]) -> bool:
        """A first run that failed has text among its numbers too."""
        return not self._shares_a_label(cells) and not self._is_failed_run(cells)

    def _is_failed_run(self, cells: list[str]) -> bool:
        has_number = any(is_value(cells[at]) for at in self._numeric)
        return has_number and any(_FAILURE.fullmatch(cells[at].strip()) for at in self._numeric)

    def is_unlike_the_rest(self, line: int) -> bool:
        """Whether this row's numbers are names."""
        cells = self.rows[line]
        return names_the_columns(cells, [row for at, row in self._full.items() if at > line and row != cells])

    def first_without_header(self) -> int:
        """Rows just above the first full one are data too, though they be short, missing or failed."""
        first = min(self._full, default=0)
        while (cells := self.rows.get(first - 1)) and first - 1 not in self._comments:
            if not (first - 1 in self.body or all(map(is_missing, cells)) or self._shares_a_label(cells)):
                break
            first -= 1
        return first


def names_the_columns(first: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether a first row of numbers, such as `50%,99%` or `2023,2024`, is a header.

    A slow first run is unlike the rows below it too, and must not be lost. So one odd size is never enough: every
    number in the row must be unlike its column, and some other sign must agree.
    """
    if not any(map(is_value, first)):
        return False
    pairs = list(zip(map(str.strip, first), map(_filled, zip(*below, strict=False)), strict=False))
    numbers = [(name, column) for name, column in pairs if is_value(name)]
    if len({name for name, _ in numbers}) < len(numbers):
        return False
    if _are_sizes_beside_a_corner(first, pairs[0][1] if pairs else []):
        return True
    if not all(_has_its_own_unit(*pair) or _is_out_of_place(*pair) for pair in numbers):
        return False
    is_percentile = any(name.endswith("%") for name, _ in numbers)
    return is_percentile or len(numbers) > 1 or any(_is_no_label(*pair) for pair in pairs)


def _are_sizes_beside_a_corner(first: Sequence[str], labels: list[str]) -> bool:
    """Whole numbers that go up, and a blank above the rows' names."""
    sizes = [int(cell) for cell in first[1:] if cell.strip().isdecimal()]
    go_up = len(sizes) == len(first) - 1 > 3 and sizes == sorted(sizes)
    return go_up and not first[0].strip() and bool(labels) and not any(map(is_value, labels))


def _filled(column: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in column if not is_missing(cell)]


def _written_unit(cell: str) -> str:
    match = re.match(NUMBER, cell)
    return (match["unit"] or match["currency"]) if match else ""


def _has_its_own_unit(name: str, column: list[str]) -> bool:
    """`99%` above times, or `4 KiB` above bare numbers."""
    own, others = _written_unit(name), set(map(_written_unit, column))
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
