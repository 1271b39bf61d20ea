"""The CSV that runs are appended to, and the record beside it of how they were taken."""

import csv
import io
import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from howsure.errors import refusal, refusing_os_errors
from howsure.files.atomic import write_atomically
from howsure.files.locations import run_record_of
from howsure.read.tools.recorded_suite import Suite
from howsure.read.tools.recorder import PASSED
from howsure.runner.fingerprints.fingerprint import Fingerprint
from howsure.runner.revisions.revision import Revision
from howsure.runner.storage import suite_rows
from howsure.runner.storage.record import Record, procedure_of, read_record, write_record
from howsure.spec.run import BLOCK, OWN_TIME, RECORDED, RECORDED_WITHOUT_OWN_TIME, SYSTEM, WALL_TIME, Run

if TYPE_CHECKING:
    from howsure.runner.execution.commands import ParameterValues
    from howsure.runner.execution.executor import Execution
    from howsure.runner.suites.results import Benchmark, BenchmarkResult

_ELSEWHERE = "Point `data` at a new file, or move this one aside with `howsure run --fresh`."


def machines_in(record: Path) -> list[dict[str, Any]]:
    return read_record(record).machines if record.is_file() else []


def revisions_in(record: Path) -> list[dict[str, str]]:
    return as_provenance(read_record(record).revisions) if record.is_file() else []


