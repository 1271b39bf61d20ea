"""The numbers that a bisection could follow: each measure of each benchmark, or the time of a plain command."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from howsure.columns import own_columns
from howsure.errors import quoted, refusal, suggestion
from howsure.read.table import folded, folded_stem
from howsure.read.tools.recorded_suite import Suite, column_of
from howsure.runner.suites.results import Benchmark
from howsure.runner.systems import Process
from howsure.spec.dimensions import split_header
from howsure.spec.keys import Measure, Spec
from howsure.spec.run import INSTRUCTIONS

#: Two builds of the same code can differ by so much in time. Their instructions differ far less.
SMALLEST_CHANGE, SMALLEST_IN_INSTRUCTIONS = 0.01, 0.001


class Metric(NamedTuple):
    #: Empty for a plain command.
    benchmark: Benchmark
    column: str
    measure: Measure
    #: The labels that reports call the benchmark by.
    group: Mapping[str, str]
    #: What stands for a process of a suite. Where the tool gave no such statistic, its mean does.
    per_process: str = "median"

    @property
    def worse(self) -> int:
        """1 if a rise is a change for the worse, -1 if a fall is, and 0 if nobody has said."""
        return {"lower": 1, "higher": -1, None: 0}[self.measure.better]

    @property
    def smallest(self) -> float:
        return SMALLEST_IN_INSTRUCTIONS if self.column == INSTRUCTIONS else SMALLEST_CHANGE

    def value_in(self, process: Process) -> float | None:
        if not process.results:
            value = process.execution.columns().get(self.column)
        elif (result := process.results.get(self.benchmark)) and result.passed:
            value = result.values.get(column_of(self.column, self.per_process), result.values.get(self.column))
        else:
            value = None
        return value if value is not None and math.isfinite(value) else None


def metrics_in(ends: Sequence[Process], spec: Spec, suite: Suite | None) -> list[Metric]:
    """The metrics that the flags ask for, and that a run of each end has."""
    asked = spec.measure[0] if spec.measure else Measure()
    wanted = _of_suite(ends, asked, spec, suite) if suite else [_of_command(ends, asked)]
    shared = [metric for metric in wanted if all(metric.value_in(process) is not None for process in ends)]
    if not shared:
        cause = "nothing that is asked for has a value at both ends."
        raise refusal(cause, "Start from a commit that has the benchmark or measure, and where it does not fail.")
    return shared


def _of_command(ends: Sequence[Process], asked: Measure) -> Metric:
    columns = list(dict.fromkeys(name for process in ends for name in process.execution.columns()))
    column = _named(asked.column or asked.label, columns, "measure")
    measure = own_columns.described(asked.model_copy(update={"column": column}))
    return Metric((), column, measure.model_copy(update={"unit": split_header(column)[1]}), {})


def _of_suite(ends: Sequence[Process], asked: Measure, spec: Spec, suite: Suite) -> list[Metric]:
    columns = [_named(asked.column, list(suite.measures), "measure")] if asked.column else suite.defaults
    if asked.better and len(columns) > 1:
        raise refusal(f"--better is given, and the suite has {len(columns)} measures.", "Choose one with --measure.")
    stated = {"better": asked.better} if asked.better else {}
    benchmarks = list(dict.fromkeys(name for process in ends for name in process.results))
    labels, per_process = _telling_labels(benchmarks, suite), (spec.run and spec.run.per_process) or "median"
    measures = {column: suite.measures[column].model_copy(update=stated) for column in columns}
    return [
        Metric(benchmark, column, measure, _group(benchmark, labels), per_process)
        for benchmark in _selected(benchmarks, spec.where, suite)
        for column, measure in measures.items()
    ]


def _telling_labels(benchmarks: Sequence[Benchmark], suite: Suite) -> list[str]:
    """Not those that all benchmarks share, such as Go's count of processors. A lone benchmark keeps its first."""
    varying = [label for label in suite.labels if len({dict(benchmark).get(label) for benchmark in benchmarks}) > 1]
    return varying or suite.labels[:1]


def _group(benchmark: Benchmark, labels: Sequence[str]) -> dict[str, str]:
    values = dict(benchmark)
    return {label: values[label] for label in labels if label in values}


def _selected(benchmarks: list[Benchmark], where: Mapping[str, Sequence[str]], suite: Suite) -> list[Benchmark]:
    for typed, values in where.items():
        label = _named(typed, suite.labels, "column")
        known = dict.fromkeys(dict(benchmark).get(label, "") for benchmark in benchmarks)
        for value in values:
            if value not in known:
                raise refusal(f"no benchmark has {label} {quoted(value)}.", suggestion(value, known, "values"))
        benchmarks = [benchmark for benchmark in benchmarks if dict(benchmark).get(label, "") in values]
    return benchmarks


def _named(typed: str, columns: Sequence[str], what: str) -> str:
    """A column may be named without its unit."""
    exact = [column for column in columns if folded(column) == folded(typed)]
    by_stem = [column for column in columns if folded_stem(column) == folded(typed)]
    if not exact and not by_stem:
        raise refusal(f"there is no {what} {quoted(typed)}.", suggestion(typed, columns, f"{what}s"))
    return (exact or by_stem)[0]
