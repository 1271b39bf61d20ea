"""BenchmarkDotNet's JSON, full or brief, and its -measurements.csv. A launch is a process, so it is what counts.

Of the stages only Result is read. Those are the Actual iterations again, less the overhead and the outliers.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import chain
from statistics import fmean
from typing import Any

from howsure.caveats import LikeEmpty
from howsure.read.convention import Note
from howsure.read.streams import TextFile
from howsure.read.table import Source, Table
from howsure.read.tools.recorder import LARGEST_TEXT, Recorder, cluster_of, csv_records, number, numbered, numbers
from howsure.spec.keys import Read

NAME = "BenchmarkDotNet"
_OWN_COLUMNS = ("benchmark", "job", "launch", "class", "method", "time", "memory")
_CSV_HEADER = re.compile(r'"?Target"?([,;\t]).*Measurement_IterationMode')
#: A job that nobody named gets such a name, which may differ in the next run.
_MADE_UP_NAME = re.compile(r"Job-[A-Z]{6}(?:\((.*)\))?")


@dataclass
class _Case:
    """One method, with one setting of its parameters, in one job."""

    type: str
    method: str
    #: As in Size=10&Mode=Fast.
    parameters: str
    job: str
    #: Bytes for each operation.
    allocated: float | None = None
    #: Nanoseconds for each operation, by launch.
    launches: dict[int, list[float]] = field(default_factory=dict)
    #: The count, mean and standard deviation, where an old brief export has no more.
    summary: tuple[int, float, float] | None = None

    @property
    def benchmark(self) -> str:
        name = f"{self.type}.{self.method}"
        return f"{name}({self.parameters.replace('&', ', ')})" if self.parameters else name


def is_json(document: Any) -> bool:
    return isinstance(document, dict) and {"HostEnvironmentInfo", "Benchmarks"} <= document.keys()


def is_csv(head: str) -> bool:
    return _CSV_HEADER.match(head[:5000]) is not None


def read_json(source: Source, document: Any) -> Table:
    return _table(source, list(map(_case_of, document["Benchmarks"])))


def _case_of(entry: Any) -> _Case:
    method, parameters = entry.get("MethodTitle") or entry["Method"], entry.get("Parameters") or ""
    # As in Type.Method: Job(Runtime=...) [Size=10, Mode=Fast].
    job = entry.get("DisplayInfo", "").partition(f"{method}: ")[2]
    if parameters:
        job = job.partition(f" [{parameters.partition('=')[0]}=")[0]
    case = _Case(_qualified(entry.get("Namespace"), entry["Type"]), method, parameters, _job_name(job))
    case.allocated = (entry.get("Memory") or {}).get("BytesAllocatedPerOperation")
    statistics = entry["Statistics"]
    if statistics is None:
        return case
    for one in entry.get("Measurements") or ():
        if _is_result(one["IterationMode"], one.get("IterationStage")):
            time = number(one["Nanoseconds"]) / number(one["Operations"])
            case.launches.setdefault(one["LaunchIndex"], []).append(time)
    if not case.launches and statistics.get("OriginalValues"):
        # The brief export does not say which launch a value is from.
        case.launches[0] = numbers(statistics["OriginalValues"])
    elif not case.launches:
        case.summary = statistics["N"], number(statistics["Mean"]), number(statistics["StandardDeviation"])
    return case


def read_csv(file: TextFile, settings: Read) -> Table:
    header = _CSV_HEADER.match(file.head[:5000])
    cases: list[_Case] = []
    seen: set[tuple[str | None, ...]] = set()
    last_names = None
    for row in csv_records(file.text(LARGEST_TEXT, f"{NAME} output"), header[1] if header else ","):
        owner = _qualified(row["Target_Namespace"], row["Target_Type"])
        names = owner, row["Target_Method"], row["Params"], _job_name(row.get("Job_Display") or row["Job_Id"])
        launch, mode, stage, index = (
            row.get(f"Measurement_{part}")
            for part in ("LaunchIndex", "IterationMode", "IterationStage", "IterationIndex")
        )
        is_result = _is_result(mode, stage)
        # Two cases can have the same names. The second then shows by counting its iterations afresh.
        if names != last_names or (is_result and (launch, index) in seen):
            allocated = row.get("Allocated_Bytes", "")
            cases.append(_Case(*names, allocated=float(allocated) if allocated.isdecimal() else None))
            last_names, seen = names, set()
        if is_result:
            seen.add((launch, index))
            # The locale may write decimal commas, but never thousands. Measurement_Value is rounded.
            time = float(row["Measurement_Nanoseconds"].replace(",", ".")) / int(row["Measurement_Operations"])
            cases[-1].launches.setdefault(int(row["Measurement_LaunchIndex"]), []).append(time)
    return _table(file.source, cases)


def _is_result(mode: str | None, stage: str | None) -> bool:
    """Early versions had no stages, and Result was a mode."""
    return (mode, stage) in (("Workload", "Result"), ("Result", None))


def _qualified(namespace: str | None, type_name: str) -> str:
    return f"{namespace}.{type_name}" if namespace else type_name


def _job_name(display: str) -> str:
    if runtime := re.fullmatch(r"(.*)\(Runtime=\1\)", display):
        return runtime[1]
    made_up = _MADE_UP_NAME.fullmatch(display)
    return (made_up[1] if made_up else display) or "DefaultJob"


def _table(source: Source, cases: list[_Case]) -> Table:
    recorder = Recorder(source, NAME)
    recorder.declare("time", "ns", "lower")
    clusters = () if any(case.summary for case in cases) else ("launch",)
    parts: dict[str, None] = {}
    # A long value or an array is shortened for display, so two settings can look alike.
    seen: Counter[tuple[str, ...]] = Counter()
    for case in cases:
        settings = re.findall(r"(\w+)=(.*?)(?=&\w+=|$)", case.parameters, re.S)
        named = {recorder.factor_name(name, _OWN_COLUMNS): value for name, value in settings}
        named = {"class": case.type, "method": case.method} | named
        parts.update(dict.fromkeys(named))
        labels = {"benchmark": numbered(case.benchmark, seen, case.job), "job": case.job} | named
        if _has_failed(case):
            recorder.add(labels | dict.fromkeys(clusters, "1"), {}, passed=False)
        else:
            _add(recorder, labels, case)
    has_rival_jobs = len({benchmark for benchmark, _ in seen}) < len(seen)
    return recorder.table(
        clusters,
        incidental=("job",),
        parts_of_name=tuple(parts),
        compare_by="job" if has_rival_jobs else None,
        unordered=("job",),
    )


def _add(recorder: Recorder, labels: dict[str, str], case: _Case) -> None:
    recorder.ran_in(len(case.launches) or 1, labels)
    mean = case.summary[1] if case.summary else fmean(chain(*case.launches.values()))
    if mean < LikeEmpty.resolution_ns:
        recorder.notes.append(Note(labels, LikeEmpty))
    if case.summary:
        recorder.summarise(labels, "time", *case.summary)
    memory = {}
    if case.allocated is not None:
        memory["memory"] = number(case.allocated) * recorder.declare("memory", "B", "lower", exact=True)
    for launch, times in case.launches.items():
        values = {"time": times} | {column: [value] * len(times) for column, value in memory.items()}
        recorder.add_rows({**labels, "launch": cluster_of(launch, len(case.launches), len(times))}, values)


def _has_failed(case: _Case) -> bool:
    """It has no results, or fewer launches than its job asks for. Those that survived would flatter it."""
    if case.summary:
        return False
    planned = re.search(r"\bLaunchCount=(\d+)", case.job)
    if planned and 0 not in case.launches:
        return len(case.launches) < max(int(planned[1]), 1)
    return not case.launches
