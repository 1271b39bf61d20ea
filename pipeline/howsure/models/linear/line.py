"""A straight line through points, with errors that allow for how the points were gathered."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from howsure.intervals.pivots import Pivot
from howsure.models.linear.drift import SweepDrift, drift_of
from howsure.models.linear.least_squares import LeastSquares
from howsure.numerics.codes import renumbered
from howsure.numerics.reference import STUDENT, t_critical
from howsure.numerics.series import Floats, Integers

#: Replicates must show a misfit this surely before they stop counting as units.
POOR_FIT = 0.005
#: Pure error needs this many degrees of freedom to be a yardstick.
_FEWEST_REPLICATES = 3
#: Residuals this small beside the values are only arithmetic.
_ROUNDING = 1e-12
Unit = Literal["rows", "clusters", "settings", "batches", "walk"]


class Settings(NamedTuple):
    """The distinct values of x, in rising order."""

    x: Floats
    means: Floats
    counts: Integers
    #: Each point's position among them.
    codes: Integers


@dataclass(frozen=True)
class Points:
    """In file order."""

    x: Floats
    y: Floats
    #: Numbered from 0, with no gaps.
    clusters: Integers | None = None

    @cached_property
    def settings(self) -> Settings:
        x, codes, counts = np.unique(self.x, return_inverse=True, return_counts=True)
        return Settings(x, np.bincount(codes, self.y) / counts, counts, codes)

    @property
    def count(self) -> int:
        """Of independent units."""
        return len(self.x) if self.clusters is None else int(self.clusters.max(initial=-1)) + 1

    @property
    def has_replicates(self) -> bool:
        """Enough to show the noise. A copied row shows none, unless every setting is repeated, as exact counts are."""
        counts = self.settings.counts
        if counts.min() > 1:
            return True
        if counts.max() == 1:
            return False
        is_repeated = counts[self.settings.codes] > 1
        codes = self.settings.codes[is_repeated]
        values = np.unique(self.y[is_repeated], return_inverse=True)[1]
        # Each distinct value of a setting, after its first, is one degree of freedom.
        pairs = np.sort(codes * len(values) + values)
        distinct = 1 + np.count_nonzero(np.diff(pairs))
        return bool(distinct - np.count_nonzero(counts > 1) >= _FEWEST_REPLICATES)

    def between(self, low: float, high: float) -> "Points":
        keep = (self.x >= low) & (self.x <= high)
        return Points(self.x[keep], self.y[keep], None if self.clusters is None else renumbered(self.clusters[keep])[0])

    def averaged(self) -> "Points":
        """One point for each cluster at each setting."""
        if self.clusters is None or not len(self.x):
            return self
        width = len(self.settings.x)
        cells, codes = np.unique(self.clusters.astype(np.int64) * width + self.settings.codes, return_inverse=True)
        return Points(self.settings.x[cells % width], np.bincount(codes, self.y) / np.bincount(codes), cells // width)


class Errors(NamedTuple):
    """One account of a line's uncertainty, by what it takes as the independent unit."""

    #: Of the level at the line's centre, and the slope.
    covariance: Floats
    df: float
    unit: Unit

    def variance(self, contrast: Floats) -> float:
        return max(float(contrast @ self.covariance @ contrast), 0.0)

    def reach(self, contrast: Floats) -> float:
        """Of a 95% interval."""
        return math.sqrt(self.variance(contrast)) * t_critical(0.025, self.df)

    @property
    def is_of_drift(self) -> bool:
        return self.unit in ("batches", "walk")


SLOPE = np.array([0.0, 1.0])


