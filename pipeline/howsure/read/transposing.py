"""Tables with a row for each system, whose runs or sizes go along the row. Turned, they have a column for each."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from howsure.errors import Advice, Setting, refusal
from howsure.read import headers
from howsure.read.cells import is_value
from howsure.read.formats.arrow_tables import Frame, arrow_table
from howsure.read.table import Request, Table
from howsure.read.tools.recorder import numbered

#: Each row becomes a column.
MOST_ROWS = 1000
_NUMBERED = re.compile(r"(\D{3,}?)[_ #]*(\d+)")


def numbered_stem(names: Sequence[str]) -> str | None:
    """The word of headers such as seed 1, seed 2 and seed 3."""
    stems = {match[1].casefold() if (match := _NUMBERED.fullmatch(header)) else None for header in names}
    return stems.pop() if len(stems) == 1 else None


def filled_width(table: Table) -> int:
    """Lines that end in a separator give a last column with no name and nothing in it."""
    width = len(table.columns)
    while width > 1 and not table.columns[width - 1] and not any(headers.head_cells(table, width - 1)):
        width -= 1
    return width


def transposed(table: Table) -> Table:
    """The first column gives the new header. A message's line is then the number of a column in the file."""
    width = filled_width(table)
    rows = [row[:width] for row in _all_rows(table)]
    names, columns = _told_apart([row[0].strip() for row in rows]), [row[1:] for row in rows]
    first = 1
    if not table.has_header and all(is_value(row[0]) for row in rows):
        names, columns, first = [f"row {at + 1}" for at in range(len(rows))], rows, 0
    if table.has_header:
        name, cells = _first_column(table.columns[1:width])
        names, columns = [name, *names], [cells, *columns]
    turned = arrow_table(table.source, Frame(names, columns), lines=np.arange(first, width) + 1)
    turned.separator, turned.used_keys = table.separator, table.used_keys | {"transpose"}
    return turned


def _all_rows(table: Table) -> list[list[str]]:
    if table.convention or len(table.head.lines) > MOST_ROWS:
        cause = f"only a plain table of up to {MOST_ROWS:,} rows can be transposed."
        raise refusal(cause, Advice("Remove ", Setting("read", transpose=None), "."), table.source.shown)
    request = Request(tuple(range(len(table.columns))), ())
    return [row for block in table.blocks() for row in block.rows(request).first(MOST_ROWS)]


def _told_apart(names: Sequence[str]) -> list[str]:
    """A system that has two rows gets two columns."""
    seen: Counter[tuple[str, ...]] = Counter()
    return [numbered(name, seen) for name in names]


def _first_column(names: Sequence[str]) -> tuple[str, list[str]]:
    """Its name and its cells. The corner of the table said what the rows were, so it cannot serve."""
    if stem := numbered_stem(names):
        return stem, [_NUMBERED.sub(r"\2", header) for header in names]
    return "setting" if all(map(is_value, names)) else "case", list(names)
