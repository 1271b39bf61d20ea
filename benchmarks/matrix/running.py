"""Writing a workload's input, and timing howsure and its rival on it."""

import json
import shutil
import statistics
import sys
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import yaml

from howsure.runner.execution.commands import Command
from howsure.runner.execution.executor import Execution, Executor, processes
from matrix.results import Cell
from matrix.routes import BUILD, SPEC, Route
from matrix.workloads.workload import Workload


@dataclass(frozen=True)
class Settings:
    folder: Path
    seed: int
    repeats: int
    #: wall or cpu.
    clock: str
    rival_python: str


def prepared(workload: Workload, size: int, root: Path, seed: int) -> Path:
    """The folder of the input. Its spec is written last, so an input that was interrupted is made again."""
    folder = root / f"seed-{seed}" / f"{workload.name}-{size}"
    if not (folder / SPEC).exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        workload.write(folder, size, np.random.default_rng(seed))
    (folder / SPEC).write_text(yaml.safe_dump(workload.spec, sort_keys=False))
    return folder


def measure(workload: Workload, scale: int, routes: Mapping[str, Route], settings: Settings) -> Iterator[Cell]:
    folder = prepared(workload, workload.size * scale, settings.folder, settings.seed)
    with processes(folder) as executor:
        contest = _Contest(workload, folder, executor, settings)
        for name, route in routes.items():
            cell = Cell(workload.name, name, scale, settings.seed, settings.clock)
            try:
                yield contest.timed(route, cell)
            except _Failure as failure:
                yield cell._replace(failure=str(failure))


class _Failure(Exception):
    pass


class _Contest:
    """howsure and the rival, on one input."""

    def __init__(self, workload: Workload, folder: Path, executor: Executor, settings: Settings) -> None:
        self._workload, self._folder, self._executor, self._settings = workload, folder, executor, settings
        self._output = folder / "output.log"
        #: By script. Routes that have the same rival share its runs.
        self._rival_runs: dict[str | None, list[Execution]] = {}

    def timed(self, route: Route, cell: Cell) -> Cell:
        ours, theirs = [], self._rival_runs.setdefault(route.rival, [])
        if route.needs_report:
            self._run(sys.executable, *BUILD)
        for turn in range(self._settings.repeats):
            if route.needs_change:
                self._make_stale()
            ours.append(self._run(sys.executable, *route.howsure))
            if route.rival and len(theirs) <= turn:
                theirs.append(self._run(self._settings.rival_python, "-c", route.rival))
        # The larger input comes from the same code, so one check serves both.
        if route.has_json and cell.scale == 1 and self._workload.tolerance is not None:
            self._check(route, theirs[0])
        megabytes = max(run.peak_memory for run in ours) / 1e6
        return cell._replace(seconds=self._median(ours), megabytes=megabytes, rival_seconds=self._median(theirs))

    def _run(self, *arguments: str) -> Execution:
        run = self._executor.run(Command(arguments, output=self._output), None)
        if run.status:
            raise _Failure(f"exit status {run.status}: {' '.join(run.errors.split())[-300:]}")
        return run

    def _make_stale(self) -> None:
        with (self._folder / SPEC).open("a") as spec:
            spec.write(f"# Edited at {time.time_ns()}.\n")

    def _check(self, route: Route, rival: Execution) -> None:
        self._run(sys.executable, *route.howsure, "--json")
        if problem := self._workload.disagreement(json.loads(self._output.read_bytes()), rival.printed["total"]):
            raise _Failure(problem)

    def _median(self, runs: list[Execution]) -> float | None:
        return statistics.median(map(self._seconds, runs)) if runs else None

    def _seconds(self, run: Execution) -> float:
        """A process that times itself prints its own figure."""
        whole = run.user + run.system if self._settings.clock == "cpu" else run.wall
        return run.printed.get(self._settings.clock, whole)
