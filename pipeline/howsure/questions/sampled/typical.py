"""Whether the typical value refutes a claim that the mean leaves open. One spike can widen a mean without limit."""

from statistics import fmean, median

from howsure import verdict
from howsure.caveats import Caveat, TypicalDiffers
from howsure.numerics.samples import VALUE, Sample, Samples
from howsure.numerics.series import Series
from howsure.questions.sampled.methods import Chooser
from howsure.results import Claim, finite


def typical_caveat(chooser: Chooser, samples: Samples, claim: Claim, tail: float) -> Caveat | None:
    """From the values that a series keeps: all of them up to 1,024, and an even sample of a longer one."""
    systems = tuple(
        Sample(one.name, one.units, one.rows, columns={VALUE: one.units.thinned})
        for one in samples.systems
        if isinstance(one.units, Series)
    )
    if len(systems) < len(samples.systems) or claim.excludes_point or chooser.folds:
        return None
    if samples.differences is None and _plainly_meets(claim, systems):
        return None
    by_rank = chooser.by_rank
    kept = Samples(systems, samples.differences)
    shift = by_rank.choose(kept, by_rank.dependences(kept))
    judged, scale = shift.effect, 1.0
    if claim.relative and (relative := shift.relative(tail)):
        judged = relative
    elif claim.relative:
        # A zero among the values has no logarithm.
        scale = shift.level
    if not scale > 0:
        return None
    low, high = (bound / scale for bound in judged.bounds(tail))
    if verdict.judge(claim, low, high) != "refuted":
        return None
    return TypicalDiffers(shift=judged.value / scale, low=finite(low), high=finite(high))


def _plainly_meets(claim: Claim, systems: tuple[Sample, ...]) -> bool:
    """By both mean and median. Ranks would not then find it surely broken, so an unchanged suite is spared the work."""
    values = [system.values.tolist() for system in systems]
    return all(_meets(claim, list(map(centre, values))) for centre in (fmean, median))


def _meets(claim: Claim, centres: list[float]) -> bool:
    effect = centres[-1] - centres[0] if len(centres) == 2 else centres[0]
    if claim.relative and not centres[0] > 0:
        return False
    judged = effect / centres[0] if claim.relative else effect
    return verdict.judge(claim, judged, judged) == "supported"
