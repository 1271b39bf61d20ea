"""A sweep with its line, what a reader should know about that line, and whether its top end bears out a claim."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from howsure import verdict
from howsure.caveats import (
    Bends,
    Caveat,
    Dependent,
    FarPoint,
    NotIndependent,
    NotStraight,
    NoVariation,
    OneProcess,
    PoorFit,
    RunsMayDiffer,
    TooFew,
    TwoSettings,
    UnequalSpreads,
)
from howsure.intervals.pivots import Pivot
from howsure.models.linear.estimates import Curve, LineEstimate, one_new_value
from howsure.models.linear.line import POOR_FIT, Line
from howsure.models.linear.top_end import top_ends
from howsure.questions.regression.spec import RegressionKeys
from howsure.questions.regression.sweeps import Sweep, against_of, is_of_one_process
from howsure.questions.sampled.between_runs import USUAL_BETWEEN_RUNS
from howsure.results import Claim, System, finite
from howsure.results.regression import Coefficient, Drawing, FittedLine, NewValue
from howsure.units.tidy import TidyRows

#: A chart shows at most this many of a sweep's points.
MOST_DRAWN = 400
#: A turn that has not yet taken the slope past the limit must be this sure.
_SURE_TURN = 0.01
#: The book's equal spreads are doubted at this level.
_SPREADS_DIFFER = 0.01


class FittedSweep:
    def __init__(self, rows: TidyRows, sweep: Sweep) -> None:
        self.spec, self.sweep, self._rows = rows.study.spec, sweep, rows
        self.keys, self.against_unit = self.spec.own(RegressionKeys), against_of(rows).unit
        self.measure = self.spec.measure[sweep.measure]
        self.system = System(sweep.system or self.measure.label, sweep.points.count, sweep.rows)
        self.settings = len(sweep.points.settings.x)
        #: None with fewer than two settings.
        self.curve = self._curve() if self.settings > 1 else None

    def _curve(self) -> Curve:
        line = Line(self.sweep.points, is_classical=self.spec.is_textbook)
        if not self.spec.is_textbook:
            line.allow_for_misfit()
        if self.spec.widens_for_dependence:
            line.allow_for_drift()
        return Curve(line, self.keys.is_power, bool(self.measure.exact), self._between_runs)

    @property
    def _between_runs(self) -> float:
        if self.measure.exact:
            return 0.0
        if self.spec.between_runs is None:
            return USUAL_BETWEEN_RUNS if is_of_one_process(self._rows) and not self.spec.is_textbook else 0.0
        return self.spec.between_runs

    def as_measured(self, x: float) -> float:
        """From the line's scale to the column's. Rounded, so that exp(log(1024)) is 1024 again."""
        return float(f"{math.exp(x):.13g}") if self.keys.is_power else float(x)

    @cached_property
    def range(self) -> tuple[float, float]:
        x = self.sweep.points.settings.x
        return self.as_measured(x[0]), self.as_measured(x[-1])

    @cached_property
    def caveats(self) -> tuple[Caveat, ...]:
        """Those of everything that is estimated from it."""
        return (*self.sweep.caveats, *filter(None, [self._doubt()]), *self._broken_assumptions())

    def _broken_assumptions(self) -> Iterator[Caveat]:
        if not self.spec.is_textbook or self.curve is None or not self.curve.line.errors:
            return
        line = self.curve.line
        if line.p_curvature < POOR_FIT or (line.p_lack_of_fit is not None and line.p_lack_of_fit < POOR_FIT):
            yield NotStraight()
        if line.p_equal_spreads < _SPREADS_DIFFER:
            yield UnequalSpreads()
        elif line.p_no_far_point < POOR_FIT:
            yield FarPoint()
        if self.spec.check_dependence and not self.spec.widens_for_dependence and line.found_drift():
            yield NotIndependent()
        if self.spec.between_runs is None and not self.measure.exact and is_of_one_process(self._rows):
            yield RunsMayDiffer()

    def _doubt(self) -> Caveat | None:
        line = self.curve.line if self.curve else None
        if line is None or not line.errors:
            return TooFew(n=self.system.n, needed=None)
        if line.is_perfect and not self.measure.exact:
            return NoVariation()
        if line.has_poor_fit:
            return PoorFit(p_value=line.p_lack_of_fit or 0.0, settings=self.settings)
        return TwoSettings() if self.settings == 2 else None

    def widenings(self, method: LineEstimate, tail: float) -> list[Caveat]:
        """Why this estimate's interval is wider than its rows alone would make it."""
        assert self.curve
        low, high = map(finite, method.plain.bounds(tail))
        caveats: list[Caveat] = []
        if (drift := self.curve.line.drift) and method.errors and method.errors.is_of_drift:
            n = self.system.n
            effective = (self.settings if method.has_poor_fit else n) / method.inflation
            caveats.append(
                Dependent(correlation=drift.correlation, n=n, effective_n=effective, plain_low=low, plain_high=high)
            )
        if method.assumes_spread:
            caveats.append(OneProcess(between_runs=self.curve.between_runs, plain_low=low, plain_high=high))
        return caveats

    def model(self, tail: float) -> FittedLine:
        """`tail` is that of the intervals that only the book gives."""
        model = FittedLine(
            kind="regression",
            measure=self.measure.label,
            group=self.sweep.group,
            p_value=None,
            method="none",
            system=self.system.name,
            unit=self.measure.unit,
            against=self.keys.against or "",
            against_unit=self.against_unit,
            fit=self.keys.fit or "line",
            settings=self.settings,
        )
        if self.curve is None:
            return model
        line, slope = self.curve.line, LineEstimate(self.curve)
        p_value = min(2 * slope.effect.p_above(0.0), 2 * slope.effect.p_below(0.0), 1.0)
        if self.spec.is_textbook and slope.has_interval:
            model = replace(model, coefficients=self._coefficients(tail), new_values=self._new_values(tail))
        return replace(
            model,
            p_value=p_value if slope.has_interval else None,
            method=slope.name,
            intercept=line.height(0.0),
            slope=line.slope,
            r_squared=line.r_squared,
            smallest=self.range[0],
            largest=self.range[1],
            p_lack_of_fit=line.p_lack_of_fit,
            drawing=self._drawing,
        )

    def _coefficients(self, tail: float) -> tuple[Coefficient, ...]:
        assert self.curve
        # A power law's line has its intercept where the logarithm of the setting is zero.
        intercept = LineEstimate(self.curve, 1.0 if self.keys.is_power else 0.0).on_line
        estimates = {"intercept": intercept, "slope": LineEstimate(self.curve).on_line}
        return tuple(
            Coefficient(name, one.value, one.se, *map(finite, one.bounds(tail))) for name, one in estimates.items()
        )

    def _new_values(self, tail: float) -> tuple[NewValue, ...]:
        assert self.curve
        return tuple(NewValue(at, *map(finite, one_new_value(self.curve, at).bounds(tail))) for at in self.keys.predict)

    def _drawing(self) -> Drawing:
        points = self.sweep.points
        # Thinned in the order of x, so that no setting is skipped in every block.
        order = np.argsort(points.x, kind="stable")
        shown = order[np.linspace(0, len(order) - 1, min(len(order), MOST_DRAWN)).astype(int)]
        x, y = (list(map(self.as_measured, column[shown])) for column in (points.x, points.y))
        return Drawing(x, y, self._band)

    def _band(self, x: float) -> tuple[float, float, float]:
        assert self.curve
        fitted = LineEstimate(self.curve, x).effect
        return fitted.value, *fitted.bounds((1 - self.spec.level) / 2)


