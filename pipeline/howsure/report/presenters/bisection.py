"""A bisection: the commits that were measured, and the change."""

from typing import ClassVar

from howsure.report import numbers
from howsure.report.blocks import NO_VALUE, Block, Exhibit, Item, Outcome, Paragraph, Row, Table
from howsure.report.names import short
from howsure.report.presenter import FindingPresenter
from howsure.report.presenters.details import bullets
from howsure.report.presenters.history import ChangePresenter
from howsure.report.presenters.study import MOST_ROWS, Medium, StudyPresenter
from howsure.report.wording import bisection as words
from howsure.report.wording.history import commit_name
from howsure.results import Analysis
from howsure.results.bisection import BisectionAnalysis, TriedCommit

#: So that a row fits a terminal.
LONGEST_SUBJECT = 50
_WITHOUT_A_COMMIT = {
    "broken": Outcome("A range of commits", "unsure"),
    "unfinished": Outcome("A range of commits", "unsure"),
    "gradual": Outcome("No single commit", "unsure"),
    "too_noisy": Outcome("No sure change", "unsure"),
    "no_change": Outcome("No change", "neutral"),
}


class BisectionStudy(StudyPresenter):
    kinds: ClassVar = {"change": ChangePresenter}

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        assert isinstance(analysis, BisectionAnalysis)
        self.bisection = analysis.bisection
        self.change = self.findings[0] if self.findings else None

    @property
    def has_overview(self) -> bool:
        return True

    def headline(self) -> Outcome:
        if self.change and self.bisection.found == "commit":
            return Outcome("Found", self.change.outcome.tone)
        return _WITHOUT_A_COMMIT[self.bisection.found]

    def conclusion(self) -> str:
        return " ".join(
            words.conclusion(self.bisection, self.change, ChangePresenter(self.analysis, self.bisection.whole))
        )

    def conclusion_of(self, presenter: FindingPresenter) -> str:
        return self.conclusion()

    def study_sentences(self) -> list[str]:
        return [words.method_sentence(self.bisection)]

    def overview(self, medium: Medium, most_rows: int = MOST_ROWS) -> list[Block]:
        rows = [self._row(tried) for tried in self.bisection.tried]
        return [Exhibit(Table(("commit", "runs", f"against {commit_name(self.bisection.good)}"), rows))]

    def details(self, with_charts: bool) -> list[Block]:
        return self.caveats()

    def caveats(self) -> list[Block]:
        skipped = [f"Skipped {commit_name(one.commit)}: {one.skipped}" for one in self.bisection.tried if one.skipped]
        blocks: list[Block] = []
        if remarks := words.remarks(self.bisection):
            blocks.append(Paragraph(remarks))
        return blocks + bullets([Item(text) for text in skipped])

    def brief_details(self) -> list[Block]:
        return [*self.caveats(), Paragraph(self.study_sentences())]

    def _row(self, tried: TriedCommit) -> Row:
        label = f"{commit_name(tried.commit)} {short(tried.subject, LONGEST_SUBJECT)}"
        has_change = tried.relative is not None and tried.commit != self.bisection.good
        cells = (label, f"{tried.runs:,}", _change(tried.relative or 0.0) if has_change else NO_VALUE)
        if tried.skipped:
            return Row(cells, Outcome("skipped", "unsure"))
        if self.change and self.bisection.found == "commit" and tried.commit == self.change.finding.at:
            return Row(cells, self.change.outcome)
        return Row(cells)


def _change(relative: float) -> str:
    return numbers.rough_change(relative) if relative >= numbers.HUGE_RISE else f"{relative:+.1%}"
