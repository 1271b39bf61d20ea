"""Categories: for each group, a table and a chart of its labels' shares."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import ClassVar

from howsure.caveats import LostLabels, Untestable
from howsure.report import numbers
from howsure.report.blocks import NO_VALUE, Block, Exhibit, Fold, Item, Outcome, Paragraph, Row, Table
from howsure.report.charts.categories import shares_chart
from howsure.report.presenter import HOLDS_ALONE, FindingPresenter
from howsure.report.presenters.details import affected_by, bullets, only_in_json
from howsure.report.presenters.study import MOST_ROWS, Medium, StudyPresenter
from howsure.report.wording.categories import Group, Narrator, Share, has_margin, points
from howsure.report.wording.words import several
from howsure.results import Analysis
from howsure.results.categories import GoodnessOfFit

#: These keep a large study legible. The JSON has every label of every group.
MOST_LABELS, MOST_GROUPS, MOST_CHARTS = 40, 12, 6
_AGAINST_MARGIN = {"supported": Outcome("within", "good"), "refuted": Outcome("beyond the margin", "bad")}


class CategoriesStudy(StudyPresenter):
    kinds: ClassVar = {"share": FindingPresenter}

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self.narrator, self.groups = Narrator(analysis), list(_groups_of(analysis))

    @property
    def has_overview(self) -> bool:
        return True

    def headline(self) -> Outcome:
        if self.groups[0].first.has_stated_claim:
            return super().headline()
        if self.analysis.verdict == "supported":
            return Outcome("Shares differ", "found")
        if differing := sum(group.differs for group in self.groups):
            return Outcome(f"Shares differ in {differing} of {len(self.groups)}", "found")
        if all(group.first.caveat(Untestable) or group.first.caveat(LostLabels) for group in self.groups):
            return Outcome("Cannot be judged", "unsure")
        return Outcome("Not shown to differ", "unsure")

    def conclusion(self) -> str:
        return " ".join(self.narrator.of_study(self.groups))

    def conclusion_of(self, presenter: FindingPresenter) -> str:
        return self.narrator.of_share(self._shares[id(presenter.finding)])

    def study_sentences(self) -> list[str]:
        return self.narrator.of_method(self.groups)

    def overview(self, medium: Medium, most_rows: int = MOST_ROWS) -> list[Block]:
        most_labels = min(most_rows, MOST_LABELS)
        rows_per_group = min(len(self.groups[0].shares), most_labels)
        shown = self._ranked[: max(most_rows // rows_per_group, 1)]
        blocks: list[Block] = []
        for number, group in enumerate(shown, 1):
            is_charted = medium == "page" and number <= MOST_CHARTS
            blocks.append(self._exhibit(group, most_labels, f"shares-{number}" if is_charted else None))
        if omitted := only_in_json(len(self.groups) - len(shown), "more group"):
            blocks.append(Paragraph(omitted))
        return blocks

    def details(self, with_charts: bool) -> list[Block]:
        method = [block for group in self._ranked for block in self._working(group)]
        return [*self.caveats(), Fold("How many to count", self._precisions()), Fold("Method", method)]

    def caveats(self) -> list[Block]:
        affected = affected_by((group.name, caveat) for group in self.groups for caveat in group.first.caveats)
        items = [Item(message, names) for message, names in affected.items()]
        return bullets(items[:MOST_LABELS])

    def brief_details(self) -> list[Block]:
        return [Paragraph(self._plans()), *self.caveats(), Paragraph(self.study_sentences())]

    def _plans(self) -> list[str]:
        return [sentence for group in self._ranked for sentence in self.narrator.of_plan(group)]

    def plan(self) -> list[Block]:
        return [*self._precisions(), *self.caveats(), Paragraph(self.study_sentences())]

    @cached_property
    def _shares(self) -> dict[int, Share]:
        return {id(share.finding): share for group in self.groups for share in group.shares}

    @cached_property
    def _ranked(self) -> list[Group]:
        """Those that are shown, with the clearest departure first."""
        ranked = sorted(self.groups, key=lambda one: (not one.oddest_first[0].is_off, one.model.p_value))
        return ranked[:MOST_GROUPS]

    def _exhibit(self, group: Group, most_labels: int, chart: str | None) -> Exhibit:
        shares, model = _shown(group, most_labels), group.model
        outcomes = [self._outcome(group, share) for share in shares]
        title = ", ".join(filter(None, [group.name, model.measure]))
        kind = "bounds" if has_margin(group.first) else "interval"
        interval = f"{numbers.level(self.analysis.confidence)} {kind}"
        table = Table((title, "count", "expected", "share", interval), list(map(_row, shares, outcomes)))
        remarks = [self.narrator.of_test(model)]
        if len(group.shares) > len(shares):
            remarks.append(f"These are the {len(shares)} furthest off; the JSON has all {len(group.shares):,} labels.")
        charts = [shares_chart(chart, title, shares, outcomes)] if chart else []
        return Exhibit(table, charts, remarks=remarks, layout="wide")

    def _outcome(self, group: Group, share: Share) -> Outcome | None:
        """No word for a share that could be as expected, since any would read as a pass."""
        finding = share.finding
        if has_margin(finding):
            unsettled = HOLDS_ALONE if finding.verdict_alone == "supported" else Outcome("inconclusive", "unsure")
            return _AGAINST_MARGIN.get(finding.verdict or "", unsettled)
        if not share.is_off:
            return None
        if not group.differs and self.analysis.verdict != "supported":
            return Outcome("stands out alone", "unsure")
        return Outcome("too common" if share.excess > 0 else "too rare", "found")

    def _precisions(self) -> list[Block]:
        """How many must be counted for each of several accuracies, in the group that needs the most."""
        rows = []
        for alike in zip(*(group.model.precisions for group in self.groups), strict=True):
            needed = max(precision.n or 0 for precision in alike)
            rows.append(Row((f"±{points(alike[0].half_width)}", f"{needed:,}" if needed else NO_VALUE)))
        counted = several(self.narrator.unit)
        if len(self.groups) > 1:
            counted += " per group"
        table = Table(("to know every share within", counted), rows)
        if plans := self._plans():
            return [Paragraph(plans), table]
        return [table]

    def _working(self, group: Group) -> list[Block]:
        model, rows = group.model, []
        for category, _ in _shown(group, MOST_LABELS):
            expected = model.n * category.expected
            terms = (expected, (category.count - expected) ** 2 / expected)
            rows.append(Row((category.name, f"{category.count:,}", *(numbers.plain(term, 6) for term in terms))))
        rows.append(
            Row(("all labels", f"{model.n:,}", f"{model.n:,}", numbers.plain(model.statistic, 6)), is_total=True)
        )
        headings = (group.name or model.measure, "observed, O", "expected, E", "(O − E)² / E")
        formula = "χ² is the sum of (O − E)² / E, and df is one less than the number of labels."
        return [Paragraph([formula, self.narrator.of_test(model)]), Table(headings, rows)]


def _groups_of(analysis: Analysis) -> Iterator[Group]:
    findings = iter(analysis.findings)
    for model in analysis.models:
        assert isinstance(model, GoodnessOfFit)
        yield Group(model, [Share(category, next(findings)) for category in model.categories])


def _shown(group: Group, most: int) -> Sequence[Share]:
    return group.shares if len(group.shares) <= most else group.oddest_first[:most]


def _row(share: Share, outcome: Outcome | None) -> Row:
    category, effect = share.category, share.finding.effect
    interval = f"{share.percent(effect.low)} to {share.percent(effect.high)}"
    return Row((category.name, f"{category.count:,}", share.expected, share.seen, interval), outcome)
