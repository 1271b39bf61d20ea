"""One finding in full, whatever its kind."""

import math
from collections.abc import Iterable, Sequence

from howsure.caveats import Caveat
from howsure.report import numbers
from howsure.report.blocks import Block, Bullets, Exhibit, Fold, Heading, Item, Paragraph, Row, Table
from howsure.report.charts.canvas import Chart
from howsure.report.charts.diagnostics import diagnostic_charts
from howsure.report.charts.finding import interval_charts, plan_charts
from howsure.report.presenter import FindingPresenter
from howsure.report.wording import methods, plans
from howsure.report.wording.words import listed, plural
from howsure.results import Step


def finding_blocks(presenter: FindingPresenter, chart_suffix: str | None) -> list[Block]:
    """`chart_suffix` ends the name of each chart. With None there are no charts."""
    answer, plan, diagnostics = [], [], []
    if chart_suffix is not None:
        answer = interval_charts(presenter, chart_suffix) + presenter.charts(chart_suffix)
        plan = plan_charts(presenter, chart_suffix)
        diagnostics = diagnostic_charts(presenter, chart_suffix)
    table = None if presenter.analysis.basis == "assumptions" else presenter.table()
    blocks: list[Block] = [Exhibit(table, answer), *_plan(presenter, plan)]
    if errors := methods.error_items(presenter):
        blocks += [Heading("How this could be wrong"), Bullets(errors)]
    if presenter.finding.caveats:
        blocks += [Heading("Caveats"), caveat_bullets(presenter)]
    blocks.append(Fold("Method", method_blocks(presenter)))
    if diagnostics:
        blocks.append(Fold("Diagnostics", [Exhibit(charts=diagnostics)]))
    return blocks


def caveat_bullets(presenter: FindingPresenter) -> Bullets:
    return Bullets([Item(caveat.message) for caveat in presenter.finding.caveats])


def _plan(presenter: FindingPresenter, charts: list[Chart]) -> list[Block]:
    finding, is_guess = presenter.finding, presenter.analysis.basis == "assumptions"
    sentences = plans.plan_sentences(presenter)
    if is_guess:
        # The conclusion has said the first.
        sentences = sentences[1:]
    needs_more = is_guess or finding.plan.met is False or finding.verdict == "inconclusive"
    table = plan_table(presenter) if needs_more else None
    if not sentences and not table:
        return []
    return [Heading("How much data is needed"), Exhibit(table, charts, remarks=sentences, layout="beside")]


def plan_table(presenter: FindingPresenter) -> Table | None:
    """The sample size that each goal takes."""
    finding, plan = presenter.finding, presenter.finding.plan
    condition = "estimate holds" if finding.count else "guesses hold"
    counts = {
        "meet the accuracy target": plan.n,
        "meet it nine times in ten": plan.n_assured,
        "meet it by the z formula": plan.n_textbook,
        "support the claim as often as power asks": plan.n_power,
        f"settle the claim, if the {condition}": plan.n_decide,
    }
    if finding.overlap != "apart":
        counts["separate the systems' own intervals"] = plan.n_non_overlap
    rows = [Row((goal, f"{count:,}")) for goal, count in counts.items() if count]
    return Table(("to", presenter.counted), rows) if rows else None


def method_blocks(presenter: FindingPresenter) -> list[Block]:
    """The method in words, and its working as a table that a reader can check with a calculator."""
    sentences, unit = methods.method_sentences(presenter), presenter.finding.unit
    rows = [_step_row(step) for step in presenter.finding.evidence.working()]
    if not rows:
        return [Paragraph(sentences)]
    if unit:
        sentences.append(f"The figures below are in {'µs' if unit == 'us' else unit}.")
    return [Paragraph(sentences), Table(("step", "formula", "with its numbers", "result"), rows, labels=3)]


def _step_row(step: Step) -> Row:
    by_name = step.formula.format_map({name: name for name in step.numbers})
    by_value = step.formula.format_map({name: _operand(value) for name, value in step.numbers.items()})
    results = step.result if isinstance(step.result, tuple) else (step.result,)
    formula = " = ".join(filter(None, [step.symbol, by_name]))
    return Row((step.label, formula, by_value, " to ".join(map(_figure, results))))


def _figure(value: float) -> str:
    return numbers.plain(value, 6) if math.isfinite(value) else numbers.UNBOUNDED


def _operand(value: float) -> str:
    return f"({_figure(value)})" if value < 0 else _figure(value)


def affected_by(named: Iterable[tuple[str, Caveat]]) -> dict[str, str]:
    """By each caveat's message, a list in words of the names that have it."""
    names: dict[str, list[str]] = {}
    for name, caveat in named:
        names.setdefault(caveat.message, []).append(name)
    return {text: listed(own, 5, "; ") for text, own in names.items()}


def bullets(items: Sequence[Item]) -> list[Block]:
    """A list of the items, or nothing at all if there are none."""
    return [Bullets(list(items))] if items else []


def only_in_json(count: int, noun: str) -> list[str]:
    """A sentence on what was cut from a report, if anything was. As in: The JSON has 3 more rows."""
    return [f"The JSON has {plural(count, noun)}."] if count > 0 else []
