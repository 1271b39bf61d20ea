"""A temporary folder that the next run removes, if this one is killed."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX, _LOCK = "howsure-run-", "lock"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    import fcntl

    _remove_abandoned()
    with tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        with (folder / "unlocked").open("w") as stream:
            # The kernel drops the lock when its holder dies. The file gets its name only once it is held.
            fcntl.flock(stream, fcntl.LOCK_EX)
            os.rename(stream.name, folder / _LOCK)
            yield folder


def _remove_abandoned() -> None:
    import fcntl

    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if folder.lstat().st_uid == os.getuid():
                with (folder / _LOCK).open() as stream:
                    fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder, ignore_errors=True)
