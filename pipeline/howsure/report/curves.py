"""A study's curves as panels, which is how its sentences, tables and charts all take them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import median

from howsure import statistics
from howsure.report import numbers
from howsure.report.numbers import Scale, readable_unit
from howsure.report.wording.regression import bare_name, measure_name
from howsure.report.wording.words import group_label
from howsure.results import Analysis, Finding
from howsure.results.curves import Curve, Lead


@dataclass
class Panel:
    """The curves of one measure in one group."""

    curves: list[Curve] = field(default_factory=list)
    #: By system, and then by setting, smallest first.
    points: dict[str, dict[float, Finding]] = field(default_factory=dict)
    leads: list[Lead] = field(default_factory=list)

    @cached_property
    def findings(self) -> list[Finding]:
        return [finding for own in self.points.values() for finding in own.values()]

    @cached_property
    def values(self) -> dict[str, dict[float, float]]:
        """As `points`, without those that have no estimate."""
        return {
            name: {at: one.effect.value for at, one in own.items() if one.effect.value is not None}
            for name, own in self.points.items()
        }

    @cached_property
    def settings(self) -> list[float]:
        return sorted({at for own in self.points.values() for at in own})

    @property
    def against(self) -> str:
        return bare_name(self.curves[0].against)

    @property
    def group(self) -> str:
        return group_label(self.curves[0].group)

    @cached_property
    def quantity(self) -> str:
        """As in: p99 latency. A mean of single values is only that value."""
        first = self.findings[0]
        name, statistic = measure_name(first.measure, first.unit), statistics.named(first.statistic)
        is_bare = statistic.is_a_mean and all(one.systems[0].rows <= 1 for one in self.findings)
        return name if is_bare else statistic.phrase(name)

    @cached_property
    def scale(self) -> Scale:
        """One unit for all its values."""
        return scale_of(self.findings)

    def amount(self, value: float) -> str:
        """In the unit that suits this one value, for a sentence."""
        first = self.findings[0]
        scale = self.scale if self.scale.suffix == "%" else Scale(*readable_unit(first.unit, abs(value)), 0)
        return scale.rough(value, 3)

    def setting(self, at: float) -> str:
        unit = self.curves[0].against_unit
        return numbers.plain(at, 12) + (f" {unit}" if unit else "")


def scale_of(findings: Sequence[Finding]) -> Scale:
    if statistics.named(findings[0].statistic).is_share:
        return Scale(100.0, "%", 0)
    sizes = [abs(one.effect.value) for one in findings if one.effect.value]
    return Scale(*readable_unit(findings[0].unit, median(sizes or [0.0])), 0)


def panels_of(analysis: Analysis) -> list[list[Panel]]:
    """For each measure, a panel for each group."""
    found: dict[tuple[str, str], dict[tuple[str, ...], Panel]] = {}
    for model in analysis.models:
        assert isinstance(model, Curve | Lead)
        panel = found.setdefault((model.measure, model.statistic), {}).setdefault(tuple(model.group.values()), Panel())
        if isinstance(model, Lead):
            panel.leads.append(model)
            continue
        panel.curves.append(model)
        points = map(analysis.findings.__getitem__, model.points)
        panel.points[model.system] = {float(point.at or 0): point for point in points}
    return [list(panels.values()) for panels in found.values()]
