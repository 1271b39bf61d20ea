"""Values that do not vary: exact ones, which need no interval, and others, which allow none."""

import math

from howsure.stats.methods.method import Estimator, Method, Scenario, tidied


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


class Exact(Method):
    name = "exact"

    def __init__(self, effect: float, level: float) -> None:
        self.effect, self.level = Point(tidied(effect, max(abs(level), abs(effect)))), level

    def inputs(self) -> dict[str, float]:
        return {}

    def relative(self, tail: float) -> Estimator | None:
        change = self.effect.value / self.level if self.level > 0 else None
        return None if change is None else Point(tidied(change, abs(change)))

    def change_from_zero(self) -> Estimator | None:
        """From exactly zero, any rise exceeds every margin and no change exceeds none."""
        return None if self.level else Point(self.effect.value and self.effect.value * math.inf)

    def projected(self, scenario: Scenario) -> Method:
        return self

    def smallest(self, tail: float, sides: tuple[bool, bool] = (True, True)) -> int:
        return 1


class NoInterval(Method):
    """An estimate alone. `reason` is the code of the caveat that says why."""

    name = "none"

    def __init__(self, effect: float, level: float, reason: str) -> None:
        self.effect, self.level, self.reason = Unbounded(effect), level, reason

    def inputs(self) -> dict[str, float]:
        return {}

    def relative(self, tail: float) -> Estimator | None:
        is_defined = self.level > 0 and self.reason == "no_variation"
        return Unbounded(self.effect.value / self.level) if is_defined else None

    def projected(self, scenario: Scenario) -> Method:
        return self
