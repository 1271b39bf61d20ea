"""One block of rows, filtered, parsed and sorted into cells. A cell is one system in one group."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from howsure.bind.layout import Label, Reading
from howsure.bind.ledger import Group, Ledger, Scope, places
from howsure.errors import Advice, Setting, refusal
from howsure.read import numbers
from howsure.read.arrays import split_by
from howsure.read.table import Block, Rows
from howsure.stats.series import Floats, Integers

Cell = tuple[Group, str]
MOST_CELLS = 200_000
KEY_JOINT = "\x1f"
_MOST_LABELS_NOTED = 2000


@dataclass
class Tally:
    """What the coordinator needs to know of a block. It is small."""

    file: int
    size: int
    read: int = 0
    filtered: int = 0
    cells: list[Cell] = field(default_factory=list)
    counts: list[int] = field(default_factory=list)
    ledger: Ledger = field(default_factory=Ledger)
    #: By channel: the positions of missing values among the sorted rows, whether all others are 0 or 1,
    #: and the decimal mark that they proved.
    missing: list[Integers] = field(default_factory=list)
    is_binary: list[bool] = field(default_factory=list)
    decimals: list[str | None] = field(default_factory=list)
    #: The first line of each system's name, and of each value in each `where` column.
    systems: dict[str, int] = field(default_factory=dict)
    where: list[dict[str, int]] = field(default_factory=list)


@dataclass
class Cleaned:
    """Rows cell after cell, in file order within each."""

    tally: Tally
    values: list[Floats]
    places: Integers | None = None
    pair: Any = None
    cluster: Any = None


def too_many_groups() -> Exception:
    keys = Advice(Setting(for_each=None), " and ", Setting(compare_by=None))
    remedy = Advice("Check that ", keys, " name columns of labels, not of measurements or ids.")
    return refusal(f"there are over {MOST_CELLS:,} combinations of group and system.", remedy)


def clean(reading: Reading, block: Block) -> Cleaned:
    rows = block.rows(reading.request)
    tally = Tally(reading.index, block.size, read=len(rows.lines))
    for code, lines in rows.skipped.items():
        tally.ledger.add(Scope(code), places(reading.index, np.array(lines, dtype=np.int64)))
    rows = _selected(reading, rows, tally)
    system = _encoded(rows, reading.system)
    tally.systems = _first_lines(*system, rows.lines)
    wanted = np.array([reading.systems is None or name in reading.systems or not name for name in system[1]], bool)
    if not wanted.all():
        tally.filtered += int((~wanted[system[0]]).sum())
        rows = _only(rows, wanted[system[0]])
        system = _encoded(rows, reading.system)
    keys = [_key(rows, labels) for labels in (reading.pair, reading.cluster)]
    if (unlabelled := _unlabelled(reading, system, keys)) is not None:
        if reading.is_sparse:
            tally.filtered += int(unlabelled.sum())
        else:
            _note_unlabelled(reading, _only(rows, unlabelled), tally.ledger)
        rows = _only(rows, ~unlabelled)
        system, keys = (
            _encoded(rows, reading.system),
            [_key(rows, labels) for labels in (reading.pair, reading.cluster)],
        )
    codes = _cells(reading, rows, system, tally)
    order = np.argsort(codes, kind="stable") if len(tally.cells) > 1 else slice(None)
    failed = _failed(reading, rows)
    values = [_values(reading, rows, channel, codes, failed, tally)[order] for channel in range(len(reading.values))]
    tally.missing = [np.flatnonzero(np.isnan(channel)) for channel in values]
    if not reading.is_keyed:
        return Cleaned(tally, values)
    pair, cluster = (key if key is None or isinstance(order, slice) else key.take(order) for key in keys)
    if reading.cluster_prefix and cluster is not None:
        cluster = pc.binary_join_element_wise(reading.cluster_prefix, cluster, "")
    return Cleaned(tally, values, places(reading.index, rows.lines)[order], pair, cluster)


def _only(rows: Rows, keep: Any) -> Rows:
    return Rows(rows.frame[keep], rows.lines[keep])


def _encoded(rows: Rows, label: Label) -> tuple[Integers, list[str]]:
    """A code for each row, and the trimmed text of each code in order of first appearance."""
    if isinstance(label, str):
        return np.zeros(len(rows.lines), np.int8), [label] if len(rows.lines) else []
    encoded = rows.column(label).dictionary_encode()
    # An apostrophe before a label such as -O2 only tells spreadsheets that it is text.
    trimmed = pc.replace_substring_regex(pc.utf8_trim_whitespace(encoded.dictionary), "^'('*[-+=@])", r"\1")
    trimmed = trimmed.dictionary_encode()
    codes = encoded.indices.to_numpy()
    if len(trimmed.dictionary) < len(encoded.dictionary):
        codes = trimmed.indices.to_numpy()[codes]
    return codes, trimmed.dictionary.to_pylist()


def _first_rows(codes: Integers, count: int) -> Integers:
    """Where each code first appears, given that they first appear in order."""
    if count <= 4:
        return np.array([np.argmax(codes == code) for code in range(count)], dtype=np.intp)
    return np.searchsorted(np.maximum.accumulate(codes), np.arange(count))


def _first_lines(codes: Integers, names: list[str], lines: Integers) -> dict[str, int]:
    return dict(zip(names, lines[_first_rows(codes, len(names))].tolist(), strict=True))


def _selected(reading: Reading, rows: Rows, tally: Tally) -> Rows:
    keep = np.ones(len(rows.lines), bool) if reading.where else None
    for label, accepted in reading.where:
        codes, names = _encoded(rows, label)
        folded = {value.casefold() for value in accepted}
        seen = _first_lines(codes, names, rows.lines).items()
        tally.where.append(
            {name: line for at, (name, line) in enumerate(seen) if at < _MOST_LABELS_NOTED or name.casefold() in folded}
        )
        keep &= np.array([name in accepted for name in names], bool)[codes]
    if keep is None or keep.all():
        return rows
    tally.filtered += int((~keep).sum())
    return _only(rows, keep)


def _key(rows: Rows, labels: tuple[Label, ...]) -> Any:
    parts = [
        pa.repeat(label, len(rows.lines)) if isinstance(label, str) else pc.ascii_trim_whitespace(rows.column(label))
        for label in labels
    ]
    return None if not parts else parts[0] if len(parts) == 1 else pc.binary_join_element_wise(*parts, KEY_JOINT)


def _unlabelled(reading: Reading, system: tuple[Integers, list[str]], keys: list[Any]) -> Any:
    """Rows with no system or no key, which belong nowhere."""
    flags = [system[0] == system[1].index("")] if isinstance(reading.system, int) and "" in system[1] else []
    for key, labels in zip(keys, (reading.pair, reading.cluster), strict=True):
        if key is not None and len(key) and pc.min(lengths := pc.binary_length(key)).as_py() < len(labels):
            flags.append(lengths.to_numpy() < len(labels))
    return np.logical_or.reduce(flags) if flags else None


def _cells(reading: Reading, rows: Rows, system: tuple[Integers, list[str]], tally: Tally) -> Integers:
    labels = [_encoded(rows, label) for label in reading.groups]
    codes, count = system[0], len(system[1])
    for more, names in labels:
        codes, combinations = pd.factorize(codes.astype(np.int64) * len(names) + more)
        count = len(combinations)
    if count > MOST_CELLS:
        raise too_many_groups()
    first = _first_rows(codes, count)
    groups = [[names[code] for code in more[first].tolist()] for more, names in labels]
    systems = [system[1][code] for code in system[0][first].tolist()]
    tally.cells = list(zip(zip(*groups, strict=True) if groups else [()] * count, systems, strict=True))
    # Narrow integers sort by radix.
    codes = codes.astype(np.min_scalar_type(count))
    tally.counts = (
        [int(np.count_nonzero(codes == code)) for code in range(count)] if count <= 4 else np.bincount(codes).tolist()
    )
    return codes


def _failed(reading: Reading, rows: Rows) -> Any:
    if not reading.markers:
        return None
    failed = np.zeros(len(rows.lines), bool)
    for marker in reading.markers:
        codes, names = _encoded(rows, marker.position)
        failed |= np.array(list(map(marker.has_failed, names)), bool)[codes]
    return failed


def _note_unlabelled(reading: Reading, rows: Rows, ledger: Ledger) -> None:
    """A row with no key is still its own system's loss."""
    own = Tally(reading.index, 0)
    codes = _cells(reading, rows, _encoded(rows, reading.system), own)
    for part in split_by(codes, np.arange(len(codes))):
        group, system = own.cells[codes[part[0]]]
        scope = Scope("missing", group, system) if system else Scope("missing")
        ledger.add(scope, places(reading.index, rows.lines[part]))


