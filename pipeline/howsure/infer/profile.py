"""What the rows say of each column, and the choices made so far."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import filterfalse, islice, pairwise
from typing import Any

from howsure.bind import doubts, failures, names
from howsure.infer.sampling import sampled_rows
from howsure.read import columns
from howsure.read.cells import is_missing, mostly_values
from howsure.read.table import Table, folded

_TABLES_STUDIED = 8


@dataclass
class Guess:
    """`keys` are a spec's, with `measure` as a list of column names."""

    keys: dict[str, Any]
    said: list[str] = field(default_factory=list)
    #: By column, the value that counts as a success.
    successes: dict[str, str] = field(default_factory=dict)

    def assume(self, key: str, value: str | list[str], why: str) -> None:
        self.keys[key] = value
        self.said.append(f"{key}: {value if isinstance(value, str) else ', '.join(value)} ({why})")


class Profile:
    """The tables' sampled rows, one table after another."""

    def __init__(self, tables: Sequence[Table], found: Guess) -> None:
        self.tables, self.table, self.found, self.keys = tables, tables[0], found, found.keys
        studied = tables[:_TABLES_STUDIED]
        positions = [{folded(name): at for at, name in enumerate(table.columns)} for table in studied]
        shared = [name for name in self.table.columns if name and all(folded(name) in own for own in positions)]
        if not shared:
            shared, studied = list(filter(None, self.table.columns)), studied[:1]
        samples = [sampled_rows(table, len(studied)) for table in studied]
        self.cells = {
            name: [
                cell.strip()
                for (rows, _), own in zip(samples, positions, strict=False)
                for cell in rows[own[folded(name)]].tolist()
            ]
            for name in shared
        }
        self._files = [str(at) for at, (rows, _) in enumerate(samples) for _ in range(len(rows))]
        self.rows, self.is_partial = len(self._files), any(is_partial for _, is_partial in samples)
        self._values = {name: list(dict.fromkeys(filter(None, own))) for name, own in self.cells.items()}
        self._numeric = {
            name for name, own in self.cells.items() if mostly_values(list(islice(filterfalse(is_missing, own), 200)))
        }
        self.unshared = list(
            dict.fromkeys(
                name
                for table in studied
                for name in table.columns
                if name and not all(folded(name) in own for own in positions)
            )
        )
        #: The columns that say whether a run failed.
        self.markers = {
            name: marker
            for marker in failures.markers_in(self.table)
            if (name := self.table.columns[marker.position]) in self.cells
        }
        self.sampled_ids = [
            name for at in doubts.sampled_ids(self.table) if (name := self.table.columns[at]) in self.cells
        ]

    def header(self, name: str) -> str | None:
        """A column as the table spells it."""
        position = columns.find(self.table, name)
        return (
            None if position is None or self.table.columns[position] not in self.cells else self.table.columns[position]
        )

    def chosen(self, *keys: str) -> list[str]:
        """The columns that these keys name."""
        named = [self.keys.get(key, ()) for key in keys]
        headers = (self.header(name) for one in named for name in ([one] if isinstance(one, str) else one))
        return list(filter(None, headers))

    def free(self) -> list[str]:
        taken = set(self.chosen("compare_by", "where", "measure", "pair_by", "cluster_by", "for_each"))
        if "compare_by" not in self.keys and "candidate" in self.keys and len(self.tables) == 1:
            taken |= set(self.chosen("baseline", "candidate"))
        # Whether a run failed can be measured too, but the mean of its exit codes would mean nothing.
        taken |= {name for name, marker in self.markers.items() if marker.meaning in failures.CODES}
        return [name for name in self.cells if name not in taken]

    def values(self, name: str) -> list[str]:
        return self._values[name]

    def is_numeric(self, name: str) -> bool:
        return name in self._numeric

    def is_numeric_in_first(self, name: str) -> bool:
        position = self.table.columns.index(name) if name in self.table.columns else None
        return position is not None and mostly_values(columns.head_cells(self.table, position))

    def blanks_may_be_zeros(self, name: str) -> bool:
        return doubts.blanks_may_be_zeros(name, columns.unit_of(self.table, name), self.cells[name])

    def is_counter(self, name: str) -> bool:
        return columns.is_counter(name) or name in self.sampled_ids

    def counts_up(self, name: str) -> bool:
        """1, 2, 3, perhaps starting again for each system."""
        own = columns.head_cells(self.table, self.table.columns.index(name))
        if len(own) < 3 or own[0] not in ("0", "1") or not all(cell.isdecimal() and len(cell) < 10 for cell in own):
            return False
        return len(set(own)) > 2 and all(
            after == own[0] or int(after) == int(before) + 1 for before, after in pairwise(own)
        )

    def success(self, name: str) -> str | None:
        """In a column of outcomes such as Y and N, the good one."""
        if len(self.values(name)) > 20:
            return None
        words = {folded(value): value for value in self.values(name) if not is_missing(value)}
        for good, bad in names.OUTCOMES.items():
            if good in words and len(words) > 1 and set(words) - {good} <= bad:
                return words[good]
        return None

    def systems(self) -> list[str]:
        """Each row's."""
        return next((self.cells[name] for name in self.chosen("compare_by")), self._files)

    def rows_per_cell(self, *more: str) -> Counter[tuple[str, ...]]:
        """By system, the groups chosen so far, and these columns."""
        return Counter(
            zip(self.systems(), *(self.cells[name] for name in (*self.chosen("for_each"), *more)), strict=True)
        )
