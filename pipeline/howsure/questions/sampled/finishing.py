"""Under a timeout: how many runs each system finished, and in what times."""

import numpy as np

from howsure.caveats import TimedOut
from howsure.numerics.samples import Sample, Samples
from howsure.numerics.series import Floats
from howsure.results import Finishes
from howsure.spec.keys import Measure

#: A cactus plot cannot show more steps.
_MOST_STEPS = 400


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
