"""Measurements with no spec. The flags that stand for a spec's keys are in `spec_flags.py`."""

from pathlib import Path
from typing import Annotated

import typer

from howsure.cli.answers import Answering
from howsure.cli.output import Json, Markdown, Strict
from howsure.cli.spec_flags import BENCH_FLAGS, Given, taking


@taking(BENCH_FLAGS)
def bench(
    commands: Annotated[
        list[str], typer.Argument(metavar="COMMAND...", help="Each in quotes (or NAME=COMMAND), baseline first.")
    ],
    given: Given,
    names: Annotated[
        list[str] | None, typer.Option("--name", metavar="NAME", help="One for each command, in order.")
    ] = None,
    strict: Strict = False,
    save: Annotated[
        Path | None, typer.Option(metavar="SPEC", help="Write the equivalent spec, and keep the data beside it.")
    ] = None,
    as_json: Json = False,
    markdown: Markdown = False,
) -> None:
    """Time commands in turns and compare them, with no spec.

    It stops when the answer is known. A claim, such as --no-worse-than 5%, makes it a gate that exits as `check` does.
    """
    from howsure.cli.bench import session

    answering = Answering("hypothesis" in given.keys, strict, as_json, markdown)
    raise typer.Exit(session.bench(commands, names or [], given, answering, save))
