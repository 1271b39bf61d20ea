"""JMH's JSON and CSV. Iterations of one JVM share its compiled code and its heap, so the fork is what counts."""

import math
import re
from collections.abc import Mapping
from typing import Any

from howsure.caveats import PooledIterations
from howsure.numerics.reference import t_critical
from howsure.read.convention import Note
from howsure.read.streams import TextFile
from howsure.read.table import Source, Table
from howsure.read.tools.recorder import LARGEST_TEXT, Recorder, cluster_of, csv_records, number
from howsure.spec import dimensions
from howsure.spec.keys import Read

_OWN_COLUMNS = ("benchmark", "mode", "threads", "fork", "time", "throughput")
_CSV_HEADER = re.compile(r'"?Benchmark"?([,;])"?Mode"?\1"?Threads"?\1"?Samples')


def is_json(document: Any) -> bool:
    return (
        isinstance(document, list)
        and bool(document)
        and all(isinstance(entry, dict) and "primaryMetric" in entry for entry in document)
    )


def is_csv(head: str) -> bool:
    return _CSV_HEADER.match(head) is not None


def read_json(source: Source, document: Any) -> Table:
    recorder, has_rows, is_averaged = Recorder(source, "JMH"), False, False
    columns = [_declare(recorder, entry["mode"], entry["primaryMetric"]["scoreUnit"]) for entry in document]
    primary = len(recorder.measures)
    for entry, (column, factor) in zip(document, columns, strict=True):
        metric, parameters = entry["primaryMetric"], entry.get("params") or {}
        labels = _labels(recorder, entry["benchmark"], entry["mode"], entry.get("threads", 1), parameters)
        if metric.get("rawData") or metric.get("rawDataHistogram"):
            has_rows, is_averaged = True, is_averaged or not metric.get("rawData")
            _add_iterations(recorder, labels, column, factor, entry)
        else:
            forks = max(entry["forks"], 1)
            n, score = forks * entry["measurementIterations"], float(metric["score"])
            recorder.ran_in(forks, labels)
            _summarise(recorder, labels, column, n, score * factor, float(metric["scoreError"]) * factor)
    return recorder.table(("fork",) if has_rows else (), default_count=primary, is_averaged=is_averaged)


def _add_iterations(recorder: Recorder, labels: dict[str, str], column: str, factor: float, entry: Any) -> None:
    forks = entry["primaryMetric"].get("rawData") or _fork_means(entry["primaryMetric"]["rawDataHistogram"])
    series = {column: (forks, factor)}
    for name, secondary in (entry.get("secondaryMetrics") or {}).items():
        has_same_shape = list(map(len, secondary.get("rawData") or [])) == list(map(len, forks))
        if has_same_shape and not name.startswith(("p0.", "p1.")):
            name = name.lstrip("·")
            is_allocation = name == "gc.alloc.rate.norm"
            scale = recorder.declare(name, secondary["scoreUnit"], "lower" if is_allocation else None, is_allocation)
            series[name] = secondary["rawData"], scale
    recorder.ran_in(len(forks), labels)
    for fork, iterations in enumerate(forks):
        values = {name: [float(value) * scale for value in data[fork]] for name, (data, scale) in series.items()}
        cluster = cluster_of(fork + 1, len(forks), len(iterations))
        recorder.add_rows({**labels, "fork": cluster}, values, list(map(math.isfinite, values[column])))


def _fork_means(histograms: list[list[list[list[float]]]]) -> list[list[float]]:
    """One mean for each fork; for each iteration, where there is only one fork."""

    def mean(pairs: list[list[float]]) -> float:
        return sum(number(value) * count for value, count in pairs) / sum(count for _, count in pairs)

    if len(histograms) == 1:
        return [[mean(iteration) for iteration in histograms[0]]]
    return [[mean([pair for iteration in fork for pair in iteration])] for fork in histograms]


def read_csv(file: TextFile, settings: Read) -> Table:
    recorder, header = Recorder(file.source, "JMH"), _CSV_HEADER.match(file.head)
    for record in csv_records(file.text(LARGEST_TEXT, "JMH output"), header[1] if header else ","):
        if ":" in record["Benchmark"]:
            continue
        parameters = {
            name.removeprefix("Param: "): value
            for name, value in record.items()
            if name.startswith("Param: ") and value
        }
        column, factor = _declare(recorder, record["Mode"], record["Unit"])
        error = next(value for name, value in record.items() if name.startswith("Score Error"))
        # The JVM's locale may write decimal commas, but never thousands.
        score, half_width = (float(text.replace(",", ".") or "nan") * factor for text in (record["Score"], error))
        labels = _labels(recorder, record["Benchmark"], record["Mode"], record["Threads"], parameters)
        _summarise(recorder, labels, column, int(record["Samples"]), score, half_width)
    return recorder.table(default_count=len(recorder.measures))


def _declare(recorder: Recorder, mode: str, unit: str) -> tuple[str, float]:
    """The unit says what the numbers are. Other tools write this format, and some give every result one mode."""
    above, _, below = unit.partition("/")
    if dimensions.is_time(below) or (mode == "thrpt" and not dimensions.is_time(above)):
        return "throughput", recorder.declare("throughput", unit, "higher")
    return "time", recorder.declare("time", unit, "lower")


def _labels(
    recorder: Recorder, benchmark: str, mode: str, threads: object, parameters: Mapping[str, object]
) -> dict[str, str]:
    factors = {recorder.factor_name(name, _OWN_COLUMNS): str(value) for name, value in parameters.items()}
    return {"benchmark": str(benchmark), "mode": str(mode), "threads": str(threads)} | factors


def _summarise(recorder: Recorder, labels: dict[str, str], column: str, n: int, score: float, error: float) -> None:
    """The error is the half-width of a 99.9% t interval over all iterations, and is absent below three."""
    if n < 3 or math.isnan(error):
        recorder.summarise(labels, column, n, score, None)
    else:
        recorder.summarise(labels, column, n, score, error * math.sqrt(n) / t_critical(0.0005, n - 1))
        recorder.notes.append(Note(labels, PooledIterations))
