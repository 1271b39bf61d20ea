"""Benchmarks of unlike size are ranked by ratios. In a plain mean, the largest would decide alone."""

import numpy as np

from howsure.results import Analysis, Finding
from howsure.spec.keys import Measure, Spec
from howsure.spec.study import Study
from howsure.statistics import GEOMEAN

#: The keys are of unlike size when, for every system, the top tenth starts at this many times where the bottom one
#: ends.
_UNLIKE = 10


def by_ratios(study: Study, by_means: Analysis) -> tuple[Study, list[str]] | None:
    """The study with geometric means where its measures need them, and that in words. None if none does."""
    spec = study.spec
    # Sampled users or questions stand for others like them, whose total is what counts.
    if spec.design != "paired" or by_means.sampled or spec.run or spec.method or getattr(spec, "folds", None):
        return None
    labels = list(dict.fromkeys(finding.measure for finding in by_means.findings))
    if len(labels) != len(_measures(spec)):
        return None
    measures, said = [], []
    for measure, label in zip(_measures(spec), labels, strict=True):
        if _is_open(measure) and _are_unlike([one for one in by_means.findings if one.measure == label]):
            measure = measure.model_copy(update={"statistic": GEOMEAN.name})
            said.append(
                f"statistic: geomean (the rows' {label} differs widely, and in a mean the largest would decide)"
            )
        measures.append(measure)
    return (study.changed(measure=tuple(measures)), said) if said else None


def _measures(spec: Spec) -> tuple[Measure, ...]:
    return spec.measure or (Measure(),)


def _is_open(measure: Measure) -> bool:
    """Nothing in the spec asks for a mean."""
    asking = (measure.statistic, measure.sigma, measure.exact, measure.combine, measure.timeout)
    return measure.is_plain_mean and not any(asking)


def _are_unlike(pairs: list[Finding]) -> bool:
    if not all(pair.evidence.is_positive for pair in pairs):
        return False
    groups: dict[tuple[str, ...], list[bool]] = {}
    for pair in pairs:
        for trace in pair.evidence.systems:
            low, high = np.quantile(trace.values, [0.1, 0.9])
            groups.setdefault(tuple(pair.group.values()), []).append(high > _UNLIKE * low)
    return any(map(all, groups.values()))
