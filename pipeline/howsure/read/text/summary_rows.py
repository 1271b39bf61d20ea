"""Rows such as "Average" and "Total", which describe the measurements and are not among them.

They are found by their words: a few plain ones anywhere in the table, and many more in its `Footer`. A benchmark may
have such a name too, so `misjudged` then checks whether the row's numbers really sum up those above it.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howsure.numerics.series import Floats, Integers
from howsure.read import numbers
from howsure.read.arrays import Columns, Flags, flags, holds
from howsure.read.cells import is_missing, is_value, mostly_values

_WORDS = r"(?i)^\s*(grand |sub ?)?(average|avg|mean|total)s?"
_AMONG_NUMBERS, _AMONG_NAMES = _WORDS + r"\b", _WORDS + r":?\s*$"
_FRAGMENTS = [spelling for word in (b"verage", b"vg", b"ean", b"otal") for spelling in (word, word.upper())]
_CLEAR = re.compile(
    r"((grand|sub|overall|geo|geometric|arithmetic)[ -]?)?(average|avg|mean|total|overall|summary|mittelwert"
    r"|durchschnitt|gesamt|summe|moyenne|promedio)s?\.?(\s.{1,30})?:?",
    re.I,
)
#: These are also what people call benchmarks.
_DOUBTFUL = re.compile(
    r"(sum|median|min(imum)?|max(imum)?|count|var(iance)?|sd|std?\.? ?(dev)?|standard deviation|std ?err(or)?|"
    r"\d\d%)\.?:?",
    re.I,
)
_FIGURE = re.compile(r"(?P<name>[^\d:=]{1,40}?) {0,9}[:= ]\s{0,40}[-+$€£]?\d")
ROWS_EXAMINED = 200
SUBTOTAL_ENDINGS = (" Total", " Average")

TextRows = Sequence[Sequence[str]]

#: A summary may have been worked out from values with more digits than the table shows.
_TOLERANCE = 0.002
_MOST_CHECKED = 50


def is_average_or_total(cell: str) -> bool:
    return _CLEAR.fullmatch(cell.strip()) is not None


def is_summary_word(cell: str) -> bool:
    return is_average_or_total(cell) or _DOUBTFUL.fullmatch(cell.strip()) is not None


def states_a_figure(line: str) -> bool:
    """As "Average: 142.6 ms" and "max = 3" do."""
    match = _FIGURE.match(line.strip())
    return match is not None and is_summary_word(match["name"])


def may_hold_one(block: bytes) -> bool:
    """Whether the text may hold a summary's word. Most blocks do not, and this is far quicker than a pattern."""
    return any(holds(block, fragment) for fragment in _FRAGMENTS)


def patterns_by_column(first_rows: TextRows) -> dict[int, str]:
    """What marks a summary anywhere in the table: such a word in a column of numbers, or of names that seldom recur."""
    patterns, word = {}, re.compile(_AMONG_NUMBERS)
    for at, cells in enumerate(zip(*first_rows, strict=True)):
        others = [cell for cell in cells if not word.match(cell)]
        distinct = len(set(others))
        seldom_recur = 3 * distinct > len(others) and distinct > 2
        if 2 * len(others) >= len(cells) and mostly_values(others):
            patterns[at] = _AMONG_NUMBERS
        elif 3 * len(others) >= 2 * len(cells) and seldom_recur:
            patterns[at] = _AMONG_NAMES
    return patterns


def may_name_one(rows: TextRows) -> bool:
    """Whether any of a whole table's trimmed cells could be a subtotal's, or fits its column's pattern."""
    columns = [set(cells) for cells in zip(*rows, strict=True)]
    if any(cell.endswith(SUBTOTAL_ENDINGS) for cells in columns for cell in cells):
        return True
    word = re.compile(_WORDS)
    suspects = [(at, cell) for at, cells in enumerate(columns) for cell in filter(word.match, cells)]
    patterns = patterns_by_column(rows[:ROWS_EXAMINED]) if suspects else {}
    return any(at in patterns and re.match(patterns[at], cell, re.ASCII) for at, cell in suspects)


def subtotals(labels: Sequence[str]) -> list[int]:
    """A spreadsheet's "North Total", just after the rows of "North"."""
    padded = [*labels, ""]
    return [
        at
        for at, label in enumerate(labels[2:], 2)
        if label in (f"{labels[at - 1]} Total", f"{labels[at - 1]} Average")
        and labels[at - 2] == labels[at - 1]
        and padded[at + 1] not in (label, labels[at - 1])
    ]


def _is_lone_figure(cells: list[str], first_rows: TextRows) -> bool:
    """A number among blanks, such as a sum under one column, in a table whose first rows are full and have names."""
    if cells[0] or 2 * cells.count("") <= len(cells) or not any(map(is_value, cells)):
        return False
    are_full = all(cell.strip() for row in first_rows for cell in row)
    are_named = not any(is_value(row[0]) for row in first_rows)
    return are_full and are_named


