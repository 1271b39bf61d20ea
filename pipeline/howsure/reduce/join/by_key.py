"""The reduction for pairs and clusters, whose rows may lie anywhere in the files.

Rows are dealt into partitions by key, each partition is joined on its own, and the units go back into file order.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from howsure.bind.census import Census
from howsure.bind.cleaning import Cleaned
from howsure.bind.implied import is_wide
from howsure.bind.ledger import file_and_line
from howsure.errors import Advice, Setting, quoted, refusal
from howsure.read.table import folded
from howsure.reduce.accumulator import Accumulator, Key, summarised
from howsure.reduce.join.joining import Join, Repeat, Side, Track, join_partition
from howsure.reduce.join.spill import Pieces, Spill, partitioned, unpacked
from howsure.reduce.workers import Job, Workers, in_order
from howsure.spec.models import ROW_ORDER, Spec
from howsure.stats.samples import Nesting
from howsure.stats.series import Floats, Integers

BYTES_PER_PARTITION = 8 << 20
MOST_PARTITIONS = 512
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def _hashed(keys: Any) -> Any:
    """A hash of each key's first 256 bytes, eight at a time. Arrow has no kernel for this and pandas' is slow."""
    if not pa.types.is_string(keys.type):
        return keys.to_numpy().astype(np.uint64) * _MIXER
    offsets = np.frombuffer(keys.buffers()[1], np.int32)[keys.offset : keys.offset + len(keys) + 1]
    text = np.concatenate([np.frombuffer(keys.buffers()[2], np.uint8), np.zeros(264, np.uint8)])
    words = np.ndarray(len(text) - 7, "<u8", text, strides=(1,))
    lengths, hashes = np.diff(offsets), np.zeros(len(keys), np.uint64)
    for done in range(0, min(int(lengths.max()), 256), 8):
        unused_bits = (64 - 8 * np.clip(lengths - done, 1, 8)).astype(np.uint64)
        mixed = (hashes ^ ((words[offsets[:-1] + done] << unused_bits) >> unused_bits)) * _MIXER
        hashes = np.where(lengths > done, mixed ^ (mixed >> np.uint64(29)), hashes)
    return hashes * _MIXER


def scatter(
    partitions: int, unit_is_pair: bool, warmup: int, cleaned: Cleaned, offsets: tuple[Integers, Integers]
) -> Pieces:
    (ids, before), counts = offsets, cleaned.tally.counts
    if not len(ids):
        return []
    is_ranked = warmup or (cleaned.pair is None and cleaned.cluster is None)
    rank = np.arange(sum(counts)) + np.repeat(before - (np.cumsum(counts) - counts), counts) if is_ranked else None
    unit = cleaned.pair if unit_is_pair or cleaned.cluster is None else cleaned.cluster
    columns = {
        "cell": np.repeat(ids, counts),
        "place": cleaned.places,
        "unit": pa.array(rank) if unit is None else unit,
    }
    if cleaned.pair is not None and unit is not cleaned.pair:
        columns["pair"] = cleaned.pair
    table = pa.table(columns | {f"value {at}": values for at, values in enumerate(cleaned.values)})
    if warmup and rank is not None:
        table = table.filter(rank >= warmup)
    if partitions == 1 or not table.num_rows:
        return partitioned(table, None)
    keys = table["unit"].combine_chunks()
    return partitioned(table, ((_hashed(keys) >> np.uint64(32)) * np.uint64(partitions)) >> np.uint64(32))


def _tracks(spec: Spec, systems: list[str], system_ids: dict[str, int], keeps_rows: Sequence[bool]) -> list[Track]:
    tracks = []
    for measure, keeps in enumerate(keeps_rows):
        sides = [
            Side(name, measure * len(systems) + at, None)
            if is_wide(spec)
            else Side(name, measure, system_ids.get(name, -1))
            for at, name in enumerate(systems)
        ]
        together = [(sides[0], side) for side in sides[1:]] if spec.design == "paired" else [(side,) for side in sides]
        tracks += [Track(measure, group, keeps) for group in together]
    return tracks


def reduce_keys(
    spec: Spec, jobs: Sequence[Job], workers: Workers, census: Census, keeps_rows: Sequence[bool]
) -> tuple[dict[Key, Accumulator], int]:
    """Also the count of warm-up rows dropped from clusters."""
    partitions = min(sum(job.table.size for job in jobs) // BYTES_PER_PARTITION + 1, MOST_PARTITIONS)
    is_clustered = bool(spec.cluster_by)
    # Where clusters lie within pairs, the pair is the larger unit.
    unit_is_pair = bool(spec.pair_by) and set(map(folded, spec.pair_by)) <= set(map(folded, spec.cluster_by))
    step = partial(scatter, partitions, unit_is_pair, 0 if is_clustered else spec.warmup)
    with Spill() as units, Spill() as rows:
        with workers.shuffle(jobs, census.admit, step) as each_partition:
            systems = census.checked_systems()
            group_ids = {group: at for at, group in enumerate(dict.fromkeys(group for group, _ in census.ids))}
            system_ids = {name: at for at, name in enumerate(dict.fromkeys(name for _, name in census.ids))}
            # A clustered proportion needs each cluster's counts.
            keeps = [keeps or (is_clustered and census.is_binary(at)) for at, keeps in enumerate(keeps_rows)]
            join = Join(
                tracks=_tracks(spec, systems, system_ids, keeps),
                groups=list(group_ids),
                group_of=np.array([group_ids[group] for group, _ in census.ids], np.int32),
                system_of=np.array([system_ids[name] for _, name in census.ids], np.int16),
                is_clustered=is_clustered,
                pairs_by_order=is_clustered and spec.design == "paired" and spec.pair_by in ((), (ROW_ORDER,)),
                warmup=spec.warmup,
            )
            nesting: dict[tuple[int, int], Floats] = {}
            profiles: dict[tuple[int, int, int], Floats] = {}
            warmed, repeats = 0, []
            for joined in each_partition(partial(join_partition, join)):
                units.add(joined.units)
                rows.add(joined.rows)
                census.ledger.absorb(joined.ledger)
                nesting |= {key: sums + nesting.get(key, 0.0) for key, sums in joined.nesting.items()}
                profiles |= {key: sums + profiles.get(key, 0.0) for key, sums in joined.profiles.items()}
                warmed += joined.warmed
                repeats += [joined.repeat] if joined.repeat else []
        if repeats:
            raise _repeated(min(repeats), spec, jobs)
        gathered = _gather(join, units, rows)
    for (number, group), accumulator in gathered.items():
        for series in range(len(accumulator.nested)):
            if (number, series) in nesting:
                count, within, inverse_sizes = nesting[number, series][:, group].tolist()
                accumulator.nested[series] = (
                    int(count),
                    Nesting(within, inverse_sizes, _profile(profiles.get((number, series, group)))),
                )
    names = [tuple(side.name for side in track.sides) for track in join.tracks]
    return {Key(join.tracks[n].measure, join.groups[g], names[n]): found for (n, g), found in gathered.items()}, warmed


def _profile(sums: Floats | None) -> Floats | None:
    if sums is None:
        return None
    # Only the positions that most clusters reach.
    reached = sums[1] >= max(sums[1].max() / 2, 1)
    return np.asarray(sums[0][reached] / sums[1][reached])


def _repeated(repeat: Repeat, spec: Spec, jobs: Sequence[Job]) -> Exception:
    (file, line), (earlier_file, earlier_line) = file_and_line(repeat.place), file_and_line(repeat.earlier)
    earlier = f"line {earlier_line}" + (f" of {jobs[earlier_file].table.source.shown}" if earlier_file != file else "")
    averaging = Advice("If these are repeated measurements, add ", Setting(cluster_by=spec.pair_by), " to average them")
    remedy = Advice(averaging, "; otherwise add a column to ", Setting(pair_by=None), ".")
    cause = f"{quoted(repeat.system)} has the key {quoted(repeat.key)} again; it is also on {earlier}."
    return refusal(cause, remedy, jobs[file].table.source.shown, line)


def _in_file_order(pieces: list[bytes]) -> list[tuple[tuple[int, ...], dict[str, Any]]]:
    """A stretch's columns for each track and group (and side, for kept rows)."""
    table = unpacked(pieces)
    columns = {name: table[name].chunk(0).to_numpy() for name in table.column_names}
    labels = [columns.pop(name) for name in ("track", "group", "side") if name in columns]
    place = columns.pop("place")
    varying = [label for label in labels if label.min() < label.max()]
    order = np.lexsort([place, *reversed(varying)]) if varying or len(labels) == 3 else np.argsort(place)
    changes = np.logical_or.reduce([np.diff(label[order]) != 0 for label in varying]) if varying else np.zeros(0, bool)
    return [
        (tuple(int(label[part[0]]) for label in labels), {name: column[part] for name, column in columns.items()})
        for part in np.split(order, np.flatnonzero(changes) + 1)
    ]