def as_provenance(revisions: Mapping[str, Revision]) -> list[dict[str, str]]:
    return [
        {"system": name, "revision": one.revision, "commit": one.commit, "sha256": one.content}
        for name, one in revisions.items()
    ]


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula. The reader takes the apostrophe off again."""
    return "'" + cell if re.match(r"'*[-+=@]", cell) and not re.fullmatch(r"[-+]?\d+(\.\d+)?", cell) else cell


def _group_of(setting: "ParameterValues") -> tuple[str, ...]:
    """A setting as the cells of its rows."""
    return tuple(map(_as_text, setting.values()))


def _written(column: str, value: float) -> str:
    """With the digits that each clock has."""
    if not column.endswith("_s"):
        return str(value)
    return f"{value:.9f}" if column in (WALL_TIME, OWN_TIME) else f"{value:.6f}"


def _csv(rows: Sequence[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def _has_other_parameters(record: Record, run: Run) -> bool:
    return record.suite is not None and record.suite.parameters != list(run.parameters)


class Recording:
    """A study's data file, held in memory too. Opening one changes nothing on disk.

    Its columns are the block, the system, the parameters and the timings, then whatever the commands print, and last
    the exit status (for a suite, `passed`). That last cell is never empty, so a row that has it was written whole.
    """

    def __init__(self, path: Path, run: Run) -> None:
        self.path, self._run = path, run
        self.suite = Suite(parameters=list(run.parameters)) if run.is_suite else None
        self.revisions: dict[str, Revision] = {}
        *timings, self._last = (PASSED,) if self.suite else RECORDED
        self._fixed = [BLOCK, SYSTEM, *run.parameters, *timings]
        #: The columns between those: what the commands print, or what a suite reports.
        self._printed: list[str] = []
        self._rows: list[list[str]] = []
        self._machines: list[dict[str, Any]] = []
        #: None while there are no rows, and for rows that were measured with no hashes.
        self.fingerprint: Fingerprint | None = None
        self._needs_rewrite = True
        if path.exists() and path.stat().st_size:
            self._load()
        self._last_block: Counter[tuple[str, ...]] = Counter()
        self._blocks: Counter[tuple[str, ...]] = Counter()
        for group, block in dict.fromkeys((self._group(row), int(row[0])) for row in self._rows):
            self._blocks[group] += 1
            self._last_block[group] = max(self._last_block[group], block)

    def _group(self, row: Sequence[str]) -> tuple[str, ...]:
        return tuple(row[2 : 2 + len(self._run.parameters)])

    def _load(self) -> None:
        foreign = refusal("`howsure run` did not write this file, and will not add to it.", _ELSEWHERE, str(self.path))
        if not run_record_of(self.path).is_file() or not self.path.is_file():
            raise foreign
        record = read_record(run_record_of(self.path))
        if difference := record.difference_from(self._run):
            raise refusal(f"{difference}.", f"Mixing the two would mislead. {_ELSEWHERE}", str(self.path))
        text = self.path.read_text("utf-8-sig", "replace")
        header, *rows = [row for row in csv.reader(io.StringIO(text)) if row] or [[]]
        if header[:2] != self._fixed[:2]:
            raise foreign
        if not self.suite and header[: len(self._fixed)] != self._fixed:
            self._fixed = [BLOCK, SYSTEM, *self._run.parameters, *RECORDED_WITHOUT_OWN_TIME[:-1]]
        if (
            header[: len(self._fixed)] != self._fixed
            or header[-1] != self._last
            or _has_other_parameters(record, self._run)
        ):
            raise refusal("it was measured with other parameters.", _ELSEWHERE, str(self.path))
        self._rows = self._whole_blocks(self._whole_rows(rows, len(header)))
        if self._rows:
            self.fingerprint, self.revisions = record.fingerprint, record.revisions
            self.suite = record.suite or self.suite
        self._printed, self._machines = header[len(self._fixed) : -1], record.machines
        self._needs_rewrite = len(self._rows) < len(rows) or not text.endswith("\n")

    def _whole_rows(self, rows: list[list[str]], width: int) -> list[list[str]]:
        """A kill in the middle of a write can leave part of a row, and part of a block."""
        if rows and rows[-1][0].isdigit() and (len(rows[-1]) < width or not rows[-1][-1]):
            rows = rows[:-1]
        for line, row in enumerate(rows, 2):
            if len(row) != width or not row[0].isdigit():
                cause = "`howsure run` did not write this row."
                raise refusal(cause, "Remove it, or restore the file.", str(self.path), line)
        return rows

    def _whole_blocks(self, rows: list[list[str]]) -> list[list[str]]:
        """The rows without a last block that a kill left with too few systems."""
        if self.suite:
            # Its file is only ever replaced whole.
            return rows
        last = [row for row in rows if (row[0], self._group(row)) == (rows[-1][0], self._group(rows[-1]))]
        start = len(rows) - len(last)
        is_cut_short = len(last) < len(self._run.systems) and rows[start:] == last
        return rows[:start] if is_cut_short else rows

    def binary_columns(self) -> list[str]:
        """The printed numbers that have so far been only 0 or 1."""
        columns = enumerate(self._printed, len(self._fixed))
        if self.suite:
            return []
        return [name for at, name in columns if all(row[at] in ("", "0", "1", "0.0", "1.0") for row in self._rows)]

    def has_column(self, name: str) -> bool:
        return name in self._printed

    @property
    def rows(self) -> int:
        return len(self._rows)

    def blocks(self, setting: "ParameterValues") -> int:
        return self._blocks[_group_of(setting)]

    def next_block(self, setting: "ParameterValues") -> int:
        return self._last_block[_group_of(setting)] + 1

    def mend(self) -> None:
        """Writes the file again if it ended in a broken row or block."""
        if self._needs_rewrite and self._machines:
            self._rewrite()

    def _rewrite(self) -> None:
        write_atomically(self.path, _csv([[*self._fixed, *self._printed, self._last], *self._rows]))
        self._needs_rewrite = False

    def describe(self, machine: Mapping[str, Any], fingerprint: Fingerprint) -> None:
        """Writes the record, which must be there before the rows that it describes."""
        if machine not in self._machines:
            self._machines.append(dict(machine))
        self.fingerprint = fingerprint
        self._write_record()

    def _write_record(self) -> None:
        record = Record(procedure_of(self._run), self._machines, self.fingerprint, self.revisions, self.suite)
        write_record(run_record_of(self.path), record)

    def amend(self, fingerprint: Fingerprint) -> None:
        """For a run that may add no row. The record is left alone if it says the same."""
        record = read_record(run_record_of(self.path))
        if record.fingerprint and set(record.fingerprint.written) != set(fingerprint.written):
            write_record(run_record_of(self.path), replace(record, fingerprint=fingerprint))

    def _column_for(self, key: str) -> str:
        is_taken = key.casefold() in map(str.casefold, (*self._fixed, RECORDED[-1]))
        return _as_text(" ".join((f"printed_{key}" if is_taken else key).split()))

    def append(self, setting: "ParameterValues", executions: "Mapping[str, Execution]") -> None:
        """One block, in the order it ran, with one write."""
        group, block = _group_of(setting), self.next_block(setting)
        rows = []
        printed = [{self._column_for(key): value for key, value in one.extras.items()} for one in executions.values()]
        if added := [key for key in dict.fromkeys(chain(*printed)) if key not in self._printed]:
            self._add_columns(added)
        for (name, one), numbers in zip(executions.items(), printed, strict=True):
            columns = one.columns()
            measured = [_written(name, columns[name]) for name in self._fixed[2 + len(group) :]]
            measured += [str(numbers.get(key, "")) for key in self._printed]
            rows.append([str(cell) for cell in (block, _as_text(name), *group, *measured, one.status)])
        self._rows += rows
        self._count_block(group, block)
        if self._needs_rewrite:
            self._rewrite()
            return
        remedy = "Check the disk, then run again to continue."
        with refusing_os_errors("cannot be written", remedy, self.path), self.path.open("ab") as stream:
            stream.write(_csv(rows))

    def _add_columns(self, names: list[str]) -> None:
        """For numbers that a command has begun to print. They are blank in earlier rows."""
        blanks = [""] * len(names)
        self._rows = [[*row[:-1], *blanks, row[-1]] for row in self._rows]
        self._printed = self._printed + names
        self._needs_rewrite = True

    def _count_block(self, group: tuple[str, ...], block: int) -> None:
        self._blocks[group] += 1
        self._last_block[group] = block

    def append_results(
        self,
        setting: "ParameterValues",
        results: "Mapping[str, Mapping[Benchmark, BenchmarkResult]]",
        skipped: Collection[str] = (),
    ) -> None:
        """One block of a suite. The file is replaced whole, since a block that lacked some rows would look finished."""
        assert self.suite
        group, block = _group_of(setting), self.next_block(setting)
        header = [name.removeprefix("'") for name in (*self._fixed, *self._printed, self._last)]
        rows = [dict(zip(header, row, strict=True)) for row in self._rows]
        added = []
        for name, reported in results.items():
            process = dict(zip(self._fixed, (str(block), _as_text(name), *group), strict=True))
            added += [process | _cells(benchmark, result) for benchmark, result in reported.items()]
        header = suite_rows.header_of(self.suite, [*rows, *added])
        rows_now = suite_rows.with_vanished(rows, added, self.suite, skipped)
        self._rows = [[row.get(name, "") for name in header] for row in rows_now]
        self._printed = list(map(_as_text, header[len(self._fixed) : -1]))
        self._count_block(group, block)
        self._write_record()
        self._rewrite()


def _cells(benchmark: "Benchmark", result: "BenchmarkResult") -> dict[str, str]:
    labels = {column: _as_text(text) for column, text in benchmark}
    return (
        labels | {column: repr(value) for column, value in result.values.items()} | {PASSED: str(result.passed).lower()}
    )


@contextmanager
def exclusively(data: Path) -> Iterator[None]:
    """The kernel drops the lock when its holder dies, so a killed run never blocks the next."""
    import fcntl

    path = data.with_name(f".{data.name}.lock")
    with refusing_os_errors("cannot be written", "Check the folder.", data):
        path.parent.mkdir(parents=True, exist_ok=True)
        stream = path.open("w")
    with stream:
        try:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if not os.path.samestat(os.fstat(stream.fileno()), path.stat()):
                raise BlockingIOError
        except OSError:
            raise refusal(
                "another `howsure run` is writing to it.", "Wait for that one to finish.", str(data)
            ) from None
        try:
            yield
        finally:
            path.unlink(missing_ok=True)
