"""Split plots and repeated measures: each plot, such as a subject or a batch, has a value at one or more settings.

The factors that never change within a plot put the plots into families. An effect's error comes from how that same
effect varies among a family's plots, so each term has its own error, as in a repeated-measures analysis of variance.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import linalg, special

from howsure.models.factorial.fit import FactorialFit, Observations
from howsure.models.factorial.noise import SPREADS_DIFFER, SPREADS_SURELY_DIFFER, FactorialNoise, spreads_differ
from howsure.numerics.codes import renumbered
from howsure.numerics.series import Floats, Integers


def factors_between(units: Observations, settings: Integers) -> list[int]:
    """The positions of those that never change within a block."""
    example = np.zeros(int(units.blocks.max()) + 1, np.int64)
    example[units.blocks] = units.settings
    first = example[units.blocks]
    return [at for at, levels in enumerate(settings.T) if (levels[first] == levels[units.settings]).all()]


class PlotFamily:
    """Plots with the same levels of the factors between plots."""

    def __init__(self, units: Observations) -> None:
        columns, self.settings = renumbered(units.settings)
        rows, self.plots = renumbered(units.blocks)
        shape = len(self.plots), len(self.settings)
        cells = rows * len(self.settings) + columns
        counts = np.bincount(cells, minlength=math.prod(shape)).reshape(shape)
        totals = np.bincount(cells, units.values, math.prod(shape)).reshape(shape)
        self.has = counts > 0
        #: A row for each plot, with zero at a setting that it lacks.
        self._means = totals / np.maximum(counts, 1)
        self.whole_plots = int(self.has.all(axis=1).sum())

    def completed(self) -> tuple[Floats, Floats]:
        """The plots' values, and the move that each gives to the settings' means.

        A missing value is the plot's level plus the setting's effect, as the intrablock analysis finds them.
        """
        has, count = self.has, len(self.plots)
        if has.all():
            return self._means, (self._means - self._means.mean(axis=0)) / count
        shares = has / has.sum(axis=1, keepdims=True)
        inverse = linalg.pinvh(np.diag(has.sum(axis=0)) - has.T @ shares, rtol=1e-10)
        plain = (shares * self._means).sum(axis=1)
        effects = inverse @ (has * (self._means - plain[:, None])).sum(axis=0)
        levels = plain - shares @ effects
        fitted = levels[:, None] + effects
        of_effects = (has * (self._means - fitted)) @ inverse
        of_level = (levels - levels.mean()) / count - of_effects @ shares.mean(axis=0)
        return np.where(has, self._means, fitted), of_effects + of_level[:, None]


class Pool(NamedTuple):
    """Families that are taken to vary alike."""

    families: list[PlotFamily]
    #: Of one plot's values.
    covariance: Floats
    df: int


class Plots(NamedTuple):
    #: A value for each plot at each of its family's settings, all in one block.
    units: Observations
    pools: list[Pool]
    #: For each setting, the plots that were measured at it.
    counts: Integers
    #: The families were pooled only because the book does.
    hides_unequal_spreads: bool


def plots_of(units: Observations, settings: Integers, is_classical: bool) -> Plots | None:
    """The blocks are the plots. None where too few of them have all their family's settings."""
    between = factors_between(units, settings)
    codes = np.unique(settings[:, between], axis=0, return_inverse=True)[1].ravel()[units.settings]
    families = [PlotFamily(Observations(*(part[codes == code] for part in units))) for code in range(codes.max() + 1)]
    within = np.delete(settings, between, axis=1)
    have_same_settings = all(np.array_equal(within[one.settings], within[families[0].settings]) for one in families)
    are_alike = have_same_settings and all(one.has.all() for one in families)
    has_lone_plot = min(one.whole_plots for one in families) < 2
    if max(one.whole_plots for one in families) < 2 or (has_lone_plot and not are_alike):
        return None
    if 2 * sum(one.whole_plots for one in families) < sum(len(one.plots) for one in families):
        return None
    values, moves = zip(*(one.completed() for one in families), strict=True)
    pools = list(map(_own_pool, families, moves))
    hides_unequal_spreads = is_classical and have_same_settings and _surely_vary_unlike(pools)
    if (have_same_settings and is_classical) or (are_alike and (has_lone_plot or _vary_alike(pools))):
        df = sum(pool.df for pool in pools)
        pools = [Pool(families, np.sum([pool.covariance * pool.df for pool in pools], axis=0) / df, df)]
    own = np.concatenate([np.tile(one.settings, len(one.plots)) for one in families])
    counts = np.zeros(len(settings), np.int64)
    for one in families:
        counts[one.settings] = one.has.sum(axis=0)
    completed = Observations(np.concatenate(values, axis=None), own, np.zeros_like(own))
    return Plots(completed, pools, counts, hides_unequal_spreads)


