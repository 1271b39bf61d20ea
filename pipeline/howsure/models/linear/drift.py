"""Drift in a sweep, told apart from the shape of its curve.

A line's residuals resemble their neighbours wherever the curve bends. So drift is looked for in what no curve could
explain: the differences among a setting's repeats or, where there are none, the wobble among nearby settings.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from howsure.numerics.codes import stable_order
from howsure.numerics.dependence import SHORTEST_SERIES, dependence_of
from howsure.numerics.reference import z_critical
from howsure.numerics.series import Floats, Integers, Series

#: A parabola stands in for the curve over about this many settings.
_WINDOW = 15
#: Independent neighbours are this alike, in standard errors, once in a hundred.
SURELY_ALIKE = z_critical(0.01)
#: Rows that drift are seldom less alike than this, in standard errors.
_UNLIKE = -0.25
#: About a line, a random walk has the variance of a fifteenth of its steps, and seldom three times that.
_FARTHEST_WALK = 3 / 15
#: A scatter this small beside the values is only arithmetic.
_ROUNDING = 1e-10


class Scatter:
    """The values about their windows' means or, given `x`, about a parabola in each window."""

    def __init__(self, values: Floats, windows: Integers, x: Floats | None = None) -> None:
        self._windows = windows
        #: Orthonormal within each window.
        self._basis = [1 / np.sqrt(self._sums(np.ones(len(values))))]
        if x is not None:
            for _ in range(2):
                column = self._unexplained(self._basis[-1] * x)
                self._basis.append(column / np.sqrt(np.maximum(self._sums(column**2), np.finfo(float).tiny)))
        self.noise = self._unexplained(values)
        df, squares = self._sums(1 - np.square(self._basis).sum(axis=0)), self._sums(self.noise**2)
        self._varies = (df > 0.5) & (squares > _ROUNDING**2 * self._sums(values**2))
        # Each window gets the same spread, or the noisiest would decide alone.
        self._scaled = self.noise * np.sqrt(np.divide(df, squares, out=np.zeros(len(df)), where=self._varies))

    def _sums(self, values: Floats) -> Floats:
        """For each row, over its window."""
        return np.asarray(np.bincount(self._windows, values), float)[self._windows]

    def _unexplained(self, values: Floats) -> Floats:
        for column in self._basis:
            values = values - column * self._sums(column * values)
        return values

    def likeness(self, order: Integers, across_windows: bool = False) -> float:
        """Of neighbours in this order, in standard errors."""
        earlier, later = order[:-1], order[1:]
        is_within = self._windows[earlier] == self._windows[later]
        counts = self._varies[earlier] & self._varies[later] & (is_within | across_windows)
        if not counts.any():
            return 0.0
        # Taking out a window's fit leaves its rows this much opposed, even if they are independent.
        opposed = is_within * sum(column[earlier] * column[later] for column in self._basis)
        products = (self._scaled[earlier] * self._scaled[later] + opposed)[counts]
        return float(products.sum()) / math.sqrt(len(products))


class SweepDrift(NamedTuple):
    #: The rows, in the order that it ran through them.
    order: Integers
    correlation: float
    #: The variance of the noise's step from one row to the next.
    step: float
    #: How many stretches of the rows are about independent.
    batches: int


def drift_of(x: Floats, residuals: Floats, settings: Integers) -> SweepDrift | None:
    """The rows are in file order, and `settings` numbers their values of x in rising order."""
    if len(x) < SHORTEST_SERIES:
        return None
    count = int(settings.max()) + 1
    if len(x) >= 2 * count or count < _WINDOW:
        scatter = Scatter(residuals, settings)
    else:
        windows = settings * round(count / _WINDOW) // count
        scatter = Scatter(residuals, windows, x)
    found = (_along(order, is_file_order, residuals, scatter) for order, is_file_order in _orders(settings))
    return max(filter(None, found), key=lambda drift: drift.correlation, default=None)


def _orders(settings: Integers) -> Iterator[tuple[Integers, bool]]:
    """Those that could be time, each with whether it is the file's."""
    moves = np.sign(np.diff(settings))
    stretches = 1 + np.count_nonzero(moves)
    has_turns = stretches >= 2 * (settings.max() + 1)
    if not has_turns:
        # The file may have been sorted, so the settings are taken in the order in which a drift does most harm.
        yield stable_order(settings), False
    is_by_setting = abs(moves.sum()) == stretches - 1 or 2 * stretches <= len(settings)
    if has_turns or not is_by_setting:
        yield np.arange(len(settings)), True


def _along(order: Integers, is_file_order: bool, residuals: Floats, scatter: Scatter) -> SweepDrift | None:
    likeness = scatter.likeness(order, across_windows=is_file_order)
    step = float(np.mean(np.diff(scatter.noise[order]) ** 2))
    dependence = dependence_of(Series.of(residuals[order]))
    # Short runs of repeats show a drift poorly, so a pattern in the residuals counts unless they speak against it.
    is_within_reach = residuals.var() < _FARTHEST_WALK * step * len(order)
    if dependence and (likeness > SURELY_ALIKE or (is_within_reach and likeness > _UNLIKE)):
        return SweepDrift(order, dependence.correlation, step, int(dependence.df) + 1)
    return None
