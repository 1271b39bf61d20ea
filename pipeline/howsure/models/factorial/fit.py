"""Least squares on the totals of each setting, with the blocks absorbed, so that rows and blocks are cheap.

Every estimate is a weighted sum of the settings' totals, each taken about its blocks' means. This is the intrablock
analysis of an incomplete block design; with no blocks there is one.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from howsure.models.factorial.terms import Design, Term
from howsure.numerics.series import Floats, Integers

#: Differences below this share of the largest value are rounding errors.
_ROUNDING = 1e-12


class Observations(NamedTuple):
    """The independent observations, in file order. Settings and blocks are numbered from 0, with no gaps."""

    values: Floats
    settings: Integers
    blocks: Integers

    def unblocked(self) -> "Observations":
        return self._replace(blocks=np.zeros_like(self.blocks))

    def averaged(self, codes: Integers) -> "Observations":
        """One for each code. All that share a code must share their setting and block."""
        _, firsts, own = np.unique(codes, return_index=True, return_inverse=True)
        means, order = np.bincount(own, self.values) / np.bincount(own), np.argsort(firsts)
        return Observations(means[order], self.settings[firsts[order]], self.blocks[firsts[order]])


class FactorialFit:
    """`settings` has a row of levels for each setting, and `order` is the most factors in an interaction."""

    def __init__(self, units: Observations, settings: Integers, order: int) -> None:
        self.units, self.mean = units, float(units.values.mean())
        self.resolution = _ROUNDING * float(np.abs(units.values).max())
        shape = len(settings), int(units.blocks.max()) + 1
        #: How many units each setting has in each block.
        self.incidence = np.bincount(units.settings * shape[1] + units.blocks, minlength=shape[0] * shape[1])
        self.incidence = self.incidence.reshape(shape)
        self.counts, self._block_sizes = self.incidence.sum(axis=1), self.incidence.sum(axis=0)
        self.block_shares = self.incidence / self._block_sizes
        #: The covariance of the totals if each unit has a variance of 1. What the blocks absorb is taken off.
        self.information = np.diag(self.counts) - self.block_shares @ self.incidence.T
        self.design = Design(settings, self.information, order)
        columns = self.design.columns
        self._gram = columns.T @ self.information @ columns

        centred = units.values - self.mean
        within = self._within_blocks(centred)
        self.total_squares = float(centred @ centred)
        self.block_squares = max(self.total_squares - float(within @ within), 0.0)
        self.totals = np.bincount(units.settings, within)
        #: The weights that give each coefficient.
        self._coefficients = np.linalg.solve(self._gram, columns.T)
        #: The weights that give each setting's fitted value, up to a constant.
        self.fitting = columns @ self._coefficients
        self.residuals = within - self._within_blocks((self.fitting @ self.totals)[units.settings])
        self.df = len(centred) - shape[1] - columns.shape[1]
        self.residual_squares = float(self.residuals @ self.residuals)
        if not self.df or np.abs(self.residuals).max() <= self.resolution:
            self.residual_squares = 0.0

    def _within_blocks(self, values: Floats) -> Floats:
        return np.asarray(values - (np.bincount(self.units.blocks, values) / self._block_sizes)[self.units.blocks])

    @cached_property
    def fitted(self) -> Floats:
        """Each setting's value in an average block."""
        return self._levelled(self.fitting @ self.totals)

    def _levelled(self, values: Floats) -> Floats:
        """Moved by a constant, so that their mean over the units is the overall mean."""
        return np.asarray(self.mean + values - np.average(values, weights=self.counts))

    def estimate(self, weights: Floats) -> float:
        value = float(weights @ self.totals)
        return value if abs(value) > self.resolution else 0.0

    def loads(self, weights: Floats) -> Floats:
        """How much of the variance of these estimates, a row each, comes from a unit variance in each setting."""
        in_blocks = weights @ self.block_shares
        own = self.counts * weights**2 - 2 * weights * (in_blocks @ self.incidence.T)
        return np.asarray(np.maximum(own.sum(axis=0) + self.incidence @ (in_blocks**2).sum(axis=0), 0.0))

    def covariance(self, variances: Floats) -> Floats:
        """Of the totals, given the variance of a unit in each setting."""
        shares, spread = self.block_shares, self.incidence * variances[:, None]
        crossed = spread @ shares.T
        own = np.diag(self.counts * variances)
        return np.asarray(own - crossed - crossed.T + (shares * spread.sum(axis=0)) @ shares.T)

    def setting_df(self) -> Floats:
        """Each setting's part of the residual degrees of freedom: its units less their leverages."""
        leverages = self.block_shares.sum(axis=1) + self.loads(self.test_weights(None))
        return np.asarray(np.maximum(self.counts - leverages, 0.0))

    def test_weights(self, term: Term | None) -> Floats:
        """Uncorrelated estimates whose squares add up to a term's type II sum of squares, or to the whole model's."""
        design = self.design
        own = design.kept[term] if term else design.positions(list(design.kept))
        others = design.positions([other for other in design.kept if term and not set(term) <= set(other)])
        overlap = np.linalg.solve(self._gram[np.ix_(others, others)], self._gram[np.ix_(others, own)])
        adjusted = design.columns[:, own] - design.columns[:, others] @ overlap
        return np.asarray(np.linalg.solve(np.linalg.cholesky(adjusted.T @ self.information @ adjusted), adjusted.T))

    def mean_weights(self, term: Term) -> Floats:
        """For each setting, those of the mean at its levels of this term, over the other factors' levels alike.

        Empty cells leave that undefined, so interactions of more factors than the term's are then taken as absent.
        """
        parts = [other for other in self.design.kept if set(other) <= set(term)]
        own = self.design.positions(parts)
        return np.asarray(self.design.columns[:, own] @ self._coefficients_for(term)[own])

    def effect_weights(self, term: Term) -> Floats:
        """For a term of two-level factors: the mean where its column is +1, less that where it is -1."""
        return np.asarray(2 * self._coefficients_for(term)[self.design.kept[term][0]])

    def means(self, term: Term) -> Floats:
        """The values that `mean_weights` give, in the measure's own terms."""
        weights = self._coefficients_for(term)
        fitted = self.design.columns[:, : len(weights)] @ (weights @ self.totals)
        # Weights give values only up to a constant.
        constant = (self._levelled(fitted) - fitted)[0]
        return np.asarray(self.mean_weights(term) @ self.totals + constant)

    def _coefficients_for(self, term: Term) -> Floats:
        if self.design.is_whole:
            return np.asarray(self._coefficients)
        count = sum(len(own) for other, own in self.design.kept.items() if len(other) <= len(term))
        return np.asarray(np.linalg.solve(self._gram[:count, :count], self.design.columns.T[:count]))
