"""One use of `bisect`: find the commits, measure them behind a progress line, and answer."""

import os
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


class _Progress(output.ProgressLine):
    def __call__(self, progress: Progress) -> None:
        # A build may be slow, so the line must say so before it starts.
        if self.is_due or progress.doing == "building":
            self.show(progress_line(*progress))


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
            progress = _Progress()
            bisector = Bisector(study.spec, commits, Builds(study, commits, executor, scratch), budget, progress)
            is_interrupted = _measure(bisector, progress)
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


def _measure(bisector: Bisector, progress: _Progress) -> bool:
    """Whether it was interrupted."""
    try:
        bisector.measure()
    except KeyboardInterrupt:
        return True
    finally:
        progress.clear()
    return False
