"""A column that gives each row's unit, as in `1.3,s` beside `900,ms`.

Its units may be of several kinds, such as times and sizes. Each kind is then a measure of its own, which the rows of
the other kinds do not have.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import pyarrow as pa
import pyarrow.compute as pc

from howsure.columns import names
from howsure.errors import Advice, Setting, listing, quoted, refusal
from howsure.read import headers, numbers
from howsure.read.arrays import trimmed
from howsure.read.table import Request, Rows, Table, folded
from howsure.results import Direction
from howsure.spec import dimensions
from howsure.spec.keys import Measure

_PLAIN_NAMES = ("value", "result", "score", "mean", "median", "measurement")
#: Figures of one measurement share its unit.
_FIGURE = re.compile(r"avg|average|min|max|best|worst|total|p\d[\d.]*|\d+%|sd|std(dev)?|error|wall|cpu|real|user|sys")
#: Cells that are units whatever their header says. `US` and `GB` may be countries.
_PLAINLY_TIMES = {"ns", "us", "µs", "μs", "ms", "s", "sec"}
_MOST_KINDS = 50


class UnitColumn(NamedTuple):
    """How one measure reads it."""

    position: int
    #: By the text of a cell, what to multiply that row's value by.
    factors: Mapping[str, float]
    #: The units of other kinds, whose rows are not this measure's.
    others: frozenset[str]


class _Found(NamedTuple):
    #: A column of units that is not named after another.
    shared: int | None
    #: By a column of numbers, that of its units.
    by_column: dict[int, int]


#: A table may have thousands of columns, each of which is asked about.
_found: WeakKeyDictionary[Table, _Found] = WeakKeyDictionary()


def position_of(table: Table, column: str, is_of_a_system: bool = False) -> int | None:
    """Where the column is that gives this column's unit row by row, if there is one.

    `time_unit` is about `time`. A bare `unit` is about the columns that suit it best, or about every system's.
    """
    position = None if table.convention else headers.find(table, column)
    if position is None or dimensions.split_header(table.columns[position])[1]:
        return None
    shared, by_column = _found.get(table) or _found.setdefault(table, _search(table))
    found = by_column.get(position, shared if is_of_a_system else None)
    if found is None or numbers.first_unit(table.head.column(position)):
        # Cells such as "12 ms" have units of their own.
        return None
    return found


def _search(table: Table) -> _Found:
    positions = {folded(header): at for at, header in enumerate(table.columns)}
    stems = {
        re.sub("[_ ]?units?$", "", header): at for header, at in positions.items() if header.endswith(("unit", "units"))
    }
    own = {positions[stem]: at for stem, at in stems.items() if stem and stem in positions}
    shared = _shared_position(table)
    suited = [] if shared is None else _best_suited(table, shared)
    return _Found(shared, {at: shared for at in suited if shared is not None} | own)


def _shared_position(table: Table) -> int | None:
    for position, header in enumerate(table.columns):
        first = table.head.column(position)[:1].to_pylist()
        are_times = _PLAINLY_TIMES.issuperset(first) and set(headers.head_cells(table, position)) <= _PLAINLY_TIMES
        if are_times or re.fullmatch(r"(time[_ ]?)?units?|uom", folded(header)):
            return position
    return None


def _best_suited(table: Table, unit_position: int) -> list[int]:
    """The columns that a bare `unit` is most likely about. With times in it, that is `latency` and not `threads`."""
    written = set(headers.head_cells(table, unit_position))
    has_times = any(names.is_time_or_speed("", unit) for unit in written)

    def suitability(header: str) -> int:
        if names.is_time_or_speed(header, None):
            return 2 if has_times else -1
        if folded(header) in _PLAIN_NAMES or any(map(_FIGURE.fullmatch, names.words_of(header))):
            return 2
        return int(names.is_speed_or_cost(header, None) and not has_times)

    bare = [header for header in headers.numeric(table) if not dimensions.split_header(header)[1]]
    best = max([0, *map(suitability, bare)])
    return [table.columns.index(header) for header in bare if suitability(header) == best]


def are_units(written: Sequence[str]) -> bool:
    """A column called unit may as well name wards, or the units of an experiment."""
    filled = list(filter(None, written))
    known = list(filter(headers.direction_of_unit, filled))
    # One letter among others, as in A, B, C, is no sign.
    is_known = any(len(unit) > 1 for unit in known) or 0 < len(known) == len(filled)
    return is_known or len(kinds_of(filled)) < min(len(filled), _MOST_KINDS)


def written_in(table: Table, column: str, position: int, where: Mapping[str, Sequence[str]]) -> list[str]:
    """The units of the selected rows that have a value, as first seen. This reads the whole table."""
    accepted = {at: values for name, values in where.items() if (at := headers.find(table, name)) is not None}
    value_position = headers.find(table, column)
    assert value_position is not None
    request = Request(tuple(sorted({position, value_position, *accepted})), (), frozenset(accepted))
    found: dict[str, None] = {}
    for block in table.blocks():
        rows = block.rows(request)
        found |= dict.fromkeys(_units_among(rows, position, value_position, accepted))
    return list(found)


def _units_among(rows: Rows, position: int, value_position: int, accepted: Mapping[int, Sequence[str]]) -> list[str]:
    written = rows.column(position).unique().to_pylist()
    if len(written) == 1 and written != [""] and not accepted:
        return [written[0].strip()]
    counts = pc.match_substring_regex(rows.column(value_position), "[0-9]")
    for at, values in accepted.items():
        counts = pc.and_(counts, pc.is_in(trimmed(rows.column(at)), pa.array(values)))
    return [cell.strip() for cell in rows.column(position).filter(counts).unique().to_pylist()]


def kinds_of(written: Sequence[str]) -> list[str]:
    """The first unit of each kind. Beside several kinds, a blank is one more: that of a count or a share."""
    kinds: list[str] = []
    for unit in map(dimensions.canonical, filter(None, written)):
        if len(kinds) <= _MOST_KINDS and not any(dimensions.conversion(unit, kind) for kind in kinds):
            kinds.append(unit)
    return [*kinds, ""] if len(kinds) > 1 and "" in written else kinds


def measures_for(measure: Measure, written: Sequence[str]) -> list[Measure]:
    """One for each kind of unit."""
    kinds = kinds_of(written)
    if len(kinds) > _MOST_KINDS:
        raise refusal(f"{quoted(measure.label)} has over {_MOST_KINDS} kinds of unit.", _one_kind_at_a_time())
    if len(kinds) == 1:
        # Among rows that are all in one unit, those with none may be anything.
        is_sure = "" not in written or len(written) > 2
        return [measure.model_copy(update={"unit": measure.unit or kinds[0]}) if is_sure else measure]
    directions = _own_directions(kinds)
    if measure.better and directions:
        cause = (
            f"{quoted(measure.label)} is in {listing(filter(None, kinds))}, and not all are better {measure.better}."
        )
        remedy = Advice("Remove ", Setting(better=None), ", and each goes by its unit. ", _one_kind_at_a_time())
        raise refusal(cause, remedy)
    return [_of_kind(measure, kind, directions.get(kind)) for kind in kinds]


def _of_kind(measure: Measure, kind: str, better: Direction | None) -> Measure:
    """The measure for the rows of one kind. It keeps the spec's unit, if that is of this kind."""
    unit = kind or None
    if measure.unit and dimensions.conversion(kind, measure.unit):
        unit = measure.unit
    keys = {"name": _name_of_kind(measure, kind), "unit": unit, "better": measure.better or better}
    return measure.model_copy(update=keys)


