"""The files of one report, in memory."""

import json
from pathlib import Path
from typing import NamedTuple

from howsure.build.discovery import templates_of
from howsure.build.evaluation import evaluate
from howsure.build.tracking import inputs
from howsure.build.tracking.manifest import ManifestEntry
from howsure.build.tracking.origins import path_from
from howsure.errors import refusal
from howsure.files.locations import portable
from howsure.files.stamps import unchanged
from howsure.questions import load
from howsure.report.document import compose
from howsure.report.macros import macros
from howsure.report.presenters import present
from howsure.report.quoting import Quotes
from howsure.report.quoting.quotes import quotes_of
from howsure.report.render import render
from howsure.results import Analysis
from howsure.spec.study import Study
from howsure.units.workers import Workers


class Report(NamedTuple):
    entry: ManifestEntry
    files: dict[str, bytes]
    #: Taken whenever the project has documents, since that is far cheaper than computing the study again.
    quotes: Quotes | None


def texts_of(
    name: str, analysis: Analysis, templates: Path | None, has_tex: bool, with_figures: bool = True
) -> dict[str, bytes]:
    """Without figures, only the words, which are the same under any Matplotlib."""
    report = compose(analysis)
    if not with_figures:
        for chart in report.charts:
            chart.leave_blank()
    texts = {f"{name}.md": render("report.md", templates, report=report, name=name)}
    if has_tex:
        texts[f"{name}.tex"] = render("report.tex", templates, report=report, name=name, tables=report.tables)
        texts[f"{name}.macros.tex"] = render("macros.tex", templates, report=report, macros=macros(name, analysis))
    texts[f"{name}.html"] = render("report.html", templates, report=report, name=name)
    if not with_figures:
        return {file: text.encode() for file, text in texts.items()}
    texts |= {f"{name}.json": analysis.to_json()} | {
        f"{name}.{chart.name}.svg": chart.svg + "\n" for chart in report.charts
    }
    figures = {f"{name}.{chart.name}.pdf": chart.file("pdf") for chart in report.charts if has_tex}
    return {file: text.encode() for file, text in texts.items()} | figures


def _evaluated(
    spec: Path, study: Study, workers: Workers | None, git_order: list[str] | None = None
) -> tuple[Analysis, dict[str, str]]:
    """The analysis, and the fingerprint of the very bytes that were analysed."""
    with unchanged(study.patterns, study.folder):
        fingerprint = inputs.fingerprint(spec, study.patterns) | {"spec": study.sha256 or ""}
        return evaluate(study, workers, inputs.data_hashes(fingerprint), git_order), fingerprint


def make_report(spec: Path, out: Path, has_tex: bool, with_quotes: bool, workers: Workers | None) -> Report:
    study = load(spec)
    analysis, fingerprint = _evaluated(spec, study, workers)
    files, verdict = texts_of(spec.stem, analysis, templates_of(spec), has_tex), present(analysis).headline()
    entry = ManifestEntry(
        spec=path_from(out, spec),
        patterns=[portable(pattern, study.folder) for pattern in study.patterns],
        inputs=fingerprint,
        has_tex=has_tex,
        summary={
            "title": analysis.title,
            "word": verdict.word,
            "tone": verdict.tone,
            "conclusion": analysis.conclusion,
        },
    )
    return Report(entry, files, quotes_of(analysis, templates_of(spec)) if with_quotes else None)


def make_quotes(spec: Path, out: Path, entry: ManifestEntry, workers: Workers | None) -> Quotes:
    """For a report that is up to date, and stays as it is."""
    analysis, fingerprint = _evaluated(spec, load(spec), workers, recorded_git_order(out / f"{spec.stem}.json"))
    if fingerprint != entry.inputs:
        raise refusal("it or its data changed during the build.", "Build again.", str(spec))
    return quotes_of(analysis, templates_of(spec))


def recorded_git_order(result: Path) -> list[str]:
    """A clone may have fewer commits than the report was built with, or more."""
    try:
        return list(map(str, json.loads(result.read_bytes())["provenance"]["git_order"]))
    except (OSError, ValueError, LookupError, TypeError):
        return []
