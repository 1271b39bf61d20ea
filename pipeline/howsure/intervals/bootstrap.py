"""The seeded bootstrap. It resamples independent units: rows, whole pairs or whole clusters."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from howsure.intervals.adjusted import Hull, NeverPastZero
from howsure.intervals.forecast import ForecastFromWidth
from howsure.intervals.method import Estimator, Plannable
from howsure.intervals.percentiles.mover import Percentile
from howsure.intervals.resampling import Counts, resampled
from howsure.numerics.dependence import Dependence
from howsure.numerics.reference import t_critical, z_critical
from howsure.numerics.samples import Sample, Samples
from howsure.numerics.series import Floats
from howsure.results import Step

MOST_ROWS = 100_000
#: With fewer units there are too few distinct resamples to trust.
FEWEST_UNITS = 5
#: Their places among the draws.
_EFFECT, _CHANGE = 0, 1


def resamples_for(tail: float) -> int:
    """Enough that 25 lie beyond each bound, up to a limit."""
    return min(max(4999, math.ceil(25 / tail)), 199_999)


def _rank(tail: float, resamples: int) -> int:
    return math.ceil(tail * (resamples + 1) - 1e-9) - 1


class Resampling(NamedTuple):
    seed: int
    resamples: int
    #: That of the study's own confidence, at which a suite's geometric mean asks for every group's bounds.
    usual_tail: float


class _Draws(Estimator):
    """Bounds as order statistics of resampled values. `floors` are the smallest tails that each side can claim.

    It keeps its answers and not the values, which take megabytes. For a new question they are drawn again.
    """

    def __init__(
        self, value: float, draw: Callable[[], Floats], resampling: Resampling, floors: tuple[float, float]
    ) -> None:
        self.value, self._draw, self._resamples, self._floors = value, draw, resampling.resamples, floors
        self._usual_rank = _rank(resampling.usual_tail, self._resamples)
        self._ends: dict[int, tuple[float, float]] = {}

    def _ends_at(self, rank: int) -> tuple[float, float]:
        if rank not in self._ends:
            draws = self._draw()
            self._ends |= {at: (float(draws[at - 1]), float(draws[-at])) for at in (rank, self._usual_rank)}
        return self._ends[rank]

    def bounds(self, tail: float) -> tuple[float, float]:
        rank = _rank(tail, self._resamples)
        low = self._ends_at(rank)[0] if rank and tail > self._floors[0] else -math.inf
        high = self._ends_at(rank)[1] if rank and tail > self._floors[1] else math.inf
        return low, high

    def p_above(self, threshold: float) -> float:
        against = int(np.searchsorted(self._draw(), threshold, "right"))
        return max((against + 1) / (self._resamples + 1), self._floors[0])

    def p_below(self, threshold: float) -> float:
        against = self._resamples - int(np.searchsorted(self._draw(), threshold, "left"))
        return max((against + 1) / (self._resamples + 1), self._floors[1])


class Bootstrap(ForecastFromWidth):
    """`plain` is the default method on the same samples, which knows whether the baseline is surely positive."""

    formula = "the spread of the estimate over seeded resamples of the independent units"
    #: Where resampling alone covers too little, the interval is never narrower than the plain one.
    _is_too_bold: bool

    def __init__(
        self, samples: Samples, plain: Plannable, dependence: Dependence | None, resampling: Resampling
    ) -> None:
        self._samples, self._plain, self._resampling = samples, plain, resampling
        self._resamples = resampling.resamples
        self.level, self.count = plain.level, min(system.units.n for system in samples.systems)
        self._stretch = (dependence.widening if dependence else 1.0) * self._small_sample_stretch()
        self._drawn: dict[int, _Draws] = {}
        self.effect = self._estimator(plain.effect, _EFFECT)

    @abstractmethod
    def draws(self) -> tuple[Floats, Floats]:
        """The effect and the relative change in each resample."""

    def _small_sample_stretch(self) -> float:
        return 1.0

    def _floors(self) -> tuple[float, float]:
        return 0.0, 0.0

    def _estimator(self, plain: Estimator, quantity: int) -> Estimator:
        if quantity not in self._drawn:
            draw = partial(_sorted_draws, self, quantity, plain.value, self._stretch)
            self._drawn[quantity] = _Draws(plain.value, draw, self._resampling, self._floors())
        return Hull(self._drawn[quantity], plain) if self._is_too_bold else self._drawn[quantity]

    def relative(self, tail: float) -> Estimator | None:
        plain = self._plain.relative(tail)
        if plain is None:
            return None
        change = self._estimator(plain, _CHANGE)
        if plain.bound(tail, 1) == math.inf:
            # Resampling cannot bound a ratio whose baseline may be near zero.
            change = Hull(change, plain)
        return NeverPastZero(change, self.effect) if self._samples.lowest >= 0 else change

    def inputs(self) -> dict[str, float]:
        return {"units resampled": self.count, "resamples": self._resamples}

    def working(self, tail: float) -> list[Step]:
        rank, numbers = _rank(tail, self._resamples), {"tail": tail, "resamples": self._resamples}
        held = ", widened to hold the default interval" if self._is_too_bold else ""
        return [
            Step("Rank of each bound", "k", "⌈{tail} × ({resamples} + 1)⌉ − 1", numbers, rank),
            self._interval_step("the resampled estimates of rank {k} from each end" + held, {"k": rank}, tail),
        ]

    def smallest(self, tail: float, sides: tuple[bool, bool] = (True, True)) -> int:
        return max(FEWEST_UNITS, self._plain.smallest(tail, sides))

    def can_count_to_a_bound(self, tail: float) -> bool:
        return self.can_forecast_a_bound(tail)

    def _counts(self) -> Iterator[list[Counts]]:
        systems, is_paired = self._samples.systems, self._samples.differences is not None
        units, rows = [system.unit_values for system in systems], max(system.rows for system in systems)
        return resampled(units, is_paired, rows, self._resamples, self._resampling.seed)


# Findings are made one after another, so only the latest draws are worth their memory.
@lru_cache(maxsize=2)
def _latest_draws(bootstrap: Bootstrap) -> tuple[Floats, Floats]:
    return bootstrap.draws()


@lru_cache(maxsize=4)
def _sorted_draws(bootstrap: Bootstrap, quantity: int, estimate: float, stretch: float) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        draws = _latest_draws(bootstrap)[quantity]
        draws = np.where(np.isnan(draws), estimate, draws)
        return np.sort(draws if stretch == 1 else estimate + (draws - estimate) * stretch)


class MeanBootstrap(Bootstrap):
    """The studentised bootstrap, or bootstrap-t (Efron and Tibshirani 1993, chapter 12)."""

    name = "studentised bootstrap"

    @property
    def _is_too_bold(self) -> bool:  # type: ignore[override]
        """Two skewed samples are over-corrected, and resampling cannot know that a few clusters hold most rows."""
        return len(self._samples.analysed) == 2 or self._samples.analysed[0].evenness < 1

    def variance_shares(self, tail: float) -> list[tuple[int, float]]:
        return [(one.units.n, one.units.variance / one.units.n) for one in self._samples.analysed]

    def rough_se(self) -> float:
        return self._plain.effect.se

    def width_df(self, growth: float) -> float:
        return self._plain.effect.df * growth

    def draws(self) -> tuple[Floats, Floats]:
        units = [system.unit_values for system in self._samples.systems]
        series = [_Centred(values) for values in units]
        if self._samples.differences is not None:
            series.append(_Centred(units[1] - units[0]))
        whole = self._studentise(series, [np.ones((1, len(values)), np.uint8) for values in units])
        drawn = np.concatenate([self._studentise(series, counts) for counts in self._counts()], axis=1)
        effects, changes = (whole[at] - whole[at + 1] * (drawn[at] - whole[at]) / drawn[at + 1] for at in (0, 2))
        return effects, changes

    def _studentise(self, series: list["_Centred"], counts: list[Counts]) -> Floats:
        """Rows: the effect and its standard error, then the relative change and its."""
        weights = counts[0].astype(float)
        base, base_error = series[0].moments(weights)
        if len(series) == 1:
            return np.array([base, np.sqrt(base_error)] * 2)
        if self._samples.differences is None:
            other, other_error = series[1].moments(counts[1].astype(float))
            effect, error = other - base, base_error + other_error
        else:
            (_, other_error), (effect, error) = series[1].moments(weights), series[2].moments(weights)
        change, covariance = effect / base, (other_error - base_error - error) / 2
        change_error = np.maximum(error - 2 * change * covariance + change**2 * base_error, 0)
        return np.array([effect, np.sqrt(error), change, np.sqrt(change_error) / np.abs(base)])


class _Centred:
    def __init__(self, values: Floats) -> None:
        self._mean = values.mean()
        self._centred = values - self._mean
        self._squares = self._centred**2

    def moments(self, weights: Floats) -> tuple[Floats, Floats]:
        """Each resample's mean, and the square of its standard error."""
        n = len(self._centred)
        mean, square = weights @ self._centred / n, weights @ self._squares / n
        variance = square - mean**2
        return mean + self._mean, np.where(variance > 1e-12 * square, variance, 0.0) / (n - 1)


