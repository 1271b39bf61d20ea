"""The uncertainty of a fit: one spread for all settings or one for each, and perhaps a drift besides."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from howsure.intervals.pivots import Pivot
from howsure.models.factorial.drift import Wander
from howsure.models.factorial.fit import FactorialFit
from howsure.numerics.reference import STUDENT
from howsure.numerics.series import Floats

#: A setting with less of the residual than this cannot show its own spread.
_FEWEST_DF = 0.4
#: With this many, a setting whose values are all equal is believed.
_AMPLE_DF = 10
#: Assuming one spread wrongly costs more than giving it up wrongly, so little evidence is asked for.
SPREADS_DIFFER = 0.1
#: A warning asks for more.
SPREADS_SURELY_DIFFER = 0.01


class Spreads(NamedTuple):
    variances: Floats
    df: Floats


def own_spreads(fit: FactorialFit) -> Spreads | None:
    """Each setting's (HC2, pooled within it), or None where one spread will do, or is all that the data can give.

    Equal counts make the classical tests tolerate mild differences. Unequal counts do not.
    """
    df = fit.setting_df()
    is_known = (df >= _FEWEST_DF) & (fit.counts > 1)
    if 2 * is_known.sum() < len(df) or is_known.sum() < 2:
        return None
    variances = np.bincount(fit.units.settings, fit.residuals**2) / np.maximum(df, _FEWEST_DF)
    if np.ptp(fit.counts) == 0 and not spreads_differ(variances[is_known], df[is_known]):
        return None
    # A lone value, or a few that were rounded to the same, may come from the noisiest setting of all.
    is_known &= (variances > fit.resolution**2) | (df >= _AMPLE_DF)
    if not is_known.any() or not variances[is_known].max():
        return None
    return Spreads(np.where(is_known, variances, variances[is_known].max()), np.maximum(df, 1.0))


def spreads_surely_differ(fit: FactorialFit) -> bool:
    """Surely enough for a warning. Unequal counts make a difference more harmful, so they need less evidence."""
    df = fit.setting_df()
    variances = np.bincount(fit.units.settings, fit.residuals**2) / np.maximum(df, _FEWEST_DF)
    is_known = (df >= _FEWEST_DF) & (fit.counts > 1) & ((variances > fit.resolution**2) | (df >= _AMPLE_DF))
    level = SPREADS_DIFFER / 2 if np.ptp(fit.counts) else SPREADS_SURELY_DIFFER
    return is_known.sum() > 1 and spreads_differ(variances[is_known], df[is_known], level)


def spreads_differ(variances: Floats, df: Floats, level: float = SPREADS_DIFFER) -> bool:
    """By Bartlett's (1937) test."""
    if not variances.min() > 0:
        return True
    statistic = df.sum() * math.log(np.average(variances, weights=df)) - df @ np.log(variances)
    correction = 1 + ((1 / df).sum() - 1 / df.sum()) / (3 * (len(df) - 1))
    return bool(special.chdtrc(len(df) - 1, max(statistic, 0.0) / correction) <= level)


class FactorialNoise:
    """The covariance of the settings' totals, which gives any weighted sum of them its error."""

    def __init__(self, fit: FactorialFit, spreads: Spreads | None = None, wander: Wander | None = None) -> None:
        self.fit, self.spreads, self.wander = fit, spreads, wander
        pooled = fit.residual_squares / max(fit.df, 1)
        self.covariance = fit.covariance(spreads.variances) if spreads else pooled * fit.information
        if wander:
            self.covariance = self.covariance + wander.covariance

    @property
    def has_own_spreads(self) -> bool:
        return self.spreads is not None

    def can_judge(self, weights: Floats) -> bool:
        return True

    def pivot(self, weights: Floats) -> Pivot:
        se = math.sqrt(max(float(weights @ self.covariance @ weights), 0.0))
        return Pivot(self.fit.estimate(weights), se, self._df(weights[None]), len(self.fit.residuals), STUDENT)

    def p_value(self, weights: Floats) -> float:
        """The F test, with Box's approximation where spreads differ (Brunner, Dette and Munk 1997)."""
        covariance = weights @ self.covariance @ weights.T
        expected = float(np.trace(covariance))
        if not expected > 0:
            return 0.0 if any(map(self.fit.estimate, weights)) else 1.0
        df = 1 / float(((covariance / expected) ** 2).sum())
        return float(special.fdtrc(df, self._df(weights), ((weights @ self.fit.totals) ** 2).sum() / expected))

    def _df(self, weights: Floats) -> float:
        """Satterthwaite's, where the settings have their own spreads."""
        most = float(self.wander.df if self.wander else self.fit.df) or math.inf
        if self.spreads is None:
            return most
        loads = self.fit.loads(weights)
        # A small setting whose spread came out low would otherwise claim degrees of freedom that it lacks.
        candidates = [parts / parts.sum() for parts in (loads * self.spreads.variances, loads) if parts.any()]
        return min(most, *(1 / float(shares**2 @ (1 / self.spreads.df)) for shares in candidates))

    def could_be_best(self, sign: int, alpha: float) -> list[bool]:
        """For each setting, that no other is surely higher (sign 1) or lower (-1).

        The truly best has k - 1 rivals, so testing each at alpha / (k - 1) keeps it with chance 1 - alpha.
        """
        fit = self.fit
        covariance = fit.fitting @ self.covariance @ fit.fitting.T
        own = np.diag(covariance)
        errors = np.sqrt(np.maximum(own[:, None] + own - 2 * covariance, 0.0))
        margins = -special.stdtrit(self._pair_df(), alpha / (len(own) - 1)) * errors
        leads = sign * (fit.fitted - fit.fitted[:, None])
        return [not is_beaten for is_beaten in (leads > margins + fit.resolution).any(axis=1)]

    def _pair_df(self) -> Floats:
        """Welch's, for the difference of each two settings."""
        most = self.wander.df if self.wander else max(self.fit.df, 1)
        if self.spreads is None:
            return np.array(float(most))
        # Scaled, and kept above zero, so that two constant settings do not give 0 / 0.
        parts = self.spreads.variances / self.spreads.variances.max() / self.fit.counts + 1e-100
        doubts = parts**2 / self.spreads.df
        return np.asarray(np.minimum((parts[:, None] + parts) ** 2 / (doubts[:, None] + doubts), most))
