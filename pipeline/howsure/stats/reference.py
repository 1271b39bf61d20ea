"""The distributions that a standardised statistic is compared with."""

import math
from abc import ABC, abstractmethod
from functools import lru_cache

from scipy import special


@lru_cache(maxsize=1024)
def z_critical(tail: float) -> float:
    return -float(special.ndtri(tail))


@lru_cache(maxsize=1024)
def t_critical(tail: float, df: float) -> float:
    return z_critical(tail) if df == math.inf else -float(special.stdtrit(df, tail))


def t_beyond(statistic: float, df: float) -> float:
    return float(special.ndtr(-statistic) if df == math.inf else special.stdtr(df, -statistic))


class Reference(ABC):
    """`tail` is the chance that one bound is wrong, and `n` the effective number of observations."""

    @abstractmethod
    def critical(self, tail: float, df: float, n: float) -> float: ...

    @abstractmethod
    def beyond(self, statistic: float, df: float, n: float) -> float:
        """The tail at which `statistic` is critical."""

    def degrees(self, df: float, n: float) -> float:
        """The degrees of freedom really used; infinite for z."""
        return df


class Student(Reference):
    def critical(self, tail: float, df: float, n: float) -> float:
        return t_critical(tail, self.degrees(df, n))

    def beyond(self, statistic: float, df: float, n: float) -> float:
        return t_beyond(statistic, self.degrees(df, n))


class Textbook(Student):
    def degrees(self, df: float, n: float) -> float:
        return math.inf if n >= 30 or df > 30 else df


class Anytime(Reference):
    """A boundary that the statistic crosses with chance `tail` at most, however often it is looked at.

    It is where the Bayes factor of the t statistic, with a N(0, 1/g) prior on the standardised effect, reaches
    1 / (2 tail). That factor is a martingale under the null, so Ville's inequality bounds the chance
    (Lai 1976; Wang and Ramdas 2025).
    """

    #: g. Smaller is tighter in the first twenty observations and wider after, and less safe on skewed data.
    PRIOR_WEIGHT = 10.0

    def critical(self, tail: float, df: float, n: float) -> float:
        shrink = self.PRIOR_WEIGHT / (self.PRIOR_WEIGHT + n)
        evidence = -math.log(shrink) - 2 * math.log(min(2 * tail, 1.0))
        if df == math.inf:
            return math.sqrt(evidence / (1 - shrink))
        used = -math.expm1(-evidence / (df + 1))
        return math.sqrt(df * used / (1 - used - shrink)) if 1 - used > shrink else math.inf

    def beyond(self, statistic: float, df: float, n: float) -> float:
        shrink = self.PRIOR_WEIGHT / (self.PRIOR_WEIGHT + n)
        square = min(abs(statistic), 1e100) ** 2
        if df == math.inf:
            fit = square * (1 - shrink)
        else:
            fit = (df + 1) * (math.log1p(square / df) - math.log1p(shrink * square / df))
        half = math.exp(-max(math.log(shrink) + fit, 0.0) / 2) / 2
        return half if statistic > 0 else 1 - half


STUDENT, TEXTBOOK, ANYTIME = Student(), Textbook(), Anytime()
