"""One process's results file, summed up for each benchmark and measure."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from howsure.columns import Needs, failures, names, units_of_measure
from howsure.errors import Advice, Setting, quoted, refusal
from howsure.numerics.samples import Sample
from howsure.numerics.series import quantile_of_sorted
from howsure.read import Table, headers, open_table, source_of
from howsure.read.cells import mostly_values
from howsure.read.convention import Convention
from howsure.read.headers import direction_of_unit
from howsure.read.table import folded
from howsure.read.tools.recorded_suite import Suite, column_of, statistic_within
from howsure.read.tools.recorder import PASSED
from howsure.runner.suites.plain_tables import settings_in
from howsure.spec import dimensions
from howsure.spec.keys import UNNAMED, Measure, Spec
from howsure.spec.run import BLOCK, SYSTEM
from howsure.spec.study import Study
from howsure.statistics import named
from howsure.units import Measurements, collect

#: A benchmark's labels that are not empty, each after its column.
Benchmark = tuple[tuple[str, str], ...]

_MOMENT = re.compile(r"(time)?stamp|date|datetime")


@dataclass
class BenchmarkResult:
    #: The mean of its rows and, where it has several, their other statistics; by column.
    values: dict[str, float] = field(default_factory=dict)
    passed: bool = True


def read_results(path: Path, spec: Spec, suite: Suite) -> dict[Benchmark, BenchmarkResult]:
    """Adds any new columns to `suite`. Values come in the units that it has already."""
    table = open_table(source_of(path.name, path.parent, UNNAMED), spec.read, ())
    found = _of_tool(table) if table.convention else _of_plain_table(table, spec, suite)
    if suite.tool not in ("", found.tool):
        raise refusal(f"they are {found.tool}, where earlier ones were {suite.tool}.", "Use one format throughout.")
    asked = list(filter(None, [*map(statistic_within, spec.measure), spec.run.per_process if spec.run else None]))
    tool = table.convention
    has_values = not (tool and (tool.summaries or tool.is_averaged))
    medians = _medians_of_summaries(tool, found, suite) if tool else {}
    possible = ["median", "min", *asked] if has_values else ["median"] * bool(medians)
    if impossible := [name for name in asked if name not in ("mean", *possible)]:
        cause = f"{found.tool} gave only summaries, which have no {impossible[0]}."
        raise refusal(cause, "Analyse the mean, or have the tool save every sample if it can.")
    if not suite.tool:
        suite.statistics = [name for name in dict.fromkeys(possible) if name != "mean"]
    measured = _collected(path, spec, found, keeps_rows=has_values)
    columns = [_declare(suite, found, measure) for measure in measured.study.spec.measure]
    suite.tool = found.tool
    for known, new in ((suite.labels, found.labels), (suite.incidental, found.incidental)):
        known += [_column(name, suite) for name in new if name in found.labels and _column(name, suite) not in known]
    results = _by_benchmark(measured, columns, suite, spec)
    for (benchmark, name), median in medians.items():
        if name in found.measures and benchmark in results:
            column = _column(name, suite)
            results[benchmark].values[column_of(column, "median")] = median * _factor(
                found.measures[name], suite.measures[column]
            )
    return results


def _medians_of_summaries(tool: Convention, found: Suite, suite: Suite) -> dict[tuple[Benchmark, str], float]:
    return {
        (_benchmark({name: one.labels.get(name, "") for name in found.labels}, suite), one.column): one.median
        for one in tool.summaries
        if one.median is not None
    }


def _benchmark(labels: Mapping[str, str], suite: Suite) -> Benchmark:
    return tuple(sorted((_column(name, suite), text) for name, text in labels.items() if text))


def _collected(path: Path, spec: Spec, found: Suite, keeps_rows: bool) -> Measurements:
    wanted = [Measure(column=name, statistic="mean") for name in found.measures]
    keys = {"measure": wanted, "for_each": tuple(found.labels), "cluster_by": (), "sampled": "runs"}
    reading = Spec(design="single", data={UNNAMED: (path.name,)}, read=spec.read, failed=spec.failed)
    needs = Needs(
        has_systems=False, is_paired=False, cases=lambda names: [(names[0],)], keeps_rows=lambda _: keeps_rows
    )
    return collect(Study(reading, path.parent).changed(**keys), needs)


def _declare(suite: Suite, found: Suite, read: Measure) -> str:
    """The column in which the measure is recorded. A table's is named after its kind, if its units are of several."""
    declared = found.measures[read.column or ""]
    column = _column(read.column or "" if read.name == declared.name else read.label, suite)
    is_cost = direction_of_unit(read.unit) == names.likely_direction(column, read.unit) == "lower"
    better = read.better or ("lower" if is_cost else None)
    suite.measures.setdefault(
        column, declared.model_copy(update={"column": column, "unit": read.unit, "better": better})
    )
    if read.column in found.defaults and column not in suite.defaults:
        suite.defaults.append(column)
    return column


