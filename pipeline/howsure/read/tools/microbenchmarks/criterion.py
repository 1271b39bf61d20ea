"""Rust's criterion: its folders, sample.json and raw.csv. Each time is the total of a sample's iterations.

A benchmark's folder holds `new`, the latest run, and a copy of that run under a baseline's name, by default `base`.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from howsure.errors import listing, quoted, refusal
from howsure.files.bundles import CRITERION, CRITERION_CSV, CRITERION_NAME, CRITERION_SAMPLES
from howsure.read.convention import Convention
from howsure.read.streams import Members, TextFile
from howsure.read.table import Request, Source, Table, folded
from howsure.read.text.csv_table import CsvTable
from howsure.read.tools.recorder import LARGEST_TEXT, Recorder, csv_records, numbers
from howsure.spec import baselines
from howsure.spec.keys import Read

_LATEST, _DEFAULT_BASELINE = "new", "base"
_SAVED_AS = "saved_as"
_PARTS = ("group", "function", "value")
_UNNAMED = "unnamed"
#: It is found below a title and with its columns in any order, since as a plain table its totals would mislead.
_CSV_HEADER = re.compile(r"^(?=.*sample.(measured.value|time.nanos))(?=.*iteration.count)", re.I | re.M)


class _Run(NamedTuple):
    #: The group, the function and the value.
    parts: tuple[str, ...]
    saved_as: str
    unit: str
    per_iteration: tuple[float, ...]

    @property
    def benchmark(self) -> str:
        return "/".join(filter(None, self.parts)) or _UNNAMED


class SavedRun(NamedTuple):
    """One benchmark's samples. criterion keeps copies of them under several names."""

    benchmark: str
    saved_as: str
    #: Equal for copies.
    digest: int


@dataclass(frozen=True)
class _CriterionConvention(Convention):
    saved_runs: tuple[SavedRun, ...] = ()


def is_json(document: Any) -> bool:
    return isinstance(document, dict) and {"iters", "times"} <= document.keys() <= {"sampling_mode", "iters", "times"}


def is_csv(head: str) -> bool:
    return _CSV_HEADER.search(head[:2000]) is not None


def read_json(source: Source, document: Any) -> Table:
    """A sample.json with no benchmark.json beside it."""
    return _table(source, [_Run(("", "", ""), _folder_of(source), "ns", _per_iteration(document))])


def read_csv(file: TextFile, settings: Read) -> Table:
    samples: dict[tuple[tuple[str, ...], str], list[float]] = {}
    for record in _records(CsvTable(file, settings, [])):
        total = record.get("sample_measured_value") or record["sample_time_nanos"]
        key = tuple(record.get(part, "") for part in _PARTS), record.get("unit", "ns")
        samples.setdefault(key, []).append(float(total) / float(record["iteration_count"]))
    saved_as = _folder_of(file.source)
    return _table(file.source, [_Run(parts, saved_as, unit, tuple(own)) for (parts, unit), own in samples.items()])


def read_bundle(members: Members) -> Table:
    folders: dict[Path, dict[str, Source]] = {}
    for file in members.files:
        folders.setdefault(Path(file.location).parent, {})[Path(file.location).name] = file
    runs = [_run_in(members, files) for files in folders.values() if CRITERION_SAMPLES in files]
    _refuse_repeats(members.source, runs)
    chosen = _latest(members.source, runs) if members.source.system else _distinct(runs)
    table = _table(members.source, chosen)
    if _DEFAULT_BASELINE in _saved_names(runs) and _DEFAULT_BASELINE not in _saved_names(chosen):
        table.remark = f"not read: the baseline {_DEFAULT_BASELINE}, which any plain `cargo bench` overwrites"
    return table


def _records(table: Table) -> Iterator[dict[str, str]]:
    names = [re.sub(r"\W", "_", folded(name)) for name in table.columns]
    labels = frozenset(at for at, name in enumerate(names) if name in _PARTS)
    for block in table.blocks():
        rows = block.rows(Request(tuple(range(len(names))), (), labels))
        for row in rows.first(len(rows.lines)):
            yield {name: cell.strip() for name, cell in zip(names, row, strict=True)}


def _per_iteration(document: Any) -> tuple[float, ...]:
    pairs = zip(numbers(document["times"]), numbers(document["iters"]), strict=True)
    return tuple(total / iterations for total, iterations in pairs)


def _folder_of(file: Source) -> str:
    return Path(file.location).parent.name


def _run_in(members: Members, files: Mapping[str, Source]) -> _Run:
    samples = files[CRITERION_SAMPLES]
    if CRITERION_NAME not in files:
        cause = f"there is no {CRITERION_NAME} beside it to name its benchmark."
        raise refusal(cause, "Run the benchmark again, or delete its folder.", samples.shown)
    with members.document(files[CRITERION_NAME]) as name:
        parts = tuple(str(name[key] or "") for key in ("group_id", "function_id", "value_str"))
    # Only the optional CSV says when a benchmark counts something else, such as cycles.
    unit = _unit_in(members.text(files[CRITERION_CSV])) if CRITERION_CSV in files else "ns"
    with members.document(samples) as document:
        return _Run(parts, _folder_of(samples), unit, _per_iteration(document))


def _unit_in(raw_csv: TextFile) -> str:
    records = csv_records(raw_csv.text(LARGEST_TEXT, "criterion output"), ",")
    return records[0].get("unit", "ns") if records else "ns"


