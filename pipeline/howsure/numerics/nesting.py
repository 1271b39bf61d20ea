"""How variance divides between clusters and within them, and what more rows per cluster can buy."""

import math

from howsure.numerics.samples import Sample, Samples


def _within_variance(sample: Sample) -> float:
    """Of one row about its cluster's mean."""
    assert sample.nesting
    return sample.nesting.within / (sample.rows - sample.units.n)


def _within_noise(sample: Sample) -> float:
    """The part of a cluster mean's variance that comes from its rows."""
    assert sample.nesting
    return _within_variance(sample) * sample.nesting.inverse_sizes / sample.units.n


def _is_nested(sample: Sample) -> bool:
    return sample.nesting is not None and sample.rows > sample.units.n >= 2


def between_share(samples: Samples) -> float | None:
    """The share of one row's variance that lies between clusters: one-way random effects, summed over systems."""
    if not all(map(_is_nested, samples.systems)):
        return None
    within = sum(map(_within_variance, samples.systems))
    between = sum(max(system.units.variance - _within_noise(system), 0.0) for system in samples.systems)
    return between / (between + within) if between + within > 0 else None


def rows_to_shrink(samples: Samples, shrink: float) -> int | None:
    """Rows per cluster that multiply the interval's width by `shrink`; None if no number can."""
    differences = samples.differences
    parts = (differences,) if differences and differences.nesting else samples.systems
    if not all(map(_is_nested, parts)):
        return None
    total = sum(sample.units.variance / sample.units.n for sample in samples.analysed)
    removable = min(sum(_within_noise(sample) / sample.units.n for sample in parts) / total, 1.0) if total else 0.0
    room = shrink**2 - (1 - removable)
    now = max(sample.rows / sample.units.n for sample in parts)
    return math.ceil(now * removable / room) if room > 0 else None
