"""The rows of a suite: one for each benchmark in each process."""

from collections.abc import Collection, Iterable, Mapping

from howsure.read.tools.recorded_suite import Suite
from howsure.read.tools.recorder import PASSED
from howsure.spec.run import BLOCK, SYSTEM

Row = Mapping[str, str]
Labels = tuple[str, ...]
#: The label by which a tool can be told to leave a benchmark out.
NAME = "benchmark"


def header_of(suite: Suite, rows: Iterable[Row] = ()) -> list[str]:
    """With the further statistics that any of the rows has."""
    filled = {name for row in rows for name, cell in row.items() if cell}
    further = [name for name in suite.further_columns if name in filled]
    return [BLOCK, SYSTEM, *suite.parameters, *suite.labels, *suite.measures, *further, PASSED]


def with_vanished(rows: Iterable[Row], added: Iterable[Row], suite: Suite, skipped: Collection[str]) -> list[Row]:
    """All the rows, with a failed one wherever a process lacks a benchmark that its system reported at another time.

    The processes that are `added` were told to leave out the benchmarks that are `skipped`.
    """
    earlier, later = _by_process(rows, suite), _by_process(added, suite)
    known = _by_system(earlier)
    expected, header = _by_system(earlier | later), header_of(suite)
    name_at = suite.labels.index(NAME) if skipped else 0

    def is_expected(process: Labels, benchmark: Labels) -> bool:
        if process in earlier:
            # Any other that it lacks, it was told to leave out.
            return benchmark not in known[process[1:]]
        return not skipped or benchmark[name_at] not in skipped

    completed: list[Row] = []
    for process, reported in (earlier | later).items():
        # A process is known by its block, and then by its system and setting.
        for benchmark in expected[process[1:]]:
            if benchmark in reported:
                completed.append(reported[benchmark])
            elif is_expected(process, benchmark):
                labels = dict(zip(header, (*process, *benchmark), strict=False))
                completed.append(labels | {PASSED: "false"})
    return completed


def _by_process(rows: Iterable[Row], suite: Suite) -> dict[Labels, dict[Labels, Row]]:
    processes: dict[Labels, dict[Labels, Row]] = {}
    for row in rows:
        process = tuple(row[name] for name in (BLOCK, SYSTEM, *suite.parameters))
        processes.setdefault(process, {})[tuple(row.get(name, "") for name in suite.labels)] = row
    return processes


def _by_system(processes: Mapping[Labels, Mapping[Labels, Row]]) -> dict[Labels, dict[Labels, None]]:
    """Its benchmarks, as first seen."""
    benchmarks: dict[Labels, dict[Labels, None]] = {}
    for process, reported in processes.items():
        benchmarks.setdefault(process[1:], {}).update(dict.fromkeys(reported))
    return benchmarks
