"""One overall finding's segments, as a table, a plot and the answer to whether they differ."""

from collections.abc import Sequence
from dataclasses import dataclass

from howsure.caveats import Caveat
from howsure.report.blocks import Exhibit, Item, Row, Table
from howsure.report.charts.canvas import Chart
from howsure.report.charts.forest import Forest, forest_chart
from howsure.report.presenter import FindingPresenter
from howsure.report.presenters.suite import Footnotes, finding_row
from howsure.report.wording import segments as words
from howsure.report.wording.caveats import in_general
from howsure.report.wording.words import listed, several
from howsure.results.segments import SegmentTest

_MOST_PLOTTED = 40


@dataclass(frozen=True)
class Breakdown:
    test: SegmentTest
    overall: FindingPresenter
    segments: Sequence[FindingPresenter]
    #: The headings over each finding's `suite_cells`.
    columns: Sequence[str]

    @property
    def answer(self) -> list[str]:
        return words.answer(self.test, self.overall.analysis, several(self.overall.sampled))

    def table(self, heading: str) -> Table:
        rows = []
        for one in self.segments:
            row = finding_row(one, _name(one), False, Footnotes())
            label, *cells = row.cells
            # Where chance explains the gaps, "better" beside one segment alone would read as a finding.
            outcome = row.outcome if self.test.differs or self.test.obstacle else None
            rows.append(Row((label, f"{one.finding.count:,}", *cells), outcome))
        return Table((heading, "n", *self.columns, "interval"), rows)

    def exhibit(self, title: str, chart_name: str | None) -> Exhibit:
        table = self.table(self.test.column)
        remarks = [" ".join(self.answer), *self._caveats()]
        return Exhibit(table, self._charts(chart_name), caption=[Item(title)], remarks=remarks, layout="wide")

    def _charts(self, name: str | None) -> list[Chart]:
        shown = [one for one in self.segments if one.finding.is_bounded]
        if name is None or not 1 < len(shown) <= _MOST_PLOTTED:
            return []
        forest = Forest(shown)
        # Unless they surely differ, a mark of "better" on one segment would read as a finding.
        add = forest.add if self.test.differs else forest.add_unjudged
        for one in shown:
            add(_name(one), one)
        forest.add_total("overall", self.overall)
        chart = forest_chart(name, [forest])
        return [chart] if chart else []

    def _caveats(self) -> list[str]:
        """Those that the overall finding has not already given."""
        names: dict[type[Caveat], list[str]] = {}
        for one in self.segments:
            for kind in dict.fromkeys(map(type, one.finding.caveats)):
                if not self.overall.finding.caveat(kind):
                    names.setdefault(kind, []).append(_name(one))
        return [f"In {listed(own, 5)}: {in_general(kind, [self.overall.finding])}" for kind, own in names.items()]


def _name(segment: FindingPresenter) -> str:
    return list(segment.finding.group.values())[-1]
