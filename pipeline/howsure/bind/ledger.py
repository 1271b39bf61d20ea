"""The account of every row that was left out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from howsure.caveats import Caveat, LeftOut
from howsure.stats.series import Integers

Group = tuple[str, ...]
#: A place is a file's index and a line in one integer, so places sort in reading order.
LINE_BITS = 40
NAMED = 3
_KINDS = {kind.code: kind for kind in LeftOut.__subclasses__()}


def places(file: int, lines: Integers) -> Integers:
    return lines.astype(np.int64) + (file << LINE_BITS) if file else lines


def file_and_line(place: int) -> tuple[int, int]:
    return place >> LINE_BITS, place & ((1 << LINE_BITS) - 1)


class Scope(NamedTuple):
    """Which findings a dropped row concerns; None is all of them."""

    code: str
    group: Group | None = None
    system: str | None = None
    measure: int | None = None
    #: The other system, for a row that only one comparison drops.
    against: str | None = None


@dataclass
class Ledger:
    #: By group: how many rows, and the first few as (place, key).
    _entries: dict[Group | None, dict[Scope, tuple[int, list[tuple[int, str]]]]] = field(default_factory=dict)

    def add(self, scope: Scope, dropped: Sequence[int] | Integers, keys: Sequence[str] = ()) -> None:
        if len(dropped):
            first = [(int(place), keys[at] if at < len(keys) else "") for at, place in enumerate(dropped[:NAMED])]
            self._add(scope, len(dropped), first)

    def _add(self, scope: Scope, count: int, first: list[tuple[int, str]]) -> None:
        entries = self._entries.setdefault(scope.group, {})
        before, earlier = entries.get(scope, (0, []))
        entries[scope] = before + count, sorted(earlier + first)[:NAMED]

    def absorb(self, other: "Ledger") -> None:
        for entries in other._entries.values():
            for scope, (count, first) in entries.items():
                self._add(scope, count, first)

    def lost_by(self, group: Group, system: str, others: Sequence[str], measure: int) -> Counter[str]:
        """By code, how many of the system's values the finding lacks. An unmatched key is a loss to the other side."""
        lost: Counter[str] = Counter()
        for scope, (count, _) in self._entries.get(group, {}).items():
            loser, other = (scope.against, scope.system) if scope.code == "unmatched" else (scope.system, None)
            if loser == system and other in (None, *others) and scope.measure in (None, measure):
                lost[scope.code] += count
        return lost

    def caveats(
        self, group: Group, systems: Sequence[str], measure: int, files: Sequence[tuple[str, str]]
    ) -> list[Caveat]:
        """`files` gives each file's name, and whether it has lines or rows."""
        totals: dict[str, tuple[int, list[tuple[int, str]]]] = {}
        for entries in (self._entries.get(group), self._entries.get(None)):
            for scope, (count, first) in (entries or {}).items():
                if scope.measure in (None, measure) and {scope.system, scope.against} <= {None, "", *systems}:
                    before, earlier = totals.get(scope.code, (0, []))
                    totals[scope.code] = before + count, sorted(earlier + first)[:NAMED]
        return [
            _KINDS[code](rows=count, first=[_named(place, key, files) for place, key in first])
            for code, (count, first) in totals.items()
        ]


def _named(place: int, key: str, files: Sequence[tuple[str, str]]) -> dict[str, object]:
    file, line = file_and_line(place)
    return {"file": files[file][0], files[file][1]: line} | ({"key": key} if key else {})
