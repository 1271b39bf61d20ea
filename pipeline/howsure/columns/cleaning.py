"""One block of rows, filtered, parsed and sorted into cells. A cell is one system in one group.

A table with a column for each system is unpivoted here, so later stages see one layout.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howsure.caveats import FailedRuns, LeftOut, Missing
from howsure.columns.counts import check_counts
from howsure.columns.ids import Sighted
from howsure.columns.layout import CompanionColumn, Label, Reading, TidyColumns, Values
from howsure.columns.ledger import Group, Ledger, Scope, places
from howsure.errors import Advice, Setting, quoted, refusal
from howsure.numerics.series import Floats, Integers
from howsure.read import numbers
from howsure.read.arrays import Flags, factorized, split_by, trimmed
from howsure.read.cells import plain_number
from howsure.read.table import Block, Rows

Cell = tuple[Group, str]
MOST_CELLS = 200_000
KEY_JOINT = "\x1f"
_MOST_LABELS_NOTED = 2000


@dataclass
class Tally:
    """What the coordinator needs to know of a block."""

    file: int
    size: int
    read: int = 0
    filtered: int = 0
    cells: list[Cell] = field(default_factory=list)
    counts: list[int] = field(default_factory=list)
    ledger: Ledger = field(default_factory=Ledger)
    #: By measure: the positions of missing values among the sorted rows, and whether all others are 0 or 1.
    missing: list[Integers] = field(default_factory=list)
    is_binary: list[bool] = field(default_factory=list)
    #: By column, the decimal mark that its values proved.
    decimals: dict[str, str] = field(default_factory=dict)
    #: The first line of each system's name, and of each value in each `where` column.
    systems: dict[str, int] = field(default_factory=dict)
    where: list[dict[str, int]] = field(default_factory=list)
    ids: Sighted | None = None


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
    #: By measure.
    values: list[Floats]
    origins: Origins | None = None
    pair: pa.Array | None = None
    cluster: pa.Array | None = None
    #: Tidy rows stay in file order, and have this in place of the three above.
    tidy: "TidyBlock | None" = None
    #: By the position of each measure that has a second column.
    companions: dict[int, Floats] = field(default_factory=dict)
    #: By measure, where its values count successes.
    trials: list[Floats] = field(default_factory=list)


def too_many_groups() -> Exception:
    keys = Advice(Setting(for_each=None), " and ", Setting(compare_by=None))
    remedy = Advice("Check that ", keys, " name columns of labels, not of measurements or ids.")
    return refusal(f"there are over {MOST_CELLS:,} combinations of group and system.", remedy)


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


class _Labelled(NamedTuple):
    rows: Rows
    system: Labels
    pair: pa.Array | None
    cluster: pa.Array | None


def clean(reading: Reading, block: Block) -> Cleaned:
    rows = block.rows(reading.request)
    tally = Tally(reading.index, block.size, read=len(rows.lines))
    for cause, lines in rows.skipped.items():
        tally.ledger.add(Scope(cause), places(reading.index, np.array(lines, dtype=np.int64)))
    return clean_rows(reading, rows, tally)


def clean_rows(reading: Reading, rows: Rows, tally: Tally) -> Cleaned:
    rows = selected(reading, rows, tally)
    return _in_file_order(reading, reading.tidy, rows, tally) if reading.tidy else _by_cell(reading, rows, tally)


def _in_file_order(reading: Reading, tidy: TidyColumns, rows: Rows, tally: Tally) -> Cleaned:
    labels = [encoded(rows, label) for label in tidy.labels]
    further = [_parsed(rows, column, tally) for column in tidy.numbers]
    if (is_blank := _lacks_any(tidy, labels, further)).any():
        _leave_out_unlabelled(reading, rows.only(is_blank), tally)
        return _in_file_order(reading, tidy, rows.only(~is_blank), tally)
    codes, tally.cells, tally.counts = _cells(reading, rows, encoded(rows, ""))
    parser = _Parser(reading, rows, codes, tally)
    values = [parser.values(measure, column, tally.cells) for measure, (column,) in enumerate(reading.values)]
    tally.is_binary = list(map(_is_binary, values))
    return Cleaned(tally, values, tidy=TidyBlock(codes, labels, further, places(reading.index, rows.lines)))


def _lacks_any(tidy: TidyColumns, labels: list[Labels], further: list[Floats]) -> Flags:
    """Rows with an empty cell where a label or a further number should be."""
    is_blank = np.zeros(len(labels[0].codes), bool)
    for label, (codes, names) in zip(tidy.labels, labels, strict=True):
        if isinstance(label, int) and "" in names:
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
    parser, values = _Parser(reading, rows, codes, tally), []
    for measure, columns in enumerate(reading.values):
        parts = [parser.values(measure, column, own)[order] for column, own in zip(columns, copies, strict=True)]
        values.append(np.concatenate(parts) if len(parts) > 1 else parts[0])
        tally.missing.append(np.flatnonzero(np.isnan(values[-1])))
        tally.is_binary.append(_is_binary(values[-1]))
    if (ids := _key(rows, reading.ids)) is not None:
        tally.ids = Sighted.of(ids, codes, reading.share_of_ids)
    companions = {measure: own[order] for measure, own in parser.companions.items()}
    if not reading.is_keyed and not reading.notes_places:
        return Cleaned(tally, values, companions=companions)
    sources = np.arange(len(codes)) if isinstance(order, slice) else order
    origins = Origins(reading.index, rows.lines, np.tile(sources, len(copies)) if len(copies) > 1 else sources)
    pair, cluster = _sorted_keys(reading, pair, cluster, origins.sources)
    trials = [np.concatenate([part[order] for part in parts]) for parts in parser.trials.values()]
    return Cleaned(tally, values, origins, pair, cluster, trials=trials, companions=companions)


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


def encoded(rows: Rows, label: Label) -> Labels:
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
    flags = [codes == names.index("")] if isinstance(reading.system, int) and "" in names else []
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


class _Parser:
    """Turns a block's columns into numbers, and notes each value that is failed or missing."""

    def __init__(self, reading: Reading, rows: Rows, codes: Integers, tally: Tally) -> None:
        self._reading, self._rows, self._codes, self._tally = reading, rows, codes, tally
        #: By measure, then as its columns come.
        self.trials: dict[int, list[Floats]] = {}
        self.companions: dict[int, Floats] = {}
        self._marks = {marker: encoded(rows, marker.position) for marker in reading.markers}

    def _failed_in(self, column: Values) -> Flags | None:
        """None if no row is left out as failed."""
        if not column.drops_failed:
            return None
        failed = np.zeros(len(self._codes), bool)
        for marker, marks in self._marks.items():
            failed |= marks.rows_where(partial(marker.spoils, column.name))
        return failed if failed.any() else None

    def values(self, measure: int, column: Values, cells: list[Cell]) -> Floats:
        failed = self._failed_in(column)
        values = _parsed(self._rows, column, self._tally, failed)
        if self._reading.trials:
            values = self._out_of(values, measure, column)
        for companion in self._reading.companions:
            if companion.measure == measure:
                self.companions[measure] = own = _parsed_companion(self._rows, companion, values, self._tally, failed)
                values = np.where(np.isnan(own), np.nan, values)
        is_missing = np.isnan(values)
        if (is_other := _is_of_another_kind(self._rows, column)) is not None:
            is_missing &= ~is_other
            failed = None if failed is None else failed & ~is_other
        if failed is not None:
            self._note(FailedRuns, failed, measure, cells)
            values, is_missing = np.where(failed, np.nan, values), is_missing & ~failed
        if (self._reading.expects_every_value or not self._reading.is_sparse) and is_missing.any():
            self._note(Missing, is_missing, measure, cells)
        return values

    def _out_of(self, successes: Floats, measure: int, column: Values) -> Floats:
        """Notes the trials. A row that lacks them is missing."""
        of_trials = self._reading.trials[measure][self._reading.values[measure].index(column)]
        assert column.style and of_trials.style
        trials = _parsed(self._rows, of_trials, self._tally)
        check_counts(successes, trials, self._rows.lines, column.style, of_trials.style)
        self.trials.setdefault(measure, []).append(trials)
        return np.where(np.isnan(trials), np.nan, successes)

    def _note(self, cause: type[LeftOut], dropped: Flags, measure: int, cells: list[Cell]) -> None:
        for part in split_by(self._codes, np.flatnonzero(dropped)):
            group, system = cells[self._codes[part[0]]]
            self._tally.ledger.add(
                Scope(cause, group, system, measure), places(self._reading.index, self._rows.lines[part])
            )


