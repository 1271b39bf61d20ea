"""Whether independent estimates share one true value: Welch's (1951) test, which is Cochran's Q for known errors."""

from collections.abc import Sequence
from typing import NamedTuple

from scipy import special


class Estimate(NamedTuple):
    value: float
    variance: float
    #: Of the variance; infinite where it is known.
    df: float


def p_of_one_value(estimates: Sequence[Estimate]) -> float:
    """For two or more estimates, each with a positive variance."""
    count, precision = len(estimates), sum(1 / one.variance for one in estimates)
    pooled = sum(one.value / one.variance for one in estimates) / precision
    q = sum((one.value - pooled) ** 2 / one.variance for one in estimates)
    # How much the weights themselves are in doubt.
    doubt = sum((1 - 1 / one.variance / precision) ** 2 / one.df for one in estimates) / (count**2 - 1)
    if not doubt:
        return float(special.chdtrc(count - 1, q))
    return float(special.fdtrc(count - 1, 1 / (3 * doubt), q / (count - 1) / (1 + 2 * (count - 2) * doubt)))
