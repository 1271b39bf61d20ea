"""Everything that a report depends on, by content."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from howsure.build.discovery import registration_of, templates_of
from howsure.files.hashing import content_hash
from howsure.files.locations import expand, portable, relative, run_record_of
from howsure.files.urls import is_url
from howsure.version import VERSION

DATA, STUDY = "data ", "study "
_OUR_TEMPLATES = Path(__file__).parents[2] / "report" / "templates"


def data_files(patterns: Iterable[str], folder: Path) -> dict[str, str]:
    """Each file's location, by its portable name."""
    files: dict[str, str] = {}
    for name in (name for pattern in patterns for name in expand(pattern, folder)):
        shown = portable(name, folder)
        location = name if is_url(name) else os.path.realpath(folder / name)
        # Two URLs may differ only in their queries, which are never shown.
        if files.get(shown, location) != location:
            shown = f"{shown} ({len(files) + 1})"
        files[shown] = location
    return files


def template_files(folder: Path | None) -> list[Path]:
    paths = folder.rglob("*") if folder else ()
    return sorted(
        path for path in paths if path.is_file() and not path.name.startswith(".") and not path.name.endswith("~")
    )


def _folder_hash(folder: Path | None) -> str:
    return "".join(f"{relative(path, folder or path)} {content_hash(path)}\n" for path in template_files(folder))


@cache
def _our_templates() -> str:
    return _folder_hash(_OUR_TEMPLATES)


def tool_inputs(templates: Path | None) -> dict[str, str]:
    listed = f"{_our_templates()}\n{_folder_hash(templates)}"
    return {"howsure": VERSION, "templates": hashlib.sha256(listed.encode()).hexdigest()}


def side_files(spec: Path, files: Mapping[str, str]) -> dict[str, Path]:
    """The registration and the records of runs, where they exist."""
    records = {
        f"run record of {name}": run_record_of(Path(location))
        for name, location in files.items()
        if not is_url(location)
    }
    return {name: path for name, path in ({"registration": registration_of(spec)} | records).items() if path.is_file()}


def fingerprint(spec: Path, patterns: Iterable[str]) -> dict[str, str]:
    files = data_files(patterns, spec.parent)
    hashed = {"spec": spec} | {DATA + name: location for name, location in files.items()} | side_files(spec, files)
    return tool_inputs(templates_of(spec)) | {name: content_hash(path) for name, path in hashed.items()}


def data_hashes(fingerprint: Mapping[str, str]) -> dict[str, str]:
    """The data files' part of a fingerprint, by their names."""
    return {name.removeprefix(DATA): value for name, value in fingerprint.items() if name.startswith(DATA)}


def document_fingerprint(document: Path, quoted: Iterable[str], out: Path) -> dict[str, str]:
    return tool_inputs(templates_of(document)) | {"document": content_hash(document)} | quoted_hashes(quoted, out)


def quoted_hashes(names: Iterable[str], out: Path) -> dict[str, str]:
    """A study's JSON stands for all of it, since that holds the hashes of its spec and data too."""
    results = {STUDY + name: out / f"{name}.json" for name in names}
    return {key: content_hash(result) for key, result in results.items() if result.is_file()}


def quoted_studies(fingerprint: Mapping[str, str]) -> list[str]:
    """The names of the studies in a document's fingerprint."""
    return [name.removeprefix(STUDY) for name in fingerprint if name.startswith(STUDY)]


def changes(before: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    fates = dict.fromkeys(before, "is gone") | {name: "changed" if name in before else "is new" for name in now}
    return [f"{name} {fate}" for name, fate in fates.items() if before.get(name) != now.get(name)]
