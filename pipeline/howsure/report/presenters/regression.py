"""A regression: its slopes, predictions and crossovers, and a chart of each measure's lines."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import ClassVar

from howsure.caveats import (
    Bends,
    Extrapolated,
    Fault,
    LostRows,
    MayNotCross,
    NoVariation,
    PoorFit,
    StopsShort,
    TooFew,
)
from howsure.report import numbers
from howsure.report.blocks import NO_VALUE, Block, Exhibit, Fold, Heading, Paragraph, Row, Table
from howsure.report.charts.canvas import Chart
from howsure.report.charts.panels import MOST_FIGURES, in_figures, styles_of
from howsure.report.charts.regression import MOST_LINES, Lines, fit_chart
from howsure.report.grouping import grouped
from howsure.report.presenter import FindingPresenter
from howsure.report.presenters import details, suite
from howsure.report.presenters.study import MOST_ROWS, MOST_SECTIONS, Medium, StudyPresenter
from howsure.report.wording import conclusions, methods, plans
from howsure.report.wording import regression as words
from howsure.report.wording.caveats import FindingWording
from howsure.report.wording.labels import Labeller
from howsure.report.wording.words import capitalised, group_label, plural, several, system_name
from howsure.results import Analysis, Finding
from howsure.results.regression import FittedLine, NewValue

MOST_SAID = 3
#: Beyond those that the interval warrants, so that a hand calculation can be checked.
_FURTHER_PLACES = 2


def _lines_of(analysis: Analysis) -> list[FittedLine]:
    return [model for model in analysis.models if isinstance(model, FittedLine)]


class _OfLine(FindingPresenter):
    """A finding that was read off a fitted line. Each kind writes its own conclusion, in `sentences`."""

    @cached_property
    def neighbours(self) -> list[FittedLine]:
        """The lines of its measure and group, by system."""
        return [model for model in self.analysis.models_of(self.finding) if isinstance(model, FittedLine)]

    def model_of(self, position: int) -> FittedLine:
        return next(model for model in self.neighbours if model.system == self.finding.systems[position].name)

    @cached_property
    def model(self) -> FittedLine:
        return self.model_of(0)

    @property
    def against(self) -> str:
        return words.bare_name(self.model.against)

    @property
    def measured(self) -> str:
        """As in: the time of gzip."""
        name, system = words.measure_name(self.finding.measure, self.model.unit), self.model.system
        return name if system == self.finding.measure else f"the {name} of {system_name(system)}"

    @property
    def interval(self) -> str:
        """In brackets, to follow the estimate."""
        effect = self.finding.effect
        if effect.low is None and effect.high is None:
            return " (no interval)"
        if effect.low == effect.high:
            return " exactly"
        kind = "interval" if effect.sides == 2 else "bounds"
        return f" ({self.confidence} {kind} {self.scales.effect.span(effect.low, effect.high)})"

    def sentences(self) -> list[str]:
        raise NotImplementedError


class SlopePresenter(_OfLine):
    @property
    def subject(self) -> str:
        return f"the {words.slope_name(self.model)}"

    @property
    def result(self) -> str:
        """As in "time grows as n^1.9". It names a direction only if that is sure."""
        scale, value = self.scales.effect, self.finding.effect.value or 0.0
        if self.model.fit == "power":
            verb = "grows" if self._sign > 0 else "scales"
            return f"{self.measured} {verb} as {self.against}^{scale(value)}"
        step = f"each {self.model.against_unit or 'unit'} of {self.against}"
        if not self._sign:
            return f"{self.measured} changes by {scale(value, True)} for {step}"
        verb = "rises" if value > 0 else "falls"
        return f"{self.measured} {verb} by {scale.size(value)} for {step}"

    @property
    def _sign(self) -> int:
        """Zero unless it is sure."""
        effect = self.finding.effect
        if effect.low is not None and effect.low > 0:
            return 1
        if effect.high is not None and effect.high < 0:
            return -1
        return 0

    def sentences(self) -> list[str]:
        finding, model = self.finding, self.model
        if finding.claim and finding.fault:
            return self._withheld(finding.fault)
        if finding.effect.value is None:
            return [f"No line can be fitted to {self.measured}.", words.too_few(self, model)]
        opening = f"{self.result}{words.doubt(finding, model)}"
        if finding.effect.low is None:
            why = "every value lies exactly on the line" if finding.caveat(NoVariation) else "there is too little data"
            return [f"{opening}, but {why}, so there is no telling how sure that is."]
        if finding.claim is None:
            return [self._estimate()]
        if finding.verdict == "inconclusive":
            return [f"{self.result}{self.interval}.", conclusions.open_question(self), self.to_settle()]
        return [f"{opening}.", conclusions.how_sure(self, self.ruling, self.subject)]

    def _estimate(self) -> str:
        doubt = words.doubt(self.finding, self.model)
        if self._sign or self.finding.effect.method == "exact":
            return f"{self.result}{self.interval}{doubt}."
        slope = f"{self.subject} is {self.scales.effect(self.finding.effect.value)}{self.interval}"
        return f"The data cannot tell whether {self.measured} rises or falls with {self.against}: {slope}{doubt}."

    def _withheld(self, fault: Fault) -> list[str]:
        wording = FindingWording(self)
        if isinstance(fault, Bends):
            return [
                f"Overall {self.result}, but {fault.because(wording)}.",
                f"So the claim that it {self.claimed} is in doubt at the largest settings.",
            ]
        opening = f"No conclusion can be drawn, because {fault.because(wording)}."
        if isinstance(fault, LostRows) and self.finding.effect.value is not None:
            return [opening, f"In the rest, {self.result}."]
        return [opening, *fault.next_steps(wording)]

    def to_settle(self) -> str:
        if self.finding.caveat(PoorFit):
            return f"{capitalised(words.shape(self.model))} fits poorly, so add settings, not {several(self.sampled)}."
        return plans.to_settle(self)


class PredictionPresenter(_OfLine):
    @property
    def subject(self) -> str:
        return f"at {self.against} = {words.setting(self.model, float(self.finding.at or 0))}"

    @property
    def new_value(self) -> NewValue | None:
        return next((one for one in self.model.new_values if one.at == self.finding.at), None)

    def sentences(self) -> list[str]:
        finding = self.finding
        value = "too large to write"
        if finding.effect.value is not None:
            value = self.scales.effect(finding.effect.value)
        sentence = f"{capitalised(self.subject)} the fit puts {self.measured} at {value}{self.interval}"
        if new := self.new_value:
            sentence += f", and a single new value at {self.scales.effect.span(new.low, new.high)}"
        if finding.caveat(Extrapolated):
            sentence += ", if the curve keeps its shape that far"
        return [f"{sentence}{words.doubt(finding, self.model)}."]


class CrossoverPresenter(_OfLine):
    subject = "crossover"

    def sentences(self) -> list[str]:
        finding, models = self.finding, (self.model_of(0), self.model_of(1))
        flatter, steeper = (system_name(one.system) for one in sorted(models, key=lambda one: one.slope or 0.0))
        both = f"The lines of {' and '.join(system_name(one.system) for one in models)}"
        if finding.caveat(MayNotCross) or finding.effect.value is None:
            return [f"{both} may never cross: their {words.slope_name(self.model)}s cannot be told apart."]
        where = f"{self.against} = {self.scales.effect(finding.effect.value)}{self.interval}"
        beyond = finding.caveat(Extrapolated)
        if beyond and not beyond.smallest <= finding.effect.value <= beyond.largest:
            return [f"{both} would cross only outside the measured range, at {where}."]
        ahead = f"{steeper} is higher" if finding.better == "higher" else f"{flatter} is lower"
        sentence = f"{both} cross at {where}, above which {ahead}"
        if beyond:
            sentence += ", but the interval reaches outside the measured range"
        return [f"{sentence}{words.doubt(finding, self.model)}."]


class _Labeller(Labeller):
    """A finding is named by its group, its system and what it estimates."""

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis.findings)
        lines = _lines_of(analysis)
        self._model, self.heading = lines[0], ""
        self._systems = len({line.system for line in lines if line.system != line.measure})

    def __call__(self, finding: Finding) -> str:
        return ", ".join(filter(None, [self.series(finding), self._estimated(finding)]))

    def series(self, finding: Finding) -> str:
        """The name of the finding's line or lines, without what is estimated of them."""
        parts = [group_label(finding.group)]
        if self.by_measure:
            parts.append(words.bare_name(finding.measure))
        # A crossover is of two systems, so it needs their names only among three or more.
        systems_in_it = 2 if finding.kind == "crossover" else 1
        if self._systems > systems_in_it:
            parts.append(" and ".join(system.name for system in finding.systems))
        return ", ".join(filter(None, parts))

    def _estimated(self, finding: Finding) -> str:
        if finding.kind == "prediction":
            return f"at {words.bare_name(self._model.against)} = {words.setting(self._model, float(finding.at or 0))}"
        return words.slope_name(self._model) if finding.kind == "slope" else finding.kind


