"""The files, folders and programs that commands name."""

import glob
import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from howsure.runner.execution.commands import Command
from howsure.runner.fingerprints.project import Project
from howsure.runner.fingerprints.words import spellings, words_of

_WHOLE_FOLDER = ("*", "**")


@dataclass
class Named:
    #: In the project, by their names there.
    files: set[str] = field(default_factory=set)
    #: Folders and shell globs in the project.
    collections: set[str] = field(default_factory=set)
    #: What depends on the machine: each one's name in the project, by a label that gives no path away.
    elsewhere: dict[str, str] = field(default_factory=dict)

    def add_file(self, project: Project, name: str) -> None:
        if not project.is_input(name):
            return
        if project.holds(name):
            self.files.add(name)
        else:
            place = hashlib.sha256(os.fsencode(project.path(name))).hexdigest()[:8]
            self.elsewhere[f"{os.path.basename(name)} in folder {place}"] = name


def named_by(commands: Iterable[Command], project: Project, environment: Mapping[str, str]) -> Named:
    named = Named()
    for command in commands:
        words = words_of(command, environment)
        entered = [os.path.expanduser(word) for before, word in pairwise(words) if before == "cd"]
        folders = [""]
        for folder in entered:
            folders += [os.path.join(folders[-1], folder), folder]
        for word in dict.fromkeys(words):
            _add_program(named, word, project)
        # A folder that is only entered is not read.
        paths = [path for before, word in pairwise(["", *words]) if before != "cd" for path in spellings(word)]
        for path in {os.path.join(folder, path) for folder in folders for path in paths}:
            _add_path(named, path, project)
        for path in _modules(words, folders, project, environment):
            _add_path(named, path, project)
    return named


def named_from_checkouts(commands: Iterable[Command], project: Project, environment: Mapping[str, str]) -> Named:
    """A relative path is then in the checkout, and the revision's own hash covers it."""
    named = Named()
    for word in {word for command in commands for word in words_of(command, environment)}:
        _add_program(named, word, project)
        for path in filter(os.path.isabs, spellings(word)):
            _add_path(named, path, project)
    return named


def _add_program(named: Named, word: str, project: Project) -> None:
    """Any word may be one, as after `taskset 1` or `|`."""
    if re.fullmatch(r"\w[\w.+-]*", word) and (found := shutil.which(word)):
        name = project.name(os.path.abspath(found))
        if project.is_input(name):
            named.elsewhere[f"{word} on PATH"] = name
            if project.holds(name):
                named.files.add(name)


def _add_path(named: Named, path: str, project: Project) -> None:
    if os.path.isfile(project.folder / path):
        named.add_file(project, project.name(path))
    elif os.path.isdir(project.folder / path):
        if project.holds(name := project.name(path)):
            named.collections.add(name)
    elif glob.has_magic(path) and not re.search(r"\s", path) and path not in _WHOLE_FOLDER:
        # A star alone is more often a product in a one-line program than a glob.
        pattern = project.pattern(path)
        if project.holds(pattern) and project.members(pattern):
            named.collections.add(pattern)


def _modules(words: list[str], folders: list[str], project: Project, environment: Mapping[str, str]) -> Iterator[str]:
    """Where the package of a `python -m package.module` may be. `src` stands for an editable install."""
    search = [*folders, *environment.get("PYTHONPATH", "").split(os.pathsep)]
    search += [str(project.root), str(project.root / "src")]
    for before, word in pairwise(words):
        attached = word[2:] if word.startswith("-m") else ""
        module = word if re.fullmatch(r"-[BEIOPSsu]*m", before) else attached
        if (package := module.partition(".")[0]).isidentifier():
            yield from (os.path.join(place, package + ending) for place in search for ending in ("", ".py"))
