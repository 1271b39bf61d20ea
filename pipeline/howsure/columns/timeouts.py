"""Runs that did not finish. Under a measure's `timeout` they are not lost, and count as `penalty` times it.

That is the penalised average runtime of solver competitions, such as PAR-2. Leaving them out would reward the system
that gives up on the hard cases.
"""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howsure.columns.solver_status import GAVE_UP
from howsure.numerics.series import Floats
from howsure.read.arrays import Flags, flags
from howsure.spec import dimensions
from howsure.spec.keys import Measure
from howsure.spec.quantities import Mistake, parse_quantity
from howsure.spec.run import Run
from howsure.spec.study import Study

#: What people write in place of a time: a word, its initials, infinity, more than the limit, or -1.
_NO_TIME = rf"^\s*({GAVE_UP}|\+?inf(inity)?|∞|[>≥].*|-1)\s*$"


def in_own_unit(study: Study, measure: Measure) -> Measure:
    """The measure with its timeout as a bare number, once its unit is known."""
    if measure.timeout is None:
        return measure
    try:
        number, _ = measure.timeout.resolve(measure.unit, is_proportion=False)
    except Mistake as mistake:
        raise study.error("measure", mistake.cause, mistake.remedy) from None
    return measure.model_copy(update={"timeout": replace(measure.timeout, number=number, form="plain", unit=None)})


def with_that_of(run: Run, measure: Measure) -> Measure:
    """A `penalty` with no `timeout` of its own takes the run's."""
    if measure.timeout or not (measure.penalty and run.timeout):
        return measure
    return measure.model_copy(update={"timeout": parse_quantity(f"{run.timeout!r} s")})


def longest_in_seconds(measures: Iterable[Measure]) -> float | None:
    """Of the timeouts that are times. Before there is any data, a unit can come only from the spec."""
    limits = []
    for measure in measures:
        if limit := measure.timeout:
            unit = limit.unit or measure.unit or dimensions.possible_unit(measure.column or "")
            if factor := dimensions.conversion(unit or "", "s"):
                limits.append(limit.number * float(factor))
    return max(limits, default=None)


def says_unfinished(cell: str) -> bool:
    return re.match(_NO_TIME, cell, re.I) is not None


def marked_unfinished(cells: pa.Array) -> Flags:
    """The cells that hold no time, but say that the run did not finish."""
    if cells.type == pa.string():
        return flags(pc.match_substring_regex(cells, _NO_TIME, ignore_case=True))
    return np.asarray(np.isposinf(cells.to_numpy(zero_copy_only=False)))


def penalised(measure: Measure, times: Floats, is_unfinished: Flags) -> Floats:
    """A negative time is a code for none."""
    assert measure.timeout
    is_unfinished = is_unfinished | (times >= measure.timeout.number) | (times < 0)
    return np.where(is_unfinished, measure.penalty_factor * measure.timeout.number, times)
