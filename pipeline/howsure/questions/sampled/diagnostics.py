"""What a reader should know about the shape of the data behind a finding."""

import math
import re
from collections.abc import Callable, Iterator

from howsure.caveats import Caveat, Drift, LikeEmpty, LooksPaired, NoTime, NotIndependent, Outliers, Skewed
from howsure.numerics import diagnostics
from howsure.numerics.samples import Sample, Samples
from howsure.numerics.series import Series
from howsure.questions.sampled.methods import Chooser
from howsure.questions.sampled.ordering import dependences, residuals_of, take_turns
from howsure.spec import dimensions
from howsure.spec.keys import Measure, Spec
from howsure.units.cases import Case

#: Below this skewness of the estimate, a bound's true error rate is within about a third of the stated one.
_HARMLESS_SKEW = 0.1
#: The name of a time that has no unit.
_TIME = re.compile(r"(\b|_)((run)?time|latency|duration|elapsed)(\b|_)", re.I)


def no_time_caveats(measure: Measure, samples: Samples) -> list[Caveat]:
    """Nothing takes no time. A count or a size may well fall to zero."""
    is_time = dimensions.is_time(measure.unit) if measure.unit else _TIME.search(measure.label)
    if (
        not is_time
        or measure.exact
        or not measure.likely_statistic.is_typical_value
        or measure.is_share
        or not samples.is_comparison
    ):
        return []
    baseline, candidate = (system.units for system in samples.systems)
    has_vanished = samples.count and baseline.mean > 0 and candidate.mean == 0 and candidate.is_constant()
    return [NoTime(system=samples.systems[1].name)] if has_vanished and not samples.is_assumed else []


def shape_caveats(
    chooser: Chooser, samples: Samples, is_dependent: bool, skewed: Callable[[], Skewed | None]
) -> Iterator[Caveat]:
    spec, measure = chooser.study.spec, chooser.measure
    series = [sample.units for sample in samples.analysed if isinstance(sample.units, Series)]
    if len(series) < len(samples.analysed) or series[0].n < 2:
        return
    is_unheeded = chooser.checks_dependence and not chooser.widens_for_dependence
    if is_unheeded and any(dependences(samples, chooser.statistic)):
        is_dependent = True
        yield NotIndependent()
    drift = _drift(spec, samples) if chooser.checks_dependence and not _are_sorted_pairs(samples) else None
    if drift and (drift.warmup or is_dependent or not _is_shared(samples)):
        yield drift
    if chooser.statistic.is_a_mean and not measure.exact:
        yield from _about_a_mean(spec, measure, samples, series, skewed)
    if spec.is_ordered:
        yield from _looks_paired(series, drift)


def _looks_paired(series: list[Series], drift: Drift | None) -> Iterator[LooksPaired]:
    is_warming = drift is not None and drift.warmup is not None
    if len(series) == 2 and not is_warming and (correlation := diagnostics.row_correlation(*series)):
        yield LooksPaired(correlation=correlation)


def _is_shared(samples: Samples) -> bool:
    """A trend that reaches both systems alike does no harm."""
    if samples.differences is None:
        return take_turns(samples)
    left = residuals_of(samples) if samples.lowest > 0 else None
    return left is not None and diagnostics.drift_of(left) is None


def _about_a_mean(
    spec: Spec, measure: Measure, samples: Samples, series: list[Series], skewed: Callable[[], Skewed | None]
) -> Iterator[Caveat]:
    if spec.method != "bootstrap" and (caveat := skewed()):
        yield caveat
    if not measure.likely_statistic.is_typical_value:
        # A ratio's pseudo-values are no values that a reader could look up.
        return
    # A long series keeps a sample of its values that depends on their order.
    if spec.is_ordered or all(one.stride == 1 for one in series):
        yield from _outliers(samples, series)


def _are_sorted_pairs(samples: Samples) -> bool:
    halves = [system.units for system in samples.systems if samples.differences]
    return any(isinstance(half, Series) and half.n >= 8 and half.is_arranged for half in halves)


def long_side(samples: Samples) -> int:
    """The side on which the values plainly have a long tail that matters, or 0."""
    series = [sample.units for sample in samples.analysed if isinstance(sample.units, Series)]
    skew = diagnostics.skewness_of_effect(series) if any(map(diagnostics.is_skewed, series)) else 0.0
    return 0 if abs(skew) <= _HARMLESS_SKEW else round(math.copysign(1, skew))


def _outliers(samples: Samples, series: list[Series]) -> Iterator[Outliers]:
    """Those of the system whose farthest value moves its mean most."""
    pulls = [
        (abs(found.farthest - found.median) / one.n, Outliers(system=_name(sample, samples), **found._asdict()))
        for sample, one in zip(samples.analysed, series, strict=True)
        if (found := diagnostics.outliers_of(one))
    ]
    if pulls:
        yield max(pulls, key=lambda pull: pull[0])[1]


def _drift(spec: Spec, samples: Samples) -> Drift | None:
    """The one that asks for the longest warm-up."""
    found = []
    for sample in samples.systems:
        profile = sample.nesting.profile if sample.nesting else None
        if profile is not None and len(profile) and (drift := diagnostics.drift_of(Series.of(profile))):
            found.append((sample, drift, True))
    for sample in samples.analysed:
        if isinstance(sample.units, Series) and (drift := diagnostics.drift_of(sample.units)):
            # `warmup` drops rows inside clusters, so it cannot mend a drift from one cluster to the next.
            found.append((sample, drift._replace(warmup=None) if sample.nesting or spec.cluster_by else drift, False))
    if not found:
        return None
    sample, drift, is_within = max(found, key=lambda entry: entry[1].warmup or 0)
    warmup = drift.warmup and drift.warmup + spec.warmup
    return Drift(
        system=_name(sample, samples), within_clusters=is_within, early_excess=drift.early_excess, warmup=warmup
    )


def _name(sample: Sample, samples: Samples) -> str | None:
    return None if sample is samples.differences else sample.name


def like_empty(case: Case, measure: Measure) -> LikeEmpty | None:
    """A time that cannot be told from an empty method's is what is left of a subtraction, so no ratio means much.

    The reader notes a benchmark in one file. This says whether that holds of this measure, over all the files.
    """
    factor = dimensions.conversion("ns", measure.unit or "") if LikeEmpty() in case.caveats else None
    if factor is None or not case.samples.count:
        return None
    resolution, means = LikeEmpty.resolution_ns * float(factor), [one.units.mean for one in case.samples.systems]
    if min(means) >= resolution:
        return None
    change = means[-1] - means[0]
    return LikeEmpty(is_slower=change > resolution, is_faster=change < -resolution)
