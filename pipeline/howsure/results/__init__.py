"""Frozen result types. Their fields are the result JSON. Types that only one question gives have their own module."""

from howsure.results.analysis import RESULT_FORMAT, Analysis
from howsure.results.findings import (
    WITH_BASELINE,
    Bounds,
    Claim,
    Direction,
    Effect,
    Evidence,
    Finding,
    FindingId,
    Geomean,
    Plan,
    Relative,
    Step,
    System,
    Trace,
    Variance,
    Verdict,
    finite,
)

__all__ = [
    "RESULT_FORMAT",
    "WITH_BASELINE",
    "Analysis",
    "Bounds",
    "Claim",
    "Direction",
    "Effect",
    "Evidence",
    "Finding",
    "FindingId",
    "Geomean",
    "Plan",
    "Relative",
    "Step",
    "System",
    "Trace",
    "Variance",
    "Verdict",
    "finite",
]
