"""What was measured, by content: the part of a run record that ties its data to the code."""

import fnmatch
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from howsure.files.hashing import content_hash
from howsure.files.locations import relative
from howsure.runner.fingerprints.project import Project, is_under

EXCLUDE = "!"


@dataclass
class Fingerprint:
    """Names are relative to the spec's folder."""

    #: That folder, from the data's; None where the data is kept outside the project.
    folder: str | None = None
    #: The SHA-256 of each file in the project.
    files: dict[str, str] = field(default_factory=dict)
    #: The same for programs on PATH and files outside the project, by label.
    elsewhere: dict[str, str] = field(default_factory=dict)
    #: `run.inputs`, as far as it is in the project.
    inputs: list[str] = field(default_factory=list)
    #: Folders and globs that the commands name and add nothing to.
    collections: list[str] = field(default_factory=list)
    #: Files and folders that git ignores or `setup` makes, which a fresh clone may lack.
    generated: list[str] = field(default_factory=list)
    #: What the commands write, which is not compared.
    written: list[str] = field(default_factory=list)
    #: How many of the first rows were measured before any hash was recorded.
    untied_rows: int = 0

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """Raises LookupError, TypeError or ValueError if it is damaged."""
        hashes: dict[str, Any] = {key: dict(stored[key]) for key in ("files", "elsewhere")}
        lists: dict[str, Any] = {
            key: list(map(str, stored[key])) for key in ("inputs", "collections", "generated", "written")
        }
        folder = None if stored["folder"] is None else str(stored["folder"])
        return cls(folder=folder, untied_rows=int(stored["untied_rows"]), **hashes, **lists)

    def to_json(self) -> dict[str, Any]:
        """Sorted, so that a committed record changes only where the files did."""
        return {key: _sorted(value) for key, value in asdict(self).items()}

    def is_generated(self, name: str) -> bool:
        return is_under(name, *self.generated)

    def changed(self, project: Project, inputs: Sequence[str]) -> dict[str, str]:
        """What became of each of the project's files that is new, or no longer as it was measured."""
        now = {name: hash_of(project, name) for name in without_excluded(self.files, inputs)}
        fates = {name: fate(content) for name, content in now.items() if content != self.files[name]}
        return fates | dict.fromkeys(self.newcomers(project, inputs), "is new")

    def newcomers(self, project: Project, inputs: Sequence[str]) -> list[str]:
        """The project's files that `inputs` or a named folder has gained."""
        found = [name for name in matches(project, inputs) if project.holds(name)]
        for collection in self.collections:
            members = project.members(collection)
            # A log or an object file that turns up among the sources is no change to them.
            kinds = {os.path.splitext(name)[1] for name in members if name in self.files}
            ignored = [one for one in self.generated if not is_under(collection, one)]
            found += [name for name in members if os.path.splitext(name)[1] in kinds and not is_under(name, *ignored)]
        return sorted(set(without_excluded(found, inputs)) - set(self.files) - set(self.written))


def _sorted(value: Any) -> Any:
    if isinstance(value, dict):
        return dict(sorted(value.items()))
    return sorted(set(value)) if isinstance(value, list) else value


def hash_of(project: Project, name: str) -> str | None:
    return content_hash(project.path(name)) if project.is_input(name) else None


def fate(hash_now: str | None) -> str:
    return "is gone" if hash_now is None else "has changed"


def matches(project: Project, inputs: Sequence[str]) -> list[str]:
    wanted = [project.pattern(pattern) for pattern in inputs if not pattern.startswith(EXCLUDE)]
    return list(without_excluded((name for pattern in wanted for name in project.members(pattern)), inputs))


def without_excluded(names: Iterable[str], inputs: Sequence[str]) -> Iterator[str]:
    excluded = [os.path.normpath(pattern[1:]) for pattern in inputs if pattern.startswith(EXCLUDE)]
    for name in names:
        if not any(is_under(name, pattern) or fnmatch.fnmatchcase(name, pattern) for pattern in excluded):
            yield name


def in_words(project: Project, fates: Mapping[str, str], most: int = 5) -> str:
    """As in "bench.py has changed, lib/new.py is new"."""
    told = [f"{shown(project, name)} {what}" for name, what in sorted(fates.items())]
    rest = f" (and {len(told) - most:,} more)" if len(told) > most else ""
    return ", ".join(told[:most]) + rest


def shown(project: Project, name: str) -> str:
    """For a message: from the working folder, as the user would type it."""
    path = project.path(name)
    return relative(path) if path.is_relative_to(project.root) else str(path)
