"""A factorial experiment: its terms by their share, then its settings."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import ClassVar

from howsure.caveats import Caveat
from howsure.report import numbers
from howsure.report.blocks import Block, Bullets, Exhibit, Fold, Heading, Item, Outcome, Paragraph, Row, Table
from howsure.report.charts.factorial import model_charts
from howsure.report.numbers import Scale
from howsure.report.presenter import FindingPresenter, ScaledInterval, cell
from howsure.report.presenters import anova
from howsure.report.presenters.details import affected_by, bullets, only_in_json
from howsure.report.presenters.study import MOST_ROWS, Medium, StudyPresenter
from howsure.report.wording import factorial as words
from howsure.report.wording.caveats import message
from howsure.report.wording.words import group_label, listed, plural
from howsure.results import Analysis, Effect, Relative
from howsure.results.factorial import FactorialModel, ModelTerm

#: These keep a large experiment legible. The JSON has every model, term and setting.
MOST_MODELS, MOST_CHARTED, MOST_SETTINGS = 20, 3, 64
MOST_BRIEF_TERMS, MOST_BRIEF_LEVELS, MOST_BRIEF_SETTINGS = 16, 8, 5
_MATTERS, _NOT_SHOWN = Outcome("matters", "found"), Outcome("not shown", "unsure")


class TermPresenter(FindingPresenter):
    """The effect of a factor or an interaction, or that of one level of a factor that has several."""

    is_change = True

    @cached_property
    def leading(self) -> tuple[Effect | Relative, Scale]:
        if self.finding.relative:
            return self.finding.relative, self.scales.change
        return self.finding.effect, self.scales.effect

    @property
    def step(self) -> str:
        """As in: 2 to 8. An interaction has none."""
        systems = self.finding.systems
        return " to ".join(system.name for system in systems) if len(systems) > 1 else ""

    @property
    def factor(self) -> str:
        name = self.finding.name or ""
        return name.removesuffix(f"={self.finding.systems[-1].name}") if self.finding.kind == "level" else name

    @property
    def subject(self) -> str:
        if self.step:
            return f"the effect of {self.factor} going from {self.step}"
        return f"the effect of {self.factor}"

    def macro_intervals(self) -> dict[str, ScaledInterval]:
        return {"Effect": ScaledInterval(*self.leading, True)}


class FactorialStudy(StudyPresenter):
    kinds: ClassVar = {"term": TermPresenter, "level": TermPresenter}

    @cached_property
    def models(self) -> list[FactorialModel]:
        return [model for model in self.analysis.models if isinstance(model, FactorialModel)]

    @cached_property
    def _by_model(self) -> dict[tuple[str, ...], list[TermPresenter]]:
        effects: dict[tuple[str, ...], list[TermPresenter]] = {}
        for one in self.findings:
            assert isinstance(one, TermPresenter)
            effects.setdefault((one.finding.measure, *one.finding.group.values()), []).append(one)
        return effects

    def _effects(self, model: FactorialModel) -> list[TermPresenter]:
        return self._by_model[model.measure, *model.group.values()]

    @property
    def has_overview(self) -> bool:
        return True

    def headline(self) -> Outcome:
        if self.analysis.verdict:
            return super().headline()
        if count := sum(term.matters for model in self.models for term in model.terms):
            return Outcome(f"{plural(count, 'term')} {'matters' if count == 1 else 'matter'}", "found")
        is_judged = any(term.p_adjusted is not None for model in self.models for term in model.terms)
        return Outcome("No effect shown" if is_judged else "Shares only", "unsure")

    def conclusion(self) -> str:
        if len(self.models) == 1:
            sentences = words.of_model(self.models[0], numbers.level(self.analysis.confidence))
        else:
            sentences = [words.of_models(self.models)]
        return " ".join([*self._ruling(), *sentences][:3] + words.reservations(self.models))

    def _ruling(self) -> list[str]:
        """About the effect that decides a stated claim."""
        claimed = [one for one in self.findings if one.finding.has_stated_claim]
        if not claimed:
            return []
        if self.analysis.verdict == "supported" and len(claimed) > 1:
            return ["The claim holds for every factor's effect, averaged over the other factors."]
        deciding = max(
            claimed, key=lambda one: (one.finding.verdict == "refuted", one.finding.verdict_alone != "supported")
        )
        where = ", ".join(filter(None, [deciding.finding.measure, group_label(deciding.finding.group)]))
        return [words.of_effect(deciding, f" (for {where})" if len(self.models) > 1 else "")]

    def conclusion_of(self, presenter: FindingPresenter) -> str:
        return words.of_effect(presenter)

    def study_sentences(self) -> list[str]:
        return words.method_sentences(self.analysis, self.models)

    def narrated(self) -> Analysis:
        models = tuple(replace(model, caveats=self._worded(model)) for model in self.models)
        return replace(super().narrated(), models=models)

    def _worded(self, model: FactorialModel) -> tuple[Caveat, ...]:
        return tuple(replace(one, message=message(self._effects(model)[0], one)) for one in model.caveats)

    def overview(self, medium: Medium, most_rows: int = MOST_ROWS) -> list[Block]:
        is_brief = medium in ("terminal", "summary")
        most_terms = min(most_rows, MOST_BRIEF_TERMS) if is_brief else most_rows
        shown = self.models[: min(MOST_MODELS, most_rows)]
        blocks: list[Block] = []
        for model in shown:
            if len(self.models) > 1:
                sentences = words.of_model(model, numbers.level(self.analysis.confidence))
                blocks += [Heading(words.title(model)), Paragraph(sentences)]
            blocks.append(self._terms(model, most_terms, is_brief))
        if omitted := only_in_json(len(self.models) - len(shown), "more model"):
            blocks.append(Paragraph(omitted))
        return blocks

    def _terms(self, model: FactorialModel, most: int, is_brief: bool) -> Exhibit:
        """The table of a model's terms, the largest first."""
        shown, effects = words.largest_first(model.terms)[:most], self._effects(model)
        rows: list[Row] = []
        omitted = len(model.terms) - len(shown)
        for term in shown:
            own = self._term_rows(term, [one for one in effects if one.factor == term.name])
            kept = own[: MOST_BRIEF_LEVELS + 1] if is_brief else own
            rows += kept
            omitted += len(own) - len(kept)
        rows += [Row((name, words.share(size), "", "", "")) for name, size in words.other_shares(model)]
        interval = effects[0].interval_heading(self.analysis.confidence)
        table = Table(("term", "share", "effect", interval, "p"), rows)
        return Exhibit(table, remarks=only_in_json(omitted, "more row") + _aliases(model, shown))

    def _term_rows(self, term: ModelTerm, effects: Sequence[TermPresenter]) -> list[Row]:
        """One row for a term with one effect. Otherwise a row for the term, and one for each of its levels."""
        outcome = _outcome(term)
        p_value = anova.p_cell(term.p_adjusted, 1 - self.analysis.confidence)
        if len(effects) != 1:
            levels = [_effect_row(f"{term.name} ({one.step})", "", one, "", None) for one in effects]
            return [Row((term.name, words.share(term.share), "", "", p_value), outcome), *levels]
        (only,) = effects
        name = f"{term.name} ({only.step})" if only.step else term.name
        return [_effect_row(name, words.share(term.share), only, p_value, outcome)]

    def details(self, with_charts: bool) -> list[Block]:
        blocks = self.caveats()
        for number, model in enumerate(self.models[:MOST_MODELS], 1):
            blocks += self._model_details(model, number, with_charts and number <= MOST_CHARTED)
        return blocks

    def _model_details(self, model: FactorialModel, number: int, with_charts: bool) -> list[Block]:
        title, chart_suffix = "", ""
        if len(self.models) > 1:
            title, chart_suffix = f": {words.title(model)}", f"-{number}"
        blocks: list[Block] = []
        remarks = words.interactions(model)[:MOST_BRIEF_TERMS]
        charts = model_charts(model, chart_suffix) if with_charts else []
        if charts:
            remarks.append("Lines that are not parallel show an interaction. Dotted lines could be noise.")
        if remarks:
            blocks += [Heading(f"Effects and interactions{title}"), Exhibit(charts=charts, remarks=remarks)]
        blocks += [Heading(f"The settings{title}"), _settings(model, MOST_SETTINGS), Paragraph([self._plan(model)])]
        heading, alpha = f"Analysis of variance{title}", 1 - self.analysis.confidence
        if model.anova:
            return [Heading(heading), anova.exhibit(model.anova, alpha), *blocks]
        return [*blocks, Fold(heading, [_analysis_of_variance(model, alpha)])]

    def further_tables(self) -> list[Table]:
        """A paper's table has no heading above it, so among several its first column says what it is of."""
        alpha, is_one = 1 - self.analysis.confidence, len(self.models) == 1
        shown = [model for model in self.models[:MOST_MODELS] if model.anova]
        return [anova.table(model.anova, alpha, "source" if is_one else words.title(model)) for model in shown]

    def caveats(self) -> list[Block]:
        affected = affected_by((words.title(model), caveat) for model in self.models for caveat in model.caveats)
        items = [
            Item(text if len(self.models) == 1 else f"{text} This affects {titles}.")
            for text, titles in affected.items()
        ]
        return bullets(items[:MOST_MODELS])

    def brief_details(self) -> list[Block]:
        blocks: list[Block] = []
        for model in self.models[:MOST_MODELS]:
            if model.anova:
                title = f"Analysis of variance: {words.title(model)}"
                blocks.append(anova.exhibit(model.anova, 1 - self.analysis.confidence, title))
        if len(self.models) == 1 and self.models[0].better:
            blocks.append(_settings(self.models[0], MOST_BRIEF_SETTINGS))
        if self._has_target:
            blocks += self._plans()
        return [*blocks, *self.caveats(), Paragraph(self.study_sentences())]

    def plan(self) -> list[Block]:
        sentences = self.study_sentences()
        if not self._has_target:
            sentences = ["Give an accuracy, such as 2%, to learn how many replicates that takes.", *sentences]
        return [*self._plans(), *self.caveats(), Paragraph(sentences)]

    @property
    def _has_target(self) -> bool:
        return any(one.finding.plan.met is not None for one in self.findings)

    def _plan(self, model: FactorialModel) -> str:
        return words.plan_sentence(self._effects(model), model)

    def _plans(self) -> list[Block]:
        if len(self.models) == 1:
            return [Paragraph([self._plan(self.models[0])])]
        return [Bullets([Item(self._plan(model), words.title(model)) for model in self.models])]


