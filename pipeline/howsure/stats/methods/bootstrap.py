"""The seeded bootstrap. It resamples independent units: rows, whole pairs or whole clusters."""

import math
from abc import abstractmethod
from collections.abc import Iterator

import numpy as np

from howsure.results import Step
from howsure.stats.dependence import Dependence
from howsure.stats.methods.adjusted import Hull, NeverPastZero
from howsure.stats.methods.forecast import ForecastFromWidth
from howsure.stats.methods.method import Estimator, Plannable
from howsure.stats.methods.percentiles.mover import Percentile
from howsure.stats.reference import t_critical, z_critical
from howsure.stats.samples import Sample, Samples
from howsure.stats.series import Floats, Integers

MOST_ROWS = 100_000
#: With fewer units there are too few distinct resamples to trust.
FEWEST_UNITS = 5
_CELLS_AT_ONCE = 1 << 21


def resamples_for(tail: float) -> int:
    """Enough that 25 lie beyond each bound, up to a limit."""
    return min(max(4999, math.ceil(25 / tail)), 199_999)


def _rank(tail: float, resamples: int) -> int:
    return math.ceil(tail * (resamples + 1) - 1e-9) - 1


class _Draws(Estimator):
    """Bounds as order statistics of resampled values. `floors` are the smallest tails that each side can claim."""

    def __init__(self, value: float, draws: Floats, floors: tuple[float, float]) -> None:
        self.value, self._draws, self._floors = value, np.sort(draws), floors

    def bounds(self, tail: float) -> tuple[float, float]:
        rank = _rank(tail, len(self._draws))
        low = self._draws[rank - 1] if rank and tail > self._floors[0] else -math.inf
        high = self._draws[-rank] if rank and tail > self._floors[1] else math.inf
        return float(low), float(high)

    def p_above(self, threshold: float) -> float:
        against = int(np.searchsorted(self._draws, threshold, "right"))
        return max((against + 1) / (len(self._draws) + 1), self._floors[0])

    def p_below(self, threshold: float) -> float:
        against = len(self._draws) - int(np.searchsorted(self._draws, threshold, "left"))
        return max((against + 1) / (len(self._draws) + 1), self._floors[1])


