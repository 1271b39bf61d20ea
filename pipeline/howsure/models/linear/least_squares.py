"""Least squares on any design matrix, with classical, HC3 and cluster-robust covariances."""

import math
from functools import cached_property

import numpy as np

from howsure.numerics.series import Floats, Integers

#: A unit with less than this much of its own variation left in its residual decides a coefficient alone.
_LEAST_SLACK = 1e-10


class LeastSquares:
    """The design's columns must be independent. `weights` are inverse variances, up to a common factor.

    A covariance that the data cannot give is None.
    """

    def __init__(self, design: Floats, values: Floats, weights: Floats | None = None) -> None:
        if weights is not None:
            roots = np.sqrt(weights)
            design, values = design * roots[:, None], values * roots
        self._basis, triangle = np.linalg.qr(design)
        #: From coordinates in the orthonormal basis to coefficients.
        self._to_coefficients = np.linalg.inv(triangle)
        coordinates = self._basis.T @ values
        self.coefficients: Floats = self._to_coefficients @ coordinates
        #: Each times the root of its weight.
        self.residuals: Floats = values - self._basis @ coordinates
        self.residual_squares = float(self.residuals @ self.residuals)
        self.df = design.shape[0] - design.shape[1]

    @cached_property
    def leverages(self) -> Floats:
        return np.asarray(np.einsum("ij,ij->i", self._basis, self._basis))

    @property
    def residual_variance(self) -> float:
        return self.residual_squares / self.df if self.df else math.nan

    def classical_covariance(self) -> Floats | None:
        return self.residual_variance * self._to_coefficients @ self._to_coefficients.T if self.df else None

    def hc3_covariance(self) -> Floats | None:
        """For rows with unequal spreads (MacKinnon and White 1985)."""
        return _squared(self.row_influences())

    def cluster_covariance(self, clusters: Integers) -> Floats | None:
        """The jackknife over clusters, CR3 (Bell and McCaffrey 2002). With a row in each cluster it is HC3."""
        return _squared(self.cluster_influences(clusters))

    def row_influences(self) -> Floats | None:
        """How much each row moves each coefficient: the fit with the row, less the fit without it."""
        slack = 1 - self.leverages
        if slack.min() < _LEAST_SLACK:
            return None
        return np.asarray((self._basis * (self.residuals / slack)[:, None]) @ self._to_coefficients.T)

    def cluster_influences(self, clusters: Integers) -> Floats | None:
        """The same for each cluster. `clusters` numbers each row's from 0."""

        def sums(columns: Floats, factor: Floats) -> Floats:
            return np.stack([np.bincount(clusters, column * factor) for column in columns.T], axis=-1)

        basis = self._basis
        slack = np.eye(basis.shape[1]) - np.stack([sums(basis, column) for column in basis.T], axis=-1)
        if np.linalg.eigvalsh(slack).min() < _LEAST_SLACK:
            return None
        moves = np.linalg.solve(slack, sums(basis, self.residuals)[..., None])[..., 0]
        return np.asarray(moves @ self._to_coefficients.T)


def _squared(influences: Floats | None) -> Floats | None:
    return None if influences is None else influences.T @ influences
