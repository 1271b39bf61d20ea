"""The reduction that needs no join: each row is an independent unit, or pairs arrive already aligned."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from howsure.columns import Binding, Cell, Cleaned, Tallies, Tally
from howsure.columns.blocks import Origins
from howsure.columns.ledger import Group
from howsure.numerics.samples import VALUE, Columns
from howsure.numerics.series import Floats, Integers
from howsure.units.accumulator import Accumulator, Key, Summaries, Vector, summarised
from howsure.units.workers import Workers, jobs_of


class Span(NamedTuple):
    """What one block holds of one sample."""

    key: Key
    #: By system: its rows after the warm-up.
    rows: list[slice]
    #: The positions among them where any of the systems lacks a value.
    gaps: Integers | None
    #: The sample's units in earlier blocks.
    start: int
    keeps_rows: bool


class Part(NamedTuple):
    key: Key
    summaries: Summaries
    #: By system; none unless the statistic needs the rows.
    kept: Sequence[Columns]


def reduce_rows(binding: Binding, tallies: Tallies, workers: Workers) -> dict[Key, Accumulator]:
    units: Counter[Key] = Counter()
    gathered: dict[Key, Accumulator] = {}
    for parts in workers.reduce(jobs_of(binding), lambda tally: list(_spans(binding, tallies, units, tally)), _parts):
        for key, summaries, kept in parts:
            accumulator = gathered.get(key) or gathered.setdefault(key, Accumulator(len(key.systems)))
            accumulator.add(summaries)
            for side, columns in enumerate(kept):
                accumulator.keep(side, columns)
    return gathered


def _matched(binding: Binding, cells: list[Cell]) -> dict[tuple[Group, tuple[str, ...]], list[int]]:
    """By group and systems, the cells whose rows count only together."""
    if not binding.needs.is_paired:
        return {(group, (system,)): [at] for at, (group, system) in enumerate(cells)}
    index = {cell: at for at, cell in enumerate(cells)}
    cases = binding.needs.cases(binding.named_systems)
    groups = dict.fromkeys(group for group, _ in cells)
    return {(group, names): [index[group, name] for name in names] for group in groups for names in cases}


def _spans(binding: Binding, tallies: Tallies, units: Counter[Key], tally: Tally) -> Iterator[Span]:
    ends = np.cumsum(tally.counts, dtype=np.int64)
    starts = ends - np.array(tally.counts, dtype=np.int64) + tallies.admit(tally).warmup
    rows, matched = list(map(slice, starts.tolist(), ends.tolist())), _matched(binding, tally.cells)
    for measure, missing in enumerate(tally.missing):
        keeps_rows = binding.needs.keeps_rows(binding.measures[measure])
        low, high = np.searchsorted(missing, starts), np.searchsorted(missing, ends)
        gaps_of = {cell: missing[low[cell] : high[cell]] - starts[cell] for cell in np.flatnonzero(high > low).tolist()}
        for (group, systems), cells in matched.items():
            key, first = Key(measure, group, systems), rows[cells[0]]
            own = [gaps_of[cell] for cell in cells if cell in gaps_of]
            gaps = reduce(np.union1d, own) if own else None
            if count := first.stop - first.start - (0 if gaps is None else len(gaps)):
                yield Span(key, [rows[cell] for cell in cells], gaps, units[key], keeps_rows)
                units[key] += count


def _parts(cleaned: Cleaned, spans: list[Span]) -> list[Part]:
    parts = []
    for span in spans:
        columns = cleaned.measured[span.key.measure]
        sides = [{name: _present(column[rows], span) for name, column in columns.items()} for rows in span.rows]
        summaries = _summaries([side[VALUE] for side in sides], span, cleaned.origins)
        # A slice would keep the whole block in memory.
        kept = [{name: column.copy() for name, column in side.items()} for side in sides if span.keeps_rows]
        parts.append(Part(span.key, summaries, kept))
    return parts


def _present(column: Vector, span: Span) -> Vector:
    return column if span.gaps is None else np.delete(column, span.gaps)


def _summaries(sides: list[Floats], span: Span, origins: Origins | None) -> Summaries:
    if origins is None:
        return summarised(sides, span.start)
    # A summary keeps few places, so it is given the rows' positions, and only those that it keeps are looked up.
    (part,) = summarised(sides, span.start, _present(origins.sources[span.rows[0]], span))
    assert part.places is not None
    return [replace(part, places=origins.places_of(part.places))]
