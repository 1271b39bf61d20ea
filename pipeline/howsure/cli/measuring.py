"""A run as the terminal shows it: its progress, its interruption and its last words."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from howsure.cli import output
from howsure.cli.exiting import INTERRUPTED
from howsure.errors import listing, refusal
from howsure.questions import question_of
from howsure.read.table import folded
from howsure.read.tools.recorded_suite import column_of
from howsure.report.escaping import one_line
from howsure.report.wording.progress import progress_line
from howsure.report.wording.provenance import about_revisions
from howsure.runner.execution.executor import processes
from howsure.runner.fingerprints.fingerprint import shown
from howsure.runner.fingerprints.project import Project
from howsure.runner.fingerprints.staleness import untied
from howsure.runner.fingerprints.watch import require_inputs
from howsure.runner.loop import Ending, Loop, Status, all_commands, data_path, run_section
from howsure.runner.revisions import git
from howsure.runner.revisions.revision import resolve
from howsure.runner.storage.archive import move_aside
from howsure.runner.storage.recording import Recording, as_provenance, exclusively
from howsure.spec.run import OWN_TIME
from howsure.spec.study import Study


class _Progress(output.ProgressLine):
    def __call__(self, status: Status) -> None:
        if self.is_due:
            line = progress_line(
                status.blocks, status.analysis, status.lagging, status.groups_left, status.seconds_left
            )
            self.show(line)


def measure(study: Study, fresh: bool) -> tuple[Loop, Ending]:
    try:
        with interruptible():
            return take_blocks(study, fresh)
    except KeyboardInterrupt:
        path = os.path.normpath(data_path(study))
        output.note(f"interrupted; every finished block is in {path}, and a plain `run` continues from there")
        raise typer.Exit(INTERRUPTED) from None


@contextmanager
def interruptible() -> Iterator[None]:
    """A request to terminate is taken as Ctrl-C is, so that everything is cleared away."""
    handlers = {number: signal.signal(number, signal.default_int_handler) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def take_blocks(study: Study, fresh: bool, fewest_blocks: int = 1, is_gate: bool = False) -> tuple[Loop, Ending]:
    if os.name != "posix":
        raise refusal(
            "measuring needs Linux, macOS or WSL.", "Take the measurements with another tool, and analyse its file."
        )
    progress, data = _Progress(), data_path(study)
    try:
        with exclusively(data), processes(study.folder) as executor:
            _check_inputs(study)
            if fresh and (moved := move_aside(data)):
                output.note(f"moved the old data to {os.path.normpath(moved)}")
            loop = Loop(study, executor, progress, fewest_blocks=fewest_blocks, is_gate=is_gate)
            return loop, loop.measure()
    finally:
        progress.clear()


def _check_inputs(study: Study) -> None:
    """Before any data is moved. With a `setup`, which may make them, the loop does it later."""
    if run_section(study).revisions:
        resolve(study, git.root_of(study.folder), data_path(study))
    if not run_section(study).setup:
        require_inputs(study, Project(study.folder, data_path(study), study.path))


def why_it_stopped(study: Study, ending: Ending) -> str:
    settings = run_section(study)
    goal = (
        question_of(study.spec).verdict_goal
        if settings.until == "verdict"
        else "every finding meets its accuracy target"
    )
    return {
        "met": f"Stopped because {goal}.",
        "refuted": "Stopped at the first claim that was refuted; --until verdict waits for the rest.",
        "crashed": "Stopped because a benchmark crashes, and not in the baseline.",
        "counted": f"Stopped because the budget of {settings.budget} is spent.",
        "budget": f"Stopped because the budget of {settings.budget} is spent, before {goal}.",
    }[ending]


def remarks(study: Study, loop: Loop) -> Iterator[str]:
    """On how the measuring went."""
    columns, suite = {folded(one.column or "") for one in study.spec.measure}, loop.recording.suite
    if OWN_TIME in columns and not suite and 2 * loop.on_wall_time > loop.taken:
        yield (
            "Own time is wall time here, since waiting for a core cannot be told apart in commands that work in "
            "parallel or start many short processes, or outside Linux. On a busy machine, cpu_s is steadier."
        )
    if suite and suite.tool == "Go" and not loop.recording.has_column(column_of("time", "median")):
        yield "Go gave one mean for each process. On a busy machine, -benchtime=2ms -count=25 is far steadier."


def show_crash(loop: Loop) -> None:
    if crash := loop.crashes.first:
        output.complain(crash)


def closing_lines(study: Study, loop: Loop, ending: Ending) -> Iterator[str]:
    """What `run` says after the results: why it stopped, where the data is, and which files that is tied to."""
    data, known, reason = loop.recording.path, loop.recording.fingerprint, why_it_stopped(study, ending)
    again = "Run again to continue" if run_section(study).budget.seconds else "Raise the budget to continue"
    yield f"{reason} {again}." if ending == "budget" else reason
    yield from remarks(study, loop)
    if loop.has_given_up:
        yield "It did not wait for benchmarks that a system lacks or always fails."
    yield from about_revisions(as_provenance(loop.recording.revisions))
    yield f"The data is in {os.path.normpath(data)}."
    if doubt := untied(data, known):
        yield f"Note: {doubt}."
    if known is None:
        return
    project = loop.watch.project
    if known.files:
        yield f"It is tied to {listing(sorted(shown(project, name) for name in known.files), 5)}."
    elif not loop.recording.revisions:
        yield "It is tied to no file in the project, so `check` cannot notice a change. List some in `run.inputs`."
    if written := sorted(shown(project, name) for name in known.written if project.path(name).exists()):
        yield f"The commands write {listing(written, 5)}, so changes there are not noticed."


def describe(study: Study, fresh: bool) -> None:
    """Prints what `run` would execute, for --dry-run."""
    settings, path = run_section(study), os.path.normpath(data_path(study))
    _check_inputs(study)
    if not fresh:
        Recording(data_path(study), settings)
    place = f"a checkout of each of {listing(settings.revisions.values())}" if settings.revisions else study.folder
    print(one_line(f"In {place}, until {settings.until} or a budget of {settings.budget}, this would run:"))
    for role, command in all_commands(settings):
        print(f"  {one_line(role)}: {one_line(str(command))}")
    print(one_line(f"and start {path} again, moving any old data aside." if fresh else f"and append to {path}."))
