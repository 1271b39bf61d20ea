"""Times that cannot be told from an empty method's. They are what is left of a subtraction, so no ratio means much."""

from howsure.caveats import LikeEmpty
from howsure.spec import dimensions
from howsure.spec.keys import Measure
from howsure.units.cases import Case


def like_empty(case: Case, measure: Measure) -> LikeEmpty | None:
    """The reader notes a benchmark in one file. This says whether that holds of this measure, over all the files."""
    factor = dimensions.conversion("ns", measure.unit or "") if LikeEmpty() in case.caveats else None
    if factor is None or not case.samples.count:
        return None
    resolution, means = LikeEmpty.resolution_ns * float(factor), [one.units.mean for one in case.samples.systems]
    if min(means) >= resolution:
        return None
    change = means[-1] - means[0]
    return LikeEmpty(is_slower=change > resolution, is_faster=change < -resolution)
