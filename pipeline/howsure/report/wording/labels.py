"""Short names for the findings of a suite."""

from collections.abc import Sequence

from howsure.report.wording.voice import group_label, quantity
from howsure.results import Finding, Geomean


class Labeller:
    """Names each finding by the parts that tell it from the others."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        self.by_measure = len({(finding.measure, finding.statistic) for finding in findings}) > 1
        self.by_candidate = len({finding.systems[-1].name for finding in findings if len(finding.systems) == 2}) > 1
        self.heading = ", ".join(
            [*list(findings[0].group)[:2], *["measure"] * self.by_measure, *["candidate"] * self.by_candidate]
        )

    def __call__(self, finding: Finding) -> str:
        return self._joined(group_label(finding.group), finding, finding.systems[-1].name) or quantity(
            finding.measure, finding.statistic
        )

    def of_geomean(self, geomean: Geomean) -> str:
        return self._joined("geometric mean", geomean, geomean.candidate)

    def _joined(self, name: str, of: Finding | Geomean, candidate: str) -> str:
        return ", ".join(
            filter(None, [name, quantity(of.measure, of.statistic) * self.by_measure, candidate * self.by_candidate])
        )
