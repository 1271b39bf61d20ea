"""Spreadsheets. One sheet is turned into tab-separated text, which is then read as any text table is.

What only a spreadsheet has is dealt with first: which sheet is meant, merged cells, and rows that are hidden.
"""

import csv
import io
import re
import zipfile
from datetime import date, datetime, time
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

from howsure.errors import Advice, HowsureError, Setting, refusal, suggestion
from howsure.files.locations import opened
from howsure.read import streams
from howsure.read.cells import is_value
from howsure.read.formats.hidden_rows import hidden_rows
from howsure.read.formats.stored_cells import has_comma, unmistakable
from howsure.read.streams import TextFile
from howsure.read.table import Source
from howsure.spec.keys import Read

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

LARGEST_WORKBOOK = 512 << 20
#: A cell's row and column, and the top left and bottom right cells of a merged range.
Corner = tuple[int, int]
Merge = tuple[Corner, Corner]


class _Sheet(NamedTuple):
    name: str
    rows: list[list[object]]
    merges: list[Merge]
    is_visible: bool

    @property
    def has_numbers(self) -> bool:
        return any(isinstance(cell, int | float) for row in self.rows[:200] for cell in row)


class SheetText(NamedTuple):
    """As tab-separated text, a row to a line, so that titles, units and summary rows are treated as in any table."""

    file: TextFile
    #: Where `decimal` is stated: the columns that it does not bear on, since their numbers are stored and not written.
    typed: frozenset[int]
    remark: str | None


def sheet_as_text(source: Source, read: Read) -> SheetText:
    sheet, all_hidden = _load(source, read.sheet[0] if read.sheet else None)
    rows = sheet.rows
    if all_hidden is None and read.hidden_rows == "skip":
        remedy = Advice("Use every row with ", Setting("read", hidden_rows="keep"), ", or give it as .xlsx.")
        raise refusal("howsure cannot tell which rows of this workbook are hidden.", remedy, source.shown)
    hidden = [
        at for at in sorted(set(all_hidden or ())) if 0 <= at < len(rows) and any(cell != "" for cell in rows[at])
    ]
    if hidden and read.hidden_rows is None:
        raise _hidden_rows_error(hidden, source)
    _fill_merged(rows, sheet.merges)
    if read.hidden_rows == "skip":
        # Emptied and not removed, so that messages give the sheet's own row numbers.
        for at in hidden:
            rows[at] = [""] * len(rows[at])
    file = streams.text_in_memory(source, _tab_separated(rows, read.decimal))
    typed = _without_written_marks(rows) if read.decimal else frozenset()
    remark = None
    if all_hidden is None:
        remark = f"any hidden rows of {source.name} count, since howsure cannot tell them"
    return SheetText(file, typed, remark)


def _without_written_marks(rows: list[list[object]]) -> frozenset[int]:
    def has_mark(cell: object) -> bool:
        return isinstance(cell, str) and re.search(r"[.,]\d", cell) is not None

    return frozenset(at for at, column in enumerate(zip(*rows, strict=True)) if not any(map(has_mark, column)))


def _tab_separated(rows: list[list[object]], decimal: str | None) -> str:
    texts = {cell for cell in chain.from_iterable(rows) if isinstance(cell, str)}
    if decimal == "," or any(map(has_comma, texts)):
        rows = [list(map(unmistakable, row)) for row in rows]
    if joined := {cell: whole for cell in texts if (whole := " ".join(cell.splitlines())) != cell}:
        rows = [[joined.get(str(cell), cell) for cell in row] for row in rows]
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()


def _hidden_rows_error(hidden: list[int], source: Source) -> HowsureError:
    """A filter may exclude bad runs, or be left over from a look at one system. Either guess could change a verdict."""
    cause = f"this row is hidden or filtered out ({len(hidden):,} in all), so it may not be meant to count."
    keep, skip = Setting("read", hidden_rows="keep"), Setting("read", hidden_rows="skip")
    remedy = Advice("Count hidden rows with ", keep, ", or leave them out with ", skip, ".")
    return refusal(cause, remedy, source.shown, hidden[0] + 1)


