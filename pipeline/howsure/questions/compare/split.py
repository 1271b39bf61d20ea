"""Whether the units were split as planned. If they were not, the systems got different kinds of unit."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from howsure.caveats import SampleRatio
from howsure.columns import names
from howsure.columns.counts import refuse_totals
from howsure.errors import Advice, Setting, listing, quoted, suggestion
from howsure.models.counts.split import split_p_value
from howsure.planner import Split
from howsure.questions.compare.keys import CompareKeys
from howsure.read.table import folded
from howsure.results import Analysis
from howsure.spec.keys import TIMED_UNITS, Spec
from howsure.spec.study import Breach, Study
from howsure.units.cases import Case, MeasureAndGroup, Measurements

#: How often a sound split is called broken.
FALSE_ALARMS = 0.001
#: Up to this ratio of the largest count to the smallest, an even split is the likely plan.
NEARLY_EVEN = 1.25
#: What a product experiment assigns at random.
_USERS = ("users", "visitors", "customers", "accounts", "members", "players", "subscribers", "devices", "sessions")
#: What such an experiment calls its systems, or their column.
_ARMS = re.compile(r"(?<![a-z])(variant|variation|arm|bucket|control|treatment|experiment)(?![a-z])")

#: Units by system.
Counts = dict[str, int]


def with_split_checked(measurements: Measurements) -> Measurements:
    """A broken split gives its caveat to every case of its group, whichever systems that compares."""
    study, tables = measurements.study, _counts(measurements)
    if study.spec.design != "unpaired":
        return measurements
    _check_names(study, [*dict.fromkeys(name for counts in tables.values() for name in counts)])
    if measurements.basis == "assumptions":
        return measurements
    for case in measurements.cases:
        if evidence := _sign_of_totals(study.spec, case):
            refuse_totals(study, evidence)
    level = FALSE_ALARMS / max(len({group for _, group in tables}), 1)
    found = {table: _mismatch(study.spec, counts, level) for table, counts in tables.items()}
    return replace(measurements, cases=[_with(case, found[case.measure_and_group]) for case in measurements.cases])


def _sign_of_totals(spec: Spec, case: Case) -> str | None:
    """What shows that a ratio's units are not users, if anything does."""
    measure = spec.measure[case.measure]
    if not (measure.per or measure.out_of) or spec.counts_trials:
        return None
    if spec.cluster_by and all(names.matches(names.PERIOD, column) for column in spec.cluster_by):
        return f"the rows are added up by {quoted(spec.cluster_by[0])}"
    if spec.sampled in TIMED_UNITS and not spec.cluster_by:
        return f"the rows are {spec.sampled}"
    traffic = spec.own(CompareKeys).traffic
    measured = [system for system in case.samples.systems if system.columns]
    rows = sum(system.units.n for system in measured)
    usual = sum(float(system.columns["per" if measure.per else "out_of"].sum()) / system.units.n for system in measured)
    # A pilot has few rows too, but none of them holds a good part of a day's traffic.
    if traffic and 10 * rows < traffic <= 20 * usual:
        return f"{rows:,} rows with such large denominators look like totals, at {traffic:,.0f} users a day"
    return None


def with_broken_splits_of(overall: Analysis, segments: Measurements) -> Measurements:
    """What broke a group's split may have reached any of its segments, whose label ends their own group."""
    found = {tuple(one.group.values()): caveat for one in overall.findings if (caveat := one.caveat(SampleRatio))}
    return replace(segments, cases=[_with(case, found.get(tuple(case.group.values())[:-1])) for case in segments.cases])


def _with(case: Case, caveat: SampleRatio | None) -> Case:
    return replace(case, caveats=(caveat, *case.caveats)) if caveat else case


def planned_split(measurements: Measurements) -> Split | None:
    """What plans take for the future. Where the spec gives no shares, a split that is plainly uneven goes on."""
    keys = measurements.study.spec.own(CompareKeys)
    if keys.traffic is None and keys.allocation in (None, "unplanned"):
        return None
    if isinstance(keys.allocation, dict):
        return Split(keys.allocation, keys.traffic)
    tables = _counts(measurements).values()
    weights = {name: 1 for counts in tables for name in counts}
    seen = next(iter(tables), {})
    if keys.allocation != "equal" and all(seen.values()) and _p_value(seen, weights) < FALSE_ALARMS:
        weights = seen
    return Split({name: weight / sum(weights.values()) for name, weight in weights.items()}, keys.traffic)


def _counts(measurements: Measurements) -> dict[MeasureAndGroup, Counts]:
    tables: dict[MeasureAndGroup, Counts] = {}
    for case in measurements.cases:
        systems = case.samples.systems
        lost = case.lost_units or (0,) * len(systems)
        counts = {system.name: system.units.n + gone for system, gone in zip(systems, lost, strict=True)}
        tables.setdefault(case.measure_and_group, {}).update(counts)
    return tables


def _p_value(counts: Counts, weights: Mapping[str, float]) -> float:
    return split_p_value([*counts.values()], [weights[name] for name in counts])


def _are_users(spec: Spec, counts: Counts) -> bool:
    """Where nothing says what was sampled, a rate in each variant is taken to be one of users."""
    if spec.sampled or spec.run:
        return spec.sampled in _USERS
    has_rate = any(measure.is_share and not measure.truth for measure in spec.measure)
    return has_rate and any(_ARMS.search(name.casefold()) for name in (*spec.compare_by, *counts))


def _mismatch(spec: Spec, counts: Counts, level: float) -> SampleRatio | None:
    allocation = spec.own(CompareKeys).allocation
    is_nearly_even = max(counts.values()) <= NEARLY_EVEN * min(counts.values())
    if allocation == "unplanned" or (allocation is None and not (is_nearly_even and _are_users(spec, counts))):
        return None
    weights = allocation if isinstance(allocation, dict) else dict.fromkeys(counts, 1.0)
    if (p_value := _p_value(counts, weights)) >= level:
        return None
    total = sum(weights[name] for name in counts)
    systems = [{"name": name, "n": count, "planned": weights[name] / total} for name, count in counts.items()]
    return SampleRatio(systems=systems, p_value=p_value, is_stated=allocation is not None)


def _check_names(study: Study, systems: list[str]) -> None:
    for breach in name_breaches(study.spec, systems):
        raise study.error(*breach)


def name_breaches(spec: Spec, systems: list[str]) -> Iterator[Breach]:
    allocation = spec.own(CompareKeys).allocation
    if not isinstance(allocation, dict):
        return
    strangers = [name for name in allocation if name not in systems]
    # These keys may leave a system of the experiment out of the analysis.
    is_chosen = spec.candidate or not set(map(folded, spec.compare_by)).isdisjoint(map(folded, spec.where))
    if strangers and not is_chosen:
        cause = f"`allocation` gives a share to {quoted(strangers[0])}, and there is no such system."
        yield Breach(("allocation",), cause, suggestion(strangers[0], systems, "systems"))
    elif lacking := [name for name in systems if name not in allocation]:
        remedy = Advice("Give every system its share in ", Setting(allocation=None), ".")
        yield Breach(("allocation",), f"`allocation` gives no share to {listing(lacking)}.", remedy)
