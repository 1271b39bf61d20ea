"""Finding the column that a spec names."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from weakref import WeakKeyDictionary

from howsure.errors import Advice, Setting, quoted, refusal, suggestion
from howsure.read import numbers
from howsure.read.cells import mostly_values
from howsure.read.table import Request, Table, folded
from howsure.results import Direction
from howsure.spec import dimensions
from howsure.spec.dimensions import split_header

#: A column that every table has unless it has its own: the name of the file.
FILE = "file"
#: The column that names the commit, unless the spec says.
COMMIT = "commit"
_COUNTER = re.compile(
    r"|#|n[°º]?|no\.?|nr|num(ber)?|i|idx|index|id|.*[_ .]id|id[_ .].*|(run|trial|rep(etition|licate|eat)?|iter(ation)?|"
    r"round|block|sample"
    r"|seed|fold|fork|process|pid|row|item|subject|user|client|attempt|test|step|epoch)s?([_ ]?(no|nr|num|number|#))?"
    r"|unnamed: \d+|__index_level_\d+__|(time)?stamp|date|datetime"
)


_SPELLINGS: tuple[Callable[[str], str], ...] = (
    str.strip,
    folded,
    lambda header: folded(dimensions.possible_stem(header)),
)
#: A table may have thousands of columns, each of which is looked up.
_indexes: WeakKeyDictionary[Table, dict[tuple[int, str], list[int]]] = WeakKeyDictionary()


def _index(table: Table) -> dict[tuple[int, str], list[int]]:
    if table not in _indexes:
        _indexes[table] = _index_of(tuple(table.columns))
    return _indexes[table]


@lru_cache(maxsize=16)
def _index_of(columns: tuple[str, ...]) -> dict[tuple[int, str], list[int]]:
    """A study may have thousands of files with one header."""
    index: dict[tuple[int, str], list[int]] = {}
    for position in range(len(columns)):
        for way, spelling in enumerate(_SPELLINGS):
            index.setdefault((way, spelling(name_at(columns, position))), []).append(position)
    return index


def name_at(columns: Sequence[str], position: int) -> str:
    """A column with a blank header goes by its place."""
    return columns[position] or f"column {position + 1}"


def find(table: Table, name: str) -> int | None:
    """By the name as written, then whatever its case and spacing, then without the unit in the header."""
    for key in enumerate((name, folded(name), folded(name))):
        matches = _index(table).get(key, [])
        if len(matches) > 1:
            raise refusal(
                f"{len(matches)} columns are called {quoted(name)}.", "Rename all but one.", table.source.shown
            )
        if matches:
            return matches[0]
    return None


def missing(table: Table, name: str) -> Exception:
    choices = suggestion(name, table.columns, "columns")
    header_row = Setting("read", header_row="N")
    headless = Advice(f"No header was found, so {choices[0].lower()}{choices[1:]} ", header_row, " points to one.")
    remedy = choices if table.has_header else headless
    return refusal(f"there is no column {quoted(name)}.", remedy, table.source.shown)


def head_cells(table: Table, position: int) -> list[str]:
    return [cell.strip() for cell in table.head.column(position).to_pylist()]


def holds_versions(name: str) -> bool:
    """Its 1.10 is not its 1.1."""
    return re.search(r"(?i:(?<!con)version|release|(?<![a-z])tag)|Tag", name) is not None


def all_labels(table: Table, position: int) -> list[str]:
    """A column's distinct values, as first seen. This reads the whole table."""
    columns = (block.rows(Request((position,), ())).column(position) for block in table.blocks())
    return list(dict.fromkeys(cell.strip() for column in columns for cell in column.unique().to_pylist()))


def unit_of(table: Table, name: str) -> str | None:
    if (position := find(table, name)) is None:
        return None
    return split_header(table.columns[position])[1] or numbers.first_unit(table.head.column(position))


def direction_of_unit(unit: str | None) -> Direction | None:
    """Less time or space is better, and more per second."""
    if unit and dimensions.is_time(unit.partition("/")[2] or None):
        return "higher"
    return "lower" if dimensions.is_time_or_size(unit) else None


def is_counter(header: str) -> bool:
    """Named as a run number or an identifier is."""
    return _COUNTER.fullmatch(folded(header)) is not None or re.search(r"[a-z]I[dD]$", header) is not None


def numeric(table: Table) -> list[str]:
    """The columns that could be measurements."""
    return [
        header
        for position, header in enumerate(table.columns)
        if mostly_values(table.head.column(position)[:200].to_pylist()) and not is_counter(header)
    ]
