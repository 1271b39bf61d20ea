"""The commands as they were typed: their names, and whether they need a shell."""

import glob
import re
import shutil
from collections.abc import Sequence

from howsure.errors import quoted, refusal
from howsure.spec.run import WORKING_TREE

_NAMED = re.compile(r"(\w[\w.+-]*)=(.*)", re.S)
_ASSIGNMENTS = re.compile(r"\s*(?:[A-Za-z_]\w*=\S*\s+)*")
#: Such as CC and LC_ALL. A single capital is more often a name, as in A and B.
_USUAL_VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]+")
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.S)
_SHELL_SYNTAX = re.compile(r"&&|\|\||[|&;<>`]|\$[\w({]\w*|(?<!\S)~")


def by_name(typed: Sequence[str], names: Sequence[str]) -> dict[str, str]:
    """A command that has no name is called by its own text."""
    if names and len(names) != len(typed):
        raise refusal(
            f"the commands number {len(typed)}, and --name gives {len(names)}.", "Give one --name for each, in order."
        )
    commands: dict[str, str] = {}
    named = zip(names, typed, strict=True) if names else map(_split, typed)
    for name, command in named:
        if not command.strip():
            raise refusal("a command is empty.", "If it is a shell variable, check that it is set.")
        if name in commands:
            raise refusal(f"two commands are named {quoted(name)}.", "Give each its own name.")
        commands[name or _unused(" ".join(command.split()), list(commands))] = command
    return commands


def revisions_by_name(typed: Sequence[str]) -> dict[str, str]:
    revisions: dict[str, str] = {}
    for one in typed:
        if named := _NAMED.fullmatch(one):
            name, revision = named.groups()
        elif one == WORKING_TREE:
            name, revision = "working tree", one
        else:
            name = revision = one
        revisions[_unused(name, list(revisions))] = revision
    return revisions


def _split(typed: str) -> tuple[str, str]:
    named = _NAMED.fullmatch(typed)
    return (named[1], named[2]) if named and not _sets_variable(typed) else ("", typed)


def _unused(name: str, taken: Sequence[str]) -> str:
    """The name, numbered if it is taken. Timing the same thing twice is allowed, as a fair test of the machine."""
    return f"{name} ({len(taken) + 1})" if name in taken else name


def _sets_variable(typed: str) -> bool:
    """`LC_ALL=C sort big` sets a variable, and `old=sort big` names a command."""
    named = _NAMED.fullmatch(typed)
    if not named or not named[1].isidentifier():
        return False
    value, _, rest = _QUOTED.sub("_", named[2]).partition(" ")
    words = _ASSIGNMENTS.sub("", rest, count=1).split()
    if not words or words[0].startswith("-"):
        return False
    if _USUAL_VARIABLE.fullmatch(named[1]):
        return True
    starts_a_command = _is_program(value) or _NAMED.match(value)
    return not starts_a_command and _is_program(words[0])


def _is_program(word: str) -> bool:
    """A path counts even if it is not there yet, as `setup` may build it."""
    return word.startswith(("./", "../")) or shutil.which(word) is not None


def refuse_shell_syntax(command: str) -> None:
    """With no shell it would reach the program as it is, and the wrong thing would be timed."""
    if _sets_variable(command):
        variable = command.partition("=")[0]
        raise refusal(
            f"{quoted(command)} starts by setting the variable {variable}, which needs a shell.",
            f"Add --shell, or set it for every command with --env. If {variable} is its name, use --name {variable}.",
        )
    if syntax := _shell_syntax(command):
        raise refusal(
            f"{quoted(command)} uses {quoted(syntax)}, which needs a shell.",
            "Add --shell, or put it in single quotes if it is meant as an argument.",
        )


def _shell_syntax(command: str) -> str | None:
    unquoted = _QUOTED.sub("_", command)
    if syntax := _SHELL_SYNTAX.search(unquoted):
        return syntax[0]
    # A shell also leaves alone a pattern that matches no file, such as -bench=.*
    return next((word for word in unquoted.split() if "*" in word and glob.glob(word)), None)
