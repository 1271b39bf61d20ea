"""What lines estimate: a slope, a height, and the point where two of them cross."""

import math
from typing import NamedTuple

import numpy as np

from howsure.intervals.method import Estimator, FromBounds, Method, satterthwaite
from howsure.intervals.pivots import Pivot, WithAssumedSpread
from howsure.models.linear.line import SLOPE, Errors, Line
from howsure.numerics.reference import STUDENT, t_critical
from howsure.numerics.series import Floats
from howsure.results import Step

#: The exponential of much more is too large for a float.
_LARGEST_LOG = 700
_NAMES = {
    "clusters": "least squares, jackknifed over clusters",
    "batches": "least squares, jackknifed over stretches of the file",
    "walk": "least squares, allowing for a random walk",
}


class Curve(NamedTuple):
    """A line, and what it stands for."""

    line: Line
    #: The line goes through the logarithms of both columns.
    is_power: bool
    #: Points that all lie on the line may be taken at their word.
    is_exact: bool = False
    #: An assumed standard deviation, as a share, by which all its values could be off together.
    between_runs: float = 0.0

    def errors(self, contrast: Floats) -> Errors | None:
        return None if self.line.is_perfect and not self.is_exact else self.line.widest(contrast)

    @property
    def shared_error(self) -> Floats:
        """What `between_runs` does to the coefficients. A common factor leaves an exponent alone."""
        return self.between_runs * (np.array([1.0, 0.0]) if self.is_power else self.line.coefficients)


def _unbounded(value: float) -> Estimator:
    return FromBounds(value, lambda _, side: side * math.inf)


def _exponential(power: float) -> float:
    return math.exp(power) if power < _LARGEST_LOG else math.inf


def _exponentiated(of_logarithm: Estimator) -> Estimator:
    estimator = FromBounds(_exponential(of_logarithm.value), lambda *end: _exponential(of_logarithm.bound(*end)))
    estimator.df = of_logarithm.df
    return estimator


class _OfLines(Method):
    def relative(self, tail: float) -> None:
        return None


class NoLine(_OfLines):
    """Fewer than two settings give no slope."""

    name, formula, has_interval, level = "none", "", False, math.nan
    effect = _unbounded(math.nan)


class LineEstimate(_OfLines):
    """The slope, or with `at` the fitted value there."""

    def __init__(self, curve: Curve, at: float | None = None) -> None:
        line = curve.line
        if at is None:
            value, contrast, self._symbol = line.slope, SLOPE, "slope"
            self.formula = "Σ(x − x̄)(y − ȳ) / Σ(x − x̄)², ± t × its standard error"
        else:
            x = math.log(at) if curve.is_power else at
            value, contrast, self._symbol = line.height(x), line.at(x), "fitted"
            self.formula = "intercept + slope × x, ± t × its standard error"
        self._line, self._is_logarithm = line, curve.is_power and at is not None
        self.errors = curve.errors(contrast)
        self.has_interval = self.errors is not None
        self.name, self.has_poor_fit = _name(line, self.errors), line.has_poor_fit
        #: By the rows alone, or the clusters; and then with all that they cannot show.
        self.plain: Estimator = _unbounded(value)
        self.on_line: Estimator = self.plain
        self.assumes_spread = self.has_interval and bool(curve.shared_error @ contrast)
        #: How many times the plain variance it has.
        self.inflation = 1.0
        if self.errors:
            self.inflation = self.errors.variance(contrast) / (line.errors[0].variance(contrast) or 1.0)
            self.plain = line.pivot(value, contrast, line.errors[0])
            self.on_line = _with_spread(line.pivot(value, contrast, self.errors), float(curve.shared_error @ contrast))
        if self._is_logarithm:
            self.plain = _exponentiated(self.plain)
        self.effect = _exponentiated(self.on_line) if self._is_logarithm else self.on_line
        self.level = self.effect.value

    def inputs(self) -> dict[str, float]:
        return {"se_of_log" if self._is_logarithm else "se": self.on_line.se} if self.has_interval else {}

    def working(self, tail: float) -> list[Step]:
        if not self.has_interval:
            return []
        steps = [self._estimate_step(), Step("Standard error", "se", "", {}, self.on_line.se)]
        steps += self.on_line.working(tail, self._symbol)
        if self._is_logarithm:
            steps.append(Step("Back from logarithms", "", "exp(each bound)", {}, self.effect.bounds(tail)))
        return steps

    def _estimate_step(self) -> Step:
        points, line = self._line.points, self._line
        if self._symbol == "fitted":
            return Step("Fitted value", "fitted", "", {}, self.on_line.value)
        x = points.settings.x if line.has_poor_fit else points.x
        squares = float(np.square(x - x.mean()).sum())
        return Step("Slope", "slope", "{Sxy} / {Sxx}", {"Sxy": line.slope * squares, "Sxx": squares}, line.slope)


