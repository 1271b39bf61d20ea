"""The commands that keep reports: build, verify and register."""

import os
import time
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from howsure.build.discovery import (
    DOCUMENTS,
    SPECS,
    find_sources,
    has_spec_suffix,
    is_document,
    registration_of,
    stray_registrations,
)
from howsure.cli import output
from howsure.cli.commands.analyzing import SpecPath, evaluated
from howsure.cli.output import Scheduler
from howsure.errors import HowsureError, refusal
from howsure.files.locations import relative
from howsure.report.escaping import one_line

if TYPE_CHECKING:
    from howsure.build.builder import Options

Places = Annotated[
    list[Path] | None, typer.Argument(metavar="[SPEC, DOCUMENT or DIR]...", help="Default: specs/ and documents/")
]
Out = Annotated[Path, typer.Option(metavar="DIR", help="Where the reports are.")]
DEFAULT_DEPFILE = "howsure.d"
_FORMATS = ("md", "html", "json", "tex")
_MOST_DIFFERENCES = 12


def with_default_depfile(arguments: list[str]) -> list[str]:
    """Lets --depfile stand alone, which Typer cannot. It has no value before a flag, a source or a folder."""
    completed = []
    for word, after in zip(arguments, [*arguments[1:], "-"], strict=False):
        is_place = has_spec_suffix(after) or is_document(after) or os.path.isdir(after)
        if word == "--depfile" and (after.startswith("-") or is_place):
            word = f"{word}={DEFAULT_DEPFILE}"
        completed.append(word)
    return completed


def build(
    places: Places = None,
    out: Out = Path("reports"),
    force: Annotated[bool, typer.Option("--force", help="Rebuild what is up to date too.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", "-n", help="Say what would be done.")] = False,
    formats: Annotated[
        list[str] | None,
        typer.Option("--format", metavar="tex", help="Also write a TeX table, macros and PDF figures."),
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", "-j", min=1, help="Reports to build at once. Default: the cores, when it pays."),
    ] = None,
    depfile: Annotated[
        Path | None, typer.Option(metavar="[FILE]", help=f"Write make dependencies. Default: {DEFAULT_DEPFILE}")
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Rebuild whenever something is saved.")] = False,
    scheduler: Scheduler = None,
) -> None:
    """Bring the reports up to date with their specs and documents."""
    from howsure.build.builder import Options
    from howsure.build.tracking.depfile import check_depfile

    wanted = {name.strip() for names in formats or () for name in names.split(",")}
    if not wanted <= set(_FORMATS):
        raise refusal(
            f"there is no format {min(wanted - set(_FORMATS))!r}.",
            "Markdown, HTML and JSON are always written; --format tex adds TeX.",
        )
    options = Options(
        out, force, dry_run, "tex" in wanted, 1 if scheduler else jobs, partial(output.workers, scheduler)
    )
    sources = find_sources(places or [])
    if depfile:
        check_depfile(depfile)
    if watch:
        with suppress(KeyboardInterrupt):
            _watch(places or [SPECS, DOCUMENTS], options, depfile)
    elif not _build_once(sources, options, depfile):
        raise typer.Exit(2)


def _watch(places: list[Path], options: "Options", depfile: Path | None) -> None:
    from dataclasses import replace

    from howsure.build.tracking.dependencies import changes

    def present() -> list[Path]:
        # An editor that saves by renaming leaves a spec absent for a moment.
        return [source for place in places if place.exists() for source in find_sources([place])]

    for _ in changes(present, options.out):
        try:
            _build_once(present(), options, depfile)
        except HowsureError as error:
            output.complain(error)
        options = replace(options, force=False)
        output.note("watching for changes; Ctrl-C stops")


def _build_once(sources: list[Path], options: "Options", depfile: Path | None) -> bool:
    from howsure.build import builder
    from howsure.build.tracking.depfile import write_depfile

    verbs = {
        "built": "built",
        "stale": "would build",
        "kept": "kept",
        "removed": "would remove" if options.dry_run else "removed",
    }
    names, started = defaultdict[str, list[str]](list), time.time_ns()
    for event in builder.build(sources, options):
        names[event.action].append(event.name)
        if isinstance(event.reason, HowsureError):
            output.complain(event.reason)
        elif event.action != "fresh":
            print(one_line(f"{verbs[event.action]} {event.name} ({event.reason})"), flush=True)
    if fresh := len(names["fresh"]):
        print(f"{fresh} report{'s are' if fresh > 1 else ' is'} up to date", flush=True)
    for path in stray_registrations(sources):
        output.note(f"{path} has no spec, so no report is held to it; if the spec was renamed, rename this too")
    if not sources:
        output.note("there are no specs; start one with `howsure init`")
    elif names["built"]:
        print(one_line(f"see {options.out / 'index.html'}"), flush=True)
    if depfile and not options.dry_run:
        write_depfile(depfile, sources, options.out, {*names["fresh"], *names["built"]}, started)
    return not names["failed"]


def verify(places: Places = None, out: Out = Path("reports")) -> None:
    """Recompute every report; exit 1 if one no longer follows."""
    from howsure.build.tracking.manifest import read_manifest
    from howsure.build.tracking.origins import locate_specs
    from howsure.build.verification import Verifier, differences_without_spec

    sources, entries = find_sources(places or []), read_manifest(out)
    if not sources and not entries:
        raise refusal("there are no specs to verify.", "Run this in a study's folder.")
    origins = locate_specs(out, entries, sources)
    if not places:
        names = {source.stem for source in sources}
        sources += [Path(relative(source)) for name, source in origins.items() if name not in names]
    verifier = Verifier(out, entries)
    for source in sorted(sources, key=is_document):
        verifier.verify(source)
    for error in verifier.errors.values():
        output.complain(error)
    found = verifier.differences
    if not places:
        found |= differences_without_spec(out, entries, origins)
    for name, lines in found.items():
        _print_differences(name, lines)
    raise typer.Exit(2 if verifier.errors else int(any(found.values())))


def _urgency(line: str) -> int:
    """Causes and verdicts must not be among the lines cut."""
    if "hash" in line or "edited" in line:
        return 0
    return 1 if "verdict" in line else 2


def _print_differences(name: str, lines: list[str]) -> None:
    word, tone = ("differs", "bad") if lines else ("verified", "good")
    print(f"{output.paint(word, tone)} {one_line(name)}")
    lines = sorted(lines, key=_urgency)
    for line in lines[:_MOST_DIFFERENCES]:
        print(f"  {one_line(line)}")
    if len(lines) > _MOST_DIFFERENCES:
        print(f"  and {len(lines) - _MOST_DIFFERENCES} more")


def register(spec: SpecPath) -> None:
    """Record the analysis plan, so that reports list departures."""
    from howsure.build import registration
    from howsure.build.tracking.inputs import data_files
    from howsure.questions import load

    study = load(spec)
    has_data = bool(study.spec.summary or data_files(study.patterns, study.folder))
    analysis = evaluated(study, None, True) if has_data or study.spec.assume else None
    data_existed = analysis is not None and analysis.basis != "assumptions"
    counts = registration.register(study, analysis, data_existed)
    planned = f", with a planned n of {min(counts):,}" if counts else ""
    if len(set(counts)) > 1:
        planned += f" to {max(counts):,}"
    when = "when data already exists" if data_existed else "before there is data"
    print(one_line(f"registered {when}{planned}. Commit {registration_of(spec)}: its history is the proof."))
