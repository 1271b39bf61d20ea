"""Every cleaned row in file order, for questions that fit a model."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

import numpy as np

from howsure.caveats import Caveat, FailedRuns
from howsure.columns import KEY_JOINT, Binding, Cleaned, Tallies, TidyNeeds
from howsure.columns.blocks import Labels, TidyBlock, encoded
from howsure.columns.ledger import Group, Ledger, places
from howsure.numerics.codes import rank_within
from howsure.numerics.samples import VALUE
from howsure.numerics.series import Floats, Integers
from howsure.read.arrays import Flags, factorized
from howsure.read.headers import find
from howsure.read.table import Request, Table
from howsure.units.cases import Measurements
from howsure.units.label_counts import Succession, condensed
from howsure.units.tool_notes import faults_in
from howsure.units.tool_summaries import summaries_as_rows
from howsure.units.workers import Workers, jobs_of

Name = TypeVar("Name", str, Group)


class Numbers(NamedTuple):
    values: Floats
    unit: str | None


@dataclass(frozen=True, kw_only=True)
class TidyRows(Measurements):
    """Each array has an entry for each row. There are no `cases`; a row that lacks a label or a number is left out."""

    #: The values of `for_each`, as first seen, and each row's position among them.
    groups: list[Group]
    group_codes: Integers
    #: From `compare_by` or the names under `data`. With neither, its one name is empty.
    system: Labels
    cluster: Labels | None
    #: The factors and the other labels, by the names that they were asked for by.
    labels: Mapping[str, Labels]
    #: By measure. NaN where a value is missing, its run failed, or a tool's benchmark has no such measure.
    values: list[Floats]
    numbers: Mapping[str, Numbers]
    #: Each row's file and line; see `ledger.file_and_line`.
    places: Integers
    ledger: Ledger
    tables: Sequence[Table]
    #: Where labels are only counted: how many rows each of these stands for, and each group's order of labels.
    repeats: Integers | None
    successions: Mapping[Group, Succession]
    #: In a history, once it is settled: the codes of the commits, oldest first.
    order: Integers | None = None
    #: In a history: the position of the newest commit at which it left its machine for one of unknown speed.
    moved_at: int | None = None

    @property
    def files(self) -> Integers:
        """Each row's position among the tables."""
        starts = [places(file, np.zeros(1, np.int64))[0] for file in range(len(self.tables))]
        return np.searchsorted(starts, self.places, side="right") - 1

    def column(self, name: str) -> Labels:
        """One that was not asked for, so that a blank in it cost no row. It is blank in a file that lacks it."""
        parts, found = [Labels(np.zeros(1, np.int64), [""])], [np.array([-1])]
        for file, table in enumerate(self.tables):
            if (position := find(table, name)) is not None:
                for block in table.blocks():
                    rows = block.rows(Request((position,), ()))
                    parts.append(encoded(rows, position))
                    found.append(places(file, rows.lines))
        (codes, names), read = _joined(parts), np.concatenate(found)
        at = np.searchsorted(read, self.places, side="right") - 1
        kept, seen = factorized(codes[np.where(read[at] == self.places, at, 0)])
        return Labels(kept, [names[code] for code in seen])

    @property
    def has_values(self) -> bool:
        return any(not np.isnan(own).all() for own in self.values) if self.values else len(self.places) > 0

    def group_named(self, group: int) -> dict[str, str]:
        """As a finding has it."""
        return dict(zip(self.study.spec.for_each, self.groups[group], strict=True))

    def caveats(self, group: int, measure: int = 0) -> list[Caveat]:
        """About the rows that this group and measure lost, and any fault that a tool noted."""
        is_accepted = self.study.spec.failed is not None
        caveats = self.ledger.caveats(self.groups[group], (), measure, self.tables)
        lost = [replace(one, accepted=is_accepted) if isinstance(one, FailedRuns) else one for one in caveats]
        faults = {kind for table in self._noted for kind in faults_in(self.study.spec, table, self.groups[group])}
        return [*lost, *(kind() for kind in sorted(faults, key=lambda kind: kind.code))]

    @cached_property
    def _noted(self) -> list[Table]:
        """The files with a tool's notes. In a history only the newest commit's count, or a fault would never pass."""
        noted = [file for file, table in enumerate(self.tables) if table.convention and table.convention.notes]
        if noted and self.order is not None:
            noted = np.intersect1d(noted, self.files[self.system.codes == self.order[-1]]).tolist()
        return [self.tables[file] for file in noted]

    def lost(self, group: int, measure: int = 0) -> Mapping[str, int]:
        """How many values this group and measure lost, by the code of the cause."""
        return self.ledger.lost_by(self.groups[group], "", (), measure)


class _Part(NamedTuple):
    file: int
    groups: list[Group]
    values: list[Floats]
    block: TidyBlock
    repeats: Integers = np.zeros(0, np.int64)
    successions: Mapping[int, Succession] = {}


