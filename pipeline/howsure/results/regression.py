"""The fitted lines of a regression."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from howsure.results.models import ModelTest


class Drawing(NamedTuple):
    """What a chart shows of one line, in the columns' own units."""

    #: The measurements, thinned evenly when there are many.
    x: Sequence[float]
    y: Sequence[float]
    #: The fitted value at any x, and its bounds there. They are infinite where there is no interval.
    band: Callable[[float], tuple[float, float, float]]


@dataclass(frozen=True, slots=True)
class Coefficient:
    #: `intercept` or `slope`.
    name: str
    value: float
    se: float
    #: With `high`, a two-sided interval at the confidence of the findings.
    low: float | None
    high: float | None


@dataclass(frozen=True, slots=True)
class NewValue:
    """Where a single new measurement at this setting would fall: the prediction interval."""

    at: float
    low: float | None
    high: float | None


@dataclass(frozen=True, kw_only=True)
class FittedLine(ModelTest):
    """One system's. Its p-value is that of a slope of zero."""

    system: str
    unit: str | None
    against: str
    against_unit: str | None
    fit: str
    #: Under `power`, this and the `slope` are of the natural logarithms. None with fewer than two settings.
    intercept: float | None = None
    slope: float | None = None
    r_squared: float | None = None
    #: How many values of `against` were measured, from `smallest` to `largest`.
    settings: int = 0
    smallest: float | None = None
    largest: float | None = None
    #: None without replicates.
    p_lack_of_fit: float | None = None
    #: With `method: textbook`.
    coefficients: tuple[Coefficient, ...] = ()
    #: With `method: textbook`, one for each value of `predict`.
    new_values: tuple[NewValue, ...] = ()
    drawing: Callable[[], Drawing] | None = field(default=None, repr=False, compare=False)
