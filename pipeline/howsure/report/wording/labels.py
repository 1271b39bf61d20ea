"""Short names for the findings of a suite."""

from collections.abc import Sequence
from functools import cached_property

from howsure.report.names import shared_prefix
from howsure.report.wording.words import group_label, quantity
from howsure.results import Finding


class Labeller:
    """Names each finding by the parts that tell it from the others."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        self._findings = findings
        compared = [finding.systems for finding in findings if len(finding.systems) > 1]
        self.by_measure = len({(finding.measure, finding.statistic) for finding in findings}) > 1
        self.by_baseline = len({systems[0].name for systems in compared}) > 1
        self.by_system = self.by_baseline or len({systems[-1].name for systems in compared}) > 1
        columns = list(findings[0].group)[:2] if findings else []
        self.heading = self.joined(", ".join(columns), "measure", "system")

    def __call__(self, finding: Finding) -> str:
        measured = quantity(finding.measure, finding.statistic)
        return self.without_measure(finding, measured) or measured

    def without_measure(self, finding: Finding, in_its_place: str = "") -> str:
        names = [system.name for system in reversed(finding.systems)]
        systems = " against ".join(names if self.by_baseline else names[:1])
        return self.joined(", ".join(filter(None, [group_label(finding.group), finding.name])), in_its_place, systems)

    def in_a_sentence(self, finding: Finding) -> str:
        """Its group, without the start that all the groups share, such as a Java package."""
        return group_label(finding.group).removeprefix(self._prefix).strip()

    @cached_property
    def _prefix(self) -> str:
        names = list({group_label(finding.group) for finding in self._findings})
        prefix = shared_prefix(names)
        rests = [name.removeprefix(prefix).strip() for name in names]
        # What is left of sort/1024 is no name.
        return prefix if all(rest and not rest[0].isdigit() for rest in rests) else ""

    def joined(self, name: str, measure: str, system: str) -> str:
        parts = [name, measure if self.by_measure else "", system if self.by_system else ""]
        return ", ".join(filter(None, parts))
