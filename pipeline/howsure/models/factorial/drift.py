"""Settings that were measured in stretches, one after another, while the machine drifted."""

from typing import NamedTuple

import numpy as np
from scipy import special

from howsure.models.factorial.fit import FactorialFit, Observations
from howsure.models.linear.drift import SURELY_ALIKE, Scatter
from howsure.numerics.dependence import SHORTEST_SERIES
from howsure.numerics.series import Floats, Integers

#: The error rates of the tests for a drift within stretches, and for stretches that differ.
_DRIFTS, _STRETCHES_DIFFER = 0.01, 0.05


class Wander(NamedTuple):
    #: What the drift adds to the covariance of the totals.
    covariance: Floats
    df: int


def stretches_of(units: Observations) -> Integers:
    """Numbers each unit by its stretch: a run of neighbours with one setting and block."""
    starts = (np.diff(units.settings) != 0) | (np.diff(units.blocks) != 0)
    return np.concatenate([[0], np.cumsum(starts)])


class Halves:
    """The step from the first half of each stretch to the second, which no setting can explain."""

    def __init__(self, fit: FactorialFit, stretches: Integers) -> None:
        self._fit, self._stretches = fit, stretches
        self._lengths = np.bincount(stretches)
        is_split = self._lengths > 1
        starts, lengths = (np.cumsum(self._lengths) - self._lengths)[is_split], self._lengths[is_split]
        self._early, self._late = lengths // 2, lengths - lengths // 2
        sums = np.concatenate([[0.0], np.cumsum(fit.residuals)])
        middles = sums[starts + self._early]
        self._steps = (sums[starts + lengths] - middles) / self._late - (middles - sums[starts]) / self._early

    def show_dependence(self) -> bool:
        """Whether neighbours are alike, or the steps are too large or lean one way."""
        rows, count = len(self._stretches), len(self._steps)
        df = rows - len(self._lengths) - count
        if rows < SHORTEST_SERIES or df <= 0:
            return False
        # What the model misses sets whole stretches apart, so only the scatter within them counts.
        scatter = Scatter(self._fit.residuals, self._stretches)
        squares = float(scatter.noise @ scatter.noise)
        if squares <= rows * self._fit.resolution**2:
            return False
        scaled = self._steps / np.sqrt(1 / self._early + 1 / self._late)
        variance = (squares - scaled @ scaled) / df
        if variance <= 0 or scatter.likeness(np.arange(rows)) > SURELY_ALIKE:
            return True
        sizes = special.fdtrc(count, df, scaled @ scaled / count / variance)
        trend = special.fdtrc(1, df, scaled.sum() ** 2 / count / variance)
        return bool(min(sizes, trend) < _DRIFTS)

    def wander(self) -> Wander:
        """Takes the steps to come from a random walk, and carries that walk across the whole experiment.

        The file may have been sorted, so any effect may be the one that sets its first half against its second.
        """
        # Under a walk, the means of two adjoining spans differ with a third of the variance of their whole length.
        per_unit = float(np.mean(3 * self._steps**2 / (self._early + self._late)))
        # That is n / 3 steps for an effect between the halves of n units. Independent noise gives it 4 / n of a unit's
        # variance, so the walk counts as a noise of n² / 12 steps.
        as_noise = per_unit * len(self._stretches) ** 2 / 12
        return Wander(as_noise * self._fit.information, len(self._steps))


def stretches_differ(rows: FactorialFit, stretches: FactorialFit) -> bool:
    """Whether the stretches' means scatter more than their rows explain, by the F test."""
    length, df = len(rows.residuals) / len(stretches.residuals), rows.df - stretches.df
    between = length * stretches.residual_squares
    if not stretches.df or between >= rows.residual_squares:
        return bool(stretches.df)
    within = rows.residual_squares - between
    ratio = between / stretches.df / (within / df)
    return bool(special.fdtrc(stretches.df, df, ratio) < _STRETCHES_DIFFER)
