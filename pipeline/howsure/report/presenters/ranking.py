"""Leaderboards, with their pairs folded away."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import ClassVar

from howsure.caveats import Caveat
from howsure.report import numbers
from howsure.report.blocks import NO_VALUE, Block, Exhibit, Fold, Heading, Item, Outcome, Paragraph, Row, Score, Table
from howsure.report.charts.ranking import MOST_DRAWN, rank_chart, value_chart
from howsure.report.presenter import FindingPresenter, cell
from howsure.report.presenters import anova, paper, scores
from howsure.report.presenters.comparison import ComparisonPresenter, on_one_scale
from howsure.report.presenters.details import bullets, only_in_json
from howsure.report.presenters.study import MOST_PLOTS, MOST_ROWS, Medium, StudyPresenter
from howsure.report.wording import plans
from howsure.report.wording import ranking as words
from howsure.report.wording.caveats import in_general
from howsure.report.wording.ranking import Board
from howsure.report.wording.words import group_label, listed, plural
from howsure.results.anova import OneWayAnova
from howsure.results.ranking import RankedSystem

#: These keep a report legible. The JSON has every ranking and every pair.
MOST_BOARDS, MOST_PAIRS_SHOWN, MOST_PAIRS_AS_MACROS = 30, 200, 100
_MOST_AT_A_GLANCE = 3
_DOUBTS = {"absent": Outcome("absent", "unsure"), "lost_rows": Outcome("lost rows", "unsure")}


class RankingStudy(StudyPresenter):
    kinds: ClassVar = {"comparison": ComparisonPresenter}

    @cached_property
    def boards(self) -> list[Board]:
        return [Board(ranking, self.findings) for ranking in self.analysis.rankings]

    @cached_property
    def _labels(self) -> list[str]:
        """What tells each board from the others."""
        by_measure = self.label.by_measure
        parts = ((group_label(one.ranking.group), one.quantity if by_measure else "") for one in self.boards)
        return [" ".join(filter(None, own)) for own in parts]

    @property
    def has_overview(self) -> bool:
        return True

    def headline(self) -> Outcome:
        first, won = self.boards[0], sum(board.winner is not None for board in self.boards)
        if all(board.is_measured_once for board in self.boards) and won < len(self.boards):
            return Outcome("Measured once", "neutral")
        if len(self.boards) > 1:
            text = f"Sure winner in {won:,} of {len(self.boards):,}"
            return Outcome(text, "good" if won == len(self.boards) else "unsure")
        if first.winner:
            return Outcome("Sure winner", "good")
        if first.is_tie:
            return Outcome("Same at the top", "neutral")
        if first.in_doubt:
            return Outcome("No sure winner", "unsure")
        return Outcome(f"{len(first.ranking.best):,} could be first", "unsure")

    def conclusion(self) -> str:
        if len(self.boards) == 1:
            return " ".join(self.boards[0].sentences())
        return " ".join(words.of_many(self.boards, self._labels))

    def study_sentences(self) -> list[str]:
        if all(board.is_only_observed for board in self.boards):
            return super().study_sentences()
        return [words.method_sentence(self.analysis), *super().study_sentences()]

    def overview(self, medium: Medium, most_rows: int = MOST_ROWS) -> list[Block]:
        """The leaderboards that there is room for. Several get a table of all their scores or winners first."""
        room = most_rows // len(self.boards[0].ranking.systems)
        count = max(min(MOST_BOARDS, room), 1)
        blocks: list[Block] = [*self._scores] if medium in ("page", "text") else []
        if len(self.boards) > min(count, _MOST_AT_A_GLANCE) and not blocks:
            blocks.append(self._winners(most_rows))
            if medium == "summary":
                return blocks
        for number, board in enumerate(self.boards[:count], 1):
            blocks += self._leaderboard(board, number, medium, most_rows)
        if omitted := only_in_json(len(self.boards) - count, "more ranking"):
            blocks.append(Paragraph(omitted, is_aside=True))
        return blocks

    @cached_property
    def _scores(self) -> list[Exhibit]:
        if len(self.boards) == 1:
            return []
        # As in the data or in `candidate`, so that new measurements never reorder a paper's rows.
        order = list(dict.fromkeys(system.name for one in self.analysis.findings for system in one.systems))
        return scores.exhibits(self.analysis, list(map(_contest, self.boards)), order)

    def paper_tables(self) -> list[Table]:
        if len(self.boards) > 1:
            return paper.with_notes(self._scores) or super().paper_tables()
        # The page's leaderboard is too wide for a paper's column.
        (board,) = self.boards
        (table,) = paper.with_notes(scores.exhibits(self.analysis, [_contest(board)], list(board.by_name)))
        return [_with_ranks(table, board)]

    def details(self, with_charts: bool) -> list[Block]:
        shown = self.boards[:MOST_BOARDS]
        tables = [self._pairs(board, MOST_PAIRS_SHOWN // len(shown)) for board in shown]
        blocks: list[Block] = []
        for title, model in self._anovas:
            blocks += [Heading(title), anova.exhibit(model.anova, 1 - self.analysis.confidence)]
        pairs = Fold(f"The {plural(len(self.findings), 'pair')}", tables)
        return [*blocks, *self.caveats(), *self._accuracy(), pairs]

    @cached_property
    def _anovas(self) -> list[tuple[str, OneWayAnova]]:
        """Each with its title."""
        models = [one for one in self.analysis.models if isinstance(one, OneWayAnova)][:MOST_BOARDS]
        names = (", ".join(filter(None, [group_label(one.group), one.measure])) for one in models)
        return [(f"Analysis of variance: {name}", one) for name, one in zip(names, models, strict=True)]

    def further_tables(self) -> list[Table]:
        return [anova.table(model.anova, 1 - self.analysis.confidence, title) for title, model in self._anovas]

    def caveats(self) -> list[Block]:
        """One for each kind, however many pairs have it."""
        kinds: dict[type[Caveat], list[Caveat]] = {}
        for finding in self.analysis.findings:
            for caveat in finding.caveats:
                kinds.setdefault(type(caveat), []).append(caveat)
        items = [Item(self._worded(own)) for kind, own in kinds.items() if kind not in scores.BESIDE_THE_POINT]
        return bullets(items)

    def brief_details(self) -> list[Block]:
        tables = [anova.exhibit(model.anova, 1 - self.analysis.confidence, title) for title, model in self._anovas]
        return [*tables, *self.caveats(), *self._accuracy(), Paragraph(self.study_sentences())]

    def plan(self) -> list[Block]:
        items = [Item(_plan(board), label) for board, label in zip(self.boards, self._labels, strict=True)]
        return [Exhibit(caption=items), *self.brief_details()]

    def findings_with_macros(self) -> Sequence[FindingPresenter]:
        return self.findings if len(self.findings) <= MOST_PAIRS_AS_MACROS else []

    def own_macros(self) -> Iterator[tuple[str, dict[str, str]]]:
        for board, label in zip(self.boards, self._labels, strict=True):
            yield label, {"Best": ", ".join(board.ranking.best)}
            for system in board.ranking.systems:
                values = {"Value": system.value, "ValueLow": system.low, "ValueHigh": system.high}
                fields = {key: "n/a" if value is None else board.scale(value) for key, value in values.items()}
                ranks = {"Rank": system.rank or "n/a", "RankLow": system.rank_low, "RankHigh": system.rank_high}
                if board.finished:
                    ranks["Finished"] = board.finished[system.name][0]
                yield f"{label} {system.name}", fields | {key: str(one) for key, one in ranks.items()}

    def _worded(self, caveats: Sequence[Caveat]) -> str:
        is_alike = len({caveat.message for caveat in caveats}) == 1
        text = caveats[0].message if is_alike else in_general(type(caveats[0]), self.analysis.findings)
        names = list(dict.fromkeys(caveat.details.get("system") or "" for caveat in caveats))
        if all(names):
            return text if is_alike else f"{text} This is about {listed(names, 5)}."
        if len(caveats) == len(self.findings):
            return text
        return f"{text} This affects {len(caveats):,} of the {len(self.findings):,} pairs."

    def _accuracy(self) -> list[Block]:
        """The target is for every pair, so the one that needs most speaks for all."""
        aimed = [pair for pair in self.findings if pair.finding.plan.met is not None]
        if not aimed:
            return []
        # A pair that has missed its target, and has no plan, needs more than any other.
        last = max(aimed, key=lambda pair: (not pair.finding.plan.met, pair.finding.plan.n or float("inf")))
        opening = f"The pair that needs most data is {self.label(last.finding)}."
        return [Paragraph([opening, *plans.plan_sentences(last)[:1]])]

    def _winners(self, most: int) -> Exhibit:
        rows = [
            Row((label, listed(board.first, 3), cell(board.scale, board.leader.value)), _standing(board))
            for board, label in zip(self.boards[:most], self._labels, strict=False)
        ]
        table = Table(("ranking", "came out first", "with"), rows, labels=2)
        return Exhibit(table, remarks=_rest(len(self.boards) - most))

    def _leaderboard(self, board: Board, number: int, medium: Medium, most: int) -> list[Block]:
        ranking, confidence = board.ranking, numbers.level(self.analysis.confidence)
        table = _order(board, most) if board.is_only_observed else _ranks(board, confidence, most)
        remarks = [*_rest(len(ranking.systems) - most), *board.basis, *self._overall_test(board)]
        charts = []
        if medium == "page" and number <= MOST_PLOTS:
            name = f"ranks-{number}"
            if board.is_only_observed:
                charts.append(value_chart(name, board.title, ranking, board.scale))
            else:
                charts.append(rank_chart(name, board.title, ranking, confidence))
            if len(ranking.systems) > MOST_DRAWN:
                remarks.append(f"The chart has the first {MOST_DRAWN}.")
        if len(self.boards) == 1:
            return [Exhibit(table, charts, [Item(board.title)], remarks=remarks, layout="wide")]
        return [
            Heading(board.title),
            *([] if board.is_only_observed else [Paragraph(board.sentences())]),
            Exhibit(table, charts, remarks=remarks, layout="wide"),
        ]

    def _overall_test(self, board: Board) -> list[str]:
        ranking = board.ranking
        models = (one for one in self.analysis.models if (one.measure, one.group) == (ranking.measure, ranking.group))
        model = next(models, None)
        return words.overall_test(model, self.analysis) if model else []

    def _pairs(self, board: Board, most: int) -> Exhibit:
        rows = []
        for pair in on_one_scale(self.analysis, [one.finding for one in board.pairs[:most]]):
            interval, scale = pair.tabled
            cells = (cell(scale, interval.value, True), scale.span(interval.low, interval.high, True))
            rows.append(Row((self.label(pair.finding), *cells), pair.outcome))
        headings = ("pair", "difference", f"{numbers.level(self.analysis.confidence)} interval")
        return Exhibit(Table(headings, rows), remarks=_rest(len(board.pairs) - most))


def _contest(board: Board) -> scores.Contest:
    return scores.Contest(board.quantity, board.scale, board.by_name, board.could_be_best, board.pairs)


def _with_ranks(table: Table, board: Board) -> Table:
    has_mean_ranks, rows = any(system.mean_rank for system in board.ranking.systems), []
    for row, system in zip(table.rows, board.ranking.systems, strict=True):
        span = "" if board.is_only_observed else f"[{system.rank_low}, {system.rank_high}]"
        cells = [Score(str(system.rank or NO_VALUE), span)]
        if has_mean_ranks:
            cells.append(Score(f"{system.mean_rank:.2f}"))
        rows.append(Row((*row.cells, *cells)))
    headings = ("rank", "mean rank") if has_mean_ranks else ("rank",)
    return replace(table, headings=(*table.headings, *headings), rows=rows, notes=[*table.notes, *board.basis])


def _order(board: Board, most: int) -> Table:
    """For values that have no intervals."""
    systems = board.ranking.systems[:most]
    rows = [Row((one.name, cell(board.scale, one.value), str(one.rank or NO_VALUE))) for one in systems]
    return Table(("system", board.quantity, "rank"), rows)


def _ranks(board: Board, confidence: str, most: int) -> Table:
    systems = board.ranking.systems[:most]
    cells = [_cells(board, system, confidence) for system in systems]
    rows = [Row(tuple(own.values()), _outcome(board, system)) for own, system in zip(cells, systems, strict=True)]
    return Table(tuple(heading.strip() for heading in cells[0]), rows)


def _cells(board: Board, system: RankedSystem, confidence: str) -> dict[str, str]:
    """By their headings."""
    cells = {"system": system.name, "n": f"{system.n:,}"}
    if board.finished:
        finished, runs = board.finished[system.name]
        cells["finished"] = f"{finished:,}" if runs == system.n else f"{finished:,} of {runs:,}"
    # The space keeps a measure that is called "rank" or "n" apart from those columns.
    cells[f"{board.quantity} "] = cell(board.scale, system.value)
    cells[f"{confidence} interval"] = "exact" if _is_exact(system) else board.scale.span(system.low, system.high)
    cells["rank"] = str(system.rank or NO_VALUE)
    cells["could be"] = " to ".join(dict.fromkeys(map(str, (system.rank_low, system.rank_high))))
    if any(one.mean_rank for one in board.ranking.systems):
        cells["mean rank"] = f"{system.mean_rank:.2f}"
    return cells


def _is_exact(system: RankedSystem) -> bool:
    return system.low is not None and system.low == system.high


def _outcome(board: Board, system: RankedSystem) -> Outcome | None:
    if system.doubt:
        return _DOUBTS[system.doubt]
    return _first_place(board) if system.rank_low == 1 else None


def _standing(board: Board) -> Outcome | None:
    """How sure a whole board's first place is."""
    if board.is_only_observed:
        return None
    for system in board.ranking.systems:
        if system.doubt:
            return _DOUBTS[system.doubt]
    if board.winner or board.is_tie:
        return _first_place(board)
    return Outcome(f"{len(board.ranking.best):,} could be first", "unsure")


def _first_place(board: Board) -> Outcome:
    if board.winner:
        return Outcome("first", "good")
    if board.is_tie:
        return Outcome("same", "neutral")
    return Outcome("could be first", "unsure")


def _plan(board: Board) -> str:
    if board.winner or board.is_tie:
        return f"{board.sentences()[0]} First place needs no more data."
    return " ".join(board.sentences())


def _rest(count: int) -> list[str]:
    return [f"The JSON has the other {count:,}."] if count > 0 else []
