"""Rows of successes out of trials to proportions, where the rows may not be draws of one binomial."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy import special

from howsure.numerics.samples import Widening
from howsure.numerics.series import Floats

#: The p-values below which rows vary, and a split changes, by more than chance.
_OVERDISPERSED, _SPLIT_CHANGES = 0.1, 0.01
#: A bias of this many standard errors turns a 95% interval into a 94.3% one.
_HARMLESS_BIAS = 0.25


@dataclass(frozen=True)
class Totals:
    """One system's rows, summed."""

    rows: int = 0
    #: Those with any trial.
    filled: int = 0
    #: Of successes and trials: their sums, and the sums of their products.
    sums: Floats = field(default_factory=lambda: np.zeros(2))
    products: Floats = field(default_factory=lambda: np.zeros((2, 2)))
    #: The same two sums for each day or week, where the table names those.
    periods: dict[int, Floats] = field(default_factory=dict)

    @staticmethod
    def of(counts: Floats, periods: Mapping[int, Floats]) -> "Totals":
        """`counts` has a row of successes and trials for each of the table's."""
        filled = int(np.count_nonzero(counts[:, 1]))
        return Totals(len(counts), filled, counts.sum(axis=0), counts.T @ counts, dict(periods))

    @property
    def trials(self) -> int:
        return int(self.sums[1])

    @property
    def share(self) -> float:
        return float(self.sums[0] / self.sums[1])


class Rate(NamedTuple):
    share: float
    widening: Widening | None = None


class Rates(NamedTuple):
    systems: tuple[Rate, ...]
    #: The variance that the rows show, over that which chance alone would give. 1 if they could be chance.
    dispersion: float = 1.0
    #: Both systems' periods were given the same weights.
    is_stratified: bool = False


def _exceeds_chance(dispersion: float, df: float) -> bool:
    return dispersion > 1 and bool(special.chdtrc(df, dispersion * df) < _OVERDISPERSED)


def _df(weights: Floats) -> float:
    """Fewer where a few periods hold most of the trials."""
    return max(float(weights.sum() ** 2 / (weights**2).sum()) - 1, 1.0)


def alone(totals: Totals) -> Rates:
    """With the variance of a ratio estimator over the periods, or the rows, if that is surely more than binomial."""
    share, trials, count, products = totals.share, totals.trials, totals.filled, totals.products
    if len(totals.periods) > 1:
        counts = np.array(list(totals.periods.values()))
        count, products = len(counts), counts.T @ counts
    expected = share * (1 - share) * (trials - products[1, 1] / trials)
    if count < 2 or expected <= 0:
        return Rates((Rate(share),))
    residual = np.array([1.0, -share])
    dispersion, df = float(residual @ products @ residual / expected), max(trials**2 / products[1, 1] - 1, 1.0)
    if not _exceeds_chance(dispersion, df):
        return Rates((Rate(share),))
    return Rates((Rate(share, Widening(dispersion, df)),), dispersion)


def _split_changes(trials: Floats) -> bool:
    """Pearson's test of the table of systems by periods."""
    expected = np.outer(trials.sum(axis=1), trials.sum(axis=0)) / trials.sum()
    return bool(special.chdtrc(trials.shape[1] - 1, ((trials - expected) ** 2 / expected).sum()) < _SPLIT_CHANGES)


def _dispersion(rates: Floats, trials: Floats, weights: Floats) -> float:
    """How much the periods' differences vary, over what chance would give. What moves both systems cancels."""
    differences, shares = rates[1] - rates[0], weights / weights.sum()
    pooled = (rates * trials).sum(axis=0) / trials.sum(axis=0)
    # Unbiased where the systems do not differ, however few trials a period has.
    variances = pooled * (1 - pooled) / weights * trials.sum(axis=0) / (trials.sum(axis=0) - 1)
    of_mean = float(shares**2 @ variances)
    expected = float(shares**2 @ (variances * (1 - 2 * shares) + of_mean))
    return float(shares**2 @ (differences - shares @ differences) ** 2) / expected if expected > 0 else 1.0


def share_a_period(baseline: Totals, candidate: Totals) -> bool:
    return not baseline.periods.keys().isdisjoint(candidate.periods)


def compared(baseline: Totals, candidate: Totals) -> Rates:
    """The totals' proportions, unless a changing split biases them. Then the periods get Mantel-Haenszel weights."""
    both, names = (baseline, candidate), sorted({*baseline.periods, *candidate.periods})
    if len(names) < 2 or not share_a_period(*both):
        first, second = map(alone, both)
        return Rates((*first.systems, *second.systems), max(first.dispersion, second.dispersion))
    counts = np.array([[one.periods.get(name, (0.0, 0.0)) for name in names] for one in both])
    shared = counts[:, (counts[..., 1] > 0).all(axis=0)]
    trials, rates = shared[..., 1], shared[..., 0] / shared[..., 1]
    weights, sizes = trials.prod(axis=0) / trials.sum(axis=0), np.array([one.trials for one in both], float)
    shares, balanced = np.array([one.share for one in both]), np.average(rates, axis=1, weights=weights)
    bias = float(np.diff(shares - balanced)[0])
    is_biased = abs(bias) > _HARMLESS_BIAS * math.sqrt((shares * (1 - shares) / sizes).sum())
    is_stratified = is_biased and _split_changes(counts[..., 1])
    inflations = np.ones(2)
    if is_stratified:
        shares, inflations = balanced, sizes * (weights**2 / trials).sum(axis=1) / weights.sum() ** 2
    dispersion, df = _dispersion(rates, trials, weights) if len(weights) > 1 else 1.0, _df(weights)
    if not _exceeds_chance(dispersion, df):
        dispersion, df = 1.0, math.inf
    if dispersion == 1 and not is_stratified:
        return Rates(tuple(Rate(one.share) for one in both))
    return Rates(_widened(shares, inflations * dispersion, sizes, df), dispersion, is_stratified)


def _widened(shares: Floats, inflations: Floats, sizes: Floats, df: float) -> tuple[Rate, ...]:
    errors = np.maximum(shares * (1 - shares), 1 / sizes) * inflations / sizes
    parts = zip(shares.tolist(), inflations.tolist(), (errors / errors.sum()).tolist(), strict=True)
    return tuple(Rate(share, Widening(inflation, df, part)) for share, inflation, part in parts)
