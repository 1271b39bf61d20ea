"""A log, read by `read.pattern`. Each line that the pattern is found in is a row, and its named groups are the columns.

A record that spans lines takes a pattern for each, in the log's order. A line of the last pattern makes a row, with
what the earlier ones have found since the record began. A record that breaks off makes a row too, with blanks, since a
run that crashed must not vanish.

Arrow matches with RE2, whose time grows only with the text, whatever a spec's pattern is.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howsure.errors import Advice, Setting, quoted, refusal
from howsure.numerics.series import Integers
from howsure.read import streams
from howsure.read.arrays import flags
from howsure.read.formats.arrow_tables import arrow_table
from howsure.read.table import Table, folded
from howsure.spec import dimensions, expressions
from howsure.spec.keys import Spec
from howsure.threads import in_order

_CHECK = Advice("Check ", Setting("read", pattern=None), ". A column is a named group, as in (?P<ms>[\\d.]+).")


class _Found(NamedTuple):
    """Where one pattern is found, and a struct of its groups for each such line."""

    lines: Integers
    groups: pa.Array


class LinesUsed(str):
    """A log's remark, which can be added up over many."""

    used: int
    lines: int
    #: For each column that some record lacks, the line of the first such.
    first_gaps: Mapping[str, int] = {}

    def __new__(cls, used: int, lines: int, logs: int = 1) -> "LinesUsed":
        where = f"the {lines:,} lines in {logs:,} logs" if logs > 1 else f"the log's {lines:,} lines"
        remark = super().__new__(cls, f"the pattern fits {used:,} of {where}, and any others are skipped")
        remark.used, remark.lines = used, lines
        return remark


def remarks_of(tables: Sequence[Table]) -> list[str]:
    """Each once, and one for all the logs."""
    logs = [table.remark for table in tables if isinstance(table.remark, LinesUsed)]
    if logs:
        return [LinesUsed(sum(one.used for one in logs), sum(one.lines for one in logs), len(logs))]
    return list(dict.fromkeys(table.remark for table in tables if table.remark))


def log_table(file: streams.TextFile, patterns: Sequence[str]) -> Table:
    """A log in which nothing is found is one row of blanks, on line 0. `check_logs` says whether that will do."""
    found, count = _search(file, patterns)
    lines, columns = _records(file, found)
    filled = {name: cells.fill_null("") for name, cells in columns.items()}
    table = arrow_table(file.source, pa.table(filled), lines=lines)
    table.used_keys = frozenset({"pattern", "encoding"})
    used = int(np.count_nonzero(np.bincount(np.concatenate([one.lines for one in found]))))
    table.remark = remark = LinesUsed(used, count)
    gaps = {name: flags(cells.is_null()) for name, cells in columns.items() if cells.null_count}
    remark.first_gaps = {name: int(lines[is_gap.argmax()]) for name, is_gap in gaps.items()}
    return table


def measured_in(spec: Spec) -> frozenset[str]:
    """The columns that measures and formulas read, each without its unit."""
    named = [name for one in spec.measure for name in (one.column, *one.further_columns.values()) if name]
    named += _read_by(spec.derive.values())
    return frozenset(map(_stem, named)) - set(map(_stem, _labels_in(spec)))


def _labels_in(spec: Spec) -> list[str]:
    conditions = _read_by(expressions.conditions_in(spec.where).values())
    return [*spec.compare_by, *spec.for_each, *spec.pair_by, *spec.cluster_by, *spec.where, *conditions]


def _read_by(formulas: Iterable[str]) -> list[str]:
    return [name for text in formulas for name in expressions.columns_in(expressions.parse(text))]


def _stem(column: str) -> str:
    return folded(dimensions.split_header(column)[0])


def check_logs(spec: Spec, tables: Sequence[Table]) -> None:
    """Under a timeout, a log with no result is a run that did not finish, unless they all are."""
    empty = [table for table in tables if table.head.lines[0] == 0]
    if empty and (not any(measure.timeout for measure in spec.measure) or len(empty) == len(tables)):
        hint = Advice(" If that run timed out, give the measure its ", Setting(timeout=None), ".")
        remedy = Advice(_CHECK, hint) if len(empty) < len(tables) else _CHECK
        raise refusal("the pattern is found in none of its lines.", remedy, empty[0].source.shown)
    for table in tables:
        if isinstance(table.remark, LinesUsed):
            _refuse_runs_of_nobody(spec, table, table.remark.first_gaps)


def _refuse_runs_of_nobody(spec: Spec, table: Table, first_gaps: Mapping[str, int]) -> None:
    """A run that broke off before it said whose it was would count against no system, or be filtered out."""
    measures = {_stem(measure.column or "") for measure in spec.measure}
    labels = set(map(_stem, _labels_in(spec))) - measures
    for column, line in first_gaps.items():
        if _stem(column) in labels:
            cause = f"a run breaks off before its {quoted(column)} is found, so there is no telling where it counts."
            remedy = "Take that column from the file's path, or from a line that each run prints when it starts."
            raise refusal(cause, remedy, table.source.shown, line or None)


