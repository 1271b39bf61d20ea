"""One partition of keyed rows to independent units: pairs joined by key, and clusters averaged."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from howsure.caveats import LeftOut, OnlyWarmup, Unmatched
from howsure.columns import KEY_JOINT, warmup_among
from howsure.columns.ledger import NAMED, Group, Ledger, Scope
from howsure.models.ranking.overall import RankSums
from howsure.numerics.codes import rank_within
from howsure.numerics.samples import VALUE, Columns, is_summed
from howsure.numerics.series import Floats, Integers
from howsure.read.arrays import factorized, hashed, one_of, split_by
from howsure.units.accumulator import SIZE, WEIGHT, Vector
from howsure.units.join.side_by_side import KeyedRows, ranked_units, side_by_side
from howsure.units.join.spill import Pieces, partitioned, unpacked

#: Units go back into file order in stretches of 2 ** this many lines.
STRETCH_BITS = 19
#: How many of each cluster's first rows are examined for a warm-up.
PROFILE_LENGTH = 200


def column_of(name: str, owner: int) -> str:
    """What a measure's column is called in a table that holds those of several measures, or of several systems."""
    return f"{name} {owner}"


class Track(NamedTuple):
    """One measure of the systems whose rows must be joined: what becomes a sample, or a pair of them, in each group."""

    measure: int
    #: One system, or a baseline and a candidate.
    systems: tuple[str, ...]
    keeps_rows: bool
    #: Each cluster's mean and count, for the mean of the rows.
    keeps_clusters: bool
    #: How each cluster becomes one value, which then stands for its rows.
    combine: str | None


class Join(NamedTuple):
    tracks: list[Track]
    #: By measure, the names of its columns.
    columns: list[tuple[str, ...]]
    groups: list[Group]
    system_ids: dict[str, int]
    #: By cell.
    group_of: Integers
    system_of: Integers
    is_clustered: bool
    #: Pairs lie within clusters and are matched by their order there.
    pairs_by_order: bool
    warmup: int
    ranks_within_blocks: bool

    @property
    def systems(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for track in self.tracks for name in track.systems))

    @property
    def shares_units(self) -> bool:
        """Each key is stored once with every system's value, and not once for each of the many pairs."""
        return self.ranks_within_blocks and not self.is_clustered


class Repeat(NamedTuple):
    place: int
    earlier: int
    system: str
    key: str


@dataclass
class Joined:
    units: Pieces = field(default_factory=list)
    rows: Pieces = field(default_factory=list)
    ledger: Ledger = field(default_factory=Ledger)
    #: By (track, series): for each group, the rows, the sum of squares within clusters and the sum of 1 / size.
    nesting: dict[tuple[int, int], Floats] = field(default_factory=dict)
    #: By (track, series, group): the sums and counts of deviations at each position in a cluster.
    profiles: dict[tuple[int, int, int], Floats] = field(default_factory=dict)
    #: By (measure, group).
    rank_sums: dict[tuple[int, int], RankSums] = field(default_factory=dict)
    warmed: int = 0
    repeat: Repeat | None = None

    def absorb(self, other: "Joined") -> None:
        """Adds another partition's totals. Its units and rows are too large to hold, and are spilled instead."""
        self.ledger.absorb(other.ledger)
        self.nesting |= {key: sums + self.nesting.get(key, 0.0) for key, sums in other.nesting.items()}
        self.profiles |= {key: sums + self.profiles.get(key, 0.0) for key, sums in other.profiles.items()}
        self.rank_sums |= {key: sums.plus(self.rank_sums.get(key)) for key, sums in other.rank_sums.items()}
        self.warmed += other.warmed
        self.repeat = min(filter(None, [self.repeat, other.repeat]), default=None)


def _codes(keys: pa.Array, within: Integers | None) -> tuple[Integers, int]:
    """Dense codes for the keys, distinct in each value of `within`."""
    encoded = keys.dictionary_encode()
    codes, count = encoded.indices.to_numpy(), len(encoded.dictionary)
    if within is None:
        return codes, count
    codes, combinations = factorized(within.astype(np.int64) * count + codes)
    return codes, len(combinations)


