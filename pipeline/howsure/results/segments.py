"""The test of whether an effect differs between segments."""

from dataclasses import dataclass
from typing import Literal

from howsure.results.models import ModelTest

#: The kind of a finding about one segment, and of the test across them.
SEGMENT, SEGMENTS = "segment", "segments"
Obstacle = Literal["withheld", "sequential", "overlapping", "too_few"]


@dataclass(frozen=True, kw_only=True)
class SegmentTest(ModelTest):
    """`p_value` is the larger of `p_absolute` and `p_relative`."""

    column: str
    #: The position of the overall finding. Those of its segments follow it.
    finding: int
    segments: int
    p_absolute: float | None
    p_relative: float | None
    #: Allowing for the study's other tests of segments. None where there is no test.
    differs: bool | None
    #: Why there is no test: a caveat withheld support, the data is sequential, clusters overlap or segments are too
    #: few.
    obstacle: Obstacle | None
    #: Segments with under 10 units in a system, or with no interval.
    left_out: tuple[str, ...]
    conclusion: str = ""
