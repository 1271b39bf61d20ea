"""Taking out of a comparison what a covariate foretells (CUPED), as an analysis of covariance does."""

import math
from dataclasses import replace
from typing import NamedTuple

from howsure.numerics.samples import COVARIATE, Sample
from howsure.numerics.series import Floats, Moments, dot

#: With fewer units in a system, a fitted slope would leave nothing to judge the noise by.
FEWEST_TO_ADJUST = 3


class Slope(NamedTuple):
    value: float
    #: Of the standard error: the slope uses up a degree of freedom, and is itself uncertain.
    widening: float


def moments_of_covariate(sample: Sample) -> Moments:
    return Moments.of(sample.columns[COVARIATE])


def slope_within_systems(baseline: Sample, candidate: Sample) -> Slope | None:
    """None if the covariate does not vary."""
    one, other = moments_of_covariate(baseline), moments_of_covariate(candidate)
    if one.is_constant() and other.is_constant():
        return None
    both, within = one.pooled(other), one.m2 + other.m2
    products = sum(_sum_of_products(own.values, own.columns[COVARIATE]) for own in (baseline, candidate))
    # The slope's error counts by how far apart the covariate's two means are.
    return Slope(products / within, math.sqrt((both.n - 2) / (both.n - 3) * both.m2 / within))


def gaps_within_pairs(baseline: Sample, candidate: Sample) -> Moments:
    return Moments.of(candidate.columns[COVARIATE] - baseline.columns[COVARIATE])


def slope_within_pairs(baseline: Sample, candidate: Sample) -> Slope | None:
    """None if both halves of each pair have the same covariate, since pairing has then taken it out already."""
    gaps = candidate.columns[COVARIATE] - baseline.columns[COVARIATE]
    gap = Moments.of(gaps)
    if gap.is_constant(abs(moments_of_covariate(baseline).mean)):
        return None
    slope = _sum_of_products(candidate.values - baseline.values, gaps) / gap.m2
    return Slope(slope, math.sqrt((gap.n - 1) / (gap.n - 2) * (1 + gap.n * gap.mean**2 / gap.m2)))


def _sum_of_products(one: Floats, other: Floats) -> float:
    return dot(one - one.mean(), other - other.mean())


def adjusted_pairs(samples: tuple[Sample, ...], slope: Slope, overall: Moments) -> tuple[Sample, ...]:
    """Each half is moved to its own pair's mean covariate, so its spread still holds that of the covariate itself."""
    middle = (samples[0].columns[COVARIATE] + samples[1].columns[COVARIATE]) / 2
    from_middle = (replace(one, columns={**one.columns, COVARIATE: one.columns[COVARIATE] - middle}) for one in samples)
    # With no spread in the overall mean, nothing more is added for its error.
    centre = Moments(overall.n, overall.mean - float(middle.mean()), 0.0)
    return tuple(adjusted(one, slope, centre) for one in from_middle)


def adjusted(sample: Sample, slope: Slope, overall: Moments) -> Sample:
    """As it would be if its covariate had the `overall` mean."""
    covariate = sample.columns[COVARIATE]
    own_mean = float(covariate.mean())
    mean = sample.units.mean - slope.value * (own_mean - overall.mean)
    residuals = sample.values - sample.units.mean - slope.value * (covariate - own_mean)
    # Where the covariate explains everything, what is left is rounding error.
    is_rounding = dot(residuals, residuals) <= 1e-12 * sample.units.m2
    residuals *= 0.0 if is_rounding else slope.widening
    found = sample.with_unit_values(mean + residuals, mean)
    common_variance = slope.value**2 * overall.variance * sample.units.n / overall.n
    trials = sample.trials
    if trials and not (sample.units.is_constant(1.0) or found.units.is_constant(1.0)):
        trials = trials._replace(effective=trials.effective * sample.units.m2 / found.units.m2)
    return replace(found, evenness=sample.evenness, common_variance=common_variance, trials=trials)
