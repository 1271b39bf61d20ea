"""A table's columns, each profiled once, and how they bear on each other."""

import math
from collections.abc import Sequence
from copy import copy
from functools import cached_property
from itertools import combinations, filterfalse

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howsure.columns import failures, names, units_of_measure, warning_signs
from howsure.columns.tallies import no_rows
from howsure.infer.evidence import patterns
from howsure.infer.evidence.column import ColumnProfile
from howsure.infer.evidence.sampling import Filters, RowSample, sampled_rows
from howsure.numerics.series import Integers
from howsure.read import headers, missing_codes
from howsure.read.table import Table, folded
from howsure.spec import dimensions

#: A column is held against only so many others, so that a wide table costs no more than its size.
MOST_PARTNERS = 6
#: How a spec names a first column that has no header.


class Profile:
    """The tables' sampled rows, one table after another."""

    def __init__(self, tables: Sequence[Table], codes_for_missing: Sequence[str], where: Filters) -> None:
        for table in tables:
            if not len(table.head.lines):
                raise no_rows(table)
        self.tables, self.table = tables, tables[0]
        studied = tables
        self.unshared = _unshared(studied)
        shared = [name for name in self.table.columns if name and name not in self.unshared]
        if not shared:
            shared, studied = list(filter(None, self.table.columns)), studied[:1]
        samples = [sampled_rows(table, len(studied), where) for table in studied]
        #: For each row, which table it is from.
        self.files: Integers = np.repeat(np.arange(len(samples)), [sample.rows for sample in samples])
        self.rows = len(self.files)
        #: How much of the tables the sample holds.
        self.share = min(sample.share for sample in samples)
        # A code that is a number leaves a column of numbers what it is, and may be a label in another.
        words = list(filterfalse(missing_codes.is_number, codes_for_missing))
        self.columns = {
            name: ColumnProfile(name, headers.unit_of(self.table, name), _cells(name, samples, words))
            for name in shared
        }
        all_names = self.table.columns
        if len(tables) == 1:
            self.columns = _row_names(self.table, samples, words) | self.columns
        #: For each row, which kind of unit it has. Rows of different kinds are never averaged.
        self.kinds: Integers = np.zeros(self.rows, np.int64)
        #: By a column of numbers, the column that gives each row's unit.
        self.units_of = self._heed_units()
        #: The columns that say whether a run failed.
        self.markers = {
            name: marker for marker in failures.markers_in(self.table) if (name := all_names[marker.position]) in shared
        }
        #: The columns that are named as the id of a person or a question.
        self.sampled_ids = [all_names[at] for at in warning_signs.sampled_ids(self.table) if all_names[at] in shared]
        #: Among many columns, one shows a pattern by chance. This much of a surprise is expected.
        self.luck = math.log10(max(len(shared) / 5, 1))
        self._evenness: dict[str, float] = {}

    def _heed_units(self) -> dict[str, str]:
        """Puts each kind of number in one unit, so that 1.6 s is not taken for less than 800 ms."""
        positions = {name: units_of_measure.position_of(self.table, name) for name in self.columns}
        found = {name: self.table.columns[at] for name, at in positions.items() if at is not None}
        # The unit of a setting, as in 1 KB and 1 MB, is a label like any other.
        found = {name: own for name, own in found.items() if own in self.columns and not self._is_a_setting(name)}
        found = {name: own for name, own in found.items() if units_of_measure.are_units(self[own].values)}
        for name, own in found.items():
            kinds, written = units_of_measure.kinds_of(self[own].values), self[own].cells
            kind_of = {unit: kind for unit in set(written) for kind in kinds if dimensions.conversion(unit, kind)}
            factors = {unit: float(dimensions.conversion(unit, kind) or 1) for unit, kind in kind_of.items()}
            self[name].convert(kinds[0], np.array([factors.get(unit, 1.0) for unit in written]))
            if len(kinds) > 1:
                codes = np.unique([kind_of.get(unit, "") for unit in written], return_inverse=True)[1]
                self.kinds = patterns.combined(self.kinds, codes)
        return found

    def _is_a_setting(self, name: str) -> bool:
        """Asked of a copy, since a column keeps what it has worked out and its numbers are yet to be converted."""
        column = copy(self[name])
        is_named = any(names.matches(pattern, name) for pattern in (names.SIZE, names.FACTOR, names.INPUT))
        return column.is_whole and (is_named or column.is_round) and (column.recurs or column.is_constant)

    def __getitem__(self, name: str) -> ColumnProfile:
        return self.columns[name]

    def header(self, name: str) -> str | None:
        """A column as the table spells it."""
        position = headers.find(self.table, name)
        header = None if position is None else headers.name_at(self.table.columns, position)
        return header if header in self.columns else None

    def is_named_as_counter(self, name: str) -> bool:
        return headers.is_counter(name) or name in self.sampled_ids

    def blanks_may_be_zeros(self, name: str) -> bool:
        return warning_signs.blanks_may_be_zeros(name, self[name].unit, self[name].cells)

    @cached_property
    def _recurring(self) -> list[ColumnProfile]:
        """Text before numbers, and few values before many."""
        found = [column for column in self.columns.values() if column.recurs]
        return sorted(found, key=lambda column: (column.is_numeric, column.distinct))

    def partners(self, column: ColumnProfile) -> list[ColumnProfile]:
        """The other columns that may have laid the table out: words, and numbers with fewer values."""
        others = [one for one in self._recurring[: MOST_PARTNERS + 1] if one is not column]
        return [one for one in others if not one.is_numeric or one.distinct < column.distinct]

    def evenness(self, column: ColumnProfile) -> float:
        """The surprise that its values are so evenly dealt out, overall or within other labels."""
        if column.name not in self._evenness:
            others = [one.codes for one in self._recurring[: MOST_PARTNERS + 1] if one is not column]
            contexts = [self.files, *others, patterns.combined(self.files, *others[:2])]
            self._evenness[column.name] = (
                max(patterns.evenness(column.codes, within) for within in contexts) - self.luck
            )
        return self._evenness[column.name]

    def design(self, column: ColumnProfile) -> float:
        """The surprise that its values are so even, or in such good order, unless someone chose them."""
        return max(self.evenness(column), patterns.orderliness(column.codes))

    def follows_from_others(self, column: ColumnProfile) -> bool:
        """As a binary's size follows from the system and the benchmark. Its evenness is then only theirs."""
        others = [self.files, *(one.codes for one in self.partners(column))]
        for chosen in (*combinations(others, 1), *combinations(others, 2)):
            cells = patterns.combined(*chosen)
            is_comparable = patterns.count(cells) <= min(3 * column.distinct, self.rows / 2)
            if is_comparable and patterns.determines(cells, column.codes):
                return True
        return False

    def context(self, column: ColumnProfile) -> Integers:
        """The cells that the other labels make, so far as they leave rows to judge this column by."""
        cells = self.files
        for other in self.partners(column):
            finer = patterns.combined(cells, other.codes)
            is_label = (
                not other.is_numeric
                or self.design(other) > patterns.NOTABLE
                or patterns.determines(column.codes, other.codes)
            )
            if is_label and patterns.count(finer) <= self.rows / 4:
                cells = finer
        return cells

    @cached_property
    def amounts(self) -> list[ColumnProfile]:
        """A few columns of numbers that may be measured, the likeliest first."""
        numeric = [one for one in self.columns.values() if (one.is_numeric or one.success) and not one.is_constant]
        likely = [one for one in numeric if not one.counts_up and not self.is_named_as_counter(one.name)]
        return sorted(likely, key=lambda one: one.is_whole)[:MOST_PARTNERS]


def _unshared(tables: Sequence[Table]) -> list[str]:
    """The columns that some table lacks."""
    shared = set.intersection(*(set(map(folded, table.columns)) for table in tables))
    headers = dict.fromkeys(name for table in tables for name in table.columns)
    return [name for name in headers if name and folded(name) not in shared]


def _row_names(table: Table, samples: Sequence[RowSample], words: Sequence[str]) -> dict[str, ColumnProfile]:
    """pandas and R write the rows' names first, under no header. Mere row numbers say nothing."""
    count = next((at for at, name in enumerate(table.columns) if name), 0)
    unnamed = (headers.name_at(table.columns, at) for at in range(count))
    columns = (ColumnProfile(name, None, _cells(name, samples, words)) for name in unnamed)
    return {one.name: one for one in columns if not one.is_constant and (not one.is_numeric or one.is_mostly_round)}


def _cells(name: str, samples: Sequence[RowSample], words_for_missing: Sequence[str]) -> pa.Array:
    cells = pa.concat_arrays([sample.columns[folded(name)] for sample in samples])
    return pc.utf8_trim_whitespace(missing_codes.blanked(cells, words_for_missing))
