"""The CSV in which `howsure run` keeps a suite. The record beside it says what the suite's own tool had said."""

import csv
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import Any, Self

import numpy as np

from howsure.errors import refusal
from howsure.files.locations import run_record_of
from howsure.files.urls import is_url
from howsure.numerics.series import Floats
from howsure.read.convention import Convention, FailureColumn, Identity
from howsure.read.formats.arrow_tables import arrow_table
from howsure.read.table import Source, Table, folded
from howsure.read.tools.recorder import PASSED
from howsure.spec.keys import Measure
from howsure.spec.run import BLOCK, SYSTEM

#: The key of a run record that holds a `Suite`.
RECORD_KEY = "suite"


@dataclass
class Suite:
    """The columns of a recorded suite."""

    tool: str = ""
    parameters: list[str] = field(default_factory=list)
    #: Together these name a benchmark.
    labels: list[str] = field(default_factory=list)
    #: Those of `labels` that may differ between systems without making it another benchmark.
    incidental: list[str] = field(default_factory=list)
    #: By column.
    measures: dict[str, Measure] = field(default_factory=dict)
    #: The measures that are analysed when the spec names none.
    defaults: list[str] = field(default_factory=list)
    #: What is recorded of each process's rows besides their mean, such as the median.
    statistics: list[str] = field(default_factory=list)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """Raises LookupError, TypeError or ValueError if it is damaged."""
        lists: dict[str, Any] = {
            key: list(map(str, stored[key])) for key in ("parameters", "labels", "incidental", "defaults")
        }
        measures = {str(one["column"]): Measure.model_validate(one) for one in stored["measures"]}
        statistics = list(map(str, stored.get("statistics", ())))
        return cls(tool=str(stored["tool"]), measures=measures, statistics=statistics, **lists)

    @property
    def further_columns(self) -> dict[str, str]:
        """By the column of each further statistic, that of the mean. A blank in it means that there was one row."""
        return {column_of(name, statistic): name for name in self.measures for statistic in self.statistics}

    def column_for(self, name: str) -> str:
        """Where a column of the suite's own results is recorded. It is renamed if `run` writes one of that name."""
        is_taken = folded(name) in map(folded, (BLOCK, SYSTEM, PASSED, *self.parameters))
        return f"results {name}" if is_taken else name.lstrip("'")

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"measures": [one.model_dump(exclude_none=True) for one in self.measures.values()]}


@dataclass(frozen=True)
class SuiteConvention(Convention):
    """Each row of a recorded suite sums up one process."""

    #: What is kept of a process's samples besides their mean, such as the median.
    statistics: tuple[str, ...] = ()


def column_of(measure: str, statistic: str) -> str:
    return f"{measure}: {statistic}"


def statistic_within(measure: Measure) -> str | None:
    """What stands for a process, where that is not its mean."""
    statistic = measure.likely_statistic
    if not statistic.is_by_order:
        return None
    return "median" if statistic.quantile in (None, 0.5) else statistic.name


def suite_of(source: Source) -> Suite | None:
    """None for any other file. A damaged record is reported by those that cannot do without it."""
    if is_url(source.location) or not source.location.casefold().endswith(".csv"):
        return None
    try:
        return Suite.from_json(json.loads(run_record_of(Path(source.location)).read_bytes())[RECORD_KEY])
    except (OSError, ValueError, LookupError, TypeError):
        return None


def read_csv(source: Source, suite: Suite) -> Table:
    try:
        cells = _cells_by_column(source)
        # A measure is recorded before its first row is, so a kill can leave it without a column.
        measures = [one for name, one in suite.measures.items() if name in cells]
        values = {name: _floats(cells[name]) for name in suite.measures if name in cells}
        for name, of_mean in suite.further_columns.items():
            if name in cells:
                values[name] = np.where(np.isnan(own := _floats(cells[name])), values[of_mean], own)
                measures.append(suite.measures[of_mean].model_copy(update={"column": name, "name": None}))
        labels = [name for name in suite.labels if name in cells and not _only_tells_systems(cells, suite, name)]
    except (OSError, ValueError, LookupError, csv.Error):
        remedy = "Restore it, or measure again with `howsure run --fresh`."
        raise refusal("this is not the table that `howsure run` wrote.", remedy, source.shown) from None
    convention = SuiteConvention(
        tool=suite.tool,
        measures=tuple(sorted(measures, key=lambda one: one.column not in suite.defaults)),
        default_count=sum(one.column in suite.defaults for one in measures),
        for_each=Identity((*labels, *suite.parameters)),
        compare_by=SYSTEM,
        failed=FailureColumn(PASSED),
        statistics=tuple(suite.statistics),
    )
    return arrow_table(source, {**cells, **values}, convention)


def _cells_by_column(source: Source) -> dict[str, list[str]]:
    """A short row ends in empty cells. A long one is a ValueError."""
    with open(source.location, encoding="utf-8-sig", newline="") as file:
        header, *rows = filter(None, csv.reader(file))
    columns = zip_longest(header, *rows, fillvalue="")
    return {name.removeprefix("'"): list(column[1:]) for name, column in zip(header, columns, strict=True)}


def _floats(cells: list[str]) -> Floats:
    return np.array([float(cell or "nan") for cell in cells])


def _only_tells_systems(cells: Mapping[str, list[str]], suite: Suite, label: str) -> bool:
    """As the command does, where hyperfine times one for each system."""
    if label not in suite.incidental:
        return False
    systems = list(zip(*(cells[name] for name in (SYSTEM, *suite.parameters)), strict=True))
    return 0 < len(set(systems)) == len(set(zip(systems, cells[label], strict=True)))
