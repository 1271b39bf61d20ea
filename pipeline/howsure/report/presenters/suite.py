"""The parts of a table of many findings: their order, their rows, the totals below and the footnotes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from howsure.caveats import Caveat, NoTime, OneValue
from howsure.report import numbers
from howsure.report.blocks import Block, Exhibit, Row, Table
from howsure.report.grouping import grouped
from howsure.report.numbers import Scale
from howsure.report.presenter import FindingPresenter
from howsure.report.wording.caveats import in_general
from howsure.report.wording.one_value import is_gap
from howsure.report.wording.words import quantity
from howsure.results import Effect, Finding, Relative

_TONES_WORST_FIRST = ("bad", "absent", "found", "unsure", "good", "neutral")


class Total(NamedTuple):
    """A relative change that sums up many findings."""

    name: str
    macro: str
    #: The measure and the system, where the study has several.
    of: str
    interval: Relative
    scale: Scale
    sentence: str
    remark: str

    @property
    def label(self) -> str:
        return f"{self.name}, {self.of}" if self.of else self.name


def worst_first(presenters: Sequence[FindingPresenter]) -> list[FindingPresenter]:
    """By the tone of their outcomes, and then by how much harm each change does."""
    is_measured_once = any(presenter.finding.caveat(OneValue) for presenter in presenters)

    def badness(presenter: FindingPresenter) -> tuple[int, float]:
        word, tone = presenter.outcome
        # A gap in a grid of results is no news, unless a claim rests on it.
        if is_measured_once and is_gap(presenter.finding) and not presenter.finding.has_stated_claim:
            return len(_TONES_WORST_FIRST), 0.0
        rank = _TONES_WORST_FIRST.index("absent" if word == "absent" else tone)
        return rank, -harm(presenter.finding)

    return sorted(presenters, key=badness)


def harm(finding: Finding) -> float:
    """The relative change, positive if it is for the worse. Where nothing says which way that is, its size."""
    change, claim = finding.change or 0.0, finding.claim
    if finding.better:
        return change if finding.better == "lower" else -change
    if claim and claim.low is None:
        return change
    if claim and claim.high is None:
        return -change
    return abs(change)


def in_reading_order(ranked: Sequence[FindingPresenter]) -> list[FindingPresenter]:
    """Groups that are numbers, such as sizes, go in numeric order. Others stay as they were ranked."""
    try:
        settings = {one: [float(value) for value in one.finding.group.values()] for one in ranked}
    except ValueError:
        return list(ranked)
    if not all(settings.values()):
        return list(ranked)
    return sorted(ranked, key=lambda one: (one.quantity, settings[one]))


class Footnotes:
    """One note for each kind of caveat, however many findings have it."""

    def __init__(self) -> None:
        self._messages: dict[type[Caveat], set[str]] = {}
        self._findings: dict[type[Caveat], list[Finding]] = {}

    def numbers_for(self, finding: Finding) -> tuple[int, ...]:
        for caveat in finding.caveats:
            self._messages.setdefault(type(caveat), set()).add(caveat.message)
            self._findings.setdefault(type(caveat), []).append(finding)
        return tuple(sorted(list(self._messages).index(type(caveat)) + 1 for caveat in finding.caveats))

    @property
    def texts(self) -> list[str]:
        return [
            min(messages) if len(messages) == 1 else in_general(kind, self._findings[kind])
            for kind, messages in self._messages.items()
        ]


def needs_sentences(presenters: Sequence[FindingPresenter]) -> list[str]:
    needy = [presenter for presenter in presenters if presenter.more_needed]
    if not needy:
        return []
    goal = "give an interval"
    if any(presenter.finding.plan.more for presenter in needy):
        goal = "meet the accuracy target, whether or not the finding is settled"
    elif any(presenter.finding.plan.n_decide for presenter in needy):
        goal = "settle the finding if its estimate holds"
    return [f'"Needs" is how many more {needy[0].counted} would {goal}.']


class _RowInUnits(Row):
    """Its change is an amount, such as +148 s."""


class _RowInPercent(Row):
    """Its change is relative. A row with no change is of neither kind."""


def is_in_units(presenter: FindingPresenter) -> bool:
    interval, _ = presenter.tabled
    return isinstance(interval, Effect) and interval.value is not None


def units_apart(block: Block) -> list[Block]:
    """Two tables for one whose column would mix amounts with percentages. That with the first row comes first."""
    if not isinstance(block, Exhibit) or block.table is None:
        return [block]
    table = block.table
    amounts = [row for row in table.rows if isinstance(row, _RowInUnits)]
    if not amounts or not any(isinstance(row, _RowInPercent) for row in table.rows):
        return [block]
    others = [row for row in table.rows if not isinstance(row, _RowInUnits)]
    headings = tuple("difference" if heading == "change" else heading for heading in table.headings)
    first, second = _filled(headings, amounts), _filled(table.headings, others)
    if not isinstance(table.rows[0], _RowInUnits):
        first, second = second, first
    return [replace(block, table=first, footnotes=(), remarks=()), replace(block, table=second, charts=(), caption=())]


def _filled(headings: Sequence[str], rows: Sequence[Row]) -> Table:
    """Without the columns that none of these rows uses."""
    used = [at for at in range(len(headings)) if any(row.cells[at] for row in rows)]
    kept = [row._replace(cells=tuple(row.cells[at] for at in used)) for row in rows]
    return Table(tuple(headings[at] for at in used), kept)


def finding_row(presenter: FindingPresenter, label: str, has_needs: bool, footnotes: Footnotes) -> Row:
    # A fall to zero is -100% whatever the baseline, which would read as exact.
    span = "none" if presenter.finding.caveat(NoTime) else _span(*presenter.tabled, presenter.is_change)
    cells = [label, *presenter.suite_cells(), span]
    if has_needs:
        cells.append(_needs(presenter.more_needed))
    outcome = presenter.outcome if presenter.finding.claim else None
    return _kind_of_row(presenter)(tuple(cells), outcome, footnotes.numbers_for(presenter.finding))


def _kind_of_row(presenter: FindingPresenter) -> type[Row]:
    if is_in_units(presenter):
        return _RowInUnits
    return _RowInPercent if isinstance(presenter.tabled[0], Relative) else Row


def total_row(total: Total, columns: int, has_needs: bool) -> Row:
    """Of the `columns` that a finding fills, a total has only the last, which is the change."""
    blanks = [""] * (columns - 1)
    scale = numbers.for_tables(total.interval, total.scale)
    cells = [total.label, *blanks, scale(total.interval.value, True), _span(total.interval, scale, True)]
    if has_needs:
        cells.append("")
    return _RowInPercent(tuple(cells), is_total=True)


def _needs(count: int | None) -> str:
    if not count:
        return ""
    return f"+{count:,}" if count < 100_000 else "100k+"


def _span(interval: Effect | Relative, scale: Scale, signed: bool) -> str:
    low, high = interval.low, interval.high
    return "exact" if low is not None and low == high else scale.span(low, high, signed)


def by_measure(presenters: Sequence[FindingPresenter]) -> list[list[FindingPresenter]]:
    return list(grouped(presenters, lambda one: f"{one.finding.statistic} {one.finding.measure}").values())


def title(findings: Sequence[Finding]) -> str:
    """As in: mean time, lower is better; n = 10 to 12."""
    first = findings[0]
    text = quantity(first.measure, first.statistic)
    if first.better:
        text += f", {first.better} is better"
    counts = sorted({system.n for finding in findings for system in finding.systems if system.n})
    if counts:
        text += f"; n = {counts[0]:,}"
    if len(counts) > 1:
        text += f" to {counts[-1]:,}"
    return text
