"""The reduction for designs in which each row is an independent unit: a value, or in the wide layout a pair."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from howsure.bind.census import Census
from howsure.bind.cleaning import Cleaned, Tally
from howsure.bind.layout import Channel
from howsure.reduce.accumulator import Accumulator, Key, summarised
from howsure.reduce.workers import Job, Workers
from howsure.spec.models import Spec
from howsure.stats.series import Floats, Integers, Series


class Track(NamedTuple):
    #: One channel, or a baseline's and a candidate's whose rows count only together.
    channels: tuple[int, ...]
    keeps_rows: bool


class Offsets(NamedTuple):
    #: By cell: the warm-up rows to skip in this block, and by track how many units came before it.
    skipped: Integers
    starts: list[list[int]]


Part = tuple[int, int, list[Series | Floats], list[Floats]]


def tracks_of(spec: Spec, channels: Sequence[Channel], keeps_rows: Sequence[bool]) -> list[Track]:
    if spec.design != "paired":
        return [Track((at,), keeps_rows[channel.measure]) for at, channel in enumerate(channels)]
    width = len(spec.candidate) + 1
    return [
        Track((at - at % width, at), keeps_rows[channel.measure]) for at, channel in enumerate(channels) if at % width
    ]


def _missing(tally: Tally, track: Track) -> Integers:
    first, last = tally.missing[track.channels[0]], tally.missing[track.channels[-1]]
    return first if first is last else np.union1d(first, last)


def summarise(
    tracks: list[Track], cleaned: Cleaned, offsets: Offsets
) -> tuple[list[tuple[tuple[str, ...], str]], list[Part]]:
    ends = np.cumsum(cleaned.tally.counts, dtype=np.int64)
    spans = list(zip((ends - cleaned.tally.counts + offsets.skipped).tolist(), ends.tolist(), strict=True))
    parts: list[Part] = []
    for number, track in enumerate(tracks):
        present = None
        if len(missing := _missing(cleaned.tally, track)):
            present = np.ones(len(cleaned.values[0]), bool)
            present[missing] = False
        for cell, (start, end) in enumerate(spans):
            sides = [cleaned.values[channel][start:end] for channel in track.channels]
            if present is not None:
                sides = [side[present[start:end]] for side in sides]
            if len(sides[0]):
                kept = [side.copy() for side in sides] if track.keeps_rows else []
                parts.append((cell, number, summarised(sides, offsets.starts[number][cell]), kept))
    return cleaned.tally.cells, parts


def reduce_rows(
    spec: Spec, jobs: Sequence[Job], workers: Workers, census: Census, keeps_rows: Sequence[bool]
) -> dict[Key, Accumulator]:
    channels = jobs[0].reading.channels
    tracks = tracks_of(spec, channels, keeps_rows)
    units: list[dict[int, int]] = [{} for _ in tracks]

    def advance(tally: Tally) -> Offsets:
        ids, before = census.admit(tally)
        counts = np.array(tally.counts, dtype=np.int64)
        skipped, ends = np.clip(spec.warmup - before, 0, counts), np.cumsum(counts)
        starts = []
        for track, so_far in zip(tracks, units, strict=True):
            missing = _missing(tally, track)
            added = (
                counts - skipped - (np.searchsorted(missing, ends) - np.searchsorted(missing, ends - counts + skipped))
            )
            starts.append([so_far.get(cell, 0) for cell in ids.tolist()])
            so_far.update(zip(ids.tolist(), (added + np.array(starts[-1], dtype=np.int64)).tolist(), strict=True))
        return Offsets(skipped, starts)

    gathered: dict[Key, Accumulator] = {}
    for cells, parts in workers.reduce(jobs, advance, partial(summarise, tracks)):
        for cell, number, summaries, kept in parts:
            (group, system), own = cells[cell], [channels[at] for at in tracks[number].channels]
            key = Key(own[0].measure, group, tuple(channel.system or system for channel in own))
            accumulator = gathered.get(key) or gathered.setdefault(key, Accumulator(len(own)))
            accumulator.add(summaries)
            for side, values in enumerate(kept):
                accumulator.kept[side].append(values)
    return gathered
