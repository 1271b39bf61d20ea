"""What every command shares: printing, progress, and where the work runs."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from howsure.errors import HowsureError
from howsure.report.escaping import one_line

if TYPE_CHECKING:
    from howsure.results import Analysis
    from howsure.units.workers import Workers

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Markdown = Annotated[bool, typer.Option("--markdown", help="Print a summary for a pull request.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Read the data on this Dask cluster.")]
Strict = Annotated[bool, typer.Option("--strict", help="Also fail, with status 3, on an inconclusive claim.")]

_COLOURS = {"good": "green", "bad": "red", "found": "blue", "unsure": "yellow", "neutral": None}
_QUIET_SECONDS = 0.5
#: The seconds between lines of progress, on a terminal and in a log.
_REDRAW_AFTER, _REPEAT_AFTER = 0.1, 2.0
#: Back to the start of the line, and erase it.
_CLEAR_LINE = "\r\x1b[K"


def paint(text: str, tone: str) -> str:
    is_wanted = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    return typer.style(text, fg=_COLOURS[tone], bold=True) if is_wanted else text


def note(text: str) -> None:
    print(one_line(text), file=sys.stderr, flush=True)


def complain(error: HowsureError) -> None:
    for problem in error.problems:
        first, *rest = str(problem).split("\n")
        print(f"error: {one_line(first)}", *map(_indented, rest), sep="\n", file=sys.stderr)


def _indented(line: str) -> str:
    """A command to paste stands further in."""
    return ("    " if line.startswith("    ") else "  ") + one_line(line.strip())


def show(analysis: "Analysis", as_json: bool) -> None:
    if as_json:
        print(analysis.to_json(), end="")
    else:
        from howsure.report.terminal import findings_text

        print(findings_text(analysis, paint))


class ProgressLine:
    """One line, redrawn on a terminal and repeated now and then in a log. No thread runs while a command is timed."""

    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._shown_at = 0.0

    @property
    def is_due(self) -> bool:
        pause = _REDRAW_AFTER if self._is_terminal else _REPEAT_AFTER
        return time.monotonic() - self._shown_at >= pause

    def show(self, line: str) -> None:
        self._shown_at = time.monotonic()
        if not self._is_terminal:
            note(line)
            return
        # A line that wrapped could not be redrawn.
        width = os.get_terminal_size(2).columns or 80
        print(_CLEAR_LINE + one_line(line)[: width - 1], end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._is_terminal:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)


class _Bar:
    """Appears on a terminal once the reading has gone on for a while."""

    def __init__(self) -> None:
        self._started: float | None = None
        self._bar: Any = None

    def __call__(self, done: int, total: int) -> None:
        self._started = self._started or time.monotonic()
        if self._bar is None and time.monotonic() - self._started > _QUIET_SECONDS:
            from rich.console import Console
            from rich.progress import Progress

            self._bar = Progress(
                console=Console(stderr=True), transient=True, redirect_stdout=False, refresh_per_second=4
            )
            self._bar.add_task("reading", total=total)
            self._bar.start()
        if self._bar is not None:
            # Once everything is read the bar pulses, while pairs are joined and findings computed.
            if done < total:
                self._bar.update(0, completed=done)
            elif len(self._bar.tasks) == 1:
                self._bar.update(0, visible=False)
                self._bar.add_task("analysing", total=None)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()


@contextmanager
def workers(scheduler: str | None = None) -> Iterator["Workers"]:
    bar = _Bar() if sys.stderr.isatty() else None
    try:
        if scheduler:
            from howsure.units.dask_workers import connected

            with connected(scheduler, bar) as cluster:
                yield cluster
        else:
            from howsure.units.workers import LocalWorkers

            yield LocalWorkers(bar)
    finally:
        if bar:
            bar.close()
