"""pytest-benchmark's JSON, with or without the time of each round."""

from datetime import datetime
from typing import Any

from howsure.read.convention import Commit
from howsure.read.table import Source, Table
from howsure.read.tools.recorder import Recorder, number, numbers


def is_json(document: Any) -> bool:
    return isinstance(document, dict) and "machine_info" in document and "benchmarks" in document


def read_json(source: Source, document: Any) -> Table:
    recorder = Recorder(source, "pytest-benchmark")
    recorder.declare("time", "s", "lower")
    factors: dict[str, None] = {}
    for benchmark in document["benchmarks"]:
        stats = benchmark["stats"]
        extra = {
            recorder.factor_name(name, ("benchmark", "group", "time", "test")): str(value)
            for name, value in (benchmark.get("params") or {}).items()
        }
        extra |= {"group": str(benchmark.get("group") or ""), "test": benchmark["fullname"].partition("[")[0]}
        factors.update(dict.fromkeys(extra))
        labels = {"benchmark": str(benchmark["fullname"])} | extra
        recorder.ran_in(1, labels)
        if not stats.get("data"):
            mean, sd = number(stats["mean"]), number(stats["stddev"])
            median = number(stats["median"]) if "median" in stats else None
            recorder.summarise(labels, "time", int(stats["rounds"]), mean, sd, median)
        elif len(stats["data"]) != stats["rounds"]:
            raise ValueError
        recorder.add_rows(labels, {"time": numbers(stats.get("data") or ())})
    return recorder.table(parts_of_name=tuple(factors), commit=_commit(document.get("commit_info")))


def _commit(recorded: Any) -> Commit | None:
    """Outside a repository there is no time, and a plugin may have written anything."""
    try:
        return Commit(str(recorded["id"]), datetime.fromisoformat(recorded["time"]))
    except (LookupError, TypeError, ValueError):
        return None
