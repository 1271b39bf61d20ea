"""Mergeable summaries of measurements. However a series is cut into parts, the merged summary is the same."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]

#: A series keeps at most this many batch sums and sample values.
KEPT = 1024
#: Shorter parts wait to be summarised together, since each summary has a fixed cost.
SHORTEST_PART = 2048
#: Longer ones are summarised in halves, so that their working arrays stay small.
_LONGEST_PART = 1 << 18
_ROUNDING = 1e-13


def dot(one: Floats, other: Floats) -> float:
    """`@` hands long arrays to BLAS, whose threads then spin and take the cores from ours."""
    return float(one @ other if len(one) < 10_000 else np.einsum("i,i", one, other))


@dataclass(frozen=True, slots=True)
class Moments:
    n: int
    mean: float
    #: The sum of squares about the mean.
    m2: float

    @staticmethod
    def of(values: Floats) -> "Moments":
        mean = float(values.mean())
        centred = values - mean
        return Moments(len(values), mean, dot(centred, centred))

    @property
    def variance(self) -> float:
        return self.m2 / (self.n - 1) if self.n > 1 else math.nan

    @property
    def sd(self) -> float:
        return math.sqrt(self.variance)

    def is_constant(self, scale: float = 0.0) -> bool:
        """Whether any variation is only the rounding of numbers as large as the mean, or as `scale`."""
        return self.n < 2 or math.sqrt(self.m2 / (self.n - 1)) <= _ROUNDING * max(abs(self.mean), scale)

    def pooled(self, other: "Moments") -> "Moments":
        """The pairwise update of Chan, Golub and LeVeque."""
        if not self.n or not other.n:
            return self if self.n else other
        n, gap = self.n + other.n, other.mean - self.mean
        return Moments(n, self.mean + gap * other.n / n, self.m2 + other.m2 + gap * gap * self.n * other.n / n)


EMPTY = Moments(0, math.nan, 0.0)


@dataclass(frozen=True, slots=True)
class Series(Moments):
    """Moments, and what the checks on order need, for the values from position `start` on."""

    start: int
    m3: float
    lowest: float
    highest: float
    first: float
    last: float
    #: The sum of squared differences between neighbours.
    steps: float
    rises: int
    falls: int
    #: A power of two. Batches begin at its multiples, so they do not depend on where parts were cut.
    stride: int
    #: Each batch's sum about the mean.
    batches: Floats
    #: The first value of each batch: every value, when the stride is 1.
    thinned: Floats
    #: Where in the files each batch starts, if that was noted.
    places: Integers | None = None

    @staticmethod
    def of(values: Floats, start: int = 0, places: Integers | None = None) -> "Series":
        """`places` has one for each value."""
        n = len(values)
        if n > _LONGEST_PART:
            half = n // 2
            earlier, later = (None, None) if places is None else (places[:half], places[half:])
            return Series.of(values[:half], start, earlier).followed_by(Series.of(values[half:], start + half, later))
        lowest, highest = float(values.min()), float(values.max())
        mean = lowest if lowest == highest else float(values.sum()) / n
        centred = values - mean
        squares = centred * centred
        steps = values[1:] - values[:-1]
        stride = _stride(start + n)
        return Series(
            n=n,
            mean=mean,
            m2=float(squares.sum()),
            start=start,
            m3=dot(squares, centred),
            lowest=lowest,
            highest=highest,
            first=float(values[0]),
            last=float(values[-1]),
            steps=dot(steps, steps),
            rises=int(np.count_nonzero(steps > 0)),
            falls=int(np.count_nonzero(steps < 0)),
            stride=stride,
            batches=centred if stride == 1 else np.add.reduceat(centred, _edges(start, n, stride)[:-1]),
            thinned=values[-start % stride :: stride].copy(),
            places=None if places is None else places[-start % stride :: stride].copy(),
        )

    def followed_by(self, later: "Series") -> "Series":
        both = self.pooled(later)
        gap, weight = later.mean - self.mean, self.n * later.n / both.n
        m3 = self.m3 + later.m3 + gap**3 * weight * (self.n - later.n) / both.n
        m3 += 3 * gap * (self.n * later.m2 - later.n * self.m2) / both.n
        stride, ratio = later.stride, later.stride // self.stride
        sums = [part.batches + part.batch_sizes * (part.mean - both.mean) for part in (self, later)]
        owners = [(part.start + part.batch_edges[:-1]) // stride - self.start // stride for part in (self, later)]
        # Of the values that this part kept, every `ratio`-th starts a batch at the longer stride.
        first_kept = math.ceil(self.start / self.stride)
        kept, places = slice(-first_kept % ratio, None, ratio), None
        if self.places is not None and later.places is not None:
            places = np.concatenate([self.places[kept], later.places])
        return Series(
            n=both.n,
            mean=both.mean,
            m2=both.m2,
            start=self.start,
            m3=m3,
            lowest=min(self.lowest, later.lowest),
            highest=max(self.highest, later.highest),
            first=self.first,
            last=later.last,
            steps=self.steps + later.steps + (later.first - self.last) ** 2,
            rises=self.rises + later.rises + (later.first > self.last),
            falls=self.falls + later.falls + (later.first < self.last),
            stride=stride,
            batches=np.bincount(np.concatenate(owners), np.concatenate(sums)).astype(float),
            thinned=np.concatenate([self.thinned[kept], later.thinned]),
            places=places,
        )

    @property
    def batch_edges(self) -> Integers:
        return _edges(self.start, self.n, self.stride)

    @property
    def batch_sizes(self) -> Integers:
        return np.diff(self.batch_edges)

    @property
    def lag_one(self) -> float:
        """The correlation between neighbours."""
        ends = (self.first - self.mean) ** 2 + (self.last - self.mean) ** 2
        return 1 - (self.steps + ends) / (2 * self.m2) if self.m2 else 0.0

    @property
    def skewness(self) -> float:
        spread = math.sqrt(self.m2 / self.n)
        return self.m3 / self.n / spread**3 if spread > 1e-100 else 0.0

    @property
    def is_arranged(self) -> bool:
        """Sorted or grouped by value, so that its order says nothing about how it was measured."""
        stretches = self.rises + self.falls + 1
        if stretches == 1:
            return False
        if not self.rises or not self.falls:
            return True
        return stretches <= min(self.n / 2, KEPT) and stretches == len(np.unique(self.thinned))


def residuals(baseline: Series, candidate: Series, differences: Series) -> Series:
    """What is left of each pair's difference once the overall relative change is taken out.

    Sums of squares follow exactly from the three series'. The rest comes from the values that they kept.
    """
    change = differences.mean / baseline.mean
    kept = Series.of(differences.thinned - change * baseline.thinned)
    if baseline.stride == 1:
        return kept

    def combined(of_baseline: float, of_candidate: float, of_differences: float) -> float:
        twice_cross = of_candidate - of_baseline - of_differences
        return max(of_differences - change * twice_cross + change * change * of_baseline, 0.0)

    m2 = combined(baseline.m2, candidate.m2, differences.m2)
    return replace(
        kept,
        n=baseline.n,
        mean=0.0,
        m2=m2,
        m3=kept.skewness * baseline.n * math.pow(m2 / baseline.n, 1.5),
        last=differences.last - change * baseline.last,
        steps=combined(baseline.steps, candidate.steps, differences.steps),
        stride=baseline.stride,
        batches=differences.batches - change * baseline.batches,
    )


def median(values: Floats) -> float:
    """Several times quicker than NumPy's on a short array."""
    ordered = np.sort(values)
    return (ordered.item((len(values) - 1) // 2) + ordered.item(len(values) // 2)) / 2


def quantile_of_sorted(ordered: Floats, share: float) -> float:
    """NumPy's own, to the last bit. A sort is several times quicker than its selection, at any length."""
    position = share * (len(ordered) - 1)
    below, above, part = ordered.item(math.floor(position)), ordered.item(math.ceil(position)), position % 1
    return float(below + (above - below) * part if part < 0.5 else above - (above - below) * (1 - part))


def _stride(end: int) -> int:
    return 1 << ((end - 1) // KEPT).bit_length()


def _edges(start: int, n: int, stride: int) -> Integers:
    edges = np.arange(-(start % stride), n + stride, stride)
    edges[0], edges[-1] = 0, n
    return edges


@dataclass(frozen=True, slots=True)
class ShortPart:
    """Too few values to be worth a summary of their own."""

    values: Floats
    places: Integers | None = None


class SeriesBuilder:
    """Joins consecutive parts of a series, each given as values or as a summary."""

    def __init__(self) -> None:
        self._series: Series | None = None
        self._waiting: list[ShortPart] = []
        self._waiting_count = 0

    def add(self, part: Series | ShortPart) -> None:
        if isinstance(part, Series):
            self._flush()
            self._append(part)
        elif len(part.values):
            self._waiting.append(part)
            self._waiting_count += len(part.values)
            if self._waiting_count >= SHORTEST_PART:
                self._flush()

    def finish(self) -> Moments:
        self._flush()
        return self._series or EMPTY

    def _flush(self) -> None:
        if self._waiting:
            values = np.concatenate([part.values for part in self._waiting])
            places = [part.places for part in self._waiting if part.places is not None]
            self._waiting, self._waiting_count = [], 0
            start = self._series.n if self._series else 0
            self._append(Series.of(values, start, np.concatenate(places) if places else None))

    def _append(self, part: Series) -> None:
        self._series = self._series.followed_by(part) if self._series else part