def bend_of(fit: FittedSweep, claim: Claim, alpha: float) -> Bends | None:
    """The top end with the strongest evidence against the claim, if any puts it in doubt."""
    if fit.curve is None or claim.excludes_point:
        return None
    ends, overall = top_ends(fit.sweep.points), fit.curve.line.slope
    tried = [(end.start, slope) for end in ends for slope in end.slopes]
    doubtful = [(start, slope) for start, slope in tried if _casts_doubt(slope, overall, claim, alpha, len(ends))]
    if not doubtful:
        return None
    start, slope = min(doubtful, key=lambda one: verdict.p_values(claim, one[1])[1] or 0.0)
    low, high = map(finite, slope.bounds(alpha / len(ends)))
    return Bends(start=fit.as_measured(start), slope=slope.value, low=low, high=high)


def _casts_doubt(slope: Pivot, overall: float, claim: Claim, alpha: float, looks: int) -> bool:
    """It surely breaks the claim, or has surely turned towards a limit that it cannot be shown to keep."""
    if verdict.judge(claim, *slope.bounds(alpha / looks)) == "refuted":
        return True
    low, high = slope.bounds(alpha)
    is_past = verdict.judge(claim, slope.value, slope.value) == "refuted"
    level = (alpha if is_past else min(alpha, _SURE_TURN)) / looks
    rises = claim.high is not None and high > claim.high and slope.p_above(overall) < level
    falls = claim.low is not None and low < claim.low and slope.p_below(overall) < level
    return rises or falls
