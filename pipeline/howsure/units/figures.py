"""Samples from a spec's `summary` or `assume`, where there are no rows."""

import math

from howsure.columns import Needs
from howsure.numerics.samples import Sample, Samples
from howsure.numerics.series import Moments
from howsure.spec.dimensions import split_header
from howsure.spec.keys import UNNAMED, Figures, Measure, Spec
from howsure.spec.study import Study
from howsure.units.cases import Case, Measurements

#: Guesses have no count. Any will do, since a plan sets its own.
_PLACEHOLDER_COUNT = 1000


def from_figures(study: Study, needs: Needs) -> Measurements:
    spec = study.spec
    figures, is_assumed = spec.summary or spec.assume, not spec.summary
    measure = _measure(spec, needs, next(iter(figures.values())).is_proportion)
    if not needs.has_systems:
        figures = {name or measure.label: own for name, own in figures.items()}
    cases = [Case(0, {}, _samples(names, figures, needs, is_assumed)) for names in needs.cases(_systems(spec, figures))]
    return Measurements(study.changed(measure=(measure,)), cases, "assumptions" if is_assumed else "summary")


def _measure(spec: Spec, needs: Needs, is_binary: bool) -> Measure:
    measure = spec.measure[0] if spec.measure else Measure()
    if is_binary and not spec.measure:
        measure = Measure(name="success")
    elif not is_binary and measure.column and not measure.unit:
        measure = measure.model_copy(update={"unit": split_header(measure.column)[1]})
    return needs.settled(measure, is_binary)


def _systems(spec: Spec, figures: dict[str, Figures]) -> list[str]:
    """Baseline first. Figures about the pairs themselves name neither system."""
    if UNNAMED not in figures:
        baseline = spec.baseline or next(iter(figures))
        return [baseline, *(spec.candidate or [name for name in figures if name != baseline])]
    baseline = spec.baseline or "baseline"
    others = [name for name in spec.run.systems if name != baseline] if spec.run else ["candidate"]
    return [baseline, (spec.candidate or others)[0]]


def _samples(names: tuple[str, ...], figures: dict[str, Figures], needs: Needs, is_assumed: bool) -> Samples:
    if UNNAMED in figures:
        return _pairs(names, figures[UNNAMED], is_assumed)
    samples = tuple(_sample(name, figures[name]) for name in names)
    if not needs.is_paired:
        return Samples(samples, None, is_assumed)
    # Two proportions say nothing of how often the systems agree. Independence is the cautious guess.
    before, after = (sample.units.mean for sample in samples)
    return _table(names, _PLACEHOLDER_COUNT, before * after, before * (1 - after), (1 - before) * after, True)


def _of_share(name: str, n: int, share: float) -> Sample:
    return Sample(name, Moments(n, share, n * share * (1 - share)), n)


def _sample(name: str, figures: Figures) -> Sample:
    n = figures.n or _PLACEHOLDER_COUNT
    if figures.is_proportion:
        return _of_share(name, n, (figures.successes or 0) / n if figures.proportion is None else figures.proportion)
    mean = math.nan if figures.mean is None else figures.mean
    return Sample(name, Moments(n, mean, math.nan if figures.sd is None else figures.sd**2 * (n - 1)), n)


def _pairs(names: tuple[str, ...], figures: Figures, is_assumed: bool) -> Samples:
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


def _table(names: tuple[str, ...], n: int, both: float, lost: float, gained: float, is_assumed: bool) -> Samples:
    differences = Sample("difference", Moments(n, gained - lost, n * (lost + gained - (gained - lost) ** 2)), n)
    return Samples(
        (_of_share(names[0], n, both + lost), _of_share(names[1], n, both + gained)), differences, is_assumed
    )
