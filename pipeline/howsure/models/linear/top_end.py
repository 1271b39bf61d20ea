"""The slope among the largest settings, which one line through them all can hide."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from howsure.intervals.pivots import Pivot
from howsure.models.linear.line import SLOPE, Line, Points
from howsure.numerics.reference import STUDENT

#: A few points take their noise from this many settings before them.
_LENDERS = 8
#: With fewer degrees of freedom, a top end's own errors can be too wide to show even a plain jump.
_ENOUGH_DF = 4


class TopEnd(NamedTuple):
    #: Its smallest setting.
    start: float
    #: By its own noise, by that of the settings before it, or by each.
    slopes: list[Pivot]


def top_ends(points: Points) -> list[TopEnd]:
    """The upper half of the settings, the upper half of those, and so on down to the last two."""
    found = (_top_end(points, count) for count in _halvings(len(points.settings.x)))
    return [one for one in found if one]


def _halvings(count: int) -> Iterator[int]:
    while count > 2:
        count = math.ceil(count / 2)
        yield count


def _top_end(points: Points, count: int) -> TopEnd | None:
    x = points.settings.x
    line = Line(points.between(x[-count], x[-1]))
    errors = line.widest(SLOPE)
    slopes = [line.pivot(line.slope, SLOPE, errors)] if errors else []
    if (errors is None or errors.df < _ENOUGH_DF) and (borrowed := _with_borrowed_noise(points, line)):
        slopes.append(borrowed)
    return TopEnd(float(x[-count]), slopes) if slopes else None


def _with_borrowed_noise(points: Points, top: Line) -> Pivot | None:
    """A few points show little noise of their own, yet a jump at the last one must not go unseen."""
    x = points.settings.x
    lenders = x[:-1][-_LENDERS:]
    before = Line(points.between(lenders[0], lenders[-1]))
    df = len(before.points.x) - 2
    if df < 1:
        return None
    variance = 0.0 if before.is_perfect else before.residual_variance
    squares_of_x = top.points.x.var() * len(top.points.x)
    return Pivot(top.slope, math.sqrt(variance / squares_of_x), df, df + 2, STUDENT)
