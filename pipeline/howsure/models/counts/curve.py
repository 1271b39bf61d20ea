"""A chi-square curve fitted to the exact moments of Pearson's statistic (Haldane 1937), for small counts."""

from typing import NamedTuple

from scipy import special

from howsure.numerics.series import Floats

#: Short of these, the statistic is too lumpy or too skewed for a curve.
_FEWEST_LABELS, _LEAST_EXPECTED, _LEAST_DF = 25, 1.0, 10
#: Further out than this, the curve's tail can be too short.
_LEAST_ALPHA = 4e-5
#: Three moments alone leave the far tail too short. The skew that small counts add is taken this many times over.
_CAUTION = 3


class PearsonMoments(NamedTuple):
    mean: float
    variance: float
    third: float


def moments_of(n: int, shares: Floats) -> PearsonMoments:
    k, inverses, squares = len(shares), float((1 / shares).sum()), float((1 / shares**2).sum())
    variance = 2 * (k - 1) + (inverses - k**2 - 2 * k + 2) / n
    third = 8 * (k - 1) + (22 * inverses - 18 * k**2 - 36 * k + 32) / n
    third += (squares - (3 * k + 22) * inverses + 2 * k**3 + 18 * k**2 + 28 * k - 24) / n**2
    return PearsonMoments(k - 1, variance, third)


def curve_holds(n: int, shares: Floats, alpha: float) -> bool:
    """Whether a test by the curve keeps to its error rate."""
    if len(shares) < _FEWEST_LABELS or n * shares.min() < _LEAST_EXPECTED or alpha < _LEAST_ALPHA:
        return False
    return CorrectedChiSquare(n, shares).df >= _LEAST_DF


class CorrectedChiSquare:
    """A chi-square variable, scaled and shifted. Its small p-values err on the large side."""

    def __init__(self, n: int, shares: Floats) -> None:
        mean, variance, third = moments_of(n, shares)
        # That of a chi-square variable with this variance.
        plain_third = 4 * variance
        self._scale = 1 + _CAUTION * max(third / plain_third - 1, 0.0)
        self.df = variance / (2 * self._scale**2)
        # Under equal shares the statistic moves in steps, and a p-value includes the step that it is on.
        half_step = 1 / (n * float(shares.min()))
        self._start = mean - self._scale * self.df + half_step

    def p_value(self, statistic: float) -> float:
        return float(special.chdtrc(self.df, max(statistic - self._start, 0.0) / self._scale))
