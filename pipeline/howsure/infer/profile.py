"""What the rows say of each column, and the choices made so far."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse, islice, pairwise
from typing import Any, NamedTuple

import pyarrow as pa

from howsure.bind import doubts, failures, names
from howsure.errors import Advice, Phrase, Remedy, Setting
from howsure.infer.sampling import sampled_rows
from howsure.read import columns, missing_codes
from howsure.read.cells import is_missing, mostly_values
from howsure.read.table import Table, folded
from howsure.spec.models import Read

TABLES_STUDIED = 8


class Offer(NamedTuple):
    """A question that was not asked, and how to ask it."""

    #: As in the name of its page in the docs.
    question: str
    #: To follow "to".
    purpose: str
    #: What to add to `compare`: a spec's keys, and a measure's.
    keys: Mapping[str, Any]
    options: Mapping[str, Sequence[str]]

    @property
    def settings(self) -> Advice:
        values = {key: value for key, value in {**self.keys, **self.options}.items() if key != "rank"}
        if "rank" not in self.keys:
            return Advice(Setting(**values))
        rank = Phrase(for_flags="--rank", for_spec="`rank: true`")
        return Advice(rank, " ", Setting(**values)) if values else Advice(rank)

    @property
    def remark(self) -> Advice:
        """To follow "assumed"."""
        return Advice("not asked to ", self.purpose, " (", self.settings, " does)")


@dataclass
class Guess:
    """`keys` are a spec's, with `measure` as a list of column names."""

    keys: dict[str, Any]
    said: list[Remedy] = field(default_factory=list)
    #: By column, the value that counts as a success.
    successes: dict[str, str] = field(default_factory=dict)
    #: By column of successes, that of their trials.
    trials: dict[str, str] = field(default_factory=dict)

    #: Other questions that the table seems fit for.
    offers: list[Offer] = field(default_factory=list)

    def assume(self, key: str, value: str | list[str], why: Remedy) -> None:
        self.keys[key] = value
        self.said.append(Advice(f"{key}: {value if isinstance(value, str) else ', '.join(value)} (", why, ")"))


def _unshared(tables: Sequence[Table]) -> list[str]:
    """The columns that some table lacks."""
    shared = set.intersection(*(set(map(folded, table.columns)) for table in tables))
    headers = dict.fromkeys(name for table in tables for name in table.columns)
    return [name for name in headers if name and folded(name) not in shared]


class Profile:
    """The tables' sampled rows, one table after another."""

    def __init__(self, tables: Sequence[Table], found: Guess) -> None:
        self.tables, self.table, self.found, self.keys = tables, tables[0], found, found.keys
        studied = tables[:TABLES_STUDIED]
        self.unshared = _unshared(studied)
        shared = [name for name in self.table.columns if name and name not in self.unshared]
        if not shared:
            shared, studied = list(filter(None, self.table.columns)), studied[:1]
        self.cells: dict[str, list[str]] = {name: [] for name in shared}
        self._files: list[str] = []
        self.is_partial = False
        #: Columns that have a role, though no key of the spec's own names them.
        self.taken: set[str] = set()
        for number, table in enumerate(studied):
            self._add_sample(table, number, len(studied))
        self.rows = len(self._files)
        self._values = {name: list(dict.fromkeys(filter(None, own))) for name, own in self.cells.items()}
        self._numeric = {
            name for name, own in self.cells.items() if mostly_values(list(islice(filterfalse(is_missing, own), 200)))
        }
        headers = self.table.columns
        #: The columns that say whether a run failed.
        self.markers = {
            name: marker
            for marker in failures.markers_in(self.table)
            if (name := headers[marker.position]) in self.cells
        }
        self.sampled_ids = [headers[at] for at in doubts.sampled_ids(self.table) if headers[at] in self.cells]

    def _add_sample(self, table: Table, number: int, tables: int) -> None:
        rows, is_partial = sampled_rows(table, tables)
        positions = {folded(name): at for at, name in enumerate(table.columns)}
        # A code that is a number leaves a column of numbers what it is, and may be a label in another.
        codes = Read.model_validate(self.keys.get("read") or {}).missing_codes or ()
        words = list(filterfalse(missing_codes.is_number, codes))
        for name, cells in self.cells.items():
            own = pa.array(rows[positions[folded(name)]].tolist(), pa.string())
            cells += map(str.strip, missing_codes.blanked(own, words).to_pylist())
        self._files += [str(number)] * len(rows)
        self.is_partial |= is_partial

    def header(self, name: str) -> str | None:
        """A column as the table spells it."""
        position = columns.find(self.table, name)
        header = None if position is None else self.table.columns[position]
        return header if header in self.cells else None

    def chosen(self, *keys: str) -> list[str]:
        """The columns that these keys name."""
        named = [self.keys.get(key, ()) for key in keys]
        headers = (self.header(name) for one in named for name in ([one] if isinstance(one, str) else one))
        return list(filter(None, headers))

    def free(self) -> list[str]:
        taken = set(
            self.chosen("compare_by", "order_by", "where", "measure", "pair_by", "cluster_by", "for_each", "segment_by")
        )
        taken |= set(self.chosen("against", "factors", "block_by", "count"))
        if "compare_by" not in self.keys and "candidate" in self.keys and len(self.tables) == 1:
            taken |= set(self.chosen("baseline", "candidate"))
        # Whether a run failed can be measured too, but the mean of its exit codes would mean nothing.
        taken |= {name for name, marker in self.markers.items() if marker.meaning in failures.CODES}
        return [name for name in self.cells if name not in taken and name not in self.taken]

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

    def outcomes(self) -> list[str]:
        return list(filter(self.success, self.free()))

    def systems(self) -> list[str]:
        """Each row's."""
        return next((self.cells[name] for name in self.chosen("compare_by")), self._files)

    def rows_per_cell(self, *more: str) -> Counter[tuple[str, ...]]:
        """By system, the groups chosen so far, and these columns."""
        columns = (*self.chosen("for_each", "factors", "block_by"), *more)
        return Counter(zip(self.systems(), *(self.cells[name] for name in columns), strict=True))
