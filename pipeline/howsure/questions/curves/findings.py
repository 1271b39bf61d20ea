"""A finding for each point, and for each comparison that a claim asks for; then what the curves do."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from howsure.caveats import Absent
from howsure.numerics.samples import Sample, Samples
from howsure.questions import sampled
from howsure.questions.curves.contrasts import Contrasts, first_is
from howsure.questions.curves.leads import Values, leads_of
from howsure.questions.curves.panels import Axis, Panel, axis_of, panels_of
from howsure.questions.curves.shapes import course_of
from howsure.questions.curves.spec import compares_with_baseline
from howsure.questions.family import Allowance
from howsure.questions.question import Question
from howsure.questions.regression.naming import with_named_measure
from howsure.questions.sampled.finding import Draft
from howsure.results import Analysis, Finding
from howsure.results.curves import POINT, Curve
from howsure.spec.keys import Measure, Spec
from howsure.units.cases import Case, Measurements


def answer(question: Question, measurements: Measurements) -> Analysis:
    measurements = replace(measurements, study=with_named_measure(measurements.study))
    spec, axis = measurements.study.spec, axis_of(measurements)
    panels = panels_of(measurements, axis)
    points = [case for panel in panels for case in _points(spec, panel)]
    pairs = [case for panel in panels for case in _with_baseline(spec, panel)]
    drafts = [*_drafts(measurements, "single", points), *_drafts(measurements, "unpaired", pairs)]
    findings = [_placed(finding, axis) for finding in _settled(spec, drafts)]

    contrasts = Contrasts(measurements)
    by_case = {id(case): at for at, case in enumerate(points)}
    values = [_values(panel, findings, by_case) for panel in panels]
    curves = [
        _curve(contrasts, axis, panel, name, own[name], [by_case[id(case)] for case in cases.values()])
        for panel, own in zip(panels, values, strict=True)
        for name, cases in panel.points.items()
        if cases
    ]
    analysis = question.analysis(measurements, findings)
    return replace(
        analysis,
        models=(*curves, *leads_of(contrasts, panels, values)),
        implied=(*analysis.implied, *_unplaced(measurements, axis)),
    )


def _has_limit(spec: Spec, measure: Measure) -> bool:
    return bool(measure.hypothesis or spec.hypothesis) and not compares_with_baseline(spec, measure)


def _points(spec: Spec, panel: Panel) -> Iterator[Case]:
    """A run that timed out may leave no row, just where a limit would break. So a limit needs every point."""
    needs_all = _has_limit(spec, spec.measure[panel.measure]) and not spec.unmatched
    groups = {at: case.group for own in panel.points.values() for at, case in own.items()}
    for name, own in panel.points.items():
        for at in sorted(groups):
            if at in own:
                yield own[at]
            elif needs_all:
                absent = Absent(system=name, is_candidate=True)
                yield Case(panel.measure, groups[at], Samples((Sample(name),)), (absent,))


def _with_baseline(spec: Spec, panel: Panel) -> Iterator[Case]:
    if not compares_with_baseline(spec, spec.measure[panel.measure]):
        return
    baseline, *candidates = panel.points
    for name in candidates:
        for at in panel.settings:
            case = panel.pairs.get((at, baseline, name))
            if case and not (spec.unmatched and any(isinstance(one, Absent) for one in case.caveats)):
                yield case


def _drafts(measurements: Measurements, design: str, cases: list[Case]) -> list[Draft]:
    """As a study of this design would judge them. Each measure keeps its claim only in the design that it is about."""
    spec = measurements.study.spec

    def own(measure: Measure) -> Measure:
        is_about_these = compares_with_baseline(spec, measure) == (design == "unpaired")
        return measure.model_copy(
            update={"hypothesis": (measure.hypothesis or spec.hypothesis) if is_about_these else None}
        )

    study = measurements.study.changed(design=design, hypothesis=None, measure=tuple(map(own, spec.measure)))
    return sampled.drafts(replace(measurements, study=study, cases=cases)) if cases else []


def _settled(spec: Spec, drafts: Sequence[Draft]) -> list[Finding]:
    """Claims share the error rate. A point with none only describes, so it has the plain interval that papers draw."""

    def is_claimed(draft: Draft) -> bool:
        return draft.case.samples.is_comparison or draft.chooser.measure.hypothesis is not None

    claimed = iter(sampled.findings(spec, list(filter(is_claimed, drafts))))
    return [next(claimed) if is_claimed(draft) else draft.finding(Allowance(1 - spec.level)) for draft in drafts]


def _placed(finding: Finding, axis: Axis) -> Finding:
    finding = replace(finding, at=axis.settings[finding.group[axis.column]])
    return replace(finding, kind=POINT, name=finding.systems[0].name) if len(finding.systems) == 1 else finding


def _values(panel: Panel, findings: Sequence[Finding], by_case: dict[int, int]) -> Values:
    return {
        name: {at: value for at, case in own.items() if (value := findings[by_case[id(case)]].effect.value) is not None}
        for name, own in panel.points.items()
    }


def _curve(
    contrasts: Contrasts, axis: Axis, panel: Panel, name: str, values: Mapping[float, float], points: list[int]
) -> Curve:
    measure = contrasts.spec.measure[panel.measure]
    return Curve(
        kind="curve",
        measure=measure.label,
        group=panel.group,
        p_value=None,
        method="none",
        statistic=measure.likely_statistic.name,
        system=name,
        against=axis.column,
        against_unit=axis.unit,
        points=tuple(points),
        **course_of(contrasts, first_is(measure), panel.points[name], values)._asdict(),
    )


def _unplaced(measurements: Measurements, axis: Axis) -> list[str]:
    cases = [case for case in measurements.cases if case.group[axis.column] not in axis.settings]
    count = sum(case.samples.systems[0].rows for case in cases if not case.samples.is_comparison)
    return [f"values with no {axis.column} are left out ({count:,})"] if count else []