def _parsed_companion(
    rows: Rows, column: CompanionColumn, values: Floats, tally: Tally, failed: Flags | None
) -> Floats:
    assert column.values.style
    own, name, file = _parsed(rows, column.values, tally, failed), quoted(column.values.name), column.values.style.file
    if not column.skips_blanks and (is_blank := np.isnan(own) & ~np.isnan(values)).any():
        zero, skip = Setting(missing="zero"), Setting(missing="skip")
        remedy = Advice("Fill it in, count blanks as 0 with ", zero, ", or leave such rows out with ", skip, ".")
        if not column.is_denominator:
            remedy = Advice("Fill every blank in it with one constant, such as 0 or its mean. Keep those rows.")
        raise refusal(f"{name} is blank in a row that has a value.", remedy, file, int(rows.lines[is_blank.argmax()]))
    if column.is_denominator and (is_negative := own < 0).any():
        remedy = Advice("Check that ", Setting(per=None), " names a count or an amount.")
        raise refusal(f"the denominator {name} is negative.", remedy, file, int(rows.lines[is_negative.argmax()]))
    return own


def _parsed(rows: Rows, column: Values, tally: Tally, failed: Flags | None = None) -> Floats:
    if column.position is None or column.style is None:
        return np.full(len(rows.lines), np.nan)
    text = rows.column(column.position)
    if failed is not None:
        # What a failed run wrote may be no number at all.
        text = pc.if_else(failed, "" if text.type == pa.string() else None, text)
    parsed = numbers.parse(text, rows.lines, column.style)
    if parsed.decimal:
        tally.decimals[column.name] = parsed.decimal
    return _converted(parsed.values, rows, column) if column.unit_column else parsed.values


def _converted(values: Floats, rows: Rows, column: Values) -> Floats:
    assert column.unit_column and column.style
    position, factors, others = column.unit_column
    written = encoded(rows, position)
    lacks_unit = written.rows_where(lambda unit: unit not in factors and unit not in others) & (np.abs(values) > 0)
    if lacks_unit.any():
        cause = f"this value of {quoted(column.name)} has no unit, and the others have several."
        raise refusal(cause, "Give it one.", column.style.file, int(rows.lines[lacks_unit.argmax()]))
    scales = [np.nan if unit in others else factors.get(unit, 1.0) for unit in written.names]
    return np.asarray(values * np.array(scales)[written.codes])


def _is_of_another_kind(rows: Rows, column: Values) -> Flags | None:
    if not column.unit_column or not column.unit_column.others:
        return None
    return encoded(rows, column.unit_column.position).rows_where(column.unit_column.others.__contains__)
