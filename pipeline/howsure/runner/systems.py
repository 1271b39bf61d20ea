"""Running a study's systems: each in its own folder, with its own variables, and with its results read."""

import math
import os
import re
import shutil
import time
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

from howsure.errors import Advice, HowsureError, Remedy, quoted
from howsure.files.bundles import bundle_at
from howsure.read.table import folded, folded_stem
from howsure.read.tools.recorded_suite import Suite
from howsure.runner.execution.commands import Command, ParameterValues, filled, variables_of
from howsure.runner.execution.environment import environment_in
from howsure.runner.execution.executor import LONGEST_OUTPUT, Execution, Executor, end_of
from howsure.runner.execution.instructions import InstructionCounter
from howsure.runner.fingerprints.project import Project
from howsure.runner.revisions.checkouts import Checkouts
from howsure.runner.revisions.isolation import Isolation
from howsure.runner.suites.results import Benchmark, BenchmarkResult, read_results
from howsure.runner.suites.skipping import NOTHING, Skip
from howsure.spec.run import INSTRUCTIONS, OWN_TIME, RESULTS
from howsure.spec.study import KeyPath, Study

_RUN_AGAIN = "Fix it and run again. If the data is being saved, the blocks measured so far are kept."
#: Some file systems round their times to this many seconds.
_COARSEST_CLOCK = 2.0
_TROUBLE = re.compile(r"^(=+ (FAILURES|ERRORS) |Traceback |panic: |--- FAIL|thread .* panicked)", re.M)
_PEAK_MEMORY = "peak_memory_bytes"
#: The exit status that is recorded for a run that reached its measure's timeout. It is that of timeout(1).
_TIMED_OUT = 124


@dataclass(frozen=True)
class Process:
    """One measured run of one system."""

    execution: Execution
    #: Empty unless it is a suite.
    results: Mapping[Benchmark, BenchmarkResult] = field(default_factory=dict)
    #: What to raise about a suite's exit status, unless a failed benchmark explains it.
    failure: HowsureError | None = None

    @property
    def passed(self) -> set[Benchmark]:
        return {benchmark for benchmark, result in self.results.items() if result.passed}


