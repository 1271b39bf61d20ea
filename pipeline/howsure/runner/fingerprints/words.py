"""The words of a command that might name a file. Nothing is looked up or executed here."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping

from howsure.runner.execution.commands import Command

_VARIABLE = re.compile(r"\$(?:\{(\w+)\}|(\w+))")
_OUTPUT_REDIRECTIONS = (">", ">>", ">|", ">&", "&>", "&>>")
#: Enough for `sh -c` inside `shell: true`, with a `$(...)` inside that.
_DEEPEST_SCRIPT = 3


def words_of(command: Command, environment: Mapping[str, str]) -> list[str]:
    """Its arguments, each followed by its own words where it could be a script, as after `sh -c`."""
    variables = {**environment, **dict(command.variables)}
    return [word for argument in command.arguments for word in _nested(argument, variables, _DEEPEST_SCRIPT)]


def _nested(word: str, variables: Mapping[str, str], depth: int) -> Iterator[str]:
    yield _VARIABLE.sub(lambda match: variables.get(match[1] or match[2], match[0]), word)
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
