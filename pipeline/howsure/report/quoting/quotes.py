"""All that a document can quote of one analysis, as plain JSON values.

Whatever can be picked has `names`, which are the data's own, and `fields`, which are as the report shows them. So
names come from the analysis, and fields from the presenter in the same position.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from howsure.report import numbers
from howsure.report.blocks import Exhibit, Table, exhibits_in
from howsure.report.document import compose
from howsure.report.macros import MISSING, finding_texts, interval_texts
from howsure.report.presenter import FindingPresenter, ScaledInterval
from howsure.report.presenters import present
from howsure.report.presenters.geomean import geomean_totals
from howsure.report.presenters.ranking import RankingStudy
from howsure.report.presenters.study import StudyPresenter
from howsure.report.quoting import Quotes
from howsure.report.render import render
from howsure.report.wording.finishing import finished_by
from howsure.report.wording.ranking import Board
from howsure.results import WITH_BASELINE, Analysis, Finding, Relative, System, finite
from howsure.results.curves import POINT
from howsure.results.ranking import RankedSystem, Ranking
from howsure.results.segments import SEGMENT

Json = dict[str, Any]
#: A list of pairs, since a column of the data may have the name of one of our keys.
Names = list[tuple[str, str]]
#: The kinds of finding whose effect is the value of their one system.
_OF_ONE_SYSTEM = ("estimate", POINT, "share")


def quotes_of(analysis: Analysis, templates: Path | None) -> Quotes:
    study, report = present(analysis), compose(analysis)
    presented = list(_presented(analysis, study))
    quotes = {
        "fields": {
            "title": report.title,
            "conclusion": report.conclusion,
            "verdict": analysis.verdict or "none",
            "headline": report.headline.word,
            "confidence": _number(analysis.confidence, numbers.level(analysis.confidence)),
        },
        "findings": [_finding(*each) for each in presented],
        "systems": _systems(presented),
        "rankings": [],
        "geomeans": list(_geomeans(analysis, study)),
        "tables": [_table(table, number, templates) for number, table in enumerate(report.tables, 1)],
        "charts": [
            {"names": [("name", chart.name)], "name": chart.name, "alt": chart.alt, "is_wide": exhibit.layout == "wide"}
            for exhibit in exhibits_in(report.overview + report.details)
            for chart in exhibit.charts
        ],
    }
    if isinstance(study, RankingStudy):
        boards = list(zip(analysis.rankings, study.boards, strict=True))
        quotes["systems"] = [one for ranking, board in boards for one in _ranked(ranking, board, analysis.confidence)]
        quotes["rankings"] = [
            {"names": _place(ranking), "best": ", ".join(board.ranking.best)} for ranking, board in boards
        ]
    return quotes


def _presented(analysis: Analysis, study: StudyPresenter) -> Iterator[tuple[Finding, FindingPresenter, str]]:
    """Each finding with its presenter and its label."""
    for finding, presenter in zip(analysis.overall_findings, study.findings, strict=True):
        yield finding, presenter, study.label(presenter.finding)
    if segments := [finding for finding in analysis.findings if finding.kind == SEGMENT]:
        # A study's presenter leaves its segments out, so they are presented as a suite of their own.
        comparisons = tuple(replace(segment, kind="comparison") for segment in segments)
        suite = present(replace(analysis, findings=comparisons, models=()))
        for finding, presenter in zip(segments, suite.findings, strict=True):
            yield finding, presenter, suite.label(presenter.finding)


def _place(result: Finding | Ranking) -> Names:
    return [*result.group.items(), ("measure", result.measure), ("statistic", result.statistic)]


def _names(finding: Finding) -> Names:
    """Those that its systems share."""
    names = _place(finding)
    if finding.name:
        names.append(("name", finding.name))
    if isinstance(finding.at, str):
        names.append(("at", finding.at))
    elif finding.at is not None:
        names.append(("at", f"{finding.at:.15g}"))
    return names


def _finding(finding: Finding, presenter: FindingPresenter, label: str) -> Json:
    texts = finding_texts(presenter)
    fields: Json = {
        "label": label,
        "conclusion": finding.conclusion,
        "verdict": texts["Verdict"],
        "headline": presenter.outcome.word,
        "caveats": " ".join(caveat.message for caveat in finding.caveats),
        "n": _count(finding.count),
        "planned_n": _count(finding.plan.n or finding.plan.n_power),
        "p": _number(finding.p_value, texts["P"]),
        "effect": _effect(presenter),
    }
    if "Change" in presenter.macro_intervals():
        fields["change"] = _change(presenter)
    if finding.kind in WITH_BASELINE:
        fields["baseline"], fields["candidate"] = _own_systems(presenter)
    if presenter.finding.at is not None:
        fields["at"] = _setting(presenter.finding.at)
    names = _names(finding)
    names += [("system", system.name) for system in finding.systems[-1:]]
    names += [("baseline", system.name) for system in finding.systems[:-1]]
    return {"names": [*names, ("kind", finding.kind)], "is_segment": finding.kind == SEGMENT, "fields": fields}


def _setting(at: str | float) -> str | Json:
    if isinstance(at, str):
        return at
    return _number(float(at), numbers.plain(at, 12))


def _interval_name(presenter: FindingPresenter) -> str:
    """As a report's table heads it: at the study's confidence, which holds for all its findings at once."""
    if presenter.analysis.multiplicity == "fdr":
        return presenter.interval_heading()
    return presenter.interval_heading(presenter.analysis.confidence)


def _effect(presenter: FindingPresenter) -> Json:
    return _estimate(presenter.macro_intervals()["Effect"], _interval_name(presenter))


def _change(presenter: FindingPresenter) -> Json:
    scaled, change = presenter.macro_intervals()["Change"], presenter.finding.change
    if scaled.interval is None and change is not None:
        scaled = ScaledInterval(Relative(change, None, None), numbers.change_scale(change, None, None), True)
    return _estimate(scaled, _interval_name(presenter))


def _own_systems(presenter: FindingPresenter) -> list[Json]:
    finding, finished = presenter.finding, finished_by([presenter.finding])
    if finding.kind in _OF_ONE_SYSTEM:
        return [_system(system, _effect(presenter), finished) for system in finding.systems]
    interval_name = f"{presenter.confidence} interval"
    return [
        _system(system, _estimate(ScaledInterval(system, presenter.scales.value, False), interval_name), finished)
        for system in finding.systems
    ]


def _system(system: System, value: Json, finished: Mapping[str, tuple[int, int]]) -> Json:
    fields = {"label": system.name, "n": _count(system.n), "value": value}
    if system.name in finished:
        fields["finished"] = _count(finished[system.name][0])
    return fields


def _systems(presented: list[tuple[Finding, FindingPresenter, str]]) -> list[Json]:
    """A baseline that is the same in several findings is listed once."""
    systems: dict[object, Json] = {}
    for finding, presenter, _ in presented:
        if finding.kind not in (*_OF_ONE_SYSTEM, *WITH_BASELINE):
            continue
        for system, fields in zip(finding.systems, _own_systems(presenter), strict=True):
            names = [("system", system.name), *_names(finding)]
            entry = {"names": names, "is_segment": finding.kind == SEGMENT, "fields": fields}
            systems.setdefault((*names, system.n, fields["value"]["raw"]), entry)
    return list(systems.values())


def _ranked(ranking: Ranking, board: Board, confidence: float) -> Iterator[Json]:
    interval_name = f"{numbers.level(confidence)} interval"
    for own, shown in zip(ranking.systems, board.ranking.systems, strict=True):
        system = System(shown.name, shown.n, shown.n, shown.value, low=shown.low, high=shown.high)
        fields = _system(system, _estimate(ScaledInterval(system, board.scale, False), interval_name), board.finished)
        fields["rank"] = _rank(shown, interval_name, board.is_only_observed)
        if shown.mean_rank is not None:
            fields["mean_rank"] = _number(shown.mean_rank, f"{shown.mean_rank:.2f}")
        yield {"names": [("system", own.name), *_place(ranking)], "fields": fields}


def _rank(system: RankedSystem, interval_name: str, is_only_observed: bool) -> Json:
    interval = f"{interval_name} {system.rank_low} to {system.rank_high}"
    if is_only_observed:
        interval = "no interval"
    return _count(system.rank) | {
        "low": _count(system.rank_low),
        "high": _count(system.rank_high),
        "interval": interval,
    }


def _geomeans(analysis: Analysis, study: StudyPresenter) -> Iterator[Json]:
    for own, shown in zip(analysis.geomeans, study.analysis.geomeans, strict=True):
        alone = replace(study.analysis, geomeans=(shown,))
        # There is no total for a geometric mean that the report leaves out.
        for total in geomean_totals(alone, alone.findings, study.label):
            scaled = ScaledInterval(total.interval, total.scale, True)
            yield {
                "names": [("system", own.candidate), ("measure", own.measure), ("statistic", own.statistic)],
                "change": _estimate(scaled, f"{numbers.level(own.confidence)} interval"),
            }


def _table(table: Table, number: int, templates: Path | None) -> Json:
    exhibit = Exhibit(table)
    headings = [("heading", heading) for heading in table.headings if heading]
    return {
        "names": [*headings, ("number", str(number))],
        "markdown": render("quoted.md", templates, exhibit=exhibit, name=""),
        "html": render("quoted.html", templates, exhibit=exhibit),
    }


def _number(raw: float | None, text: str) -> Json:
    return {"raw": finite(raw), "text": text}


def _count(count: int | None) -> Json:
    if count is None:
        return _number(None, MISSING)
    return {"raw": int(count), "text": f"{count:,}"}


def _estimate(scaled: ScaledInterval, interval_name: str) -> Json:
    """A number with its interval. It has the same fields whatever the result, so new data never breaks a build."""
    interval, scale, is_signed = scaled
    value = low = high = None
    if interval:
        value, low, high = interval.value, interval.low, interval.high
    text, low_text, high_text = interval_texts(scaled)
    estimate = _number(value, text) | {"low": _number(low, low_text), "high": _number(high, high_text)}
    if low is None and high is None:
        estimate["interval"] = "no interval"
    elif low == high:
        estimate["interval"] = "exact"
    else:
        estimate["interval"] = f"{interval_name} {scale.span(low, high, is_signed)}"
    if is_signed:
        estimate["size"] = _number(None, MISSING) if value is None else _number(abs(value), scale.size(value))
    return estimate
