"""One process's results file, as one value for each benchmark and measure."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from howsure.bind import Needs, failures, names, unit_columns
from howsure.errors import refusal
from howsure.read import Table, columns, open_table, source_of
from howsure.read.cells import mostly_values
from howsure.read.columns import direction_of_unit
from howsure.read.table import folded
from howsure.read.tools.recorded_suite import Suite
from howsure.read.tools.recorder import PASSED
from howsure.reduce import Case, collect
from howsure.spec.models import UNNAMED, Measure, Spec
from howsure.spec.run import BLOCK, SYSTEM
from howsure.spec.study import Study

#: A benchmark's labels that are not empty, each after its column.
Benchmark = tuple[tuple[str, str], ...]

_MEANS = Needs(has_systems=False, is_paired=False, cases=lambda names: [(names[0],)], keeps_rows=lambda _: False)
_MOMENT = re.compile(r"(time)?stamp|date|datetime")


@dataclass
class Result:
    #: The mean of its rows, by column.
    values: dict[str, float] = field(default_factory=dict)
    passed: bool = True


def read_results(path: Path, spec: Spec, suite: Suite) -> dict[Benchmark, Result]:
    """Adds any new columns to `suite`. Values come in the units that it has already."""
    table = open_table(source_of(path.name, path.parent, UNNAMED), spec.read, ())
    found = _of_tool(table) if table.convention else _of_plain_table(table, spec)
    if suite.tool not in ("", found.tool):
        raise refusal(f"they are {found.tool}, where earlier ones were {suite.tool}.", "Use one format throughout.")
    column_of = {name: _column(name, suite) for name in (*found.labels, *found.measures)}
    wanted = [_as_read(one, suite.measures.get(column_of[name])) for name, one in found.measures.items()]
    keys = {"measure": wanted, "for_each": tuple(found.labels), "cluster_by": (), "sampled": "runs"}
    reading = Spec(design="single", data={UNNAMED: (path.name,)}, read=spec.read, failed=spec.failed)
    measured = collect(Study(reading, path.parent).changed(**keys), _MEANS)
    for (name, declared), read in zip(found.measures.items(), measured.study.spec.measure, strict=True):
        suite.measures.setdefault(column_of[name], _as_recorded(declared, column_of[name], read.unit))
    suite.tool = found.tool
    for known, new in (
        (suite.labels, found.labels),
        (suite.incidental, found.incidental),
        (suite.defaults, found.defaults),
    ):
        known += [column_of[name] for name in new if column_of.get(name) not in (None, *known)]
    return _by_benchmark(measured.cases, list(found.measures), column_of, spec.failed is not None)


def _by_benchmark(
    cases: list[Case], measures: list[str], column_of: Mapping[str, str], accepts_failures: bool
) -> dict[Benchmark, Result]:
    results: dict[Benchmark, Result] = {}
    for case in cases:
        benchmark = tuple(sorted((column_of[name], text) for name, text in case.group.items() if text))
        result, units = results.setdefault(benchmark, Result()), case.samples.systems[0].units
        if units.n:
            result.values[column_of[measures[case.measure]]] = float(units.mean)
        # The mean of the repeats that survived would flatter the benchmark.
        if case.lost[0].get("failed_runs") and not accepts_failures:
            result.passed = False
    for result in results.values():
        result.passed = result.passed and bool(result.values)
    return results


def _of_tool(table: Table) -> Suite:
    tool = table.convention
    assert tool
    usable = [one for one in tool.measures if one.column not in (*tool.unusable, tool.passed)]
    return Suite(
        tool=tool.tool,
        labels=[name for name in tool.identity if name not in tool.parts_of_name],
        incidental=list(tool.incidental),
        measures={one.column or "": one for one in usable},
        defaults=[one.column or "" for one in tool.measures[: tool.default_measures]],
    )


def _of_plain_table(table: Table, spec: Spec) -> Suite:
    """Unless the spec names them, the columns of words name the benchmark, and those of numbers are measures."""
    markers = {table.columns[marker.position] for marker in failures.markers_in(table)}
    labels = _headers(table, list(spec.for_each))
    stated = _headers(table, [one.column or one.label for one in spec.measure])
    measures = stated or [name for name in columns.numeric(table) if name not in (*labels, *markers)]
    if not measures:
        raise refusal("they hold no column of measurements.", "Write a header, and a row for each benchmark.")
    units = {unit_columns.position_of(table, name) for name in measures}
    labels = labels or [
        name
        for at, name in enumerate(table.columns)
        if at not in units and name not in (*measures, *markers) and _holds_names(table, at)
    ]
    described = {name: Measure(column=name, unit=_unit_beside(table, name)) for name in measures}
    return Suite(tool="a table", labels=labels, measures=described, defaults=measures)


def _headers(table: Table, wanted: list[str]) -> list[str]:
    positions = (columns.find(table, name) for name in wanted)
    return list(dict.fromkeys(table.columns[at] for at in positions if at is not None))


def _holds_names(table: Table, position: int) -> bool:
    is_moment = _MOMENT.fullmatch(folded(table.columns[position]))
    return not is_moment and not mostly_values(columns.head_cells(table, position))


def _unit_beside(table: Table, column: str) -> str | None:
    position = unit_columns.position_of(table, column)
    return None if position is None else next(filter(None, columns.head_cells(table, position)), None)


def _column(name: str, suite: Suite) -> str:
    """Apart from the columns that `run` writes itself."""
    is_taken = folded(name) in map(folded, (BLOCK, SYSTEM, PASSED, *suite.parameters))
    return f"results {name}" if is_taken else name.lstrip("'")


def _as_read(measure: Measure, earlier: Measure | None) -> Measure:
    unit = earlier.unit if earlier else measure.unit
    return Measure(column=measure.column, unit=unit, statistic="mean")


def _as_recorded(measure: Measure, column: str, unit: str | None) -> Measure:
    is_cost = direction_of_unit(unit) == names.likely_direction(column, unit) == "lower"
    better = measure.better or ("lower" if is_cost else None)
    return measure.model_copy(update={"column": column, "unit": unit, "better": better})
