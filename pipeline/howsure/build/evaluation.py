"""A study through the whole pipeline, to a worded analysis that knows where it came from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from howsure.build import registration
from howsure.build.tracking import inputs
from howsure.files.locations import run_record_of
from howsure.files.urls import is_url
from howsure.questions import analyse
from howsure.questions.history.ancestry import consulting
from howsure.read.reuse import reading_once
from howsure.report.presenters import narrate
from howsure.results import Analysis
from howsure.runner.revisions import ancestry
from howsure.runner.storage.recording import machines_in, revisions_in
from howsure.spec.study import Study
from howsure.units.workers import LocalWorkers, Workers
from howsure.version import VERSION


def evaluate(
    study: Study,
    workers: Workers | None = None,
    hashes: Mapping[str, str] | None = None,
    git_order: Sequence[str] | None = None,
) -> Analysis:
    """`hashes` are the data files' by name, where the caller has them; an empty mapping skips hashing.

    `git_order` is what an earlier result recorded of a history's commits. It stands in for the repository.
    """
    workers = workers or LocalWorkers()
    with reading_once(study.patterns, study.folder):
        files = inputs.data_files(study.patterns, study.folder)
        if hashes is None:
            hashes = dict(zip(files, workers.hashes(list(files.values())), strict=True))
        local = [Path(file) for file in files.values() if not is_url(file)]
        # A history's commits may be in the repository of the spec, or in that of the data.
        folders = [study.folder, *(file.parent for file in local[:1])]
        ask_git = partial(ancestry.oldest_first, folders)
        with consulting(ask_git if git_order is None else lambda _: git_order) as from_git:
            analysis = narrate(analyse(study, workers))
    data = [{"file": name, "sha256": hashes[name]} for name in files if name in hashes]
    data += [{"file": f"DataFrame {name}".strip(), "sha256": frame.sha256()} for name, frame in study.frames.items()]
    records = [run_record_of(file) for file in local]
    provenance: dict[str, Any] = {
        "howsure": VERSION,
        "spec": {"file": study.path.name, "sha256": study.sha256} if study.path else None,
        "data": data,
        "machines": [machine for record in records for machine in machines_in(record)],
        "registrations": registration.departures(study, analysis),
    }
    if revisions := [one for record in records for one in revisions_in(record)]:
        provenance["revisions"] = revisions
    if from_git:
        provenance["git_order"] = from_git
    return replace(analysis, provenance=provenance)
