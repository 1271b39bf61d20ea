"""How two commits differ, from runs taken in pairs. A spike in a few runs hardly moves the answer."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from howsure.numerics.reference import t_critical

#: The value of each commit in one block.
Block = Mapping[int, float]
#: The older commit's value, and the newer one's.
Pair = tuple[float, float]

#: Pairs are judged only at these counts. Each look takes an equal part of the error rate, so that stopping at the
#: first clear one is safe (Bonferroni). One more part is for the look when the budget ends.
LOOKS = (6, 9, 13, 20, 30, 45, 70, 100, 150, 250, 400)
#: The share of the values that is left out at each end.
TRIMMED = 0.2


class TrimmedMean(NamedTuple):
    value: float
    low: float
    high: float

    def times(self, sign: int) -> "TrimmedMean":
        return self if sign > 0 else TrimmedMean(-self.value, -self.high, -self.low)


def pairs_of(blocks: Iterable[Block], older: int, newer: int) -> list[Pair]:
    return [(block[older], block[newer]) for block in blocks if older in block and newer in block]


def contrast(older: float, newer: float) -> float:
    """The difference as a share of the two values' mean. It is like the log of their ratio, but allows a zero."""
    mean_size = (abs(older) + abs(newer)) / 2
    return (newer - older) / mean_size if mean_size else 0.0


def as_relative(size: float) -> float:
    """The newer / older - 1 of a contrast between values that are not negative."""
    return math.inf if size >= 2 else max(2 * size / (2 - size), -1.0)


def compare(pairs: Sequence[Pair], alpha: float) -> TrimmedMean:
    """The typical contrast."""
    return trimmed_mean([contrast(*pair) for pair in pairs], alpha)


def trimmed_mean(values: Sequence[float], alpha: float) -> TrimmedMean:
    """With Tukey and McLaughlin's t interval, which misses with chance `alpha` over all the looks together."""
    count = len(values)
    cut = int(TRIMMED * count)
    ordered = np.sort(values)
    kept = ordered[cut : count - cut]
    mean = float(kept.mean())
    if count < LOOKS[0]:
        return TrimmedMean(mean, -math.inf, math.inf)
    if kept[0] == kept[-1]:
        return TrimmedMean(float(kept[0]), float(kept[0]), float(kept[0]))
    winsorized = np.clip(ordered, kept[0], kept[-1])
    standard_error = float(winsorized.std(ddof=1)) * math.sqrt(count) / len(kept)
    tail = alpha / 2 / (len(LOOKS) + 1)
    reach = t_critical(tail, len(kept) - 1) * standard_error
    return TrimmedMean(mean, mean - reach, mean + reach)
