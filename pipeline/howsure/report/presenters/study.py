"""A whole analysis as blocks, for a page, a terminal and a pull request."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import ClassVar, Literal

from howsure.report.blocks import Block, Bullets, Exhibit, Heading, Item, Outcome, Paragraph, Section, Table, Tone
from howsure.report.charts.cactus import cactus_chart
from howsure.report.charts.canvas import Chart
from howsure.report.charts.forest import by_chart, forest_chart, forests_of
from howsure.report.presenter import LIKELY_REFUTED, LIKELY_WORSE, FindingPresenter
from howsure.report.presenters import details, paper, suite
from howsure.report.presenters.suite import Footnotes, Total, by_measure, worst_first
from howsure.report.wording import conclusions, finishing, methods, plans, suites
from howsure.report.wording.caveats import message
from howsure.report.wording.labels import Labeller
from howsure.report.wording.one_value import is_gap, is_only_observed
from howsure.report.wording.words import capitalised, listed, quantity
from howsure.results import Analysis, Finding

#: These keep the largest suite legible and under 2 MB. The JSON always has every finding.
MOST_ROWS, MOST_SECTIONS, MOST_CHARTED = 1000, 30, 3
MOST_PLOTS, MOST_PLOTTED_ROWS, MOST_PLOTTED_TOTALS = 4, 40, 5
_TONES: dict[str, Tone] = {"supported": "good", "refuted": "bad", "inconclusive": "unsure"}
#: Where there is no claim, the headline takes the first of these tones that any finding has.
_LEADING_TONES = ("bad", "good", "found", "unsure", "neutral")
#: A `page` has charts. `text` is a page without them, and `summary` is for a pull request.
Medium = Literal["page", "text", "summary", "terminal"]


class StudyPresenter:
    """As it stands this shows one finding in full, or many as a table. A question overrides what differs.

    One with a picture of its own, such as a leaderboard, overrides `headline`, `conclusion` and `overview`, and sets
    `has_overview`. Every format then opens with those blocks, and there need be no findings.

    A page shows the overview and then `details`. A terminal shows the overview and then `brief_details`. A pull
    request's summary shows the overview and then `caveats`.
    """

    #: The presenter for each `Finding.kind` that this question gives.
    kinds: ClassVar[Mapping[str, type[FindingPresenter]]]

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.findings = [self.kinds[finding.kind](analysis, finding) for finding in analysis.findings]

    @cached_property
    def label(self) -> Labeller:
        return Labeller(self.analysis.findings)

    @property
    def has_overview(self) -> bool:
        """Without one, the findings speak for themselves."""
        return len(self.findings) > 1 and self.analysis.basis != "assumptions"

    def headline(self) -> Outcome:
        """The verdict where the spec states a claim; otherwise what was found, since "supported" would say nothing."""
        verdict, is_one = self.analysis.verdict, len(self.findings) == 1
        if self.analysis.basis == "assumptions":
            return Outcome("Plan", "neutral")
        if verdict is None:
            return Outcome("Estimate" if is_one else "Estimates", "neutral")
        outcomes = {presenter.outcome for presenter in self.findings}
        for likely in (LIKELY_WORSE, LIKELY_REFUTED):
            # These stop a gate, and open the conclusion.
            if verdict == "inconclusive" and likely in outcomes:
                return Outcome(capitalised(likely.word), likely.tone)
        if any(finding.has_stated_claim for finding in self.analysis.findings):
            return Outcome(capitalised(verdict), _TONES[verdict])
        tones: list[Tone] = [presenter.outcome.tone for presenter in self.findings]
        word = capitalised(self.findings[0].outcome.word) if is_one else suites.tally(self.findings)
        return Outcome(word, min(tones, key=_LEADING_TONES.index))

    def conclusion(self) -> str:
        totals = self.totals(self.analysis.findings, self.label)
        # One of many totals would be an arbitrary choice.
        sentences = [total.sentence for total in totals if total.sentence] if len(totals) <= 2 else []
        return suites.overall_conclusion(self.findings, self.label, [*self.next_steps(), *sentences])

    def next_steps(self) -> list[str]:
        """Sentences to follow the conclusion of many findings, if there is room."""
        return []

    def conclusion_of(self, presenter: FindingPresenter) -> str:
        return conclusions.conclusion(presenter)

    def study_sentences(self) -> list[str]:
        """What applies to every finding."""
        return methods.study_sentences(self.analysis)

    def narrated(self) -> Analysis:
        """The analysis with its conclusions and its caveats' messages filled in."""
        remarks = [*finishing.sentences(self.analysis.findings), *methods.broken_assumptions(self.analysis)]
        conclusion = " ".join([self.conclusion(), *remarks])
        return replace(self.analysis, findings=tuple(map(self._narrated, self.findings)), conclusion=conclusion)

    def _narrated(self, presenter: FindingPresenter) -> Finding:
        worded = tuple(replace(one, message=message(presenter, one)) for one in presenter.finding.caveats)
        return replace(presenter.finding, conclusion=self.conclusion_of(presenter), caveats=worded)

    def findings_with_macros(self) -> Sequence[FindingPresenter]:
        return self.findings

    def own_macros(self) -> Iterable[tuple[str, dict[str, str]]]:
        """TeX macros that belong to no one finding: a label, and the values by the ending of their names."""
        return []

    def columns(self, findings: Sequence[Finding], label: Labeller) -> list[str]:
        """The headings over each finding's `suite_cells`."""
        return ["n", "estimate" if label.by_measure else quantity(findings[0].measure, findings[0].statistic)]

    def column_key(self, findings: Sequence[Finding], label: Labeller) -> dict[str, str]:
        """The full names of the columns whose headings had to be shortened, such as {"baseline": "a long command"}."""
        return {}

    def totals(self, findings: Sequence[Finding], label: Labeller) -> list[Total]:
        """The rows below a table of these findings that sum them up, such as their geometric mean."""
        return []

    def overview(self, medium: Medium, most_rows: int = MOST_ROWS) -> list[Block]:
        """The study at a glance: one row for each finding."""
        if medium == "terminal":
            return self._tables_by_measure()
        ranked, footnotes = worst_first(self.findings), Footnotes()
        table = self._table(ranked[:most_rows], self.label, footnotes, in_words=medium == "summary")
        plots = self._forest_plots() if medium == "page" else Exhibit()
        remarks = [*plots.remarks, *self._remarks(ranked, most_rows)]
        return [Exhibit(table, plots.charts, footnotes=footnotes.texts, remarks=remarks, layout="wide")]

    def details(self, with_charts: bool) -> list[Block]:
        """Each finding in full."""
        if len(self.findings) == 1 and not self.has_overview:
            return details.finding_blocks(self.findings[0], "" if with_charts else None)
        if not self.findings:
            return []
        blocks: list[Block] = [Heading("Each finding")]
        for number, presenter in enumerate(worst_first(self.findings)[:MOST_SECTIONS], 1):
            is_charted = with_charts and number <= MOST_CHARTED
            blocks.append(self._section(presenter, f"-{number}" if is_charted else None))
        if (omitted := len(self.findings) - MOST_SECTIONS) > 0:
            blocks.append(Paragraph([f"The details of the other {omitted} findings are in the JSON."], is_aside=True))
        return blocks

    def score_tables(self) -> list[Exhibit]:
        """The systems side by side, where the overview does not have them so."""
        return []

    def side_by_side(self, with_charts: bool) -> list[Block]:
        """What a page shows between its overview and its details."""
        blocks: list[Block] = [*self.score_tables()]
        if with_charts and (groups := finishing.by_group(self.analysis.findings)):
            blocks.append(Exhibit(charts=[cactus_chart(groups)], layout="wide"))
        return [Heading("Side by side"), *blocks] if blocks else []

    def paper_tables(self) -> list[Table]:
        overview = self.overview("text") if self.has_overview else []
        main = paper.main_exhibits(overview, self.details(with_charts=False))
        if self.has_overview and self.findings and self.findings[0].is_change and not self.label.by_measure:
            # On a page, the conclusion above it says what was measured.
            title = f"{capitalised(suite.title(self.analysis.findings))}."
            main = [replace(one, remarks=[title, *one.remarks]) for one in main]
        return paper.with_notes(self.score_tables()) + paper.with_notes(main, self.caveats())

    def further_tables(self) -> list[Table]:
        """The tables among the details that the TeX for a paper should have too."""
        return []

    def caveats(self) -> list[Block]:
        """Those of a lone finding. An overview has its own footnotes."""
        return [details.caveat_bullets(self.findings[0])] if len(self.findings) == 1 else []

    def brief_details(self) -> list[Block]:
        """What the terminal says after the conclusion."""
        remarks = self.study_sentences()
        if self.has_overview:
            return [Paragraph(suite.needs_sentences(self.findings) + remarks)]
        (only,) = self.findings
        method = [f"Method: {only.finding.effect.method}.", *methods.evidence(only)]
        return [only.table(), Paragraph(plans.plan_sentences(only)), *self.caveats(), Paragraph(method + remarks)]

    def plan(self) -> list[Block]:
        """What `howsure plan` prints."""
        blocks: list[Block] = []
        for presenter in self.findings:
            sentences = plans.next_steps(presenter)
            if len(self.findings) > 1:
                blocks.append(Bullets([Item(" ".join(sentences), self.label(presenter.finding))]))
            else:
                blocks += [Exhibit(caption=[Item(text) for text in sentences]), Exhibit(details.plan_table(presenter))]
        return [*blocks, *self.caveats(), Paragraph(self.study_sentences())]

    def _section(self, presenter: FindingPresenter, chart_suffix: str | None) -> Section:
        finding, is_guess = presenter.finding, self.analysis.basis == "assumptions"
        outcome = Outcome("plan", "neutral") if is_guess else presenter.outcome
        blocks = details.finding_blocks(presenter, chart_suffix)
        return Section(self.label(finding), outcome, finding.conclusion, blocks, is_open=not self.has_overview)

    def _forest_plots(self) -> Exhibit:
        """One for each measure, or one for them all where there are no groups. The remark names what is in none."""
        charts: list[Chart] = []
        plotted: set[FindingPresenter] = set()
        for members in by_chart(by_measure(self.findings)):
            shown = suite.in_reading_order(worst_first(members)[:MOST_PLOTTED_ROWS])
            name = f"forest-{len(charts) + 1}" if charts else "forest"
            if len(charts) < MOST_PLOTS and (chart := self._forest_plot(shown, name)):
                charts.append(chart)
                plotted.update(shown)
        rest = [self.label(one.finding) for one in worst_first(self.findings) if one not in plotted]
        remarks = []
        if charts and rest:
            remarks.append(f"Not plotted: {listed(rest, 5, '; ')}.")
        return Exhibit(charts=charts, remarks=remarks)

    def _forest_plot(self, shown: Sequence[FindingPresenter], name: str) -> Chart | None:
        forests = forests_of(shown)
        for forest in forests:
            totals = self.totals(forest.findings, Labeller(forest.findings)) if forest.is_ratio else []
            for total in totals[:MOST_PLOTTED_TOTALS]:
                forest.add_total(total.label, total.interval)
        return forest_chart(name, forests)

    def _table(
        self, ranked: Sequence[FindingPresenter], label: Labeller, footnotes: Footnotes, in_words: bool = False
    ) -> Table:
        """`in_words` opens each row that has a result with it, as in: parse is 53% slower."""
        shown = suite.in_reading_order(ranked)
        findings = [presenter.finding for presenter in ranked]
        has_needs = any(presenter.more_needed for presenter in shown)
        columns = self.columns(findings, label)
        rows = []
        for presenter in shown:
            result = presenter.in_brief(label) if in_words else ""
            rows.append(suite.finding_row(presenter, result or label(presenter.finding), has_needs, footnotes))
        totals = self.totals(findings, label)[: len(ranked)]
        rows += [suite.total_row(total, len(columns), has_needs) for total in totals]
        headings = [label.heading, *columns, self._interval_heading(shown)]
        if has_needs:
            headings.append("needs")
        if {is_only_observed(finding) for finding in findings if not is_gap(finding)} == {True}:
            # No row has an interval or a verdict.
            width = 1 + len(columns)
            return Table(tuple(headings[:width]), [row._replace(cells=row.cells[:width], outcome=None) for row in rows])
        return Table(tuple(headings), rows)

    def _interval_heading(self, shown: Sequence[FindingPresenter]) -> str:
        if len({presenter.finding.effect.sides for presenter in shown}) > 1:
            return "interval"
        return shown[0].interval_heading(None if self.analysis.multiplicity == "fdr" else self.analysis.confidence)

    def _remarks(self, ranked: Sequence[FindingPresenter], most_rows: int) -> list[str]:
        key = self.column_key(self.analysis.findings, self.label)
        remarks = [f"The {heading} is {name}." for heading, name in key.items() if heading == "baseline"]
        remarks += suite.needs_sentences(self.findings)
        if len(ranked) > most_rows:
            remarks.append(f"The {len(ranked) - most_rows:,} findings with the least bad news are only in the JSON.")
        return remarks + self._total_remarks(self.analysis.findings)

    def _total_remarks(self, findings: Sequence[Finding]) -> list[str]:
        totals = self.totals(findings, self.label)
        return list(dict.fromkeys(total.remark for total in totals if total.remark))

    def _tables_by_measure(self) -> list[Block]:
        """A terminal has no room for a column of measures."""
        footnotes = Footnotes()
        blocks: list[Block] = []
        for members in by_measure(self.findings):
            findings = [presenter.finding for presenter in members]
            label = Labeller(findings)
            key = self.column_key(findings, label)
            caption = [Item(suite.title(findings)), *(Item(name, heading) for heading, name in key.items())]
            table = self._table(worst_first(members), label, footnotes)
            blocks.append(Exhibit(table, caption=caption, remarks=self._total_remarks(findings)))
        return [*blocks, Exhibit(footnotes=footnotes.texts)]