def _by_benchmark(
    measured: Measurements, columns: list[str], suite: Suite, spec: Spec
) -> dict[Benchmark, BenchmarkResult]:
    results: dict[Benchmark, BenchmarkResult] = {}
    for case in measured.cases:
        benchmark = _benchmark(case.group, suite)
        result, sample, column = (
            results.setdefault(benchmark, BenchmarkResult()),
            case.samples.systems[0],
            columns[case.measure],
        )
        factor = _factor(measured.study.spec.measure[case.measure], suite.measures[column])
        if sample.units.n:
            result.values[column] = float(sample.units.mean) * factor
            further = _further_statistics(sample, suite.statistics, suite.measures[column])
            result.values |= {column_of(column, name): value * factor for name, value in further.items()}
        # The mean of the repeats that survived would flatter the benchmark.
        if case.lost[0].get("failed_runs") and spec.failed is None:
            result.passed = False
    for result in results.values():
        result.passed = result.passed and bool(result.values)
    return results


def _factor(read: Measure, recorded: Measure) -> float:
    factor = dimensions.conversion(read.unit or recorded.unit or "", recorded.unit or "")
    if factor is None:
        cause = f"{quoted(read.label)} is in {read.unit}, where earlier it was in {recorded.unit or 'no unit'}."
        raise refusal(cause, "Report it in one kind of unit throughout.")
    return float(factor)


def _further_statistics(sample: Sample, statistics: list[str], measure: Measure) -> dict[str, float]:
    shares = {name: named(name).quantile or 0.5 for name in statistics if name != "min"}
    for name, share in shares.items():
        if share != 0.5 and sample.rows < (needed := math.ceil(round(1 / min(share, 1 - share), 6))):
            cause = f"a {name} takes {needed} values of each benchmark in a process, and one has {sample.rows}."
            raise refusal(cause, "Have the suite report more, or report the percentile as a column and measure that.")
    if sample.rows < 2 or not sample.columns:
        return {}
    found = {name: float(quantile_of_sorted(sample.sorted_values, share)) for name, share in shares.items()}
    # The least time is the greatest speed.
    return found | {"min": float(sample.sorted_values[-1 if measure.better == "higher" else 0])}


def _of_tool(table: Table) -> Suite:
    tool = table.convention
    assert tool
    identity = tool.for_each
    return Suite(
        tool=tool.tool,
        labels=[name for name in identity.columns if name not in identity.parts_of_name],
        incidental=list(identity.incidental),
        measures={one.column or "": one for one in tool.usable_measures},
        defaults=[one.column or "" for one in tool.default_measures],
    )


def _of_plain_table(table: Table, spec: Spec, earlier: Suite) -> Suite:
    """Unless the spec names them, words and settings name the benchmark, and the other numbers are measures."""
    markers = {table.columns[marker.position] for marker in failures.markers_in(table)}
    labels = _headers(table, list(spec.for_each))
    stated = _headers(table, [one.column or one.name or "" for one in spec.measure if one.column or one.name])
    measures = stated or [name for name in headers.numeric(table) if name not in (*labels, *markers)]
    if not measures:
        raise refusal("they hold no column of measurements.", "Write a header, and a row for each benchmark.")
    if not labels:
        units_of = {
            name: table.columns[at]
            for name in table.columns
            if (at := units_of_measure.position_of(table, name)) is not None
        }
        others = [name for name in table.columns if name not in (*stated, *markers, *units_of.values())]
        labels = _naming_columns(table, others, measures, earlier)
        # The unit of a setting, as in 1 KB and 1 MB, is part of its name.
        in_use = {units_of.get(name) for name in measures if name not in labels}
        labels += [name for name in dict.fromkeys(units_of.values()) if name not in in_use]
    measures = [name for name in measures if name not in labels]
    return Suite(
        tool="a table", labels=labels, measures={name: Measure(column=name) for name in measures}, defaults=measures
    )


def _naming_columns(table: Table, free: list[str], measures: list[str], earlier: Suite) -> list[str]:
    known = [
        name
        for name in free
        if _column(name, earlier) in earlier.labels or (name not in measures and _holds_names(table, name))
    ]
    settings = settings_in(table, known, [name for name in free if name not in known], measures)
    if settings and earlier.tool:
        cause = f"{quoted(settings[0])} tells apart rows that have so far been averaged."
        remedy = Advice("List the columns that name a benchmark in ", Setting(for_each=None), ", with or without it.")
        raise refusal(cause, remedy)
    return [name for name in table.columns if name in (*known, *settings)]


def _headers(table: Table, wanted: list[str]) -> list[str]:
    positions = (headers.find(table, name) for name in wanted)
    return list(dict.fromkeys(table.columns[at] for at in positions if at is not None))


def _holds_names(table: Table, name: str) -> bool:
    is_moment = _MOMENT.fullmatch(folded(name))
    return not is_moment and not mostly_values(headers.head_cells(table, table.columns.index(name)))


def _column(name: str, suite: Suite) -> str:
    """Apart from the columns that `run` writes itself."""
    is_taken = folded(name) in map(folded, (BLOCK, SYSTEM, PASSED, *suite.parameters))
    return f"results {name}" if is_taken else name.lstrip("'")
