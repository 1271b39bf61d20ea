"""A candidate against a baseline."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

from howsure.caveats import FixedBaseline
from howsure.report import numbers
from howsure.report.blocks import Outcome, Row
from howsure.report.charts.canvas import Chart
from howsure.report.charts.measurements import measurement_charts
from howsure.report.numbers import Scale
from howsure.report.presenter import FindingPresenter, ScaledInterval, cell
from howsure.report.presenters.geomean import geomean_totals
from howsure.report.presenters.study import StudyPresenter
from howsure.report.presenters.suite import Total
from howsure.report.wording.labels import Labeller
from howsure.results import Effect, Finding, Relative

_LONGEST_HEADING = 16


class Comparison(FindingPresenter):
    is_change = True

    @cached_property
    def outcome(self) -> Outcome:
        finding, claim = self.finding, self.finding.claim
        asks_for_any_change = claim is not None and claim.excludes_point and claim.low == 0
        if not asks_for_any_change or finding.verdict == "inconclusive":
            return super().outcome
        if finding.verdict == "refuted":
            return Outcome("same", "neutral")
        direction = "higher" if (finding.effect.value or 0) > 0 else "lower"
        if finding.better is None:
            return Outcome(direction, "found")
        return Outcome("better", "good") if direction == finding.better else Outcome("worse", "bad")

    @cached_property
    def leading(self) -> tuple[Effect | Relative, Scale]:
        """The interval that was judged or, for a claim about zero, the percentage if it tells the same story."""
        finding, relative, claim = self.finding, self.finding.relative, self.finding.claim
        if relative is None or claim is None:
            return super().leading
        is_about_zero = not claim.low and not claim.high
        suits_percent = finding.statistic != "proportion" and not finding.caveat(FixedBaseline)
        if claim.relative or (is_about_zero and suits_percent and _signs(relative) == _signs(finding.effect)):
            return relative, self.scales.change
        return super().leading

    @property
    def subject(self) -> str:
        return f"the {self.quantity} of {self.finding.systems[1].name}"

    @property
    def claimed(self) -> str:
        claim, other = self.finding.claim, f"that of {self.finding.systems[0].name}"
        assert claim
        low, high = claim.low, claim.high
        if claim.excludes_point:
            return f"is not exactly {self._offset(low)} than {other}" if low else f"differs from {other}"
        if low is not None and high is not None:
            if low == -high:
                return f"is within {self.claim_scale.stated(high)} of {other}"
            return f"is between {self._offset(low)} and {self._offset(high)} than {other}"
        end, direction = (high or 0.0, "lower") if low is None else (low, "higher")
        if not end:
            opposite = "higher" if direction == "lower" else "lower"
            return f"is {f'no {opposite}' if claim.includes_ends else direction} than {other}"
        limit = "no more than" if claim.includes_ends else "less than"
        bound = "more than" if (end > 0) == (direction == "higher") else limit
        return f"is {bound} {self._offset(end)} than {other}"

    def _offset(self, end: float) -> str:
        return f"{self.claim_scale.stated(abs(end))} {'lower' if end < 0 else 'higher'}"

    # Tables, charts and macros.

    def rows(self) -> list[Row]:
        finding = self.finding
        rows = [self.system_row(system) for system in finding.systems]
        if finding.effect.value is not None:
            rows.append(self.interval_row("difference", "", finding.effect, self.scales.effect))
        if finding.relative:
            rows.append(self.interval_row("relative change", "", finding.relative, self.scales.change))
        return rows

    def suite_cells(self) -> list[str]:
        finding, (interval, scale) = self.finding, self.leading
        change = cell(scale, interval.value, True)
        if finding.relative is None and finding.change is not None:
            change = numbers.change_scale(finding.change, None, None)(finding.change, True)
        return [*(cell(self.scales.value, system.value) for system in finding.systems), change]

    def charts(self, suffix: str) -> list[Chart]:
        return measurement_charts(self, suffix)

    def macro_intervals(self) -> dict[str, ScaledInterval]:
        baseline, candidate = self.finding.systems
        return super().macro_intervals() | {
            "Change": ScaledInterval(self.finding.relative, self.scales.change, True),
            "Baseline": ScaledInterval(baseline, self.scales.value, False),
            "Candidate": ScaledInterval(candidate, self.scales.value, False),
        }


def _signs(interval: Effect | Relative) -> list[float | None]:
    return [end and math.copysign(1, end) for end in (interval.low, interval.high)]


class ComparisonStudy(StudyPresenter):
    kinds: ClassVar = {"comparison": Comparison}

    def columns(self, findings: Sequence[Finding], label: Labeller) -> list[str]:
        baseline, candidate = (system.name for system in findings[0].systems)
        if max(len(baseline), len(candidate)) > _LONGEST_HEADING:
            return ["baseline", "candidate", "change"]
        return [baseline, "candidate" if label.by_system else candidate, "change"]

    def column_key(self, findings: Sequence[Finding], label: Labeller) -> dict[str, str]:
        key = dict(zip(("baseline", "candidate"), (system.name for system in findings[0].systems), strict=True))
        if label.by_system:
            del key["candidate"]
        return {heading: name for heading, name in key.items() if heading in self.columns(findings, label)}

    def totals(self, findings: Sequence[Finding], label: Labeller) -> list[Total]:
        return geomean_totals(self.analysis, findings, label)
