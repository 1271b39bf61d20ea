"""The `run` section of a spec. Loading it executes nothing."""

import re
import shlex
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, PlainSerializer, PlainValidator, PrivateAttr, WithJsonSchema, model_validator

from howsure.errors import closest, quoted
from howsure.spec.fields import Count, Folded, Model, Prose, Seconds, Text, Texts
from howsure.spec.quantities import Mistake, parse_count, parse_quantity, parse_seconds

BLOCK, SYSTEM, WALL_TIME, OWN_TIME, INSTRUCTIONS = "block", "system", "wall_s", "own_s", "instructions"
RECORDED = (WALL_TIME, OWN_TIME, "cpu_s", "user_s", "sys_s", "peak_memory_bytes", "exit_status")
#: A file that was begun with these continues with them.
RECORDED_WITHOUT_OWN_TIME = (WALL_TIME, "user_s", "sys_s", "peak_memory_bytes", "exit_status")
#: `${name}` belongs to the shell.
PLACEHOLDER = re.compile(r"(?<!\$)\{([A-Za-z_]\w*)\}")
MOST_SETTINGS = 10_000
#: `{results}` stands for the file that a suite writes.
RESULTS = "results"
#: As a revision: the files as they are now, committed or not.
WORKING_TREE = "."
_VARIABLE_NAME = r"[A-Za-z_][A-Za-z0-9_]*"


@dataclass(frozen=True)
class Budget:
    seconds: float | None = None
    blocks: int | None = None

    def __str__(self) -> str:
        return f"{self.blocks} block{'s' * (self.blocks != 1)}" if self.seconds is None else f"{self.seconds:g} s"


def parse_budget(value: object) -> Budget:
    quantity = parse_quantity(value)
    if quantity.form == "plain" or quantity.unit in ("runs", "blocks"):
        if quantity.number < 1:
            raise Mistake("the budget is empty.", "Write a time such as 5 min, or a count of blocks such as 200.")
        return Budget(blocks=parse_count(quantity.number))
    return Budget(seconds=parse_seconds(value))


BudgetField = Annotated[
    Budget, PlainValidator(parse_budget), PlainSerializer(str), WithJsonSchema({"type": ["string", "integer"]})
]


