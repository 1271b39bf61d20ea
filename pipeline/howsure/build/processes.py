"""Building in worker processes that never outlive the build."""

import os
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from multiprocessing import get_context, parent_process
from threading import Thread
from typing import Any, TypeVar

from howsure.errors import refusal
from howsure.no_pandas import hide_pandas

T = TypeVar("T")


def map_in_processes(processes: int, function: Callable[..., T], *arguments: Iterable[Any]) -> Iterator[T]:
    try:
        with ProcessPoolExecutor(processes, get_context("spawn"), initializer=_prepare_worker) as pool:
            yield from pool.map(function, *arguments)
    except BrokenProcessPool:
        raise refusal(
            "a build worker was killed, perhaps for lack of memory.", "Build again, with -j 1 to use less."
        ) from None


def _prepare_worker() -> None:
    hide_pandas()
    # Ctrl-C reaches the workers too, and each would print a traceback.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A parent that is killed cannot stop its workers, so each watches it. They write no files, so can stop at once."""
    parent = parent_process()
    assert parent
    parent.join()
    os._exit(2)
