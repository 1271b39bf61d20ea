"""Simulated histories, from an array with a row for each commit and a column for each benchmark."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from matrix.inputs.files import write_json, write_lines


def _commits(series: np.ndarray) -> Iterator[tuple[str, int, dict[str, float]]]:
    """Each one's hash, its date in milliseconds and its results."""
    for number, values in enumerate(series.tolist()):
        results = {f"sorting.time_{at}": value for at, value in enumerate(values)}
        yield hashlib.sha1(str(number).encode()).hexdigest(), 1_700_000_000_000 + 3_600_000 * number, results


def asv(folder: Path, series: np.ndarray) -> None:
    for commit, date, results in _commits(series):
        run = {"version": 2, "commit_hash": commit, "date": date, "env_name": "py3", "params": {"machine": "ci"}}
        cells = {name: [[value], []] for name, value in results.items()}
        write_json(folder / "ci" / f"{commit}.json", run | {"result_columns": ["result", "params"], "results": cells})
    benchmarks = {name: {"unit": "seconds", "param_names": []} for name in results}
    write_json(folder / "benchmarks.json", benchmarks | {"version": 2})


def data_js(path: Path, series: np.ndarray) -> None:
    runs = [
        {
            "commit": {"id": commit},
            "date": date,
            "tool": "customSmallerIsBetter",
            "benches": [{"name": name, "value": value, "unit": "ms"} for name, value in results.items()],
        }
        for commit, date, results in _commits(series)
    ]
    document = {"lastUpdate": runs[-1]["date"], "entries": {"Benchmark": runs}}
    write_lines(path, [f"window.BENCHMARK_DATA = {json.dumps(document)}"])