def _outcome(term: ModelTerm) -> Outcome | None:
    if term.p_adjusted is None:
        return None
    return _MATTERS if term.matters else _NOT_SHOWN


def _effect_row(name: str, share: str, effect: TermPresenter, p_value: str, outcome: Outcome | None) -> Row:
    """Under a stated claim the row's word is about the claim, so the p-value, which is not, is left out."""
    interval, scale = effect.tabled
    if effect.finding.has_stated_claim:
        p_value, outcome = "", effect.outcome
    estimate = cell(scale, interval.value, True)
    span = scale.span(interval.low, interval.high, True)
    return Row((name, share, estimate, span, p_value), outcome)


def _aliases(model: FactorialModel, shown: Sequence[ModelTerm]) -> list[str]:
    """A remark on the terms that the design confounds, as a fractional factorial does."""
    mixed = [f"{term.name} from {listed(term.aliased, 1)}" for term in shown if term.aliased]
    in_terms = {name for term in model.terms for name in term.aliased}
    if constant := [name for name in model.aliased if name not in in_terms]:
        mixed.append(f"the {'blocks' if model.block_by else 'overall mean'} from {listed(constant, 1)}")
    return [f"Aliases: the data cannot tell {'; '.join(mixed)}."] if mixed else []


def _settings(model: FactorialModel, most: int) -> Exhibit:
    """The table of the settings that were measured, with those marked that could be the best."""
    scale = words.value_scale(model)
    contenders = sum(bool(one.could_be_best) for one in model.settings)
    best = Outcome("best", "good") if contenders == 1 else Outcome("could be best", "unsure")
    rows = []
    for setting in model.settings[:most]:
        cells = (words.setting_name(setting), f"{setting.n:,}", scale(setting.value))
        rows.append(Row(cells, best if setting.could_be_best else None))
    remarks = []
    if len(model.settings) > most:
        remarks.append(f"These are {most} of {len(model.settings):,} settings.")
    if contenders > 1 and model.method != "exact":
        remarks.append("The best of several close results is usually a little lucky, so expect less of it next time.")
    return Exhibit(Table(("setting", "n", words.measure_name(model)), rows), remarks=remarks)


def _analysis_of_variance(model: FactorialModel, alpha: float) -> Table:
    rows = []
    for term in model.terms:
        rows.append(Row((term.name, f"{term.df:,}", words.share(term.share), anova.p_cell(term.p_value, alpha))))
    rows.append(Row(("noise", f"{model.residual_df:,}", words.share(model.residual_share), "")))
    return Table(("term", "degrees of freedom", "share", "p, unadjusted"), rows)
