"""The `run` section of a spec. Loading it executes nothing."""

import re
import shlex
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, PlainSerializer, PlainValidator, WithJsonSchema, model_validator

from howsure.errors import closest, quoted
from howsure.spec.fields import Count, Folded, Model, Seconds, Text, Texts
from howsure.spec.quantities import Mistake, parse_count, parse_quantity, parse_seconds

BLOCK, SYSTEM, WALL_TIME = "block", "system", "wall_s"
RECORDED = (WALL_TIME, "user_s", "sys_s", "peak_memory_bytes", "exit_status")
#: `${name}` belongs to the shell.
PLACEHOLDER = re.compile(r"(?<!\$)\{([A-Za-z_]\w*)\}")
MOST_SETTINGS = 10_000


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
    commands: dict[Text, Text] = Field(min_length=1, description="The command for each system, by the system's name.")
    parameters: dict[Text, Texts] = Field(
        default={}, description="Values for each {name}; every combination is a group."
    )
    warmup: Count = Field(default=0, description="Unrecorded runs of each command before its first block.")
    budget: BudgetField = Field(
        default=Budget(seconds=300), description="A time (5 min) or a count of blocks per group."
    )
    until: Annotated[Literal["accuracy", "verdict"], Folded] = Field(default="accuracy", description="When to stop.")
    setup: Text | None = Field(default=None, description="Runs once for each group before any measurement.")
    prepare: Text | None = Field(default=None, description="Runs, untimed, before every measured run.")
    inputs: Texts | None = Field(
        default=None, description="Globs of files that the results depend on and no command names; !GLOB leaves out."
    )
    timeout: Seconds | None = Field(default=None, description="Stops the study if one command takes longer.")
    shell: bool = Field(default=False, description="Run the commands through /bin/sh.")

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
        for command in [*self.commands.values(), *filter(None, [self.setup, self.prepare])]:
            self._check_command(command)
        return self

    def _check_command(self, command: str) -> None:
        if not command or "\0" in command:
            raise Mistake("a command is empty or holds a NUL.", "Write the program and its arguments.")
        for name in PLACEHOLDER.findall(command):
            meant = closest(name, self.parameters)
            if meant and name not in self.parameters and f"{{{meant}}}" not in command:
                raise Mistake(f"there is no parameter {{{name}}}.", f"Did you mean {{{meant}}}?")
        if self.shell:
            return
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
