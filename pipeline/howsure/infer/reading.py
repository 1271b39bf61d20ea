"""One way to read a table: the roles that its columns have so far, as a spec's keys."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from howsure import statistics
from howsure.columns import failures
from howsure.errors import Advice, HowsureError, Phrase, Remedy, Setting, refusal
from howsure.infer.evidence import patterns
from howsure.infer.evidence.column import ColumnProfile
from howsure.infer.evidence.observations import Observations
from howsure.infer.evidence.profile import MOST_PARTNERS, Profile
from howsure.numerics.series import Floats, Integers
from howsure.statistics import Statistic

#: By a measure's key, one value for all the measures, or one for each.
Options = Mapping[str, Sequence[Any]]
POOL = Phrase(for_flags="--pool", for_spec="removing it")
_RANK = Phrase(for_flags="--rank", for_spec="`rank: true`")
_NOTHING_MORE = Phrase(for_flags="--pool", for_spec="and `pool=True`")
_KEYS_OF_COLUMNS = (
    *("compare_by", "order_by", "where", "measure", "pair_by", "cluster_by", "for_each", "segment_by"),
    *("against", "factors", "block_by", "count"),
)


class Offer(NamedTuple):
    """A question that was not asked, and how to ask it."""

    #: As in the name of its page in the docs.
    question: str
    #: To follow "to".
    purpose: str
    #: What to add to `compare`: a spec's keys, and a measure's.
    keys: Mapping[str, Any]
    options: Options
    #: Its keys are the whole design, and nothing more is to be inferred.
    is_complete: bool = False

    @property
    def settings(self) -> Advice:
        values = {key: value for key, value in {**self.keys, **self.options}.items() if key != "rank"}
        parts = [(_RANK, "rank" in self.keys), (Setting(**values), values), (_NOTHING_MORE, self.is_complete)]
        wanted = [part for part, is_wanted in parts if is_wanted]
        return Advice(*wanted[:1], *(Advice(" ", part) for part in wanted[1:]))

    @property
    def remark(self) -> Advice:
        """To follow "assumed"."""
        return Advice("not asked to ", self.purpose, " (", self.settings, " does)")


class Doubt(NamedTuple):
    """Why a column that a reading leaves unused may change its answer."""

    #: A clause.
    cause: str
    #: How to use the column, if there is a way.
    use: Offer | None


@dataclass
class Guess:
    """`keys` are a spec's, with `measure` as a list of column names."""

    keys: dict[str, Any]
    said: list[Remedy] = field(default_factory=list)
    #: By column, the value that counts as a success.
    successes: dict[str, str] = field(default_factory=dict)
    #: By column of successes, that of their trials.
    trials: dict[str, str] = field(default_factory=dict)
    #: By column, the keys of its measure that were inferred, such as `sd`.
    measure_keys: dict[str, dict[str, str]] = field(default_factory=dict)
    #: Other questions that the table seems fit for.
    offers: list[Offer] = field(default_factory=list)
    #: Sentences for the conclusion, about columns that may make it misleading.
    doubts: list[Advice] = field(default_factory=list)

    def assume(self, key: str, value: str | list[str], why: Remedy) -> None:
        self.keys[key] = value
        self.said.append(Advice(f"{key}: {value if isinstance(value, str) else ', '.join(value)} (", why, ")"))


class ColumnKind(Enum):
    """What a column is in itself, before it has a role in the design."""

    MEASURE = auto()
    #: Words such as pass and fail.
    OUTCOME = auto()
    #: Values that recur and were chosen: systems, benchmarks, settings, traits.
    LABEL = auto()
    #: Tells runs, people or questions apart.
    ID = auto()
    TIME = auto()
    #: A constant, or text that a run produced.
    OTHER = auto()


