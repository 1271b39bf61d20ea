"""github-action-benchmark's data.js, which is JSON after a prefix. It is parsed, and never run."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from typing import Any

from howsure.read.convention import Commit
from howsure.read.histories.recorder import MOST_REMEMBERED, HistoryRecorder, SeriesKey, from_milliseconds
from howsure.read.table import Source, Table
from howsure.read.tools.recorder import number
from howsure.results import Direction

NAME = "github-action-benchmark"
PREFIX = re.compile(r"\s*window\.BENCHMARK_DATA\s*=")
#: What Google Benchmark's `Complexity()` adds. These rows describe a fit, and have no time.
_FIT = re.compile(r".*_(BigO|RMS)")
_DIRECTIONS: dict[str, Direction] = {"customBiggerIsBetter": "higher", "customSmallerIsBetter": "lower"}


def is_json(document: Any) -> bool:
    return isinstance(document, dict) and "lastUpdate" in document and "entries" in document


def read_json(source: Source, document: Any) -> Table:
    timeline = HistoryRecorder(source, NAME, ("benchmark", "suite"))
    for suite, runs in document["entries"].items():
        for run in runs:
            added, written = number(run["date"]), run["commit"].get("timestamp")
            date = datetime.fromisoformat(written) if written else from_milliseconds(added)
            timeline.add(added, Commit(str(run["commit"]["id"]), date), _results(suite, run))
    return timeline.table("as the runs were added")


def _results(suite: str, run: Any) -> Iterator[tuple[SeriesKey, float | None]]:
    benches, tool = run["benches"], run.get("tool")
    if tool == "googlecpp":
        names = {bench["name"] for bench in benches}
        benches = [bench for bench in benches if not _is_aggregate(bench["name"], names)]
    for bench in benches:
        # Custom tools may write a number as text. A benchmark with no value has failed.
        value = bench.get("value")
        if value is None and _FIT.fullmatch(str(bench["name"])):
            continue
        yield _series(suite, tool, bench["name"], bench["unit"]), None if value is None else float(value)


@lru_cache(maxsize=MOST_REMEMBERED, typed=True)
def _series(suite: str, tool: str, name: object, unit: str) -> SeriesKey:
    # For Go, the unit may be followed by the rest of the line.
    return SeriesKey((str(name), suite), unit.partition("\t")[0], _DIRECTIONS.get(tool))


def _is_aggregate(name: str, names: set[str]) -> bool:
    """The action keeps Google Benchmark's aggregates as if they were benchmarks. A mean stays if it is all there is."""
    base, _, statistic = name.rpartition("_")
    if statistic == "mean":
        return base in names
    return statistic in ("median", "stddev", "cv") and f"{base}_mean" in names
