"""What a block of rows becomes: named columns sorted into cells, and a tally of what was seen and left out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howsure.columns.ids import BlockIds
from howsure.columns.layout import SystemLabel
from howsure.columns.ledger import Group, Ledger, places
from howsure.columns.predictions import LabelsSeen
from howsure.numerics.samples import Columns
from howsure.numerics.series import Floats, Integers
from howsure.read.arrays import Flags, factorized
from howsure.read.table import Rows

#: One system in one group.
Cell = tuple[Group, str]


@dataclass
class Tally:
    """What the coordinator needs to know of a block."""

    file: int
    size: int
    read: int = 0
    filtered: int = 0
    #: Where the block is several small files, those after `file`. Its lines are then places, counted from `file`.
    later_files: Sequence[int] = ()
    #: Each sorted row's file, in such a block that lacks some value.
    files_of_rows: Integers | None = None
    cells: list[Cell] = field(default_factory=list)
    counts: list[int] = field(default_factory=list)
    ledger: Ledger = field(default_factory=Ledger)
    #: By measure: the positions of missing values among the sorted rows, and whether all others are 0 or 1.
    missing: list[Integers] = field(default_factory=list)
    is_binary: list[bool] = field(default_factory=list)
    #: By measure: the names of its columns.
    column_names: list[tuple[str, ...]] = field(default_factory=list)
    #: By column, the decimal mark that its values proved.
    decimals: dict[str, str] = field(default_factory=dict)
    #: The first line of each system's name, and of each value in each `where` column.
    systems: dict[str, int] = field(default_factory=dict)
    where: list[dict[str, int]] = field(default_factory=list)
    ids: BlockIds | None = None
    #: By the position of each measure whose predictions are words.
    labels: dict[int, LabelsSeen] = field(default_factory=dict)


class Origins(NamedTuple):
    """Where sorted rows came from. Few of their places are wanted, so each is looked up only when it is."""

    file: int
    lines: Integers
    #: For each sorted row, its position among `lines`.
    sources: Integers

    def places_of(self, sources: Integers) -> Integers:
        return places(self.file, self.lines[sources])


@dataclass
class Cleaned:
    """Rows cell after cell, in file order within each."""

    tally: Tally
    #: By measure, its named columns. `VALUE` is NaN in a row that the measure cannot use.
    measured: Sequence[Columns]
    origins: Origins | None = None
    pair: pa.Array | None = None
    cluster: pa.Array | None = None
    #: Tidy rows stay in file order, and have this in place of the three above.
    tidy: "TidyBlock | None" = None


class Labels(NamedTuple):
    #: A code for each row, and the text of each code in order of first appearance.
    codes: Integers
    names: list[str]

    def rows_where(self, test: Callable[[str], bool]) -> Flags:
        return np.array(list(map(test, self.names)), bool)[self.codes]


class TidyBlock(NamedTuple):
    #: Each row's position among the tally's cells.
    cells: Integers
    #: As in `TidyColumns`.
    labels: list[Labels]
    numbers: list[Floats]
    places: Integers


def encoded(rows: Rows, label: SystemLabel) -> Labels:
    if isinstance(label, tuple):
        return reduce(_joined, (encoded(rows, part) for part in label))
    if isinstance(label, str):
        return Labels(np.zeros(len(rows.lines), np.int8), [label] if len(rows.lines) else [])
    whole = rows.column(label).dictionary_encode()
    # An apostrophe before a label such as -O2 only tells spreadsheets that it is text.
    trimmed = pc.replace_substring_regex(pc.utf8_trim_whitespace(whole.dictionary), "^'('*[-+=@])", r"\1")
    trimmed = trimmed.dictionary_encode()
    codes = whole.indices.to_numpy()
    if len(trimmed.dictionary) < len(whole.dictionary):
        codes = trimmed.indices.to_numpy()[codes]
    return Labels(codes, trimmed.dictionary.to_pylist())


def _joined(first: Labels, second: Labels) -> Labels:
    """Such as "pool 4". A blank is left out, so "serial" stays "serial"."""
    codes, pairs = factorized(first.codes.astype(np.int64) * len(second.names) + second.codes)
    parts = (divmod(pair, len(second.names)) for pair in pairs.tolist())
    names = [f"{first.names[one]} {second.names[other]}".strip() for one, other in parts]
    distinct = {name: at for at, name in enumerate(dict.fromkeys(names))}
    return Labels(np.array([distinct[name] for name in names], np.int32)[codes], list(distinct))
