"""The test of whether an effect differs between segments."""

from dataclasses import dataclass
from typing import Literal

from howsure.results.models import ModelTest

#: The kind of a finding about one segment, and of the test across them.
SEGMENT, SEGMENTS = "segment", "segments"
Obstacle = Literal["withheld", "sequential", "overlapping", "too_few"]


@dataclass(frozen=True, kw_only=True)
class SegmentTest(ModelTest):
    """`p_value` is the larger of the two below, since one effect can be the same amount or the same percentage."""

    column: str
    #: The position of the overall finding. Those of its segments follow it.
    finding: int
    segments: int
    p_absolute: float | None
    p_relative: float | None
    #: Allowing for the study's other tests of segments. None where there is no test.
    differs: bool | None
    #: Why there is no test.
    obstacle: Obstacle | None
    #: The segments that are too small to be in the test.
    left_out: tuple[str, ...]
    conclusion: str = ""
