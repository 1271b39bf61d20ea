"""A history: its changes by commit, then its series."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import ClassVar

from howsure.caveats import DOUBTS, Caveat, Undone
from howsure.report import numbers
from howsure.report.blocks import NO_VALUE, Block, Exhibit, Fold, Heading, Item, Outcome, Paragraph, Row, Table
from howsure.report.charts.history import series_chart, tone_of
from howsure.report.names import short
from howsure.report.numbers import Scale
from howsure.report.presenter import FindingPresenter, ScaledInterval, cell
from howsure.report.presenters.details import affected_by, bullets, only_in_json
from howsure.report.presenters.study import MOST_ROWS, Medium, StudyPresenter
from howsure.report.wording import history as words
from howsure.report.wording.words import capitalised, plural
from howsure.results import Analysis, Effect, Relative
from howsure.results.history import Timeline

#: These keep a history of a thousand benchmarks legible and small. The JSON has every change and every series.
MOST_CHANGES, MOST_AT_ONE_COMMIT, MOST_SERIES, MOST_CHARTS = 100, 10, 200, 24
MOST_IN_TERMINAL, MOST_SERIES_IN_OVERVIEW = 25, 10
#: A commit may be named by a file, and a row must still fit the page.
LONGEST_COMMIT = 20
_DIRECTIONS = {"good": Outcome("better", "good"), "bad": Outcome("worse", "bad"), "found": Outcome("changed", "found")}
_STILL_STANDS = Outcome("still stands", "found")
_VERDICTS = {
    "supported": Outcome("supported", "good"),
    "refuted": Outcome("refuted", "bad"),
    "inconclusive": Outcome("inconclusive", "unsure"),
}


class ChangePresenter(FindingPresenter):
    is_change = True

    @cached_property
    def leading(self) -> tuple[Effect | Relative, Scale]:
        finding = self.finding
        if finding.relative and (finding.claim is None or finding.claim.relative):
            return finding.relative, self.scales.change
        return finding.effect, self.scales.effect

    @cached_property
    def outcome(self) -> Outcome:
        """Under a claim only what is judged has a colour, so that no row seems to contradict the headline."""
        finding, direction = self.finding, _DIRECTIONS[tone_of(self.finding)]
        if undone := finding.caveat(Undone):
            return Outcome("undone", "neutral") if undone.is_sure else Outcome("perhaps undone", "unsure")
        if finding.verdict == "refuted":
            return Outcome("past the limit", "bad")
        if finding.verdict_alone == "supported":
            return Outcome("allowed", "good")
        if finding.verdict_alone:
            return _VERDICTS["inconclusive"]
        if self.analysis.verdict:
            return Outcome("not judged", "neutral")
        return direction

    def macro_intervals(self) -> dict[str, ScaledInterval]:
        return super().macro_intervals() | {"Change": ScaledInterval(self.finding.relative, self.scales.change, True)}


class HistoryStudy(StudyPresenter):
    kinds: ClassVar = {"change": ChangePresenter}

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        assert analysis.history
        self.history = analysis.history
        self.narrator = words.Narrator(analysis, self.history)
        self.is_suite = len(self.history.series) > 1

    @property
    def has_overview(self) -> bool:
        return True

    def headline(self) -> Outcome:
        if self.analysis.verdict == "supported" and self._lasting:
            # A green "Supported" would read as "nothing got worse".
            noun = "regression" if all(tone_of(one.finding) == "bad" for one in self._lasting) else "change"
            return Outcome(f"{plural(len(self._lasting), f'older {noun}')}, none recent", _STILL_STANDS.tone)
        if verdict := self.analysis.verdict:
            return Outcome(capitalised(verdict), _VERDICTS[verdict].tone)
        if self.findings:
            # The colour is that of the change which the conclusion is about.
            return Outcome(plural(len(self.findings), "change"), self.findings[0].outcome.tone)
        if all(series.detectable is None for series in self.history.series):
            return Outcome("Too few commits", "unsure")
        return Outcome("No change found", "neutral")

    def conclusion(self) -> str:
        return " ".join(self.narrator.of_history(self.findings))

    def news(self) -> str:
        """The change that the conclusion opens with, in a few words. Nothing where it opens with none."""
        verdict = self.analysis.verdict
        if verdict == "supported" and self._lasting:
            return self.narrator.still_so(self._lasting[0])
        leading = [one for one in self.findings if verdict is None or one.finding.verdict == "refuted"]
        return self.narrator.in_brief(leading[0]) if leading else ""

    @cached_property
    def _lasting(self) -> list[FindingPresenter]:
        return self.narrator.lasting(self.findings)

    def conclusion_of(self, presenter: FindingPresenter) -> str:
        return " ".join(self.narrator.of_change(presenter))

    def study_sentences(self) -> list[str]:
        sentences = list(words.method_sentences(self.analysis, self.history))
        if self.narrator.prefix:
            sentences.append(f"Every benchmark's name starts with {self.narrator.prefix}.")
        return sentences

    def narrated(self) -> Analysis:
        series = tuple(replace(one, caveats=tuple(map(_worded, one.caveats))) for one in self.history.series)
        return replace(super().narrated(), history=replace(self.history, series=series))

    def overview(self, medium: Medium, most_rows: int = MOST_ROWS) -> list[Block]:
        most = min(most_rows, MOST_IN_TERMINAL if medium == "terminal" else MOST_CHANGES)
        blocks: list[Block] = [self._changes(most)] if self.findings else []
        troubled = [series for doubt in DOUBTS for series in self._ranked if series.doubt == doubt]
        if troubled and self.is_suite:
            blocks.append(Paragraph([f"In doubt: {len(troubled):,} of the {len(self.history.series):,} series."]))
        if troubled or not self.findings:
            blocks.append(self._series(troubled or self._ranked, min(most, MOST_SERIES_IN_OVERVIEW)))
        return blocks

    def details(self, with_charts: bool) -> list[Block]:
        blocks = self.caveats()
        if with_charts:
            blocks += self._charts()
        if self.is_suite:
            blocks.append(Fold("The series", [self._series(self._ranked, MOST_SERIES)]))
        return blocks

    def caveats(self) -> list[Block]:
        affected = affected_by(
            (self.narrator.name(series), caveat) for series in self.history.series for caveat in series.caveats
        )
        items = [Item(f"{message} This affects {names}.") for message, names in affected.items()]
        return bullets(items)

    def brief_details(self) -> list[Block]:
        return [*self.caveats(), Paragraph(self.study_sentences())]

    def plan(self) -> list[Block]:
        advice = (
            "A history has no size to plan. To see smaller steps, run each commit more often or on a quieter machine."
        )
        return [Paragraph([advice]), self._series(self._ranked, MOST_SERIES)]

    @cached_property
    def _ranked(self) -> list[Timeline]:
        """The suite, what breaks the claim, then the newest changes, then doubts, then the noisiest."""
        return sorted(self.history.series, key=_urgency, reverse=True)

    def _changes(self, most: int) -> Exhibit:
        notes = list(dict.fromkeys(type(caveat) for change in self.findings for caveat in change.finding.caveats))
        rows, shown = [], 0
        for commit, members in groupby(self.findings, key=lambda change: change.finding.at):
            changes = sorted(members, key=lambda change: change.finding.verdict != "refuted")
            chosen = changes[: min(MOST_AT_ONE_COMMIT, most - shown)]
            if chosen and self.is_suite:
                rows.append(_commit_row(commit, len(changes)))
            rows += [self._change_row(change, notes) for change in chosen]
            shown += len(chosen)
        kind = "bounds" if self.analysis.verdict else "interval"
        interval = f"{numbers.level(self.analysis.confidence)} {kind}"
        subject = "series" if self.is_suite else "commit"
        headings = (subject, "before to after", "change", interval, "came at")
        remarks = only_in_json(len(self.findings) - shown, "smaller or older change")
        if self.analysis.verdict:
            remarks.append(f"A change is judged for {self.history.recent:,} commits, from when it is evident.")
        worse = [change.finding for change in self.findings if tone_of(change.finding) != "good"]
        remarks += self.narrator.bisect_advice(worse)
        return Exhibit(Table(headings, rows), footnotes=[note.in_general() for note in notes], remarks=remarks)

    def _change_row(self, presenter: FindingPresenter, notes: Sequence[type]) -> Row:
        change = presenter.finding
        outcome = _STILL_STANDS if presenter in self._lasting else presenter.outcome
        cells = (
            self.narrator.name(change) if self.is_suite else words.commit_name(change.at),
            presenter.scales.value.span(change.systems[0].value, change.systems[1].value),
            *self._size_cells(presenter),
            words.commit_range(change, LONGEST_COMMIT),
        )
        return Row(cells, outcome, tuple(notes.index(type(caveat)) + 1 for caveat in change.caveats))

    @cached_property
    def _is_in_percent(self) -> bool:
        return any(isinstance(change.leading[0], Relative) for change in self.findings)

    def _size_cells(self, presenter: FindingPresenter) -> tuple[str, str]:
        """The change and its interval. A column keeps to one scale, and the levels beside it give the amounts."""
        interval, scale = presenter.leading
        if self._is_in_percent:
            if presenter.finding.relative is None:
                return NO_VALUE, NO_VALUE
            interval = presenter.finding.relative
            scale = numbers.for_tables(interval, presenter.scales.change)
        return cell(scale, interval.value, signed=True), scale.span(interval.low, interval.high, signed=True)

    def _series(self, ranked: Sequence[Timeline], most: int) -> Exhibit:
        headings = ("series", "commits", "last", "level", "changes", "could miss")
        rows = [self._series_row(series) for series in ranked[:most]]
        return Exhibit(Table(headings, rows), remarks=only_in_json(len(ranked) - most, "more row"))

    def _series_row(self, series: Timeline) -> Row:
        outcome = _VERDICTS[series.verdict] if series.verdict else None
        if series.doubt:
            outcome = Outcome(DOUBTS[series.doubt].label, "unsure")
        cells = (
            self.narrator.name(series),
            f"{series.commits:,}",
            short(words.commit_name(series.last), LONGEST_COMMIT) or NO_VALUE,
            cell(words.value_scale(series), series.value),
            f"{series.changes:,}",
            words.missed(series) or NO_VALUE,
        )
        return Row(cells, outcome)

    def _charts(self) -> list[Block]:
        drawn = [series for series in self._ranked if series.commits][:MOST_CHARTS]
        charts = [
            series_chart(f"series-{number}", self.narrator.name(series), series, self.history)
            for number, series in enumerate(drawn, 1)
        ]
        remarks = ["The thin line is each commit's value, and each thick line a level."]
        if self.analysis.verdict:
            remarks.append("The claim is about the shaded commits.")
        if any(series.is_net_of_suite for series in drawn):
            remarks.append("Where a benchmark swings with the suite, it is drawn without those swings.")
        if len(self.history.series) > len(drawn):
            remarks.append(f"These are {len(drawn)} of {len(self.history.series):,} series, changed ones first.")
        exhibit = Exhibit(charts=charts, remarks=remarks, layout="grid" if self.is_suite else "wide")
        return [Heading("Commit by commit"), exhibit]


def _worded(caveat: Caveat) -> Caveat:
    return replace(caveat, message=caveat.in_general())


def _urgency(series: Timeline) -> tuple[bool, bool, int, float, bool, float]:
    """A key to sort by, highest first."""
    newest_change, its_size = 0, 0.0
    if series.changes:
        newest_change = series.course.stretches[-1].first
        its_size = abs(series.course.changes[-1].change or 0.0)
    is_refuted = series.verdict == "refuted"
    return series.is_suite, is_refuted, newest_change, its_size, bool(series.doubt), series.detectable_relative or 0.0


def _commit_row(commit: str | float | None, count: int) -> Row:
    """The heading above one commit's changes."""
    title = f"At {words.commit_name(commit)}"
    if count > 1:
        title += f": {plural(count, 'change')}"
    return Row((title, "", "", "", ""), is_total=True)
