"""The spec that `bench` runs, with defaults that suit someone who is waiting for the answer."""

from collections.abc import Sequence

from howsure.cli.bench.typed_commands import by_name, refuse_shell_syntax, revisions_by_name
from howsure.cli.spec_flags import Given, Keys
from howsure.errors import refusal

DEFAULT_ACCURACY = "2%"
#: For a plain `bench`, and for one that was given a claim or an accuracy to reach.
SHORT_BUDGET, LONG_BUDGET = "10 s", "1 min"
#: The first run fills the caches.
DEFAULT_WARMUP = 1
#: Commands serve as names, and one with these in it would mislead the guess at the data's separator.
_SEPARATORS = ";|"


def draft(typed: Sequence[str], names: Sequence[str], given: Given, data: str) -> Keys:
    keys = dict(given.keys)
    run = {"warmup": DEFAULT_WARMUP} | keys.pop("run", {})
    commands = by_name(typed, names)
    if not run.get("shell"):
        for command in filter(None, [*commands.values(), run.get("setup"), run.get("prepare")]):
            refuse_shell_syntax(command)
    run = _systems(commands, run.pop("revisions", None)) | run
    systems = list(run.get("revisions") or commands)
    if keys.get("rank") and len(systems) < 2:
        raise refusal("--rank needs several commands, and one is given.", "Give two or more, each in quotes.")
    keys = {"title": " vs ".join(systems), "design": "paired" if len(systems) > 1 else "single", "data": data} | keys
    if any(mark in name for name in systems for mark in _SEPARATORS):
        keys["read"] = {"separator": ","}
    if measures := _measures(keys.pop("measure", []), given.each_measure):
        keys["measure"] = measures
    return _with_stopping_rule(keys, run)


def _systems(commands: dict[str, str], revisions: Sequence[str] | None) -> Keys:
    if not revisions:
        return {"commands": commands}
    if len(commands) > 1:
        raise refusal(
            f"--revisions runs one command in each revision, and {len(commands)} are given.",
            "Put the command in quotes. --revisions takes two revisions, the baseline first.",
        )
    return {"revisions": revisions_by_name(revisions), "command": next(iter(commands.values()))}


def _measures(columns: Sequence[str], each_measure: Keys) -> list[Keys]:
    """With no column named, the options are those of the default measure."""
    for key, values in each_measure.items():
        if len(values) not in (1, len(columns)):
            raise refusal(
                f"--{key} is given {len(values)} times, for {len(columns)} of --measure.",
                f"Give one --{key} for all the measures, or one after each --measure.",
            )
    measures: list[Keys] = [{"column": column} for column in columns] or [{}]
    for at, measure in enumerate(measures):
        measure.update({key: values[at % len(values)] for key, values in each_measure.items()})
    return list(filter(None, measures))


def _with_stopping_rule(keys: Keys, run: Keys) -> Keys:
    """`until: verdict` brings anytime-valid intervals, so a claim or a ranking may stop as soon as it is decided."""
    if "hypothesis" in keys or (keys.get("rank") and "accuracy" not in keys):
        run = run | {"until": run.get("until", "verdict")}
    if "budget" in run:
        return keys | {"run": run}
    if keys.keys() & {"hypothesis", "accuracy"} or run.get("until") == "verdict":
        return keys | {"run": run | {"budget": LONG_BUDGET}}
    return keys | {"accuracy": DEFAULT_ACCURACY, "run": run | {"budget": SHORT_BUDGET}}
