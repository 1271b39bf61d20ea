"""One label's share of all that were counted."""

import math
from functools import lru_cache

from howsure.intervals.binomial import ClopperPearson
from howsure.intervals.method import Method
from howsure.numerics.reference import z_critical

_MOST_PLANNED = 1e13
_MOST_STEPS = 30


class LabelShare(Method):
    name, formula = "Clopper-Pearson", "the exact binomial interval of this label against all the others"

    def __init__(self, share: float, n: float) -> None:
        self.effect, self.level = ClopperPearson(share, n), share

    def relative(self, tail: float) -> None:
        return None


@lru_cache(maxsize=4096)
def count_for(half_width: float, share: float, tail: float, design_effect: float) -> int | None:
    """The count at which the interval of such a share is this narrow. None if no study could be so large."""
    if half_width < 1 / _MOST_PLANNED:
        return None
    # The z formula, with a correction for continuity.
    n = (z_critical(tail) / half_width) ** 2 * share * (1 - share) + 1 / half_width
    if n > _MOST_PLANNED:
        return None
    for _ in range(_MOST_STEPS):
        # A width falls as 1/√n at the slowest and 1/n at the fastest, so a power between the two converges.
        step = n * (ClopperPearson(share, n).half_width(tail) / half_width) ** 1.8 - n
        n += step
        if abs(step) < max(0.1, 1e-5 * n):
            break
    return math.ceil(n * design_effect)
