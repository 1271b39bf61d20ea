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
