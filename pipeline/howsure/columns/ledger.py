"""The account of every row that was left out."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from howsure.caveats import LeftOut, Unmatched
from howsure.numerics.series import Integers
from howsure.read.table import Table

Group = tuple[str, ...]
#: A place is a file's index and a line in one integer, so places sort in reading order.
LINE_BITS = 40
NAMED = 3


def places(file: int, lines: Integers) -> Integers:
    return lines.astype(np.int64) + (file << LINE_BITS) if file else lines


def file_and_line(place: int) -> tuple[int, int]:
    return place >> LINE_BITS, place & ((1 << LINE_BITS) - 1)


class Scope(NamedTuple):
    """Which findings a dropped row concerns; None is all of them."""

    cause: type[LeftOut]
    group: Group | None = None
    system: str | None = None
    measure: int | None = None
    #: The other system, for a row that only one comparison drops.
    against: str | None = None


class _Entry(NamedTuple):
    rows: int = 0
    #: The first few, as (place, key).
    first: Sequence[tuple[int, str]] = ()

    def plus(self, other: "_Entry") -> "_Entry":
        return _Entry(self.rows + other.rows, sorted([*self.first, *other.first])[:NAMED])


class Ledger:
    def __init__(self) -> None:
        self._entries: dict[Group | None, dict[Scope, _Entry]] = {}

    def add(self, scope: Scope, dropped: Sequence[int] | Integers, keys: Sequence[str] = ()) -> None:
        if len(dropped):
            first = [(int(place), keys[at] if at < len(keys) else "") for at, place in enumerate(dropped[:NAMED])]
            self._add(scope, _Entry(len(dropped), first))

    def _add(self, scope: Scope, entry: _Entry) -> None:
        entries = self._entries.setdefault(scope.group, {})
        entries[scope] = entry.plus(entries.get(scope, _Entry()))

    @property
    def groups(self) -> set[Group]:
        """Those that lost a row of their own."""
        return {group for group in self._entries if group is not None}

    def absorb(self, other: "Ledger") -> None:
        for entries in other._entries.values():
            for scope, entry in entries.items():
                self._add(scope, entry)

    def groups_with(self, cause: type[LeftOut]) -> list[Group]:
        scopes = (scope for entries in self._entries.values() for scope in entries)
        return list(dict.fromkeys(one.group for one in scopes if one.cause is cause and one.group is not None))

    def lost_by(self, group: Group, system: str, others: Sequence[str], measure: int) -> Counter[str]:
        """By code, how many of the system's values the finding lacks. An unmatched key is a loss to the other side."""
        lost: Counter[str] = Counter()
        for scope, (count, _) in self._entries.get(group, {}).items():
            loser, other = (scope.against, scope.system) if scope.cause is Unmatched else (scope.system, None)
            if loser == system and other in (None, *others) and scope.measure in (None, measure):
                lost[scope.cause.code] += count
        return lost

    def caveats(self, group: Group, systems: Sequence[str], measure: int, tables: Sequence[Table]) -> list[LeftOut]:
        totals: dict[type[LeftOut], _Entry] = {}
        for key in (group, None):
            for scope, entry in self._entries.get(key, {}).items():
                if scope.measure in (None, measure) and {scope.system, scope.against} <= {None, "", *systems}:
                    totals[scope.cause] = entry.plus(totals.get(scope.cause, _Entry()))
        return [
            cause(rows=total.rows, first=[_named(place, key, tables) for place, key in total.first])
            for cause, total in totals.items()
        ]


def _named(place: int, key: str, tables: Sequence[Table]) -> dict[str, object]:
    file, line = file_and_line(place)
    source, line = tables[file].source.at(line)
    is_text = tables[file].separator is not None or tables[file].source.parts
    where = {"file": source.name, "line" if is_text else "row": line}
    return where | ({"key": key} if key else {})
