"""The measurements as one reading lays them out. A wide table is stacked, so that both layouts look alike."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from howsure.infer.evidence import patterns
from howsure.infer.evidence.column import ColumnProfile
from howsure.infer.evidence.patterns import Likeness
from howsure.numerics.series import Floats, Integers


@dataclass(frozen=True)
class Observations:
    #: For each observation: its row of the profile, its system, its group, and each measure's value or NaN.
    rows: Integers
    systems: Integers
    groups: Integers
    measures: Sequence[Floats]

    @property
    def cells(self) -> Integers:
        """A code for each system in each group."""
        return patterns.combined(self.groups, self.systems)

    @property
    def is_comparison(self) -> bool:
        return patterns.count(self.systems) > 1

    def codes(self, column: ColumnProfile) -> Integers:
        return patterns.renumbered(column.codes[self.rows])

    def units(self, column: ColumnProfile) -> Integers:
        """A code for each of the column's values in each cell."""
        return patterns.combined(self.cells, self.codes(column))

    def splits_cells(self, column: ColumnProfile) -> bool:
        """Whether the column has several values within some system and group."""
        return patterns.count(self.units(column)) > patterns.count(self.cells)

    def most_rows(self, column: ColumnProfile) -> int:
        """The most rows that any one value has in one cell. It is 1 for an id. Blanks are no value."""
        return int(np.bincount(self.units(column)[column.is_filled[self.rows]]).max(initial=0))

    def overlap(self, keys: Integers) -> float:
        """The share of the other systems that have an observation's key too, in the same group."""
        pairs, systems = patterns.combined(self.groups, keys), patterns.count(self.systems)
        # Each key once for each system that has it.
        members = np.unique(pairs * systems + self.systems) // systems
        other_systems = np.bincount(members)[pairs] - 1
        return float(other_systems.mean()) / max(systems - 1, 1)

    def shift(self, column: ColumnProfile) -> float:
        """The surprise that its numbers are so much larger in one system. Each value of an id counts once."""
        numbers, at = column.numbers[self.rows], np.arange(len(self.rows))
        if column.recurs and column.looks_like_ids and column.distinct > 2 * patterns.count(self.systems):
            at = np.unique(self.units(column), return_index=True)[1]
        at = at[~np.isnan(numbers[at])]
        systems, groups = patterns.renumbered(self.systems[at]), patterns.renumbered(self.groups[at])
        return patterns.likeness(patterns.ranks(numbers[at]), systems, groups).surprise

    def likeness(self, column: ColumnProfile) -> Likeness:
        """How alike the rows that share a value are, in the measure that shows it most. Ranks tame outliers."""
        found = [Likeness()]
        for values in self.measures:
            known = ~np.isnan(values) & column.is_filled[self.rows]
            codes, cells = (patterns.renumbered(one[known]) for one in (self.codes(column), self.cells))
            ranked = patterns.ranks(patterns.centred(_leveled(values[known]), cells))
            by_size = patterns.likeness(_leveled(values[known]), codes, cells)
            found.append(by_size._replace(surprise=patterns.likeness(ranked, codes, cells).surprise))
        return max(found, key=lambda one: one.surprise)

    def scale_ratio(self, column: ColumnProfile) -> float:
        """How many times larger the measurements of its largest value are than those of its smallest."""
        ratios = [1.0]
        for values in self.measures:
            sized = np.abs(values) > 0
            codes, cells = (patterns.renumbered(one[sized]) for one in (self.codes(column), self.cells))
            if sized.any():
                logs = patterns.centred(np.log(np.abs(values[sized])), cells)
                ratios.append(float(np.exp(np.ptp(patterns.means_by(codes, logs)))))
        return max(ratios)

    def matched(self, keys: Integers, values: Floats) -> tuple[Floats, Floats, Integers]:
        """The means of the first two systems for each key that both have, and the group of each."""
        pairs = patterns.combined(self.groups, keys)
        size = patterns.count(pairs)
        sides = [(self.systems == system) & ~np.isnan(values) for system in (0, 1)]
        counts = [np.bincount(pairs[side], minlength=size) for side in sides]
        sums = [np.bincount(pairs[side], values[side], minlength=size) for side in sides]
        both = (counts[0] > 0) & (counts[1] > 0)
        groups = np.zeros(size, np.int64)
        groups[pairs] = self.groups
        return sums[0][both] / counts[0][both], sums[1][both] / counts[1][both], patterns.renumbered(groups[both])


def _leveled(values: Floats) -> Floats:
    """On a log scale where they can be, so that the largest benchmark does not drown the rest."""
    return np.log(values) if (values > 0).all() else values
