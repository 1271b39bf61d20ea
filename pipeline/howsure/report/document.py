"""An analysis composed into what every format shows. Templates add only syntax."""

import re
from dataclasses import dataclass, field

from howsure.report import tables
from howsure.report.banner import headline
from howsure.report.charts import Chart, finding_charts, forest_charts
from howsure.report.suite_table import Footnotes, needed_sentence, suite_table, worst_first
from howsure.report.tables import Row, Table
from howsure.report.wording import conclusions, methods, plans, provenance
from howsure.report.wording.labels import Labeller
from howsure.report.wording.voice import Outcome, Voice, outcome, plural
from howsure.results import Analysis, Finding

#: These keep the largest suite legible and under 2 MB. The JSON always has every finding.
MOST_ROWS, MOST_SECTIONS, MOST_CHARTED, MOST_FILES = 1000, 30, 3, 50
#: A blank line, or a line that starts an item of a list.
_PARAGRAPH_BREAK = re.compile(r"\n *\n|\n(?= *(?:[-*•]|\d+[.)]) )")


@dataclass(frozen=True)
class Section:
    """One finding in full."""

    title: str
    outcome: Outcome
    conclusion: str
    estimates: Table | None
    plan: list[str]
    counts: Table | None
    errors: list[tuple[str, str]]
    caveats: list[str]
    method: list[str]
    inputs: Table | None
    charts: list[Chart] = field(default_factory=list)
    plan_charts: list[Chart] = field(default_factory=list)
    diagnostics: list[Chart] = field(default_factory=list)


@dataclass(frozen=True)
class Suite:
    table: Table
    remarks: list[str]
    footnotes: list[str]
    charts: list[Chart]


@dataclass(frozen=True)
class Document:
    title: str
    description: list[str]
    headline: Outcome
    conclusion: str
    registration: list[str]
    departs: bool
    #: What applies to every finding.
    remarks: list[str]
    suite: Suite | None
    sections: list[Section]
    #: How many findings have no section.
    omitted: int
    sources: Table | None
    origin: list[str]
    analysis: Analysis

    @property
    def charts(self) -> list[Chart]:
        own = [
            chart
            for section in self.sections
            for chart in (*section.charts, *section.plan_charts, *section.diagnostics)
        ]
        return (self.suite.charts if self.suite else []) + own


def compose(analysis: Analysis, with_charts: bool = True, most_rows: int = MOST_ROWS) -> Document:
    findings, label = worst_first(analysis.findings), Labeller(analysis.findings)
    is_suite = len(findings) > 1
    sections = [
        _section(
            analysis, finding, label(finding), f"-{at + 1}" * is_suite if with_charts and at < MOST_CHARTED else None
        )
        for at, finding in enumerate(findings[:MOST_SECTIONS])
    ]
    version = analysis.provenance.get("howsure")
    return Document(
        title=analysis.title,
        description=[part for part in _PARAGRAPH_BREAK.split(analysis.description or "") if part.strip()],
        headline=headline(analysis),
        conclusion=analysis.conclusion,
        registration=provenance.registration_sentences(analysis),
        departs=provenance.departs(analysis),
        remarks=methods.study_sentences(analysis),
        suite=_suite(analysis, findings, with_charts, most_rows)
        if is_suite and analysis.basis != "assumptions"
        else None,
        sections=sections,
        omitted=len(findings) - len(sections),
        sources=_sources(analysis),
        origin=[
            *methods.rows_sentence(analysis),
            *([f"Taken from the data: {'; '.join(analysis.implied)}."] if analysis.implied else []),
            *provenance.machine_sentences(analysis),
            *([f"Computed by howsure {version}."] if version else []),
        ],
        analysis=analysis,
    )


def _suite(analysis: Analysis, findings: list[Finding], with_charts: bool, most_rows: int) -> Suite:
    footnotes = Footnotes()
    table = suite_table(analysis, findings[:most_rows], analysis.geomeans[:most_rows], footnotes)
    remarks = needed_sentence(analysis)
    if "baseline" in table.headings:
        remarks.insert(0, f"The baseline is {findings[0].systems[0].name}.")
    if len(findings) > most_rows:
        remarks.append(f"The {len(findings) - most_rows:,} findings with the least bad news are only in the JSON.")
    if len(analysis.geomeans) > 2:
        remarks += dict.fromkeys(
            filter(None, (conclusions.left_out_sentence(one).strip() for one in analysis.geomeans))
        )
    return Suite(table, remarks, footnotes.texts, forest_charts(analysis, findings) if with_charts else [])


def _section(analysis: Analysis, finding: Finding, title: str, chart_suffix: str | None) -> Section:
    voice, is_guess = Voice(analysis, finding), analysis.basis == "assumptions"
    main, plan, diagnostics = ([], [], []) if chart_suffix is None else finding_charts(voice, chart_suffix)
    return Section(
        title=title,
        outcome=Outcome("plan", "neutral") if is_guess else outcome(finding),
        conclusion=finding.conclusion,
        estimates=None if is_guess else tables.estimates_table(voice),
        plan=plans.plan_sentences(voice)[is_guess:],
        counts=tables.plan_table(voice)
        if is_guess or finding.plan.met is False or finding.verdict == "inconclusive"
        else None,
        errors=methods.error_sentences(voice),
        caveats=[caveat.message for caveat in finding.caveats],
        method=methods.method_sentences(voice),
        inputs=tables.inputs_table(finding),
        charts=main,
        plan_charts=plan,
        diagnostics=diagnostics,
    )


def _sources(analysis: Analysis) -> Table | None:
    files = [*filter(None, [analysis.provenance.get("spec")]), *(analysis.provenance.get("data") or [])]
    rows = [Row((file["file"], file["sha256"])) for file in files[:MOST_FILES]]
    if len(files) > MOST_FILES:
        rows.append(Row((plural(len(files) - MOST_FILES, "more file"), "listed in the JSON")))
    return Table(("file", "SHA-256"), rows, labels=2) if rows else None
