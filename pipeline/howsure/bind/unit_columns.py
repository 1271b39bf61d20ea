"""A column that gives each row's unit, as in `1.3,s` beside `900,ms`."""

from collections.abc import Sequence

from howsure.bind import names
from howsure.read import columns, numbers
from howsure.read.table import Table, folded
from howsure.spec import units

_PLAIN_NAMES = ("value", "result", "score", "mean", "median", "measurement")


def position_of(table: Table, column: str) -> int | None:
    """`time_unit` is about `time`. A bare `unit` is about any column that could be a time or a size."""
    position = None if table.convention else columns.find(table, column)
    if position is None or units.split_header(table.columns[position])[1]:
        return None
    headers = list(map(folded, table.columns))
    wanted = [f"{headers[position]}_unit", f"{headers[position]} unit"]
    if headers[position] in _PLAIN_NAMES or names.is_speed_or_cost(column, None):
        wanted += ["unit", "units", "time_unit"]
    found = next((headers.index(name) for name in wanted if name in headers), None)
    return None if found is None or numbers.first_unit(table.head.column(position)) else found


def varying_unit(tables: Sequence[Table], column: str) -> str | None:
    """The unit to convert to, where the rows are in different units of one kind."""
    positions = [position_of(table, column) for table in tables]
    written = [
        cell
        for table, position in zip(tables, positions, strict=True)
        if position is not None
        for cell in dict.fromkeys(columns.head_cells(table, position))
    ]
    first, *others = list(dict.fromkeys(map(units.canonical, filter(None, written)))) or [""]
    return first if others and all(units.conversion(other, first) for other in others) else None