def _stretches(spill: Spill) -> Iterator[tuple[tuple[int, ...], dict[str, Any]]]:
    for parts in in_order(lambda number: _in_file_order(spill.take(number)), spill.numbers):
        yield from parts


def _gather(join: Join, units: Spill, rows: Spill) -> dict[tuple[int, int], Accumulator]:
    gathered: dict[tuple[int, int], Accumulator] = {}
    counts: dict[tuple[int, int], int] = {}
    for (number, group), columns in _stretches(units):
        track, key = join.tracks[number], (number, group)
        sides = [columns[f"side {at}"] for at in range(len(track.sides))]
        accumulator = gathered.get(key) or gathered.setdefault(key, Accumulator(len(sides)))
        accumulator.add(summarised(sides, counts.get(key, 0)))
        counts[key] = counts.get(key, 0) + len(sides[0])
        for at, side in enumerate(sides if track.keeps_rows else ()):
            if join.is_clustered:
                accumulator.sizes[at].append(columns[f"size {at}"])
            else:
                accumulator.kept[at].append(side)
    for (number, group, side_number), columns in _stretches(rows):
        gathered[number, group].kept[side_number].append(columns["value"])
        if "weight" in columns:
            gathered[number, group].weights[side_number].append(columns["weight"])
    return gathered
