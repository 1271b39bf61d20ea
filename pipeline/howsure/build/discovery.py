"""Where a study's specs, documents, templates and registrations are."""

import os
import re
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from howsure.errors import refusal, refusing_os_errors
from howsure.files.locations import relative

SPECS = Path("specs")
DOCUMENTS = Path("documents")
#: It names a study, or brings in a template that may. With a NUL it is UTF-16, which gets an error of its own.
_QUOTING = re.compile(rb"\bstudy\s*\(|\{%-?\s*(include|import|from|extends)\b|\0")
_REGISTRATION = ".registration.json"


def has_spec_suffix(name: str) -> bool:
    return name.lower().endswith((".yaml", ".yml"))


def is_document(path: Path | str) -> bool:
    return str(path).lower().endswith(".md")


def find_sources(places: Sequence[Path]) -> list[Path]:
    """The specs, and then the documents. A place may be one of those, a folder of them, or a project."""
    paths = [] if places else [*find_specs([]), *_documents_in(DOCUMENTS)]
    for place in places:
        if _is_documents_folder(place):
            paths += _documents_in(place)
            continue
        paths += find_specs([place])
        if os.path.isdir(place / SPECS):
            paths += _documents_in(place / DOCUMENTS)
    sources: dict[str, Path] = {}
    for path in sorted(paths, key=is_document):
        sources.setdefault(os.path.abspath(path), path)
    return list(sources.values())


def _is_documents_folder(place: Path) -> bool:
    place = Path(os.path.abspath(place))
    return place.name == DOCUMENTS.name and os.path.isdir(place) and os.path.isdir(place.parent / SPECS)


def _documents_in(folder: Path) -> list[Path]:
    """Not those in folders within it, nor Markdown that quotes nothing. Those are the author's other files."""
    if not os.path.isdir(folder):
        return []
    with refusing_os_errors("cannot be searched for documents", "Check its permissions.", folder):
        paths = [folder / name for name in sorted(os.listdir(folder)) if not name.startswith(".")]
        return [path for path in paths if is_document(path) and path.is_file() and _QUOTING.search(path.read_bytes())]


def specs_beside(document: Path) -> dict[str, Path]:
    """Those that it can quote, by name."""
    folder = Path(relative(project_of(document) / SPECS))
    return {spec.stem: spec for spec in _specs_under(folder)} if folder.is_dir() else {}


def find_specs(places: Sequence[Path]) -> list[Path]:
    specs: dict[str, Path] = {}
    for place in places or [SPECS]:
        if not os.path.exists(place):
            remedy = "Check the path." if places else "Run this in a study's folder, or start one with `howsure init`."
            raise refusal("there is no such spec or folder.", remedy, str(place))
        folder = place / SPECS if os.path.isdir(place / SPECS) else place
        for path in _specs_under(folder) if place.is_dir() else [place]:
            specs.setdefault(os.path.abspath(path), path)
    return list(specs.values())


def _specs_under(top: Path) -> list[Path]:
    """Follows links, and reads each folder once however many lead to it."""
    specs, seen, folders = [], set(), deque([top])
    while folders:
        folder = folders.popleft()
        if (real := os.path.realpath(folder)) in seen:
            continue
        seen.add(real)
        for path in _visible_in(folder):
            if path.is_dir() and path.is_symlink():
                # Links wait until last, so that a folder goes by its own name where it has one.
                folders.append(path)
            elif path.is_dir():
                folders.appendleft(path)
            elif has_spec_suffix(path.name):
                specs.append(path)
    return sorted(specs)


def _visible_in(folder: Path) -> list[Path]:
    """Refuses what cannot be looked into, since a gate would pass without the specs that it may hold."""
    with refusing_os_errors("cannot be searched for specs", "Check its permissions.", folder):
        paths = [folder / name for name in sorted(os.listdir(folder)) if not name.startswith(".")]
        links = [path for path in paths if path.is_symlink()]
    for link in links:
        if not os.path.exists(link):
            cause = f"this link to {os.readlink(link)} is broken, so specs may be missing."
            raise refusal(cause, "Repair the link, or remove it.", str(link))
    return paths


def project_of(spec: Path) -> Path:
    """The folder with the `specs/` that holds the spec, or else the spec's own folder.

    For a document, the nearest folder above it that has a `specs/`.
    """
    spec = Path(os.path.abspath(spec))
    if is_document(spec):
        return next((folder for folder in spec.parents if os.path.isdir(folder / SPECS)), spec.parent)
    return next((folder.parent for folder in spec.parents if folder.name == SPECS.name), spec.parent)


def templates_folder(spec: Path) -> Path:
    return project_of(spec) / "templates"


def templates_of(spec: Path) -> Path | None:
    return folder if (folder := templates_folder(spec)).is_dir() else None


def registration_of(spec: Path) -> Path:
    return spec.with_suffix(_REGISTRATION)


def stray_registrations(specs: Sequence[Path]) -> list[Path]:
    """Those beside these specs whose own is gone, as after a rename."""
    strays = []
    for folder in {spec.parent for spec in specs}:
        paths = list(folder.glob("*"))
        owned = {registration_of(path) for path in paths if has_spec_suffix(path.name)}
        strays += [path for path in paths if path.name.endswith(_REGISTRATION) and path not in owned]
    return sorted(strays)
