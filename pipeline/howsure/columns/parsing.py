"""A block's text to each measure's named columns of numbers. Each value that is failed or missing is noted."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howsure.caveats import FailedRuns, LeftOut, Missing
from howsure.columns import checks, timeouts
from howsure.columns.blocks import Cell, Tally, encoded
from howsure.columns.counts import PERIOD
from howsure.columns.layout import Label, Reading, Values
from howsure.columns.ledger import Scope, places
from howsure.columns.predictions import LabelsSeen
from howsure.errors import quoted, refusal
from howsure.numerics.samples import VALUE, Columns
from howsure.numerics.series import Floats, Integers
from howsure.read import numbers
from howsure.read.arrays import Flags, hashed, split_by
from howsure.read.plus_minus import half_of
from howsure.read.table import Rows
from howsure.spec.keys import Measure


class Parser:
    def __init__(self, reading: Reading, rows: Rows, codes: Integers, tally: Tally) -> None:
        """`codes` gives each row's cell."""
        self._reading, self._rows, self._codes, self._tally = reading, rows, codes, tally
        self._marks = {marker: encoded(rows, marker.position) for marker in reading.markers}

    def columns(self, position: int, system: int, cells: list[Cell]) -> Columns:
        """Of the measure at this position. `system` is 0 unless each system has columns of its own."""
        measure, sets = self._reading.measures[position]
        sources = sets[system]
        failed = self._failed_in(sources[VALUE])
        if measure.timeout:
            columns, failed = {VALUE: self._penalised(measure, sources[VALUE], failed)}, None
        else:
            columns = {name: parsed(self._rows, source, self._tally, failed) for name, source in sources.items()}
        if measure.has_summaries:
            columns |= _as_sd_and_n(measure, columns)
        checks.check(measure, columns, sources, self._rows.lines)
        if measure.truth and measure.success is not None and measure.likely_statistic.reads_outcomes:
            self._note_labels(position, sources, cells)
        if self._reading.period is not None:
            columns[PERIOD] = _as_numbers(self._rows, self._reading.period)

        is_missing = np.isnan(columns[VALUE])
        for name in columns.keys() - {VALUE}:
            is_missing |= np.isnan(columns[name])
        if failed is not None or len(columns) > 1:
            is_unusable = is_missing if failed is None else is_missing | failed
            columns[VALUE] = np.where(is_unusable, np.nan, columns[VALUE])
        self._note_losses(position, sources[VALUE], cells, is_missing, failed)
        return measure.likely_statistic.derived(columns)

    def _penalised(self, measure: Measure, column: Values, failed: Flags | None) -> Floats:
        if column.position is None:
            return parsed(self._rows, column, self._tally)
        is_unfinished = timeouts.marked_unfinished(self._rows.column(column.position))
        if failed is not None:
            is_unfinished = is_unfinished | failed
        times = parsed(self._rows, column, self._tally, is_unfinished)
        if column.blank_is_unfinished:
            is_unfinished = is_unfinished | np.isnan(times)
        return timeouts.penalised(measure, times, is_unfinished)

    def _note_labels(self, measure: int, sources: Mapping[str, Values], cells: list[Cell]) -> None:
        predicted, true = (encoded(self._rows, sources[name].position or 0) for name in (VALUE, "truth"))
        seen = self._tally.labels.setdefault(measure, LabelsSeen())
        seen.true.update(true.names)
        systems = {system: at for at, system in enumerate(dict.fromkeys(system for _, system in cells))}
        system_of = np.array([systems[system] for _, system in cells], np.int64)[self._codes]
        seen.count(list(systems), system_of, predicted.names, predicted.codes)

    def _failed_in(self, column: Values) -> Flags | None:
        """None if no row is left out as failed."""
        if not column.drops_failed:
            return None
        failed = np.zeros(len(self._codes), bool)
        for marker, marks in self._marks.items():
            failed |= marks.rows_where(partial(marker.spoils, column.name))
        return failed if failed.any() else None

    def _note_losses(
        self, measure: int, column: Values, cells: list[Cell], is_missing: Flags, failed: Flags | None
    ) -> None:
        if (is_other := _is_of_another_kind(self._rows, column)) is not None:
            is_missing = is_missing & ~is_other
            failed = None if failed is None else failed & ~is_other
        if failed is not None:
            self._note(FailedRuns, failed, measure, cells)
            is_missing = is_missing & ~failed
        if (self._reading.expects_every_value or not self._reading.is_sparse) and is_missing.any():
            self._note(Missing, is_missing, measure, cells)

    def _note(self, cause: type[LeftOut], dropped: Flags, measure: int, cells: list[Cell]) -> None:
        for part in split_by(self._codes, np.flatnonzero(dropped)):
            group, system = cells[self._codes[part[0]]]
            lines = places(self._reading.index, self._rows.lines[part])
            self._tally.ledger.add(Scope(cause, group, system, measure), lines)


def _as_sd_and_n(measure: Measure, columns: Columns) -> Columns:
    """However the spec gives them. One run has no spread, whatever its cell says."""
    n = np.full(len(columns[VALUE]), float(measure.stated_n)) if measure.stated_n else columns["n"]
    sd = columns["sd"] * np.sqrt(np.abs(n)) if measure.plus_minus == "se" else columns["sd"]
    return {"n": n, "sd": np.where(n == 1, 0.0, sd)}


def _as_numbers(rows: Rows, label: Label) -> Floats:
    """Equal labels get equal numbers in every block and file, and a blank gets NaN."""
    codes, names = encoded(rows, label)
    # A float holds 53 bits of the hash's 64.
    hashes = hashed(pa.array(names, pa.string())) >> np.uint64(11)
    return np.where([name != "" for name in names], hashes, np.nan)[codes]


def parsed(rows: Rows, column: Values, tally: Tally, failed: Flags | None = None) -> Floats:
    if column.position is None or column.style is None:
        return np.full(len(rows.lines), np.nan)
    text = rows.column(column.position)
    if column.half:
        text = half_of(text, column.half)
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
