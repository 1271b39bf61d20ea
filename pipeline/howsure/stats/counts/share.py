"""One label's share of all that were counted."""

import math

from howsure.stats.methods.binomial import ClopperPearson
from howsure.stats.methods.method import Method
from howsure.stats.roots import find_root

_MOST_PLANNED = 1e15


class LabelShare(Method):
    name, formula = "Clopper-Pearson", "the exact binomial interval of this label against all the others"

    def __init__(self, share: float, n: float) -> None:
        self.effect, self.level = ClopperPearson(share, n), share

    def relative(self, tail: float) -> None:
        return None


def count_for(half_width: float, share: float, tail: float, design_effect: float) -> int | None:
    """The count at which the interval of such a share is this narrow. None if no study could be so large."""

    def excess(log_n: float) -> float:
        return ClopperPearson(share, math.exp(log_n) / design_effect).half_width(tail) - half_width

    most = math.log(_MOST_PLANNED)
    if excess(0.0) <= 0:
        return 1
    return math.ceil(math.exp(find_root(excess, 0.0, most))) if excess(most) < 0 else None