def _own_directions(kinds: Sequence[str]) -> dict[str, Direction | None]:
    """Where speeds stand beside times or sizes, no one direction could be stated. Otherwise it is the user's to say."""
    directions = {kind: names.direction_of_kind(kind) for kind in kinds}
    return directions if {"lower", "higher"} <= set(directions.values()) else {}


def _one_kind_at_a_time() -> Advice:
    return Advice("To judge one kind at a time, choose its rows with ", Setting(where=None), ".")


def _name_of_kind(measure: Measure, kind: str) -> str:
    """What to call the part of a measure that is in one kind of unit, such as "time" or "cost: USD"."""
    if dimensions.is_time(kind):
        word = "time"
    elif dimensions.conversion(kind, "B"):
        word = "size"
    else:
        word = kind
    if not word:
        return measure.label
    return word if folded(measure.label) in _PLAIN_NAMES else f"{measure.label}: {word}"


def for_measure(position: int | None, unit: str | None, written: Sequence[str]) -> UnitColumn | None:
    """None where the rows need no converting or telling apart."""
    kinds = kinds_of(written)
    if len(kinds) == 1 and not dimensions.conversion(kinds[0], unit or ""):
        # The spec has its own name for the one kind that there is.
        unit = kinds[0]
    factors = {one: float(factor) for one in written if (factor := dimensions.conversion(one, unit or ""))}
    if position is None or (len(kinds) == 1 and set(factors.values()) == {1}):
        return None
    if len(kinds) > 1:
        return UnitColumn(position, factors, others=frozenset(written) - set(factors))
    return UnitColumn(position, factors, others=frozenset())