def _search(file: streams.TextFile, patterns: Sequence[str]) -> tuple[list[_Found], int]:
    """Also how many lines there are."""

    def search(block: bytes) -> tuple[list[_Found], int]:
        text = _lines_of(block)
        found = [_found_in(file, text, pattern) for pattern in patterns]
        if len(patterns) > 1:
            _refuse_two_starts(file, text.take(found[0].lines - 1), patterns[0])
        return found, len(text)

    parts = [[_found_in(file, pa.array([], pa.string()), pattern)] for pattern in patterns]
    count = 0
    with file.utf8() as stream:
        blocks = iter(lambda: stream.read(streams.HEAD_BYTES * 16) + stream.readline(), b"")
        for found, length in in_order(search, blocks):
            for own, (lines, groups) in zip(parts, found, strict=True):
                own.append(_Found(count + lines, groups))
            count += length
    joined = [
        _Found(np.concatenate([one.lines for one in own]), pa.concat_arrays([one.groups for one in own]))
        for own in parts
    ]
    return joined, count


def _refuse_two_starts(file: streams.TextFile, starts: pa.Array, pattern: str) -> None:
    """A run that is killed in the middle of a line would otherwise get the next one's result."""
    twice = starts.filter(pc.greater(pc.count_substring_regex(starts, pattern), 1))
    if len(twice):
        cause = f"the first pattern is found twice in the line {quoted(twice[0].as_py(), 100)}."
        remedy = "If a run was killed before it ended its line, end it. Otherwise make the pattern stricter."
        raise refusal(cause, remedy, file.source.shown)


def _lines_of(block: bytes) -> pa.Array:
    """A lone carriage return ends a line too, as after a progress bar."""
    text = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n").removesuffix(b"\n").decode(errors="replace")
    return pc.split_pattern(pa.array([text]), "\n").flatten()


def _found_in(file: streams.TextFile, text: pa.Array, pattern: str) -> _Found:
    try:
        # Finding the lines is several times as quick as taking them apart.
        is_found = flags(pc.match_substring_regex(text, pattern))
        groups = pc.extract_regex(text.filter(is_found), pattern)
    except pa.ArrowInvalid as error:
        remedy = Advice(_CHECK, " Write (?:...) for a group that is no column.")
        raise refusal(f"the pattern cannot be used: {str(error).rstrip('.')}.", remedy, file.source.shown) from None
    if not groups.type.num_fields:
        raise refusal("the pattern has no named group.", _CHECK, file.source.shown)
    return _Found(1 + np.flatnonzero(is_found), groups)


def _records(file: streams.TextFile, found: Sequence[_Found]) -> tuple[Integers, dict[str, pa.Array]]:
    """Each row's line, and the columns. A cell is null where its record lacks that line."""
    names = [group.name for one in found for group in one.groups.type]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise refusal(f"two groups of the pattern are called {quoted(twice)}.", "Rename one.", file.source.shown)
    lines = np.concatenate([one.lines for one in found])
    if not len(lines):
        return np.zeros(1, np.int64), {name: pa.nulls(1, pa.string()) for name in names}

    # Every match in the log's order, with the position of its pattern.
    order = np.argsort(lines, kind="stable")
    lines, pattern = lines[order], np.repeat(np.arange(len(found)), [len(one.lines) for one in found])[order]
    ends = np.flatnonzero(np.append(pattern[1:] <= pattern[:-1], True))

    columns: dict[str, pa.Array] = {}
    is_whole = np.ones(len(ends), bool)
    for at, one in enumerate(found):
        # A match holds until the same pattern, or an earlier one, is found again.
        latest = np.maximum.accumulate(np.where(pattern <= at, np.arange(len(pattern)), 0))[ends]
        is_lacking = pattern[latest] != at
        is_whole &= ~is_lacking
        taken = one.groups.take(pa.array(np.cumsum(pattern == at)[latest] - 1, mask=is_lacking))
        is_first_use = np.diff(latest, prepend=-1) > 0
        for group, cells in zip(taken.type, taken.flatten(), strict=True):
            is_measured = _stem(group.name) in file.source.measured
            columns[group.name] = pc.if_else(is_first_use, cells, None) if is_measured else cells
    _check_order(file, found, has_whole_record=bool(is_whole.any()))
    return lines[ends], columns


def _check_order(file: streams.TextFile, found: Sequence[_Found], has_whole_record: bool) -> None:
    """The first run may only have skipped a line. Then that pattern is found less often, and other runs are whole."""
    for at, (one, later) in enumerate(pairwise(own.lines for own in found)):
        is_before = len(later) and (not len(one) or later[0] < one[0])
        is_swapped = len(one) and (len(one) == len(later) or not has_whole_record)
        if is_before and (at == 0 or is_swapped):
            cause = f"this line fits pattern {at + 2}, and none before it fits pattern {at + 1}."
            raise refusal(cause, "List the patterns in the order of the log.", file.source.shown, int(later[0]))
