"""The spread to assume between runs, where the data cannot show how another run would differ."""

import math
import re
from dataclasses import replace
from statistics import fmean

import numpy as np

from howsure.caveats import OneProcess, OneRecording, OneValue, RunsMayDiffer
from howsure.columns import names
from howsure.errors import Advice, Setting
from howsure.numerics.reference import z_critical
from howsure.numerics.samples import Samples
from howsure.results import Claim
from howsure.spec import dimensions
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
#: What a run uses up. A loss or an error is better lower too, but it is a score.
_COST = re.compile(r"(?<![a-z])(mem(ory)?|rss|energy|joules|watts|cycles)(?![a-z])", re.I)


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
    if spec.is_textbook:
        return None if isinstance(noted, OneValue) else RunsMayDiffer()
    if isinstance(noted, OneRecording):
        return _with_share(noted, USUAL_BETWEEN_RECORDINGS / math.sqrt(noted.recordings))
    if isinstance(noted, OneValue):
        return _with_share(noted, round(math.hypot(USUAL_BETWEEN_RUNS, _coarseness(case.samples)), 2))
    return _with_share(noted, USUAL_BETWEEN_RUNS)


def _coarseness(samples: Samples) -> float:
    """The error that a clock's ticks add to each value, as a share of it. 0.004 s against 0.005 s may be one tick.

    A tick is taken to be the last digit written. A time lies between two readings, so its error is a tick / sqrt(6).
    """
    values = [system.units.mean for system in samples.systems]
    decimals = max(len(np.format_float_positional(value, 12, fractional=False).partition(".")[2]) for value in values)
    return 10.0**-decimals / math.sqrt(6) * math.sqrt(fmean(value**-2 for value in values))


def refuse_if_useless(study: Study) -> None:
    if study.spec.between_runs and not any(map(_can_vary, study.spec.measure)):
        cause = "`between_runs` applies to neither proportions nor exact measures, and there is no other."
        raise study.error("between_runs", cause, Advice("Remove ", Setting(between_runs=None), "."))


def _can_vary(measure: Measure) -> bool:
    return not measure.exact and not measure.is_share


def _is_one_time_each(measure: Measure, case: Case) -> bool:
    """Times, speeds and costs vary by a share of their size. Nothing of the kind is known of a score."""
    samples = case.samples
    is_plain = measure.is_plain_mean and not measure.sigma and min(one.units.mean for one in samples.systems) > 0
    is_cost = dimensions.is_time_or_size(measure.unit) or _COST.search(measure.label) is not None
    # A lone value is no table of results, only a study that has hardly begun.
    is_in_a_table = samples.has_one_value_each and bool(samples.is_comparison or case.group)
    return is_in_a_table and is_plain and (is_cost or names.is_time_or_speed(measure.label, measure.unit))


def _with_share(caveat: OneProcess, share: float) -> OneProcess | None:
    return replace(caveat, between_runs=share) if share else None


def to_overturn(samples: Samples, claim: Claim, tail: float) -> float | None:
    """The spread between runs, as a share, from which chance could explain the gap to the claim's limit."""
    values = [system.units.mean for system in samples.systems]
    ends = [end for end in (claim.low, claim.high) if end is not None]
    if samples.is_comparison:
        ends = [values[0] * (1 + end) if claim.relative else values[0] + end for end in ends]
    if not ends or min(*values, *ends) <= 0:
        return None
    gap = min(abs(math.log(values[-1] / end)) for end in ends)
    return gap / z_critical(tail) / math.sqrt(len(values))