def _refuse_repeats(source: Source, runs: Iterable[_Run]) -> None:
    for (benchmark, _), count in Counter((run.benchmark, run.saved_as) for run in runs).items():
        if count > 1:
            cause = f"this holds {count} folders of criterion's results for {quoted(benchmark)}."
            raise refusal(cause, "Give each of them as a system, as in old/criterion new/criterion.", source.shown)


def _saved_names(runs: Iterable[_Run]) -> list[str]:
    return list(dict.fromkeys(run.saved_as for run in runs))


def _latest(source: Source, runs: list[_Run]) -> list[_Run]:
    """Where the whole folder is one system."""
    names = _saved_names(runs)
    if len(names) > 1 and _LATEST not in names:
        cause = f"this folder is one system, but holds several baselines: {listing(names)}."
        raise refusal(cause, f"Name one, as in '{source.shown}/**/{names[0]}'.", source.shown)
    return [run for run in runs if len(names) == 1 or run.saved_as == _LATEST]


def _distinct(runs: list[_Run]) -> list[_Run]:
    """The saved baselines, and the latest run wherever it is not one of them.

    So a benchmark that was not run again is absent from the latest run, and is never compared with its own copy.
    """
    saved = [run for run in runs if run.saved_as != _LATEST]
    saved = [run for run in saved if run.saved_as != _DEFAULT_BASELINE] or saved
    copies = {(run.parts, run.per_iteration) for run in saved}
    latest = [run for run in runs if run.saved_as == _LATEST and (run.parts, run.per_iteration) not in copies]
    return saved + latest


def _plain_baseline(names: Sequence[str]) -> str | None:
    """The one that the names show to be the earliest. Folders have no order of their own."""
    saved = [name for name in names if name != _LATEST]
    for name in saved:
        if all(baselines.plainly_earlier_than_first([other, name]) for other in saved if other != name):
            return name
    return None


def _table(source: Source, runs: list[_Run]) -> Table:
    recorder, names = Recorder(source, CRITERION), _saved_names(runs)
    has_systems, baseline = len(names) > 1, _plain_baseline(names)
    for run in sorted(runs, key=lambda run: run.saved_as != baseline):
        column = "time" if run.unit == "ns" else recorder.factor_name(run.unit, ("benchmark", _SAVED_AS, *_PARTS))
        recorder.declare(column, run.unit, "lower")
        labels = {"benchmark": run.benchmark} | dict(zip(_PARTS, run.parts, strict=True))
        if has_systems:
            labels[_SAVED_AS] = run.saved_as
        recorder.ran_in(1, labels)
        recorder.add_rows(labels, {column: list(run.per_iteration)})
    unordered = ["benchmark", *_PARTS]
    if not baseline:
        unordered.append(_SAVED_AS)
    return recorder.table(
        default_count=len(recorder.measures),
        parts_of_name=_PARTS,
        compare_by=_SAVED_AS if has_systems else None,
        unordered=tuple(unordered),
        kind=_CriterionConvention,
        saved_runs=tuple(SavedRun(run.benchmark, run.saved_as, hash(run.per_iteration)) for run in runs),
    )


def without_copies(tables: Sequence[Table]) -> list[Table]:
    """A glob matches a run and its copy, which must count once. Other tools' tables pass through."""
    _refuse_pooling(tables)
    kept = []
    holders: dict[tuple[str, int], Source] = {}
    for table in tables:
        runs = {(run.benchmark, run.digest) for run in _saved_runs(table)}
        copied = sorted(runs & holders.keys())
        for run in copied:
            if holders[run].system != table.source.system or len(copied) < len(runs):
                raise _copy_refusal(run[0], holders[run], table.source)
        if not copied:
            holders |= dict.fromkeys(runs, table.source)
            kept.append(table)
    return kept


def _saved_runs(table: Table) -> tuple[SavedRun, ...]:
    return table.convention.saved_runs if isinstance(table.convention, _CriterionConvention) else ()


def _copy_refusal(benchmark: str, one: Source, other: Source) -> Exception:
    cause = f"{one.shown} and {other.shown} hold the very same samples of {quoted(benchmark)}, so one is a copy."
    remedy = (
        "criterion copies each run from new/ to its baseline, and keeps the old files of a benchmark that did not run. "
        "Measure each version with `cargo bench -- --save-baseline NAME`, and give target/criterion."
    )
    return refusal(cause, remedy)


def _refuse_pooling(tables: Sequence[Table]) -> None:
    """Several files of one system count as repeats of a benchmark. A glob also matches files that are not."""
    found: dict[tuple[str, str], list[SavedRun]] = {}
    for table in tables:
        if table.convention and not table.convention.compare_by:
            for run in _saved_runs(table):
                found.setdefault((table.source.system, run.benchmark), []).append(run)
    for (_, benchmark), runs in found.items():
        names = list(dict.fromkeys(run.saved_as for run in runs))
        if len({run.digest for run in runs}) == 1:
            continue
        if benchmark == _UNNAMED:
            cause = f"without its {CRITERION_NAME}, nothing says which benchmark each {CRITERION_SAMPLES} is of."
            raise refusal(cause, "Give criterion's own folder, target/criterion.")
        if _LATEST in names and len(names) > 1:
            cause = f"the files hold different runs of {quoted(benchmark)}, saved as {listing(names)}."
            raise refusal(cause, "To compare those, give criterion's own folder, target/criterion.")