class Bootstrap(ForecastFromWidth):
    """`plain` is the default method on the same samples, which knows whether the baseline is surely positive."""

    formula = "the spread of the estimate over seeded resamples of the independent units"
    #: Where resampling alone covers too little, the interval is never narrower than the plain one.
    _is_too_bold: bool

    def __init__(
        self, samples: Samples, plain: Plannable, dependence: Dependence | None, seed: int, resamples: int
    ) -> None:
        self._samples, self._plain, self._resamples = samples, plain, resamples
        self._random = np.random.default_rng(seed)
        self.level, self.count = plain.level, min(system.units.n for system in samples.systems)
        self._stretch = dependence.widening if dependence else 1.0
        self._floors = (0.0, 0.0)
        with np.errstate(divide="ignore", invalid="ignore"):
            effects, self._changes = self._draws()
            self.effect = self._estimator(plain.effect, effects)

    @abstractmethod
    def _draws(self) -> tuple[Floats, Floats]:
        """The effect and the relative change in each resample."""

    def _estimator(self, plain: Estimator, draws: Floats) -> Estimator:
        draws = np.where(np.isnan(draws), plain.value, draws)
        if self._stretch != 1:
            draws = plain.value + (draws - plain.value) * self._stretch
        drawn = _Draws(plain.value, draws, self._floors)
        return Hull(drawn, plain) if self._is_too_bold else drawn

    def relative(self, tail: float) -> Estimator | None:
        plain = self._plain.relative(tail)
        if plain is None:
            return None
        change = self._estimator(plain, self._changes)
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

    def _weights(self) -> Iterator[list[Floats]]:
        """How often each resample takes each unit, per system. Units are dealt by value, so row order is irrelevant."""
        systems, is_paired = self._samples.systems, self._samples.differences is not None
        values = [system.unit_values for system in systems]
        orders = [np.lexsort(values)] if is_paired else [np.argsort(units, kind="stable") for units in values]
        at_once = max(_CELLS_AT_ONCE // max(system.rows for system in systems), 1)
        for done in range(0, self._resamples, at_once):
            weights = [self._deal(order, min(at_once, self._resamples - done)) for order in orders]
            yield weights * 2 if is_paired else weights

    def _deal(self, order: Integers, resamples: int) -> Floats:
        n = len(order)
        picks = order[self._random.integers(n, size=(resamples, n))] + np.arange(resamples)[:, None] * n
        return np.bincount(picks.ravel(), minlength=resamples * n).reshape(resamples, n).astype(float)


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

    def _draws(self) -> tuple[Floats, Floats]:
        units = [system.unit_values for system in self._samples.systems]
        whole = self._studentise(units, [np.ones((1, len(values))) for values in units])
        drawn = np.concatenate([self._studentise(units, weights) for weights in self._weights()], axis=1)
        effects, changes = (whole[at] - whole[at + 1] * (drawn[at] - whole[at]) / drawn[at + 1] for at in (0, 2))
        return effects, changes

    def _studentise(self, units: list[Floats], weights: list[Floats]) -> Floats:
        """Rows: the effect and its standard error, then the relative change and its."""

        def moments(values: Floats, weight: Floats) -> tuple[Floats, Floats]:
            n, centred = len(values), values - values.mean()
            mean, square = weight @ centred / n, weight @ centred**2 / n
            variance = np.where(square - mean**2 > 1e-12 * square, square - mean**2, 0.0)
            return mean + values.mean(), variance / (n - 1)

        base, base_error = moments(units[0], weights[0])
        if len(units) == 1:
            return np.array([base, np.sqrt(base_error)] * 2)
        other, other_error = moments(units[1], weights[1])
        effect, error = other - base, base_error + other_error
        if self._samples.differences is not None:
            effect, error = moments(units[1] - units[0], weights[0])
        change, covariance = effect / base, (other_error - base_error - error) / 2
        change_error = np.maximum(error - 2 * change * covariance + change**2 * base_error, 0)
        return np.array([effect, np.sqrt(error), change, np.sqrt(change_error) / np.abs(base)])


class PercentileBootstrap(Bootstrap):
    """The percentile interval (Efron and Tibshirani 1993, chapter 13), stretched from z to t (Hesterberg 2015)."""

    name = "percentile bootstrap"
    _plain: Percentile

    @property
    def _is_too_bold(self) -> bool:  # type: ignore[override]
        """A few clusters resample their own extremes too rarely."""
        return self._samples.systems[0].sizes is not None

    def _draws(self) -> tuple[Floats, Floats]:
        quantile, n = self._plain.parts[0].quantile, self.count
        self._stretch *= t_critical(0.025, n - 1) / z_critical(0.025) * math.sqrt(n / (n - 1))
        # Resampling never leaves the observed range, so it bounds no percentile that order statistics cannot.
        floors = [(part.chance(0, 0), part.chance(0, 1)) for part in self._plain.parts]
        self._floors = (
            floors[0] if len(floors) == 1 else (max(floors[1][0], floors[0][1]), max(floors[1][1], floors[0][0]))
        )
        sorters = [_SortedRows(system) for system in self._samples.systems]
        drawn = np.concatenate(
            [
                [rows.percentile(weight, quantile) for rows, weight in zip(sorters, weights, strict=True)]
                for weights in self._weights()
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
        self._row_weights = None if sample.weights is None else sample.weights[order]

    def percentile(self, weights: Floats, quantile: float) -> Floats:
        by_row = weights[:, self._units]
        taken = np.cumsum(by_row if self._row_weights is None else by_row * self._row_weights, axis=1)
        position = quantile * (np.rint(taken[:, -1:]) - 1)
        below, above = (self._values[(taken < at + 0.5).sum(axis=1)] for at in (np.floor(position), np.ceil(position)))
        return np.asarray(below + (above - below) * (position[:, 0] % 1))
