"""Whether a study's data still describes the project. This reads files and asks git, but runs no command of a spec."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from howsure.errors import HowsureError, quoted
from howsure.files.locations import expand, run_record_of
from howsure.files.urls import is_url
from howsure.runner.execution.commands import settings_of
from howsure.runner.fingerprints.fingerprint import Fingerprint, in_words, shown
from howsure.runner.fingerprints.project import Project
from howsure.runner.revisions import git
from howsure.runner.revisions.revision import Revision, as_it_is_now, moves
from howsure.runner.storage.record import read_record
from howsure.runner.storage.recording import Recording
from howsure.spec.run import Run
from howsure.spec.study import Study


@dataclass
class Staleness:
    #: Why the data cannot be judged.
    reasons: list[str] = field(default_factory=list)
    #: What could not be compared.
    doubts: list[str] = field(default_factory=list)


def staleness_of(study: Study) -> Staleness:
    """A spec with no `run` of its own is held to the record of each file that it reads."""
    found = Staleness()
    for name in (name for pattern in study.patterns if not is_url(pattern) for name in expand(pattern, study.folder)):
        data = study.folder / name
        if run_record_of(data.resolve()).is_file() or run_record_of(data).is_file():
            _examine(found, study, data if run_record_of(data).is_file() else data.resolve())
        elif study.spec.run:
            found.doubts.append(f"{os.path.normpath(data)} has no run record, so it cannot be tied to the code")
    return found


def untied(data: Path, fingerprint: Fingerprint | None) -> str | None:
    """What to say of rows that were measured with no hashes."""
    if fingerprint and not fingerprint.untied_rows:
        return None
    rows = f"the first {fingerprint.untied_rows:,} rows" if fingerprint else "the rows"
    return (
        f"{rows} of {os.path.normpath(data)} have no file hashes, so they cannot be tied to the code; "
        "`howsure run --fresh` measures again"
    )


def _examine(found: Staleness, study: Study, data: Path) -> None:
    record, run = read_record(run_record_of(data)), study.spec.run
    if run and (reason := record.difference_from(run) or _unmeasured_group(data, run)):
        found.reasons.append(f"{os.path.normpath(data)}: {reason}")
    known = record.fingerprint
    if record.revisions:
        folder = data.resolve().parent / known.folder if known and known.folder and not run else study.folder
        found.reasons += _moved(record.revisions, folder)
    if doubt := untied(data, known):
        found.doubts.append(doubt)
    if known and run:
        _compare(found, known, Project(study.folder, data, study.path), run.inputs or ())
    elif known and known.folder is not None:
        _compare(found, known, Project(data.resolve().parent / known.folder, data, study.path), known.inputs)
    elif known:
        found.doubts.append(f"{os.path.normpath(data)} was recorded outside its project, whose files are not compared")


def _moved(measured: Mapping[str, Revision], folder: Path) -> list[str]:
    try:
        root = git.root_of(folder)
        now = {name: as_it_is_now(root, one) for name, one in measured.items()}
    except HowsureError as error:
        return [f"the revisions that were measured cannot be looked up ({error.problems[0].cause})"]
    return [f"since the data was measured, {move}" for move in moves(measured, now)]


def _unmeasured_group(data: Path, run: Run) -> str | None:
    if not run.parameters:
        return None
    recording = Recording(data, run)
    for setting in settings_of(run):
        if not recording.blocks(setting):
            return "it has no runs with " + ", ".join(f"{name} = {quoted(value)}" for name, value in setting.items())
    return None


def _compare(found: Staleness, known: Fingerprint, project: Project, inputs: Sequence[str]) -> None:
    changes = known.changed(project, inputs)
    unbuilt = [name for name in changes if known.is_generated(name) and not project.path(name).exists()]
    if unbuilt:
        others = f" (with {len(unbuilt) - 1:,} more)" if len(unbuilt) > 1 else ""
        found.doubts.append(
            f"{shown(project, unbuilt[0])}{others} was measured but is not built here, so it is not compared; "
            "its sources are, if `run.inputs` lists them"
        )
    if changes := {name: changes[name] for name in changes.keys() - unbuilt}:
        found.reasons.append(f"since the data was measured, {in_words(project, changes)}")
