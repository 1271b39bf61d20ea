"""Which of a text table's first rows is its header."""

import re
from collections import Counter
from collections.abc import Sequence

from howsure.read.cells import is_missing, is_value, mostly_values
from howsure.read.table import folded
from howsure.spec.units import split_header

_FAILURE = re.compile(r"time[d ]*out|err(or)?|fail(ed|ure)?|crash(ed)?|killed|oom|dnf|-?inf(inity)?|#.*[!?]", re.I)


def _unit(cell: str) -> str | None:
    return split_header(f"x ({cell.strip(' ()[]')})")[1]


def _is_units_row(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell.strip(" -")]
    # Alone, s, h and B are as likely to be names.
    is_bracketed = [re.fullmatch(r"\s*[(\[][^\d]*[)\]]\s*", cell) for cell in filled]
    are_units = all(bracketed or _unit(cell) for cell, bracketed in zip(filled, is_bracketed, strict=True))
    return are_units and any(len(cell.strip()) > 1 for cell in filled)


def _filled_width(cells: list[str]) -> int:
    return max(at + 1 for at, cell in enumerate(cells) if cell.strip())


class HeaderFinder:
    """`rows` are the lines that are not blank, by position; `comments` says which of them are commented out."""

    def __init__(self, rows: dict[int, list[str]], comments: set[int]) -> None:
        self._rows, self._comments = rows, comments
        #: The rows that hold a number.
        self.body = {at: cells for at, cells in rows.items() if at not in comments and any(map(is_value, cells))}
        widths = Counter(map(_filled_width, list(self.body.values())[-50:]))
        self.width = max(widths, key=lambda width: (widths[width], width), default=0)
        self._full = {at: cells for at, cells in self.body.items() if len(cells) >= self.width}
        self._last = list(self._full.values())[-50:]
        self._numeric = [at for at in range(self.width) if mostly_values([cells[at] for cells in self._last])]

    def row_with(self, wanted: Sequence[str]) -> int | None:
        names = {folded(name) for name in wanted}
        matches = []
        for at, cells in self._rows.items() if names else ():
            if names <= {folded(name) for cell in cells if len(cell) < 500 for name in (cell, split_header(cell)[0])}:
                if len(cells) >= self.width and at not in self._comments:
                    return at
                matches.append(at)
        return min(matches, key=lambda at: (len(self._rows[at]) < self.width, at in self._comments), default=None)

    def header_at(self, line: int) -> tuple[list[str], int]:
        """The names, with the units from a row of them just below, and the line after both."""
        names, below = [cell.strip() for cell in self._rows[line]], self._rows.get(line + 1, [])
        if not _is_units_row(below) or len(below) > len(names):
            return names, line + 1
        units = [_unit(cell) if cell.strip(" -") else None for cell in below] + [None] * (len(names) - len(below))
        return [f"{name} ({unit})" if unit else name for name, unit in zip(names, units, strict=True)], line + 2

    def _is_data(self, cells: list[str]) -> bool:
        return any(is_value(cells[at]) for at in self._numeric or range(self.width))

    def _shares_a_label(self, cells: list[str]) -> bool:
        return any(
            cell.strip() and cell == row[at] for row in self._last for at, cell in enumerate(cells[: self.width])
        )

    def _could_be_header(self, line: int) -> bool:
        cells = self._rows.get(line, [])
        if len(cells) < self.width or self._is_data(cells) or self._shares_a_label(cells):
            return False
        return 2 * sum(not is_missing(cell) for cell in cells) >= self.width

    def _belongs_to_the_row_above(self, line: int) -> bool:
        cells = self._rows[line]
        is_failed_run = any(_FAILURE.fullmatch(cells[at].strip()) for at in self._numeric)
        return (
            (is_failed_run or _is_units_row(cells))
            and line - 1 not in self._comments
            and self._could_be_header(line - 1)
        )

    def guess(self) -> int | None:
        rows, full = self._rows, self._full
        if not self.body:
            return next((at for at in rows if at not in self._comments), None)
        first = next((at for at, cells in full.items() if self._is_data(cells)), min(full))
        # Notes such as "runs,10" look like data, but a blank line and a header follow them.
        for at in range(first + 2, min(first + 30, max(full))):
            if at - 1 not in rows and at not in self._comments and self._could_be_header(at):
                is_repeat = any(rows[earlier] == rows[at] for earlier in rows if earlier < first)
                if not is_repeat and sum(line > at for line in full) > sum(line < at for line in full):
                    return at
        above = [
            at for at in rows if at < first and self._could_be_header(at) and not self._belongs_to_the_row_above(at)
        ]
        if plain := [at for at in above if at not in self._comments]:
            return plain[-1]
        if above and above[-1] == first - 1 and len(rows[first - 1]) == self.width > 1:
            return first - 1
        # A header that is narrower than its rows is still one; the rows are then reported as too wide.
        before = min(self.body) - 1
        if before in rows and before not in self._comments and 1 < _filled_width(rows[before]) < self.width:
            return before
        has_text = any(
            not is_value(cell) and not is_missing(cell) for cell in (rows[first][at] for at in self._numeric)
        )
        return first if has_text and not self._shares_a_label(rows[first]) else None

    def first_without_header(self) -> int:
        """Rows just above the first full one are data too, though they be short, missing or failed."""
        first = min(self._full, default=0)
        while (cells := self._rows.get(first - 1)) and first - 1 not in self._comments:
            if not (first - 1 in self.body or all(map(is_missing, cells)) or self._shares_a_label(cells)):
                break
            first -= 1
        return first
