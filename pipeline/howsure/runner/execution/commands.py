"""A spec's commands with their parameters filled in. A value is always one argument and never code."""

import itertools
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from howsure.spec.run import PLACEHOLDER, Run

ParameterValues = Mapping[str, str]
_SHELL_TOKEN = re.compile(rf"{PLACEHOLDER.pattern}|\\?['\"()]|\\\\|\$\(|.", re.S)
_VARIABLE = re.compile(rf"{PLACEHOLDER.pattern}|\$(\w+)|\$\{{(\w+)\}}|\$\$")


class Command(NamedTuple):
    arguments: tuple[str, ...]
    #: Added to the environment.
    variables: tuple[tuple[str, str], ...] = ()
    #: Where it runs, if not in the spec's folder.
    checkout: Path | None = None
    #: Where to keep all of its standard output.
    output: Path | None = None
    #: Whether a small peak is worth the shell that it takes to measure it.
    needs_memory: bool = False
    #: Whether its own time is a measure, so that its threads are worth watching.
    is_timed: bool = False

    def __str__(self) -> str:
        return " ".join(
            [*(f"{name}={shlex.quote(value)}" for name, value in self.variables), shlex.join(self.arguments)]
        )


def settings_of(run: Run) -> list[ParameterValues]:
    return [dict(zip(run.parameters, values, strict=True)) for values in itertools.product(*run.parameters.values())]


def commands_for(run: Run, setting: ParameterValues) -> list[tuple[str, Command]]:
    """Everything that one group executes, with its role."""
    roles = [("setup", run.setup), ("prepare", run.prepare), *run.systems.items()]
    return [(role, filled(template, setting, run.shell)) for role, template in roles if template]


def variables_of(run: Run, setting: ParameterValues, environment: Mapping[str, str]) -> dict[str, str]:
    """`run.env`, with each `{parameter}` and `$VARIABLE` filled in. `$$` is a dollar sign."""

    def value_of(match: re.Match[str]) -> str:
        if match[1]:
            return setting.get(match[1], match[0])
        return "$" if match[0] == "$$" else environment.get(match[2] or match[3], "")

    return {name: _VARIABLE.sub(value_of, value) for name, value in (run.env or {}).items()}


def filled(template: str, setting: ParameterValues, shell: bool) -> Command:
    """Braces around anything but a parameter's name are left alone."""
    if not shell:
        words = shlex.split(template)
        return Command(tuple(PLACEHOLDER.sub(lambda match: setting.get(match[1], match[0]), word) for word in words))
    # The shell gets values as variables, whose content it never runs, whatever quotes they stand in.
    script, quotes, used = [], [""], {}
    for match in _SHELL_TOKEN.finditer(template):
        token, name = match[0], match[1]
        if name in setting:
            used[f"HOWSURE_{name}"] = setting[name]
            token = _expansion(f"HOWSURE_{name}", open_quote=quotes[-1])
        else:
            _follow_quotes(quotes, token)
        script.append(token)
    return Command(("/bin/sh", "-c", "".join(script)), tuple(used.items()))


def _expansion(variable: str, open_quote: str) -> str:
    """Shell text that gives the variable's value as one word, inside whatever quote is open."""
    reference = "${" + variable + "}"
    if open_quote == '"':
        return reference
    if open_quote == "'":
        # Nothing expands in single quotes, so they are closed and opened again.
        return f"'\"{reference}\"'"
    return f'"{reference}"'


def _follow_quotes(quotes: list[str], token: str) -> None:
    """`quotes` holds the open quote, or "", of the script and of each `$(...)` that it is now inside."""
    if quotes[-1] == "'":
        quotes[-1] = "" if token.endswith("'") else "'"
    elif token == '"' or (token == "'" and not quotes[-1]):
        quotes[-1] = "" if quotes[-1] else token
    elif token == "$(" or (token == "(" and not quotes[-1]):
        quotes.append("")
    elif token == ")" and not quotes[-1] and len(quotes) > 1:
        quotes.pop()