class PercentileBootstrap(Bootstrap):
    """The percentile interval (Efron and Tibshirani 1993, chapter 13), stretched from z to t (Hesterberg 2015)."""

    name = "percentile bootstrap"
    _plain: Percentile

    @property
    def _is_too_bold(self) -> bool:  # type: ignore[override]
        """A few clusters resample their own extremes too rarely."""
        return self._samples.systems[0].sizes is not None

    def _small_sample_stretch(self) -> float:
        n = self.count
        return t_critical(0.025, n - 1) / z_critical(0.025) * math.sqrt(n / (n - 1))

    def _floors(self) -> tuple[float, float]:
        """Resampling never leaves the observed range, so it bounds no percentile that order statistics cannot."""
        floors = [(part.chance(0, 0), part.chance(0, 1)) for part in self._plain.parts]
        if len(floors) == 1:
            return floors[0]
        return max(floors[1][0], floors[0][1]), max(floors[1][1], floors[0][0])

    def draws(self) -> tuple[Floats, Floats]:
        quantile = self._plain.parts[0].quantile
        sorters = [_SortedRows(system) for system in self._samples.systems]
        drawn = np.concatenate(
            [
                [rows.percentile(own, quantile) for rows, own in zip(sorters, counts, strict=True)]
                for counts in self._counts()
            ],
            axis=1,
        )
        return drawn[0] if len(drawn) == 1 else drawn[1] - drawn[0], drawn[-1] / drawn[0] - 1

    def variance_shares(self, tail: float) -> list[tuple[int, float]]:
        return self._plain.variance_shares(tail)

    def rough_se(self) -> float:
        return self._plain.rough_se()

    def width_df(self, growth: float) -> float:
        return self._plain.width_df(growth)


