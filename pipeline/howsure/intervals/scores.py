"""Score statistics for proportions: the variance is taken at the value tested, not at the estimate."""

import math
from collections.abc import Callable

from howsure.intervals.method import Estimator
from howsure.intervals.pivots import critical_step, standardised
from howsure.numerics.reference import Reference, t_beyond
from howsure.numerics.roots import find_root_from
from howsure.results import Step


class Score(Estimator):
    """The values within `limits` that a score statistic, which falls as they rise, does not reject."""

    def __init__(
        self,
        value: float,
        se_at: Callable[[float], float],
        statistic: Callable[[float], float],
        limits: tuple[float, float],
        reference: Reference,
        df: float,
        n: float,
    ) -> None:
        """`se_at` is the standard error of the estimate's distance from a tested value, if `value` is the truth."""
        self.value, self.se, self.df, self._se_at = value, se_at(value), df, se_at
        self._statistic, self._limits, self._reference, self._n = statistic, limits, reference, n
        self._bounds: dict[float, tuple[float, float]] = {}

    def bounds(self, tail: float) -> tuple[float, float]:
        if tail not in self._bounds:
            critical = self._reference.critical(tail, self.df, self._n)
            self._bounds[tail] = self._limits if critical == math.inf else (self._low(critical), self._high(critical))
        return self._bounds[tail]

    def _low(self, critical: float) -> float:
        lowest = self._limits[0]
        return self.value if self.value <= lowest else self._where(critical, lowest, self.value)

    def _high(self, critical: float) -> float:
        highest = self._limits[1]
        if highest == math.inf:
            highest = abs(self.value) + 1
            while self._statistic(highest) > -critical:
                if (highest := highest * 4) > 1e15:
                    return math.inf
        return self.value if self.value >= highest else self._where(-critical, self.value, highest)

    def _where(self, score: float, lowest: float, highest: float) -> float:
        """The value at which the statistic is `score`. The normal approximation is near it."""
        reach = score * self.se
        starts = self.value - 0.9 * reach, self.value - reach
        return find_root_from(lambda tested: self._statistic(tested) - score, lowest, highest, starts)

    def working(self, tail: float, estimate: str) -> list[Step]:
        critical = critical_step(self._reference, tail, self.df, self._n)
        formula = f"the x at which ({{{estimate}}} − x) / se(x) = ±{{{critical.symbol}}}, with se(x) as if x were true"
        numbers = {estimate: self.value, critical.symbol: self._reference.critical(tail, self.df, self._n)}
        return [critical, Step("Interval", "", formula, numbers, self.bounds(tail))]

    def _at(self, threshold: float) -> float:
        if self._limits[0] <= threshold <= self._limits[1]:
            return self._statistic(threshold)
        return math.copysign(math.inf, self.value - threshold)

    def p_above(self, threshold: float) -> float:
        return self._reference.beyond(self._at(threshold), self.df, self._n)

    def p_below(self, threshold: float) -> float:
        return self._reference.beyond(-self._at(threshold), self.df, self._n)

    def chance_beyond(self, threshold: float, side: int, tail: float) -> float:
        gap, statistic = side * (self.value - threshold), side * self._at(threshold)
        null_se = gap / statistic if statistic else self.se
        margin = gap - self._reference.critical(tail, self.df, self._n) * null_se
        return t_beyond(-standardised(margin, self._se_at(threshold)), math.inf) if margin == margin else 0.0


def _score(gap: float, variance: float) -> float:
    return standardised(gap, math.sqrt(max(variance, 0.0)))


def wilson(share: float, n: float, tested: float) -> float:
    return _score(share - tested, tested * (1 - tested) / n)


def miettinen_nurminen(base: float, base_n: float, other: float, other_n: float, difference: float) -> float:
    """For other - base. The cubic formula loses rare events to rounding, so it only starts a search."""
    if base + other > 1:
        # Floats are dense near 0 and not near 1, where a tiny difference would leave no variance at all.
        return -miettinen_nurminen(1 - base, base_n, 1 - other, other_n, -difference)

    def slope(share: float) -> float:
        return base_n * _likelihood_slope(base, share) + other_n * _likelihood_slope(other, share + difference)

    lowest, highest = (
        max(0.0, -difference, min(base, other - difference)),
        min(1.0, 1 - difference, max(base, other - difference)),
    )
    fitted = lowest
    if not difference:
        fitted = (base * base_n + other * other_n) / (base_n + other_n)
    elif lowest < highest:
        near = _by_cubic(base, other, other_n / base_n, difference)
        fitted = find_root_from(slope, lowest, highest, (near * (1 + 1e-7), near))
    variance = fitted * (1 - fitted) / base_n + (fitted + difference) * (1 - fitted - difference) / other_n
    return _score(other - base - difference, variance * _small_sample_factor(base_n + other_n))


def _likelihood_slope(share: float, fitted: float) -> float:
    """Of one trial's log likelihood."""
    if 0 < fitted < 1:
        return share / fitted - (1 - share) / (1 - fitted)
    if fitted <= 0:
        return math.inf if share else -1 / (1 - fitted)
    return -math.inf if share < 1 else 1 / fitted


def _by_cubic(base: float, other: float, size_ratio: float, difference: float) -> float:
    """The baseline's likeliest share, given the difference (Farrington and Manning 1990)."""
    total = 1 + size_ratio
    b = (difference * (size_ratio + 2) - total - base - size_ratio * other) / total / 3
    c = (difference * (difference - 2 * base - total) + base + size_ratio * other) / total
    d = base * difference * (1 - difference) / total
    radius = math.sqrt(max(b * b - c / 3, 1e-30))
    cosine = (b * b * b - b * c / 2 + d / 2) / radius**3
    return 2 * radius * math.cos((math.pi + math.acos(min(max(cosine, -1.0), 1.0))) / 3) - b


def miettinen_nurminen_ratio(base: float, base_n: float, other: float, other_n: float, change: float) -> float:
    """For other / base - 1."""
    ratio, total, wins = 1 + change, base_n + other_n, base * base_n + other * other_n
    middle = other_n * (ratio + other) + base_n * (1 + base * ratio)
    fitted = 2 * wins / (middle + math.sqrt(max(middle * middle - 4 * total * ratio * wins, 0.0)))
    variance = ratio * fitted * (1 - ratio * fitted) / other_n + ratio * ratio * fitted * (1 - fitted) / base_n
    return _score(other - ratio * base, variance * _small_sample_factor(total))


def _small_sample_factor(total: float) -> float:
    return total / (total - 1) if total >= 2 else 2.0


def tango(lost: float, gained: float, n: float, difference: float) -> float:
    """For paired outcomes, of which the shares `lost` and `gained` changed from baseline to candidate."""
    middle = difference * (2 - gained + lost) - gained - lost
    fitted_lost = (math.sqrt(max(middle * middle + 8 * lost * difference * (1 - difference), 0.0)) - middle) / 4
    return _score(gained - lost - difference, (2 * fitted_lost + difference * (1 - difference)) / n)


def tango_ratio(both: float, lost: float, gained: float, n: float, change: float) -> float:
    """For the ratio of paired proportions, less one: the score test of Nam and Blackwelder."""
    ratio, either = 1 + change, both + lost + gained
    middle = (both + lost) * ratio * ratio - (both + gained + 2 * lost)
    constant = lost * (1 - ratio) * either
    fitted_lost = (math.sqrt(max(middle * middle - 4 * (1 + ratio) * constant, 0.0)) - middle) / (2 * (1 + ratio))
    return _score(both + gained - ratio * (both + lost), ((1 + ratio) * fitted_lost + either * change) / n)
