"""One system's mean, proportion or percentile."""

from typing import ClassVar

from howsure.report.blocks import Row
from howsure.report.charts.canvas import Chart
from howsure.report.charts.measurements import measurement_charts
from howsure.report.presenter import FindingPresenter
from howsure.report.presenters.study import StudyPresenter
from howsure.report.wording.words import system_name


class EstimatePresenter(FindingPresenter):
    @property
    def subject(self) -> str:
        name = self.finding.systems[0].name
        if name == self.finding.measure:
            return f"the {self.quantity}"
        return f"the {self.quantity} of {system_name(name)}"

    def rows(self) -> list[Row]:
        own = self.system_row(self.finding.systems[0])
        if self.finding.effect.value is None:
            return [own]
        name, count = own.cells[:2]
        return [self.interval_row(name, count, *self.leading)]

    def charts(self, suffix: str) -> list[Chart]:
        return measurement_charts(self, suffix)


class EstimateStudy(StudyPresenter):
    kinds: ClassVar = {"estimate": EstimatePresenter}
