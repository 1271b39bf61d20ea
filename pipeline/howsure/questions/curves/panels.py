"""The cases of a study as panels: the points of one measure in one group, by system and by setting."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from howsure.errors import Advice, Setting, quoted
from howsure.read import numbers
from howsure.spec.dimensions import split_header
from howsure.spec.study import Study
from howsure.units.cases import Case, MeasureAndGroup, Measurements

MOST_POINTS = 10_000


@dataclass(frozen=True)
class Axis:
    """The column named by `against`."""

    column: str
    unit: str | None
    #: By each cell's text. A blank is not among them.
    settings: Mapping[str, float]


@dataclass
class Panel:
    #: Its position among the study's measures.
    measure: int
    #: Without the setting.
    group: Mapping[str, str]
    #: By system, baseline first, and then by setting, smallest first.
    points: dict[str, dict[float, Case]]
    #: By setting, and the two systems in the order of `points`.
    pairs: dict[tuple[float, str, str], Case] = field(default_factory=dict)

    @property
    def settings(self) -> list[float]:
        return sorted({at for own in self.points.values() for at in own})

    def pair(self, at: float, one: str, other: str) -> Case:
        return self.pairs.get((at, one, other)) or self.pairs[at, other, one]


def axis_of(measurements: Measurements) -> Axis:
    """The settings were read as labels, so here they become numbers."""
    study = measurements.study
    column = study.spec.for_each[-1]
    texts = list(filter(None, dict.fromkeys(case.group[column] for case in measurements.cases)))
    cells = pa.array(texts, pa.string())
    unit, bare_unit = numbers.first_unit(cells), split_header(column)[1]
    decimal = study.spec.read.decimal or numbers.proven_decimal(cells) or "."
    style = numbers.Style("", column, decimal, unit=bare_unit or unit, bare_unit=bare_unit or unit)
    if texts and numbers.parse_leniently(cells) is None:
        words = [text for text in texts if numbers.parse_leniently(pa.array([text])) is None] or texts
        cause = f"{quoted(column)} holds {quoted(words[0])}, and a curve needs numbers."
        remedy = Advice("Choose rows with ", Setting(where=None), ", or name it in ", Setting(for_each=None), ".")
        raise study.error("against", cause, remedy)
    values = numbers.parse(cells, np.zeros(len(texts), np.int64), style).values.tolist() if texts else []
    settings = {text: value for text, value in zip(texts, values, strict=True) if not math.isnan(value)}
    if len(set(settings.values())) < 2:
        cause = f"{quoted(column)} has fewer than two values, and a curve needs two."
        raise study.error("against", cause, "Name a column that varies, or measure at more settings.")
    return Axis(column, style.unit, settings)


def panels_of(measurements: Measurements, axis: Axis) -> list[Panel]:
    """By measure, and then by group as first seen. Each has an entry for every system, even one with no points."""
    placed = [case for case in measurements.cases if case.group[axis.column] in axis.settings]
    _refuse_if_too_many(measurements.study, placed)
    systems = _systems(placed)
    panels: dict[MeasureAndGroup, Panel] = {}
    for case in placed:
        group = {column: text for column, text in case.group.items() if column != axis.column}
        key = case.measure, tuple(group.values())
        if key not in panels:
            panels[key] = Panel(case.measure, group, {name: {} for name in systems[case.measure]})
        _add(measurements.study, axis, panels[key], case)
    for panel in panels.values():
        panel.points = {name: dict(sorted(own.items())) for name, own in panel.points.items()}
    return list(panels.values())


def _systems(cases: Iterable[Case]) -> dict[int, list[str]]:
    """By measure. One that lacks the first setting keeps its place, since a pair names it even there."""
    found: dict[int, dict[str, None]] = {}
    for case in sorted(cases, key=lambda case: not case.samples.is_comparison):
        found.setdefault(case.measure, {}).update(dict.fromkeys(system.name for system in case.samples.systems))
    return {measure: list(names) for measure, names in found.items()}


def _add(study: Study, axis: Axis, panel: Panel, case: Case) -> None:
    text, names = case.group[axis.column], [system.name for system in case.samples.systems]
    at = axis.settings[text]
    if case.samples.is_comparison:
        panel.pairs[at, names[0], names[1]] = case
        return
    twin = next((own[at].group[axis.column] for own in panel.points.values() if at in own), text)
    if twin != text:
        cause = f"{quoted(axis.column)} writes one setting both as {quoted(twin)} and as {quoted(text)}."
        raise study.error("against", cause, Advice("Choose one with ", Setting(where=None), "."))
    panel.points[names[0]][at] = case


def _refuse_if_too_many(study: Study, cases: Iterable[Case]) -> None:
    if (count := sum(not case.samples.is_comparison for case in cases)) > MOST_POINTS:
        remedy = Advice("Choose some with ", Setting(where=None), ", or use ", Setting(fit="line"), ".")
        raise study.error("against", f"there are {count:,} points, and curves take at most {MOST_POINTS:,}.", remedy)
