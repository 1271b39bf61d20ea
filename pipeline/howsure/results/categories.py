"""The test of all of a column's labels together."""

from dataclasses import dataclass

from howsure.results.findings import Verdict
from howsure.results.models import ModelTest


@dataclass(frozen=True, slots=True)
class Category:
    name: str
    count: int
    #: The share that it was expected to have.
    expected: float


@dataclass(frozen=True, slots=True)
class Precision:
    """With a count of `n`, every share's interval has this half-width or less."""

    half_width: float
    n: int | None


@dataclass(frozen=True, kw_only=True)
class GoodnessOfFit(ModelTest):
    statistic: float
    df: int
    n: int
    #: In the order of this group's findings.
    categories: tuple[Category, ...]
    #: Of the claim that the shares differ from those expected, allowing for the other groups.
    verdict: Verdict
    #: The farthest that any share's interval reaches from what was expected of it.
    could_miss: float
    #: False under `expected: equal`, which cannot know of a label that never came up.
    has_listed_labels: bool
    #: The counts that narrower intervals would take.
    precisions: tuple[Precision, ...]