def _means(codes: Integers, values: Floats, count: int) -> tuple[Floats, Integers]:
    sizes = np.bincount(codes, minlength=count)
    means = np.bincount(codes, values, count) / np.maximum(sizes, 1)
    # A second pass recovers the digits that a plain sum of large values loses.
    return means + np.bincount(codes, values - means[codes], count) / np.maximum(sizes, 1), sizes


class _Partition:
    def __init__(self, join: Join, table: pa.Table) -> None:
        self.join, self.result = join, Joined()
        self._table = table
        cells = self._column("cell")
        self.group, self.system = join.group_of[cells], join.system_of[cells]
        self.unit, self.units = _codes(table["unit"].chunk(0), self.group if len(join.groups) > 1 else None)
        self.is_used = np.ones(table.num_rows, bool)
        if join.is_clustered:
            before = rank_within(self.unit.astype(np.int64) * len(join.system_ids) + self.system)
            self.is_used, self.rank = warmup_among(1, before, join.warmup) == 0, before - join.warmup
            self.result.warmed = int((~self.is_used).sum())
        self.item, self.items = self.unit, self.units
        if "pair" in table.column_names:
            self.item, self.items = _codes(table["pair"].chunk(0), self.unit)
        elif join.pairs_by_order:
            self.item, self.items = _codes(pa.array(self.rank), self.unit)
        self.place = self._column("place")
        #: A system's rows are found once, however many pairs it is in.
        self._by_system = {int(self.system[own[0]]): own for own in split_by(self.system, np.arange(table.num_rows))}

    def _column(self, name: str) -> Vector:
        return np.asarray(self._table[name].chunk(0))

    def _measured(self, track: Track) -> Columns:
        return {name: self._column(column_of(name, track.measure)) for name in self.join.columns[track.measure]}

    def _key(self, row: int) -> str:
        key = self._table["pair" if "pair" in self._table.column_names else "unit"][row].as_py()
        return key.replace(KEY_JOINT, ", ") if isinstance(key, str) else f"row {key + 1}"

    def _note(self, cause: type[LeftOut], track: Track, at: int, rows: Integers) -> None:
        against = track.systems[1 - at] if len(track.systems) == 2 else None
        for part in split_by(self.group, rows[np.argsort(self.place[rows], kind="stable")]):
            scope = Scope(cause, self.join.groups[self.group[part[0]]], track.systems[at], track.measure, against)
            self.result.ledger.add(scope, self.place[part], [self._key(int(row)) for row in part[:NAMED]])

    def _rows_of(self, system: str) -> Integers:
        return self._by_system.get(self.join.system_ids.get(system, -1), np.zeros(0, np.int64))

    def _past_warmup(self, track: Track, at: int) -> Integers:
        rows = own = self._rows_of(track.systems[at])
        if self.result.warmed:
            rows = own[self.is_used[own]]
            is_gone = np.bincount(self.unit[rows], minlength=self.units) == 0
            self._note(OnlyWarmup, track, at, own[is_gone[self.unit[own]]])
        return rows

    def _usable(self, track: Track) -> list[Integers]:
        """Each system's rows that count. The others are noted."""
        present = [self._past_warmup(track, at) for at in range(len(track.systems))]
        values = self._measured(track)[VALUE]
        valid = [rows[~np.isnan(values[rows])] for rows in present]
        return self._paired(track, present, valid) if len(track.systems) == 2 else valid

    def reduce(self, number: int, track: Track) -> None:
        valid, measured = self._usable(track), self._measured(track)
        if not len(valid[0]):
            return
        if self.join.is_clustered:
            first = self._rows_of(track.systems[0])
            self._add_clusters(number, track, valid, measured, self._anchors(first[self.is_used[first]]))
        else:
            columns = {
                column_of(name, side): column[rows]
                for side, rows in enumerate(valid)
                for name, column in measured.items()
            }
            self.result.units += self._in_stretches(number, valid[0], columns)

    def note_unmatched(self) -> None:
        """For every track. Two systems that both have each key exactly once need no look."""
        counts = (
            (name, np.bincount(self.item[self._rows_of(name)], minlength=self.items)) for name in self.join.systems
        )
        whole = {name for name, own in counts if (own == 1).all()}
        for track in self.join.tracks:
            if not whole.issuperset(track.systems):
                self._usable(track)

    def set_side_by_side(self, track: Track) -> None:
        """All the systems of the join, in this track's measure."""
        names, measured = self.join.systems, self._measured(track)
        is_valid = self.is_used & ~np.isnan(measured[VALUE])
        each = [own[is_valid[own]] for own in map(self._rows_of, names)]
        sums_repeats = track.combine == "sum" and self.item is self.unit
        aligned = {}
        for name in measured if self.join.shares_units else (VALUE,):
            keyed = [KeyedRows(rows, self.item[rows], measured[name][rows]) for rows in each]
            rows, aligned[name] = side_by_side(keyed, self.items, sums_repeats)
        if self.join.shares_units and len(rows):
            columns = {column_of(name, at): side for name, sides in aligned.items() for at, side in enumerate(sides)}
            self.result.units += self._in_stretches(track.measure, rows, columns)
        sides = aligned[VALUE]
        is_complete = ~np.isnan(sides).any(axis=0)
        rows = rows[is_complete]
        firsts, ranks = ranked_units(self.unit[rows], sides[:, is_complete])
        groups = self.group[rows[firsts]]
        for part in split_by(groups, np.arange(len(groups))):
            self.result.rank_sums[track.measure, int(groups[part[0]])] = RankSums.of(names, ranks[part])

    def _in_stretches(self, number: int, rows: Integers, columns: dict[str, Vector]) -> Pieces:
        place = self.place[rows]
        table = pa.table(
            {"track": np.full(len(rows), number, np.int32), "group": self.group[rows], "place": place} | columns
        )
        return partitioned(table, place >> STRETCH_BITS)

    def _paired(self, track: Track, present: Sequence[Integers], valid: list[Integers]) -> list[Integers]:
        """The rows whose pair is whole; without clusters, lined up pair by pair."""
        counts = [np.bincount(self.item[rows], minlength=self.items) for rows in present]
        for at, system in enumerate(track.systems):
            if not self.join.is_clustered and counts[at].max(initial=0) > 1:
                self._note_repeat(system, present[at])
                return [valid[0][:0]] * 2
            self._note(Unmatched, track, at, valid[at][counts[1 - at][self.item[valid[at]]] == 0])
        row_of = np.full((2, self.items), -1, np.int64)
        for at, rows in enumerate(valid):
            row_of[at, self.item[rows]] = rows
        whole = valid[0][row_of[1][self.item[valid[0]]] >= 0]
        if self.join.is_clustered:
            return [whole, valid[1][row_of[0][self.item[valid[1]]] >= 0]]
        return [whole, row_of[1][self.item[whole]]]

    def _note_repeat(self, system: str, rows: Integers) -> None:
        rows = rows[np.argsort(self.place[rows], kind="stable")]
        again = int(rows[np.argmax(rank_within(self.item[rows]) > 0)])
        earlier = rows[np.argmax(self.item[rows] == self.item[again])]
        repeat = Repeat(int(self.place[again]), int(self.place[earlier]), system, self._key(again))
        self.result.repeat = min(repeat, self.result.repeat or repeat)

    def _anchors(self, rows: Integers) -> Integers:
        """For each cluster, one of these rows, whose line says where the cluster comes in the order of the units.

        A hash of the cluster's key picks the row. Its first row would not do: in a shuffled file a large cluster's
        first row comes early, so the clusters would be sorted by size, and that would look like drift.
        """
        units, anchors = self.unit[rows], np.zeros(self.units, np.int64)
        anchors[units] = rows
        hashes = hashed(self._table["unit"].chunk(0).take(anchors))
        chosen = rows[self.rank[rows] == one_of(hashes, np.bincount(units, minlength=self.units))[units]]
        anchors[self.unit[chosen]] = chosen
        return anchors

    def _add_clusters(
        self, number: int, track: Track, valid: list[Integers], measured: Columns, anchors: Integers
    ) -> None:
        columns: dict[str, Vector] = {}
        for side, rows in enumerate(valid):
            units = self.unit[rows]
            means, sizes = self._nest(number, side, units, measured[VALUE][rows], self.group[rows], self.rank[rows])
            columns[column_of(SIZE, side)] = sizes
            for name in measured if track.combine else (VALUE,):
                is_at_hand = name == VALUE and track.combine != "sum" and self.item is self.unit
                combined = means if is_at_hand else self._combined(rows, measured[name], is_summed(name, track.combine))
                columns[column_of(name, side)] = combined
        columns["count"] = sizes if len(valid) == 1 else self._pairs_in_clusters(number, valid, measured[VALUE])
        if track.keeps_rows and not track.combine:
            self._add_rows(number, valid, measured, anchors)
        used = np.flatnonzero(sizes)
        columns = {name: column[used] for name, column in columns.items()}
        self.result.units += self._in_stretches(number, anchors[used], columns)

    def _combined(self, rows: Integers, column: Floats, is_sum: bool) -> Floats:
        """Each cluster's sum or mean."""
        values = column[rows]
        if self.item is not self.unit:
            rows, values = self._pair_means(rows, values)
        if is_sum:
            return np.asarray(np.bincount(self.unit[rows], values, self.units), float)
        return _means(self.unit[rows], values, self.units)[0]

    def _pairs_in_clusters(self, number: int, valid: list[Integers], values: Floats) -> Integers:
        """How many each has, as a pair counts once however often it was repeated. Notes how their differences vary."""
        if self.item is self.unit:
            return np.ones(self.units, np.int64)
        (rows, before), (_, after) = (self._pair_means(own, values[own]) for own in valid)
        return self._nest(number, 2, self.unit[rows], after - before, self.group[rows], None)[1]

    def _pair_means(self, rows: Integers, values: Floats) -> tuple[Integers, Floats]:
        """A row of each pair, and the mean of its repeats, so that both systems weigh each pair alike."""
        means, repeats = _means(self.item[rows], values, self.items)
        row_of = np.zeros(self.items, np.int64)
        row_of[self.item[rows]] = rows
        return row_of[repeats > 0], means[repeats > 0]

    def _add_rows(self, number: int, valid: list[Integers], measured: Columns, anchors: Integers) -> None:
        counts = [np.bincount(self.item[rows], minlength=self.items) for rows in valid]
        for side, rows in enumerate(valid):
            kept: dict[str, Vector] = {name: column[rows] for name, column in measured.items()}
            kept["side"] = np.full(len(rows), side, np.int8)
            if len(counts) == 2:
                # Both systems weigh a key alike, or one that ran the easy keys more often would look better.
                kept[WEIGHT] = np.minimum(*counts)[self.item[rows]] / counts[side][self.item[rows]]
            self.result.rows += self._in_stretches(number, anchors[self.unit[rows]], kept)

    def _nest(
        self, number: int, series: int, unit: Integers, values: Floats, group: Integers, rank: Integers | None
    ) -> tuple[Floats, Integers]:
        means, sizes = _means(unit, values, self.units)
        deviations, groups = values - means[unit], len(self.join.groups)
        weights = (None, deviations**2, 1.0 / sizes[unit] ** 2.0)
        self.result.nesting[number, series] = np.array(
            [np.bincount(group, weight, groups) for weight in weights], dtype=float
        )
        if rank is not None:
            for part in split_by(group, np.flatnonzero(rank < PROFILE_LENGTH)):
                sums = [np.bincount(rank[part], weight, PROFILE_LENGTH) for weight in (deviations[part], None)]
                self.result.profiles[number, series, int(group[part[0]])] = np.array(sums, dtype=float)
        return means, sizes


def join_partition(join: Join, pieces: list[bytes]) -> Joined:
    partition = _Partition(join, unpacked(pieces))
    if join.shares_units:
        partition.note_unmatched()
    else:
        for number, track in enumerate(join.tracks):
            partition.reduce(number, track)
    if join.ranks_within_blocks:
        for track in {track.measure: track for track in join.tracks}.values():
            partition.set_side_by_side(track)
    return partition.result
