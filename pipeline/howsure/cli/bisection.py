"""One use of `bisect`: find the commits, measure them behind a progress line, and answer."""

import os
import sys
import time
from pathlib import Path

from howsure.build.gate import PASSED, UNDECIDED
from howsure.cli import measuring, output
from howsure.cli.answers import Answering
from howsure.cli.bench.drafting import draft
from howsure.cli.exiting import INTERRUPTED
from howsure.cli.spec_flags import Given
from howsure.errors import refusal
from howsure.questions import load
from howsure.report.presenters import narrate
from howsure.report.wording.bisection import progress_line
from howsure.report.wording.history import commit_name
from howsure.runner.bisect.builds import Builds
from howsure.runner.bisect.findings import analysis_of
from howsure.runner.bisect.loop import Bisector, Progress
from howsure.runner.execution.executor import processes
from howsure.runner.execution.scratch import scratch_folder
from howsure.runner.loop import data_path, run_section
from howsure.runner.revisions import git
from howsure.runner.revisions.ancestry import commits_between
from howsure.runner.revisions.revision import resolve
from howsure.spec.run import WORKING_TREE
from howsure.spec.study import Study

#: The seconds between progress lines, on a terminal and in a log.
REDRAW_AFTER, REPEAT_AFTER = 0.1, 2.0


def bisect(good: str, bad: str, command: str, given: Given, answering: Answering) -> int:
    """The exit status."""
    if os.name != "posix":
        raise refusal("measuring needs Linux, macOS or WSL.", "Bisect on one of those.")
    with measuring.interruptible(), scratch_folder() as scratch:
        study = _study(good, bad, command, given, scratch)
        root = git.root_of(study.folder)
        older, newer = resolve(study, root, data_path(study)).values()
        commits = commits_between(root, older, newer)
        budget = run_section(study).budget if "budget" in given.keys.get("run", {}) else None
        with processes(study.folder) as executor:
            bisector = Bisector(study.spec, commits, Builds(study, commits, executor, scratch), budget, _ProgressLine())
            is_interrupted = _measure(bisector)
    if not bisector.has_measured:
        output.note("interrupted before anything was measured")
        return INTERRUPTED
    analysis = analysis_of(study, bisector, replaced=None if commits[0].hash == older.commit else good)
    answering.show_as(narrate(analysis), "interrupted" if is_interrupted else "")
    if is_interrupted:
        output.note("interrupted; this is what the finished blocks show")
        return INTERRUPTED
    return PASSED if analysis.bisection.found == "commit" else UNDECIDED


def _study(good: str, bad: str, command: str, given: Given, scratch: Path) -> Study:
    """The spec that `bench` would draft for the two ends. It is checked as any other, and its data is never written."""
    if WORKING_TREE in (good, bad):
        raise refusal("bisect searches commits, and . is the working tree.", "Commit your changes, and give HEAD.")
    if len(given.keys.get("measure", ())) > 1:
        raise refusal("bisect follows one measure, and --measure is given more than once.", "Keep one.")
    run = given.keys.get("run", {}) | {"revisions": (f"good={good}", f"bad={bad}")}
    keys = draft([command], ["command"], given._replace(keys=given.keys | {"run": run}), str(scratch / "bisect.csv"))
    study = load(keys | {"title": f"Bisecting {commit_name(good)} to {commit_name(bad)}"})
    for key, flag in (("where", "--where"), ("for_each", "--for-each")):
        if key in given.keys and not run_section(study).is_suite:
            cause = f"{flag} is about the benchmarks of a suite, and this command is timed as a whole."
            raise refusal(cause, "Remove it, or have the command write {results}.")
    return study


def _measure(bisector: Bisector) -> bool:
    """Whether it was interrupted."""
    try:
        bisector.measure()
    except KeyboardInterrupt:
        return True
    finally:
        if sys.stderr.isatty():
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
    return False


class _ProgressLine:
    def __init__(self) -> None:
        self._is_terminal, self._shown = sys.stderr.isatty(), 0.0

    def __call__(self, progress: Progress) -> None:
        is_due = time.monotonic() - self._shown >= (REDRAW_AFTER if self._is_terminal else REPEAT_AFTER)
        # A build may be slow, so the line must say so before it starts.
        if not is_due and progress.doing != "building":
            return
        self._shown, line = time.monotonic(), progress_line(*progress)
        if self._is_terminal:
            print(f"\r\x1b[K{line[: (os.get_terminal_size(2).columns or 80) - 1]}", end="", file=sys.stderr, flush=True)
        else:
            output.note(line)
