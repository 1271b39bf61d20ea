"""The answer to a spec, as frozen data. The fields of these types are the result JSON.

An `Analysis` holds **findings**. A `Finding` is about one measure of one group: its systems, an `Effect` with its
interval, the `Claim` that was judged, a verdict, a `Plan` and any caveats. A test of a whole group, such as a
regression's fit, is a `ModelTest`. Types that only one question gives have their own module.

Questions make these, and reports read nothing else. Sentences such as `conclusion` are empty until `report/` fills them
in. A field with `compare=False` is only for the report, and is left out of the JSON.
"""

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
    Finishes,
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
    "Finishes",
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
