"""Refusing the ways back to the working tree that no rewriting of a command can close."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

from howsure.errors import quoted, refusal
from howsure.runner.execution.commands import Command
from howsure.runner.fingerprints.named_files import spellings, words_of
from howsure.runner.revisions.relocation import Relocation, has_content
from howsure.runner.revisions.working_tree import PathKind, is_script

_ENTERING = ("cd", "pushd", "-C")
_COMMENT = re.compile(r"^\s*(#(?!!)|//).*", re.M)
_SAME_CODE = "so every revision would run the same code."
_RELATIVE = "Use a path relative to the repository's root, where the commands run."


def refuse_ways_back(relocation: Relocation, system: str, command: Command, environment: Mapping[str, str]) -> None:
    """`command` is relocated already, so what is left is put together as it runs, or is written in a script."""
    folder, words = relocation.folders[system], words_of(command, environment)
    entered = [os.path.expanduser(word) for before, word in pairwise(words) if before in _ENTERING]
    for word in dict.fromkeys(words):
        paths = [folder / place / path for place in ("", *entered) for path in spellings(word)]
        names = (relocation.tree.name_of(path) for path in paths if os.path.exists(path))
        if _code_among(relocation, names):
            raise refusal(f"{quoted(word)} leads to your working tree, {_SAME_CODE}", _RELATIVE)
        program = shutil.which(word, path=environment.get("PATH"))
        for script in filter(_is_readable_script, [*paths, *([folder / program] if program else [])]):
            text = _COMMENT.sub("", os.fsdecode(script.read_bytes()).replace("\0", ""))
            if name := _code_among(relocation, relocation.names_in(text.splitlines(), system)):
                shown = script.relative_to(folder) if script.is_relative_to(folder) else script
                raise refusal(f"the script {shown} names {relocation.tree.root / name}, {_SAME_CODE}", _RELATIVE)


def _is_readable_script(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK) and is_script(path)


def _code_among(relocation: Relocation, names: Iterable[Path | None]) -> Path | None:
    tree = relocation.tree
    there = (name for name in names if name and os.path.exists(tree.root / name))
    return next((name for name in there if tree.kind_of(name) in (PathKind.TRACKED, PathKind.BUILT)), None)


def refuse_unbuilt(relocation: Relocation, system: str, names: Iterable[Path]) -> None:
    """Even after a command that succeeded, which may have fallen back on an installed copy."""
    for name in names:
        path = relocation.tree.root / name
        is_built = relocation.tree.kind_of(name) is PathKind.BUILT and path.exists()
        if is_built and not has_content(relocation.folders[system] / name):
            cause = f"{path} holds code that git does not track, so the checkout of {quoted(system)} lacks it."
            remedy = "Build it in `setup`. If every revision is to share it, move it out of the repository."
            raise refusal(cause, remedy)


@contextmanager
def refusing_shared_writes(relocation: Relocation, names: Iterable[Path]) -> Iterator[None]:
    """Around a `setup`. What the last revision's wrote would be measured for them all."""
    tree = relocation.tree

    def stamps(name: Path) -> dict[Path, int]:
        return {file: (tree.root / file).lstat().st_ctime_ns for file in tree.files_under(name)}

    before = {name: stamps(name) for name in names if relocation.is_shared(name)}
    yield
    for name, was in before.items():
        if stamps(name) != was:
            raise refusal(f"`setup` wrote to {tree.root / name}, which every revision shares.", _RELATIVE)
