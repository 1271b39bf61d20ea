"""A suite that exits with an error. Either one benchmark crashed, which is a result, or the run itself went wrong."""

from collections import Counter
from collections.abc import Iterable, Mapping

from howsure.errors import HowsureError
from howsure.runner.suites.results import Benchmark
from howsure.runner.systems import Process

#: One crash may be the machine's fault.
_FEWEST_CRASHES = 2


def refuse_unexplained_failures(block: Iterable[Process], expected: set[Benchmark]) -> None:
    """A suite exits with an error when one benchmark fails. With every benchmark there, something else went wrong."""
    for process in block:
        all_passed = process.passed >= expected and process.passed == process.results.keys()
        if process.failure and all_passed:
            raise process.failure


class Crashes:
    """Counts, for each system, the blocks in which it crashed on a benchmark that another system ran."""

    def __init__(self, baseline: str | None) -> None:
        self._baseline = baseline
        self._counts = Counter[str]()
        #: The first, with the command's output.
        self.first: HowsureError | None = None

    def note(self, block: Mapping[str, Process]) -> None:
        ran_somewhere = set().union(*(process.passed for process in block.values()))
        for name, process in block.items():
            if process.failure and process.passed != ran_somewhere:
                self._counts[name] += 1
                self.first = self.first or process.failure

    @property
    def only_in_candidates(self) -> bool:
        """Whether some candidate crashes repeatedly, and the baseline never does.

        A change that mends a crash in the baseline still has its other benchmarks to be judged by.
        """
        return self._baseline not in self._counts and max(self._counts.values(), default=0) >= _FEWEST_CRASHES
