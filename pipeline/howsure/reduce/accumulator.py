"""Gathers the parts of one group's samples, in order, until they are whole."""

from typing import NamedTuple

import numpy as np

from howsure.bind.ledger import Group
from howsure.stats.samples import Nesting, Sample, Samples
from howsure.stats.series import SHORTEST_PART, Floats, Integers, Series, SeriesBuilder


class Key(NamedTuple):
    measure: int
    group: Group
    #: One system, or the two of a pair.
    systems: tuple[str, ...]


def summarised(sides: list[Floats], start: int) -> list[Series | Floats]:
    """Each side's units, then their differences if there are two."""
    series = [*sides, sides[1] - sides[0]] if len(sides) == 2 else sides
    return [Series.of(values, start) if len(values) >= SHORTEST_PART else values.copy() for values in series]


class Accumulator:
    def __init__(self, sides: int) -> None:
        self._builders = [SeriesBuilder() for _ in range(3 if sides == 2 else 1)]
        self.kept: list[list[Floats]] = [[] for _ in range(sides)]
        self.sizes: list[list[Integers]] = [[] for _ in range(sides)]
        self.weights: list[list[Floats]] = [[] for _ in range(sides)]
        #: Where there are clusters: for each series, its rows and how they vary.
        self.nested: list[tuple[int, Nesting] | None] = [None] * len(self._builders)

    def add(self, parts: list[Series | Floats]) -> None:
        for builder, part in zip(self._builders, parts, strict=True):
            builder.add(part)

    def finish(self, names: tuple[str, ...]) -> Samples:
        samples = []
        for at, (builder, nested) in enumerate(zip(self._builders, self.nested, strict=True)):
            units, is_side = builder.finish(), at < len(names)
            rows, nesting = nested or (units.n, None)
            kept = np.concatenate(self.kept[at]) if is_side and self.kept[at] else None
            sizes = np.concatenate(self.sizes[at]) if is_side and self.sizes[at] else None
            is_weighted = is_side and any((part < 1).any() for part in self.weights[at])
            weights = np.concatenate(self.weights[at]) if is_weighted else None
            samples.append(Sample(names[at] if is_side else "difference", units, rows, nesting, kept, sizes, weights))
        return Samples(tuple(samples[: len(names)]), samples[2] if len(names) == 2 else None)
