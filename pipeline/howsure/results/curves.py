"""What a regression with `fit: none` says of its points: the shape of each curve, and who leads at each setting."""

from dataclasses import dataclass
from typing import Literal

from howsure.results.findings import Direction
from howsure.results.models import ModelTest

POINT = "point"
#: A `flat` curve has no sure change. An `uneven` one has, but neither between its ends nor in one turn.
Shape = Literal["rises", "falls", "peaks", "dips", "flat", "uneven", "unknown"]


@dataclass(frozen=True, kw_only=True)
class Curve(ModelTest):
    """One system's points in one group. It has no p-value."""

    statistic: str
    system: str
    against: str
    against_unit: str | None
    #: The positions of its points among the findings, smallest setting first.
    points: tuple[int, ...]
    #: `unknown` with fewer than two values.
    shape: Shape
    #: The setting of a peak or a dip, which the data cannot tell from the others from `earliest` to `latest`.
    at: float | None
    earliest: float | None
    latest: float | None
    #: False where the shape is only what was observed, since its points have no intervals.
    is_tested: bool


@dataclass(frozen=True, kw_only=True)
class Lead(ModelTest):
    """One setting at which two or more systems have a value. Its p-value is the largest of the first's tests."""

    statistic: str
    at: float
    first_is: Direction
    #: As they came out.
    order: tuple[str, ...]
    #: The first, and those that it does not surely beat.
    could_lead: tuple[str, ...]
