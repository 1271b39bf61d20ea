"""The command that takes measurements."""

import os
import signal
import sys
import time
from typing import TYPE_CHECKING, Annotated

import typer

from howsure.cli import output
from howsure.cli.analyzing import SpecPath, evaluated
from howsure.cli.output import Json
from howsure.errors import refusal
from howsure.report.escaping import one_line

if TYPE_CHECKING:
    from howsure.runner.loop import Status
    from howsure.spec.study import Study

BUDGET_SPENT, INTERRUPTED = 3, 130


class _Progress:
    """One line, redrawn on a terminal and repeated now and then in a log. No thread runs while a command is timed."""

    def __init__(self) -> None:
        self._is_terminal, self._shown = sys.stderr.isatty(), 0.0

    def __call__(self, status: "Status") -> None:
        if time.monotonic() - self._shown < (0.1 if self._is_terminal else 2.0):
            return
        from howsure.report.wording.progress import progress_line

        self._shown = time.monotonic()
        line = one_line(
            progress_line(status.blocks, status.analysis, status.lagging, status.groups_left, status.seconds_left)
        )
        if self._is_terminal:
            print(f"\r\x1b[K{line[: (os.get_terminal_size(2).columns or 80) - 1]}", end="", file=sys.stderr, flush=True)
        else:
            print(line, file=sys.stderr, flush=True)

    def clear(self) -> None:
        print("\r\x1b[K" * self._is_terminal, end="", file=sys.stderr, flush=True)


def run(
    spec: SpecPath,
    dry_run: Annotated[bool, typer.Option("--dry-run", "-n", help="Show the commands, and run none.")] = False,
    as_json: Json = False,
) -> None:
    """Take a spec's measurements until its target is met.

    Exits 0 when it is, and 3 when the budget is spent first.
    """
    from howsure.runner.executor import processes
    from howsure.runner.loop import Loop, data_path, run_section
    from howsure.runner.recording import exclusively
    from howsure.spec.loader import load

    study = load(spec)
    settings, path = run_section(study), os.path.normpath(data_path(study))
    if dry_run:
        _describe(study)
        return
    if os.name != "posix":
        raise refusal(
            "`howsure run` needs Linux, macOS or WSL.", "Take the measurements with another tool, and analyse its file."
        )
    progress = _Progress()
    handlers = {number: signal.signal(number, signal.default_int_handler) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        with exclusively(data_path(study)), processes(study.folder) as executor:
            ending = Loop(study, executor, progress).measure()
    except KeyboardInterrupt:
        progress.clear()
        output.note(f"interrupted; every finished block is in {path}, and the next run continues from there")
        raise typer.Exit(INTERRUPTED) from None
    finally:
        progress.clear()
        for number, handler in handlers.items():
            signal.signal(number, handler)
    output.show(evaluated(study, None, as_json), as_json)
    goal = "every finding has a verdict" if settings.until == "verdict" else "every finding meets its accuracy target"
    again = "Run again to continue" if settings.budget.seconds else "Raise the budget to continue"
    reasons = {
        "met": f"Stopped because {goal}.",
        "counted": f"Stopped because the budget of {settings.budget} is spent.",
        "budget": f"Stopped because the budget of {settings.budget} is spent, before {goal}. {again}.",
    }
    print(f"\n{reasons[ending]}\n{one_line(f'The data is in {path}.')}", file=sys.stderr if as_json else sys.stdout)
    raise typer.Exit(BUDGET_SPENT if ending == "budget" else 0)


def _describe(study: "Study") -> None:
    from howsure.runner.loop import all_commands, data_path, run_section
    from howsure.runner.recording import Recording

    settings = run_section(study)
    Recording(data_path(study), settings)
    print(one_line(f"In {study.folder}, until {settings.until} or a budget of {settings.budget}, this would run:"))
    for role, command in all_commands(settings):
        print(f"  {one_line(role)}: {one_line(str(command))}")
    print(one_line(f"and append to {os.path.normpath(data_path(study))}."))
