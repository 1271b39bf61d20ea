"""The geometric mean of a fixed set of ratios, with the interval that their measurement noise gives it."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from howsure.intervals.method import satterthwaite
from howsure.numerics.dependence import Dependence
from howsure.numerics.reference import t_critical
from howsure.numerics.samples import Samples
from howsure.numerics.series import Floats, Series


def geometric_mean_change(
    changes: Sequence[float],
    log_variances: Sequence[tuple[float, float] | None],
    tail: float,
    sharing: Dependence | None,
    bias: float,
    common_variance: float = 0.0,
) -> tuple[float, float | None, float | None]:
    """The value and its bounds, as relative changes. One group of unknown noise leaves the whole unbounded.

    `common_variance` is a known part that every group shares, so that more groups do not shrink it.
    """
    centre = math.fsum(map(math.log1p, changes)) / len(changes)
    known = [part for part in log_variances if part is not None]
    if len(known) < len(changes):
        return math.expm1(centre), None, None
    variance, df = sum(variance for variance, _ in known) / len(changes) ** 2, satterthwaite(*known)
    if sharing:
        variance, df = variance * sharing.inflation, min(df, sharing.df)
    if common_variance:
        variance, df = variance + common_variance, satterthwaite((variance, df), (common_variance, math.inf))
    half_width = t_critical(tail, df) * math.sqrt(variance) if variance else 0.0
    low, high = centre - half_width - max(bias, 0.0), centre + half_width - min(bias, 0.0)
    return math.expm1(centre), math.expm1(low), math.expm1(min(high, 700))


def across_groups(changes: Sequence[float], tail: float) -> tuple[float, float]:
    """For groups like these: a t interval on the logarithms of their ratios, as relative changes."""
    logarithms = np.log1p(changes)
    half_width = t_critical(tail, len(changes) - 1) * float(logarithms.std(ddof=1)) / math.sqrt(len(changes))
    return math.expm1(logarithms.mean() - half_width), math.expm1(min(logarithms.mean() + half_width, 700))


def log_bias(groups: Sequence[Samples]) -> float:
    """The logarithm of a noisy mean is too low by half its variance, which more groups do not average away.

    It cancels between systems that are equally noisy, so it counts only beyond twice its own standard error.
    """
    halves = [
        [one.units.variance / one.units.n / one.units.mean**2 / 2 for one in samples.systems]
        for samples in groups
        if all(one.units.n > 1 and one.units.mean > 0 and one.units.m2 >= 0 for one in samples.systems)
    ]
    if len(halves) < 2:
        return 0.0
    biases = -np.diff(halves).ravel()
    return float(biases.mean()) if abs(biases.mean()) > 2 * biases.std(ddof=1) / math.sqrt(len(biases)) else 0.0


def shared_noise(groups: Sequence[Samples], is_keyed: bool) -> Dependence | None:
    """How much noise the groups share, as when one process runs the whole suite. Their k-th units are compared.

    Where no key says that those units belong together, it takes evidence at p < 0.01.
    """
    pulls = _pulls(groups)
    if pulls is None:
        return None
    n = pulls.shape[2]
    pulls = pulls if groups[0].differences is None else np.diff(pulls, axis=0)
    apart, together = float(pulls.var(axis=2, ddof=1).sum()), float(pulls.sum(axis=1).var(axis=1, ddof=1).sum())
    df = len(pulls) * (n - 1)
    needed = 1.0 if is_keyed else float(special.chdtri(df, 0.01)) / df
    return Dependence(0.0, together / apart, df) if together > needed * apart > 0 else None


def _pulls(groups: Sequence[Samples]) -> Floats | None:
    """By system, group and unit: each one's pull on the logarithm of its group's mean."""
    series = [system.units for samples in groups for system in samples.systems if isinstance(system.units, Series)]
    if len(groups) < 2 or len(series) < 2 * len(groups) or len({one.stride for one in series}) > 1:
        return None
    n = min(len(one.thinned) for one in series)
    if n < 3 or not all(one.mean > 0 for one in series):
        return None
    return np.array([[one.thinned[:n] / one.mean for one in series[side::2]] for side in (0, 1)])
