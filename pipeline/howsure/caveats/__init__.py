"""What a reader should know beside a finding: that rows were lost, that the values drift, that the split looks broken.

A **caveat** is made where it is found, by a reader, a method or a question, and rides in the finding. Each kind is one
class, and the class is all that there is to know about it:

- its docstring says what it means, and its fields are the `details` in the JSON;
- its `weight` is what it does to the verdict, and `gate_reason` is why it stops a gate;
- its `summary` and `remedy` fit any finding, and its `sentence` may add one finding's numbers and names.

A **fault** is a caveat that keeps the interval from being taken at its word. It must say `because` of what, and the
conclusion, the plan and the gate then give that cause instead of blaming noise.

Caveats sit low in the layers so that any code can make one. A sentence therefore gets number formats and nouns from a
`Wording`, which the report supplies.

To add a caveat, write its class in the file of its theme and name it here. `reference.py` lists them for the docs.
"""

from howsure.caveats.adjustments import (
    Adjusted,
    CapDoubt,
    CapHides,
    Capped,
    CovariateDiffers,
    FinishesFewer,
    NotAdjusted,
    TimedOut,
)
from howsure.caveats.base import Caveat, Fault, Standing, Weight, gravest_fault, heaviest_first
from howsure.caveats.counts import LostLabels, NoSharedPeriod, Overdispersed, SplitChanges, Streaks, Untestable
from howsure.caveats.factorial import (
    Aliased,
    BackToBack,
    EmptyCells,
    Multiplies,
    NoReplicates,
    RepeatsAveraged,
    Wanders,
)
from howsure.caveats.gathering import (
    DroppedLoad,
    InBoth,
    LikeEmpty,
    LooksClustered,
    LooksPaired,
    NoSuccesses,
    NoTime,
    OneProcess,
    OneRecording,
    OneTestRun,
    OneValue,
    PooledIterations,
    SampleRatio,
    SummariesDiffer,
    WorseThanChance,
)
from howsure.caveats.history import DOUBTS, Gradual, Undone
from howsure.caveats.precision import (
    BaselineNearZero,
    Dependent,
    DependentBaseline,
    FixedBaseline,
    NotDefined,
    NoVariation,
    OneConstant,
    Ties,
    TooFew,
)
from howsure.caveats.regression import Bends, Extrapolated, MayNotCross, PoorFit, StopsShort, TwoSettings, ZerosLeftOut
from howsure.caveats.rows import (
    Absent,
    Commented,
    FailedRuns,
    LeftOut,
    LostRows,
    Missing,
    OnlyWarmup,
    SummaryRow,
    Unmatched,
)
from howsure.caveats.shape import Drift, LikelyWorse, Outliers, Skewed, TypicalDiffers
from howsure.caveats.textbook import (
    BrokenAssumption,
    FarPoint,
    NotIndependent,
    NotStraight,
    RunsMayDiffer,
    SmallCounts,
    UnequalSpreads,
)

__all__ = [
    "DOUBTS",
    "Absent",
    "Adjusted",
    "Aliased",
    "BackToBack",
    "BaselineNearZero",
    "Bends",
    "BrokenAssumption",
    "CapDoubt",
    "CapHides",
    "Capped",
    "Caveat",
    "Commented",
    "CovariateDiffers",
    "Dependent",
    "DependentBaseline",
    "Drift",
    "DroppedLoad",
    "EmptyCells",
    "Extrapolated",
    "FailedRuns",
    "FarPoint",
    "Fault",
    "FinishesFewer",
    "FixedBaseline",
    "Gradual",
    "InBoth",
    "LeftOut",
    "LikeEmpty",
    "LikelyWorse",
    "LooksClustered",
    "LooksPaired",
    "LostLabels",
    "LostRows",
    "MayNotCross",
    "Missing",
    "Multiplies",
    "NoReplicates",
    "NoSharedPeriod",
    "NoSuccesses",
    "NoTime",
    "NoVariation",
    "NotAdjusted",
    "NotDefined",
    "NotIndependent",
    "NotStraight",
    "OneConstant",
    "OneProcess",
    "OneRecording",
    "OneTestRun",
    "OneValue",
    "OnlyWarmup",
    "Outliers",
    "Overdispersed",
    "PooledIterations",
    "PoorFit",
    "RepeatsAveraged",
    "RunsMayDiffer",
    "SampleRatio",
    "Skewed",
    "SmallCounts",
    "SplitChanges",
    "Standing",
    "StopsShort",
    "Streaks",
    "SummariesDiffer",
    "SummaryRow",
    "Ties",
    "TimedOut",
    "TooFew",
    "TwoSettings",
    "TypicalDiffers",
    "Undone",
    "UnequalSpreads",
    "Unmatched",
    "Untestable",
    "Wanders",
    "Weight",
    "WorseThanChance",
    "ZerosLeftOut",
    "gravest_fault",
    "heaviest_first",
]
