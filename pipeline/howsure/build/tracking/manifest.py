"""The record, kept with the reports, of which files a build wrote and from what."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from howsure.build.discovery import is_document
from howsure.errors import refusal
from howsure.files.atomic import write_atomically
from howsure.files.hashing import content_hash
from howsure.version import SIGNATURE

MANIFEST = ".howsure-build.json"
MANIFEST_FORMAT = 1
INDEX = "index"


@dataclass
class ManifestEntry:
    #: The spec or the document. Relative to the reports, as `origins` reads it; empty for the index.
    spec: str = ""
    #: The spec's data patterns, so that staleness is known without loading it.
    patterns: list[str] = field(default_factory=list)
    inputs: dict[str, str] = field(default_factory=dict)
    outputs: dict[str, str] = field(default_factory=dict)
    has_tex: bool = False
    #: What the index says of it.
    summary: dict[str, str] = field(default_factory=dict)
    is_outdated: bool = False

    @property
    def is_document(self) -> bool:
        return is_document(self.spec)

    @property
    def source_kind(self) -> str:
        return "document" if self.is_document else "spec"

    def damaged(self, out: Path) -> list[str]:
        """Each output that is no longer as it was written."""
        return [
            f"{name} {'was edited' if (out / name).is_file() else 'is missing'}"
            for name in self.outputs
            if not self.is_intact(out, name)
        ]

    def is_intact(self, out: Path, name: str) -> bool:
        return (out / name).is_file() and content_hash(out / name) == self.outputs[name]


def is_ours(path: Path) -> bool:
    """For a file that the manifest does not list, as after a merge that mangled it."""
    content = path.read_bytes() if path.is_file() else b""
    is_result = path.suffix == ".json" and b'"provenance"' in content and b'"howsure":' in content
    return is_result or SIGNATURE.encode() in content


def has_tex(out: Path, name: str, entry: ManifestEntry | None) -> bool:
    return entry.has_tex if entry else is_ours(out / f"{name}.macros.tex")


def read_manifest(out: Path) -> dict[str, ManifestEntry]:
    """One that is missing or mangled, say by a merge, only means that everything is rebuilt."""
    try:
        stored = json.loads((out / MANIFEST).read_bytes())
        if stored["format"] > MANIFEST_FORMAT:
            raise refusal("a newer howsure built these reports.", "Upgrade howsure.", str(out / MANIFEST))
        listed = stored["reports"] | stored.get("documents", {})
        entries = {name: ManifestEntry(**entry) for name, entry in listed.items()}
        is_contained = all(Path(name).name == name for entry in entries.values() for name in entry.outputs)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}
    return entries if is_contained else {}


def write_manifest(out: Path, entries: dict[str, ManifestEntry]) -> None:
    stored: dict[str, Any] = {"format": MANIFEST_FORMAT, "reports": {}}
    for name, entry in sorted(entries.items()):
        # Documents are kept apart, where a release that has none does not look.
        section = "documents" if entry.is_document else "reports"
        stored.setdefault(section, {})[name] = asdict(entry)
    write_atomically(out / MANIFEST, (json.dumps(stored, indent=1) + "\n").encode())
