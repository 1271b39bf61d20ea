"""Which spec each report came from.

The manifest gives a spec's path from the reports. When they are behind a link, `..` has two meanings, and howsure 0.1.0
recorded whichever the command line used. A report is removed when its spec is gone, so every meaning is tried first.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from howsure.build.discovery import project_of
from howsure.build.tracking.manifest import INDEX, ManifestEntry
from howsure.files.locations import relative


def path_from(out: Path, spec: Path) -> str:
    """What the manifest records: a path that leads to the spec from where the reports really are."""
    plain = relative(spec, out)
    if os.path.realpath(spec_at(out, plain)) == os.path.realpath(spec):
        return plain
    return relative(spec, os.path.realpath(out))


def spec_at(out: Path, recorded: str) -> Path:
    """Where a path that `path_from` gave leads."""
    return Path(os.path.normpath(os.path.join(os.path.realpath(out), recorded)))


def locate_specs(out: Path, entries: Mapping[str, ManifestEntry], specs: Sequence[Path]) -> dict[str, Path]:
    """Each report's spec, leaving out those that are gone. `specs` show which projects to look in."""
    projects = list(dict.fromkeys([*map(project_of, specs), Path.cwd()]))
    found = {}
    for name, entry in entries.items():
        if name != INDEX and (spec := next(filter(_may_exist, _candidates(out, entry.spec, projects)), None)):
            found[name] = spec
    return found


def _candidates(out: Path, recorded: str, projects: Sequence[Path]) -> Iterator[Path]:
    readings = [spec_at(out, recorded), Path(os.path.abspath(out / recorded))]
    yield from readings
    # The path may have begun at a link that we were not given.
    parts = [part for part in Path(recorded).parts if part != ".."]
    yield from (project.joinpath(*parts) for project in projects)
    if any(project_of(reading) in projects for reading in readings):
        return
    # It leads out of the project, which may have moved, so any ending of it will do.
    for start in range(len(parts)):
        for project in projects:
            yield from (folder.joinpath(*parts[start:]) for folder in (project, *project.parents))


def _may_exist(spec: Path) -> bool:
    """A spec behind a broken link or in an unreadable folder is out of reach, not gone."""
    try:
        spec.stat()
    except (FileNotFoundError, NotADirectoryError):
        return any(os.path.islink(path) and not os.path.exists(path) for path in (spec, *spec.parents))
    except OSError:
        return True
    return True
