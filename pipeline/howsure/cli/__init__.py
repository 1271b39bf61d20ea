"""The command line. Each command imports its stages when it runs, so that `--help` and a fresh build stay quick."""

import gc
import io
import os
import sys
from typing import Annotated

import typer

from howsure.cli import analyzing, building, comparing, running, starting
from howsure.cli.flags import CarefulCommand
from howsure.cli.output import complain
from howsure.errors import HowsureError
from howsure.version import VERSION

app = typer.Typer(
    help="What an experiment found, how sure that is, and how many more measurements it needs.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    comparing.compare,
    starting.init,
    analyzing.analyze,
    analyzing.plan,
    building.build,
    analyzing.check,
    running.run,
    building.verify,
    building.register,
    starting.schema,
):
    app.command(cls=CarefulCommand)(command)


@app.callback(invoke_without_command=True)
def _options(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    if version:
        print(f"howsure {VERSION}")
        raise typer.Exit


def main() -> None:
    arguments = sys.argv[1:]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if arguments[:1] != ["run"]:
        # Blocks are already parallel, and idle BLAS threads spin. Measured commands must not inherit this.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing the libraries makes many objects and no garbage; collecting then, and at exit, costs a fifth of a run.
    gc.set_threshold(200_000)
    try:
        execute(arguments)
    finally:
        gc.freeze()


def execute(arguments: list[str]) -> None:
    """Always ends by raising SystemExit."""
    try:
        app(building.with_default_depfile(arguments), prog_name="howsure")
    except HowsureError as error:
        complain(error)
        sys.exit(2)