class RegressionStudy(StudyPresenter):
    kinds: ClassVar = {"slope": SlopePresenter, "prediction": PredictionPresenter, "crossover": CrossoverPresenter}

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self.lines = _lines_of(analysis)
        self.slopes = [one for one in self.findings if isinstance(one, SlopePresenter)]

    @cached_property
    def label(self) -> _Labeller:
        return _Labeller(self.analysis)

    @property
    def has_overview(self) -> bool:
        return True

    def conclusion_of(self, presenter: FindingPresenter) -> str:
        assert isinstance(presenter, _OfLine)
        return _conclusion(presenter.finding, presenter.sentences())

    def conclusion(self) -> str:
        return " ".join(
            [self._of_lines(), *words.zeros_left_out(self.slopes[0].model, [one.finding for one in self.slopes])]
        )

    def _of_lines(self) -> str:
        others = [one for one in self.findings if isinstance(one, PredictionPresenter | CrossoverPresenter)]
        if len(self.slopes) == 1:
            return _conclusion(
                self.slopes[0].finding, [text for one in (*self.slopes, *others) for text in one.sentences()]
            )
        claimed = [one for one in self.slopes if one.finding.claim]
        if claimed and self.analysis.verdict != "supported":
            return self._worst_of(claimed)
        crossovers = [one for one in others if isinstance(one, CrossoverPresenter)]
        crossing = self.conclusion_of(crossovers[0]) if len(crossovers) == 1 else ""
        ruling = self._all_hold(claimed) if claimed else ""
        return " ".join(filter(None, [self._all_slopes(crossing), ruling, crossing]))

    def _all_hold(self, claimed: Sequence[SlopePresenter]) -> str:
        claims = {one.claimed for one in claimed}
        is_shared = len(claims) == 1 and len(claimed) == len(self.slopes)
        held = f"each {claims.pop()}, as claimed" if is_shared else "every claim holds"
        return f"With {self.slopes[0].confidence} confidence {held}."

    def _worst_of(self, claimed: Sequence[SlopePresenter]) -> str:
        """One line that breaks the claim or leaves it open, and how many do. One with a grave caveat goes first."""
        troubled = [one for one in claimed if one.finding.verdict == "refuted"]
        outcome = "fails"
        if not troubled:
            troubled = [one for one in claimed if one.finding.verdict_alone != "supported"]
            outcome = "is open"
        grave = (Bends, LostRows, StopsShort, TooFew)
        worst = max(troubled, key=lambda one: any(map(one.finding.caveat, grave)))
        tally = f"The claim {outcome} for {len(troubled):,} of the {len(claimed):,} lines."
        return f"{_conclusion(worst.finding, worst.sentences()[:2])} {tally}"

    def _all_slopes(self, later: str) -> str:
        """A doubt that the `later` sentence raises is not said twice."""
        known = [one for one in self.slopes if one.finding.effect.value is not None]
        if not known:
            return words.too_few(self.slopes[0], self.slopes[0].model)
        known.sort(key=lambda one: one.finding.effect.value or 0.0)
        if len(known) > MOST_SAID:
            extent = f"runs from {self._named_slope(known[0])} to {self._named_slope(known[-1])}"
        else:
            extent = f"is {' and '.join(map(self._named_slope, known))}"
        sentence = f"Against {known[0].against}, {known[0].subject} {extent}"
        poor = next((one for one in known if one.finding.caveat(PoorFit)), None)
        if poor and (doubt := words.doubt(poor.finding, poor.model)) not in later:
            sentence += doubt
        return f"{sentence}."

    def _named_slope(self, slope: SlopePresenter) -> str:
        return f"{slope.scales.effect(slope.finding.effect.value)} for {self.label.series(slope.finding)}"

    def study_sentences(self) -> list[str]:
        return [*words.method_sentences(self.analysis.findings, self.lines[0]), *super().study_sentences()]

    def columns(self, findings: Sequence[Finding], label: Labeller) -> list[str]:
        # "n" is often what the measure is fitted against.
        return [several(self.findings[0].sampled), "estimate"]

    def overview(self, medium: Medium, most_rows: int = MOST_ROWS) -> list[Block]:
        ranked, footnotes = suite.worst_first(self.findings), suite.Footnotes()
        table = self._table(ranked[:most_rows], self.label, footnotes)
        charts = self._charts() if medium == "page" else []
        remarks = [] if medium == "terminal" else self._remarks(ranked, most_rows)
        if charts:
            remarks.append(
                f"A band is the {numbers.level(self.analysis.confidence)} interval of the fitted value at each point. "
                "Any rings are predictions, and a dotted line is a crossover."
            )
            drawn = sum(len(panel.models) for figure in self._figures[:MOST_FIGURES] for panel in figure)
            if undrawn := sum(line.drawing is not None for line in self.lines) - drawn:
                remarks.append(f"Not drawn: {plural(undrawn, 'more line')}.")
        return [Exhibit(table, charts, footnotes=footnotes.texts, remarks=remarks, layout="wide")]

    @cached_property
    def _figures(self) -> list[list[Lines]]:
        """For each measure, a panel for each group. Where they do not all fit, the worst news is kept."""
        slopes = suite.worst_first(self.slopes) if any(one.finding.claim for one in self.slopes) else self.slopes
        in_order = (*(slope.finding for slope in slopes), *self.analysis.findings)
        by_place = grouped(in_order, lambda finding: (finding.measure, *finding.group.values()))
        by_measure: dict[str, list[Lines]] = {}
        for (measure, *_), findings in by_place.items():
            lines = [one for one in self.analysis.models_of(findings[0]) if isinstance(one, FittedLine) and one.drawing]
            if lines:
                by_measure.setdefault(measure, []).append(Lines(lines[:MOST_LINES], findings))
        return in_figures(by_measure.values())

    def _charts(self) -> list[Chart]:
        styles = styles_of(self.lines)
        return [fit_chart(f"fit-{number}", one, styles) for number, one in enumerate(self._figures[:MOST_FIGURES], 1)]

    def details(self, with_charts: bool) -> list[Block]:
        working: list[Block] = []
        for presenter in suite.worst_first(self.findings)[:MOST_SECTIONS]:
            working += [Paragraph([f"{self.label(presenter.finding)}:"]), *details.method_blocks(presenter)]
        blocks: list[Block] = [Paragraph(self._plans())]
        if tables := self.further_tables():
            blocks += [Heading("By the book"), *map(Exhibit, tables)]
        return [*blocks, Fold("The fitted lines", [self._lines_table()]), Fold("Method", working)]

    def further_tables(self) -> list[Table]:
        """Those of `method: textbook`."""
        return [table for table in (self._coefficients_table(), self._predictions_table()) if table.rows]

    def _coefficients_table(self) -> Table:
        rows = []
        for slope in self.slopes[:MOST_SECTIONS]:
            line = slope.model
            names = {"intercept": words.intercept_name(line), "slope": words.slope_name(line)}
            for one in line.coefficients:
                name = ", ".join(filter(None, [self.label.series(slope.finding), names[one.name]]))
                scale = numbers.Scale(1.0, "", numbers.places_for(one.se or abs(one.value), 4))
                rows.append(Row((name, scale(one.value), scale(one.se), scale.span(one.low, one.high))))
        interval = f"{numbers.level(self.analysis.confidence)} interval"
        return Table(("coefficient", "estimate", "standard error", interval), rows)

    def _predictions_table(self) -> Table:
        rows = []
        for one in self.findings:
            if isinstance(one, PredictionPresenter) and (new := one.new_value):
                effect = one.finding.effect
                scale = replace(one.scales.effect, places=one.scales.effect.places + _FURTHER_PLACES)
                spans = scale.span(effect.low, effect.high), scale.span(new.low, new.high)
                rows.append(Row((self.label(one.finding), scale(effect.value), *spans)))
        level = numbers.level(self.analysis.confidence)
        mean = "geomean" if self.lines[0].fit == "power" else "mean"
        headings = ("prediction", "fitted", f"{level} for the {mean}", f"{level} for one value")
        return Table(headings, rows[:MOST_ROWS])

    def _lines_table(self) -> Table:
        rows = []
        for slope in self.slopes[:MOST_SECTIONS]:
            line = slope.model
            figures = (line.intercept, line.slope, line.r_squared, line.p_lack_of_fit)
            cells = [NO_VALUE if figure is None else numbers.plain(figure) for figure in figures]
            rows.append(Row((self.label.series(slope.finding) or line.measure, f"{line.settings:,}", *cells)))
        intercept = words.intercept_name(self.lines[0])
        return Table(("", "settings", intercept, words.slope_name(self.lines[0]), "R²", "lack of fit, p"), rows)

    def caveats(self) -> list[Block]:
        return []

    def _plans(self) -> list[str]:
        return _plan_sentences(self.slopes[0]) if len(self.slopes) == 1 else []

    def brief_details(self) -> list[Block]:
        sentences = [*self._plans(), *suite.needs_sentences(self.findings), *self.study_sentences()]
        first, *others = self.slopes
        if not others and not any(map(first.finding.caveat, (Bends, LostRows))):
            sentences += methods.evidence(first)
        return [*self.further_tables(), Paragraph(sentences)]

    def plan(self) -> list[Block]:
        blocks: list[Block] = []
        for slope in self.slopes:
            sentences = _plan_sentences(slope)
            if slope.finding.verdict == "inconclusive":
                sentences += slope.sentences()
            if not sentences:
                continue
            if name := self.label.series(slope.finding):
                sentences = [f"{name}:", *sentences]
            blocks.append(Paragraph(sentences))
        if not blocks:
            return [Paragraph(["There is nothing to plan for. Add accuracy (how wide the slope's interval may be)."])]
        return [*blocks, Paragraph(["Counts are over all the settings together, spread as they are now."])]


def _plan_sentences(slope: SlopePresenter) -> list[str]:
    if slope.finding.plan.met is False and slope.finding.caveat(PoorFit):
        return [f"The accuracy target of {plans.target(slope)} is not met.", slope.to_settle()]
    return plans.plan_sentences(slope)


def _conclusion(finding: Finding, sentences: Sequence[str]) -> str:
    """The first few sentences as one conclusion, after the name of the finding's group."""
    first, *rest = filter(None, sentences)
    # A sentence may also start with a column's name, which keeps its case.
    if first.startswith("the "):
        first = capitalised(first)
    text = " ".join([first, *rest[: MOST_SAID - 1]])
    return f"{group_label(finding.group)}: {text}" if finding.group else text
