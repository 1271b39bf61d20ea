"""The spread to assume between runs, where the data cannot show how another run would differ."""

import math
from dataclasses import replace

from howsure.caveats import OneProcess, OneRecording, OneValue
from howsure.columns import names
from howsure.errors import Advice, Setting
from howsure.spec.keys import Measure, Spec
from howsure.spec.study import Study
from howsure.units.cases import Case

#: Between the processes of unchanged code in public JMH data, this keeps false alarms under 5%.
USUAL_BETWEEN_RUNS = 0.05
#: Between public pyperf recordings of one commit, this keeps them under 2%.
USUAL_BETWEEN_RECORDINGS = 0.015
#: A few benchmarks of any real suite stray farther than the usual spread allows. A margin absorbs that, but a test
#: against no change has none, so it assumes this many times the spread.
STRAYING = 2


def assumption(spec: Spec, measure: Measure, case: Case) -> OneProcess | None:
    """Why a spread is assumed, and its size as a share of each system's value. None where none is."""
    if not _can_vary(measure):
        return None
    noted = next((caveat for caveat in case.caveats if isinstance(caveat, OneProcess)), None)
    if _is_one_time_each(measure, case):
        noted = OneValue()
    if spec.between_runs is not None:
        return _with_share(noted or OneProcess(), spec.between_runs)
    if noted is None or case.samples.differences is not None:
        return None
    if isinstance(noted, OneRecording):
        return _with_share(noted, USUAL_BETWEEN_RECORDINGS / math.sqrt(noted.recordings))
    return _with_share(noted, USUAL_BETWEEN_RUNS)


def refuse_if_useless(study: Study) -> None:
    if study.spec.between_runs and not any(map(_can_vary, study.spec.measure)):
        cause = "`between_runs` applies to neither proportions nor exact measures, and there is no other."
        raise study.error("between_runs", cause, Advice("Remove ", Setting(between_runs=None), "."))


def _can_vary(measure: Measure) -> bool:
    return not measure.exact and not measure.is_share


def _is_one_time_each(measure: Measure, case: Case) -> bool:
    """Times and speeds vary by a share of their size. Nothing of the kind is known of a score."""
    samples = case.samples
    is_one_each = len(samples.analysed) == 2 and all(system.rows == 1 for system in samples.systems)
    is_plain_mean = measure.is_plain_mean and not measure.sigma and not samples.is_assumed
    return is_one_each and is_plain_mean and samples.lowest > 0 and names.is_time_or_speed(measure.label, measure.unit)


def _with_share(caveat: OneProcess, share: float) -> OneProcess | None:
    return replace(caveat, between_runs=share) if share else None