class Systems:
    """Runs any one of a study's systems once, and turns whatever goes wrong into an error that quotes its output."""

    def __init__(
        self, study: Study, executor: Executor, project: Project, scratch: Path, checkouts: Checkouts | None
    ) -> None:
        assert study.spec.run
        self._study, self._run, self._executor = study, study.spec.run, executor
        self._folders: Mapping[str, Path] = {}
        self._isolation: Isolation | None = None
        if checkouts:
            self._folders = checkouts.folders
            self._isolation = Isolation(checkouts, project, scratch)
        self._results, self._output = scratch / RESULTS, scratch / "output"
        self._counts = scratch / INSTRUCTIONS
        #: The setup commands that have run.
        self._done: set[Command] = set()
        self._measures_instructions = _is_measured(study, INSTRUCTIONS)
        self._measures_own_time = _is_measured(study, OWN_TIME)
        self._measures_memory = _is_measured(study, _PEAK_MEMORY)

    def forget_setup(self) -> None:
        self._done.clear()

    def set_up(self, setting: ParameterValues) -> None:
        """Once for all systems, or once in each checkout."""
        if not self._run.setup:
            return
        for name in self._run.systems:
            command = self._command(self._run.setup, name, setting)
            once = filled(self._run.setup, setting, self._run.shell)._replace(checkout=command.checkout)
            if once in self._done:
                continue
            guard = self._isolation.setting_up(name, command) if self._isolation else nullcontext()
            with guard:
                confined = self._confined(name, command)
                self._execute(confined._replace(output=self._output), ("run", "setup"), None)
            self._done.add(once)

    def measure(self, name: str, setting: ParameterValues, suite: Suite | None, skip: Skip = NOTHING) -> Process:
        """One run of a system. Counting instructions slows a command down, so that takes a second run."""
        process = self._run_once(name, setting, suite, partial(_skipping, skip), self._run.time_limit)
        execution = process.execution
        if suite or not self._measures_instructions or INSTRUCTIONS in execution.printed or execution.timed_out:
            return process
        self._run_once(name, setting, None, self._counting.wrapped, None)
        return Process(replace(execution, instructions=self._counting.count()))

    @cached_property
    def _counting(self) -> InstructionCounter:
        return InstructionCounter(self._executor, self._counts)

    def _run_once(
        self,
        name: str,
        setting: ParameterValues,
        suite: Suite | None,
        finished: Callable[[Command], Command],
        time_limit: float | None,
    ) -> Process:
        """`finished` makes the last change to the command, such as putting a counter of instructions before it."""
        run = self._run
        if run.prepare:
            prepare = self._confined(name, self._command(run.prepare, name, setting))
            self._execute(prepare, ("run", "prepare"), run.timeout)
        key = ("run", "command") if run.command else ("run", "commands", name)
        values = {**setting, RESULTS: str(self._results)} if suite and not run.results else setting
        command = self._command(run.systems[name], name, values)
        if not self._isolation:
            return self._measured(finished(command), key, suite, time_limit)
        try:
            isolated = self._isolation.guarded(name, self._confined(name, command))
            process = self._measured(finished(isolated), key, suite, time_limit)
        except HowsureError:
            # A missing build says more than the failure that it causes.
            self._isolation.check_builds(name, command)
            raise
        self._isolation.check_builds(name, command)
        self._isolation.check_imports(name)
        return process

    def _measured(self, command: Command, key: KeyPath, suite: Suite | None, time_limit: float | None) -> Process:
        if suite:
            return self._run_suite(command._replace(output=self._output), key, suite)
        command = command._replace(needs_memory=self._measures_memory, is_timed=self._measures_own_time)
        timeout = min(filter(None, [time_limit, self._run.timeout]), default=None)
        execution = self._executor.run(command, timeout)
        if execution.timed_out and timeout == time_limit:
            return Process(replace(execution, status=_TIMED_OUT, peak_memory=math.nan))
        if execution.status or execution.timed_out:
            raise self._failure(command, key, execution)
        if execution.peak_memory >= execution.memory_floor:
            return Process(execution)
        if self._measures_memory:
            how = "used too little memory to tell from that of the process that started it"
            raise self._error(command, key, execution, how, "Give it a larger input, or measure something else.")
        return Process(replace(execution, peak_memory=math.nan))

    def _command(self, template: str, name: str, setting: ParameterValues) -> Command:
        command, checkout = filled(template, setting, self._run.shell), self._folders.get(name)
        own = variables_of(self._run, setting, environment_in(checkout or self._study.folder))
        return Command(command.arguments, (*own.items(), *command.variables), checkout)

    def _confined(self, name: str, command: Command) -> Command:
        return self._isolation.confined(name, command) if self._isolation else command

    def _execute(self, command: Command, key: KeyPath, timeout: float | None) -> Execution:
        execution = self._executor.run(command, timeout)
        if execution.status or execution.timed_out:
            raise self._failure(command, key, execution)
        return execution

    def _run_suite(self, command: Command, key: KeyPath, suite: Suite) -> Process:
        # criterion makes a folder of it.
        shutil.rmtree(self._results, ignore_errors=True)
        self._results.unlink(missing_ok=True)
        started = time.time()
        execution = self._executor.run(command, self._run.timeout)
        failure = self._failure(command, key, execution) if execution.status else None
        if execution.timed_out or execution.status < 0:
            raise self._failure(command, key, execution)
        path = self._output if self._run.results else self._results
        if lack := _what_it_lacks(path, started):
            raise failure or self._error(command, key, execution, lack, _RUN_AGAIN)
        try:
            return Process(execution, read_results(path, self._study.spec, suite), failure)
        except HowsureError as error:
            cause, remedy, *_ = error.problems[0]
            how = f"wrote results that cannot be used: {cause.removesuffix('.')}"
            raise failure or self._error(command, key, execution, how, remedy) from None

    def _failure(self, command: Command, key: KeyPath, execution: Execution) -> HowsureError:
        if execution.timed_out:
            remedy = f"{_RUN_AGAIN} A higher `timeout` gives it longer, and a measure's `penalty` counts such runs."
            return self._error(command, key, execution, f"passed the timeout of {self._run.timeout:g} s", remedy)
        status = execution.status
        how = f"exited with status {status}" if status > 0 else f"was killed by signal {-status}"
        return self._error(command, key, execution, how, _RUN_AGAIN)

    def _error(self, command: Command, key: KeyPath, execution: Execution, how: str, remedy: Remedy) -> HowsureError:
        """`how` follows the command in the message, as in "exited with status 1"."""
        # Other variables are long, and may hold secrets.
        parameters = [f"HOWSURE_{name}" for name in self._run.parameters]
        variables = tuple((name, value) for name, value in command.variables if name in parameters)
        subject = quoted(command._replace(variables=variables), 300)
        if names := [name for name, folder in self._folders.items() if folder == command.checkout]:
            subject += f", in the checkout of {quoted(names[0])},"
            remedy = Advice(remedy, " Commands run at the checkout's root, which lacks the files that git ignores.")
        printed = ""
        if command.output and command.output.exists():
            printed = end_of(command.output, LONGEST_OUTPUT).decode(errors="replace")
        said = _quotation("output", printed) + _quotation("standard error", execution.errors)
        return self._study.error(key, f"{subject} {how}.", Advice(remedy, f" {said}".rstrip()))


def _is_measured(study: Study, column: str) -> bool:
    """Whether the spec names this column, with or without its unit."""
    spellings = {folded(column), folded_stem(column)}
    return any(folded(one.column or one.label) in spellings for one in study.spec.measure)


def _skipping(skip: Skip, command: Command) -> Command:
    """The command with the variable that tells its tool which benchmarks to leave out."""
    variables = dict(command.variables)
    variables |= skip.variables({**os.environ, **variables})
    return command._replace(variables=tuple(variables.items()))


def _quotation(what: str, text: str) -> str:
    """From where the trouble starts, as a suite goes on to print its results. Otherwise the end."""
    trouble = _TROUBLE.search(text)
    shown = text[trouble.start() :].splitlines()[:40] if trouble else text.splitlines()[-20:]
    lines = "".join(f"\n  | {line[:300]}" for line in shown)
    return f"Its {what}:{lines}\n  " if lines else ""


def _what_it_lacks(results: Path, started: float) -> str | None:
    has_content = os.path.isfile(results) and results.stat().st_size > 0
    if not has_content and not bundle_at(results.name, results.parent):
        return "wrote no results"
    if results.stat().st_mtime < started - _COARSEST_CLOCK:
        return "left results that are older than this run"
    return None
