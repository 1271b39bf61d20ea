"""The reduction for pairs and clusters, whose rows may lie anywhere in the files.

Rows are dealt into partitions by key, each partition is joined on its own, and the units go back into file order.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from howsure.columns import Admitted, Binding, Cleaned, Tallies
from howsure.columns.ledger import Group, file_and_line
from howsure.errors import Advice, Setting, quoted, refusal
from howsure.numerics.codes import stable_order
from howsure.numerics.samples import VALUE, Nesting
from howsure.numerics.series import Floats
from howsure.read.arrays import hashed, one_of
from howsure.read.table import Table, folded
from howsure.spec.keys import ROW_ORDER, Spec
from howsure.threads import in_order
from howsure.units.accumulator import CLUSTER_COUNT, CLUSTER_MEAN, SIZE, WEIGHT, Accumulator, Key, Vector, summarised
from howsure.units.join.joining import Join, Joined, Repeat, Track, column_of, join_partition
from howsure.units.join.spill import Pieces, Spill, partitioned, unpacked
from howsure.units.workers import Workers, jobs_of

BYTES_PER_PARTITION = 8 << 20
MOST_PARTITIONS = 512


def scatter(partitions: int, unit_is_pair: bool, cleaned: Cleaned, admitted: Admitted) -> Pieces:
    (ids, before, warmup), counts = admitted, cleaned.tally.counts
    if not len(ids):
        return []
    assert cleaned.origins
    is_ranked = warmup.any() or (cleaned.pair is None and cleaned.cluster is None)
    rank = np.arange(sum(counts)) + np.repeat(before - (np.cumsum(counts) - counts), counts) if is_ranked else None
    unit = cleaned.pair if unit_is_pair or cleaned.cluster is None else cleaned.cluster
    columns = {
        "cell": np.repeat(ids, counts),
        "place": cleaned.origins.places_of(cleaned.origins.sources),
        "unit": pa.array(rank) if unit is None else unit,
    }
    if cleaned.pair is not None and unit is not cleaned.pair:
        columns["pair"] = cleaned.pair
    table = pa.table(columns | _measured(cleaned))
    if warmup.any():
        table = table.filter(rank >= np.repeat(before + warmup, counts))
    if partitions == 1 or not table.num_rows:
        return partitioned(table, None)
    keys = table["unit"].combine_chunks()
    return partitioned(table, one_of(hashed(keys), partitions))


def _measured(cleaned: Cleaned) -> dict[str, Floats]:
    return {
        column_of(name, measure): column
        for measure, columns in enumerate(cleaned.measured)
        for name, column in columns.items()
    }


def reduce_keys(binding: Binding, tallies: Tallies, workers: Workers) -> dict[Key, Accumulator]:
    spec, jobs = binding.study.spec, jobs_of(binding)
    partitions = min(sum(table.size for table in binding.tables) // BYTES_PER_PARTITION + 1, MOST_PARTITIONS)
    # Where clusters lie within pairs, the pair is the larger unit.
    unit_is_pair = bool(spec.pair_by) and set(map(folded, spec.pair_by)) <= set(map(folded, spec.cluster_by))
    totals = Joined(ledger=tallies.ledger)
    with closing(Spill()) as units, closing(Spill()) as rows:
        with workers.shuffle(jobs, tallies.admit, partial(scatter, partitions, unit_is_pair)) as each_partition:
            join = _planned(binding, tallies)
            for joined in each_partition(partial(join_partition, join)):
                units.add(joined.units)
                rows.add(joined.rows)
                totals.absorb(joined)
        if totals.repeat:
            raise _repeated(totals.repeat, spec, binding.tables)
        gathered = _gather(join, units, rows, binding.notes_places)
    tallies.warmed += totals.warmed
    tallies.rank_sums = {(measure, join.groups[group]): sums for (measure, group), sums in totals.rank_sums.items()}
    for (number, group), accumulator in gathered.items():
        accumulator.nested = [_nested(join, totals, number, series, group) for series in range(len(accumulator.nested))]
    return {
        Key(join.tracks[number].measure, join.groups[group], join.tracks[number].systems): accumulator
        for (number, group), accumulator in gathered.items()
    }


def _planned(binding: Binding, tallies: Tallies) -> Join:
    spec = binding.study.spec
    group_ids: dict[Group, int] = {}
    system_ids: dict[str, int] = {}
    return Join(
        tracks=_tracks(binding, tallies),
        columns=tallies.column_names,
        group_of=np.array([group_ids.setdefault(group, len(group_ids)) for group, _ in tallies.ids], np.int32),
        system_of=np.array([system_ids.setdefault(name, len(system_ids)) for _, name in tallies.ids], np.int16),
        groups=list(group_ids),
        system_ids=system_ids,
        is_clustered=bool(spec.cluster_by),
        pairs_by_order=bool(spec.cluster_by) and binding.needs.is_paired and spec.pair_by in ((), (ROW_ORDER,)),
        warmup=spec.warmup,
        ranks_within_blocks=binding.needs.ranks_within_blocks,
    )


def _tracks(binding: Binding, tallies: Tallies) -> list[Track]:
    spec, needs, systems, tracks = binding.study.spec, binding.needs, tallies.checked_systems(), []
    together = needs.cases(systems) if needs.is_paired else [(name,) for name in systems]
    for at, measure in enumerate(binding.measures):
        # Successes and failures in clusters need each cluster's counts.
        keeps_rows = needs.keeps_rows(measure) or (bool(spec.cluster_by) and tallies.is_binary[at])
        combine = measure.combine
        # Rows are added up later where each must first be capped, or weighted so that both systems weigh a key alike.
        if measure.likely_statistic.sums_clusters and measure.cap is None and not needs.is_paired:
            combine = "sum"
        keeps_clusters = bool(spec.cluster_by) and not (spec.is_ordered or combine or measure.needs_pseudo_values)
        tracks += [Track(at, names, keeps_rows, keeps_clusters, combine) for names in together]
    return tracks


def _nested(join: Join, totals: Joined, track: int, series: int, group: int) -> tuple[int, Nesting | None] | None:
    if (track, series) not in totals.nesting:
        return None
    count, within, inverse_sizes = totals.nesting[track, series][:, group].tolist()
    if join.tracks[track].combine:
        return int(count), None
    return int(count), Nesting(within, inverse_sizes, _profile(totals.profiles.get((track, series, group))))


def _profile(sums: Floats | None) -> Floats | None:
    if sums is None:
        return None
    # Only the positions that most clusters reach.
    reached = sums[1] >= max(sums[1].max() / 2, 1)
    return np.asarray(sums[0][reached] / sums[1][reached])


def _repeated(repeat: Repeat, spec: Spec, tables: Sequence[Table]) -> Exception:
    (file, line), (earlier_file, earlier_line) = file_and_line(repeat.place), file_and_line(repeat.earlier)
    earlier = f"line {earlier_line}" + (f" of {tables[earlier_file].source.shown}" if earlier_file != file else "")
    averaging = Advice("If these are repeated measurements, add ", Setting(cluster_by=spec.pair_by), " to average them")
    remedy = Advice(averaging, "; otherwise add a column to ", Setting(pair_by=None), ".")
    cause = f"{quoted(repeat.system)} has the key {quoted(repeat.key)} again; it is also on {earlier}."
    return refusal(cause, remedy, tables[file].source.shown, line)


class _Stretch(NamedTuple):
    #: The track and the group, and for kept rows the side.
    labels: tuple[int, ...]
    columns: dict[str, Vector]


def _in_file_order(pieces: list[bytes]) -> list[_Stretch]:
    table = unpacked(pieces)
    columns = {name: np.asarray(table[name].chunk(0)) for name in table.column_names}
    labels = [columns.pop(name) for name in ("track", "group", "side") if name in columns]
    place = columns["place"]
    varying = [label for label in labels if label.min() < label.max()]
    order = stable_order(place - place.min())
    for label in reversed(varying):
        order = order[stable_order(label[order])]
    changes = np.logical_or.reduce([np.diff(label[order]) != 0 for label in varying]) if varying else np.zeros(0, bool)
    return [
        _Stretch(
            tuple(int(label[part[0]]) for label in labels), {name: column[part] for name, column in columns.items()}
        )
        for part in np.split(order, np.flatnonzero(changes) + 1)
    ]


def _stretches(spill: Spill) -> Iterator[_Stretch]:
    for parts in in_order(lambda number: _in_file_order(spill.take(number)), spill.numbers):
        yield from parts


def _keep(join: Join, track: Track, accumulator: Accumulator, columns: dict[str, Vector]) -> None:
    """What the statistic needs of a stretch of units, beyond their summary."""
    for side in range(len(track.systems)):
        if track.keeps_clusters:
            accumulator.keep(side, {CLUSTER_MEAN: columns[column_of(VALUE, side)], CLUSTER_COUNT: columns["count"]})
        if track.keeps_rows:
            # The rows of clusters come in a spill of their own.
            names = (SIZE,) if join.is_clustered and not track.combine else join.columns[track.measure]
            accumulator.keep(side, {name: columns[column_of(name, side)] for name in names})


def _units_by_track(join: Join, units: Spill) -> Iterator[_Stretch]:
    """Shared units are stored by measure, and each pair takes those that both of its systems have."""
    if not join.shares_units:
        yield from _stretches(units)
        return
    position = {system: at for at, system in enumerate(join.systems)}
    for (measure, group), columns in _stretches(units):
        gaps = {system: np.isnan(columns[column_of(VALUE, at)]) for system, at in position.items()}
        for number, track in enumerate(join.tracks):
            one, other = track.systems
            if track.measure != measure or (lacking := gaps[one] | gaps[other]).all():
                continue
            both = ~lacking if lacking.any() else slice(None)
            own = {
                column_of(name, side): columns[column_of(name, position[system])][both]
                for side, system in enumerate(track.systems)
                for name in join.columns[measure]
            }
            yield _Stretch((number, group), own)


def _gather(join: Join, units: Spill, rows: Spill, notes_places: bool) -> dict[tuple[int, int], Accumulator]:
    gathered: dict[tuple[int, int], Accumulator] = {}
    counts: Counter[tuple[int, int]] = Counter()
    for (number, group), columns in _units_by_track(join, units):
        track, key = join.tracks[number], (number, group)
        sides = [columns[column_of(VALUE, side)] for side in range(len(track.systems))]
        accumulator = gathered.get(key) or gathered.setdefault(key, Accumulator(len(sides)))
        accumulator.add(summarised(sides, counts[key], columns["place"] if notes_places else None))
        counts[key] += len(sides[0])
        _keep(join, track, accumulator, columns)
    for (number, group, side), columns in _stretches(rows):
        names = (*join.columns[join.tracks[number].measure], WEIGHT)
        gathered[number, group].keep(side, {name: columns[name] for name in names if name in columns})
    return gathered
