"""Collects what a reader finds in a tool's file into a table."""

import csv
import io
import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from howsure.caveats import OneProcess
from howsure.errors import quoted, refusal
from howsure.numerics.series import Floats, Moments
from howsure.read.convention import Convention, FailureColumn, Identity, Note, ToolSummary
from howsure.read.formats.arrow_tables import Frame, arrow_table
from howsure.read.formats.stored_cells import as_text
from howsure.read.table import MOST_COLUMNS, Source, Table
from howsure.results import Direction
from howsure.spec import dimensions
from howsure.spec.keys import Measure

LARGEST_TEXT = 128 << 20
PASSED, _EXIT_CODE = "passed", "exit code"
_NUMBERS = {int, float}
_MOST_CELLS = 50_000_000
#: By column, one text for all the rows or one for each.
Labels = Mapping[str, str | list[str]]


class Recorder:
    """Builds the table and the `Convention` of a file that is read whole.

    A reader calls `declare` for each measure, then `add` or `add_rows` for each benchmark's samples, or `summarise` if
    the tool kept none. `table` ends the job.
    """

    def __init__(self, source: Source, tool: str) -> None:
        self.source, self.tool = source, tool
        self.measures: dict[str, Measure] = {}
        #: Label columns, as first seen.
        self.labels: dict[str, None] = {}
        self.notes: list[Note] = []
        #: Some benchmark ran in several processes.
        self._has_processes = False
        #: The labels of each stretch of rows, and how many rows it has.
        self._stretches: list[Labels] = []
        self._counts: list[int] = []
        #: By measure: the rows that have a value, and those values.
        self._values: defaultdict[str, tuple[array[int], array[float]]] = defaultdict(lambda: (array("q"), array("d")))
        self._passed: list[bool] = []
        self._summaries: list[ToolSummary] = []

    def declare(self, column: str, unit: str | None, better: Direction | None, exact: bool = False) -> float:
        """Adds a measure, if it is new. Returns the factor from `unit` to the one that it was first declared in."""
        if column not in self.measures:
            self.measures[column] = Measure(column=column, unit=unit, better=better, exact=exact or None)
        first = self.measures[column].unit
        if unit == first:
            return 1.0
        factor = dimensions.conversion(unit or "", first or "")
        if factor is None:
            cause = f"{quoted(column)} is in {first} for one benchmark and in {unit} for another."
            raise refusal(cause, "Save them to separate files.", self.source.shown)
        return float(factor)

    def add(self, labels: Mapping[str, str], values: Mapping[str, float], passed: bool = True) -> None:
        """One row, with a value for each of some measures."""
        for column, value in values.items():
            rows, kept = self._values[column]
            rows.append(len(self._passed))
            kept.append(value)
        self._label(labels, 1)
        self._passed.append(passed)

    def add_rows(self, labels: Labels, values: Mapping[str, list[float]], passed: Sequence[bool] | None = None) -> None:
        """A row for each value. Without `passed`, all did."""
        start = len(self._passed)
        if passed is None:
            first_column = next(iter(values.values()))
            passed = [True] * len(first_column)
        self._passed += passed
        if len(self._passed) == start:
            return
        count = len(self._passed) - start
        self._label(labels, count)
        for column, own in values.items():
            if len(own) != count:
                raise ValueError
            rows, kept = self._values[column]
            rows.extend(range(start, start + count))
            kept.fromlist(own)

    def _label(self, labels: Labels, count: int) -> None:
        if self._stretches and labels is self._stretches[-1]:
            self._counts[-1] += count
        else:
            self.labels.update(dict.fromkeys(labels))
            self._stretches.append(labels)
            self._counts.append(count)

    def ran_in(self, processes: int, labels: Mapping[str, str]) -> None:
        """Notes how many processes a benchmark ran in. With one, no interval can allow for that process's luck."""
        if processes == 1:
            self.notes.append(Note(labels, OneProcess))
        else:
            self._has_processes = True

    def summarise(
        self, labels: Mapping[str, str], column: str, n: int, mean: float, sd: float | None, median: float | None = None
    ) -> None:
        """`sd` is None where the tool gives none, and there is then no interval."""
        if n < 1 or not math.isfinite(mean) or (n > 1 and sd is not None and not 0 <= sd < 1e100):
            raise ValueError
        if median is not None and not math.isfinite(median):
            raise ValueError
        variance = math.nan if sd is None else sd * sd
        self.labels.update(dict.fromkeys(labels))
        sum_of_squares = variance * (n - 1) if n > 1 else 0.0
        self._summaries.append(ToolSummary(labels, column, Moments(n, mean, sum_of_squares), median))

    def factor_name(self, name: str, taken: tuple[str, ...]) -> str:
        """A parameter's column, kept apart from the reader's own."""
        return f"param {name}" if name.casefold() in (*taken, PASSED, _EXIT_CODE) else name

    def table(
        self,
        cluster_by: tuple[str, ...] = (),
        *,
        incidental: tuple[str, ...] = (),
        parts_of_name: tuple[str, ...] = (),
        unordered: tuple[str, ...] = (),
        exit_codes: Sequence[int] = (),
        kind: type[Convention] = Convention,
        **fields: Any,
    ) -> Table:
        """Every label that is not a cluster is part of a benchmark's `Identity`. `fields` go to the convention.

        `exit_codes`, one for each row, then say which rows failed. A study may accept more of them than 0.
        """
        if not self._passed and not self._summaries:
            remedy = "Check that the benchmarks built and ran, and that the filter matched some."
            raise refusal(f"this {self.tool} output holds no results.", remedy, self.source.shown)
        failed = FailureColumn(_EXIT_CODE, holds="exit code") if exit_codes else FailureColumn(PASSED)
        columns = [*self.labels, *self.measures, failed.name]
        if len(columns) > MOST_COLUMNS or len(columns) * len(self._passed) > _MOST_CELLS:
            raise refusal("the file has too many different metrics and parameters.", "Split it.", self.source.shown)
        ends = np.array(exit_codes) if exit_codes else np.array(self._passed, bool)
        cells = [*map(self._label_column, self.labels), *map(self._floats, self.measures), ends]
        is_one_process = not self._has_processes and any(note.caveat is OneProcess for note in self.notes)
        identity = tuple(name for name in self.labels if name not in cluster_by)
        found = kind(
            tool=self.tool,
            measures=tuple(self.measures.values()),
            for_each=Identity(identity, incidental=incidental, parts_of_name=parts_of_name, unordered=unordered),
            cluster_by=cluster_by,
            sampled="iterations" if is_one_process else None,
            failed=failed,
            summaries=tuple(self._summaries),
            notes=tuple(self.notes),
            **fields,
        )
        return arrow_table(self.source, Frame(columns, cells), found)

    def _label_column(self, name: str) -> pa.Array:
        texts: list[str] = []
        repeats: list[int] = []
        for labels, count in zip(self._stretches, self._counts, strict=True):
            own = labels.get(name, "")
            if isinstance(own, str):
                texts.append(own)
                repeats.append(count)
            else:
                texts += own
                repeats += [1] * count
        return as_text(texts).take(np.repeat(np.arange(len(texts)), repeats))

    def _floats(self, column: str) -> Floats:
        floats, (rows, values) = np.full(len(self._passed), np.nan), self._values[column]
        floats[np.asarray(rows)] = values
        return floats


def number(value: Any) -> float:
    if type(value) not in _NUMBERS:
        raise TypeError
    return float(value)


def numbers(values: Any) -> list[float]:
    if not set(map(type, values)) <= _NUMBERS:
        raise TypeError
    return list(map(float, values))


def cluster_of(process: int, processes: int, iterations: int) -> str | list[str]:
    """The cluster of a process's rows, which is its number. In a lone process each iteration is a cluster."""
    return f"{process}" if processes > 1 else [f"1.{iteration + 1}" for iteration in range(iterations)]


def numbered(name: str, seen: Counter[tuple[str, ...]], *within: str) -> str:
    """The name, with (2), (3) and so on when it comes again. So unlike benchmarks of one name are not pooled."""
    seen[name, *within] += 1
    count = seen[name, *within]
    return f"{name} ({count})" if count > 1 else name


def csv_records(text: str, separator: str) -> list[dict[str, str]]:
    try:
        header, *rows = (row for row in csv.reader(io.StringIO(text, newline=None), delimiter=separator) if any(row))
    except csv.Error:
        raise ValueError from None
    return [dict(zip(header, row, strict=True)) for row in rows]
