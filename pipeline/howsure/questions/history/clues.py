"""What a history's columns, and the names of its files, say about the order of its commits."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from howsure.columns import history_columns, names
from howsure.columns.blocks import Labels
from howsure.errors import HowsureError
from howsure.numerics.series import Integers
from howsure.questions.history import dates
from howsure.questions.history.ranks import Ranks, are_numbered, ranked
from howsure.read import headers
from howsure.read.cells import is_missing
from howsure.read.sources import short_names
from howsure.read.table import folded
from howsure.units.tidy import TidyRows

#: The rank of a commit whose cells are blank.
UNKNOWN = np.iinfo(np.int64).max
#: So many cells of a column show whether it may hold dates.
_GLANCE = 50


class Clue(NamedTuple):
    column: str
    #: By commit. One that was measured again keeps its first place.
    ranks: Integers
    #: As in "by the dates in when".
    words: str
    #: Otherwise it may be no order at all, such as a compiler's version or the time that a build took.
    is_sure: bool


def stated(rows: TidyRows, column: str, way: dates.DateStyle | None) -> Clue:
    if _means_files(rows, column):
        return _clue(rows, column, _dates_of_files(rows) or _names_of_files(rows), way)
    return _clue(rows, column, rows.labels[column], way)


def found(rows: TidyRows) -> tuple[list[Clue], list[HowsureError]]:
    """With the error for each column that should give an order and cannot be read."""
    clues, errors = [], []
    for read in _candidates(rows):
        try:
            clues.append(read())
        except HowsureError as error:
            errors.append(error)
    return clues, errors


def _candidates(rows: TidyRows) -> Iterator[Callable[[], Clue]]:
    spec, table = rows.study.spec, rows.tables[0]
    if len(rows.tables) > 1 and (in_files := _dates_of_files(rows) or _versions_of_files(rows)):
        yield partial(_clue, rows, headers.FILE, in_files)
    if spec.compare_by and _could_order(spec.compare_by[0], rows.system.names):
        yield partial(_clue, rows, spec.compare_by[0], rows.system)
    if table.convention:
        return
    used = (*spec.compare_by, *spec.for_each, *(measure.column for measure in spec.measure))
    taken = {headers.find(table, name) for name in used if name}
    # A column may have been added since the first file.
    for name in dict.fromkeys((*table.columns, *rows.tables[-1].columns)):
        owner = table if name in table.columns else rows.tables[-1]
        position = owner.columns.index(name)
        if not name or owner.columns.count(name) > 1 or (owner is table and position in taken):
            continue
        glance = headers.head_cells(owner, position)[:_GLANCE]
        if history_columns.is_named_as_order(name) or history_columns.are_mostly_dates(glance):
            labels = rows.column(name)
            if _could_order(name, labels.names) and _follows_commits(rows, labels):
                yield partial(_clue, rows, name, labels)


def _could_order(column: str, cells: list[str]) -> bool:
    texts = [cell for cell in cells if not is_missing(cell)]
    is_dated = names.matches(names.DATE, column) or history_columns.are_mostly_dates(texts)
    return len(texts) > 1 and (is_dated or are_numbered(texts))


def _follows_commits(rows: TidyRows, labels: Labels) -> bool:
    """A number that every commit has is that of a repeat or a setting."""
    commits = len(rows.system.names)
    pairs = np.unique(labels.codes.astype(np.int64) * commits + rows.system.codes)
    return bool(np.bincount(pairs // commits).max() < commits)


def _clue(rows: TidyRows, column: str, labels: Labels, way: dates.DateStyle | None = None) -> Clue:
    filled = [at for at, text in enumerate(labels.names) if not is_missing(text)]
    texts = [labels.names[at] for at in filled]
    ranks = ranked(rows.study, column, texts, way)
    of_labels, of_commits = np.full(len(labels.names), UNKNOWN), np.full(len(rows.system.names), UNKNOWN)
    of_labels[filled] = ranks.of_texts
    np.minimum.at(of_commits, rows.system.codes, of_labels[labels.codes])
    place = "the files' names" if _means_files(rows, column) else column
    words = f"by the {ranks.kind} in {place}" + (f", read {ranks.way}" if ranks.way else "")
    is_sure = UNKNOWN not in of_commits and _is_surely_time(rows, column, texts, ranks)
    return Clue(column, of_commits, words, is_sure)


def _is_surely_time(rows: TidyRows, column: str, texts: list[str], ranks: Ranks) -> bool:
    if ranks.kind == "dates" or names.matches(names.DATE, column) or _means_files(rows, column):
        return True
    if 2 * len(texts) <= len(rows.system.names):
        return False
    if names.matches(history_columns.BUILD_NUMBER, column) or (ranks.kind == "versions" and "." in texts[0]):
        return True
    if folded(column) in map(folded, rows.study.spec.compare_by):
        return names.matches(names.BUILD, column) or (ranks.kind == "numbers" and names.matches(names.COMMIT, column))
    # Builds are counted off one by one, which the times that they took are not.
    numbers = [int(text) for text in texts if text.isdecimal()]
    return len(numbers) == len(texts) >= len(rows.system.names) and max(numbers) - min(numbers) < 2 * len(numbers)


def _means_files(rows: TidyRows, column: str) -> bool:
    return folded(column) == headers.FILE and headers.find(rows.tables[0], column) is None


def _names_of_files(rows: TidyRows) -> Labels:
    return Labels(rows.files, short_names([table.source.name for table in rows.tables]))


def _dates_of_files(rows: TidyRows) -> Labels | None:
    files = _names_of_files(rows)
    for spelling in (files.names, [table.source.name for table in rows.tables]):
        if (written := dates.in_names(spelling)) and len(set(written)) > 1:
            return Labels(files.codes, written)
    return None


def _versions_of_files(rows: TidyRows) -> Labels | None:
    """Natural order has v2.0 before v2.0rc1. It is right for plain numbers."""
    files = _names_of_files(rows)
    are_versions = are_numbered(files.names) and all(re.search(r"\d\.\d", name) for name in files.names)
    return files if are_versions and not all(re.fullmatch(r"[\d.]+", name) for name in files.names) else None