def one_new_value(curve: Curve, at: float) -> Estimator:
    """The prediction interval: a single measurement misses the fitted value by the line's error and by its own."""
    fitted = LineEstimate(curve, at)
    if fitted.errors is None or curve.line.is_perfect:
        return fitted.effect
    line, contrast = curve.line, curve.line.at(math.log(at) if curve.is_power else at)
    se = math.sqrt(fitted.errors.variance(contrast) + line.residual_variance)
    own = Pivot(fitted.on_line.value, se, fitted.errors.df, line.points.count, STUDENT)
    on_line = _with_spread(own, float(curve.shared_error @ contrast))
    return _exponentiated(on_line) if curve.is_power else on_line


def _with_spread(pivot: Pivot, shift: float) -> Pivot:
    return WithAssumedSpread(pivot, abs(shift)) if shift else pivot


def _name(line: Line, errors: Errors | None) -> str:
    if errors is None:
        return "none"
    if line.is_perfect:
        return "exact"
    if errors.unit in _NAMES:
        return _NAMES[errors.unit]
    plain = "least squares with classical errors" if line.is_classical else "least squares with HC3 errors"
    return f"{plain}, on the settings' means" if errors.unit == "settings" else plain


class LineCrossing(_OfLines):
    """The values of x at which a t test cannot tell two independent lines' heights apart (Fieller 1954)."""

    name = "Fieller's interval"
    formula = "the values of x at which the gap between the lines is within t standard errors of zero"

    def __init__(self, one: Curve, other: Curve) -> None:
        #: The gap between the lines gains this much for each unit of x.
        self._rate = other.line.slope - one.line.slope
        centre = one.line.centre
        gap = other.line.height(centre) - one.line.height(centre)
        self._x = centre - gap / self._rate if self._rate else math.nan
        parts = [_about(curve, self._x) for curve in (one, other)] if self._rate else [None]
        known = [part for part in parts if part]
        self.has_interval = len(known) == 2
        self.effect = _unbounded(self._x)
        if self.has_interval:
            self._covariance = known[0].covariance + known[1].covariance
            self.effect = FromBounds(self._x, self._bound)
            self.effect.df = satterthwaite(*((float(part.covariance[0, 0]), part.df) for part in known))
        self._df = self.effect.df
        if one.is_power and self._rate:
            self.effect = _exponentiated(self.effect)
        self.level = self.effect.value

    def _bound(self, tail: float, side: int) -> float:
        """A root of (rate × d)² = t² × the gap's variance at a distance d from the crossing."""
        (of_gap, shared), (_, of_rate) = self._covariance * t_critical(tail, self._df) ** 2
        curvature = self._rate**2 - of_rate
        if curvature <= 0:
            return side * math.inf
        discriminant = max(shared**2 + curvature * of_gap, 0.0)
        distance = float(shared + side * math.sqrt(discriminant)) / float(curvature)
        return self._x + distance


def _about(curve: Curve, x: float) -> Errors | None:
    """The errors of the height at x, and of the slope."""
    errors, moved = curve.errors(curve.line.at(x)), np.array([curve.line.at(x), SLOPE])
    if errors is None:
        return None
    own = np.zeros((2, 2)) if curve.line.is_perfect else errors.covariance
    covariance = own + np.outer(curve.shared_error, curve.shared_error)
    return errors._replace(covariance=moved @ covariance @ moved.T)