class Line:
    """Least squares through at least two settings. Each cluster or row is an independent unit."""

    def __init__(self, points: Points, is_classical: bool = False) -> None:
        self.points, self.is_classical, self.centre = points, is_classical, float(points.x.mean())
        self._fit = LeastSquares(self._design(points.x), points.y)
        self.coefficients = self._fit.coefficients
        #: Every point lies on the line.
        self.is_perfect = float(np.abs(self._fit.residuals).max()) <= _ROUNDING * float(np.abs(points.y).max())
        own = self._of_rows(self._fit, "rows") if points.clusters is None else self._of_clusters(points.clusters)
        #: Accounts of the uncertainty, of which each estimate takes the widest. Empty if the data can give none.
        self.errors: list[Errors] = [own] if own else []
        self.drift: SweepDrift | None = None
        self.has_poor_fit = False

    def _design(self, x: Floats) -> Floats:
        return np.column_stack([np.ones(len(x)), x - self.centre])

    def _of_rows(self, fit: LeastSquares, unit: Unit) -> Errors | None:
        covariance = fit.classical_covariance() if self.is_classical else fit.hc3_covariance()
        return None if covariance is None else Errors(covariance, fit.df, unit)

    def _of_clusters(self, clusters: Integers, unit: Unit = "clusters") -> Errors | None:
        covariance, count = self._fit.cluster_covariance(clusters), int(clusters.max()) + 1
        # Clusters that each hold one setting spend a degree of freedom on the slope too.
        any_x = np.empty(count)
        any_x[clusters] = self.points.x
        df = count - (2 if (any_x[clusters] == self.points.x).all() else 1)
        return None if covariance is None or df < 1 else Errors(covariance, df, unit)

    def allow_for_misfit(self) -> None:
        """Where the settings' means surely miss the line, more replicates add nothing, so the means are the units."""
        if self.p_lack_of_fit is None or self.p_lack_of_fit >= POOR_FIT or not self.errors:
            return
        settings = self.points.settings
        fit = LeastSquares(self._design(settings.x), settings.means)
        of_means = self._of_rows(fit, "settings")
        # What a cluster's settings share does not show in the means.
        of_clusters = [one for one in self.errors if one.unit == "clusters"]
        self.coefficients, self.has_poor_fit = fit.coefficients, True
        self.errors = [of_means, *of_clusters] if of_means else []

    def found_drift(self) -> SweepDrift | None:
        if self.points.clusters is not None or self.is_perfect or not self.errors:
            return None
        return drift_of(self.points.x, self._fit.residuals, self.points.settings.codes)

    def allow_for_drift(self) -> None:
        """Stretches of the rows are jackknifed as clusters.

        A bend sets stretches apart too, so they may widen no more than a random walk of the noise's own steps would.
        """
        points = self.points
        self.drift = drift = self.found_drift()
        if drift is None:
            return
        of_batches = self._of_clusters(np.argsort(drift.order) * drift.batches // len(points.x), "batches")
        if of_batches is None:
            self.errors = []
        else:
            self.errors.append(min(of_batches, self._of_walk(drift), key=lambda one: one.reach(SLOPE)))

    def _of_walk(self, drift: SweepDrift) -> Errors:
        design = self._design(self.points.x[drift.order])
        weights = design / np.square(design).sum(axis=0)
        # A step moves every later row.
        reaches = np.cumsum(weights[::-1], axis=0)
        return Errors(drift.step * reaches.T @ reaches, self._fit.df, "walk")

    @property
    def p_curvature(self) -> float:
        """That a parabola fits no better, which needs no replicates."""
        x = self.points.x
        if len(self.points.settings.x) < 3 or self.is_perfect:
            return 1.0
        bend = LeastSquares(self._design(x), np.square(x - self.centre)).residuals
        return _p_explains(float(bend @ self._fit.residuals) ** 2 / float(bend @ bend), self._fit)

    @property
    def p_equal_spreads(self) -> float:
        """That the squared residuals have no trend (Breusch and Pagan 1979, as studentised by Koenker 1981)."""
        squares = np.square(self._fit.residuals / (np.abs(self._fit.residuals).max() or 1.0))
        if self.is_perfect or np.ptp(squares) <= _ROUNDING:
            return 1.0
        return float(special.chdtrc(1, len(squares) * np.corrcoef(self.points.x, squares)[0, 1] ** 2))

    @property
    def p_no_far_point(self) -> float:
        """The test of the largest studentised residual, with Bonferroni's bound. Zero if one point sets the slope."""
        fit = self._fit
        if self.is_perfect or fit.df < 2:
            return 1.0
        if fit.row_influences() is None:
            return 0.0
        explained = float((np.square(fit.residuals) / (1 - fit.leverages)).max())
        return min(len(fit.residuals) * _p_explains(explained, fit), 1.0)

    @cached_property
    def p_lack_of_fit(self) -> float | None:
        """The F test of the line against a mean for each setting. It needs replicates, and three settings."""
        y, settings = self.points.y, self.points.settings
        between, within = len(settings.x) - 2, len(y) - len(settings.x)
        if not between or not self.points.has_replicates or self.is_perfect:
            return None
        pure = float(np.square(y - settings.means[settings.codes]).sum())
        misfit = max(self._fit.residual_squares - pure, 0.0)
        if not pure:
            return 0.0
        return float(special.fdtrc(between, within, misfit / between / (pure / within)))

    @property
    def slope(self) -> float:
        """Without rounding error, so that exact counts meet a limit of 1 or 2."""
        slope, reach = float(self.coefficients[1]), float(np.ptp(self.points.x))
        is_flat = abs(slope) * reach <= _ROUNDING * float(np.abs(self.points.y).max())
        return 0.0 if is_flat else float(f"{slope:.12g}")

    @property
    def residual_variance(self) -> float:
        return self._fit.residual_variance

    @property
    def r_squared(self) -> float | None:
        y = self.points.y
        misses = y - self._design(self.points.x) @ self.coefficients
        return 1 - float(misses @ misses) / float(np.square(y - y.mean()).sum()) if np.ptp(y) else None

    def at(self, x: float) -> Floats:
        """The contrast that gives the line's height there."""
        return np.array([1.0, x - self.centre])

    def height(self, x: float) -> float:
        return float(self.coefficients[0]) + self.slope * (x - self.centre)

    def widest(self, contrast: Floats) -> Errors | None:
        return max(self.errors, key=lambda one: one.reach(contrast), default=None)

    def pivot(self, value: float, contrast: Floats, errors: Errors) -> Pivot:
        se = 0.0 if self.is_perfect else math.sqrt(errors.variance(contrast))
        return Pivot(value, se, errors.df, self.points.count, STUDENT)


def _p_explains(explained: float, fit: LeastSquares) -> float:
    """The F test of one more coefficient, which would explain this much of the residual sum of squares."""
    left, df = fit.residual_squares - explained, fit.df - 1
    if df < 1:
        return 1.0
    return float(special.fdtrc(1, df, explained / (left / df))) if left > 0 else 0.0
