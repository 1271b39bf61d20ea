"""Short names for the findings of a suite."""

from collections.abc import Sequence

from howsure.report.wording.words import group_label, quantity
from howsure.results import Finding


class Labeller:
    """Names each finding by the parts that tell it from the others."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        compared = [finding.systems for finding in findings if len(finding.systems) > 1]
        self.by_measure = len({(finding.measure, finding.statistic) for finding in findings}) > 1
        self._by_baseline = len({systems[0].name for systems in compared}) > 1
        self.by_system = self._by_baseline or len({systems[-1].name for systems in compared}) > 1
        columns = list(findings[0].group)[:2] if findings else []
        self.heading = self.joined(", ".join(columns), "measure", "candidate")

    def __call__(self, finding: Finding) -> str:
        measured = quantity(finding.measure, finding.statistic)
        return self.without_measure(finding, measured) or measured

    def without_measure(self, finding: Finding, in_its_place: str = "") -> str:
        names = [system.name for system in reversed(finding.systems)]
        systems = " against ".join(names if self._by_baseline else names[:1])
        return self.joined(", ".join(filter(None, [group_label(finding.group), finding.name])), in_its_place, systems)

    def joined(self, name: str, measure: str, system: str) -> str:
        parts = [name, measure if self.by_measure else "", system if self.by_system else ""]
        return ", ".join(filter(None, parts))