def _own_pool(family: PlotFamily, moves: Floats) -> Pool:
    df = int(family.has.sum(axis=0).min()) - 1
    return Pool([family], moves.T @ moves * len(family.plots) * (df + 1) / max(df, 1), df)


def _vary_alike(pools: list[Pool]) -> bool:
    """As for settings, equal counts tolerate mild differences."""
    return len(pools) > 1 and len({pool.df for pool in pools}) == 1 and not _spreads_differ(pools, SPREADS_DIFFER)


def _surely_vary_unlike(pools: list[Pool]) -> bool:
    known = [pool for pool in pools if pool.df]
    return len(known) > 1 and _spreads_differ(known, SPREADS_SURELY_DIFFER)


def _spreads_differ(pools: list[Pool], level: float) -> bool:
    """In the plots' levels, or in what varies within them."""
    df = np.array([pool.df for pool in pools], dtype=float)
    levels = np.array([pool.covariance.mean() for pool in pools])
    rest = np.array([pool.covariance.diagonal().mean() for pool in pools]) - levels
    return spreads_differ(levels, df, level) or (len(pools[0].covariance) > 1 and spreads_differ(rest, df, level))


class PlotNoise(FactorialNoise):
    """Its F tests have the correction of Greenhouse and Geisser, or Box's where families keep their own spreads."""

    def __init__(self, fit: FactorialFit, pools: list[Pool]) -> None:
        super().__init__(fit)
        self._pools, self.covariance = pools, np.zeros_like(self.covariance)
        for pool in pools:
            for family in pool.families:
                self.covariance[np.ix_(family.settings, family.settings)] = len(family.plots) * pool.covariance
        # The totals are taken about the overall mean.
        centring = np.eye(len(fit.counts)) - fit.block_shares
        self.covariance = centring @ self.covariance @ centring.T

    @property
    def has_own_spreads(self) -> bool:
        return len(self._pools) > 1

    def can_judge(self, weights: Floats) -> bool:
        """Not where every plot shows the very same effect, which says nothing of how sure it is."""
        variance = float(np.trace(weights @ self.covariance @ weights.T))
        return variance > 1e-12 * float((weights**2 @ self.covariance.diagonal()).sum())

    def mean_square(self, weights: Floats) -> float:
        """Of the error of a term with these test weights."""
        if not self.can_judge(weights):
            return 0.0
        return float(np.trace(weights @ self.covariance @ weights.T)) / len(weights)

    def classical_df(self, weights: Floats) -> int:
        """Of that error, where all families are pooled: the pool's, for each way that the term varies within a plot."""
        (pool,) = self._pools
        centred = weights - weights @ self.fit.block_shares
        within_plots = np.concatenate([centred[:, one.settings] for one in pool.families])
        return pool.df * int(np.linalg.matrix_rank(within_plots, tol=1e-8 * np.abs(within_plots).max()))

    def classical_p_value(self, weights: Floats) -> float:
        """With no correction, as if the differences between any two settings varied alike."""
        mean_square = float(((weights @ self.fit.totals) ** 2).mean())
        return float(special.fdtrc(len(weights), self.classical_df(weights), mean_square / self.mean_square(weights)))

    def _df(self, weights: Floats) -> float:
        weights = weights - weights @ self.fit.block_shares
        # Satterthwaite's: the variance squared, over half the variance of its estimate.
        total = doubt = 0.0
        for pool in self._pools:
            parts = (len(one.plots) * weights[:, one.settings].T @ weights[:, one.settings] for one in pool.families)
            load = sum(parts) @ pool.covariance
            total += float(np.trace(load))
            doubt += float((load * load.T).sum()) / pool.df
        return total**2 / doubt if doubt > 0 else 1.0

    def _pair_df(self) -> Floats:
        df = np.zeros(len(self.fit.counts))
        for pool in self._pools:
            for family in pool.families:
                df[family.settings] = pool.df
        return np.asarray(np.minimum(df[:, None], df))


class Strata(NamedTuple):
    """What the settings leave unexplained in the rows, parted into the plots' own levels and the rest."""

    plot_squares: float
    plot_df: int
    residual_squares: float
    residual_df: int

    @staticmethod
    def of(without_plots: FactorialFit, with_plots: FactorialFit) -> "Strata":
        squares = max(without_plots.residual_squares - with_plots.residual_squares, 0.0)
        return Strata(squares, without_plots.df - with_plots.df, with_plots.residual_squares, with_plots.df)

    @property
    def p_value(self) -> float | None:
        """That the plots of a family do not differ."""
        if not (self.residual_squares and self.plot_df):
            return None
        ratio = self.plot_squares / self.plot_df / (self.residual_squares / self.residual_df)
        return float(special.fdtrc(self.plot_df, self.residual_df, ratio))
