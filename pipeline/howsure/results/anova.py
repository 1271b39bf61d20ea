"""The table of a classical analysis of variance."""

from dataclasses import dataclass
from typing import Literal

from howsure.results.models import ModelTest

Source = Literal["term", "blocks", "error", "total"]


@dataclass(frozen=True, slots=True)
class AnovaRow:
    """A row with an F is tested against the next `error` row below it."""

    kind: Source
    name: str
    df: int
    sum_of_squares: float
    mean_square: float | None = None
    #: With `p_value`, which is never adjusted.
    f: float | None = None
    p_value: float | None = None


@dataclass(frozen=True, kw_only=True)
class OneWayAnova(ModelTest):
    """With `method: textbook`, of the means of an unpaired ranking."""

    anova: tuple[AnovaRow, ...]
