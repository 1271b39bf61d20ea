"""How large a change is, and how small a one could have been missed."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from howsure.intervals.method import Estimator, Method
from howsure.models.change_points import evidence
from howsure.models.change_points.noise import CLIP, Noise, Values
from howsure.numerics.reference import t_beyond, t_critical, z_critical
from howsure.numerics.series import median
from howsure.results import Step

#: Under heavy tails a clipped mean varies this much more than the robust standard deviation suggests.
_CLIPPED_SPREAD = 1.1
#: The chance that is aimed at, of finding a step of the size that is called detectable.
_POWER = 0.9
#: In standard deviations. The search for the detectable step stays between these.
_SMALLEST_STEP, _LARGEST_STEP = 0.2, 200.0
#: Of that range on a logarithmic scale, which finds the step to within about 11%.
_HALVINGS = 6
#: A level this many standard errors above zero can have a percentage taken of it.
_SURELY_POSITIVE = 3
#: The exponential of much more is too large for a float.
LARGEST_LOG = 700.0


class Level(NamedTuple):
    value: float
    sd: float
    se: float
    df: float
    commits: int


def level_of(values: Values, sd: float, noise: Noise) -> Level:
    """The mean, once spikes are clipped."""
    middle = median(values)
    value = middle + float((values - middle).clip(-CLIP * sd, CLIP * sd).sum()) / len(values)
    se = _CLIPPED_SPREAD * sd * math.sqrt(noise.inflation_of(len(values)) / len(values))
    # A robust spread and a correlation take about twice the data that a plain spread does.
    return Level(value, sd, se, max(len(noise.residuals) / 2, 1.0), len(values))


@dataclass
class LevelShift(Estimator):
    """With a t interval. It is exact where `se` is zero."""

    value: float
    se: float = 0.0
    df: float = math.inf
    #: `value` is a ratio less one, and `se` is that of the ratio's logarithm.
    is_ratio: bool = False

    def bounds(self, tail: float) -> tuple[float, float]:
        if not self.se:
            return self.value, self.value
        reach = t_critical(tail, self.df) * self.se
        if self.is_ratio:
            factor = math.exp(min(reach, LARGEST_LOG))
            return (1 + self.value) / factor - 1, (1 + self.value) * factor - 1
        return self.value - reach, self.value + reach

    def p_above(self, threshold: float) -> float:
        return t_beyond(self._statistic(threshold), self.df)

    def p_below(self, threshold: float) -> float:
        return t_beyond(-self._statistic(threshold), self.df)

    def _statistic(self, threshold: float) -> float:
        if not self.se or (self.is_ratio and threshold <= -1):
            return math.copysign(math.inf, self.value - threshold)
        excess = math.log1p(self.value) - math.log1p(threshold) if self.is_ratio else self.value - threshold
        return excess / self.se


def difference(before: Level, after: Level) -> LevelShift:
    se = math.hypot(before.se, after.se)
    return LevelShift(tidied(after.value - before.value), se, before.df if se else math.inf)


def relative(before: Level, after: Level) -> LevelShift | None:
    """None unless the level before is surely positive. From exactly zero, any move is infinite."""
    change = difference(before, after)
    if before.value == before.se == 0:
        return LevelShift(math.copysign(math.inf, change.value) if change.value else 0.0)
    if before.value <= _SURELY_POSITIVE * before.se:
        return None
    share = tidied(change.value / before.value)
    if after.value <= _SURELY_POSITIVE * after.se:
        return LevelShift(share, change.se / before.value, before.df)
    return LevelShift(share, math.hypot(before.se / before.value, after.se / after.value), before.df, is_ratio=True)


class LevelChange(Method):
    """The step from one level to the next, as a method that a claim can be judged by."""

    formula = "the difference of the two levels' means, once spikes are clipped, ± t times its standard error"
    effect: LevelShift

    def __init__(self, before: Level, after: Level) -> None:
        self.effect, self.level = difference(before, after), before.value
        self._relative = relative(before, after)
        self.name = "clipped means" if self.effect.se else "exact"

    def inputs(self) -> dict[str, float]:
        return {"se": self.effect.se}

    def relative(self, tail: float) -> LevelShift | None:
        """A move from exactly zero breaks any limit in percent, but has no percentage to show."""
        return None if self._relative is None or math.isinf(self._relative.value) else self._relative

    def judged_relative(self, tail: float) -> LevelShift | None:
        return self._relative

    def working(self, tail: float) -> list[Step]:
        return []


def tidied(number: float) -> float:
    """So that an exact step of 5% is not past a limit of 5% by a rounding error."""
    return float(f"{number:.12g}")


def detectable(values: Values, newest: int, noise: Noise, alpha: float) -> float | None:
    """The step up, `newest` commits from the end, that would very likely be found. None if no step would."""
    if not noise.sd:
        return 0.0
    older, newer = values[:-newest], values[-newest:]
    newer = newer - median(newer) + median(older)

    def is_found(step: float) -> bool:
        return evidence.is_confirmed(evidence.Sides(newer + step * noise.sd, older, places=1), noise, alpha)

    missed, found = _SMALLEST_STEP, _LARGEST_STEP
    for _ in range(_HALVINGS):
        middle = math.sqrt(missed * found)
        if is_found(middle):
            found = middle
        else:
            missed = middle
    if found == _LARGEST_STEP:
        return None
    # Noise can hide part of a step.
    return found * noise.sd + z_critical(1 - _POWER) * level_of(newer, noise.sd, noise).se
