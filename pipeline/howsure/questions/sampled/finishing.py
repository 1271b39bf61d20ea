"""Under a timeout: how many runs each system finished, and in what times."""

import math
from collections.abc import Sequence

import numpy as np

from howsure.caveats import Caveat, FinishesFewer, TimedOut
from howsure.errors import quoted
from howsure.intervals.unseen_timeouts import could_reach
from howsure.numerics.losses import Loss
from howsure.numerics.samples import Sample, Samples
from howsure.numerics.series import Floats
from howsure.questions.losses import lost_more
from howsure.results import Claim, Finishes
from howsure.spec.keys import Measure, Spec
from howsure.spec.study import Study
from howsure.units.cases import Case

#: A cactus plot cannot show more steps.
_MOST_STEPS = 400


def refuse_if_none_finished(study: Study, cases: Sequence[Case]) -> None:
    """That is far likelier a wrong column or unit than a result. `run` may have only just begun."""
    for at, measure in enumerate(study.spec.measure):
        samples = [one for case in cases if case.measure == at for one in case.samples.systems if one.columns]
        limit = None if study.spec.run else measure.timeout
        if limit and samples and not any(len(_finished(one, limit.number)) for one in samples):
            cause = f"no run has a {quoted(measure.label)} under the timeout of {limit}."
            raise study.error(("measure", at), cause, "Check that the column is filled in, and the limit's unit.")


def caveats(measure: Measure, samples: Samples, claim: Claim | None) -> list[Caveat]:
    if not measure.timeout or samples.is_assumed:
        return []
    limit = measure.timeout.number
    finished = [len(_finished(one, limit)) for one in samples.systems]
    counts = [
        {"name": one.name, "finished": count, "total": one.rows}
        for one, count in zip(samples.systems, finished, strict=True)
    ]
    note = TimedOut(limit=limit, penalty=measure.penalty_factor, systems=counts)
    if not samples.is_comparison or claim is None or claim.high is None or claim.excludes_point:
        return [note]
    # As with lost rows: a median would not notice, and a mean's interval may be too wide to.
    baseline, candidate = (
        Loss(one.rows - count, one.rows) for one, count in zip(samples.systems, finished, strict=True)
    )
    return [note, FinishesFewer()] if lost_more(candidate, baseline) else [note]


def may_lack_timeouts(spec: Spec, measure: Measure, samples: Samples) -> bool:
    """Whether its interval must allow for some that the sample missed."""
    limit, is_plain = measure.timeout, measure.is_plain_mean and not spec.cluster_by and spec.method is None
    if not (limit and is_plain and all(one.columns for one in samples.systems)):
        return False
    return any(could_reach(one, limit.number) for one in samples.systems)


def within_bounds(measure: Measure, end: float) -> float:
    """No score is below zero or above the penalty."""
    if not measure.timeout or not math.isfinite(end):
        return end
    return min(max(end, 0.0), measure.penalty_factor * measure.timeout.number)


def finishes(sample: Sample, limit: float) -> Finishes:
    times = np.sort(_finished(sample, limit))
    counts = np.unique(np.linspace(1, len(times), min(len(times), _MOST_STEPS)).round().astype(int))
    return Finishes(counts.tolist(), times[counts - 1].tolist())


def _finished(sample: Sample, limit: float) -> Floats:
    return sample.values[sample.values < limit] if sample.columns else np.zeros(0)