class _SortedRows:
    def __init__(self, sample: Sample) -> None:
        order = np.argsort(sample.values, kind="stable")
        self._values = sample.values[order]
        self._units = order if sample.sizes is None else np.repeat(np.arange(len(sample.sizes)), sample.sizes)[order]
        self._row_weights = None if sample.weights is None else sample.weights[order, None]

    def percentile(self, counts: Counts, quantile: float) -> Floats:
        # A column for each resample, so that every step below runs along whole rows of the array.
        by_row = np.ascontiguousarray(counts.T)[self._units]
        taken = _running_totals(by_row.astype(np.int32) if self._row_weights is None else by_row * self._row_weights)
        position = quantile * (np.rint(taken[-1]) - 1)
        whole = np.floor(position)
        below, above = (
            self._values[(taken < at + 0.5).sum(axis=0, dtype=np.int32)] for at in (whole, np.ceil(position))
        )
        return np.asarray(below + (above - below) * (position - whole))


def _running_totals(rows: NDArray[np.number]) -> NDArray[np.number]:
    """Down each column, in place."""
    if rows.shape[1] < 256:
        return np.cumsum(rows, axis=0, out=rows)
    # NumPy's own goes one column at a time, which is slow for many short ones.
    for previous, row in pairwise(rows):
        row += previous
    return rows
