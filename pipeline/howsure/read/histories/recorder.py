"""Collects the runs of a history into one table, oldest first."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from howsure.errors import refusal
from howsure.numerics.series import Floats, Integers
from howsure.read.convention import Commit, Convention, FailureColumn, Identity, short_ids
from howsure.read.formats.arrow_tables import arrow_table
from howsure.read.formats.stored_cells import as_text
from howsure.read.headers import COMMIT, direction_of_unit
from howsure.read.table import Source, Table
from howsure.results import Direction
from howsure.spec import dimensions
from howsure.spec.keys import Measure

_FAILED = "failed"
#: Every run names the same series again, so a reader remembers up to this many.
MOST_REMEMBERED = 1 << 15
_MOST_CELLS = 100_000_000


class SeriesKey(NamedTuple):
    """One benchmark in one unit."""

    #: Its values of the recorder's `identity`.
    labels: tuple[str, ...]
    unit: str
    #: As the file declares it. Otherwise the unit tells.
    better: Direction | None = None


class _Run(NamedTuple):
    position: float
    commit: Commit
    series: Integers
    #: NaN for a benchmark that failed.
    values: Floats


def from_milliseconds(milliseconds: float) -> datetime:
    return datetime.fromtimestamp(milliseconds / 1000, UTC)


class HistoryRecorder:
    """A reader calls `add` for each run, in any order, and then `table`. `identity` has a benchmark's columns."""

    def __init__(self, source: Source, tool: str, identity: tuple[str, ...]) -> None:
        self._source, self._tool, self._identity = source, tool, identity
        self._series: dict[SeriesKey, int] = {}
        self._runs: list[_Run] = []

    def add(self, position: float, commit: Commit, results: Iterable[tuple[SeriesKey, float | None]]) -> None:
        """One run, which takes its place by `position`. None is the value of a benchmark that failed."""
        codes, values = [], []
        for series, value in results:
            codes.append(self._series.setdefault(series, len(self._series)))
            values.append(value)
        self._runs.append(_Run(position, commit, np.array(codes, np.int32), np.array(values, float)))

    def table(self, order: str, remark: str | None = None) -> Table:
        """`order` says in words what the runs' positions were."""
        if not self._series:
            remedy = "Check that the benchmarks ran, and that their results were saved here."
            raise refusal(f"this {self._tool} history holds no results.", remedy, self._source.shown)
        runs = sorted(self._runs, key=lambda run: run.position)
        series, values = np.concatenate([run.series for run in runs]), np.concatenate([run.values for run in runs])
        measures, by_measure = self._by_measure(series, values)
        columns = {**self._labels(runs, series), **by_measure}
        convention = Convention(
            tool=self._tool,
            measures=tuple(measures),
            default_count=len(measures),
            for_each=Identity(self._identity),
            failed=FailureColumn(_FAILED, holds="measure"),
            commit_order=order,
        )
        table = arrow_table(self._source, columns, convention)
        table.remark = remark
        return table

    def _labels(self, runs: Sequence[_Run], series: Integers) -> Mapping[str, pa.Array]:
        run_of_row = np.repeat(np.arange(len(runs)), [len(run.values) for run in runs])
        dates = [run.commit.date.astimezone(UTC).isoformat(timespec="seconds") for run in runs]
        labels = {COMMIT: _taken(short_ids([run.commit.id for run in runs]), run_of_row)}
        for at, name in enumerate(self._identity):
            labels[name] = _taken([one.labels[at] for one in self._series], series)
        return labels | {"date": _taken(dates, run_of_row)}

    def _by_measure(self, series: Integers, values: Floats) -> tuple[list[Measure], Mapping[str, pa.Array]]:
        """Units that convert share a measure. So a benchmark whose unit changes in kind is not compared across that."""
        measures: list[Measure] = []
        positions, factors = np.array([_place_among(measures, one) for one in self._series]).T
        if len(measures) * len(values) > _MOST_CELLS:
            raise refusal("the history has too many different units.", "Split it.", self._source.shown)
        own, converted = positions.astype(np.int32)[series], values * factors[series]
        columns = {one.label: np.where(own == at, converted, np.nan) for at, one in enumerate(measures)}
        failed = _taken([*columns, ""], np.where(np.isnan(values), own, len(measures)))
        return measures, {**columns, _FAILED: failed}


def _taken(texts: list[str], codes: Integers) -> pa.Array:
    return pa.DictionaryArray.from_arrays(codes.astype(np.int32, copy=False), as_text(texts))


def _place_among(measures: list[Measure], series: SeriesKey) -> tuple[int, float]:
    """The position of its measure, which is added if need be, and the factor to that measure's unit."""
    unit = re.sub(r"/iter$", "/op", dimensions.canonical(series.unit))
    better = series.better or direction_of_unit(unit) or ("lower" if unit.endswith("/op") else None)
    for at, measure in enumerate(measures):
        if measure.better == better and (factor := dimensions.conversion(unit, measure.unit or "")):
            return at, float(factor)
    kind, taken = _kind_of(unit, better), {measure.column for measure in measures}
    name = next(name for name in (kind, f"{kind} {unit}", f"{kind} {len(measures) + 1}") if name not in taken)
    measures.append(Measure(column=name, unit=unit or None, better=better))
    return len(measures) - 1, 1.0


def _kind_of(unit: str, better: Direction | None) -> str:
    if dimensions.is_time(unit):
        return "time"
    if direction_of_unit(unit) == "lower":
        return "size"
    # A rate that should be low, such as errors/min, is no throughput.
    if direction_of_unit(unit) == better == "higher":
        return "throughput"
    return f"value in {unit}" if unit else "value"
