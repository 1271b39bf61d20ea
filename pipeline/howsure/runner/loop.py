"""Measure, analyse, and stop when every finding has what it needs or the budget is spent."""

import random
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from howsure.errors import HowsureError, listing, quoted
from howsure.questions import analyse, question_of
from howsure.read.table import folded
from howsure.results import Analysis, Finding
from howsure.runner import stopping
from howsure.runner.execution.commands import Command, ParameterValues, commands_for, settings_of
from howsure.runner.execution.executor import Execution, Executor, on_one_clock
from howsure.runner.execution.scratch import scratch_folder
from howsure.runner.fingerprints.watch import Watch, out_of_date
from howsure.runner.revisions import git
from howsure.runner.revisions.checkouts import Checkouts
from howsure.runner.revisions.revision import moves, resolve
from howsure.runner.storage.record import describe_machine
from howsure.runner.storage.recording import Recording
from howsure.runner.storage.suite_rows import NAME
from howsure.runner.suites.crashes import Crashes, refuse_unexplained_failures
from howsure.runner.suites.results import Benchmark
from howsure.runner.suites.skipping import NOTHING, Skip, skip_for
from howsure.runner.systems import Process, Systems
from howsure.spec.dimensions import split_header
from howsure.spec.keys import UNNAMED
from howsure.spec.run import RECORDED, Run
from howsure.spec.study import Study

#: Why the loop stopped: every target is `met`; the `budget` ran out first; there was no target, and the budget was
#: `counted` out; or a gate saw a claim `refuted`, or that a candidate `crashed`.
Ending = Literal["met", "budget", "counted", "refuted", "crashed"]


@dataclass(frozen=True)
class Status:
    """What a line of progress shows."""

    #: Of the group that has most.
    blocks: int
    analysis: Analysis | None
    #: The finding farthest from its target.
    lagging: Finding | None
    groups_left: int
    seconds_left: float | None


def run_section(study: Study) -> Run:
    spec = study.spec
    if spec.run is None:
        raise study.error((), "the spec has no `run` section.", "Add `run: {commands: {name: command, ...}}`.")
    has_accuracy = spec.accuracy or any(measure.accuracy for measure in spec.measure)
    if spec.run.until == "accuracy" and not has_accuracy and "budget" not in spec.run.model_fields_set:
        raise study.error(
            "run", "the spec does not say when to stop.", "Add `accuracy: 2%`, `until: verdict` or a `budget`."
        )
    return spec.run


def data_path(study: Study) -> Path:
    return study.folder / Path(study.spec.data[UNNAMED][0]).expanduser()


def all_commands(run: Run) -> Iterator[tuple[str, Command]]:
    """Everything that could be executed, with its role."""
    for same_role in zip(*(commands_for(run, setting) for setting in settings_of(run)), strict=True):
        yield from dict.fromkeys(same_role)


