"""Where each row is the mean and the spread of several runs, those runs are the units."""

from dataclasses import replace

from scipy import special

from howsure.caveats import Caveat, SummariesDiffer
from howsure.numerics.samples import Sample, Samples
from howsure.numerics.series import Moments, dot
from howsure.units.cases import Case

#: The p-value below which one system's rows differ by more than their own spreads explain.
_ROWS_DIFFER = 0.001


def with_runs_as_units(case: Case) -> Case:
    """Several rows of one system give what all their runs would, unless the rows themselves disagree."""
    systems: list[Sample] = []
    caveats: list[Caveat] = []
    for sample in case.samples.systems:
        runs = _all_runs(sample) if sample.columns else sample.units
        if runs is None:
            caveats.append(SummariesDiffer(system=sample.name))
        systems.append(Sample(sample.name, sample.units if runs is None else runs, sample.rows))
    return replace(case, samples=Samples(tuple(systems)), caveats=(*case.caveats, *caveats[:1]))


def _all_runs(sample: Sample) -> Moments | None:
    """None where an analysis of variance finds that the rows differ."""
    means, sds, counts = sample.values, sample.columns["sd"], sample.columns["n"]
    rows, runs = len(means), int(counts.sum())
    mean = dot(means, counts) / runs
    between, within = dot(counts, (means - mean) ** 2), dot(counts - 1, sds**2)
    if 1 < rows < runs and not sample.units.is_constant():
        ratio = between / (rows - 1) / (within / (runs - rows)) if within else float("inf")
        if special.fdtrc(rows - 1, runs - rows, ratio) < _ROWS_DIFFER:
            return None
    return Moments(runs, mean, between + within)
