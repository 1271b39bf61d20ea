"""Intervals for one proportion. Counts may be fractions, as effective and forecast counts are."""

import math

from scipy import special

from howsure.intervals.method import Estimator
from howsure.numerics.reference import ANYTIME, Anytime
from howsure.numerics.roots import find_root
from howsure.results import Step


class ClopperPearson(Estimator):
    """The exact interval of Clopper and Pearson (1934)."""

    def __init__(self, share: float, n: float) -> None:
        self.value, self.se = share, math.sqrt(share * (1 - share) / n)
        self._successes, self._failures = share * n, n - share * n

    def bounds(self, tail: float) -> tuple[float, float]:
        wins, losses = self._successes, self._failures
        low = float(special.betaincinv(wins, losses + 1, tail)) if wins else 0.0
        high = float(special.betainccinv(wins + 1, losses, tail)) if losses else 1.0
        return low, high

    def working(self, tail: float, estimate: str) -> list[Step]:
        formula = (
            "the {tail} quantile of Beta({successes}, {failures} + 1) to "
            "the 1 − {tail} quantile of Beta({successes} + 1, {failures})"
        )
        numbers = {"tail": tail, "successes": self._successes, "failures": self._failures}
        return [Step("Interval", "", formula, numbers, self.bounds(tail))]

    def p_above(self, threshold: float) -> float:
        if not self._successes or not 0 <= threshold <= 1:
            return float(threshold >= 0)
        return float(special.betainc(self._successes, self._failures + 1, threshold))

    def p_below(self, threshold: float) -> float:
        if not self._failures or not 0 <= threshold <= 1:
            return float(threshold <= 1)
        return float(special.betaincc(self._successes + 1, self._failures, threshold))


class BetaMixture(Estimator):
    """An exact confidence sequence: the proportions whose beta-binomial Bayes factor has not reached 1 / tail.

    Each side has its own factor, with a beta prior centred on the proportion tested and cut off there
    (Robbins 1970; Howard, Ramdas, McAuliffe and Sekhon 2021).
    """

    #: The least, in trials. A planned size raises it as it does a mean's.
    PRIOR_WEIGHT = 30.0

    def __init__(self, share: float, n: float, anytime: Anytime = ANYTIME) -> None:
        self.value, self.se, self._n = share, math.sqrt(share * (1 - share) / n), n
        self._weight = anytime.prior_weight(self.PRIOR_WEIGHT)

    def _log_factor(self, share: float, tested: float) -> float:
        """The evidence, from an observed share, that the truth is above `tested`."""
        if tested <= 0:
            return math.inf if share > 0 or tested < 0 else 0.0
        if tested >= share:
            return 0.0
        wins, losses = share * self._n, (1 - share) * self._n
        prior = self._weight * tested, self._weight * (1 - tested)

        def log_mass(a: float, b: float) -> float:
            return float(special.betaln(a, b)) + math.log(max(float(special.betaincc(a, b, tested)), 1e-300))

        likelihood = wins * math.log(tested) + losses * math.log1p(-tested)
        return log_mass(prior[0] + wins, prior[1] + losses) - log_mass(*prior) - likelihood

    def _low(self, share: float, tail: float) -> float:
        return find_root(lambda tested: self._log_factor(share, tested) + math.log(tail), 0.0, share) if share else 0.0

    def bounds(self, tail: float) -> tuple[float, float]:
        return self._low(self.value, tail), 1 - self._low(1 - self.value, tail)

    def p_above(self, threshold: float) -> float:
        return math.exp(-max(self._log_factor(self.value, threshold), 0.0))

    def p_below(self, threshold: float) -> float:
        return math.exp(-max(self._log_factor(1 - self.value, 1 - threshold), 0.0)) if threshold <= 1 else 0.0
