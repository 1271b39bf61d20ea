"""Spreadsheets."""

import warnings
import zipfile

import pandas as pd

from howsure.errors import Advice, Setting, refusal, suggestion
from howsure.files.locations import opened
from howsure.read import streams
from howsure.read.cells import is_value
from howsure.read.formats.frames import has_comma, unmistakable
from howsure.read.streams import TextFile
from howsure.read.table import Source

LARGEST_WORKBOOK = 512 << 20
#: A cell's row and column, and the top left and bottom right cells of a merged range.
Corner = tuple[int, int]
Merge = tuple[Corner, Corner]


def sheet_as_text(source: Source, sheet: str | None) -> TextFile:
    """As tab-separated text, a row to a line, so that titles, units and summary rows are treated as in any table."""
    from python_calamine import CalamineError

    with opened(source.location) as stream:
        try:
            if (
                zipfile.is_zipfile(stream)
                and sum(m.file_size for m in zipfile.ZipFile(stream).infolist()) > LARGEST_WORKBOOK
            ):
                raise refusal("the workbook is over 512 MB unpacked.", "Export the sheet as CSV.", source.shown)
            stream.seek(0)
            book = pd.ExcelFile(stream, engine="calamine")
            names = [str(name) for name in book.sheet_names]
            if sheet is not None and sheet not in names:
                raise refusal(f"the workbook has no sheet {sheet!r}.", suggestion(sheet, names, "sheets"), source.shown)
            name, frame = _only_sheet({name: _cells(book, name) for name in names if sheet in (None, name)}, source)
            merges = _merges(book, name)
        except (ValueError, OSError, zipfile.BadZipFile, CalamineError):
            raise refusal(
                "this is not a workbook, or it is damaged.", "Save it again as .xlsx or CSV.", source.shown
            ) from None
    _fill_merged(frame, merges)
    if frame.map(has_comma).any(axis=None):
        frame = frame.map(unmistakable)
    frame = frame.map(lambda cell: " ".join(str(cell).splitlines()))
    return streams.text_in_memory(source, frame.to_csv(sep="\t", header=False, index=False, lineterminator="\n"))


def _cells(book: pd.ExcelFile, name: str) -> pd.DataFrame:
    with warnings.catch_warnings():
        # pandas does not say whether it wants merged cells, and never uses them.
        warnings.filterwarnings("ignore", ".*load_merged_cells", DeprecationWarning)
        return pd.read_excel(book, name, header=None, dtype=object, na_filter=False)


def _merges(book: pd.ExcelFile, name: str) -> list[Merge]:
    try:
        sheet = book.book.get_sheet_by_name(name, load_merged_cells=True)
    except TypeError:
        # Older versions of python-calamine have no such option, and always load them.
        sheet = book.book.get_sheet_by_name(name)
    return sheet.merged_cell_ranges or []


def _only_sheet(frames: dict[str, pd.DataFrame], source: Source) -> tuple[str, pd.DataFrame]:
    filled = {name: frame for name, frame in frames.items() if not frame.empty}
    with_numbers = {
        name: frame
        for name, frame in filled.items()
        if frame.head(200).map(lambda c: isinstance(c, int | float)).any(axis=None)
    }
    filled = with_numbers or filled
    if not filled:
        raise refusal("the sheet is empty.", "Check that the measurements were saved.", source.shown)
    if len(filled) > 1:
        remedy = Advice("Say which: ", Setting("read", sheet=next(iter(filled))), ".")
        raise refusal(f"several sheets hold numbers: {', '.join(map(repr, filled))}.", remedy, source.shown)
    return filled.popitem()


def _fill_merged(frame: pd.DataFrame, merges: list[Merge]) -> None:
    downwards = [(top, bottom, left) for (top, left), (bottom, _) in merges if top < bottom < len(frame)]
    last_unmerged = max(set(range(frame.shape[1])) - {left for _, _, left in downwards}, default=0)
    for top, bottom, left in downwards:
        # Labels stand to the left of the measurements. A block's average, to their right, must not be repeated.
        if left < last_unmerged or (left < frame.shape[1] and not is_value(str(frame.iat[top, left]))):
            frame.iloc[top : bottom + 1, left] = frame.iat[top, left]
