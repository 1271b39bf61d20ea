"""Which series is checked for dependence: each system's, the pairs' differences, or mixed systems' difference."""

from dataclasses import replace

import numpy as np

from howsure.numerics.dependence import (
    Dependence,
    are_mixed,
    clipped,
    dependence_of,
    dependence_of_difference,
    robust_dependence,
)
from howsure.numerics.samples import Sample, Samples
from howsure.numerics.series import Series, residuals
from howsure.statistics import Statistic

#: One for each series analysed; None where its rows look independent.
Dependences = tuple[Dependence | None, ...]


def dependences(samples: Samples, statistic: Statistic) -> Dependences:
    if not all(isinstance(one.units, Series) for one in samples.analysed):
        return (None,) * len(samples.analysed)
    if samples.differences is not None:
        return (_of_pairs(samples, statistic),)
    is_by_moments = not statistic.is_by_order
    if is_by_moments:
        own = tuple(dependence_of(one.units) for one in samples.systems)
    else:
        quantile = statistic.quantile if samples.systems[0].sizes is None else None
        own = tuple(robust_dependence(one.unit_values, quantile, one.sorted_unit_values) for one in samples.systems)
    return _of_mixed(samples, is_by_moments) if any(own) and take_turns(samples) else own


def take_turns(samples: Samples) -> bool:
    return len(samples.analysed) == 2 and are_mixed(*(one.units for one in samples.systems))


def _of_mixed(samples: Samples, is_by_moments: bool) -> Dependences:
    one, other = (_series(system, is_by_moments) for system in samples.systems)
    found = None if one.is_constant() and other.is_constant() else dependence_of_difference(one, other)
    if found is None or not is_by_moments:
        return found, found
    # Satterthwaite's formula adds the two up again, to the degrees of freedom of the one estimate.
    errors = [series.variance / series.n for series in (one, other)]
    return tuple(found._replace(df=max(found.df * error / sum(errors), 1.0)) for error in errors)


def _series(sample: Sample, is_by_moments: bool) -> Series:
    assert isinstance(sample.units, Series)
    if is_by_moments:
        return sample.units
    return replace(Series.of(clipped(sample.unit_values, sample.sorted_unit_values)), places=sample.units.places)


def _of_pairs(samples: Samples, statistic: Statistic) -> Dependence | None:
    differences = samples.analysed[0].units
    # Outcomes listed cell by cell from a two-by-two table have sorted halves, though not sorted differences.
    halves = [system.units for system in samples.systems if statistic.is_share]
    if any(isinstance(half, Series) and half.is_arranged for half in halves) or differences.is_constant(samples.scale):
        return None
    if statistic.is_by_order:
        return _of_pairs_by_order(samples)
    found = dependence_of(differences)
    # A load that drifts scales a steady relative change, so the differences drift though nothing is amiss.
    is_only_scale = found and samples.lowest > 0 and (left := residuals_of(samples)) and not dependence_of(left)
    return None if is_only_scale else found


def _of_pairs_by_order(samples: Samples) -> Dependence | None:
    baseline, candidate = (system.unit_values for system in samples.systems)
    found = robust_dependence(candidate - baseline)
    if not (found and samples.lowest > 0):
        return found
    # A load that scales both halves alike leaves their ratio steady.
    ratios = np.log(candidate / baseline)
    return found if Series.of(ratios).is_constant(1.0) or robust_dependence(ratios) else None


def residuals_of(samples: Samples) -> Series | None:
    """Of pairs, once their relative change is taken out. None where there is no such change, or nothing is left."""
    series = [one.units for one in (*samples.systems, *samples.analysed) if isinstance(one.units, Series)]
    if len(series) < 3 or not series[0].mean > 0:
        return None
    left = residuals(*series)
    return None if left.is_constant(samples.scale) else left
