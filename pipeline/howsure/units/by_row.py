"""The reduction that needs no join: each row is an independent unit, or pairs arrive already aligned."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from howsure.columns import Binding, Cell, Census, Cleaned, Tally
from howsure.columns.cleaning import Origins
from howsure.columns.ledger import Group
from howsure.numerics.series import Floats, Integers
from howsure.units.accumulator import Accumulator, Key, Summary, Units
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
    cap: float | None


class Part(NamedTuple):
    key: Key
    summary: Summary
    kept: Units


def reduce_rows(binding: Binding, census: Census, workers: Workers) -> dict[Key, Accumulator]:
    units: Counter[Key] = Counter()
    gathered: dict[Key, Accumulator] = {}
    for parts in workers.reduce(jobs_of(binding), lambda tally: list(_spans(binding, census, units, tally)), _parts):
        for key, summary, kept in parts:
            accumulator = gathered.get(key) or gathered.setdefault(key, Accumulator(len(key.systems)))
            accumulator.take(summary)
            for side, values in enumerate(kept.sides):
                accumulator.kept[side].append(values)
            if kept.companion is not None:
                accumulator.kept_companions.append(kept.companion)
    return gathered


def _matched(binding: Binding, cells: list[Cell]) -> dict[tuple[Group, tuple[str, ...]], list[int]]:
    """By group and systems, the cells whose rows count only together."""
    if not binding.needs.is_paired:
        return {(group, (system,)): [at] for at, (group, system) in enumerate(cells)}
    index = {cell: at for at, cell in enumerate(cells)}
    cases = binding.needs.cases(binding.named_systems)
    groups = dict.fromkeys(group for group, _ in cells)
    return {(group, names): [index[group, name] for name in names] for group in groups for names in cases}


def _spans(binding: Binding, census: Census, units: Counter[Key], tally: Tally) -> Iterator[Span]:
    ends = np.cumsum(tally.counts, dtype=np.int64)
    starts = ends - np.array(tally.counts, dtype=np.int64) + census.admit(tally).warmup
    rows, matched = list(map(slice, starts.tolist(), ends.tolist())), _matched(binding, tally.cells)
    for measure, missing in enumerate(tally.missing):
        keeps_rows = binding.needs.keeps_rows(binding.measures[measure])
        cap = binding.measures[measure].cap_value
        low, high = np.searchsorted(missing, starts), np.searchsorted(missing, ends)
        gaps_of = {cell: missing[low[cell] : high[cell]] - starts[cell] for cell in np.flatnonzero(high > low).tolist()}
        for (group, systems), cells in matched.items():
            key, first = Key(measure, group, systems), rows[cells[0]]
            own = [gaps_of[cell] for cell in cells if cell in gaps_of]
            gaps = reduce(np.union1d, own) if own else None
            if count := first.stop - first.start - (0 if gaps is None else len(gaps)):
                yield Span(key, [rows[cell] for cell in cells], gaps, units[key], keeps_rows, cap)
                units[key] += count


def _parts(cleaned: Cleaned, spans: list[Span]) -> list[Part]:
    parts = []
    for span in spans:
        sides = [_present(cleaned.values[span.key.measure][rows], span) for rows in span.rows]
        column = cleaned.companions.get(span.key.measure)
        companion = None if column is None else _present(column[span.rows[0]], span)
        kept = Units([side.copy() for side in sides], companion) if span.keeps_rows else Units([])
        parts.append(Part(span.key, _summary(Units(sides, companion, span.cap), span, cleaned.origins), kept))
    return parts


def _present(values: Floats, span: Span) -> Floats:
    return values if span.gaps is None else np.delete(values, span.gaps)


def _summary(units: Units, span: Span, origins: Origins | None) -> Summary:
    if origins is None:
        return units.summarised(span.start)
    sources = origins.sources[span.rows[0]]
    # A summary keeps few places, so it is given the rows' positions, and only those that it keeps are looked up.
    summary = units.summarised(span.start, sources if span.gaps is None else np.delete(sources, span.gaps))
    (part,) = summary.parts
    assert part.places is not None
    return summary._replace(parts=[replace(part, places=origins.places_of(part.places))])
