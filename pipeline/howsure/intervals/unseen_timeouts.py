"""A penalised mean, such as PAR-2, allowing for time-outs that the sample happened to miss.

A few time-outs decide such a mean, and a sample often has fewer than its share, so a t interval is far too narrow. Each
bound is therefore moved out as if part of a run more had gone its way, much as intervals for a small count add to each
outcome. That takes the place of the allowance for skew, since no tail goes past the penalty.
"""

import math
from collections.abc import Mapping
from functools import partial

import numpy as np

from howsure.intervals.adjusted import Widened
from howsure.intervals.method import Estimator, FromBounds, Plannable, Scenario
from howsure.numerics.reference import z_critical
from howsure.numerics.samples import Sample, Samples
from howsure.results import Step

#: Chosen with benchmarks/timeouts.py. More would leave real differences open.
_UNSEEN_RUNS = 0.5


def could_reach(sample: Sample, limit: float) -> bool:
    """Whether its slowest run is at the limit, or within three standard deviations of it."""
    return bool(sample.values.max() + 3 * np.nan_to_num(sample.units.sd) >= limit)


def further_errors(samples: Samples, limit: float, penalty: float) -> dict[int, float]:
    """The standard error to add below the effect (-1) and above it (1). `penalty` is what a time-out counts as."""
    signs = (-1, 1) if samples.is_comparison else (1,)
    variances = {-1: 0.0, 1: 0.0}
    for sign, one in zip(signs, samples.systems, strict=True):
        if could_reach(one, limit):
            variances[sign] += ((penalty - one.units.mean) / one.units.n) ** 2
        if one.values.max() >= limit:
            # Or one run more might have finished.
            variances[-sign] += (one.units.mean / one.units.n) ** 2
    return {side: math.sqrt(_UNSEEN_RUNS * _weight(samples, side) * own) for side, own in variances.items()}


def _weight(samples: Samples, side: int) -> float:
    """A system that is the faster in every pair is unlikely to time out alone. Where pairs go both ways, this is 1."""
    if samples.differences is None:
        return 1.0
    differences = samples.systems[1].values - samples.systems[0].values
    share = (np.count_nonzero(side * differences > 0) + 0.5) / (np.count_nonzero(differences) + 1)
    return float(2 * share)


class UnseenTimeouts(Widened):
    """Each bound reaches as far as the root of the sum of squares of its own reach and the further one."""

    def __init__(self, within: Plannable, errors: Mapping[int, float], count: int) -> None:
        super().__init__(within)
        self._errors, self._count = errors, count
        self.effect = FromBounds(within.effect.value, partial(self._bound, within.effect, 1.0))

    def _bound(self, within: Estimator, unit: float, tail: float, side: int) -> float:
        further = z_critical(tail) * self._errors[side] / unit
        return within.value + side * math.hypot(within.bound(tail, side) - within.value, further)

    def relative(self, tail: float) -> Estimator | None:
        within = self._within.relative(tail)
        if within is None:
            return None
        return FromBounds(within.value, lambda tail, side: max(self._bound(within, self.level, tail, side), -1.0))

    def inputs(self) -> dict[str, float]:
        return self._within.inputs() | {"further se below": self._errors[-1], "further se above": self._errors[1]}

    def remarks(self, has_relative: bool) -> list[str]:
        return ["Each bound is then widened for time-outs that the sample may have missed."]

    def working(self, tail: float) -> list[Step]:
        last = Step("Allowing for unseen time-outs", "", "", {}, self.effect.bounds(tail))
        return [*self._within.working(tail), last]

    def projected(self, scenario: Scenario) -> Plannable:
        errors = {side: error * self._count / scenario.n for side, error in self._errors.items()}
        return UnseenTimeouts(self._within.projected(scenario), errors, scenario.n)
