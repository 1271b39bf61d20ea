"""asv's results folder: benchmarks.json, and a folder for each machine with a file for each commit and environment."""

import math
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any, NoReturn

from howsure.errors import Advice, Setting, listing, refusal
from howsure.files.bundles import ASV
from howsure.read.histories.timeline import Series, Timeline, from_milliseconds
from howsure.read.table import Commit, Source, Table
from howsure.read.tools.members import Members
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
        self._timeline = Timeline(folder, NAME, ("benchmark", "machine", "environment", "version"))
        self._benchmarks = {name: entry for name, entry in benchmarks.items() if name != "version"}
        self._removed: dict[str, None] = {}

    def add(self, source: Source, document: Any) -> None:
        if document["version"] != _FORMAT:
            remedy = f"howsure reads format {_FORMAT}. `asv update` converts older results."
            raise refusal(f"these asv results are in format {document['version']}.", remedy, source.shown)
        date = number(document["date"])
        self._timeline.add(date, Commit(document["commit_hash"], from_milliseconds(date)), self._results(document))

    def table(self) -> Table:
        remark = f"left out, as benchmarks.json no longer has them: {listing(self._removed)}" if self._removed else None
        return self._timeline.table("by the commit's date", remark)

    def _results(self, document: Any) -> Iterator[tuple[Series, float | None]]:
        machine, environment = str(document["params"]["machine"]), str(document["env_name"])
        for name, cells in document["results"].items():
            if (benchmark := self._benchmarks.get(name)) is None:
                self._removed[name] = None
                continue
            # asv drops the empty cells at the end.
            row = dict(zip(document["result_columns"], cells, strict=False))
            version = "current" if row.get("version") in (None, benchmark.get("version")) else row["version"][:8]
            # "unit" is what asv writes when a benchmark names none.
            unit = "" if benchmark["unit"] == "unit" else benchmark["unit"]
            for setting, value in _by_setting(row, benchmark["param_names"]):
                yield Series((name + setting, machine, environment, version), unit), value


def _by_setting(row: Any, names: list[str]) -> Iterator[tuple[str, float | None]]:
    """null is a failure, of one setting or of them all. NaN is a setting that was skipped."""
    settings = list(product(*row.get("params") or ()))
    for setting, value in zip(settings, row.get("result") or [None] * len(settings), strict=True):
        if value is None or not math.isnan(value):
            yield _in_brackets(setting, names), value


def _in_brackets(setting: tuple[str, ...], names: list[str]) -> str:
    if not setting:
        return ""
    # An earlier version of the benchmark may have had other parameters.
    parts = map("{}={}".format, names, setting) if len(names) == len(setting) else setting
    return f"({', '.join(parts)})"
