"""Commits that are checked out and set up when they are first needed, and then kept."""

from collections.abc import Sequence
from pathlib import Path

from howsure.read.tools.recorded_suite import Suite
from howsure.runner.execution.executor import Executor
from howsure.runner.fingerprints.project import Project
from howsure.runner.loop import data_path, run_section
from howsure.runner.revisions.ancestry import GitCommit
from howsure.runner.revisions.checkouts import Checkouts
from howsure.runner.revisions.revision import Revision
from howsure.runner.systems import Process, Systems
from howsure.spec.study import Study


class Builds:
    """A commit is known by its position among `commits`."""

    def __init__(self, study: Study, commits: Sequence[GitCommit], executor: Executor, scratch: Path) -> None:
        self._study, self._run, self._commits = study, run_section(study), commits
        self._executor, self._scratch = executor, scratch
        self._project = Project(study.folder, data_path(study), None)
        self._checkouts = Checkouts(self._project.root, {}, scratch)
        self._systems: dict[int, Systems] = {}
        self.suite = Suite() if self._run.is_suite else None

    def has(self, position: int) -> bool:
        return position in self._systems

    def build(self, position: int) -> None:
        commit = self._commits[position]
        self._checkouts.add({commit.name: Revision(commit.hash, commit.hash)})
        study = self._study.changed(run=self._run.model_copy(update={"revisions": {commit.name: commit.hash}}))
        # Of one length for every commit, as the checkouts' own paths are.
        scratch = self._scratch / f"runs-{position:07}"
        scratch.mkdir()
        self._systems[position] = Systems(study, self._executor, self._project, scratch, self._checkouts)
        self._systems[position].set_up({})
        for _ in range(self._run.warmup):
            self.run(position)

    def run(self, position: int) -> Process:
        return self._systems[position].measure(self._commits[position].name, {}, self.suite)

    def discard(self, position: int) -> None:
        """What a failed build lacks must not change what the other checkouts are given."""
        self._systems.pop(position, None)
        self._checkouts.remove(self._commits[position].name)
