"""The means of one sample with their covariance, and contrasts of them.

A pair's difference, a relative change and a ratio are all weighted sums of such means.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from howsure.numerics.clusters import cluster_df
from howsure.numerics.dependence import Dependence
from howsure.numerics.skew import NO_TAIL, Tail

Weights = Sequence[float]


class Spread(NamedTuple):
    """What is known of one series' mean."""

    n: float
    mean: float
    variance: float
    #: `variance` is the population's own, not an estimate.
    is_known: bool = False
    dependence: Dependence | None = None
    #: How well `variance` is known, for planning: infinite for a guess, and low for heavy tails.
    pilot_df: float = math.inf
    tail: Tail = NO_TAIL
    #: The share of `variance` that all units have in common, as folds do through their training data.
    shared: float = 0.0
    #: The variance of the mean from one process to the next, which these units cannot show.
    between_runs: float = 0.0
    #: Below 1 where a few large clusters hold most of the rows.
    evenness: float = 1.0

    @property
    def effective_n(self) -> float:
        return self.n / self.dependence.inflation if self.dependence else self.n

    @property
    def squared_error(self) -> float:
        """Within one process."""
        return self.variance * (1 / self.effective_n + self.shared)

    @property
    def df(self) -> float:
        own = self.n - 1 if self.evenness == 1 else cluster_df(self.n, self.evenness)
        if self.dependence:
            return min(self.dependence.df, own) if self.evenness < 1 else self.dependence.df
        return math.inf if self.is_known else own

    @property
    def skew(self) -> float:
        return self.tail.weight(self.effective_n) if self.tail.skewness else 0.0

    def at(self, n: int, mean: float, inflate: float = 1.0) -> "Spread":
        dependence = self.dependence and self.dependence.scaled(n / self.n)
        # A plan calls this most of all, and `_replace` takes three times as long.
        return Spread(
            n,
            mean,
            self.variance * inflate,
            self.is_known,
            dependence,
            self.pilot_df,
            self.tail,
            self.shared,
            self.between_runs,
            self.evenness,
        )


class Joint(NamedTuple):
    """Several series over the same units. The first is the one that an interval is mainly about."""

    spreads: tuple[Spread, ...]
    #: Between each two of the means.
    correlations: tuple[tuple[float, ...], ...] = ((1.0,),)

    @staticmethod
    def of_two(first: Spread, second: Spread, correlation: float) -> "Joint":
        return Joint((first, second), ((1.0, correlation), (correlation, 1.0)))

    def mean(self, weights: Weights) -> float:
        total = 0.0
        for weight, spread in zip(weights, self.spreads, strict=True):
            if weight:
                total += weight * spread.mean
        return total

    def variances(self, one: Weights, other: Weights) -> tuple[float, float, float]:
        """Of the estimates of two weighted sums of the means, and then their covariance."""
        if len(self.spreads) == 1:
            error, (u,), (v,) = self.spreads[0].squared_error, one, other
            return u * u * error, v * v * error, u * v * error
        errors = [math.sqrt(spread.squared_error) for spread in self.spreads]
        return (
            self._covariance(one, one, errors),
            self._covariance(other, other, errors),
            self._covariance(one, other, errors),
        )

    def _covariance(self, one: Weights, other: Weights, errors: list[float]) -> float:
        total = 0.0
        for row, weight in enumerate(one):
            for column, other_weight in enumerate(other):
                if weight and other_weight:
                    total += weight * other_weight * self.correlations[row][column] * (errors[row] * errors[column])
        return total

    def at(self, n: int, inflate: float, shift: float) -> "Joint":
        """With `n` units, and the first series' variance inflated and its mean shifted."""
        first = self.spreads[0]
        spreads = [first.at(n, first.mean + shift, inflate)]
        for other in self.spreads[1:]:
            spreads.append(other.at(n, other.mean))
        return Joint(tuple(spreads), self.correlations)
