"""The files, folders and programs that commands name.

Any word of a command might be a path, so each is split as a shell would split it and looked for on the disk. Nothing is
executed.
"""

import glob
import hashlib
import os
import re
import shlex
import shutil
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from howsure.runner.execution.commands import Command
from howsure.runner.fingerprints.project import Project

_WHOLE_FOLDER = ("*", "**")

_SHELL_VARIABLE = re.compile(r"\$(?:\{(\w+)\}|(\w+))")
_OUTPUT_REDIRECTIONS = (">", ">>", ">|", ">&", "&>", "&>>")
#: Enough for `sh -c` inside `shell: true`, with a `$(...)` inside that.
_DEEPEST_SCRIPT = 3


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


def words_of(command: Command, environment: Mapping[str, str]) -> list[str]:
    """Its arguments, each followed by its own words where it could be a script, as after `sh -c`."""
    variables = {**environment, **dict(command.variables)}
    return [word for argument in command.arguments for word in _nested(argument, variables, _DEEPEST_SCRIPT)]


def _nested(word: str, variables: Mapping[str, str], depth: int) -> Iterator[str]:
    yield _SHELL_VARIABLE.sub(lambda match: variables.get(match[1] or match[2], match[0]), word)
    tokens = _tokens(word)
    if depth == 0 or tokens == [word]:
        return
    for before, token in zip(["", *tokens], tokens, strict=False):
        if before not in _OUTPUT_REDIRECTIONS:
            yield from _nested(token, variables, depth - 1)


def _tokens(script: str) -> list[str]:
    lexer = shlex.shlex(script, posix=True, punctuation_chars="();<>|&`")
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        return list(lexer)
    except ValueError:
        return [token.strip("'\";") for token in script.split()]


def spellings(word: str) -> list[str]:
    """The word, and the paths that it may hold, as in `--input=a,b`, `PYTHONPATH=a:b`, `-Ia`, `@a` and `a::test`."""
    value = word.partition("=")[2]
    attached = word[2:] if re.match(r"-[A-Za-z]", word) else word.removeprefix("@")
    found = dict.fromkeys([word, value, attached, *re.split(r"[=:,]", word)])
    return [os.path.expanduser(one) for one in found if one and "\0" not in one]
