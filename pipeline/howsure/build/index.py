"""The page that lists every study with its verdict."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from howsure.build.discovery import templates_of
from howsure.build.tracking.inputs import tool_inputs
from howsure.build.tracking.manifest import INDEX, ManifestEntry
from howsure.build.tracking.origins import spec_at


def _studies(entries: Mapping[str, ManifestEntry]) -> list[dict[str, Any]]:
    return [
        {"name": name, "is_outdated": entries[name].is_outdated, **entries[name].summary}
        for name in sorted(entries)
        if name != INDEX
    ]


def _templates(out: Path, entries: Mapping[str, ManifestEntry]) -> Path | None:
    specs = (spec_at(out, entries[name].spec) for name in sorted(entries) if name != INDEX)
    return next(map(templates_of, specs), None)


def index_inputs(out: Path, entries: Mapping[str, ManifestEntry]) -> dict[str, str]:
    return tool_inputs(_templates(out, entries)) | {
        "studies": hashlib.sha256(json.dumps(_studies(entries)).encode()).hexdigest()
    }


def index_files(out: Path, entries: Mapping[str, ManifestEntry]) -> dict[str, bytes]:
    from howsure.report.blocks import Outcome
    from howsure.report.render import render

    studies = [study | {"headline": Outcome(study["word"], study["tone"])} for study in _studies(entries)]
    return {
        name: render(name, _templates(out, entries), studies=studies).encode()
        for name in (f"{INDEX}.md", f"{INDEX}.html")
    }
