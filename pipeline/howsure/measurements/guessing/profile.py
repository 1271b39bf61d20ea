"""What the first rows say of each column, and the choices made so far."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import pandas as pd

from howsure.measurements import columns, doubts, names
from howsure.measurements.cells import is_missing, mostly_values
from howsure.measurements.streams import HEAD_BYTES
from howsure.measurements.table import HEAD_ROWS, Request, Table, folded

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
    """The tables' first rows, one table after another."""

    def __init__(self, tables: Sequence[Table], found: Guess) -> None:
        self.tables, self.table, self.found, self.keys = tables, tables[0], found, found.keys
        studied = tables[:_TABLES_STUDIED]
        positions = [{folded(name): at for at, name in enumerate(table.columns)} for table in studied]
        shared = [name for name in self.table.columns if name and all(folded(name) in own for own in positions)]
        if not shared:
            shared, studied = list(filter(None, self.table.columns)), studied[:1]
        self.cells = {
            name: [
                cell
                for table, own in zip(studied, positions, strict=False)
                for cell in columns.head_cells(table, own[folded(name)])
            ]
            for name in shared
        }
        self._files = [str(at) for at, table in enumerate(studied) for _ in table.head.lines]
        self.rows = len(self._files)
        self.is_partial = any(table.size > HEAD_BYTES or len(table.head.lines) > HEAD_ROWS * 0.9 for table in studied)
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
        return [name for name in self.cells if name not in taken]

    def values(self, name: str) -> list[str]:
        return list(dict.fromkeys(filter(None, self.cells[name])))

    def is_numeric(self, name: str) -> bool:
        return mostly_values([cell for cell in self.cells[name] if not is_missing(cell)][:200])

    def is_counter(self, name: str) -> bool:
        return columns.is_counter(name) or (name in self.sampled_ids and not names.matches(names.METRIC, name))

    def counts_up(self, name: str) -> bool:
        """1, 2, 3, perhaps starting again for each system."""
        own = self.cells[name]
        if len(own) < 3 or own[0] not in ("0", "1") or not all(cell.isdecimal() and len(cell) < 10 for cell in own):
            return False
        return len(set(own)) > 2 and all(
            after == own[0] or int(after) == int(before) + 1 for before, after in pairwise(own)
        )

    def success(self, name: str) -> str | None:
        """In a column of outcomes such as Y and N, the good one."""
        words = {folded(value): value for value in self.values(name) if not is_missing(value)}
        for good, bad in names.OUTCOMES.items():
            if good in words and len(words) > 1 and set(words) - {good} <= bad:
                return words[good]
        return None

    def labels(self) -> list[str]:
        """Columns whose few values recur."""
        return [name for name in self.free() if self._is_label(name)]

    def _is_label(self, name: str) -> bool:
        count, is_numeric = len(self.values(name)), self.is_numeric(name)
        most = max(self.rows / 2, 2 if self.rows <= 3 and not is_numeric else 0)
        if not (1 if self.is_partial else 2) <= count <= most:
            return False
        if count <= 100 and (names.matches(names.SYSTEM, name) or names.matches(names.FACTOR, name)):
            return True
        if is_numeric or self.success(name) or names.matches(names.PRODUCED, name):
            return False
        # A client or a prompt with a name may be what is compared, or a benchmark.
        is_named = name in self.sampled_ids and not folded(name).endswith("id")
        return is_named or not self.is_counter(name) or names.matches(names.WORKLOAD, name)

    def systems(self) -> list[str]:
        """Each row's."""
        return next((self.cells[name] for name in self.chosen("compare_by")), self._files)

    def rows_per_cell(self, *more: str) -> Counter[tuple[str, ...]]:
        """By system, the groups chosen so far, and these columns."""
        return Counter(
            zip(self.systems(), *(self.cells[name] for name in (*self.chosen("for_each"), *more)), strict=True)
        )

    def beyond_head(self, headers: Sequence[str]) -> Iterator[pd.DataFrame]:
        """These columns of the first table, block by block, labelled by position."""
        positions = tuple(dict.fromkeys(map(self.table.columns.index, headers)))
        return (block.rows(Request(positions, (), frozenset(positions))).frame for block in self.table.blocks())
