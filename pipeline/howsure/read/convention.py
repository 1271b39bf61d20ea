"""What a benchmark tool's format says that a spec would otherwise have to.

A plain table says nothing about itself, so its spec names the measure, the systems and the groups. A tool's reader
knows these, and gives its table a `Convention`. That holds two things:

- Defaults for spec keys, in fields named after the keys. `columns/tool_defaults.py` lays the user's keys over them.
- What the file holds besides rows: notes that become caveats, summaries, and the commit that was measured.

A JMH file, for example, implies `measure: time`, `for_each: benchmark` and `cluster_by: fork`.

What only one reader needs does not belong here. That reader subclasses `Convention`, as criterion's does.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from typing import TYPE_CHECKING, Literal, NamedTuple

from howsure.caveats import Caveat
from howsure.errors import HowsureError, Problem
from howsure.numerics.series import Moments
from howsure.spec.keys import Measure

if TYPE_CHECKING:
    from howsure.read.table import Table


class Identity(NamedTuple):
    """The columns that tell one benchmark from another. The default for `for_each` is chosen among them."""

    #: The first holds the benchmark's name.
    columns: tuple[str, ...] = ()
    #: Those that may differ between files without making it another benchmark, such as hyperfine's command.
    incidental: tuple[str, ...] = ()
    #: Those that make groups even if the first rows have only one value, since later rows may have others.
    always_apart: tuple[str, ...] = ()
    #: Those that the name spells out, as `sort/1024` does the size. They replace it when one names the systems.
    parts_of_name: tuple[str, ...] = ()
    #: Those whose values come in an order that nobody chose, so that the first need not be the baseline.
    unordered: tuple[str, ...] = ()
    #: By column, every value as first seen. Only needed where the first rows of a long file may lack some.
    values: Mapping[str, Sequence[str]] = {}
    #: Maps the name of each benchmark whose time is part of another's to that other's name.
    find_parents: "Callable[[Table], Mapping[str, str]] | None" = None


class Evaluation(NamedTuple):
    """How a tool that scores a model's answers tells its questions apart. They give `pair_by` and `sampled`."""

    #: What the tool calls its questions, as a plural noun.
    noun: str
    #: The column that tells one question from another within a task.
    id: str
    task: str = "task"
    #: The column that tells apart several scorings of the same answers.
    scoring: str | None = None
    #: A column that changes if the question does, such as a hash of its text.
    fingerprint: str | None = None
    #: Some questions were asked several times.
    are_repeated: bool = False
    #: The one model that this file measured, if it says.
    model: str | None = None


class FailureColumn(NamedTuple):
    """The column that marks the rows that failed."""

    name: str
    #: What a failed row has there: false, an exit code, an error's message, or the name of the one measure that it
    #: lacks.
    holds: Literal["false", "exit code", "message", "measure"] = "false"
    #: Measures in which failed rows count too, such as a rate of errors.
    exempt: tuple[str, ...] = ()


class ToolSummary(NamedTuple):
    """A benchmark whose tool kept only its count, mean and standard deviation, and perhaps its median."""

    labels: Mapping[str, str]
    column: str
    moments: Moments
    median: float | None = None


class Note(NamedTuple):
    """A caveat on the benchmarks that have these labels, or on all of them if there are no labels."""

    labels: Mapping[str, str]
    caveat: type[Caveat]


class Commit(NamedTuple):
    id: str
    date: datetime


@dataclass(frozen=True)
class Convention:
    tool: str

    # Defaults for spec keys.

    #: Every measure. The first `default_count` are analysed when the spec names none.
    measures: tuple[Measure, ...]
    default_count: int = 1
    #: The file is a table whose other columns can be measures too.
    has_other_measures: bool = False
    for_each: Identity = field(default_factory=Identity)
    #: The column that names the systems, where one file may hold several.
    compare_by: str | None = None
    cluster_by: tuple[str, ...] = ()
    #: What the rows are, such as "requests". Only where each benchmark ran in one process or one load test.
    sampled: str | None = None
    #: Only where the measures are scores of answers. Those that are all 0 or 1 are proportions, and a blank is a loss.
    evaluation: Evaluation | None = None
    failed: FailureColumn | None = None
    #: By a spec key and a column, why that setting would mislead. k6's counters, say, cannot be a `measure`.
    refusals: Mapping[tuple[str, str], Problem] = field(default_factory=dict)

    # What the file holds besides rows.

    notes: tuple[Note, ...] = ()
    summaries: tuple[ToolSummary, ...] = ()
    #: The rows are means of sampled times, so a percentile of them would not be the percentile meant.
    is_averaged: bool = False
    #: The commit that the whole file measured, where the tool records it.
    commit: Commit | None = None
    #: Only where the table is a whole history: how its commits are ordered, in words.
    commit_order: str | None = None

    @property
    def default_measures(self) -> tuple[Measure, ...]:
        return self.measures[: self.default_count]

    @property
    def usable_measures(self) -> list[Measure]:
        """Those that are not refused, and that do more than mark failures."""
        marker = self.failed.name if self.failed else None
        return [one for one in self.measures if one.column != marker and ("measure", one.column) not in self.refusals]

    @property
    def model(self) -> str | None:
        """The one model that an evaluation's file measured. `compare_by` then tells it from those of other files."""
        return self.evaluation.model if self.evaluation else None

    def check(self, key: str, column: str) -> None:
        """Raises if this spec key must not name this column."""
        if problem := self.refusals.get((key, column)):
            raise HowsureError(problem)


def short_ids(ids: Sequence[str]) -> list[str]:
    """As git shows hashes: seven characters, or more where two would look alike."""
    distinct = set(ids)
    length = next(length for length in count(7) if len({one[:length] for one in distinct}) == len(distinct))
    return [one[:length] for one in ids]
