"""What a question needs of the data. The stages below the question go by this, and never by a design's name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from howsure.spec.models import Measure


@dataclass(frozen=True)
class Needs:
    #: The rows belong to several named systems.
    has_systems: bool
    #: The systems of a case are matched up, unit by unit.
    is_paired: bool
    #: From the systems' names, baseline first: those that each case is about.
    cases: Callable[[Sequence[str]], list[tuple[str, ...]]]
    #: Whether a measure's method needs every value, and not only their moments.
    keeps_rows: Callable[[Measure], bool]

    def is_outcome(self, measure: Measure) -> bool:
        """Whether each value must be a success or a failure."""
        return measure.family == "proportion"

    def needs_raw_values(self, measure: Measure) -> bool:
        """Whether a tool's averages of the values would answer another question."""
        return measure.family == "percentile"

    def settled(self, measure: Measure, is_binary: bool) -> Measure:
        """The measure with its statistic, once it is known whether its values are successes and failures."""
        return measure.model_copy(update={"statistic": measure.statistic or ("proportion" if is_binary else "mean")})
