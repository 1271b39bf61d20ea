"""An analysis as the page that every template is given. Templates add only syntax."""

import re
from dataclasses import dataclass
from functools import cached_property

from howsure.report.blocks import Block, Outcome, Paragraph, Row, Table, exhibits_in
from howsure.report.charts.canvas import Chart
from howsure.report.presenters import present
from howsure.report.presenters.paper import without_advice
from howsure.report.presenters.study import Medium
from howsure.report.wording import methods, provenance
from howsure.report.wording.words import plural
from howsure.results import Analysis

MOST_FILES = 50
#: A blank line, or a line that starts an item of a list.
_PARAGRAPH_BREAK = re.compile(r"\n *\n|\n(?= *(?:[-*•]|\d+[.)]) )")


@dataclass(frozen=True)
class Document:
    """All that a report's template is given. A study's own templates use these names, so they must not change."""

    title: str
    description: list[str]
    headline: Outcome
    conclusion: str
    registration: list[str]
    departs: bool
    overview: list[Block]
    details: list[Block]
    sources: Table | None
    origin: list[str]
    analysis: Analysis

    @property
    def charts(self) -> list[Chart]:
        return [chart for exhibit in exhibits_in(self.overview + self.details) for chart in exhibit.charts]

    @cached_property
    def tables(self) -> list[Table]:
        """Those for a paper, each with its notes: the main ones, and then any that the question adds."""
        study = present(without_advice(self.analysis))
        return [*study.paper_tables(), *study.further_tables()]


def compose(analysis: Analysis, with_charts: bool = True) -> Document:
    study = present(analysis)
    medium: Medium = "page" if with_charts else "text"
    overview = study.overview(medium) if study.has_overview else []
    return Document(
        title=analysis.title,
        description=[part for part in _PARAGRAPH_BREAK.split(analysis.description or "") if part.strip()],
        headline=study.headline(),
        conclusion=analysis.conclusion,
        registration=provenance.registration_sentences(analysis),
        departs=provenance.departs(analysis),
        overview=[*overview, Paragraph(study.study_sentences(), is_aside=True)],
        details=[*study.side_by_side(with_charts), *study.details(with_charts)],
        sources=_sources(analysis),
        origin=_origin(analysis),
        analysis=analysis,
    )


def _origin(analysis: Analysis) -> list[str]:
    sentences = methods.rows_sentence(analysis)
    if analysis.implied:
        sentences.append(f"How the data was read: {'; '.join(analysis.implied)}.")
    sentences += provenance.revision_sentences(analysis)
    sentences += provenance.machine_sentences(analysis)
    if version := analysis.provenance.get("howsure"):
        sentences.append(f"Computed by howsure {version}.")
    return sentences


def _sources(analysis: Analysis) -> Table | None:
    files = [*filter(None, [analysis.provenance.get("spec")]), *(analysis.provenance.get("data") or [])]
    rows = [Row((file["file"], file["sha256"])) for file in files[:MOST_FILES]]
    if len(files) > MOST_FILES:
        rows.append(Row((plural(len(files) - MOST_FILES, "more file"), "listed in the JSON")))
    return Table(("file", "SHA-256"), rows, labels=2) if rows else None