@dataclass(kw_only=True)
class TableReading(Guess):
    """A guess in progress at a plain table. A step that forks it makes copies, with `varied` or `assuming`."""

    profile: Profile
    options: Options
    #: Groups, clusters and pairs may be inferred.
    may_split: bool
    kinds: dict[str, ColumnKind] = field(default_factory=dict)
    #: Where each system is a column, those columns.
    wide: list[str] = field(default_factory=list)
    #: The columns that were found to make groups, until they are all known and become `for_each`.
    groups: list[str] = field(default_factory=list)
    #: Columns that have a role, though no key of the spec's own names them.
    taken: set[str] = field(default_factory=set)

    def varied(self, **changes: Any) -> "TableReading":
        """A copy that can change without this one."""
        own: dict[str, Any] = {name: copy(value) for name, value in vars(self).items() if name != "profile"}
        return replace(self, **own | changes)

    def assuming(self, key: str, value: str | list[str], why: Remedy) -> "TableReading":
        reading = self.varied()
        reading.assume(key, value, why)
        return reading

    def refusal(self, cause: str, remedy: Remedy) -> HowsureError:
        return refusal(cause, remedy, self.profile.table.source.shown)

    @property
    def has_claim(self) -> bool:
        return "hypothesis" in self.keys

    @property
    def is_comparison(self) -> bool:
        return bool(self.wide) or len(self.profile.tables) > 1 or "compare_by" in self.keys

    def chosen(self, *keys: str) -> list[str]:
        """The columns that these keys name."""
        named: list[str] = []
        for key in keys:
            value = self.keys.get(key, ())
            named += [value] if isinstance(value, str) else value
        return list(filter(None, map(self.profile.header, named)))

    def free(self, *kinds: ColumnKind) -> list[ColumnProfile]:
        """The columns that have no role yet: those of these kinds, or all."""
        taken = {*self.taken, *self.wide, *self.groups, *self.chosen(*_KEYS_OF_COLUMNS)}
        # Whether a run failed can be measured too, but the mean of its exit codes would mean nothing.
        taken |= {name for name, marker in self.profile.markers.items() if marker.meaning in failures.CODES}
        free = [column for name, column in self.profile.columns.items() if name not in taken]
        return [column for column in free if not kinds or self.kinds.get(column.name) in kinds]

    def systems(self) -> Integers:
        """A code for each row's system: by `compare_by`, or else by its file."""
        codes = [self.profile[name].codes for name in self.chosen("compare_by")]
        return patterns.combined(*codes) if codes else self.profile.files

    def system_names(self) -> list[str]:
        """As first seen. Those of several columns are joined by a space."""
        columns = [self.profile[name] for name in self.chosen("compare_by")]
        if len(columns) < 2:
            return self.wide or (columns[0].values if columns else [])
        rows = dict.fromkeys(zip(*(column.cells for column in columns), strict=True))
        return [name for row in rows if (name := " ".join(filter(None, row)))]

    def observations(self) -> Observations:
        """The measurements as the roles so far lay them out."""
        profile, rows = self.profile, np.arange(self.profile.rows)
        splits = [*self.groups, *self.chosen("for_each", "factors", "block_by")]
        groups = patterns.combined(profile.kinds, *(profile[name].codes for name in splits))
        if not self.wide:
            measured = [profile[name] for name in self.chosen("measure")] or self.free(
                ColumnKind.MEASURE, ColumnKind.OUTCOME
            )
            return Observations(
                rows, self.systems(), groups, [self._counted(one.numbers) for one in measured[:MOST_PARTNERS]]
            )
        columns = [profile[name] for name in self.wide[:MOST_PARTNERS]]
        systems, rows = np.nonzero([column.is_filled for column in columns])
        values = np.array([column.numbers for column in columns])[systems, rows]
        return Observations(
            rows, patterns.renumbered(systems), patterns.renumbered(groups[rows]), [self._counted(values)]
        )

    def _counted(self, values: Floats) -> Floats:
        """Under a timeout, a run with no time is not lost: it is among the slowest."""
        if "timeout" not in self.options:
            return values
        return np.where(np.isfinite(values), values, np.max(values, initial=0, where=np.isfinite(values)))


def statistics_in(options: Options) -> list[Statistic]:
    """Those that the user asked for. A misspelt one is refused later, when the spec loads."""
    return list(filter(None, (statistics.find(name.casefold()) for name in options.get("statistic", ()))))
