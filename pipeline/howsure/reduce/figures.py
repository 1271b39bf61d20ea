"""Samples from a spec's `summary` or `assume`, where there are no rows."""

import math

from howsure.reduce.cases import Case, Measurements
from howsure.spec.models import UNNAMED, Figures, Measure
from howsure.spec.study import Study
from howsure.spec.units import split_header
from howsure.stats.samples import Sample, Samples
from howsure.stats.series import Moments

#: Guesses have no count. Any will do, since a plan sets its own.
_PLACEHOLDER_COUNT = 1000


def from_figures(study: Study) -> Measurements:
    spec = study.spec
    systems = spec.summary or spec.assume
    statistic = "proportion" if next(iter(systems.values())).is_proportion else "mean"
    measures = [m.model_copy(update={"statistic": m.statistic or statistic}) for m in spec.measure or [Measure()]]
    if statistic == "mean" and measures[0].column and not measures[0].unit:
        measures[0] = measures[0].model_copy(update={"unit": split_header(measures[0].column)[1]})
    if not spec.measure and statistic == "proportion":
        measures[0] = measures[0].model_copy(update={"name": "success"})
    is_assumed = not spec.summary
    if spec.design == "single":
        ((name, figures),) = systems.items()
        all_samples = [Samples((_sample(name or measures[0].label, figures),), None, is_assumed)]
    elif UNNAMED in systems:
        names = spec.baseline or "baseline", spec.candidate[0] if spec.candidate else "candidate"
        if spec.run and not spec.candidate:
            names = names[0], next(name for name in spec.run.commands if name != names[0])
        all_samples = [_pairs(names, systems[UNNAMED], is_assumed)]
    else:
        baseline = spec.baseline or next(iter(systems))
        candidates = spec.candidate or [name for name in systems if name != baseline]
        all_samples = [_two(baseline, name, systems, spec.design == "paired", is_assumed) for name in candidates]
    cases = [Case(0, {}, samples) for samples in all_samples]
    return Measurements(study.changed(measure=tuple(measures[:1])), cases, "assumptions" if is_assumed else "summary")


def _of_share(name: str, n: int, share: float) -> Sample:
    return Sample(name, Moments(n, share, n * share * (1 - share)), n)


def _sample(name: str, figures: Figures) -> Sample:
    n = figures.n or _PLACEHOLDER_COUNT
    if figures.is_proportion:
        return _of_share(name, n, (figures.successes or 0) / n if figures.proportion is None else figures.proportion)
    mean = math.nan if figures.mean is None else figures.mean
    return Sample(name, Moments(n, mean, math.nan if figures.sd is None else figures.sd**2 * (n - 1)), n)


def _two(baseline: str, candidate: str, systems: dict[str, Figures], is_paired: bool, is_assumed: bool) -> Samples:
    samples = _sample(baseline, systems[baseline]), _sample(candidate, systems[candidate])
    if not is_paired:
        return Samples(samples, None, is_assumed)
    # Two proportions say nothing of how often the systems agree. Independence is the cautious guess.
    before, after = (sample.units.mean for sample in samples)
    return _table(
        (baseline, candidate), _PLACEHOLDER_COUNT, before * after, before * (1 - after), (1 - before) * after, True
    )


def _pairs(names: tuple[str, str], figures: Figures, is_assumed: bool) -> Samples:
    if figures.is_proportion:
        cells = [cell or 0.0 for cell in (figures.both, figures.baseline_only, figures.candidate_only, figures.neither)]
        total = sum(cells)
        n = _PLACEHOLDER_COUNT if is_assumed else round(total)
        return _table(names, n, cells[0] / total, cells[1] / total, cells[2] / total, is_assumed)
    differences = _sample("difference", figures)
    n, base = differences.rows, math.nan if figures.baseline_mean is None else figures.baseline_mean
    means = base, base + differences.units.mean
    systems = tuple(Sample(name, Moments(n, mean, math.nan), n) for name, mean in zip(names, means, strict=True))
    return Samples(systems, differences, is_assumed)


def _table(names: tuple[str, str], n: int, both: float, lost: float, gained: float, is_assumed: bool) -> Samples:
    differences = Sample("difference", Moments(n, gained - lost, n * (lost + gained - (gained - lost) ** 2)), n)
    return Samples(
        (_of_share(names[0], n, both + lost), _of_share(names[1], n, both + gained)), differences, is_assumed
    )
