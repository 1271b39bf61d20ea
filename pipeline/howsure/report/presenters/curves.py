"""Curves: a figure for each measure, and for each panel a table of settings by systems."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import ClassVar

from howsure.caveats import OneValue
from howsure.report import numbers
from howsure.report.blocks import NO_VALUE, Block, Exhibit, Fold, Item, Outcome, Paragraph, Row, Table
from howsure.report.charts.curves import curves_chart
from howsure.report.charts.panels import MOST_FIGURES, in_figures, styles_of
from howsure.report.curves import Panel, panels_of
from howsure.report.names import short
from howsure.report.numbers import Scale
from howsure.report.presenters import suite
from howsure.report.presenters.comparison import ComparisonPresenter
from howsure.report.presenters.estimate import EstimatePresenter
from howsure.report.presenters.study import MOST_ROWS, Medium, StudyPresenter
from howsure.report.wording import curves as words
from howsure.report.wording import methods, suites
from howsure.report.wording.labels import Labeller
from howsure.report.wording.words import group_label, plural
from howsure.results import Analysis, Finding
from howsure.results.curves import POINT

#: By medium: the most panels that get a table, and the most settings in each.
_ROOM = {"terminal": (12, 20), "summary": (3, 12), "page": (60, 120), "text": (60, 120)}
#: The characters that a table's columns of systems may take together, and the most for one system's name.
_WIDTH, _LONGEST_NAME = 80, 23
_LEADS = "*"


class PointPresenter(EstimatePresenter):
    def in_brief(self, label: Labeller) -> str:
        """A point is at a setting, where an estimate is in a group."""
        return super().in_brief(label) and f"{self.result} at {_place(self.finding)}"


def _place(finding: Finding) -> str:
    return ", ".join(f"{column} = {text}" for column, text in finding.group.items())


class _Labeller(Labeller):
    """A lone curve is named after its measure, which need not be said twice."""

    def without_measure(self, finding: Finding, in_its_place: str = "") -> str:
        system = finding.systems[-1].name
        is_named = self.by_system if finding.kind != POINT else system != finding.measure
        parts = [group_label(finding.group), in_its_place if self.by_measure else "", system if is_named else ""]
        return ", ".join(filter(None, parts))


class CurvesStudy(StudyPresenter):
    kinds: ClassVar = {POINT: PointPresenter, "comparison": ComparisonPresenter}

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self.by_measure = panels_of(analysis)
        self.panels = [panel for own in self.by_measure for panel in own]
        self.claimed = [one for one in self.findings if one.finding.claim]

    @cached_property
    def label(self) -> Labeller:
        return _Labeller(self.analysis.findings)

    @property
    def has_overview(self) -> bool:
        return True

    def headline(self) -> Outcome:
        return super().headline() if self.claimed else Outcome("Curves", "neutral")

    def conclusion(self) -> str:
        if self.claimed:
            return suites.overall_conclusion(self.claimed, self.label, []) + self._limit()
        return " ".join(words.conclusion(self.by_measure))

    def _limit(self) -> str:
        """Of several systems a suite's conclusion says only "the claim", so a limit that they share is spelt out."""
        limits = {f"the {one.quantity} {one.claimed}" if one.finding.kind == POINT else "" for one in self.claimed}
        has_systems = len({one.finding.name for one in self.claimed}) > 1
        return (
            f" The claim is that {limits.pop()} at every point."
            if has_systems and len(limits) == 1 and all(limits)
            else ""
        )

    def study_sentences(self) -> list[str]:
        """Only claims share the error rate."""
        claimed = replace(self.analysis, findings=tuple(one.finding for one in self.claimed))
        sentences = methods.study_sentences(claimed)
        plain = [one for one in self.analysis.findings if one.claim is None and one.effect.low is not None]
        if used := "; ".join(dict.fromkeys(one.effect.method for one in plain if not one.caveat(OneValue))):
            sentences.append(f"Each point has its own {numbers.level(self.analysis.confidence)} interval ({used}).")
        if targets := [one.plan.met for one in self.analysis.findings if one.plan.met is not None]:
            advice = "" if all(targets) else "; `howsure plan` says what the others need"
            sentences.append(f"{sum(targets):,} of {len(targets):,} findings meet the accuracy target{advice}.")
        if not self.claimed and any(map(_is_measured_once, self.panels)):
            sentences.append("To measure how runs vary, run each several times; or state it in between_runs.")
        undirected = (one for one in self.panels if not (one.findings[0].better or words.is_a_time(one.findings[0])))
        if guessed := next((one.leads[0] for one in undirected if one.leads), None):
            sentences.append(
                f"Nothing says which way is better, so the {guessed.first_is} values come first (set better)."
            )
        if any(map(words.is_tested, self.panels)):
            allowance = "" if self.analysis.multiplicity == "none" else ", allowing for the number of settings"
            sentences.append(f"A system leads ({_LEADS}) where it surely beats every other{allowance}.")
        return sentences

    def columns(self, findings: Sequence[Finding], label: Labeller) -> list[str]:
        return ["baseline", "candidate", "change"] if findings[0].kind != POINT else ["n", "estimate"]

    def overview(self, medium: Medium, most_rows: int = MOST_ROWS) -> list[Block]:
        footnotes, (most_panels, most_settings) = suite.Footnotes(), _ROOM[medium]
        blocks: list[Block] = [self._figures()] if medium == "page" else []
        blocks += self._claims(footnotes, min(most_rows, most_panels * most_settings))
        tables: list[Block] = []
        for panel in self.panels[:most_panels]:
            tables += self._panel(panel, medium, footnotes, min(most_settings, most_rows))
        if len(self.panels) > most_panels:
            where = "the JSON" if medium in ("page", "text") else "the report and the JSON"
            tables.append(Paragraph([f"{plural(len(self.panels) - most_panels, 'more table')}: see {where}."]))
        is_long = medium == "page" and len(self.panels) > words.MOST_TOLD
        return [*blocks, *([Fold("The values", tables)] if is_long else tables), Exhibit(footnotes=footnotes.texts)]

    def _claims(self, footnotes: suite.Footnotes, most_rows: int) -> Iterator[Block]:
        """A row for each setting that was judged."""
        for kind in self.kinds:
            if ranked := suite.worst_first([one for one in self.claimed if one.finding.kind == kind]):
                more = [f"{plural(len(ranked) - most_rows, 'more finding')}: see the JSON."] * (len(ranked) > most_rows)
                yield Exhibit(self._table(ranked[:most_rows], self.label, footnotes), remarks=more, layout="wide")

    def _figures(self) -> Exhibit:
        styles = styles_of([curve for panel in self.panels for curve in panel.curves])
        figures = in_figures(self.by_measure)
        charts = [curves_chart(f"curves-{number}", one, styles) for number, one in enumerate(figures[:MOST_FIGURES], 1)]
        undrawn = sum(map(len, figures[MOST_FIGURES:]))
        remarks = [f"Not drawn: {plural(undrawn, 'more panel')}."] if undrawn else []
        return Exhibit(charts=charts, remarks=remarks, layout="wide")

    def _panel(self, panel: Panel, medium: Medium, footnotes: suite.Footnotes, most_settings: int) -> list[Block]:
        settings, scale = _thinned(panel, most_settings), panel.scale
        title = panel.quantity + (f" ({scale.suffix.strip()})" if scale.suffix else "")
        if better := panel.findings[0].better:
            title += f", {better} is better"
        title = ": ".join(filter(None, [panel.group, title]))
        remarks = words.about(panel) if len(self.panels) > 1 or self.claimed else []
        if len(settings) < len(panel.settings):
            remarks.append(f"The table shows {len(settings):,} of the {len(panel.settings):,} settings.")
        *tables, last = _tables(panel, settings, footnotes, is_compact=medium == "terminal")
        exhibits = [*(Exhibit(table) for table in tables), Exhibit(last, remarks=[" ".join(remarks)] * bool(remarks))]
        if medium == "terminal":
            return [replace(exhibits[0], caption=[Item(title)]), *exhibits[1:]]
        return [Paragraph([title]), *exhibits]

    def details(self, with_charts: bool) -> list[Block]:
        return []

    def brief_details(self) -> list[Block]:
        """Only a table of claims has a column of what each finding needs."""
        return [Paragraph([*suite.needs_sentences(self.claimed), *self.study_sentences()])]

    def caveats(self) -> list[Block]:
        return []


