"""hyperfine's --export-json. A run is a process, so each counts once."""

import re
from collections import Counter
from functools import partial
from itertools import chain, pairwise
from typing import Any

from howsure.errors import Problem
from howsure.read.table import Source, Table, folded
from howsure.read.tools.recorder import Recorder, numbers

#: A peak of memory that is this many times the one before is the command's own.
_CLEAR_RISE = 1.05
_OWN_COLUMNS = ("command", "template", "time", "memory")
#: So many uses of a command are enough to find its template.
_MOST_USES = 50
_MASKED = Problem(
    "hyperfine's memory is the largest of every command so far, so here one command's hides another's.",
    "Run hyperfine once for each command, each to its own file, or measure with `howsure run`.",
)
_NOT_IN_REFERENCE = Problem(
    "hyperfine ran the --reference command with no parameters, so a parameter cannot be its cluster.",
    "Give hyperfine the reference as an ordinary command, or compare each setting with it, without clusters.",
)


def is_json(document: Any) -> bool:
    results = document.get("results") if isinstance(document, dict) else None
    return isinstance(results, list) and all(isinstance(result, dict) and "command" in result for result in results)


def read_json(source: Source, document: Any) -> Table:
    recorder, results = Recorder(source, "hyperfine"), document["results"]
    recorder.declare("time", "s", "lower")
    settings = [_setting(recorder, result) for result in results]
    commands = [str(result["command"]) for result in results]
    has_reference = any(settings) and not settings[0]
    labels = _beside_a_reference(commands, settings) if has_reference else _labels(commands, settings)
    exit_codes: list[int] = []
    for result, own in zip(results, labels, strict=True):
        times, memory = result["times"], result.get("memory_usage_byte")
        values = {"time": numbers(times)}
        if memory:
            recorder.declare("memory", "B", "lower")
            values["memory"] = numbers(memory[: len(times)])
        recorder.add_rows(own, values)
        # A run that a signal killed has null.
        statuses = zip(result.get("exit_codes") or [0] * len(times), times, strict=True)
        exit_codes += [-1 if status is None else int(status) for status, _ in statuses]
    refusals = {}
    if _masks_memory(results):
        refusals["measure", "memory"] = _MASKED._replace(file=source.shown)
    if has_reference:
        refusals |= {("cluster_by", folded(name)): _NOT_IN_REFERENCE for name in settings[-1]}
    return recorder.table(
        incidental=("command",),
        exit_codes=exit_codes,
        compare_by=_systems([own["command"] for own in labels], settings),
        parts_of_name=tuple(labels[-1].keys() - {"command"}) if has_reference else (),
        refusals=refusals,
    )


def _labels(commands: list[str], settings: list[dict[str, str]]) -> list[dict[str, str]]:
    names = _command_names(commands, settings)
    return [{"command": name} | setting for name, setting in zip(names, settings, strict=True)]


def _beside_a_reference(commands: list[str], settings: list[dict[str, str]]) -> list[dict[str, str]]:
    """`--reference` runs once, with no parameters. Each command at each setting is then a system to compare with it."""
    uses = Counter(commands)
    templates = _command_names(commands[1:], settings[1:])
    labels = [{"command": commands[0]}]
    for at, (command, setting, template) in enumerate(zip(commands[1:], settings[1:], templates, strict=True), 2):
        name = command if uses[command] == 1 else f"{command} ({at})"
        labels.append({"command": name, "template": template} | setting)
    return labels


def _masks_memory(results: list[dict[str, Any]]) -> bool:
    """A peak that never falls is a running maximum. It is a command's own only where it clearly rose."""
    by_command = [memory for result in results if (memory := result.get("memory_usage_byte"))]
    never_falls = all(one <= other for one, other in pairwise(chain(*by_command)))
    return never_falls and any(later[0] <= _CLEAR_RISE * earlier[-1] for earlier, later in pairwise(by_command))


def _setting(recorder: Recorder, result: dict[str, Any]) -> dict[str, str]:
    """The values of a result's parameters, by their columns. Older versions have one parameter, with no name."""
    parameters = result.get("parameters") or {}
    if not parameters and result.get("parameter") is not None:
        parameters = {"parameter": result["parameter"]}
    return {recorder.factor_name(name, _OWN_COLUMNS): str(value) for name, value in parameters.items()}


def _command_names(commands: list[str], settings: list[dict[str, str]]) -> list[str]:
    """A name for each result that is the same across the settings, such as `sort -j {threads}`.

    hyperfine records a command only with the values filled in. But it runs the commands in the same order at every
    setting, so the first result of each setting is of the same command, and so on.
    """
    seen: Counter[tuple[str, ...]] = Counter()
    positions = []
    uses_by_position: dict[int, list[tuple[str, dict[str, str]]]] = {}
    for command, setting in zip(commands, settings, strict=True):
        position = seen[tuple(setting.values())]
        seen[tuple(setting.values())] += 1
        positions.append(position)
        uses_by_position.setdefault(position, []).append((command, setting))
    names: list[str] = []
    for position, uses in uses_by_position.items():
        name = _likeliest_template(uses[:_MOST_USES]) if len(seen) > 1 else uses[0][0]
        names.append(f"{name} ({position + 1})" if name in names else name)
    return [names[position] for position in positions]


def _likeliest_template(uses: list[tuple[str, dict[str, str]]]) -> str:
    """A value can also occur in a command by chance, so the real template is the one that explains them all."""
    templates = [_template(command, setting) for command, setting in uses]
    return max(templates, key=partial(_commands_explained, uses))


def _commands_explained(uses: list[tuple[str, dict[str, str]]], template: str) -> int:
    parts = re.split(r"(\{[^{}]*\})", template)
    return sum(
        command == "".join(setting.get(part[1:-1], part) if part[:1] == "{" else part for part in parts)
        for command, setting in uses
    )


def _template(command: str, setting: dict[str, str]) -> str:
    """The command with `{name}` in place of each parameter's value."""
    names = {value: name for name, value in setting.items() if value}
    values = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(values, lambda match: "{" + names[match[0]] + "}", command) if names else command


def _systems(commands: list[str], settings: list[dict[str, str]]) -> str | None:
    """The column that names the systems: the command, or else the one parameter whose values are words."""
    if len(set(commands)) > 1:
        return "command"
    if not settings:
        return None
    # -L compiler gcc,clang names systems, where -P threads 1 8 is a scan.
    worded = []
    for name in settings[0]:
        words = {setting[name] for setting in settings if not setting[name][:1].isdigit()}
        if len(words) > 1:
            worded.append(name)
    return worded[0] if len(worded) == 1 else None
