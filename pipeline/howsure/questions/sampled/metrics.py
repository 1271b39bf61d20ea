"""A measure's `per`, `covariate` and `cap`: where they apply, and what the method and the reader get of them."""

from collections.abc import Iterator
from typing import NamedTuple

from howsure.caveats import Adjusted, Capped, Caveat, CovariateDiffers, NotAdjusted
from howsure.errors import Advice, Setting, quoted
from howsure.intervals import stand_ins
from howsure.numerics.clusters import linearised
from howsure.numerics.samples import Samples
from howsure.read.table import folded
from howsure.spec.keys import Measure, Spec
from howsure.spec.study import Breach, Study

_IMBALANCE_ALARM = 0.001


def breaches(spec: Spec) -> Iterator[Breach]:
    for position, measure in enumerate(spec.measure):
        for key in measure.metric_keys:
            if other := next(_clashes(spec, measure), None):
                remedy = Advice("Remove ", Setting(**{key: None}), " or ", Setting(**{other: None}), ".")
                yield Breach(("measure", position, key), f"`{key}` cannot be combined with `{other}`.", remedy)
            elif fault := _design_fault(spec, key) or _FAULTS[key](spec, measure):
                yield Breach(("measure", position, key), *fault)


def _clashes(spec: Spec, measure: Measure) -> Iterator[str]:
    yield from (key for key in ("summary", "assume", "run", "rank", "between_runs") if getattr(spec, key, None))
    yield from (key for key in ("success", "out_of", "sigma", "exact") if getattr(measure, key, None))
    if measure.family != "mean":
        yield "statistic"
    if spec.method not in (None, "t"):
        yield "method"


class _Fault(NamedTuple):
    cause: str
    remedy: Advice | str


def _design_fault(spec: Spec, key: str) -> _Fault | None:
    designs = ("unpaired",) if key == "covariate" else ("single", "unpaired")
    if spec.design in designs:
        return None
    return _Fault(f"`{key}` needs the design {' or '.join(designs)}, and this one is {spec.design}.", "Remove it.")


def _per_fault(spec: Spec, measure: Measure) -> _Fault | None:
    if measure.covariate or measure.cap is not None:
        return _Fault("a ratio of totals takes no `covariate` or `cap`.", "Give them to a measure without `per`.")
    if measure.combine == "mean":
        return _Fault("`per` divides totals, not the clusters' means.", Advice("Remove ", Setting(combine=None), "."))
    return _own_column(measure)


def _covariate_fault(spec: Spec, measure: Measure) -> _Fault | None:
    return _own_column(measure) or _uncombined(spec, measure, "covariate")


def _cap_fault(spec: Spec, measure: Measure) -> _Fault | None:
    if measure.cap_quantile and (spec.is_sequential or getattr(spec, "segment_by", None)):
        cause = "a cap at a percentile would move from one look or segment to the next."
        return _Fault(cause, "Give the cap as a value, such as that percentile in earlier data.")
    return _uncombined(spec, measure, "cap")


def _own_column(measure: Measure) -> _Fault | None:
    if measure.column and folded(measure.column) == folded(measure.companion or ""):
        return _Fault(f"{quoted(measure.column)} is the measure itself.", "Name another column.")
    return None


def _uncombined(spec: Spec, measure: Measure, key: str) -> _Fault | None:
    if not spec.cluster_by or measure.combine:
        return None
    remedy = Advice("Add ", Setting(combine="sum"), " or ", Setting(combine="mean"), ".")
    return _Fault(f"`{key}` needs one value for each cluster.", remedy)


_FAULTS = {"per": _per_fault, "covariate": _covariate_fault, "cap": _cap_fault}


class Prepared(NamedTuple):
    #: What the method sees.
    samples: Samples
    caveats: list[Caveat]


def prepared(study: Study, measure: Measure, samples: Samples) -> Prepared:
    if measure.per:
        _require_denominators(study, measure.per, samples)
        return Prepared(stand_ins.as_ratios(samples), [])
    caveats = _capped(measure, samples)
    if not measure.covariate:
        return Prepared(linearised(samples) if measure.family == "mean" else samples, caveats)
    caveats += _imbalance(measure.covariate, samples)
    if (found := stand_ins.adjusted(samples)) is None:
        return Prepared(samples, [*caveats, NotAdjusted(column=measure.covariate)])
    note = Adjusted(column=measure.covariate, slope=found.slope, variance_ratio=found.variance_ratio)
    return Prepared(found.samples, [*caveats, note])


def _require_denominators(study: Study, per: str, samples: Samples) -> None:
    for system in samples.systems:
        if system.companion and not system.companion.units.mean:
            cause = f"{quoted(per)} adds up to zero for {quoted(system.name)}, so there is nothing to divide by."
            raise study.error(
                "measure", cause, Advice("Check the column, or select rows with ", Setting(where=None), ".")
            )


def _capped(measure: Measure, samples: Samples) -> list[Caveat]:
    caps = [(system, system.cap) for system in samples.systems if system.cap]
    if not caps:
        return []
    systems = [{"name": system.name, "capped": cap.above, "total": system.units.n} for system, cap in caps]
    return [Capped(at=caps[0][1].value, quantile=measure.cap_quantile, systems=systems)]


def _imbalance(column: str, samples: Samples) -> list[Caveat]:
    if samples.count < 2:
        return []
    one, other = (system.companion.units for system in samples.systems if system.companion)
    p_value = stand_ins.imbalance_p(one, other)
    if p_value >= _IMBALANCE_ALARM:
        return []
    return [CovariateDiffers(column=column, baseline_mean=one.mean, candidate_mean=other.mean, p_value=p_value)]


def remarks(measure: Measure, caveats: list[Caveat]) -> list[str]:
    """What the method's mean and sd are of."""
    if measure.per:
        return [
            f"Here a mean is the ratio of the totals, and sd is that of ({measure.column} − ratio × {measure.per}) "
            f"over the mean {measure.per} (the delta method), widened for units with a large {measure.per}."
        ]
    return [
        f"Here each value is less {one.slope:.4g} × ({one.column} − its mean in both systems), "
        "and sd allows for the error of that slope."
        for one in caveats
        if isinstance(one, Adjusted)
    ]
