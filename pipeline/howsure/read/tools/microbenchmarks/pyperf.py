"""pyperf's JSON. A run is one worker process, and its values are averaged before they count."""

from typing import Any

from howsure.read.table import Source, Table
from howsure.read.tools.recorder import Recorder, cluster_of, numbers

_MEASURES = {"second": ("time", "s"), "byte": ("memory", "B"), "integer": ("count", None)}


def is_json(document: Any) -> bool:
    benchmarks = document.get("benchmarks") if isinstance(document, dict) and "version" in document else None
    return isinstance(benchmarks, list) and all(
        isinstance(benchmark, dict) and "runs" in benchmark for benchmark in benchmarks
    )


def read_json(source: Source, document: Any) -> Table:
    recorder = Recorder(source, "pyperf")
    for benchmark in document["benchmarks"]:
        inherited = document.get("metadata", {}) | benchmark.get("metadata", benchmark.get("common_metadata", {}))
        # A run with no values only calibrated the loop count.
        runs = [(run, values) for run in benchmark["runs"] if (values := run.get("values") or run.get("samples"))]
        for process, (run, values) in enumerate(runs, 1):
            metadata = inherited | run.get("metadata", {})
            column, unit = _MEASURES[metadata.get("unit", "second")]
            recorder.declare(column, unit, "lower" if unit else None)
            labels = {"benchmark": str(metadata["name"])}
            recorder.ran_in(len(runs), labels)
            cluster = cluster_of(process, len(runs), len(values))
            recorder.add_rows({**labels, "process": cluster}, {column: numbers(values)})
    return recorder.table(("process",), default_count=len(recorder.measures))
