"""Running the reduction on a Dask cluster, a task to a file or to a batch of small ones.

Rows stay on the workers. Every task is a pure function of its file, so Dask simply repeats what a lost worker held.
"""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from howsure.columns import Cleaned, Tally
from howsure.columns.together import Job, batches, work_in
from howsure.errors import HowsureError, refusal
from howsure.files.hashing import content_hash
from howsure.files.urls import without_credentials
from howsure.units.join.spill import Pieces
from howsure.units.workers import A, B, Partitions, Progress
from howsure.version import VERSION

CONNECT_SECONDS = 4
#: How long a cluster may have no workers at all before the analysis gives up.
PATIENCE_SECONDS = 20


class _Guarded:
    """A call on a file. Dask logs a task's arguments when it raises, and they may hold credentials."""

    def __init__(self, function: Callable[[Any], Any], file: Any) -> None:
        self._function, self._file = function, file

    def __call__(self) -> Any:
        try:
            return self._function(self._file)
        except HowsureError as error:
            return error


def _clean_files(batch: list[Job]) -> list[Cleaned]:
    return [cleaned for work in work_in(batch) for cleaned in work.cleaned()]


def _tallies(blocks: list[Cleaned] | HowsureError) -> list[Tally] | HowsureError:
    return blocks if isinstance(blocks, HowsureError) else [cleaned.tally for cleaned in blocks]


class _Steps:
    """A file's second step. An object, so that Dask does not walk the offsets looking for its own keys."""

    def __init__(self, step: Callable[[Cleaned, Any], Any], offsets: list[Any]) -> None:
        self._step, self._offsets = step, offsets

    def __call__(self, blocks: list[Cleaned]) -> list[Any]:
        return [self._step(cleaned, offsets) for cleaned, offsets in zip(blocks, self._offsets, strict=True)]


def _numbers(blocks: list[Pieces]) -> set[int]:
    return {number for pieces in blocks for number, _ in pieces}


def _pieces_of(blocks: list[Pieces], wanted: int) -> list[bytes]:
    return [piece for pieces in blocks for number, piece in pieces if number == wanted]


def _apply(function: Callable[[list[bytes]], B], *by_file: list[bytes]) -> B:
    return function([piece for pieces in by_file for piece in pieces])


def _version() -> str:
    return VERSION


class DaskWorkers:
    def __init__(self, client: Any, address: str, progress: Progress | None) -> None:
        self._client, self._address, self._progress = client, address, progress

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self._client.submit(function, *arguments, pure=False)

    def _result(self, future: Any) -> Any:
        staffed = time.monotonic()
        while True:
            try:
                result = future.result(timeout=2)
            except TimeoutError:
                if self._client.nthreads():
                    staffed = time.monotonic()
                elif time.monotonic() - staffed > PATIENCE_SECONDS:
                    raise refusal(
                        "the cluster has no workers.", "Start some with `dask worker`.", self._address
                    ) from None
                continue
            if isinstance(result, HowsureError):
                raise result
            return result

    def hashes(self, locations: Sequence[str]) -> list[str]:
        return [self._result(future) for future in [self._submit(_Guarded(content_hash, one)) for one in locations]]

    def check_version(self) -> None:
        try:
            version = self._result(self._submit(_version))
        except ImportError:
            version = None
        if version != VERSION:
            raise refusal(
                f"the cluster does not have howsure {VERSION}.",
                "Install it on the scheduler and every worker.",
                self._address,
            )

    def _stepped(
        self, jobs: Sequence[Job], advance: Callable[[Tally], A], step: Callable[[Cleaned, A], B]
    ) -> Iterator[Any]:
        """A future for each batch, with only a couple of batches' rows per thread held at once."""
        window = 2 * max(sum(self._client.nthreads().values()), 1)
        started: dict[int, tuple[Any, Any]] = {}
        done, total = 0, sum(job.table.size for job in jobs)
        tasks = list(batches(jobs))
        for at, batch in enumerate(tasks):
            for ahead in range(at + len(started), min(at + window, len(tasks))):
                blocks = self._submit(_Guarded(_clean_files, tasks[ahead]))
                started[ahead] = blocks, self._submit(_tallies, blocks)
            blocks, tallies = started.pop(at)
            yield self._submit(_Steps(step, [advance(tally) for tally in self._result(tallies)]), blocks)
            done += sum(job.table.size for job in batch)
            if self._progress:
                self._progress(done, total)

    def reduce(
        self, jobs: Sequence[Job], advance: Callable[[Tally], A], step: Callable[[Cleaned, A], B]
    ) -> Iterator[B]:
        for future in list(self._stepped(jobs, advance, step)):
            yield from self._result(future)

    @contextmanager
    def shuffle(
        self, jobs: Sequence[Job], advance: Callable[[Tally], A], step: Callable[[Cleaned, A], Pieces]
    ) -> Iterator[Partitions]:
        files = list(self._stepped(jobs, advance, step))
        held = [self._result(future) for future in [self._submit(_numbers, file) for file in files]]

        def partitions(function: Callable[[list[bytes]], B]) -> Iterator[B]:
            futures = []
            for number in sorted(set().union(*held)):
                pieces = [
                    self._submit(_pieces_of, file, number)
                    for file, has in zip(files, held, strict=True)
                    if number in has
                ]
                futures.append(self._submit(_apply, function, *pieces))
            while futures:
                yield self._result(futures.pop(0))

        yield partitions


@contextmanager
def connected(address: str, progress: Progress | None = None) -> Iterator[DaskWorkers]:
    shown = without_credentials(address)
    try:
        import distributed
    except ImportError:
        raise refusal("`--scheduler` needs Dask.", "Install howsure with its `cluster` extra.") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError):
        remedy = "Check the address (such as tcp://host:8786) and that `dask scheduler` is running there."
        raise refusal(f"no Dask scheduler answered within {CONNECT_SECONDS} seconds.", remedy, shown) from None
    try:
        workers = DaskWorkers(client, shown, progress)
        workers.check_version()
        yield workers
    except (distributed.KilledWorker, distributed.CancelledError, distributed.comm.CommClosedError) as error:
        remedy = "Check the scheduler's log. If workers ran out of memory, split the data into smaller files."
        raise refusal(f"the cluster gave up on the analysis ({type(error).__name__}).", remedy, shown) from None
    finally:
        client.close(timeout=CONNECT_SECONDS)
