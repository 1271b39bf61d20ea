"""Workbooks, JSON, tools' files and small tables are parsed whole, so whoever opens one again gets what was parsed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from howsure.files.stamps import unchanged
from howsure.read import headers
from howsure.read.formats.arrow_tables import ArrowTable
from howsure.read.formats.json_lines import JsonLinesTable
from howsure.read.formats.workbooks import SheetText, sheet_as_text
from howsure.read.streams import TextFile
from howsure.read.table import Source, Table
from howsure.read.text.alike import AlikeFiles, AlikeTable, top_line
from howsure.spec.keys import Read


@dataclass
class _Opened:
    """By file, and how it was read."""

    tables: dict[tuple[Source, Read], Table] = field(default_factory=dict)
    sheets: dict[tuple[Source, Read], SheetText] = field(default_factory=dict)
    #: By their top line, how they were read, and the columns that were wanted.
    alike: dict[tuple[str, Read, tuple[str, ...]], AlikeFiles] = field(default_factory=dict)


#: None outside `reading_once`.
_opened: ContextVar[_Opened | None] = ContextVar("opened", default=None)


@contextmanager
def reading_once(patterns: Sequence[str], folder: Path) -> Iterator[None]:
    """Keeps the tables that are opened inside the block, and refuses if their files change meanwhile."""
    token = _opened.set(_opened.get() or _Opened())
    try:
        with unchanged(patterns, folder):
            yield
    finally:
        _opened.reset(token)


def reused(open_anew: Callable[[], Table], source: Source, read: Read, wanted: Sequence[str]) -> Table:
    opened, key = (_opened.get() or _Opened()).tables, (source, read)
    # Some readers keep only the columns that were wanted.
    if key in opened and all(headers.find(opened[key], name) is not None for name in wanted):
        return opened[key]
    table = open_anew()
    # A remark on a header that was guessed would not be made once its columns are wanted.
    is_settled_text = isinstance(table, AlikeTable) and not table.remark
    if table.convention or is_settled_text or type(table) in (ArrowTable, JsonLinesTable):
        opened[key] = table
    return table


def delimited_table(file: TextFile, read: Read, wanted: Sequence[str]) -> Table:
    """It shares what it can with earlier files that start alike."""
    alike, (_, header) = (_opened.get() or _Opened()).alike, top_line(file)
    return alike.setdefault((header, read, tuple(wanted)), AlikeFiles()).table(file, read, wanted)


def reused_sheet(source: Source, read: Read) -> SheetText:
    """Its text is kept and not its table, because which row is the header depends on what is wanted."""
    sheets = (_opened.get() or _Opened()).sheets
    if (source, read) not in sheets:
        sheets[source, read] = sheet_as_text(source, read)
    return sheets[source, read]
