"""Values that do not vary: exact ones, which need no interval, and others, which allow none."""

import math

from howsure.caveats import Caveat, NoVariation
from howsure.intervals.method import Estimator, Method, Plannable, Scenario, tidied
from howsure.results import Step


class Point(Estimator):
    se = 0.0

    def __init__(self, value: float) -> None:
        self.value = value

    def bounds(self, tail: float) -> tuple[float, float]:
        return self.value, self.value

    def p_above(self, threshold: float) -> float:
        return float(self.value <= threshold)

    def p_below(self, threshold: float) -> float:
        return float(self.value >= threshold)


class Unbounded(Estimator):
    def __init__(self, value: float) -> None:
        self.value = value

    def bounds(self, tail: float) -> tuple[float, float]:
        return -math.inf, math.inf

    def p_above(self, threshold: float) -> float:
        return 1.0

    def p_below(self, threshold: float) -> float:
        return 1.0


class Exact(Plannable):
    name, formula = "exact", "the values do not vary and are declared exact, so there is no uncertainty"
    is_exact, gains_from_data = True, False

    def __init__(self, effect: float, level: float) -> None:
        self.effect, self.level = Point(tidied(effect, max(abs(level), abs(effect)))), level

    def relative(self, tail: float) -> Estimator | None:
        change = self.effect.value / self.level if self.level > 0 else None
        return None if change is None else Point(tidied(change, abs(change)))

    def judged_relative(self, tail: float) -> Estimator | None:
        """From exactly zero, any rise exceeds every margin and no change exceeds none."""
        return self.relative(tail) if self.level else Point(self.effect.value and self.effect.value * math.inf)

    def working(self, tail: float) -> list[Step]:
        return []

    def projected(self, scenario: Scenario) -> Plannable:
        return self

    def smallest(self, tail: float, sides: tuple[bool, bool] = (True, True)) -> int:
        return 1


class NoInterval(Method):
    """An estimate alone, with the caveat that says why."""

    name, formula, has_interval = "none", "", False

    def __init__(self, effect: float, level: float, why: Caveat) -> None:
        self.effect, self.level, self._why = Unbounded(effect), level, why
        self.is_constant = why == NoVariation()

    def relative(self, tail: float) -> Estimator | None:
        return Unbounded(self.effect.value / self.level) if self.level > 0 else None

    def caveats(self, has_relative: bool) -> list[Caveat]:
        return [self._why]

    def working(self, tail: float) -> list[Step]:
        return []
