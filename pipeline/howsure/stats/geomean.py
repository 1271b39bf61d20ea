"""The geometric mean of a fixed set of ratios, with the interval that their measurement noise gives it."""

import math
from collections.abc import Sequence

from howsure.stats.method import satterthwaite
from howsure.stats.reference import t_critical


def geometric_mean_change(
    changes: Sequence[float], log_variances: Sequence[tuple[float, float] | None], tail: float
) -> tuple[float, float | None, float | None]:
    """The value and its bounds, as relative changes. One group of unknown noise leaves the whole unbounded."""
    centre = math.fsum(map(math.log1p, changes)) / len(changes)
    known = [part for part in log_variances if part is not None]
    if len(known) < len(changes):
        return math.expm1(centre), None, None
    se = math.sqrt(sum(variance for variance, _ in known)) / len(changes)
    half_width = t_critical(tail, satterthwaite(*known)) * se if se else 0.0
    return math.expm1(centre), math.expm1(centre - half_width), math.expm1(min(centre + half_width, 700))
