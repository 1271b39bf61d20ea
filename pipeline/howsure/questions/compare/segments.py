"""The effect in each segment, and whether it really differs. None of this decides the study's verdict."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from howsure.caveats import NotDefined
from howsure.columns.needs import Needs
from howsure.errors import Advice, HowsureError, Setting, quoted
from howsure.intervals.method import Method
from howsure.models.heterogeneity import Estimate, p_of_one_value
from howsure.numerics.reference import z_critical
from howsure.questions import sampled
from howsure.questions.compare.split import with_broken_splits_of
from howsure.questions.family import settle
from howsure.questions.question import Collect
from howsure.results import Analysis, Finding, Plan
from howsure.results.segments import SEGMENT, SEGMENTS, Obstacle, SegmentTest
from howsure.spec.study import Study
from howsure.units.cases import Measurements

MOST_SEGMENTS = 100
#: With fewer units in a system, a segment's standard error is too rough to weigh it by.
FEWEST_TESTED = 10
#: Of the interval that a standard error is read off, for a method that has none of its own.
_TAIL = 0.025


class _Segment(NamedTuple):
    name: str
    finding: Finding
    method: Method


def with_segments(analysis: Analysis, study: Study, column: str, needs: Needs, collect: Collect) -> Analysis:
    """The data is read once more, so that the overall findings are just what they would be with no segments."""
    first = analysis.findings[0]
    measurements = _measured(study.changed(baseline=first.systems[0].name), (*first.group, column), needs, collect)
    segments = _segments(with_broken_splits_of(analysis, measurements))
    alpha = (1 - analysis.confidence) / (1 if analysis.multiplicity == "none" else len(analysis.findings))
    findings: list[Finding] = []
    tests = []
    for overall in analysis.findings:
        own = [one for one in segments if _is_part(one.finding, overall)]
        tests.append(_test(overall, own, column, len(findings), alpha, analysis.sequential))
        findings += [overall, *(one.finding for one in own)]
    return replace(analysis, findings=tuple(findings), models=tuple(tests))


def _measured(study: Study, columns: tuple[str, ...], needs: Needs, collect: Collect) -> Measurements:
    """A segment has no claim or target of its own, and a row with a blank label is in none."""
    no_goals = {"hypothesis": None, "accuracy": None}
    measures = tuple(measure.model_copy(update=no_goals) for measure in study.spec.measure)
    labels: set[str] = set()

    def check_groups(groups: Iterable[tuple[str, ...]]) -> None:
        labels.update(group[-1] for group in groups if group[-1])
        if len(labels) > MOST_SEGMENTS:
            raise _wrong_count(study, columns[-1], f"over {MOST_SEGMENTS}")

    by_segment = study.changed(for_each=columns, measure=measures, power=None, **no_goals)
    measurements = collect(by_segment, replace(needs, check_groups=check_groups))
    cases = [case for case in measurements.cases if _label(case.group)]
    if not cases:
        raise _wrong_count(study, columns[-1], "0")
    return replace(measurements, cases=cases)


def _wrong_count(study: Study, column: str, count: str) -> HowsureError:
    cause = f"{quoted(column)} has {count} values, and there can be 1 to {MOST_SEGMENTS} segments."
    remedy = Advice("Give ", Setting(segment_by=None), " a column with a few labels, such as a device or a country.")
    return study.error("segment_by", cause, remedy)


def _label(group: Mapping[str, str]) -> str:
    return list(group.values())[-1]


def _segments(measurements: Measurements) -> list[_Segment]:
    drafts = sampled.drafts(measurements)
    findings = settle(measurements.study.spec, drafts)
    return [
        _Segment(_label(finding.group), replace(finding, kind=SEGMENT, plan=Plan()), draft.method)
        for draft, finding in zip(drafts, findings, strict=True)
    ]


def _is_part(segment: Finding, overall: Finding) -> bool:
    return segment.id._replace(kind=overall.kind, group=segment.id.group[:-1]) == overall.id


def _test(
    overall: Finding, segments: Sequence[_Segment], column: str, position: int, alpha: float, is_sequential: bool
) -> SegmentTest:
    tested = {one.name: one for one in segments if one.finding.count >= FEWEST_TESTED and _absolute(one)}
    obstacle = "sequential" if is_sequential else _obstacle(overall, segments, len(tested))
    p_absolute = p_relative = p_value = None
    if obstacle is None:
        p_absolute, p_relative = (_p(list(map(scale, tested.values()))) for scale in (_absolute, _log_ratio))
        p_value = max(p_absolute or 0.0, p_relative or 0.0)
    return SegmentTest(
        kind=SEGMENTS,
        measure=overall.measure,
        group=overall.group,
        p_value=p_value,
        method="Welch's test of the segments' effects",
        column=column,
        finding=position,
        segments=len(segments),
        p_absolute=p_absolute,
        p_relative=p_relative,
        differs=None if p_value is None else p_value < alpha,
        obstacle=obstacle,
        left_out=tuple(one.name for one in segments if one.name not in tested),
    )


def _obstacle(overall: Finding, segments: Sequence[_Segment], tested: int) -> Obstacle | None:
    # One that lacks the statistic is only left out.
    findings = [one.finding for one in segments if not one.finding.caveat(NotDefined)]
    caveats = [caveat for finding in (overall, *findings) for caveat in finding.caveats]
    if any(caveat.withholds_support for caveat in caveats):
        return "withheld"
    # A cluster that is counted in two segments ties their estimates together.
    if sum(map(_units, findings)) > _units(overall):
        return "overlapping"
    return "too_few" if tested < 2 else None


def _units(finding: Finding) -> int:
    return sum(system.n for system in finding.systems)


def _p(estimates: Sequence[Estimate | None]) -> float | None:
    known = [one for one in estimates if one]
    return p_of_one_value(known) if len(known) == len(estimates) else None


def _absolute(segment: _Segment) -> Estimate | None:
    if not segment.method.has_interval:
        return None
    effect = segment.method.effect
    if math.isnan(effect.se):
        return _usable(effect.value, (effect.half_width(_TAIL) / z_critical(_TAIL)) ** 2, math.inf)
    return _usable(effect.value, effect.se**2, effect.df)


def _log_ratio(segment: _Segment) -> Estimate | None:
    change, spread = segment.finding.change, segment.method.log_ratio_variance(_TAIL)
    if change is None or change <= -1 or spread is None:
        return None
    return _usable(math.log1p(change), *spread)


def _usable(value: float, variance: float, df: float) -> Estimate | None:
    return Estimate(value, variance, df) if math.isfinite(value) and 0 < variance < math.inf else None
