"""Collects what a reader finds in a tool's file into a table."""

import csv
import io
import math
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from howsure.caveats import OneProcess
from howsure.errors import quoted, refusal
from howsure.read.formats.arrow_tables import arrow_table
from howsure.read.table import MOST_COLUMNS, Convention, Note, Source, Summary, Table
from howsure.results import Direction
from howsure.spec import units
from howsure.spec.models import Measure
from howsure.stats.series import Moments

LARGEST_TEXT = 128 << 20
PASSED = "passed"
_MOST_CELLS = 50_000_000


class Recorder:
    def __init__(self, source: Source, tool: str) -> None:
        self.source, self.tool = source, tool
        self.measures: dict[str, Measure] = {}
        #: Label columns, as first seen.
        self.labels: dict[str, None] = {}
        self.notes: list[Note] = []
        #: Some benchmark ran in several processes.
        self._has_processes = False
        self._rows: list[dict[str, Any]] = []
        self._summaries: list[Summary] = []

    def declare(self, column: str, unit: str | None, better: Direction | None, exact: bool = False) -> float:
        """The factor from `unit` to the one that the measure was first declared in."""
        if column not in self.measures:
            self.measures[column] = Measure(column=column, unit=unit, better=better, exact=exact or None)
        first = self.measures[column].unit
        if unit == first:
            return 1.0
        factor = units.conversion(unit or "", first or "")
        if factor is None:
            cause = f"{quoted(column)} is in {first} for one benchmark and in {unit} for another."
            raise refusal(cause, "Save them to separate files.", self.source.shown)
        return float(factor)

    def add(self, labels: Mapping[str, str], values: Mapping[str, float], passed: bool = True) -> None:
        self.labels.update(dict.fromkeys(labels))
        self._rows.append({**labels, **values, PASSED: passed})

    def ran_in(self, processes: int, labels: Mapping[str, str]) -> None:
        """How many processes a benchmark ran in."""
        if processes == 1:
            self.notes.append(Note(labels, OneProcess))
        else:
            self._has_processes = True

    def summarise(self, labels: Mapping[str, str], column: str, n: int, mean: float, sd: float | None) -> None:
        """`sd` is None where the tool gives none, and there is then no interval."""
        if n < 1 or not math.isfinite(mean) or (n > 1 and sd is not None and not 0 <= sd < 1e100):
            raise ValueError
        variance = math.nan if sd is None else sd * sd
        self.labels.update(dict.fromkeys(labels))
        self._summaries.append(Summary(labels, column, Moments(n, mean, variance * (n - 1) if n > 1 else 0.0)))

    def factor_name(self, name: str, taken: tuple[str, ...]) -> str:
        """A parameter's column, kept apart from the reader's own."""
        return f"param {name}" if name.casefold() in (*taken, PASSED) else name

    def table(self, cluster_by: tuple[str, ...] = (), **convention: Any) -> Table:
        if not self._rows and not self._summaries:
            remedy = "Check that the benchmarks built and ran, and that the filter matched some."
            raise refusal(f"this {self.tool} output holds no results.", remedy, self.source.shown)
        columns = [*self.labels, *self.measures, PASSED]
        if len(columns) > MOST_COLUMNS or len(columns) * len(self._rows) > _MOST_CELLS:
            raise refusal("the file has too many different metrics and parameters.", "Split it.", self.source.shown)
        frame = {name: [row.get(name) for row in self._rows] for name in columns}
        floats = {name: np.array(frame[name], float) for name in self.measures}
        is_one_process = not self._has_processes and any(note.caveat is OneProcess for note in self.notes)
        found = Convention(
            tool=self.tool,
            measures=tuple(self.measures.values()),
            identity=tuple(name for name in self.labels if name not in cluster_by),
            cluster_by=cluster_by,
            in_one_process="iterations" if is_one_process else None,
            passed=PASSED,
            summaries=tuple(self._summaries),
            notes=tuple(self.notes),
            **convention,
        )
        return arrow_table(self.source, frame | floats, found)


def number(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise TypeError
    return float(value)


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
