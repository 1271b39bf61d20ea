"""Confirm the change between the ends, then measure what the search asks for until it settles or the budget ends."""

import random
import time
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from howsure.errors import HowsureError, quoted, refusal
from howsure.models.bisection.ends import Choice, Ends, choose
from howsure.models.bisection.pairs import LOOKS, Block, pairs_of
from howsure.models.bisection.search import Search
from howsure.runner.bisect.builds import Builds
from howsure.runner.bisect.metrics import Metric, metrics_in
from howsure.runner.execution.executor import on_one_clock
from howsure.runner.revisions.ancestry import GitCommit
from howsure.runner.suites.crashes import refuse_unexplained_failures
from howsure.runner.suites.results import Benchmark
from howsure.runner.systems import Process
from howsure.spec.keys import Spec
from howsure.spec.run import Budget

#: With no budget, it stops once it has both measured this long and taken this many blocks. Builds are not counted,
#: so neither a slow build nor a slow command is left without an answer.
USUAL_SECONDS, USUAL_BLOCKS = 300, 80
#: A commit that has worked before gets this many tries at each run.
TRIES = 3


class Progress(NamedTuple):
    doing: Literal["building", "ends", "searching", "confirming"]
    #: The commit that it is about.
    commit: str
    blocks: int
    #: How many commits could still be the one.
    left: int


class _Skipped(Exception):
    pass


class Bisector:
    """Runs a bisection. Its state is whole between blocks, so that an answer can be made of it after Ctrl-C.

    It first measures only the two ends, to learn which metric changed. It then follows that one metric, and measures
    the commits that the `Search` asks for.
    """

    def __init__(
        self,
        spec: Spec,
        commits: Sequence[GitCommit],
        builds: Builds,
        budget: Budget | None,
        report: Callable[[Progress], None],
    ) -> None:
        self.commits, self.last, self.alpha = commits, len(commits) - 1, 1 - spec.level
        self._spec, self._builds, self._budget, self._report = spec, builds, budget, report
        self._order = random.Random(spec.seed)
        self._started, self._measuring, self.taken = time.monotonic(), 0.0, 0
        self._benchmarks: set[Benchmark] = set()
        #: The commits that have been in a finished block, and why others cannot be measured.
        self._working: set[int] = set()
        self.skipped: dict[int, str] = {}
        self.metrics: list[Metric] = []
        self._at_ends: list[dict[int, Process]] = []
        #: Both are set once the ends are known to differ.
        self._choice: Choice | None = None
        self.search: Search | None = None

    def measure(self) -> None:
        self._compare_ends()
        choice = self.choice()
        if not choice.sign:
            return
        followed = self.metrics[choice.metric]
        self._choice, self.search = choice, self.search_from(choice)
        while (wanted := self.search.next_block()) and not self._is_late():
            try:
                block = self._take(wanted, followed)
            except _Skipped as skipped:
                self.search.skip(skipped.args[0])
            else:
                self.search.add(_values(block, followed))

    @property
    def has_measured(self) -> bool:
        return bool(self._at_ends)

    def choice(self) -> Choice:
        if self._choice:
            return self._choice
        ends = [Ends(pairs_of(self.blocks_of(one), 0, self.last), one.worse, one.smallest) for one in self.metrics]
        return choose(ends, self.alpha)

    def blocks_of(self, metric: Metric) -> list[Block]:
        """Those that compared the ends."""
        return [_values(block, metric) for block in self._at_ends]

    def search_from(self, choice: Choice) -> Search:
        return Search(self.last, self.blocks_of(self.metrics[choice.metric]), choice.sign, self.alpha)

    def _compare_ends(self) -> None:
        while True:
            block = self._take((0, self.last), None)
            self.metrics = self.metrics or metrics_in(list(block.values()), self._spec, self._builds.suite)
            self._at_ends.append(block)
            if self._is_late() or self.taken == LOOKS[-1]:
                return
            if self.taken in LOOKS and not self.choice().is_open:
                return

    def _is_late(self) -> bool:
        if self._budget is None:
            return self._measuring >= USUAL_SECONDS and self.taken >= USUAL_BLOCKS
        if self._budget.seconds is None:
            return self.taken >= (self._budget.blocks or 0)
        return time.monotonic() - self._started >= self._budget.seconds

    def _take(self, wanted: Sequence[int], followed: Metric | None) -> dict[int, Process]:
        for position in wanted:
            if not self._builds.has(position):
                self._build(position)
        self._report(self._progress(wanted[1], is_building=False))
        started = time.monotonic()
        block = {position: self._run(position, followed) for position in self._order.sample(wanted, len(wanted))}
        if self._builds.suite:
            self._benchmarks.update(*(process.results for process in block.values()))
            # Once a benchmark is followed, each run has been checked as it ended.
            refuse_unexplained_failures(() if followed else block.values(), self._benchmarks)
        else:
            alike = on_one_clock([process.execution for process in block.values()])
            block = dict(zip(block, map(Process, alike), strict=True))
        self._measuring += time.monotonic() - started
        self._working.update(block)
        self.taken += 1
        return block

    def _build(self, position: int) -> None:
        self._report(self._progress(position, is_building=True))
        try:
            self._builds.build(position)
        except HowsureError as error:
            raise self._skipping(position, error) from None

    def _run(self, position: int, followed: Metric | None) -> Process:
        tries_left = TRIES if position in self._working else 1
        while True:
            tries_left -= 1
            try:
                return self._checked(self._builds.run(position), position, followed)
            except HowsureError as error:
                if not tries_left:
                    raise self._skipping(position, error) from None

    def _checked(self, process: Process, position: int, followed: Metric | None) -> Process:
        if followed:
            refuse_unexplained_failures([process], self._benchmarks)
            if followed.value_in(process) is None:
                name = " ".join([*followed.group.values(), followed.column])
                cause = f"the checkout of {quoted(self.commits[position].name)} gave no value for {quoted(name)}."
                raise refusal(cause, "Check that it does not fail now and then.")
        return process

    def _skipping(self, position: int, error: HowsureError) -> Exception:
        """The exception to raise for a commit that failed: `_Skipped`, unless the error must end the run.

        An end cannot be skipped. Nor can a commit that used to work, as something else has then gone wrong.
        """
        if position in (0, self.last, *self._working):
            return error
        self.skipped[position] = error.problems[0].cause
        self._builds.discard(position)
        return _Skipped(position)

    def _progress(self, position: int, is_building: bool) -> Progress:
        name = self.commits[position].name
        if self.search is None:
            return Progress("building" if is_building else "ends", name, self.taken, self.last)
        answer = self.search.answer()
        progress = Progress("building", name, self.taken, answer.latest - answer.earliest + 1)
        if is_building:
            return progress
        return progress._replace(doing="confirming" if self.search.is_confirming else "searching")


def _values(block: dict[int, Process], metric: Metric) -> Block:
    values = {position: metric.value_in(process) for position, process in block.items()}
    return {position: value for position, value in values.items() if value is not None}
