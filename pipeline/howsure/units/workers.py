"""Running the reduction on this machine's cores. `dask_workers` runs the same steps on many machines."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from itertools import chain
from typing import Protocol, TypeVar

from howsure.columns import Binding, Cleaned, Tally
from howsure.columns.together import Job, Work, batches, work_in
from howsure.files.hashing import content_hash
from howsure.threads import in_order
from howsure.units.join.spill import Pieces, Spill

A = TypeVar("A")
B = TypeVar("B")
#: Told the bytes done and the bytes in all.
Progress = Callable[[int, int], None]


def jobs_of(binding: Binding) -> list[Job]:
    return list(map(Job, binding.tables, binding.readings))


class Partitions(Protocol):
    def __call__(self, function: Callable[[list[bytes]], B]) -> Iterator[B]:
        """The function of each partition's pieces, in order."""


class Workers(Protocol):
    """`advance` sees every block's tally in file order, here; what it returns goes with that block to `step`."""

    def reduce(
        self, jobs: Sequence[Job], advance: Callable[[Tally], A], step: Callable[[Cleaned, A], B]
    ) -> Iterator[B]: ...

    def shuffle(
        self, jobs: Sequence[Job], advance: Callable[[Tally], A], step: Callable[[Cleaned, A], Pieces]
    ) -> AbstractContextManager[Partitions]: ...

    def hashes(self, locations: Sequence[str]) -> list[str]: ...


class LocalWorkers:
    def __init__(self, progress: Progress | None = None) -> None:
        self._progress = progress

    def hashes(self, locations: Sequence[str]) -> list[str]:
        return list(in_order(content_hash, locations))

    def reduce(
        self, jobs: Sequence[Job], advance: Callable[[Tally], A], step: Callable[[Cleaned, A], B]
    ) -> Iterator[B]:
        def advanced() -> Iterator[tuple[Cleaned, A]]:
            done, total = 0, sum(job.table.size for job in jobs)
            work = chain.from_iterable(map(work_in, batches(jobs)))
            for cleaned in chain.from_iterable(in_order(Work.cleaned, work)):
                done += cleaned.tally.size
                if self._progress:
                    self._progress(min(done, total), total)
                yield cleaned, advance(cleaned.tally)
            if self._progress:
                self._progress(total, total)

        return in_order(lambda item: step(*item), advanced())

    @contextmanager
    def shuffle(
        self, jobs: Sequence[Job], advance: Callable[[Tally], A], step: Callable[[Cleaned, A], Pieces]
    ) -> Iterator[Partitions]:
        with closing(Spill()) as spill:
            for pieces in self.reduce(jobs, advance, step):
                spill.add(pieces)

            def partitions(function: Callable[[list[bytes]], B]) -> Iterator[B]:
                return in_order(lambda number: function(spill.take(number)), spill.numbers)

            yield partitions
