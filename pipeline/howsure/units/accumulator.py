"""Gathers the parts of one group's samples, in order, until they are whole."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from howsure.columns.ledger import Group
from howsure.numerics.metrics.comoments import Comoments, Companion
from howsure.numerics.samples import Cap, ClusterMeans, Nesting, Sample, Samples
from howsure.numerics.series import SHORTEST_PART, Floats, Integers, Series, SeriesBuilder, ShortPart


class Key(NamedTuple):
    measure: int
    group: Group
    #: One system, or the two of a pair.
    systems: tuple[str, ...]


def summarised(sides: list[Floats], start: int, places: Integers | None = None) -> list[Series | ShortPart]:
    """Each side's units, then their differences if there are two. `places` are the units' own, in the files."""
    series = [*sides, sides[1] - sides[0]] if len(sides) == 2 else sides
    return [
        Series.of(values, start, places) if len(values) >= SHORTEST_PART else ShortPart(values.copy(), places)
        for values in series
    ]


class Summary(NamedTuple):
    """Of a stretch of units."""

    parts: list[Series | ShortPart]
    companion: Series | ShortPart | None = None
    comoments: Comoments | None = None
    cap: Cap | None = None


class Units(NamedTuple):
    """A stretch of one sample. Only a sample with one side has a companion or a cap."""

    sides: list[Floats]
    companion: Floats | None = None
    cap: float | None = None

    def summarised(self, start: int, places: Integers | None = None) -> Summary:
        sides, cap = self.sides, None
        if self.cap is not None:
            sides, cap = [np.minimum(sides[0], self.cap)], Cap.of(sides[0], self.cap)
        parts = summarised(sides, start, places)
        if self.companion is None:
            return Summary(parts, cap=cap)
        return Summary(parts, summarised([self.companion], start)[0], Comoments.of(sides[0], self.companion), cap)


class Accumulator:
    def __init__(self, sides: int) -> None:
        self._builders = [SeriesBuilder() for _ in range(3 if sides == 2 else 1)]
        self.kept: list[list[Floats]] = [[] for _ in range(sides)]
        self.sizes: list[list[Integers]] = [[] for _ in range(sides)]
        self.weights: list[list[Floats]] = [[] for _ in range(sides)]
        self.clusters: list[list[ClusterMeans]] = [[] for _ in range(sides)]
        #: Where there are clusters: for each series, its rows and how they vary.
        self.nested: list[tuple[int, Nesting | None] | None] = [None] * len(self._builders)
        self.kept_companions: list[Floats] = []
        self._companion = SeriesBuilder()
        self._comoments: Comoments | None = None
        self._cap: Cap | None = None

    def take(self, summary: Summary) -> None:
        self.add(summary.parts)
        if summary.companion and summary.comoments:
            self._companion.add(summary.companion)
            self._comoments = self._comoments.followed_by(summary.comoments) if self._comoments else summary.comoments
        if cap := summary.cap:
            self._cap = self._cap.pooled(cap) if self._cap else cap

    def add(self, parts: list[Series | ShortPart]) -> None:
        for builder, part in zip(self._builders, parts, strict=True):
            builder.add(part)

    def finish(self, names: tuple[str, ...]) -> Samples:
        return Samples(tuple(map(self.system, range(len(names)), names)), self.differences())

    def system(self, at: int, name: str) -> Sample:
        return self._with_rows(self._sample(at, name), at)

    def differences(self) -> Sample | None:
        return self._sample(2, "difference") if len(self.kept) == 2 else None

    def _sample(self, at: int, name: str) -> Sample:
        units = self._builders[at].finish()
        rows, nesting = self.nested[at] or (units.n, None)
        other = self._companion.finish()
        companion = Companion(other, self._comoments) if isinstance(other, Series) and self._comoments else None
        return Sample(name, units, rows, nesting, companion=companion, cap=self._cap)

    def _with_rows(self, sample: Sample, at: int) -> Sample:
        """With whatever was kept of one side's rows and clusters."""
        is_weighted, clusters = any((part < 1).any() for part in self.weights[at]), None
        if parts := self.clusters[at]:
            clusters = ClusterMeans(
                np.concatenate([part.means for part in parts]), np.concatenate([part.counts for part in parts])
            )
        return replace(
            sample,
            kept=np.concatenate(self.kept[at]) if self.kept[at] else None,
            sizes=np.concatenate(self.sizes[at]) if self.sizes[at] else None,
            weights=np.concatenate(self.weights[at]) if is_weighted else None,
            clusters=clusters,
        )
