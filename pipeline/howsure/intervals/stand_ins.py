"""A stand-in for each unit, whose mean and standard error are the metric's. Every method for a mean then applies."""

import math
from dataclasses import replace
from typing import NamedTuple

from howsure.intervals.method import satterthwaite
from howsure.numerics.metrics.comoments import Companion, blend
from howsure.numerics.reference import t_beyond
from howsure.numerics.samples import Sample, Samples
from howsure.numerics.series import Series

#: With fewer units in a system, a fitted slope would leave nothing to judge the noise by.
FEWEST_TO_ADJUST = 3


def _columns(sample: Sample) -> tuple[Series, Companion]:
    assert isinstance(sample.units, Series)
    assert sample.companion
    return sample.units, sample.companion


def as_ratios(samples: Samples) -> Samples:
    """The delta method: ratio + (value − ratio × denominator) / mean denominator."""
    return replace(samples, systems=tuple(_as_ratio(one) if one.companion else one for one in samples.systems))


def _as_ratio(sample: Sample) -> Sample:
    values, per = _columns(sample)
    ratio = values.mean / per.units.mean
    units = blend(values, per, ratio, _widening_for_leverage(values, per.units, ratio) / per.units.mean, ratio)
    # Kish's (Σz)² / Σz², over the count.
    evenness = 1 / (1 + per.units.m2 / per.units.n / per.units.mean**2)
    return replace(sample, units=units, kept=None, evenness=evenness)


def _widening_for_leverage(values: Series, per: Series, ratio: float) -> float:
    """The jackknife's standard error over the delta method's.

    A unit with a large denominator draws the ratio towards itself, so its residual understates the noise.
    """
    total = per.n * per.mean
    if per.is_constant() or total - per.highest <= 1e-9 * total:
        # Either no unit stands out, or one has everything and leaves no ratio when it is dropped.
        return 1.0
    if values.stride > 1:
        # A long series no longer has every value. Giving each the largest one's leverage errs on the wide side.
        return (total - per.mean) / (total - per.highest)
    residuals = values.thinned - ratio * per.thinned
    pulls = residuals * (total - per.mean) / (total - per.thinned)
    return float(pulls.std() / residuals.std()) if residuals.std() else 1.0


class Adjustment(NamedTuple):
    samples: Samples
    slope: float
    #: The variance of the adjusted difference over that of the plain one.
    variance_ratio: float


def adjusted(samples: Samples) -> Adjustment | None:
    """CUPED, with the slope within the systems, as in an analysis of covariance. None if there is no slope to fit."""
    if samples.count < FEWEST_TO_ADJUST:
        return None
    columns = list(map(_columns, samples.systems))
    one, other = (covariate.units for _, covariate in columns)
    if one.is_constant() and other.is_constant():
        return None
    both, within = one.pooled(other), one.m2 + other.m2
    slope = sum(float(covariate.comoments.squares[0, 1]) for _, covariate in columns) / within
    # The slope uses up a degree of freedom, and its error counts by how far apart the covariate's means are.
    scale = math.sqrt((both.n - 2) / (both.n - 3) * both.m2 / within)
    systems = tuple(
        replace(
            sample,
            units=blend(values, covariate, slope, scale, values.mean - slope * (covariate.units.mean - both.mean)),
            kept=None,
            common_variance=slope**2 * both.variance * values.n / both.n,
        )
        for sample, (values, covariate) in zip(samples.systems, columns, strict=True)
    )
    plain, left = (sum(own.units.variance / own.units.n for own in each) for each in (samples.systems, systems))
    return Adjustment(replace(samples, systems=systems), slope, left / plain if plain else 1.0)


def imbalance_p(one: Series, other: Series) -> float:
    """Welch's two-sided test of the covariate's means."""
    if one.pooled(other).is_constant():
        return 1.0
    parts = [(own.variance / own.n, own.n - 1.0) for own in (one, other)]
    se = math.sqrt(sum(variance for variance, _ in parts))
    return 2 * t_beyond(abs(other.mean - one.mean) / se, satterthwaite(*parts)) if se else 0.0
