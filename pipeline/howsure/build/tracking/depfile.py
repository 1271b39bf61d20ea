"""Dependencies for make. Where make cannot follow one it always asks howsure, which then goes by content."""

import glob
import os
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from howsure.build.discovery import registration_of, templates_folder
from howsure.build.tracking.dependencies import prerequisites
from howsure.build.tracking.inputs import data_files, quoted_studies
from howsure.build.tracking.manifest import ManifestEntry, read_manifest
from howsure.build.tracking.origins import spec_at
from howsure.errors import refusal
from howsure.files.atomic import write_atomically
from howsure.files.locations import relative, run_record_of, searched
from howsure.files.urls import is_url
from howsure.version import SIGNATURE

_HEADING = f"# {SIGNATURE}"
_ALWAYS = "howsure-always-ask"
#: make reads these as its own syntax however they are quoted, at least in some places or versions.
_UNQUOTABLE = re.compile(r"[\x00-\x1f;\\()|*?\[\]]|^~|[ &]$")
_WILDCARD = re.compile(r"[*?\[]")


def check_depfile(depfile: Path) -> None:
    if depfile.is_dir() or (
        depfile.exists() and depfile.stat().st_size and not depfile.read_bytes().startswith(_HEADING.encode())
    ):
        raise refusal(
            "howsure did not write this file, and will not overwrite it.", "Give --depfile another name.", str(depfile)
        )


def write_depfile(depfile: Path, specs: Sequence[Path], out: Path, current: Collection[str], started: int) -> None:
    """`current` names the reports that a build, begun at `started` nanoseconds, made or found up to date."""
    entries, lines = read_manifest(out), [_HEADING, f".PHONY: {_ALWAYS}"]
    sources: dict[str, None] = {}
    for spec in specs:
        if (entry := entries.get(spec.stem)) is None:
            continue
        targets = [out / name for name in entry.outputs]
        if spec.stem in current:
            for target in targets:
                # make goes by time, so a report found fresh by content must look fresh too.
                target.touch()
        # A document depends on all that its studies do.
        quoted = [entries[name] for name in quoted_studies(entry.inputs) if name in entries]
        paths = _watched(spec, entry) + [path for one in quoted for path in _watched(spec_at(out, one.spec), one)]
        present, absent = _present_and_absent(paths)
        patterns = [pattern for one in (entry, *quoted) for pattern in one.patterns]
        can_follow = _can_follow(patterns, present, absent, targets)
        if spec.stem in current and can_follow and not _any_newer(present, started):
            sources.update(dict.fromkeys(map(_as_target, present)))
            needs = [*map(_as_prerequisite, present), *map(_once_it_exists, absent)]
        else:
            needs = [_ALWAYS]
        lines.append(f"{' '.join(map(_as_target, targets))}: {' '.join(needs)}")
    # An empty rule for each source keeps make going when one is deleted.
    lines += [f"{source}:" for source in sources]
    content = os.fsencode("\n".join(lines) + "\n")
    # Writing changes the time of the depfile's folder, which a glob may depend on.
    if not depfile.is_file() or depfile.read_bytes() != content:
        write_atomically(depfile, content)


def _watched(spec: Path, entry: ManifestEntry) -> list[Path]:
    """The files and folders whose time matters, or will as soon as they exist."""
    patterns = [part for pattern in entry.patterns if not is_url(pattern) for part in searched(pattern, spec.parent)]
    files = data_files(patterns, spec.parent)
    return [
        *prerequisites(spec, entry),
        *(path for pattern in patterns for path in _where_matches_appear(pattern, spec.parent)),
        *(run_record_of(Path(file)) for file in files.values()),
        registration_of(spec),
        *_where_matches_appear("**", templates_folder(spec)),
        # The data by the names that the spec uses too, since those may be links.
        *(spec.parent / name for name in files),
    ]


def _present_and_absent(paths: Iterable[Path]) -> tuple[list[Path], list[Path]]:
    present, absent = dict[Path, None](), dict[Path, None]()
    for path in paths:
        found = present if os.path.exists(path) else absent
        found[_shortened(path)] = None
    return list(present), list(absent)


def _where_matches_appear(pattern: str, folder: Path) -> list[Path]:
    """A plain path itself, or each folder that a glob searches: a folder's time changes when a file joins it."""
    parts = Path(os.path.expanduser(pattern)).parts
    first = next((at for at, part in enumerate(parts) if _WILDCARD.search(part)), None)
    if first is None:
        return [folder.joinpath(*parts)]
    base = folder.joinpath(*parts[:first])
    prefixes = ("/".join(parts[first:end]) + "/" for end in range(first + 1, len(parts) + 1))
    return [
        base,
        *(base / name for prefix in prefixes for name in sorted(glob.glob(prefix, root_dir=base, recursive=True))),
    ]


def _shortened(path: Path) -> Path:
    """Relative to the working folder, unless it passes through a link, after which `..` cannot be cancelled."""
    return path if _is_linked(path) else Path(relative(path))


def _is_linked(path: Path) -> bool:
    return any(map(os.path.islink, (path, *path.parents)))


def _can_follow(
    patterns: Iterable[str], present: Sequence[Path], absent: Sequence[Path], targets: Sequence[Path]
) -> bool:
    """make has no time for a URL, and does not notice a link that is pointed at an older file."""
    return not (
        any(is_url(pattern) or "\\" in pattern for pattern in patterns)
        or any(map(_is_linked, (*present, *absent)))
        or any(_UNQUOTABLE.search(path.as_posix()) for path in (*present, *targets))
    )


def _any_newer(paths: Iterable[Path], started: int) -> bool:
    """What was saved during the build may not be in the report, and yet is older than it."""
    try:
        return any(path.stat().st_mtime_ns >= started for path in paths)
    except OSError:
        return True


def _as_prerequisite(path: Path) -> str:
    quoted = re.sub(r"([ #:])", r"\\\1", path.as_posix()).replace("$", "$$")
    # A bare = would make the rule an assignment.
    return quoted.replace("=", "$(strip =)")


def _as_target(path: Path) -> str:
    """make expands wildcards in a target, so ? can stand for a character that cannot be quoted."""
    name = _UNQUOTABLE.sub("?", path.as_posix())
    if "?" in name and "%" in name:
        raise refusal("make has no way to name this file.", "Rename the spec, or leave out --depfile.", str(path))
    return _as_prerequisite(Path(name)).replace("%", r"\%")


def _once_it_exists(path: Path) -> str:
    """Whatever its time, since a file that is moved in keeps its old one."""
    pattern = re.sub(r"[^\w./\x80-\U0010ffff-]", "?", path.as_posix())
    return f"$(if $(wildcard {pattern}),{_ALWAYS})"
