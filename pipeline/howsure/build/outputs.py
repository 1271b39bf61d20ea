"""The files of one report, in memory."""

from pathlib import Path

from howsure.build.discovery import templates_of
from howsure.build.evaluation import evaluate
from howsure.build.tracking import inputs
from howsure.build.tracking.manifest import ManifestEntry
from howsure.build.tracking.origins import path_from
from howsure.files.locations import portable
from howsure.files.stamps import unchanged
from howsure.questions import load
from howsure.report.document import compose
from howsure.report.macros import macros
from howsure.report.presenters import present
from howsure.report.render import render
from howsure.results import Analysis
from howsure.units.workers import Workers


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


def make_report(
    spec: Path, out: Path, has_tex: bool, workers: Workers | None
) -> tuple[ManifestEntry, dict[str, bytes]]:
    study = load(spec)
    patterns = study.patterns
    # The hashes must be those of the bytes that are analysed.
    with unchanged(patterns, study.folder):
        fingerprint = inputs.fingerprint(spec, patterns) | {"spec": study.sha256 or ""}
        analysis = evaluate(study, workers, inputs.data_hashes(fingerprint))
    files, verdict = texts_of(spec.stem, analysis, templates_of(spec), has_tex), present(analysis).headline()
    entry = ManifestEntry(
        spec=path_from(out, spec),
        patterns=[portable(pattern, study.folder) for pattern in patterns],
        inputs=fingerprint,
        has_tex=has_tex,
        summary={
            "title": analysis.title,
            "word": verdict.word,
            "tone": verdict.tone,
            "conclusion": analysis.conclusion,
        },
    )
    return entry, files
