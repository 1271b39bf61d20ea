"""Signs, in a table's first rows, that it does not mean what it seems to."""

import re
from collections.abc import Iterator, Sequence

import pyarrow.compute as pc

from howsure.columns import names
from howsure.errors import Advice, Setting, quoted, refusal
from howsure.read import cells, headers, numbers
from howsure.read.arrays import flags
from howsure.read.table import Rows, Table, folded
from howsure.spec import dimensions


def is_revenue_or_clicks(header: str, unit: str | None) -> bool:
    return unit in dimensions.CURRENCIES or names.matches(names.REVENUE_OR_CLICKS, header)


def blanks_may_be_zeros(header: str, unit: str | None, own: Sequence[str]) -> bool:
    """Exports leave "no purchase" blank, or show it as a dash. No time or size is ever zero in that way."""
    blanks = sum(cell in cells.BLANK for cell in own)
    if blanks < max(5, len(own) / 5) or dimensions.is_time_or_size(unit):
        return False
    filled = {cell.casefold() for cell in set(own) if not cells.is_missing(cell)}
    if not filled or any(map(cells.is_zero, filled)):
        return False
    return blanks > len(own) / 2 or is_revenue_or_clicks(header, unit) or filled <= {"1", "y", "x", *cells.TRUE}


def unclear_blanks(table: Table, header: str, measure: str | None) -> Exception:
    cause = f"column {quoted(header)} has many empty cells or dashes and no zero, so they may be zeros."
    column = {"column": measure} if measure else {}
    zero, skip = (Setting("measure", **column, missing=way) for way in ("zero", "skip"))
    return refusal(cause, Advice("Say which: ", zero, " or ", skip, "."), table.source.shown)


def refuse_if_labelled_once(table: Table, position: int | str) -> None:
    """Refuses a column that labels only the first row of each block, as a spreadsheet exports merged cells.

    `position` is text where the label is no column's, and is the same on every row.
    """
    if table.convention or isinstance(position, str):
        return
    own = headers.head_cells(table, position)
    labels = [cell for cell in own if cell]
    each_comes_once = len(labels) == len(set(labels))
    if each_comes_once and 1 < len(labels) <= len(own) / 2 and own[0]:
        cause = f"column {quoted(table.columns[position])} labels only the first row of each block."
        line = int(table.head.lines[own.index("")])
        raise refusal(cause, "Write the label on every row.", table.source.shown, line)


def _is_measured(table: Table, position: int) -> bool:
    """`user` may be the processor's time."""
    if folded(table.columns[position]) == "user" and set(map(folded, table.columns)) & {"sys", "real", "wall"}:
        return True
    return any(re.fullmatch(r"\d+[.,]\d*[1-9]\d* ?\w{0,3}", cell) for cell in headers.head_cells(table, position)[:50])


def sampled_ids(table: Table) -> Iterator[int]:
    """The columns that say which person or question a row is of."""
    for position, header in enumerate(table.columns):
        # A subject is a person when it has a number, and a topic when it has not.
        is_person = header.casefold() == "subject" and all(
            any(map(str.isdigit, cell)) for cell in headers.head_cells(table, position)[:20]
        )
        if is_person or (names.matches(names.SAMPLED, header) and not _is_measured(table, position)):
            yield position


def recurs(rows: Rows, position: int, within: Sequence[int]) -> bool:
    """Whether an id has several rows in one system and group, though not all of them."""
    filled = rows.only(flags(pc.not_equal(rows.column(position), "")))
    return len(filled.distinct(within)) < len(filled.distinct([*within, position])) < len(filled.lines)


def hints_at_decimal_commas(table: Table, position: int) -> bool:
    if table.separator is None:
        return False
    own = headers.head_cells(table, position)[:500]
    # 987 beside 1.250 is how thousands look; 0.987 beside it would be how decimals do.
    if all(any(re.fullmatch(pattern, cell) for cell in own) for pattern in (r"\d{3}", r"\d\.\d{3}")):
        return True
    others = (table.head.column(other)[:200] for other in range(min(len(table.columns), 50)) if other != position)
    return table.separator != "," and any(numbers.proven_decimal(other) == "," for other in others)
