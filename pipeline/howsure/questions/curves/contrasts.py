"""Whether one point is surely above another, by the method that a comparison of the two would use."""

import math
from collections.abc import Sequence
from dataclasses import replace

from howsure.caveats import OneProcess
from howsure.columns import names
from howsure.numerics.samples import Samples
from howsure.questions import sampled
from howsure.questions.sampled.finding import Draft
from howsure.results import Direction
from howsure.spec.keys import Measure
from howsure.units.cases import Case, Measurements


class Contrasts:
    def __init__(self, measurements: Measurements) -> None:
        self.spec = measurements.study.spec
        bare = tuple(one.model_copy(update={"hypothesis": None, "accuracy": None}) for one in self.spec.measure)
        study = measurements.study.changed(design="unpaired", hypothesis=None, accuracy=None, measure=bare)
        self._measurements = replace(measurements, study=study)
        self._last_digits = [_last_digit(measurements.cases, measure) for measure in range(len(bare))]

    def p_values(self, pairs: Sequence[Case]) -> list[float | None]:
        """Of no difference: two-sided, and unadjusted. None where the pair has no interval."""
        drafts = sampled.drafts(replace(self._measurements, cases=list(pairs))) if pairs else []
        return list(map(self._p_value, drafts))

    def between_settings(self, one: Case, other: Case) -> float | None:
        """Of two points of one curve. A tool that ran in one process may still have moved between them."""
        assumed = tuple(caveat for caveat in one.caveats if isinstance(caveat, OneProcess))
        samples = Samples((*one.samples.systems, *other.samples.systems))
        return self.p_values([Case(one.measure, one.group, samples, assumed)])[0]

    def _p_value(self, draft: Draft) -> float | None:
        if not draft.method.has_interval:
            return None
        # A clock that counts whole milliseconds gives 2 and 3 for times that are all but equal.
        is_rounding = abs(draft.method.effect.value) < 1.5 * self._last_digits[draft.case.measure]
        return 1.0 if is_rounding and draft.rests_on_assumed_spread else draft.smaller_p()


def first_is(measure: Measure) -> Direction:
    """Which end a report speaks of. A guess does no harm, since it says "lowest" or "highest", and never "best"."""
    return measure.better or names.likely_direction(measure.label, measure.unit) or "lower"


def _last_digit(cases: Sequence[Case], measure: int) -> float:
    """The step that a measure's single values were rounded to, such as 0.01; zero if they show none."""
    samples = (one for case in cases if case.measure == measure for one in case.samples.systems)
    values = {one.units.mean for one in samples if one.rows == 1 and math.isfinite(one.units.mean)}
    return next((10.0**-places for places in range(10) if all(round(value, places) == value for value in values)), 0.0)