def reduce_tidy(binding: Binding, tallies: Tallies, workers: Workers) -> TidyRows:
    needs, spec, columns = binding.needs.tidy, binding.study.spec, binding.readings[0].tidy
    assert needs
    assert columns
    parts = sorted(_parts(binding, needs, tallies, workers), key=lambda part: part.file)
    tallies.check()
    group_codes, groups = _joined((part.block.cells, part.groups) for part in parts)
    system, *others = (Labels(*_joined(part.block.labels[at] for part in parts)) for at in range(len(columns.labels)))
    cluster, named = others[: len(columns.cluster)], others[len(columns.cluster) :]
    rows = TidyRows(
        tallies.settled_study(),
        [],
        "data",
        binding.implied,
        groups=groups,
        group_codes=group_codes,
        system=system,
        cluster=_combined(cluster) if cluster else None,
        labels=dict(zip((*needs.factors, *needs.labels), named, strict=True)),
        values=_end_to_end(part.values for part in parts),
        numbers=_with_units(binding, _end_to_end(part.block.numbers for part in parts)),
        places=np.concatenate([part.block.places for part in parts]),
        ledger=tallies.ledger,
        tables=binding.tables,
        repeats=np.concatenate([part.repeats for part in parts]) if needs.counted_as else None,
        successions=_successions(parts),
    )
    if spec.warmup:
        is_warm = _is_past_warmup(rows, needs)
        tallies.warmed, rows = int((~is_warm).sum()), _only(rows, is_warm)
    return replace(rows, rows=tallies.row_counts)


def _parts(binding: Binding, needs: TidyNeeds, tallies: Tallies, workers: Workers) -> Iterator[_Part]:
    jobs = jobs_of(binding)
    for job in jobs:
        if cleaned := summaries_as_rows(binding, *job):
            yield _part(needs, cleaned, tallies.admit(cleaned.tally))
    with_rows = [job for job in jobs if len(job.table.head.lines) or not job.table.convention]
    yield from workers.reduce(with_rows, tallies.admit, partial(_part, needs))


def _part(needs: TidyNeeds, cleaned: Cleaned, _: object) -> _Part:
    block, file, groups = cleaned.tidy, cleaned.tally.file, [group for group, _ in cleaned.tally.cells]
    assert block
    if needs.counted_as:
        return _Part(file, groups, [], *condensed(block, needs.counted_as(block.labels[-1].names)))
    return _Part(file, groups, [columns[VALUE] for columns in cleaned.measured], block)


def _successions(parts: Iterable[_Part]) -> dict[Group, Succession]:
    found: dict[Group, Succession] = {}
    for part in parts:
        for at, later in part.successions.items():
            group = part.groups[at]
            found[group] = found[group].followed_by(later) if group in found else later
    return found


def _joined(parts: Iterable[tuple[Integers, list[Name]]]) -> tuple[Integers, list[Name]]:
    """Each block has its own codes. These are codes for all of them."""
    known: dict[Name, int] = {}
    codes = [np.array([known.setdefault(name, len(known)) for name in names], np.int32)[own] for own, names in parts]
    return np.concatenate(codes), list(known)


def _end_to_end(parts: Iterable[list[Floats]]) -> list[Floats]:
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


def _with_units(binding: Binding, columns: list[Floats]) -> dict[str, Numbers]:
    return {one.label: Numbers(values, one.unit) for one, values in zip(binding.numbers, columns, strict=True)}


def _combinations(columns: Sequence[Integers]) -> Integers:
    """Numbers the rows' combinations from 0, as first seen."""
    codes = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        codes = factorized(codes * (int(column.max(initial=0)) + 1) + column)[0].astype(np.int64)
    return codes


def _combined(labels: Sequence[Labels]) -> Labels:
    codes = _combinations([label.codes for label in labels])
    examples = np.zeros(codes.max(initial=-1) + 1, np.int64)
    examples[codes] = np.arange(len(codes))
    texts = zip(*([label.names[code] for code in label.codes[examples].tolist()] for label in labels), strict=True)
    return Labels(codes, [KEY_JOINT.join(filter(None, own)) for own in texts])


def _is_past_warmup(rows: TidyRows, needs: TidyNeeds) -> Flags:
    labels = (rows.system, rows.cluster, *(rows.labels[name] for name in needs.factors))
    keys = [rows.group_codes, *(label.codes for label in labels if label)]
    return rank_within(_combinations(keys)) >= rows.study.spec.warmup


def _only(rows: TidyRows, keep: Flags) -> TidyRows:
    def kept(labels: Labels) -> Labels:
        codes, seen = factorized(labels.codes[keep])
        return Labels(codes, [labels.names[code] for code in seen])

    return replace(
        rows,
        group_codes=rows.group_codes[keep],
        system=kept(rows.system),
        cluster=rows.cluster and kept(rows.cluster),
        labels={name: kept(labels) for name, labels in rows.labels.items()},
        values=[values[keep] for values in rows.values],
        numbers={name: Numbers(values[keep], unit) for name, (values, unit) in rows.numbers.items()},
        places=rows.places[keep],
    )
