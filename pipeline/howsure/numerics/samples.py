"""What a design makes of rows, and all that a statistic or an interval sees of them.

A **unit** is what was sampled independently: a row, or a cluster of rows such as one process's iterations. A
**sample** is one system in one group. It always has a running summary of its units, and it keeps its rows, as named
columns, only when its statistic needs them.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from howsure.numerics.series import EMPTY, Floats, Integers, Moments, Series

#: One measure's columns, all of a length. Any but `VALUE` goes by the key that names it in the spec, such as "per".
Columns = Mapping[str, Floats]
VALUE = "value"
COVARIATE = "covariate"


@dataclass(frozen=True, slots=True)
class Nesting:
    """How rows vary inside their clusters."""

    #: The sum of squares of rows about their own cluster's mean.
    within: float
    #: The sum over clusters of 1 / rows.
    inverse_sizes: float
    #: The mean deviation from the cluster's mean of each cluster's first row, second row and so on.
    profile: Floats | None = None


@dataclass(frozen=True, slots=True)
class ClusterMeans:
    means: Floats
    #: The rows behind each mean, or the pairs.
    counts: Floats


@dataclass(frozen=True, slots=True)
class Widening:
    """How much less counted trials tell than as many independent ones would."""

    #: The variance of their proportion, over the binomial one.
    inflation: float
    df: float
    #: This system's part of `df`, where one estimate serves both systems of a comparison.
    part: float = 1.0


class Trials(NamedTuple):
    """How many independent trials a share, such as an F1 score, is worth."""

    effective: float
    df: float


@dataclass(frozen=True)
class Sample:
    name: str
    #: The independent units: rows, or the means of clusters. A `Series` unless it came from summary figures.
    units: Moments = EMPTY
    rows: int = 0
    nesting: Nesting | None = None
    #: Every row, cluster after cluster, when the statistic asks for them.
    columns: Columns = field(default_factory=dict)
    #: The rows in each cluster, when there are clusters and their rows are kept.
    sizes: Integers | None = None
    #: What each kept row counts for, where a pair's two sides have unequal repeats; they then weigh the same.
    weights: Floats | None = None
    #: Every cluster, where a mean is to be that of the rows.
    clusters: ClusterMeans | None = None
    #: Below 1 where the units stand for clusters of unequal weight, which leaves fewer degrees of freedom.
    evenness: float = 1.0
    #: Per unit, the variance that adjusted means have in common. It bears on their level, but not their difference.
    common_variance: float = 0.0
    widening: Widening | None = None
    #: Set where the units are the pseudo-values of a share.
    trials: Trials | None = None

    @property
    def values(self) -> Floats:
        return self.columns[VALUE]

    @property
    def share(self) -> float:
        """The mean, where that is a share. A covariate can move it just past 0 or 1."""
        return min(max(self.units.mean, 0.0), 1.0)

    @property
    def weight(self) -> float:
        """How many rows the kept ones count for."""
        return len(self.values) if self.weights is None else float(self.weights.sum())

    def mean_of(self, per_row: Floats) -> float:
        return float(np.average(per_row, weights=self.weights))

    @cached_property
    def sorted_values(self) -> Floats:
        """Weighted rows are thinned evenly to as many as they count for."""
        if self.weights is None:
            return np.sort(self.values)
        order = np.argsort(self.values)
        reached = np.cumsum(self.weights[order])
        return self.values[order[np.searchsorted(reached, np.arange(round(reached[-1])) + 0.5)]]

    def totals(self, per_row: Floats) -> Floats:
        """Weighted sums over each unit's rows."""
        weighted = per_row if self.weights is None else per_row * self.weights
        return weighted if self.sizes is None else np.add.reduceat(weighted, np.cumsum(self.sizes) - self.sizes)

    @property
    def weighted_sizes(self) -> Floats:
        if self.weights is None and self.sizes is not None:
            return self.sizes.astype(float)
        return self.totals(np.ones(len(self.values)))

    @property
    def unit_values(self) -> Floats:
        return self.values if self.sizes is None else self.totals(self.values) / self.weighted_sizes

    @property
    def sorted_unit_values(self) -> Floats:
        return self.sorted_values if self.sizes is None and self.weights is None else np.sort(self.unit_values)

    def combined(self, how: str) -> "Sample":
        """With one row for each cluster: the sum or the mean of its own."""
        if self.sizes is None:
            return self
        columns, sizes = {}, self.weighted_sizes
        for name, column in self.columns.items():
            totals = self.totals(column)
            columns[name] = totals if is_summed(name, how) else totals / sizes
        return replace(self, columns=columns, sizes=None, weights=None)

    def with_unit_values(self, values: Floats, mean: float) -> "Sample":
        """With other values in place of its units', such as their pseudo-values."""
        real = self.units
        assert isinstance(real, Series)
        # Whether the measurements can be negative, whether they were sorted, and where they lie are facts about them.
        facts = {name: getattr(real, name) for name in ("lowest", "highest", "rises", "falls", "places")}
        return Sample(self.name, replace(Series.of(values), mean=mean, **facts), self.rows, columns={VALUE: values})


def is_summed(column: str, how: str | None) -> bool:
    """A covariate is a fact about the whole cluster, which each of its rows repeats, so it is never added up."""
    return how == "sum" and column != COVARIATE


@dataclass(frozen=True, slots=True)
class Samples:
    """One system, or a baseline and a candidate. When paired, their units line up."""

    systems: tuple[Sample, ...]
    differences: Sample | None = None
    #: Guessed figures, whose count is only a placeholder.
    is_assumed: bool = False

    @property
    def is_comparison(self) -> bool:
        return len(self.systems) == 2

    @property
    def lowest(self) -> float:
        """The least of all units; minus infinity where only figures are known."""
        return min(system.units.lowest if isinstance(system.units, Series) else -math.inf for system in self.systems)

    @property
    def count(self) -> int:
        """The units of the system that has fewest."""
        return min(system.units.n for system in self.systems)

    @property
    def has_one_value_each(self) -> bool:
        """As most tables of results have: nothing then shows how another run would differ."""
        is_one_each = all(system.rows == system.units.n == 1 for system in self.systems)
        return is_one_each and self.differences is None and not self.is_assumed

    @property
    def analysed(self) -> tuple[Sample, ...]:
        """The series that an interval is computed on."""
        return self.systems if self.differences is None else (self.differences,)

    @property
    def scale(self) -> float:
        """The size of the numbers that the differences were taken from."""
        return max(
            (abs(system.units.mean) for system in self.systems if system.units.mean == system.units.mean), default=0.0
        )
