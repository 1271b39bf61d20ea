"""Which `-8` at the end of a Go benchmark's name counts processors, and which is part of the name, as in `sha-256`.

Go adds GOMAXPROCS to every name, except on one processor. So only the names of a whole file can tell.
"""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

#: Go never writes -1, or a leading zero.
_SUFFIX = re.compile(r"(.*)-([2-9]|[1-9]\d{1,3})")
#: With no other evidence, a larger number is more likely a size or a digest's length.
_MOST_USUAL = 192
#: `-cpu` lists start low.
_MOST_AT_FIRST = 8


class Name(NamedTuple):
    benchmark: str
    processors: int = 1

    @property
    def suffix(self) -> str:
        return f"-{self.processors}" if self.processors > 1 else ""


def split_names(names: Collection[str]) -> dict[str, Name]:
    """Each of one file's names, without its count of processors."""
    split = {name: Name(match[1], int(match[2])) for name in names if (match := _SUFFIX.fullmatch(name))}
    whole = {name: Name(name) for name in names}
    # A function's name has no hyphen, so there the number is surely a count.
    sure = {name: one for name, one in split.items() if "/" not in name}
    if repeats := _repeats_of_one_processor(whole, split):
        return whole | sure | repeats
    if len(split) < len(whole):
        counts = {one.processors for one in sure.values()}
        return whole | {name: one for name, one in split.items() if one.processors in counts}
    return split if sure or _look_like_counts(split.values()) else whole


def _repeats_of_one_processor(whole: Collection[str], split: dict[str, Name]) -> dict[str, Name]:
    """Under `-cpu 1,2`, most names come again with -2."""
    repeats = {name: one for name, one in split.items() if one.benchmark in whole}
    times, benchmarks = Counter(one.processors for one in repeats.values()), len(whole) - len(repeats)
    sure = {one.processors for name, one in repeats.items() if "/" not in name}
    counts = sure | {count for count, seen in times.items() if 2 * seen > benchmarks}
    return {name: one for name, one in repeats.items() if one.processors in counts}


def _look_like_counts(names: Collection[Name]) -> bool:
    counts = {one.processors for one in names}
    if len(counts) == 1:
        return len(names) > 1 or max(counts) <= _MOST_USUAL
    return min(counts, default=0) <= _MOST_AT_FIRST and max(counts, default=0) <= _MOST_USUAL