def _thinned(panel: Panel, most: int) -> list[float]:
    """Evenly spread settings, with those that the sentences name."""
    settings, led = panel.settings, words.leaders(panel)
    if len(settings) <= most:
        return settings
    named = {curve.at for curve in panel.curves if curve.at is not None}
    named |= {at for pair in pairwise(led) if led[pair[0]] != led[pair[1]] for at in pair}
    kept = {settings[-1], *sorted(named)[: most // 3]}
    return sorted({*kept, *settings[:: math.ceil(len(settings) / (most - len(kept)))]})


def _tables(panel: Panel, settings: Sequence[float], footnotes: suite.Footnotes, is_compact: bool) -> list[Table]:
    """As many as it takes to fit the systems across a page."""
    led = words.leaders(panel) if words.is_tested(panel) else {}
    columns = {
        name: [_cell(own.get(at), panel.scale, is_compact) + _mark(led, at, name, is_compact) for at in settings]
        for name, own in panel.points.items()
    }
    headings = dict(zip(columns, _short_names(list(columns)) if is_compact else columns, strict=True))
    widths = {name: max(map(len, [headings[name], *cells])) + 2 for name, cells in columns.items()}
    # The conclusion says so, which spares every row a footnote.
    is_once = _is_measured_once(panel)
    tables = []
    for names in _side_by_side(widths):
        rows = []
        for row, at in enumerate(settings):
            here = [panel.points[name][at] for name in names if at in panel.points[name]]
            if is_once:
                here = [
                    replace(one, caveats=tuple(c for c in one.caveats if not isinstance(c, OneValue))) for one in here
                ]
            notes = sorted({note for finding in here for note in footnotes.numbers_for(finding)})
            rows.append(Row((panel.setting(at), *(columns[name][row] for name in names)), notes=tuple(notes)))
        tables.append(Table((panel.against, *(headings[name] for name in names)), rows))
    return tables


def _is_measured_once(panel: Panel) -> bool:
    return all(one.caveat(OneValue) or one.effect.value is None for one in panel.findings)


def _short_names(names: Sequence[str]) -> list[str]:
    """Long names lose the words that they all share, and then their middles."""
    if max(map(len, names)) <= _LONGEST_NAME and len(names) * max(map(len, names)) <= _WIDTH:
        return list(names)
    split = [re.split(r"[\s_]+", name) for name in names]
    own = [" ".join(word for word in one if not all(word in other for other in split)) for one in split]
    for choice in (own, names):
        shortened = [short(name, _LONGEST_NAME) for name in choice]
        if all(shortened) and len(set(shortened)) == len(names):
            return shortened
    return [f"{at}. {short(name, _LONGEST_NAME - 4)}" for at, name in enumerate(names, 1)]


def _side_by_side(widths: dict[str, int]) -> list[list[str]]:
    sets: list[list[str]] = [[]]
    for name, width in widths.items():
        if sets[-1] and sum(map(widths.__getitem__, sets[-1])) + width > _WIDTH:
            sets.append([])
        sets[-1].append(name)
    return sets


def _mark(led: dict[float, str], at: float, name: str, is_compact: bool) -> str:
    """A terminal pads the other cells, so that the digits stay in line."""
    return _LEADS if led.get(at) == name else " " * (is_compact and bool(led))


def _cell(point: Finding | None, scale: Scale, is_compact: bool) -> str:
    """An interval that is only assumed is the same share of every value, so it is said once."""
    if point is None or point.effect.value is None:
        return NO_VALUE
    value, low, high = point.effect.value, point.effect.low, point.effect.high
    if low is None or high is None or low == high or point.caveat(OneValue):
        return numbers.plain(value * scale.factor)
    reach = max(value - low, high - value)
    own = Scale(scale.factor, "", numbers.places_for(reach * scale.factor))
    return f"{own(value)} ±{own(reach)}" if is_compact else f"{own(value)} ({own.span(low, high)})"
