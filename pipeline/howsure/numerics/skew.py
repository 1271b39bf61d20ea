"""Evidence of a long tail. A sample that happens to lack its tail has a low mean and a low spread at once."""

import math
from typing import NamedTuple

from howsure.numerics.series import Series

FEWEST_VALUES = 8


class Tail(NamedTuple):
    #: The skewness to allow for; negative for a long lower tail.
    skewness: float = 0.0
    #: How surely the sample itself shows it, from -1 to 1 with the same sign.
    evidence: float = 0.0
    #: The data is looked at again and again, which finds the moments when it lacks its tail.
    is_watched: bool = False

    def weight(self, n: float) -> float:
        """The w of the widened critical value t + w t².

        That is only the quadratic term of Hall's (1992) transformation, where w is skewness / (3 √n). We drop his other
        terms and use twice his weight, because a sample that misses the tail understates its skew.
        """
        factor = 2 / 3
        if self.is_watched:
            # Repeated looks need more weight at first, and less later. Simulation chose these numbers.
            factor = 0.25 + 25 / max(n, 10)
        return factor * self.skewness / math.sqrt(n)


NO_TAIL = Tail()


def _ramp(value: float, start: float, end: float) -> float:
    """From 0 to 1, so that an interval does not jump when one value is added."""
    return 0.0 if value <= start else min((value - start) / (end - start), 1.0)


def standard_scores(series: Series) -> float:
    """The skewness over its standard error in normal data."""
    n = series.n
    return series.skewness / math.sqrt(6 * (n - 2) / ((n + 1) * (n + 3))) if n >= FEWEST_VALUES else 0.0


def tail_of(series: Series, from_spread: float = 0.0) -> Tail:
    """From skewness beyond chance at about 1%, or from a spread that only a long tail explains.

    `from_spread`, from 0 to 1, is the weight of the second, which holds only for values that are never negative.
    """
    if series.n < FEWEST_VALUES or series.is_constant():
        return NO_TAIL
    score = standard_scores(series)
    evidence = math.copysign(_ramp(abs(score), 2.6, 3.2), score)
    skewness = series.skewness * abs(evidence)
    if from_spread and series.mean > 0 and evidence >= 0:
        # A lognormal's skewness is over three times its coefficient of variation.
        variation = series.sd / series.mean
        skewness += from_spread * max(3 * variation * _ramp(variation, 0.5, 0.75) - skewness, 0.0)
    return Tail(skewness, evidence)
