"""Rows such as "Average" and "Total", which describe the measurements and are not among them."""

import re
from collections import Counter
from collections.abc import Sequence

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
ROWS_EXAMINED = 200


def is_average_or_total(cell: str) -> bool:
    return _CLEAR.fullmatch(cell.strip()) is not None


def is_summary_word(cell: str) -> bool:
    return is_average_or_total(cell) or _DOUBTFUL.fullmatch(cell.strip()) is not None


def may_hold_one(block: bytes) -> bool:
    # Searching for single bytes is several times faster, and usually settles it.
    return any(all(byte in block for byte in fragment) and fragment in block for fragment in _FRAGMENTS)


def patterns_by_column(first_rows: Sequence[Sequence[str]]) -> dict[int, str]:
    """What marks a summary anywhere in the table: such a word in a column of numbers, or of names that seldom recur."""
    patterns, word = {}, re.compile(_AMONG_NUMBERS)
    for at, cells in enumerate(zip(*first_rows, strict=True)):
        others = [cell for cell in cells if not word.match(cell)]
        if 2 * len(others) >= len(cells) and mostly_values(others):
            patterns[at] = _AMONG_NUMBERS
        elif 3 * len(others) >= 2 * len(cells) and 3 * len(set(others)) > len(others) and len(set(others)) > 2:
            patterns[at] = _AMONG_NAMES
    return patterns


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


def _is_hollow(cells: list[str], first_rows: Sequence[Sequence[str]]) -> bool:
    """A number among blanks, where the table starts with whole rows that have a name."""
    is_whole = all(cell.strip() for row in first_rows for cell in row) and not any(
        is_value(row[0]) for row in first_rows
    )
    return is_whole and not cells[0] and 2 * cells.count("") > len(cells) and any(map(is_value, cells))


def trailing(
    rows: Sequence[Sequence[str]], earlier: Sequence[Sequence[str]], names: frozenset[int], is_numbered: bool = False
) -> tuple[list[int], list[int]]:
    """Which of a table's last rows are summaries, and which are a line of prose. `earlier` are its first rows."""
    start, words, notes, hollow = len(rows), {}, [], []
    # Where the first column numbers the rows, a last row that it does not number is something else.
    numbered = (
        [at for at, row in enumerate(rows) if row[0].strip().isdecimal()] if is_numbered and 0 not in names else []
    )
    unnumbered_from = (
        numbered[-1] + 1 if len(numbered) >= 3 and numbered[-1] + 1 == len(numbered) > len(rows) / 2 else len(rows)
    )
    while start > 1:
        cells = [cell.strip() for cell in rows[start - 1]]
        found = [at for at, cell in enumerate(cells) if is_summary_word(cell)]
        if found or (start > unnumbered_from and any(map(is_value, cells[1:]))):
            words[start - 1] = found[0] if found else 0
        elif _is_hollow(cells, earlier[:3]):
            hollow.append(start - 1)
        elif len(cells) > 1 and " " in cells[0] and not is_value(cells[0]) and not any(cells[1:]) and 0 not in names:
            notes.append(start - 1)
        elif any(cells):
            break
        start -= 1
    if start <= 1 < len(rows) - 8:
        return [], notes
    above = [*rows[:start], *earlier[: max(len(earlier) - (len(rows) - start), 0)]]
    labels = {at: tuple(cell for cell in rows[at] if not is_value(cell)) for at in words}
    repeats = Counter(labels.values())
    any_clear = any(is_average_or_total(rows[at][column]) for at, column in words.items())

    def is_summary(at: int, column: int) -> bool:
        word, column_above = rows[at][column].strip(), [row[column].strip() for row in above]
        if at >= unnumbered_from:
            return True
        # 25% and 50% are summaries only among others, as pandas' describe() writes them.
        if word in column_above or (is_value(word) and not any_clear):
            return False
        if column not in names and all(is_value(cell) or is_missing(cell) for cell in column_above):
            return True
        has_gaps = any(
            not cell.strip() and all(row[other].strip() for row in above) for other, cell in enumerate(rows[at])
        )
        return repeats[labels[at]] == 1 and (any_clear or has_gaps)

    return sorted(hollow + [at for at, column in words.items() if is_summary(at, column)]), notes
