"""Builds that `make -j` starts together take turns, or one would forget the other's reports."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from howsure.errors import refusing_os_errors

LOCK = ".howsure-build.lock"


@contextmanager
def locked(out: Path) -> Iterator[None]:
    with refusing_os_errors("cannot hold reports", "Choose another folder with --out.", out):
        out.mkdir(parents=True, exist_ok=True)
    lock = _acquire(out / LOCK) if os.name == "posix" else None
    try:
        yield
    finally:
        if lock:
            # Removed while still held, so that nothing is left for git to see.
            with lock, suppress(OSError):
                (out / LOCK).unlink()


def _acquire(path: Path) -> IO[bytes] | None:
    """None in a read-only folder, where reports can still be found to be up to date."""
    import fcntl

    while True:
        try:
            # NFS locks only a file that is open for writing.
            lock = path.open("ab")
        except OSError:
            return None
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)
        except OSError:
            # This file system has no locks, and building without one beats not building.
            return lock
        # The build that we waited for has removed its file, and a third may already hold a new one.
        with suppress(OSError):
            if os.path.samestat(os.fstat(lock.fileno()), path.stat()):
                return lock
        lock.close()
