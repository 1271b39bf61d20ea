"""Where a study's specs, templates and registrations are."""

import os
from collections.abc import Sequence
from pathlib import Path

from howsure.errors import refusal

SPECS = Path("specs")
_REGISTRATION = ".registration.json"


def find_specs(places: Sequence[Path]) -> list[Path]:
    specs: dict[str, Path] = {}
    for place in places or [SPECS]:
        if not place.exists():
            remedy = "Check the path." if places else "Run this in a study's folder, or start one with `howsure init`."
            raise refusal("there is no such spec or folder.", remedy, str(place))
        folder = place / SPECS if (place / SPECS).is_dir() else place
        for path in [place] if place.is_file() else sorted(folder.rglob("*.y*ml")):
            is_hidden = any(part.startswith(".") for part in path.relative_to(place).parts)
            if path == place or (path.suffix in (".yaml", ".yml") and not is_hidden):
                specs.setdefault(os.path.abspath(path), path)
    return list(specs.values())


def templates_folder(spec: Path) -> Path:
    """`templates/` beside the `specs/` that holds the spec, or else beside the spec."""
    spec = Path(os.path.abspath(spec))
    root = next((folder.parent for folder in spec.parents if folder.name == SPECS.name), spec.parent)
    return root / "templates"


def templates_of(spec: Path) -> Path | None:
    return folder if (folder := templates_folder(spec)).is_dir() else None


def registration_of(spec: Path) -> Path:
    return spec.with_suffix(_REGISTRATION)


def stray_registrations(specs: Sequence[Path]) -> list[Path]:
    """Those beside these specs whose own is gone, as after a rename."""
    found = (
        path for folder in dict.fromkeys(spec.parent for spec in specs) for path in folder.glob(f"*{_REGISTRATION}")
    )
    return sorted(
        path
        for path in found
        if not any(path.with_name(path.name.replace(_REGISTRATION, end)).exists() for end in (".yaml", ".yml"))
    )
