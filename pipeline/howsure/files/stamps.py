"""Noticing that data changed while it was being read, without reading it twice."""

import os
import stat
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from howsure.errors import refusal
from howsure.files import urls
from howsure.files.locations import expand
from howsure.files.urls import is_url, without_credentials

_SECOND = 10**9
#: File times advance in ticks: a few milliseconds on most file systems, and whole seconds on old ones.
_TICK, _COARSE_TICK = _SECOND // 50, 2 * _SECOND


class _Stamp(NamedTuple):
    version: object
    #: When the file last changed, in nanoseconds; 0 if unknown.
    changed: int = 0


@contextmanager
def unchanged(patterns: Sequence[str], folder: Path) -> Iterator[None]:
    """Refuses if a file that the patterns match is written, replaced, added or removed inside the block.

    It does not retry, because a second reading could find the writer paused half way.
    """
    before = _stamps(patterns, folder)
    _outwait_tick(max((stamp.changed for stamp in before.values()), default=0))
    try:
        with urls.downloads.kept():
            yield
    except Exception:
        # A half-written file fails in ways that would mislead.
        _refuse_if_changed(before, _stamps(patterns, folder), folder)
        raise
    _refuse_if_changed(before, _stamps(patterns, folder), folder)


def _stamps(patterns: Sequence[str], folder: Path) -> dict[str, _Stamp]:
    names = (name for pattern in patterns for name in expand(pattern, folder))
    return {
        name: _Stamp(urls.version(name)) if is_url(name) else _local_stamp(os.path.join(folder, name)) for name in names
    }


def _local_stamp(path: Path | str) -> _Stamp:
    try:
        link = os.lstat(path)
        file = os.stat(path) if stat.S_ISLNK(link.st_mode) else link
    except OSError:
        return _Stamp(None)
    # No program can set the ctime, so it also shows a rewrite that puts the old content and mtime back.
    version = (file.st_ino, file.st_size, file.st_mtime_ns, file.st_ctime_ns, link.st_ino, link.st_ctime_ns)
    return _Stamp(version, file.st_ctime_ns)


def settled_version(path: Path) -> object:
    """What any later write will change. None if there is no such file, or if it was written a moment ago."""
    stamp = _local_stamp(path)
    return stamp.version if time.time_ns() - stamp.changed >= _tick(stamp.changed) else None


def _tick(changed: int) -> int:
    return _TICK if changed % _SECOND else _COARSE_TICK


def _outwait_tick(changed: int) -> None:
    """A second write in the same tick as the last would leave the stamp as it is."""
    tick, age = _tick(changed), time.time_ns() - changed
    if 0 <= age < tick:
        time.sleep((tick - age) / _SECOND)


def _refuse_if_changed(before: dict[str, _Stamp], after: dict[str, _Stamp], folder: Path) -> None:
    for name in before | after:
        if before.get(name) != after.get(name):
            shown = without_credentials(name) if is_url(name) else os.path.normpath(folder / name)
            remedy = "Try again when nothing is writing to it, or analyse a copy."
            raise refusal("the data changed while it was being read.", remedy, shown) from None
