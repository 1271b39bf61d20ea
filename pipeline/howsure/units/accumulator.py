"""Gathers the parts of one group's samples, in file order, until they are whole."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from howsure.columns.ledger import Group
from howsure.numerics.samples import ClusterMeans, Nesting, Sample, Samples
from howsure.numerics.series import SHORTEST_PART, Floats, Integers, Series, SeriesBuilder, ShortPart

#: A column of whole or real numbers.
Vector = NDArray[Any]
#: Each side's summary of a stretch of units, then that of their differences if there are two sides.
Summaries = list[Series | ShortPart]

#: What the join keeps beside a measure's own columns. A `Sample` has a field for each.
SIZE, WEIGHT, CLUSTER_MEAN, CLUSTER_COUNT = "size", "weight", "cluster mean", "cluster count"


class Key(NamedTuple):
    measure: int
    group: Group
    #: One system, or the two of a pair.
    systems: tuple[str, ...]


def summarised(sides: list[Floats], start: int, places: Integers | None = None) -> Summaries:
    """`start` counts the units before these, and `places` says where in the files these are."""
    series = [*sides, sides[1] - sides[0]] if len(sides) == 2 else sides
    return [
        Series.of(values, start, places) if len(values) >= SHORTEST_PART else ShortPart(values.copy(), places)
        for values in series
    ]


class Accumulator:
    """A side is one system: there is one, or the two of a pair."""

    def __init__(self, sides: int) -> None:
        self._builders = [SeriesBuilder() for _ in range(3 if sides == 2 else 1)]
        self._kept: list[dict[str, list[Vector]]] = [defaultdict(list) for _ in range(sides)]
        #: Where there are clusters: for each series, its rows and how they vary.
        self.nested: list[tuple[int, Nesting | None] | None] = [None] * len(self._builders)

    def add(self, summaries: Summaries) -> None:
        for builder, part in zip(self._builders, summaries, strict=True):
            builder.add(part)

    def keep(self, side: int, columns: Mapping[str, Vector]) -> None:
        for name, part in columns.items():
            self._kept[side][name].append(part)

    def finish(self, names: tuple[str, ...]) -> Samples:
        return Samples(tuple(map(self.system, range(len(names)), names)), self.differences())

    def system(self, side: int, name: str) -> Sample:
        kept = self._kept[side]
        # Each column's parts go as soon as it is whole, so that memory does not double.
        columns = {column: np.concatenate(kept.pop(column)) for column in list(kept)}
        sizes, weights, clusters = columns.pop(SIZE, None), columns.pop(WEIGHT, None), None
        if weights is not None and not (weights < 1).any():
            weights = None
        if CLUSTER_MEAN in columns:
            clusters = ClusterMeans(columns.pop(CLUSTER_MEAN), columns.pop(CLUSTER_COUNT))
        return replace(self._sample(side, name), columns=columns, sizes=sizes, weights=weights, clusters=clusters)

    def differences(self) -> Sample | None:
        return self._sample(2, "difference") if len(self._kept) == 2 else None

    def _sample(self, series: int, name: str) -> Sample:
        units = self._builders[series].finish()
        rows, nesting = self.nested[series] or (units.n, None)
        return Sample(name, units, rows, nesting)
