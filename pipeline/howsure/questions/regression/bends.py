"""Whether the largest settings bear out a claim that the whole line may meet."""

from howsure import verdict
from howsure.caveats import Bends
from howsure.intervals.pivots import Pivot
from howsure.models.linear.top_end import top_ends
from howsure.questions.regression.fitting import Fit
from howsure.results import Claim, finite

#: A turn that has not yet taken the slope past the limit must be this sure.
_SURE_TURN = 0.01


def bend_of(fit: Fit, claim: Claim, alpha: float) -> Bends | None:
    """The top end with the strongest evidence against the claim, if any puts it in doubt."""
    if fit.curve is None or claim.excludes_point:
        return None
    ends, overall = top_ends(fit.series.points), fit.curve.line.slope
    tried = [(end.start, slope) for end in ends for slope in end.slopes]
    doubtful = [(start, slope) for start, slope in tried if _casts_doubt(slope, overall, claim, alpha, len(ends))]
    if not doubtful:
        return None
    start, slope = min(doubtful, key=lambda one: verdict.p_values(claim, one[1])[1] or 0.0)
    low, high = map(finite, slope.bounds(alpha / len(ends)))
    return Bends(start=fit.as_measured(start), slope=slope.value, low=low, high=high)


def _casts_doubt(slope: Pivot, overall: float, claim: Claim, alpha: float, looks: int) -> bool:
    """It surely breaks the claim, or has surely turned towards a limit that it cannot be shown to keep."""
    if verdict.judge(claim, *slope.bounds(alpha / looks)) == "refuted":
        return True
    low, high = slope.bounds(alpha)
    is_past = verdict.judge(claim, slope.value, slope.value) == "refuted"
    level = (alpha if is_past else min(alpha, _SURE_TURN)) / looks
    rises = claim.high is not None and high > claim.high and slope.p_above(overall) < level
    falls = claim.low is not None and low < claim.low and slope.p_below(overall) < level
    return rises or falls
