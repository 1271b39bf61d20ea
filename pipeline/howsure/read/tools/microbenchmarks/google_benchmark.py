"""Google Benchmark's JSON and CSV. A repetition counts once; `iterations` is only its loop count."""

import re
from typing import Any

from howsure.read.streams import TextFile
from howsure.read.table import Source, Table
from howsure.read.tools.recorder import LARGEST_TEXT, Recorder, csv_records
from howsure.spec.keys import Read

_CSV_HEADER = re.compile(r"^name,iterations,real_time,cpu_time,time_unit", re.M)
_AGGREGATE = re.compile(r"(.*)_(mean|median|stddev|cv|BigO|RMS)")
#: `iterations:100` and `repeats:3` say how it was run, and are no arguments.
_ARGUMENT = re.compile(r"(?!iterations:|repeats:)((?P<name>[A-Za-z_]\w*):)?(?P<value>-?\d+)")
_OWN_COLUMNS = ("benchmark", "family")
_TIMES = ("real_time", "cpu_time")
_RATES = {"bytes_per_second": "B/s", "items_per_second": "items/s"}
_NOT_COUNTERS = {
    "iterations",
    "repetitions",
    "repetition_index",
    "threads",
    "family_index",
    "per_family_instance_index",
}


def is_json(document: Any) -> bool:
    return isinstance(document, dict) and "context" in document and "benchmarks" in document


def is_csv(head: str) -> bool:
    return _CSV_HEADER.search(head) is not None


def read_json(source: Source, document: Any) -> Table:
    return _read(source, document["benchmarks"])


def read_csv(file: TextFile, settings: Read) -> Table:
    text = file.text(LARGEST_TEXT, "Google Benchmark output")
    start = _CSV_HEADER.search(text)
    entries = [
        {name: _typed(name, cell) for name, cell in record.items() if cell}
        for record in csv_records(text[start.start() if start else 0 :], ",")
    ]
    return _read(file.source, entries)


def _typed(name: str, cell: str) -> Any:
    if name == "error_occurred":
        return cell == "true"
    return cell if name in ("name", "time_unit", "label", "error_message") else float(cell)


def _read(source: Source, entries: list[dict[str, Any]]) -> Table:
    recorder = Recorder(source, "Google Benchmark")
    aggregates: dict[str, dict[str, dict[str, Any]]] = {}
    repeated = set()
    identities = _identities(entries)
    labels = _labels(recorder, entries, {name for name, _ in identities})
    # A benchmark that is always skipped does not apply here. One that is skipped now and then has lost runs.
    ran = {name for entry, (name, _) in zip(entries, identities, strict=True) if not entry.get("skipped")}
    for entry, (name, kind) in zip(entries, identities, strict=True):
        if kind:
            aggregates.setdefault(name, {})[kind] = entry
        elif entry.get("error_occurred") or (entry.get("skipped") and name in ran):
            recorder.add(labels[name], {}, passed=False)
        elif not entry.get("skipped") and "real_time" in entry:
            recorder.add(labels[name], _values(recorder, entry))
            repeated.add(name)
    for name, kinds in aggregates.items():
        if name not in repeated:
            _summarise(recorder, labels[name], kinds)
    for name in ran:
        recorder.ran_in(1, labels[name])
    if not recorder.measures:
        recorder.declare("real_time", "ns", "lower")
    return recorder.table(parts_of_name=tuple(recorder.labels.keys() - {"benchmark"}))


def _labels(recorder: Recorder, entries: list[dict[str, Any]], benchmarks: set[str]) -> dict[str, dict[str, str]]:
    """By benchmark. An argument may have the name of a counter."""
    measures = set(map(str.casefold, set().union(*entries))) - _NOT_COUNTERS
    return {name: _parts_of(recorder, name, (*_OWN_COLUMNS, *measures)) for name in benchmarks}


def _parts_of(recorder: Recorder, name: str, taken: tuple[str, ...]) -> dict[str, str]:
    """BM_Sort/1024/8/threads:2 is the family BM_Sort, with arg 1024, arg2 8 and threads 2."""
    family = []
    arguments: dict[str, str] = {}
    for part in name.split("/"):
        if match := _ARGUMENT.fullmatch(part):
            unnamed = f"arg{len(arguments) + 1}" if arguments else "arg"
            arguments[recorder.factor_name(match["name"] or unnamed, taken)] = match["value"]
        else:
            family.append(part)
    return {"benchmark": name, "family": "/".join(family)} | arguments


def _summarise(recorder: Recorder, labels: dict[str, str], kinds: dict[str, dict[str, Any]]) -> None:
    """What --benchmark_report_aggregates_only leaves. There `iterations` is the number of repetitions."""
    if {"mean", "stddev"} <= set(kinds):
        means, sds = _values(recorder, kinds["mean"]), _values(recorder, kinds["stddev"])
        for column, mean in means.items():
            recorder.summarise(labels, column, int(kinds["mean"]["iterations"]), mean, sds[column])


def _identities(entries: list[dict[str, Any]]) -> list[tuple[str, str | None]]:
    names = {entry["name"] for entry in entries}
    return [_identity(entry, names) for entry in entries]


def _identity(entry: dict[str, Any], names: set[str]) -> tuple[str, str | None]:
    """The benchmark's name, and which aggregate the entry is if it is one."""
    if "run_type" in entry:
        is_aggregate = entry["run_type"] == "aggregate"
        return entry.get("run_name", entry["name"]), entry.get("aggregate_name", "other") if is_aggregate else None
    # With only the name to go by, a lone BM_mean is a benchmark: aggregates come in sets.
    match = _AGGREGATE.fullmatch(entry["name"])
    if match and (match[2] in ("BigO", "RMS") or {f"{match[1]}_mean", f"{match[1]}_stddev"} <= names):
        return match[1], match[2]
    return entry["name"], None


def _values(recorder: Recorder, entry: dict[str, Any]) -> dict[str, float]:
    values = {name: entry[name] * recorder.declare(name, entry.get("time_unit", "ns"), "lower") for name in _TIMES}
    for name, value in entry.items():
        if name not in _NOT_COUNTERS and name not in values and type(value) in (int, float) and abs(value) < 1e100:
            name = recorder.factor_name(name, _OWN_COLUMNS)
            values[name] = value * recorder.declare(name, _RATES.get(name), "higher" if name in _RATES else None)
    return values
