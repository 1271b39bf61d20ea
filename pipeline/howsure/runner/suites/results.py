"""One process's results file, summed up for each benchmark and measure."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from howsure.columns import Needs, names
from howsure.errors import quoted, refusal
from howsure.numerics.samples import Sample
from howsure.numerics.series import quantile_of_sorted
from howsure.read import Table, open_table, source_of
from howsure.read.convention import Convention
from howsure.read.headers import direction_of_unit
from howsure.read.tools.recorded_suite import Suite, column_of, statistic_within
from howsure.runner.suites.plain_tables import suite_of_plain_table
from howsure.spec import dimensions
from howsure.spec.keys import UNNAMED, Measure, Spec
from howsure.spec.study import Study
from howsure.statistics import named
from howsure.units import Measurements, collect

#: A benchmark's labels that are not empty, each after its column.
Benchmark = tuple[tuple[str, str], ...]


@dataclass
class BenchmarkResult:
    #: The mean of its rows and, where it has several, their other statistics; by column.
    values: dict[str, float] = field(default_factory=dict)
    passed: bool = True


def read_results(path: Path, spec: Spec, suite: Suite) -> dict[Benchmark, BenchmarkResult]:
    """What one process reported.

    `suite` has the columns that earlier processes reported, and gains any new ones. Values come in its units.
    """
    table = open_table(source_of(path.name, path.parent, UNNAMED), spec.read, ())
    tool = table.convention
    found = _of_tool(table) if tool else suite_of_plain_table(table, spec, suite)
    if suite.tool not in ("", found.tool):
        raise refusal(f"they are {found.tool}, where earlier ones were {suite.tool}.", "Use one format throughout.")
    has_values = not (tool and (tool.summaries or tool.is_averaged))
    medians = _medians_of_summaries(tool, found, suite) if tool else {}
    statistics = _statistics_to_record(spec, found.tool, has_values, has_medians=bool(medians))
    if not suite.tool:
        suite.statistics = statistics
    measured = _collected(path, spec, found, keeps_rows=has_values)
    columns = [_declare(suite, found, measure) for measure in measured.study.spec.measure]
    suite.tool = found.tool
    _add_labels(suite, found)
    results = _by_benchmark(measured, columns, suite, spec)
    for (benchmark, name), median in medians.items():
        if name in found.measures and benchmark in results:
            column = suite.column_for(name)
            factor = _factor(found.measures[name], suite.measures[column])
            results[benchmark].values[column_of(column, "median")] = median * factor
    return results


def _statistics_to_record(spec: Spec, tool: str, has_values: bool, has_medians: bool) -> list[str]:
    """What is kept of a process besides its mean. Refuses if the spec asks for one that the tool cannot give."""
    asked = [name for name in map(statistic_within, spec.measure) if name]
    if spec.run and spec.run.per_process:
        asked.append(spec.run.per_process)
    possible = []
    if has_values:
        possible = ["median", "min", *asked]
    elif has_medians:
        possible = ["median"]
    if impossible := [name for name in asked if name not in ("mean", *possible)]:
        cause = f"{tool} gave only summaries, which have no {impossible[0]}."
        raise refusal(cause, "Analyse the mean, or have the tool save every sample if it can.")
    return [name for name in dict.fromkeys(possible) if name != "mean"]


def _add_labels(suite: Suite, found: Suite) -> None:
    for known, new in ((suite.labels, found.labels), (suite.incidental, found.incidental)):
        columns = [suite.column_for(name) for name in new if name in found.labels]
        known += [column for column in columns if column not in known]


def _medians_of_summaries(tool: Convention, found: Suite, suite: Suite) -> dict[tuple[Benchmark, str], float]:
    return {
        (_benchmark({name: one.labels.get(name, "") for name in found.labels}, suite), one.column): one.median
        for one in tool.summaries
        if one.median is not None
    }


def _benchmark(labels: Mapping[str, str], suite: Suite) -> Benchmark:
    return tuple(sorted((suite.column_for(name), text) for name, text in labels.items() if text))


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
    name = (read.column or "") if read.name == declared.name else read.label
    column = suite.column_for(name)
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