def _values(reading: Reading, rows: Rows, channel: int, codes: Integers, failed: Any, tally: Tally) -> Floats:
    located = reading.values[channel]
    drops_rows = failed is not None and reading.drops_failed[channel] and failed.any()
    parsed = numbers.Parsed(np.full(len(rows.lines), np.nan))
    if located:
        column = rows.column(located[0])
        if (unit := reading.unit_columns[channel]) is not None:
            is_number = pc.match_substring_regex(column, r"\d\s*$")
            column = pc.if_else(is_number, pc.binary_join_element_wise(column, rows.column(unit), " "), column)
        if drops_rows:
            # What a failed run wrote may be no number at all.
            column = pc.if_else(failed, "" if column.type == pa.string() else None, column)
        parsed = numbers.parse(column, rows.lines, located[1])
    values, is_missing = parsed.values, np.isnan(parsed.values)
    measure, system = reading.channels[channel].measure, reading.channels[channel].system

    def note(code: str, dropped: Any) -> None:
        for part in split_by(codes, np.flatnonzero(dropped)):
            group, own = tally.cells[codes[part[0]]]
            tally.ledger.add(Scope(code, group, system or own, measure), places(reading.index, rows.lines[part]))

    if drops_rows:
        note("failed_runs", failed)
        values, is_missing = np.where(failed, np.nan, values), is_missing & ~failed
    if not reading.is_sparse and is_missing.any():
        note("missing", is_missing)
    tally.is_binary.append(
        all(bool(((part == 0) | (part == 1) | (part != part)).all()) for part in (values[:64], values))
    )
    tally.decimals.append(parsed.decimal)
    return values
