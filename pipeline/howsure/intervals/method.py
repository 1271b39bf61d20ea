"""What every method provides: intervals, the tests that agree with them, and perhaps a forecast for the planner."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from scipy import special

from howsure.caveats import Caveat
from howsure.numerics.reference import z_critical
from howsure.results import Step

#: How often a study of the assured size meets its target.
ASSURANCE = 0.9
#: The power at which an effect counts as detectable.
USUAL_POWER = 0.8


class Estimator(ABC):
    """An estimate of one quantity. `tail` is always the chance that one bound is wrong."""

    value: float
    se: float = math.nan
    df: float = math.inf
    #: False where one side was widened for skew.
    is_symmetric: bool = True

    @abstractmethod
    def bounds(self, tail: float) -> tuple[float, float]:
        """Infinite on a side that the data cannot bound."""

    @abstractmethod
    def p_above(self, threshold: float) -> float:
        """Below `tail` exactly when the lower bound is above the threshold."""

    @abstractmethod
    def p_below(self, threshold: float) -> float:
        """Below `tail` exactly when the upper bound is below the threshold."""

    def bound(self, tail: float, side: int) -> float:
        """The upper for side 1, and the lower for side -1."""
        low, high = self.bounds(tail)
        return high if side > 0 else low

    def half_width(self, tail: float) -> float:
        low, high = self.bounds(tail)
        return (high - low) / 2

    def is_a_point(self, tail: float) -> bool:
        return self.half_width(tail) == 0

    def working(self, tail: float, estimate: str) -> list[Step]:
        """The steps from the estimate, which goes by this name, to the bounds."""
        return [Step("Interval", "", "", {}, self.bounds(tail))]

    def chance_beyond(self, threshold: float, side: int, tail: float) -> float:
        """If `value` is the truth, the chance that a study shows it above (side 1) or below (-1) the threshold."""
        margin = side * (self.bound(tail, -side) - threshold)
        return float(special.ndtr(margin / self.se)) if self.se > 0 else float(margin > 0)


class FromBounds(Estimator):
    """p-values as the tail at which a bound reaches the threshold."""

    def __init__(self, value: float, bound: Callable[[float, int], float]) -> None:
        self.value, self._bound = value, bound

    def bounds(self, tail: float) -> tuple[float, float]:
        return self._bound(tail, -1), self._bound(tail, 1)

    def bound(self, tail: float, side: int) -> float:
        return self._bound(tail, side)

    def _p(self, threshold: float, side: int) -> float:
        def clears(z: float) -> bool:
            return side * (threshold - self._bound(float(special.ndtr(-z)), side)) > 0

        near, far = 0.0, 37.0
        if not clears(near):
            return 1.0
        for _ in range(36):
            middle = (near + far) / 2
            near, far = (middle, far) if clears(middle) else (near, middle)
        return float(special.ndtr(-near))

    def p_above(self, threshold: float) -> float:
        return self._p(threshold, -1)

    def p_below(self, threshold: float) -> float:
        return self._p(threshold, 1)


class Bound(NamedTuple):
    #: 1 for the upper, -1 for the lower, and 0 for half the distance between them.
    side: int
    is_relative: bool


class Scenario(NamedTuple):
    """A study that has not been run yet."""

    n: int
    tail: float
    #: The true effect, where it is not today's estimate.
    effect: float | None = None
    #: Take a spread so unlucky that it is exceeded once in ten, against this kind of accuracy target.
    unlucky: Literal["absolute", "relative"] | None = None
    #: The bound that matters, unless it is the effect's half-width.
    deciding: Bound | None = None
    #: How many times `n` the baseline and the candidate get, where two separate samples are split unequally.
    multiples: tuple[float, ...] = ()

    def counts(self, samples: int) -> list[int]:
        """The units of each of this many independent samples."""
        return [round(self.n * multiple) for multiple in self.multiples] or [self.n] * samples


class Method(ABC):
    """A method bound to its samples."""

    name: str
    #: How it finds its interval, in a phrase.
    formula: str
    effect: Estimator
    #: What a percentage is a share of: the baseline's value, or a single system's own.
    level: float
    #: The values are declared exact, so there is no uncertainty.
    is_exact = False
    #: The values do not vary, though nothing says that they cannot.
    is_constant = False
    has_interval = True

    def inputs(self) -> dict[str, float]:
        return {}

    @abstractmethod
    def relative(self, tail: float) -> Estimator | None:
        """Candidate / baseline - 1, or None unless the baseline is surely positive."""

    def judged_relative(self, tail: float) -> Estimator | None:
        """What a claim in percent is judged by."""
        return self.relative(tail)

    @property
    def forecaster(self) -> "Plannable | None":
        """None for a method that cannot say what more data would give."""
        return None

    def caveats(self, has_relative: bool) -> list[Caveat]:
        return []

    def remarks(self, has_relative: bool) -> list[str]:
        """Sentences that follow its formula."""
        return []

    def working(self, tail: float) -> list[Step]:
        return self.effect.working(tail, "estimate")

    def _interval_step(self, formula: str, numbers: Mapping[str, float], tail: float) -> Step:
        return Step("Interval", "", formula, numbers, self.effect.bounds(tail))

    def log_ratio_variance(self, tail: float) -> tuple[float, float] | None:
        """The variance of log(candidate / baseline) and its degrees of freedom; by default, read off the interval."""
        relative = self.relative(tail)
        if relative is None:
            return None
        low, high = relative.bounds(tail)
        if low <= -1 or high == math.inf:
            return None
        return ((math.log1p(high) - math.log1p(low)) / (2 * z_critical(tail))) ** 2, math.inf


class Plannable(Method):
    """A method that can forecast its own interval at another count."""

    #: The standard deviation of one unit of each series analysed, where the z formulas apply.
    unit_sds: tuple[float, ...] = ()
    #: Whether more units narrow the interval.
    gains_from_data = True
    #: Part of its error stays however many units there are, as that between processes does.
    has_lasting_error = False
    #: The values that the effect cannot pass, which no study has to show.
    limits: tuple[float, float] = (-math.inf, math.inf)

    @property
    def forecaster(self) -> "Plannable":
        return self

    @abstractmethod
    def projected(self, scenario: Scenario) -> "Plannable":
        """The method on the data that the scenario is expected to give."""

    def smallest(self, tail: float, sides: tuple[bool, bool] = (True, True)) -> int:
        """The fewest units that can give the lower and upper bound asked for."""
        return 2

    def can_forecast_a_bound(self, tail: float) -> bool:
        """Asked when a bound is missing: whether the forecast knows what would bring it."""
        return True

    def can_count_to_a_bound(self, tail: float) -> bool:
        """Asked when the effect lacks a bound: whether too few units are the cause."""
        return True

    def chance_beyond(self, threshold: float, side: int, tail: float, is_relative: bool) -> float:
        estimator = self.relative(tail) if is_relative else self.effect
        return estimator.chance_beyond(threshold, side, tail) if estimator else 0.0

    def detectable(self, threshold: float, side: int, tail: float, is_relative: bool) -> float:
        """How far beyond the threshold the truth must be for today's count to show it with the usual power."""
        return self.effect.half_width(tail) * (1 + z_critical(1 - USUAL_POWER) / max(z_critical(tail), 1e-9))


def tidied(value: float, scale: float) -> float:
    """Without the rounding error of operands as large as `scale`, so that 0.4 - 0.1 meets a threshold of 0.3."""
    return round(value, 14 - math.ceil(math.log10(scale))) if 0 < scale < math.inf else value


def unlucky_variance_ratio(pilot_df: float, future_df: float) -> float:
    """How many times the pilot's variance a new study's stays under, with the assured chance."""
    return float(special.fdtri(min(max(future_df, 1), 1e7), min(max(pilot_df, 0.5), 1e7), ASSURANCE))


def satterthwaite(*parts: tuple[float, float]) -> float:
    """The degrees of freedom of a sum of independent (variance, df) estimates (Satterthwaite 1946)."""
    total = spread = 0.0
    for variance, _ in parts:
        total += variance
    if not total > 0:
        return min(df for _, df in parts)
    for variance, df in parts:
        if variance:
            spread += (variance / total) ** 2 / df
    return 1 / spread if spread else math.inf
