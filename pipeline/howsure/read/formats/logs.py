"""Logs, read by `read.pattern`. Each line that the pattern is found in is a row, and its named groups are the columns.

A record that spans lines takes a pattern for each, in the log's order. A line of the last pattern makes a row, with
what the earlier ones have found since the record began. A record that breaks off makes a row too, with nulls, since a
run that crashed must not vanish. So does a log in which nothing is found.

Many logs are searched as one text, since a search costs much the same whatever its size. There each has a line 0
before its first, and the lines are counted straight through. Arrow matches with RE2, whose time grows only with the
text, whatever a spec's pattern is.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howsure.errors import Advice, Remedy, Setting, quoted
from howsure.numerics.series import Integers
from howsure.read import streams
from howsure.read.arrays import Flags, flags
from howsure.threads import in_order

CHECK = Advice("Check ", Setting("read", pattern=None), ". A column is a named group, as in (?P<ms>[\\d.]+).")
#: Stands among the patterns' positions for the start of a log, which ends any record before it.
_START = -1


class Unreadable(Exception):
    """Its line is counted through all the logs."""

    def __init__(self, cause: str, remedy: Remedy, line: int = 0) -> None:
        super().__init__(cause)
        self.cause, self.remedy, self.line = cause, remedy, line


class Records(NamedTuple):
    #: A cell is null where its record lacks that line.
    columns: dict[str, pa.Array]
    lines: Integers
    #: How many lines some pattern fits, and how many there are.
    used: int
    total: int


class _Found(NamedTuple):
    """Where one pattern is found, and a struct of its groups for each such line."""

    lines: Integers
    groups: pa.Array


def records_in(
    logs: Iterable[streams.TextFile | None],
    patterns: Sequence[str],
    is_measured: Callable[[str], bool],
    starts: list[int],
) -> Records:
    """None is an empty log. Each log's line 0 is added to `starts` as it is reached, so that an error can be placed."""
    parts: list[list[_Found]] = [[] for _ in patterns]
    count = 0
    for found, length in in_order(partial(_search, patterns), streams.in_batches(_blocks(logs, starts), _size)):
        count += length
        for own, one in zip(parts, found, strict=True):
            own.append(one)
    found = [_joined(own) for own in parts]
    names = [group.name for one in found for group in one.groups.type]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise Unreadable(f"two groups of the pattern are called {quoted(twice)}.", "Rename one.")
    lines, columns = _assembled(found, np.array(starts), is_measured)
    used = np.count_nonzero(np.bincount(np.concatenate([one.lines for one in found])))
    return Records(columns, lines, int(used), count - len(starts))


class _Block(NamedTuple):
    first_line: int
    #: Whole lines, each ending in a line feed.
    text: bytes


def _size(block: _Block) -> int:
    return len(block.text)


def _blocks(logs: Iterable[streams.TextFile | None], starts: list[int]) -> Iterator[_Block]:
    line = 0
    for log in logs:
        starts.append(line)
        for text in _texts(log):
            yield _Block(line, text)
            line += text.count(b"\n")


def _texts(log: streams.TextFile | None) -> Iterator[bytes]:
    yield b"\n"
    if log is None:
        return
    with log.utf8() as stream:
        while text := stream.read(streams.HEAD_BYTES * 16) + stream.readline():
            # A lone carriage return ends a line too, as after a progress bar.
            yield text.replace(b"\r\n", b"\n").replace(b"\r", b"\n").removesuffix(b"\n") + b"\n"


def _search(patterns: Sequence[str], blocks: Sequence[_Block]) -> tuple[list[_Found], int]:
    """Also how many lines these blocks have."""
    whole = b"".join(block.text for block in blocks)[:-1].decode(errors="replace")
    text, first = pc.split_pattern(pa.array([whole]), "\n").flatten(), blocks[0].first_line
    return [_found_in(text, first, pattern) for pattern in patterns], len(text)


def _found_in(text: pa.Array, first_line: int, pattern: str) -> _Found:
    try:
        # Finding the lines is several times as quick as taking them apart.
        is_found = flags(pc.match_substring_regex(text, pattern))
        lines, text = first_line + np.flatnonzero(is_found), text.filter(is_found)
        groups = pc.extract_regex(text, pattern)
    except pa.ArrowInvalid as error:
        advice = Advice(CHECK, " Write (?:...) for a group that is no column.")
        raise Unreadable(f"the pattern cannot be used: {str(error).rstrip('.')}.", advice) from None
    if not groups.type.num_fields:
        raise Unreadable("the pattern has no named group.", CHECK)
    # Only the first would be read, and a run that was killed in mid-line would get the next one's result.
    if not pattern.startswith("^") and (is_twice := pc.count_substring_regex(text, pattern).to_numpy() > 1).any():
        remedy = "Make the pattern stricter, or start it with ^.*? to take the first. Each result needs its own line."
        raise Unreadable("the pattern is found twice in this line.", remedy, int(lines[is_twice.argmax()]))
    return _Found(lines, groups)


def _joined(parts: Sequence[_Found]) -> _Found:
    return _Found(np.concatenate([one.lines for one in parts]), pa.concat_arrays([one.groups for one in parts]))


def _assembled(
    found: Sequence[_Found], starts: Integers, is_measured: Callable[[str], bool]
) -> tuple[Integers, dict[str, pa.Array]]:
    """Each row's line, and the columns."""
    # Every start and match in order, with the position of its pattern.
    events = [starts, *(one.lines for one in found)]
    order = np.argsort(np.concatenate(events), kind="stable")
    lines = np.concatenate(events)[order]
    pattern = np.repeat(np.arange(_START, len(found)), list(map(len, events)))[order]
    ends = np.flatnonzero(np.append(pattern[1:] <= pattern[:-1], True))

    columns: dict[str, pa.Array] = {}
    is_whole, is_sound = np.ones(len(ends), bool), np.ones(len(ends), bool)
    # By measured column: the rows that are the first to use their match.
    is_fresh: dict[str, Flags] = {}
    for at, one in enumerate(found):
        # A match holds until the same pattern, or an earlier one, is found again.
        latest = np.maximum.accumulate(np.where(pattern <= at, np.arange(len(pattern)), 0))[ends]
        is_there = pattern[latest] == at
        taken = one.groups.take(pa.array(np.cumsum(pattern == at)[latest] - 1, mask=~is_there))
        names = [group.name for group in taken.type]
        columns |= zip(names, taken.flatten(), strict=True)
        is_fresh |= dict.fromkeys(filter(is_measured, names), np.diff(latest, prepend=-1) > 0)
        is_whole &= is_there
        # A line with nothing to measure, such as a solver's answer, is listed to show that the run got so far.
        is_sound &= is_there | any(map(is_measured, names))
    _check_order(found, has_whole_record=bool(is_whole.any()))
    # No run may take over the measurement of the one before.
    columns |= {name: pc.if_else(fresh & is_sound, columns[name], None) for name, fresh in is_fresh.items()}
    return lines[ends], columns


def _check_order(found: Sequence[_Found], has_whole_record: bool) -> None:
    """The first run may only have skipped a line. Then that pattern is found less often, and other runs are whole."""
    for at, (one, later) in enumerate(pairwise(own.lines for own in found)):
        is_before = len(later) and (not len(one) or later[0] < one[0])
        is_swapped = len(one) and (len(one) == len(later) or not has_whole_record)
        if is_before and (at == 0 or is_swapped):
            cause = f"this line fits pattern {at + 2}, and none before it fits pattern {at + 1}."
            raise Unreadable(cause, "List the patterns in the order of the log.", int(later[0]))
