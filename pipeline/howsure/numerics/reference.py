"""The distributions that a standardised statistic is compared with."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Anytime(Reference):
    """A boundary that the statistic crosses with chance `tail` at most, however often it is looked at.

    It is where the Bayes factor of the t statistic, with a N(0, 1/g) prior on the standardised effect, reaches
    1 / (2 tail): 20 for a two-sided 95% interval, and 10 for a one-sided 95% bound. That factor is a martingale
    under the null (Wang and Ramdas 2023), so Ville's inequality bounds the chance, for any g that the data did not
    choose.

    The Gaussian prior is theirs, in place of Lai's flat one. Their result is for one normal series. Using the boundary
    for two samples, ratios and score statistics is our approximation, which `benchmarks/sequential.py` simulates.
    """

    #: The least g. Smaller is tighter in the first twenty observations and wider after, and less safe on skewed data.
    PRIOR_WEIGHT = 10.0
    #: At ten times g, the boundary is within 1% of the closest that it comes to z, for tails from 5% down to 0.1%.
    COUNT_PER_WEIGHT = 10

    #: The count at which the study is planned to end.
    tuned_to: int | None = None

    def prior_weight(self, least: float = PRIOR_WEIGHT) -> float:
        return max((self.tuned_to or 0) / self.COUNT_PER_WEIGHT, least)

    def _shrink(self, n: float) -> float:
        weight = self.prior_weight()
        return weight / (weight + n)

    def critical(self, tail: float, df: float, n: float) -> float:
        shrink = self._shrink(n)
        evidence = -math.log(shrink) - 2 * math.log(min(2 * tail, 1.0))
        if df == math.inf:
            return math.sqrt(evidence / (1 - shrink))
        used = -math.expm1(-evidence / (df + 1))
        return math.sqrt(df * used / (1 - used - shrink)) if 1 - used > shrink else math.inf

    def beyond(self, statistic: float, df: float, n: float) -> float:
        shrink = self._shrink(n)
        square = min(abs(statistic), 1e100) ** 2
        if df == math.inf:
            fit = square * (1 - shrink)
        else:
            fit = (df + 1) * (math.log1p(square / df) - math.log1p(shrink * square / df))
        half = math.exp(-max(math.log(shrink) + fit, 0.0) / 2) / 2
        return half if statistic > 0 else 1 - half


STUDENT, TEXTBOOK, ANYTIME = Student(), Textbook(), Anytime()