class Run(Model):
    commands: dict[Text, Prose] | None = Field(
        default=None,
        min_length=1,
        description="The command for each system, by its name. It runs in the spec's folder, with no standard input.",
    )
    revisions: dict[Text, Text] | None = Field(
        default=None,
        min_length=1,
        description="In place of `commands`: the git revision of each system, by its name. `.` is the working tree.",
    )
    command: Prose | None = Field(default=None, description="What to measure in each revision's checkout.")
    results: Annotated[Literal["stdout"], Folded] | None = Field(
        default=None,
        description="`stdout` reads a suite's results from the command's output, in place of a `{results}` file.",
    )
    per_process: Annotated[Literal["median", "mean", "min"], Folded] | None = Field(
        default=None,
        description="What stands for each process of a suite: `median`, `mean` or `min` (for a speed, the greatest).",
    )
    env: dict[Text, Prose] | None = Field(
        default=None,
        description='Variables for every command, as in `{THREADS: "{n}", PATH: "$PWD/bin:$PATH"}`. `$PWD` is the '
        "command's folder, and `$$` a dollar sign.",
    )
    parameters: dict[Text, Texts] = Field(
        default={}, description="Values for each `{name}`. Every combination is a group, up to 10,000."
    )
    warmup: Count = Field(default=0, description="Unrecorded runs of each command before its first block.")
    budget: BudgetField = Field(
        default=Budget(seconds=300),
        description="The most to spend: a time for each `howsure run`, or a total count of blocks for each group.",
    )
    until: Annotated[Literal["accuracy", "verdict"], Folded] = Field(
        default="accuracy", description="When to stop: `accuracy`, or `verdict`, which implies `sequential: true`."
    )
    setup: Prose | None = Field(
        default=None,
        description="Runs once at the start of each `run`, and once for each value of a parameter that it uses.",
    )
    prepare: Prose | None = Field(default=None, description="Runs, untimed, before every measured run.")
    inputs: Texts | None = Field(
        default=None,
        description="Globs, relative to the spec, of files that the results depend on and no command names. `!GLOB` "
        "leaves files out.",
    )
    timeout: Seconds | None = Field(
        default=None,
        description="Stops the study if a command or `prepare` takes longer, as in `30 s`. To count such runs instead, "
        "give the measure a `timeout`.",
    )
    shell: bool = Field(
        default=False, description="`true` runs commands through `/bin/sh`, whose start-up is then part of the time."
    )

    _time_limit: float | None = PrivateAttr(default=None)

    @property
    def time_limit(self) -> float | None:
        """In seconds, from a measure's `timeout`. A run is ended there, and recorded as timed out."""
        return self._time_limit

    def with_time_limit(self, seconds: float | None) -> Self:
        limited = self.model_copy()
        limited._time_limit = seconds
        return limited

    @property
    def systems(self) -> dict[str, str]:
        """The command of each system, by the system's name."""
        return self.commands or dict.fromkeys(self.revisions or (), self.command or "")

    @property
    def is_suite(self) -> bool:
        """Whether the commands report benchmarks of their own, instead of being timed."""
        return self.results is not None or any(map(self._writes_results, self.systems.values()))

    def _writes_results(self, command: str) -> bool:
        return RESULTS in PLACEHOLDER.findall(command) and RESULTS not in self.parameters

    @model_validator(mode="after")
    def _check_systems(self) -> Self:
        if self.commands and (self.revisions or self.command):
            raise Mistake(
                "`commands` cannot be combined with `revisions` or `command`.",
                "Give `commands`, or else `revisions` and the one `command` to run in each.",
            )
        if not self.commands and (self.revisions is None or self.command is None):
            raise Mistake(
                "it needs `commands`, or both `revisions` and `command`.",
                "Write `commands: {old: ..., new: ...}`, or `revisions: {base: main, head: HEAD}` and `command: ...`.",
            )
        for revision in (self.revisions or {}).values():
            if not revision or revision.startswith(("-", "^")) or not revision.isprintable():
                raise Mistake(
                    f"{quoted(revision)} is not a revision.", "Name a branch, a tag or a commit, or . for your files."
                )
        return self

    @model_validator(mode="after")
    def _check_results(self) -> Self:
        silent = [name for name, command in self.systems.items() if not self._writes_results(command)]
        if self.per_process and not self.is_suite:
            raise Mistake("`per_process` is about a suite, and no command has {results}.", "Remove it.")
        if len(silent) == len(self.systems):
            return self
        if self.results:
            raise Mistake("`results: stdout` cannot be combined with {results}.", "Keep one of the two.")
        if silent:
            raise Mistake(f"the command of {quoted(silent[0])} has no {{results}}.", "Put it in every command or none.")
        return self

    @model_validator(mode="after")
    def _check_env(self) -> Self:
        for name, value in (self.env or {}).items():
            if not re.fullmatch(_VARIABLE_NAME, name) or "\0" in value:
                raise Mistake(f"{quoted(name)} cannot be set.", "Use letters, digits and _ in a name, and no NUL.")
        return self

    @model_validator(mode="after")
    def _check(self) -> Self:
        settings = 1
        for name, values in self.parameters.items():
            if not name.isidentifier() or not name.isascii() or name.casefold() in (BLOCK, SYSTEM, *RECORDED):
                raise Mistake(
                    f"{quoted(name)} cannot name a parameter.", "Use a plain word that is not a recorded column."
                )
            settings *= len(values)
        if settings > MOST_SETTINGS:
            raise Mistake(f"the parameters have over {MOST_SETTINGS:,} combinations.", "List fewer values.")
        if any(not pattern.removeprefix("!") or "\0" in pattern for pattern in self.inputs or ()):
            raise Mistake("one of `inputs` is empty or holds a NUL.", "Write a path or a glob, such as ../src/**/*.py.")
        for command in [*self.systems.values(), *filter(None, [self.setup, self.prepare])]:
            self._check_command(command)
        return self

    def _check_command(self, command: str) -> None:
        if not command or "\0" in command:
            raise Mistake("a command is empty or holds a NUL.", "Write the program and its arguments.")
        for name in PLACEHOLDER.findall(command):
            meant = closest(name, self.parameters)
            if meant and name not in (*self.parameters, RESULTS) and f"{{{meant}}}" not in command:
                raise Mistake(f"there is no parameter {{{name}}}.", f"Did you mean {{{meant}}}?")
        if not self.shell:
            _refuse_shell_syntax(command)


def _refuse_shell_syntax(command: str) -> None:
    try:
        shlex.split(command)
    except ValueError as error:
        raise Mistake(f"{quoted(command)} cannot be split: {error}.", "Close its quotes.") from None
    unquoted = re.sub(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", "_", command, flags=re.S)
    if operator := re.search(r"(?:^|\s)(\d?>|<|\||&&|&$)|(;)(?:\s|$)", unquoted):
        raise Mistake(
            f"{quoted(command)} uses {quoted(operator[1] or operator[2])}, which needs a shell.",
            "Add `shell: true` under `run`, or quote it if it is meant as an argument.",
        )
    if variable := re.match(f"({_VARIABLE_NAME})=", command):
        raise Mistake(
            f"{quoted(command)} starts by setting {variable[1]}, which needs a shell.",
            f"Write `env {variable[1]}=...` before the program, set it in `run.env`, or add `shell: true` under `run`.",
        )
