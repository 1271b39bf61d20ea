"""Under a timeout: how many runs each system finished, and in what times."""

from collections.abc import Sequence

import numpy as np

from howsure.caveats import TimedOut
from howsure.errors import quoted
from howsure.numerics.samples import Sample, Samples
from howsure.numerics.series import Floats
from howsure.results import Finishes
from howsure.spec.keys import Measure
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


def timed_out(measure: Measure, samples: Samples) -> list[TimedOut]:
    if not measure.timeout or samples.is_assumed:
        return []
    limit = measure.timeout.number
    counts = [{"name": one.name, "finished": len(_finished(one, limit)), "total": one.rows} for one in samples.systems]
    return [TimedOut(limit=limit, penalty=measure.penalty_factor, systems=counts)]


def finishes(sample: Sample, limit: float) -> Finishes:
    times = np.sort(_finished(sample, limit))
    counts = np.unique(np.linspace(1, len(times), min(len(times), _MOST_STEPS)).round().astype(int))
    return Finishes(counts.tolist(), times[counts - 1].tolist())


def _finished(sample: Sample, limit: float) -> Floats:
    return sample.values[sample.values < limit] if sample.columns else np.zeros(0)
