"""Vitest's benchmarks: --outputJson up to version 4, and the JSON reporter from 5 on. tinybench measures them."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from howsure.errors import quoted, refusal
from howsure.read.table import Source, Table
from howsure.read.tools.microbenchmarks import tinybench
from howsure.read.tools.recorder import numbered

NAME = "Vitest"
_JOINT = " > "


class _Benchmark(NamedTuple):
    #: Its file's absolute path, which differs between checkouts.
    path: str
    #: The part of that path that does not.
    file: str
    #: The titles of the `describe` blocks and the test around it.
    titles: tuple[str, ...]
    #: Empty for a test or a file that failed before it had a benchmark.
    name: str
    #: tinybench's. Empty if it failed.
    result: dict[str, Any]


def is_json(document: Any) -> bool:
    if any("filepath" in file and "groups" in file for file in _objects(document, "files")):
        return True
    tests = (test for file in _objects(document, "testResults") for test in _objects(file, "assertionResults"))
    return any("benchmarks" in test for test in tests)


def read_json(source: Source, document: Any) -> Table:
    is_report = "testResults" in document
    if is_report:
        by_file = [list(_of_report(file)) for file in document["testResults"]]
    else:
        by_file = [list(_of_output_json(file)) for file in document["files"]]
    _refuse_repeated_files(source, by_file)
    recorder = tinybench.new_recorder(source, NAME)
    seen: Counter[tuple[str, ...]] = Counter()
    for one in _with_files_apart([one for benchmarks in by_file for one in benchmarks]):
        group = _JOINT.join((one.file, *one.titles))
        name = numbered(one.name, seen, group)
        labels = {"benchmark": f"{group}{_JOINT}{name}" if name else group, "group": group, "name": name}
        tinybench.record(recorder, labels, one.result)
    # The reporter lists the fastest first.
    return recorder.table(parts_of_name=("group", "name"), unordered=("name", "benchmark") if is_report else ())


def _objects(parent: Any, key: str) -> list[dict[str, Any]]:
    found = parent.get(key) if isinstance(parent, dict) else None
    return [one for one in found if isinstance(one, dict)] if isinstance(found, list) else []


def _of_output_json(file: Any) -> Iterator[_Benchmark]:
    for group in file["groups"]:
        # It starts with the file's path within its project.
        relative, *titles = group["fullName"].split(_JOINT)
        for result in group["benchmarks"]:
            yield _Benchmark(file["filepath"], relative, tuple(titles), str(result["name"]), result)


def _of_report(file: Any) -> Iterator[_Benchmark]:
    """The report does not say where the project's root is, so a file goes by its name alone."""
    path, tests = file["name"], file["assertionResults"]
    base = posixpath.basename(path)
    for test in tests:
        titles = (*test["ancestorTitles"], test["title"])
        # bench.from() shows a result that an earlier run stored.
        tasks = [task for run in test.get("benchmarks") or () for task in run["tasks"] if not task.get("fromStore")]
        for task in tasks:
            yield _Benchmark(path, base, titles, str(task["name"]), task if test["status"] == "passed" else {})
        if test["status"] == "failed" and not tasks:
            yield _Benchmark(path, base, titles, "", {})
    if file["status"] == "failed" and all(test["status"] != "failed" for test in tests):
        yield _Benchmark(path, base, (), "", {})


def _refuse_repeated_files(source: Source, by_file: list[list[_Benchmark]]) -> None:
    for (_, file), count in Counter((own[0].path, own[0].file) for own in by_file if own).items():
        if count > 1:
            cause = f"{quoted(file)} ran in {count} projects, and Vitest does not say which result is whose."
            raise refusal(cause, "Run one project at a time, with --project NAME.", source.shown)


def _with_files_apart(benchmarks: list[_Benchmark]) -> Iterator[_Benchmark]:
    """Where several files would give a group one name, each goes by its path from the folder that they share."""
    paths: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
    for one in benchmarks:
        paths[one.file, *one.titles].add(one.path)
    for one in benchmarks:
        alike = list(paths[one.file, *one.titles])
        if len(alike) > 1:
            # With ./ none of them keeps the plain name, which in another revision may be another file's.
            one = one._replace(file="./" + posixpath.relpath(one.path, posixpath.commonpath(alike)))
        yield one
