"""A tool's file is parsed whole, so whoever opens it a second time gets the same table."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from howsure.files.stamps import unchanged
from howsure.read import columns
from howsure.read.table import Source, Table
from howsure.spec.models import Read

#: By file, and how it was read. None outside `reading_once`.
_opened: ContextVar[dict[tuple[Source, Read], Table] | None] = ContextVar("opened", default=None)


@contextmanager
def reading_once(patterns: Sequence[str], folder: Path) -> Iterator[None]:
    """Keeps the tables that are opened inside the block, and refuses if their files change meanwhile."""
    outer = _opened.get()
    token = _opened.set({} if outer is None else outer)
    try:
        with unchanged(patterns, folder):
            yield
    finally:
        _opened.reset(token)


def reused(open_anew: Callable[[], Table], source: Source, read: Read, wanted: Sequence[str]) -> Table:
    opened, key = _opened.get(), (source, read)
    if opened is None:
        return open_anew()
    # Some readers keep only the columns that were wanted.
    if key in opened and all(columns.find(opened[key], name) is not None for name in wanted):
        return opened[key]
    table = open_anew()
    if table.convention:
        opened[key] = table
    return table