class Loop:
    """Takes blocks until the study has its answer.

    Each round analyses all the data so far, finds the settings that some unsettled finding is about, and takes blocks
    of those up to the next look. Every block is on disk before the next begins, so a run can be stopped and continued.
    """

    def __init__(
        self,
        study: Study,
        executor: Executor,
        report: Callable[[Status], None] = lambda _: None,
        clock: Callable[[], float] = time.monotonic,
        fewest_blocks: int = 1,
        is_gate: bool = False,
    ) -> None:
        """A gate stops as soon as it knows whether it passes."""
        self._study, self._run, self._executor = study, run_section(study), executor
        self._report, self._clock, self._fewest_blocks = report, clock, fewest_blocks
        self.recording = Recording(data_path(study), self._run)
        self.watch = Watch(study, self.recording)
        self._settings, self._machine = settings_of(self._run), describe_machine()
        self._stopper = stopping.Stopper(self._run.until, study.spec.is_sequential, is_gate)
        self.crashes = Crashes(study.spec.baseline)
        #: The benchmarks that need no more runs. None once the tool has balked at being told so.
        self._skip: Skip | None = NOTHING
        #: The blocks whose waiting for a core could not be told apart, and so is part of their own time.
        self.on_wall_time = 0
        #: Those that a suite has reported in this run, by group.
        self._benchmarks: dict[tuple[str, ...], set[Benchmark]] = {}
        #: Whether it has stopped waiting for some benchmark.
        self.has_given_up = False
        #: Set while it measures.
        self._systems: Systems
        #: The groups whose files are in the fingerprint.
        self._watched = self._measured_settings() if self.recording.fingerprint else []
        self._warmed: list[ParameterValues] = []
        self._started, self._measuring, self.taken = clock(), 0.0, 0

    def measure(self) -> Ending:
        with scratch_folder() as scratch:
            checkouts = self._check_out(scratch) if self._run.revisions else None
            self._systems = Systems(self._study, self._executor, self.watch.project, scratch, checkouts)
            return self._measure()

    def _check_out(self, scratch: Path) -> Checkouts:
        root, data = git.root_of(self._study.folder), self.recording.path
        revisions = resolve(self._study, root, data)
        if moved := ", ".join(moves(self.recording.revisions, revisions)):
            raise out_of_date(data, moved)
        checkouts = Checkouts(root, revisions, scratch)
        self.recording.revisions = checkouts.revisions
        return checkouts

    def _measure(self) -> Ending:
        if self.recording.fingerprint:
            self.watch.resume(self._measured_settings(), self._set_up_again)
            self.recording.amend(self.watch.fingerprint)
        self.recording.mend()
        ending = self._take_blocks()
        if self.taken:
            self.watch.verify(self._measured_settings())
        return ending

    def _measured_settings(self) -> list[ParameterValues]:
        return list(filter(self.recording.blocks, self._settings))

    def _set_up_again(self) -> None:
        self._systems.forget_setup()
        for setting in self._measured_settings():
            self._systems.set_up(setting)

    def _take_blocks(self) -> Ending:
        while True:
            analysis = self._analysis()
            unsettled = self._unsettled(analysis, self._stopper.is_settled)
            unfinished = self._settings_of(unsettled)
            self.has_given_up = analysis is not None and any(map(self._is_hopeless, analysis.findings))
            if not unfinished:
                return "met"
            if analysis and self._stopper.has_failed(analysis):
                return "refuted"
            if self._stopper.is_gate and self.crashes.only_in_candidates:
                return "crashed"
            self._skip_settled(analysis, unsettled)
            taken = self.taken
            for setting in self._until_next_look(unfinished):
                self._report(self._status(analysis, unsettled, len(unfinished)))
                self._block(setting)
            if self.taken == taken:
                return self._ending_at_budget(analysis)

    def _settings_of(self, findings: list[Finding] | None) -> list[ParameterValues]:
        """The settings that these findings are about. With None, all of them."""
        if findings is None:
            return self._settings
        return [setting for setting in self._settings if any(_covers(finding, setting) for finding in findings)]

    def _skip_settled(self, analysis: Analysis | None, unsettled: list[Finding] | None) -> None:
        """Has a suite leave out, from now on, the benchmarks that need no more runs."""
        suite = self.recording.suite
        if not (suite and analysis and unsettled) or self._skip is None:
            return
        # One that crashes must stay in, or the crash would go unseen.
        wanted = {one.group.get(NAME) for one in (*unsettled, *filter(self._is_hopeless, analysis.findings))}
        if None not in wanted:
            settled = {one.group[NAME] for one in analysis.findings} - wanted
            self._skip = skip_for(suite.tool, settled, list(filter(None, wanted)))

    def _until_next_look(self, unfinished: list[ParameterValues]) -> Iterator[ParameterValues]:
        """The group of each block to take, in turns."""
        blocks, most = self.recording.blocks, self._run.budget.blocks or sys.maxsize
        goals = [(setting, min(stopping.next_look(blocks(setting)), most)) for setting in unfinished]
        while due := [setting for setting, goal in goals if blocks(setting) < goal]:
            if question_of(self._study.spec).compares_settings:
                random.Random(f"{self._study.spec.seed} {min(map(blocks, due))}").shuffle(due)
            for setting in due:
                if self._is_late():
                    return
                yield setting

    def _ending_at_budget(self, analysis: Analysis | None) -> Ending:
        if analysis and not any(map(self._stopper.has_target, analysis.findings)):
            return "counted"
        # The budget chose this moment, not the data, so no spare blocks are needed.
        short_of_target = self._unsettled(analysis, self._stopper.has_reached_target)
        return "met" if short_of_target == [] else "budget"

    def _is_late(self) -> bool:
        """The fewest blocks of every group are taken whatever the time, so that there is something to report."""
        seconds = self._run.budget.seconds
        return (
            seconds is not None
            and self._clock() - self._started >= seconds
            and min(map(self.recording.blocks, self._settings)) >= self._fewest_blocks
        )

    def _analysis(self) -> Analysis | None:
        """Of all the data so far. None while it is too early to have one."""
        blocks = min(map(self.recording.blocks, self._settings))
        warmup = self._study.spec.warmup
        if blocks <= warmup:
            return None
        try:
            return analyse(self._study)
        except HowsureError:
            if blocks >= warmup + stopping.FEWEST_BLOCKS or not self._may_be_mistaken_for_proportion():
                raise
            self._stopper.has_missed_looks = True
            return None

    def _may_be_mistaken_for_proportion(self) -> bool:
        """A count can start with 0 or 1, and a target that suits a count may be impossible for a proportion."""
        binary = _spellings(self.recording.binary_columns())
        return any(not one.statistic and folded(one.column or one.label) in binary for one in self._study.spec.measure)

    def _unsettled(self, analysis: Analysis | None, is_done: Callable[[Finding], bool]) -> list[Finding] | None:
        """The findings that are worth waiting for. None where there is no target to go by, so every setting goes on."""
        if analysis is None:
            return None
        targeted = list(filter(self._stopper.has_target, analysis.findings))
        if not targeted:
            return [] if all(map(self._is_hopeless, analysis.findings)) else None
        if self._run.until == "verdict":
            targeted = question_of(self._study.spec).awaited(analysis)
        return [finding for finding in targeted if not is_done(finding) and self._can_gain(finding)]

    def _can_gain(self, finding: Finding) -> bool:
        return not self._is_hopeless(finding) and any(_covers(finding, one) for one in self._settings)

    def _is_hopeless(self, finding: Finding) -> bool:
        """A benchmark that one system lacks, or always fails, gains nothing from more blocks."""
        if not self.recording.suite or finding.count:
            return False
        blocks = [self.recording.blocks(one) for one in self._settings if _covers(finding, one)]
        return min(blocks, default=0) >= self._study.spec.warmup + stopping.FEWEST_BLOCKS

    def _status(self, analysis: Analysis | None, unsettled: list[Finding] | None, groups: int) -> Status:
        blocks = max(map(self.recording.blocks, self._settings))
        # A finding with no forecast counts as needing the most.
        wanted = [self._stopper.blocks_wanted(finding) or sys.maxsize for finding in unsettled or ()]
        lagging = None
        if unsettled:
            lagging = unsettled[wanted.index(max(wanted))]
        elif analysis:
            lagging = analysis.findings[0]
        return Status(blocks, analysis, lagging, groups, self._seconds_left(blocks, max(wanted, default=0), groups))

    def _seconds_left(self, blocks: int, wanted: int, groups: int) -> float | None:
        """Until the budget or the forecast is reached, whichever is sooner. `wanted` is 0 if there is no forecast."""
        budget = self._run.budget
        limits = []
        if budget.seconds is not None:
            elapsed = self._clock() - self._started
            limits.append(max(budget.seconds - elapsed, 0.0))
        goals = [goal for goal in (wanted, budget.blocks) if goal]
        if self.taken and goals:
            remaining = max(min(goals) - blocks, 1)
            limits.append(remaining * groups * self._measuring / self.taken)
        return min(limits, default=None)

    def _block(self, setting: ParameterValues) -> None:
        """Takes one block and records it, unless a measured file changed meanwhile."""
        is_first = setting not in self._watched
        if is_first:
            block = self.watch.first_block(setting, lambda: self._systems.set_up(setting), lambda: self._take(setting))
            self._watched.append(setting)
        else:
            block = self.watch.later_block(lambda: self._take(setting))
        if is_first or not self.taken:
            self.recording.describe(self._machine, self.watch.fingerprint)
        if self.recording.suite:
            results = {name: one.results for name, one in block.items()}
            self.recording.append_results(setting, results, (self._skip or NOTHING).names)
        else:
            self.recording.append(setting, {name: one.execution for name, one in block.items()})
        self.taken += 1

    def _take(self, setting: ParameterValues) -> dict[str, Process]:
        run, suite = self._run, self.recording.suite
        if setting not in self._warmed:
            for name in list(run.systems) * run.warmup:
                self._systems.measure(name, setting, suite)
            self._warmed.append(setting)
        # Seeded by the block's own number, so that a resumed study runs in the order that an unbroken one would.
        order = random.Random(f"{self._study.spec.seed} {list(setting.values())} {self.recording.next_block(setting)}")
        started = self._clock()
        systems = order.sample(list(run.systems), len(run.systems))
        block = self._suites(systems, setting) if suite else self._timed(systems, setting)
        self._measuring += self._clock() - started
        return block

    def _timed(self, systems: list[str], setting: ParameterValues) -> dict[str, Process]:
        executions = on_one_clock([self._systems.measure(name, setting, None).execution for name in systems])
        self._check_measures(executions)
        self.on_wall_time += executions[0].waited is None
        return dict(zip(systems, map(Process, executions), strict=True))

    def _suites(self, systems: list[str], setting: ParameterValues) -> dict[str, Process]:
        skip = self._skip or NOTHING
        try:
            block = {name: self._systems.measure(name, setting, self.recording.suite, skip) for name in systems}
        except HowsureError:
            if not skip.names:
                raise
            self._skip = None
            return self._suites(systems, setting)
        known = self._benchmarks.setdefault(tuple(setting.values()), set())
        known.update(*(process.results for process in block.values()))
        expected = {benchmark for benchmark in known if dict(benchmark).get(NAME) not in skip.names}
        refuse_unexplained_failures(block.values(), expected)
        self.crashes.note(block)
        return block

    def _check_measures(self, executions: list[Execution]) -> None:
        """Before the first block is recorded, so that fixing the command leaves nothing to clear away."""
        if any(map(self.recording.blocks, self._settings)):
            return
        names = [*RECORDED, *(key for one in executions for key in one.extras)]
        for measure in self._study.spec.measure:
            if folded(column := measure.column or measure.label) not in _spellings(names):
                remedy = (
                    "A command's last line of output must be a JSON object with it as a number. Recorded: "
                    f"{listing(dict.fromkeys(names))}."
                )
                raise self._study.error("measure", f"no command printed {quoted(column)}.", remedy)


def _spellings(columns: Iterable[str]) -> set[str]:
    """What a spec's `measure` may call them."""
    return {folded(form) for name in columns for form in (name, split_header(name)[0], f"printed_{name}")}


def _covers(finding: Finding, setting: ParameterValues) -> bool:
    """Whether a finding rests on this setting's runs: its group agrees with it in every parameter that both have."""
    values = {name.casefold(): value for name, value in setting.items()}
    return all(values.get(name.casefold(), value) == value for name, value in finding.group.items())