def _is_prose(cells: list[str]) -> bool:
    return len(cells) > 1 and " " in cells[0] and not is_value(cells[0]) and not any(cells[1:])


def _numbering_ends(rows: TextRows) -> int:
    """Where the first column stops numbering the rows, if it numbers most of them without a break."""
    numbered = [at for at, row in enumerate(rows) if row[0].strip().isdecimal()]
    is_unbroken = len(numbered) >= 3 and numbered[-1] + 1 == len(numbered)
    return len(numbered) if is_unbroken and len(numbered) > len(rows) / 2 else len(rows)


def may_have_footer(first: Sequence[str], last: Sequence[str], is_numbered: bool) -> bool:
    """False only where `Footer` would find nothing, given a table's first row and a last one that holds a number."""
    loses_its_number = is_numbered and first[0].isdecimal() and not last[0].isdecimal()
    return loses_its_number or not last[0] or any(map(is_summary_word, last))


class Footer:
    """Which of a table's last rows are `summaries`, and which are `notes` in prose. `names` are columns of labels."""

    def __init__(self, rows: TextRows, first_rows: TextRows, names: frozenset[int], is_numbered: bool = False) -> None:
        self._rows, self._names = rows, names
        self._unnumbered_from = _numbering_ends(rows) if is_numbered and 0 not in names else len(rows)
        self.summaries: list[int] = []
        self.notes: list[int] = []
        #: By row, the column that names it as a summary.
        self._suspects: dict[int, int] = {}
        start = len(rows)
        while start > 1 and self._classify(start - 1, first_rows):
            start -= 1
        if start <= 1 < len(rows) - 8:
            # A long table cannot be all footer.
            self.summaries = []
            return
        self._above = [*rows[:start], *first_rows[: max(len(first_rows) - (len(rows) - start), 0)]]
        self._repeats = Counter(map(self._labels, self._suspects))
        self._has_average = any(is_average_or_total(rows[at][column]) for at, column in self._suspects.items())
        self.summaries += filter(self._is_summary, self._suspects)

    def _classify(self, at: int, first_rows: TextRows) -> bool:
        """Files the row under what it seems to be. False if that is a measurement."""
        cells = [cell.strip() for cell in self._rows[at]]
        found = [column for column, cell in enumerate(cells) if is_summary_word(cell)]
        if len(cells) == 1 and states_a_figure(cells[0]) and self._follows_numbers():
            self.summaries.append(at)
        elif found or (at >= self._unnumbered_from and any(map(is_value, cells[1:]))):
            self._suspects[at] = min(found, default=0)
        elif _is_lone_figure(cells, first_rows[:3]):
            self.summaries.append(at)
        elif _is_prose(cells) and 0 not in self._names:
            self.notes.append(at)
        else:
            return not any(cells)
        return True

    def _follows_numbers(self) -> bool:
        return 0 not in self._names and mostly_values([row[0] for row in self._rows if not states_a_figure(row[0])])

    def _labels(self, at: int) -> tuple[str, ...]:
        return tuple(cell for cell in self._rows[at] if not is_value(cell))

    def _is_summary(self, at: int) -> bool:
        if at >= self._unnumbered_from:
            return True
        column = self._suspects[at]
        word, above = self._rows[at][column].strip(), [row[column].strip() for row in self._above]
        # 25% and 50% are summaries only among others, as pandas' describe() writes them.
        if word in above or (is_value(word) and not self._has_average):
            return False
        if column not in self._names and all(is_value(cell) or is_missing(cell) for cell in above):
            return True
        return self._repeats[self._labels(at)] == 1 and (self._has_average or self._has_gaps(at))

    def _has_gaps(self, at: int) -> bool:
        """Whether it leaves empty a column that measurements fill."""
        empty = [column for column, cell in enumerate(self._rows[at]) if not cell.strip()]
        return any(all(row[column].strip() for row in self._above) for column in empty)


def misjudged(columns: Columns, suspects: Integers, doubted: Collection[int]) -> list[int]:
    """The suspects that are measurements: their name is in a doubted column, and their numbers do not add up."""
    return [row for position in doubted for row in _misnamed(columns, position, suspects)] if len(suspects) else []


def _misnamed(columns: Columns, position: int, suspects: Integers) -> list[int]:
    names, others = columns[position], {at: column for at, column in columns.items() if at != position}
    if mostly_values([name for name in names[:200].to_pylist() if not is_summary_word(name)]):
        return []
    by_word: dict[str, list[int]] = {}
    for row, word in zip(suspects.tolist(), names.take(suspects).to_pylist(), strict=True):
        if is_summary_word(word):
            by_word.setdefault(word, []).append(row)
    averages = list(filter(is_average_or_total, by_word))[:_MOST_CHECKED]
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
