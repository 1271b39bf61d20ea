"""asv's results folder: benchmarks.json, and a folder for each machine with a file for each commit and environment."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Any, NoReturn

from howsure.errors import Advice, Setting, listing, refusal
from howsure.files.bundles import ASV
from howsure.read.convention import Commit
from howsure.read.histories.recorder import MOST_REMEMBERED, HistoryRecorder, SeriesKey, from_milliseconds
from howsure.read.streams import Members
from howsure.read.table import Source, Table
from howsure.read.tools.recorder import number

NAME = ASV
_FORMAT = 2


def is_json(document: Any) -> bool:
    return isinstance(document, dict) and {"commit_hash", "results", "params"} <= document.keys()


def refuse_file(source: Source, _: Any) -> NoReturn:
    cause = "this is one file of an asv history, and its units are in another."
    remedy = Advice("Give the folder that holds benchmarks.json, with ", Setting(design="history"), ".")
    raise refusal(cause, remedy, source.shown)


def read_bundle(members: Members) -> Table:
    benchmarks, *files = members.files
    with members.document(benchmarks) as document:
        results = _Results(members.source, document)
    for file in files:
        if Path(file.name).name != "machine.json":
            with members.document(file) as document:
                results.add(file, document)
    return results.table()


class _Results:
    """Takes a folder's files one by one."""

    def __init__(self, folder: Source, benchmarks: Any) -> None:
        self._timeline = HistoryRecorder(folder, NAME, ("benchmark", "machine", "environment", "version"))
        self._benchmarks = {name: entry for name, entry in benchmarks.items() if name != "version"}
        self._removed: dict[str, None] = {}
        self._series = lru_cache(MOST_REMEMBERED)(self._series_of)

    def add(self, source: Source, document: Any) -> None:
        if document["version"] != _FORMAT:
            remedy = f"howsure reads format {_FORMAT}. `asv update` converts older results."
            raise refusal(f"these asv results are in format {document['version']}.", remedy, source.shown)
        date = number(document["date"])
        self._timeline.add(date, Commit(document["commit_hash"], from_milliseconds(date)), self._results(document))

    def table(self) -> Table:
        remark = f"left out, as benchmarks.json no longer has them: {listing(self._removed)}" if self._removed else None
        return self._timeline.table("by the commit's date", remark)

    def _results(self, document: Any) -> Iterator[tuple[SeriesKey, float | None]]:
        machine, environment = str(document["params"]["machine"]), str(document["env_name"])
        for name, cells in document["results"].items():
            if self._benchmarks.get(name) is None:
                self._removed[name] = None
                continue
            # asv drops the empty cells at the end.
            row = dict(zip(document["result_columns"], cells, strict=False))
            params = tuple(map(tuple, row["params"])) if row.get("params") else ()
            series = self._series(name, machine, environment, row.get("version"), params)
            # null is a failure, of one setting or of them all. NaN is a setting that was skipped.
            for one, value in zip(series, row.get("result") or [None] * len(series), strict=True):
                if value is None or not math.isnan(value):
                    yield one, value

    def _series_of(
        self, name: str, machine: str, environment: str, version: str | None, params: tuple[tuple[str, ...], ...]
    ) -> list[SeriesKey]:
        """One for each setting of the parameters."""
        benchmark = self._benchmarks[name]
        version = "current" if version is None or version == benchmark.get("version") else version[:8]
        # "unit" is what asv writes when a benchmark names none.
        unit = "" if benchmark["unit"] == "unit" else benchmark["unit"]
        settings = (_in_brackets(setting, benchmark["param_names"]) for setting in product(*params))
        return [SeriesKey((name + setting, machine, environment, version), unit) for setting in settings]


def _in_brackets(setting: tuple[str, ...], names: list[str]) -> str:
    if not setting:
        return ""
    # An earlier version of the benchmark may have had other parameters.
    parts = map("{}={}".format, names, setting) if len(names) == len(setting) else setting
    return f"({', '.join(parts)})"
