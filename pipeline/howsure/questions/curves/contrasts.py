"""Whether one point is surely above another, by the method that a comparison of the two would use."""

from collections.abc import Sequence
from dataclasses import replace

from howsure.caveats import OneProcess
from howsure.numerics.samples import Samples
from howsure.questions import sampled
from howsure.units.cases import Case, Measurements


def p_values(measurements: Measurements, pairs: Sequence[Case]) -> list[float | None]:
    """Of no difference: two-sided, and unadjusted. None where the pair has no interval."""
    study = measurements.study
    bare = tuple(one.model_copy(update={"hypothesis": None, "accuracy": None}) for one in study.spec.measure)
    compared = study.changed(design="unpaired", hypothesis=None, accuracy=None, measure=bare)
    drafts = sampled.drafts(replace(measurements, study=compared, cases=list(pairs))) if pairs else []
    return [draft.smaller_p() if draft.method.has_interval else None for draft in drafts]


def between_settings(one: Case, other: Case) -> Case:
    """Two points of one curve as a pair. A tool that ran in one process may still have moved between them."""
    assumed = tuple(caveat for caveat in one.caveats if isinstance(caveat, OneProcess))
    return Case(one.measure, one.group, Samples((*one.samples.systems, *other.samples.systems)), assumed)
