"""What every kind of input looks like once it is open."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from typing import NamedTuple, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howsure.caveats import Caveat, LeftOut
from howsure.errors import Problem
from howsure.numerics.series import Integers, Moments
from howsure.read.arrays import Columns, Flags, flags, in_one_piece
from howsure.spec.keys import Measure

MOST_COLUMNS = 10_000
#: How many of a table's first rows settle its units and decimal marks.
HEAD_ROWS = 2000


@dataclass(frozen=True)
class Source:
    #: What to open. It may hold credentials, so it is never shown.
    location: str = field(repr=False)
    #: As the spec has it, for reports.
    name: str
    #: As the user would type it here, for messages.
    shown: str
    #: The system that the whole file measures, if the spec says.
    system: str = ""


class Request(NamedTuple):
    """The columns wanted from a block, by position."""

    texts: tuple[int, ...]
    #: These may come as floats, and come as text if any cell is more than a plain number.
    numbers: tuple[int, ...]
    #: Among `texts`, those that name systems and groups or select rows. "Mean" may be a name there.
    names: frozenset[int] = frozenset()
    #: Among `texts`, those that tell groups, pairs and clusters apart.
    keys: frozenset[int] = frozenset()
    #: Stored numbers, times and lists among `texts` may stay so, for a caller that turns only a few rows into text.
    keeps_types: bool = False


class Rows(NamedTuple):
    columns: Columns
    lines: Integers
    #: Lines that hold no measurement, by their caveat.
    skipped: Mapping[type[LeftOut], Sequence[int]] = {}

    def column(self, position: int) -> pa.Array:
        return in_one_piece(self.columns[position])

    def first(self, count: int) -> list[list[str]]:
        return list(map(list, zip(*(column[:count].to_pylist() for column in self.columns.values()), strict=True)))

    def only(self, keep: Flags) -> "Rows":
        mask = pa.array(keep)
        return Rows({position: column.filter(mask) for position, column in self.columns.items()}, self.lines[keep])

    def distinct(self, positions: Sequence[int]) -> list[tuple[str, ...]]:
        """The combinations of these columns' cells, as first seen."""
        if not positions:
            return [()]
        # Tools write each benchmark's rows together, so most rows repeat the one above.
        columns, is_new = list(map(self.column, positions)), np.arange(len(self.lines)) == 0
        for column in columns:
            is_new[1:] |= flags(pc.not_equal(column[1:], column[:-1]))
        return list(dict.fromkeys(zip(*(column.filter(is_new).to_pylist() for column in columns), strict=True)))


class Block(Protocol):
    @property
    def size(self) -> int:
        """Its share of the table's `size`."""

    def rows(self, request: Request) -> Rows: ...


class Summary(NamedTuple):
    """A benchmark whose tool kept only its count, mean and standard deviation, and perhaps its median."""

    labels: Mapping[str, str]
    column: str
    moments: Moments
    median: float | None = None


class Note(NamedTuple):
    """A caveat on the benchmarks that have these labels."""

    labels: Mapping[str, str]
    caveat: type[Caveat]


class SavedRun(NamedTuple):
    """One benchmark's samples, where a tool keeps copies of them under several names."""

    benchmark: str
    saved_as: str
    #: Equal for copies.
    digest: int


class Commit(NamedTuple):
    id: str
    date: datetime


def short_ids(ids: Sequence[str]) -> list[str]:
    """As git shows hashes: seven characters, or more where two would look alike."""
    distinct = set(ids)
    length = next(length for length in count(7) if len({one[:length] for one in distinct}) == len(distinct))
    return [one[:length] for one in ids]


class Exam(NamedTuple):
    """How a tool that scores answers tells its questions apart. Its rows pair by question, in no order of time."""

    #: What the tool calls them, as a plural noun.
    noun: str
    #: The column that tells one question from another within a task.
    id: str
    task: str = "task"
    #: The column that tells apart several scorings of the same answers.
    scoring: str | None = None
    #: A column that is the same wherever the question is.
    fingerprint: str | None = None
    #: Some were asked several times.
    are_repeated: bool = False


@dataclass(frozen=True)
class Convention:
    """What a benchmark tool's format says that a spec would otherwise have to."""

    tool: str
    #: Every measure, and how many of the first are analysed when the spec names none.
    measures: tuple[Measure, ...]
    default_measures: int = 1
    #: The columns that together tell one benchmark from another.
    identity: tuple[str, ...] = ()
    #: Those of `identity` that may differ between files without making it another benchmark.
    incidental: tuple[str, ...] = ()
    #: Those of `identity` that make groups even if the head has only one value, since later rows may have others.
    always_apart: tuple[str, ...] = ()
    #: Every value of these labels, as first seen. The head of a long file may lack some.
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    #: The column that names the systems when one file holds several.
    systems: str | None = None
    #: Labels whose values come in an order that nobody chose, so that the first need not be the baseline.
    unordered: tuple[str, ...] = ()
    #: Where a file holds only one system, and `systems` tells it from those of other files: its name.
    only_system: str | None = None
    cluster_by: tuple[str, ...] = ()
    #: Where the measures are scores of answers. Those that are all 0 or 1 are proportions, and a blank is a loss.
    exam: Exam | None = None
    #: Where each benchmark ran in one process or one load test: what its rows are, as a plural noun.
    in_one_process: str | None = None
    #: A column of true and false; rows that are false failed. In a whole history it names the measure that failed.
    passed: str | None = None
    #: In place of `passed`, a column that is empty unless the row failed.
    error: str | None = None
    #: Measures in which failed rows count too, such as a rate of errors.
    keeps_failed: tuple[str, ...] = ()
    summaries: tuple[Summary, ...] = ()
    notes: tuple[Note, ...] = ()
    saved_runs: tuple[SavedRun, ...] = ()
    #: The rows are means of sampled times, so a percentile of them would not be the percentile meant.
    is_averaged: bool = False
    #: Those of `identity` that the benchmark's name spells out. They stand in for it when one names the systems.
    parts_of_name: tuple[str, ...] = ()
    #: Finds the benchmarks whose time is part of another's, and which other. It goes by the first of `identity`.
    find_parents: "Callable[[Table], Mapping[str, str]] | None" = None
    #: The file is a table whose other columns can be measures too.
    has_other_measures: bool = False
    #: Measures that this file holds but that would mislead, each with the reason.
    unusable: Mapping[str, Problem] = field(default_factory=dict)
    #: Labels that some of its `systems` lack, and that so cannot be clusters, each with the reason.
    not_clusters: Mapping[str, Problem] = field(default_factory=dict)
    #: Only where each row sums up a process: what is kept of its values besides their mean.
    within_processes: tuple[str, ...] | None = None
    #: The commit that the whole file measured, where the tool records it.
    commit: Commit | None = None
    #: Only where the table is a whole history: how its commits are ordered, in words.
    commit_order: str | None = None


class Table(Protocol):
    source: Source
    columns: list[str]
    #: Roughly its bytes.
    size: int
    has_header: bool
    #: None where the table is not text.
    separator: str | None
    convention: Convention | None
    #: Columns stored as numbers, to which no decimal mark applies.
    typed: frozenset[int]
    #: What was guessed about its header.
    remark: str | None
    #: The keys under `read` that its reader went by. `unheeded.py` refuses the others.
    heeds: frozenset[str]

    @property
    def head(self) -> Rows:
        """The first rows, all as text."""

    def blocks(self) -> Iterator[Block]: ...


def folded(name: str) -> str:
    """Column names match whatever their case and spacing."""
    return " ".join(name.replace("\ufeff", "").split()).casefold()
