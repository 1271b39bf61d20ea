"""One block of rows, filtered, parsed and sorted into cells. A cell is one system in one group.

A table with a column for each system is unpivoted here, so later stages see one layout.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howsure.caveats import Missing
from howsure.columns.blocks import Cell, Cleaned, Labels, Origins, Tally, TidyBlock, encoded
from howsure.columns.ids import BlockIds
from howsure.columns.layout import Label, Reading, TidyColumns
from howsure.columns.ledger import LINE_BITS, Scope, places
from howsure.columns.parsing import Parser, parsed
from howsure.errors import Advice, Setting, refusal
from howsure.numerics.samples import VALUE
from howsure.numerics.series import Floats, Integers
from howsure.read.arrays import Flags, factorized, split_by, trimmed
from howsure.read.cells import plain_number
from howsure.read.table import Block, Rows

MOST_CELLS = 200_000
KEY_JOINT = "\x1f"
_MOST_LABELS_NOTED = 2000


def too_many_groups() -> Exception:
    keys = Advice(Setting(for_each=None), " and ", Setting(compare_by=None))
    remedy = Advice("Check that ", keys, " name columns of labels, not of measurements or ids.")
    return refusal(f"there are over {MOST_CELLS:,} combinations of group and system.", remedy)


class _Labelled(NamedTuple):
    rows: Rows
    system: Labels
    pair: pa.Array | None
    cluster: pa.Array | None


def clean(reading: Reading, block: Block) -> Cleaned:
    rows = block.rows(reading.request)
    tally = Tally(reading.index, block.size, read=len(rows.lines))
    note_skipped(reading, rows, tally)
    return clean_rows(reading, rows, tally)


def note_skipped(reading: Reading, rows: Rows, tally: Tally) -> None:
    for cause, lines in rows.skipped.items():
        tally.ledger.add(Scope(cause), places(reading.index, np.array(lines, dtype=np.int64)))


def clean_rows(reading: Reading, rows: Rows, tally: Tally) -> Cleaned:
    rows = selected(reading, rows, tally)
    return _in_file_order(reading, reading.tidy, rows, tally) if reading.tidy else _by_cell(reading, rows, tally)


def _in_file_order(reading: Reading, tidy: TidyColumns, rows: Rows, tally: Tally) -> Cleaned:
    labels = [encoded(rows, label) for label in tidy.labels]
    further = [parsed(rows, column, tally) for column in tidy.numbers]
    if (is_blank := _lacks_any(tidy, labels, further)).any():
        _leave_out_unlabelled(reading, rows.only(is_blank), tally)
        return _in_file_order(reading, tidy, rows.only(~is_blank), tally)
    codes, tally.cells, tally.counts = _cells(reading, rows, encoded(rows, ""))
    parser, systems = Parser(reading, rows, codes, tally), range(len(reading.side_by_side) or 1)
    parts = [[parser.columns(measure, at, tally.cells) for at in systems] for measure in range(len(reading.measures))]
    measured = [{name: _by_turns([part[name] for part in own]) for name in own[0]} for own in parts]
    tally.is_binary = [_is_binary(columns[VALUE]) for columns in measured]
    block = TidyBlock(codes, labels, further, places(reading.index, rows.lines))
    return Cleaned(tally, measured, tidy=_unpivoted(block, reading.side_by_side) if reading.side_by_side else block)


def _by_turns(parts: list[Floats]) -> Floats:
    return np.column_stack(parts).ravel() if len(parts) > 1 else parts[0]


def _unpivoted(block: TidyBlock, systems: Sequence[str]) -> TidyBlock:
    """Each line becomes a row for each system that has a column."""
    count = len(systems)
    system = Labels(np.tile(np.arange(count), len(block.cells)), list(systems))
    others = [Labels(codes.repeat(count), names) for codes, names in block.labels[1:]]
    further = [column.repeat(count) for column in block.numbers]
    return TidyBlock(block.cells.repeat(count), [system, *others], further, block.places.repeat(count))


def _lacks_any(tidy: TidyColumns, labels: list[Labels], further: list[Floats]) -> Flags:
    """Rows with an empty cell where a label or a further number should be."""
    is_blank = np.zeros(len(labels[0].codes), bool)
    for label, (codes, names) in zip(tidy.labels, labels, strict=True):
        if not isinstance(label, str) and "" in names:
            is_blank |= codes == names.index("")
    for column in further:
        is_blank |= np.isnan(column)
    return is_blank


def _by_cell(reading: Reading, rows: Rows, tally: Tally) -> Cleaned:
    rows, system, pair, cluster = _labelled_only(reading, rows, tally)
    codes, cells, counts = _cells(reading, rows, system)
    order = np.argsort(codes, kind="stable") if len(cells) > 1 else slice(None)
    # Each system that has its own column gets its own copy of the cells, with the rows in the same order.
    copies = [[(group, name) for group, _ in cells] for name in reading.side_by_side] or [cells]
    tally.cells, tally.counts = list(chain(*copies)), counts * len(copies)
    parser, measured = Parser(reading, rows, codes, tally), []
    for measure in range(len(reading.measures)):
        parts = [parser.columns(measure, at, own) for at, own in enumerate(copies)]
        columns = {name: _end_to_end([part[name][order] for part in parts]) for name in parts[0]}
        measured.append(columns)
        tally.column_names.append(tuple(columns))
        tally.missing.append(np.flatnonzero(np.isnan(columns[VALUE])))
        tally.is_binary.append(_is_binary(columns[VALUE]))
    if tally.later_files and any(map(len, tally.missing)):
        tally.files_of_rows = np.tile(places(reading.index, rows.lines[order]) >> LINE_BITS, len(copies))
    if (ids := _key(rows, reading.ids)) is not None:
        tally.ids = BlockIds.of(ids, codes, reading.share_of_ids)
    if not reading.is_keyed and not reading.notes_places:
        return Cleaned(tally, measured)
    sources = np.arange(len(codes)) if isinstance(order, slice) else order
    origins = Origins(reading.index, rows.lines, np.tile(sources, len(copies)) if len(copies) > 1 else sources)
    pair, cluster = _sorted_keys(reading, pair, cluster, origins.sources)
    return Cleaned(tally, measured, origins, pair, cluster)


def _end_to_end(parts: list[Floats]) -> Floats:
    return np.concatenate(parts) if len(parts) > 1 else parts[0]


def _sorted_keys(
    reading: Reading, pair: pa.Array | None, cluster: pa.Array | None, sources: Integers
) -> list[pa.Array | None]:
    if reading.cluster_prefix and cluster is not None:
        cluster = pc.binary_join_element_wise(reading.cluster_prefix, cluster, "")
    return [None if key is None else key.take(sources) for key in (pair, cluster)]


def _is_binary(values: Floats) -> bool:
    # The first few usually settle it.
    return all(((part == 0) | (part == 1) | np.isnan(part)).all() for part in (values[:64], values))


def _labelled_only(reading: Reading, rows: Rows, tally: Tally) -> _Labelled:
    """The rows of the wanted systems, less those with no system or no key."""
    system = encoded(rows, reading.system)
    tally.systems = _first_lines(system, rows.lines)
    if reading.systems and (others := set(system.names) - reading.systems - {""}):
        is_other = system.rows_where(others.__contains__)
        tally.filtered += int(is_other.sum())
        rows = rows.only(~is_other)
        system = encoded(rows, reading.system)
    labelled = _Labelled(rows, system, _key(rows, reading.pair), _key(rows, reading.cluster))
    if (unlabelled := _unlabelled(reading, labelled)) is None:
        return labelled
    _leave_out_unlabelled(reading, rows.only(unlabelled), tally)
    rows = rows.only(~unlabelled)
    return _Labelled(rows, encoded(rows, reading.system), _key(rows, reading.pair), _key(rows, reading.cluster))


def _first_rows(codes: Integers, count: int) -> Integers:
    """Where each code first appears, given that they first appear in order."""
    if count <= 4:
        return np.array([np.argmax(codes == code) for code in range(count)], dtype=np.intp)
    return np.searchsorted(np.maximum.accumulate(codes), np.arange(count))


def _first_lines(labels: Labels, lines: Integers) -> dict[str, int]:
    return dict(zip(labels.names, lines[_first_rows(labels.codes, len(labels.names))].tolist(), strict=True))


def accepted_by_where(reading: Reading, rows: Rows, tally: Tally) -> Flags:
    keep = np.ones(len(rows.lines), bool)
    for label, accepted in reading.where:
        labels = encoded(rows, label)
        tally.where.append(_worth_noting(_first_lines(labels, rows.lines), accepted))
        keep &= labels.rows_where(accepted.__contains__)
    tally.filtered += len(keep) - int(np.count_nonzero(keep))
    return keep


def selected(reading: Reading, rows: Rows, tally: Tally) -> Rows:
    keep = accepted_by_where(reading, rows, tally)
    return rows if keep.all() else rows.only(keep)


def _worth_noting(seen: dict[str, int], accepted: tuple[str, ...]) -> dict[str, int]:
    """The first labels, to suggest from, and every one that an accepted value could mean."""
    folded, values = set(map(str.casefold, accepted)), set(map(plain_number, accepted)) - {None}
    return {
        name: line
        for at, (name, line) in enumerate(seen.items())
        if at < _MOST_LABELS_NOTED or name.casefold() in folded or (values and plain_number(name) in values)
    }


def _key(rows: Rows, labels: tuple[Label, ...]) -> pa.Array | None:
    parts = [
        pa.repeat(label, len(rows.lines)) if isinstance(label, str) else trimmed(rows.column(label)) for label in labels
    ]
    return pc.binary_join_element_wise(*parts, KEY_JOINT) if len(parts) > 1 else next(iter(parts), None)


def _unlabelled(reading: Reading, labelled: _Labelled) -> Flags | None:
    """Rows with no system or no key, which belong nowhere."""
    codes, names = labelled.system
    flags = [codes == names.index("")] if not isinstance(reading.system, str) and "" in names else []
    for key, labels in ((labelled.pair, reading.pair), (labelled.cluster, reading.cluster)):
        if key is not None and len(key) and pc.min(lengths := pc.binary_length(key)).as_py() < len(labels):
            flags.append(lengths.to_numpy() < len(labels))
    return np.logical_or.reduce(flags) if flags else None


def _cells(reading: Reading, rows: Rows, system: Labels) -> tuple[Integers, list[Cell], list[int]]:
    """Each row's cell as a code, the cells, and the rows in each."""
    labels = [encoded(rows, label) for label in reading.groups]
    codes, count = system.codes, len(system.names)
    for more, names in labels:
        codes, combinations = factorized(codes.astype(np.int64) * len(names) + more)
        count = len(combinations)
    if count > MOST_CELLS:
        raise too_many_groups()
    first = _first_rows(codes, count)
    texts = [[names[code] for code in own[first].tolist()] for own, names in (*labels, system)]
    cells = [(cell[:-1], cell[-1]) for cell in zip(*texts, strict=True)]
    # Narrow integers sort by radix.
    codes = codes.astype(np.min_scalar_type(count))
    if count <= 4:
        return codes, cells, [int(np.count_nonzero(codes == code)) for code in range(count)]
    return codes, cells, np.bincount(codes).tolist()


def _leave_out_unlabelled(reading: Reading, rows: Rows, tally: Tally) -> None:
    """A row with no key is still its own system's loss. In a tool's file it is only another kind of benchmark."""
    if reading.is_sparse:
        tally.filtered += len(rows.lines)
        return
    codes, cells, _ = _cells(reading, rows, encoded(rows, reading.system))
    for part in split_by(codes, np.arange(len(codes))):
        group, system = cells[codes[part[0]]]
        scope = Scope(Missing, group, system) if system or reading.tidy else Scope(Missing)
        tally.ledger.add(scope, places(reading.index, rows.lines[part]))