def _load(source: Source, name: str | None) -> tuple[_Sheet, list[int] | None]:
    """The sheet to read, and its hidden rows if they can be told."""
    from python_calamine import CalamineError, CalamineWorkbook

    with opened(source.location) as stream:
        try:
            package = zipfile.ZipFile(stream) if zipfile.is_zipfile(stream) else None
            if package and sum(member.file_size for member in package.infolist()) > LARGEST_WORKBOOK:
                raise refusal("the workbook is over 512 MB unpacked.", "Export the sheet as CSV.", source.shown)
            stream.seek(0)
            sheet = _only_sheet(_sheets(CalamineWorkbook.from_filelike(stream), name, source), source)
            return sheet, hidden_rows(stream, package, sheet.name, len(sheet.rows))
        except (ValueError, KeyError, OSError, ParseError, ExpatError, zipfile.BadZipFile, CalamineError):
            raise refusal(
                "this is not a workbook, or it is damaged.", "Save it again as .xlsx or CSV.", source.shown
            ) from None


def _sheets(book: "CalamineWorkbook", name: str | None, source: Source) -> list[_Sheet]:
    """The one with this name, or all that have cells."""
    from python_calamine import MergedCellsNotSupported, SheetTypeEnum, SheetVisibleEnum

    listed = {one.name: one for one in book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet}
    if name is not None and name not in listed:
        raise refusal(f"the workbook has no sheet {name!r}.", suggestion(name, listed, "sheets"), source.shown)
    sheets = []
    for one in listed.values() if name is None else [listed[name]]:
        try:
            sheet = book.get_sheet_by_name(one.name, load_merged_cells=True)
            merges = sheet.merged_cell_ranges
        except MergedCellsNotSupported:  # OpenDocument.
            sheet, merges = book.get_sheet_by_name(one.name, load_merged_cells=False), []
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        cells = [list(map(_as_exported, row)) for row in rows]
        sheets.append(_Sheet(one.name, cells, merges, name is not None or one.visible == SheetVisibleEnum.Visible))
    return sheets


def _as_exported(cell: object) -> object:
    """A whole number has no decimals, and an error is its text, such as #DIV/0!."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else cell
    if type(cell) is date:
        return datetime.combine(cell, time())
    return getattr(cell, "value", cell)


def _only_sheet(sheets: list[_Sheet], source: Source) -> _Sheet:
    filled = [sheet for sheet in sheets if any(sheet.rows)]
    filled = [sheet for sheet in filled if sheet.has_numbers] or filled
    if not filled:
        raise refusal("the sheet is empty.", "Check that the measurements were saved.", source.shown)
    visible = [sheet for sheet in filled if sheet.is_visible]
    if len(visible) == 1:
        return visible[0]
    names = [sheet.name for sheet in visible or filled]
    cause = f"{'several' if visible else 'only hidden'} sheets hold numbers: {', '.join(map(repr, names))}."
    raise refusal(cause, Advice("Say which: ", Setting("read", sheet=names[0]), "."), source.shown)


def _fill_merged(rows: list[list[object]], merges: list[Merge]) -> None:
    """Repeats a label that was merged down several rows in each of them."""
    width = len(rows[0])
    downwards = [(top, bottom, left) for (top, left), (bottom, _) in merges if top < bottom < len(rows)]
    last_unmerged = max(set(range(width)) - {left for _, _, left in downwards}, default=0)
    for top, bottom, left in downwards:
        # Labels stand to the left of the measurements. A block's average, to their right, must not be repeated.
        if left < last_unmerged or (left < width and not is_value(str(rows[top][left]))):
            for row in rows[top : bottom + 1]:
                row[left] = rows[top][left]
