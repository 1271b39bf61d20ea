"""What a design makes of rows, and all that a method sees of them."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from howsure.numerics.metrics.comoments import Companion
from howsure.numerics.series import EMPTY, Floats, Integers, Moments, Series, dot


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
    counts: Integers


@dataclass(frozen=True, slots=True)
class Widening:
    """How much less counted trials tell than as many independent ones would."""

    #: The variance of their proportion, over the binomial one.
    inflation: float
    df: float
    #: This system's part of `df`, where one estimate serves both systems of a comparison.
    part: float = 1.0


@dataclass(frozen=True, slots=True)
class Cap:
    value: float
    #: How many units were lowered to it.
    above: int
    uncapped: Moments
    #: Of what was cut off each unit, which is zero for those under the cap.
    excess: Moments

    @staticmethod
    def of(values: Floats, cap: float) -> "Cap":
        excess = np.maximum(values - cap, 0.0)
        return Cap(cap, int(np.count_nonzero(excess)), _moments(values), _moments(excess))

    def pooled(self, other: "Cap") -> "Cap":
        uncapped, excess = self.uncapped.pooled(other.uncapped), self.excess.pooled(other.excess)
        return Cap(self.value, self.above + other.above, uncapped, excess)


def _moments(values: Floats) -> Moments:
    mean = float(values.mean())
    centred = values - mean
    return Moments(len(values), mean, dot(centred, centred))


@dataclass(frozen=True)
class Sample:
    name: str
    #: The independent units: rows, or the means of clusters. A `Series` unless it came from summary figures.
    units: Moments = EMPTY
    rows: int = 0
    nesting: Nesting | None = None
    #: Every row, cluster after cluster, when the method asks for them.
    kept: Floats | None = None
    #: The rows in each cluster, when there are clusters and `kept` rows.
    sizes: Integers | None = None
    #: What each kept row counts for, where a pair's two sides have unequal repeats; they then weigh the same.
    weights: Floats | None = None
    #: Every cluster, where a mean is to be that of the rows.
    clusters: ClusterMeans | None = None
    #: Below 1 where the units stand for clusters of unequal weight, which leaves fewer degrees of freedom.
    evenness: float = 1.0
    companion: Companion | None = None
    cap: Cap | None = None
    #: Per unit, the variance that adjusted means have in common. It bears on their level, but not their difference.
    common_variance: float = 0.0
    widening: Widening | None = None

    @property
    def values(self) -> Floats:
        assert self.kept is not None, "the rows were not kept"
        return self.kept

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
    def analysed(self) -> tuple[Sample, ...]:
        """The series that an interval is computed on."""
        return self.systems if self.differences is None else (self.differences,)

    @property
    def scale(self) -> float:
        """The size of the numbers that the differences were taken from."""
        return max(
            (abs(system.units.mean) for system in self.systems if system.units.mean == system.units.mean), default=0.0
        )
