"""The page that lists every study with its verdict, and every document."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from howsure.build.discovery import templates_of
from howsure.build.tracking.inputs import STUDY, quoted_studies, tool_inputs
from howsure.build.tracking.manifest import INDEX, ManifestEntry
from howsure.build.tracking.origins import spec_at


def _studies(entries: Mapping[str, ManifestEntry]) -> list[dict[str, Any]]:
    return [
        {"name": name, "is_outdated": entries[name].is_outdated, **entries[name].summary}
        for name in sorted(entries)
        if name != INDEX and not entries[name].is_document
    ]


def _documents(entries: Mapping[str, ManifestEntry]) -> list[dict[str, Any]]:
    return [
        {"name": name, "is_outdated": entry.is_outdated or _quotes_old_results(entry, entries), **entry.summary}
        for name, entry in sorted(entries.items())
        if entry.is_document
    ]


def _quotes_old_results(document: ManifestEntry, entries: Mapping[str, ManifestEntry]) -> bool:
    for name in quoted_studies(document.inputs):
        study = entries.get(name, ManifestEntry())
        if study.is_outdated or study.outputs.get(f"{name}.json") != document.inputs[STUDY + name]:
            return True
    return False


def _templates(out: Path, entries: Mapping[str, ManifestEntry]) -> Path | None:
    specs = (spec_at(out, entries[name].spec) for name in sorted(entries) if name != INDEX)
    return next(map(templates_of, specs), None)


def index_inputs(out: Path, entries: Mapping[str, ManifestEntry]) -> dict[str, str]:
    listed = json.dumps(_studies(entries) + _documents(entries))
    return tool_inputs(_templates(out, entries)) | {"studies": hashlib.sha256(listed.encode()).hexdigest()}


def index_files(out: Path, entries: Mapping[str, ManifestEntry]) -> dict[str, bytes]:
    from howsure.report.blocks import Outcome
    from howsure.report.render import render

    studies = [study | {"headline": Outcome(study["word"], study["tone"])} for study in _studies(entries)]
    return {
        name: render(name, _templates(out, entries), studies=studies, documents=_documents(entries)).encode()
        for name in (f"{INDEX}.md", f"{INDEX}.html")
    }
