"""A series with its line, and what a reader should know about that line."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from howsure.caveats import Caveat, Dependent, NoVariation, OneProcess, PoorFit, TooFew, TwoSettings
from howsure.models.linear.estimates import Contrast, Curve
from howsure.models.linear.line import Line
from howsure.questions.regression.keys import RegressionKeys
from howsure.questions.regression.series import Series, against_of, is_of_one_process
from howsure.questions.sampled.between_runs import USUAL_BETWEEN_RUNS
from howsure.results import System, finite
from howsure.results.regression import Drawing, FittedLine
from howsure.units.tidy import TidyRows

MOST_DRAWN = 400


class Fit:
    def __init__(self, rows: TidyRows, series: Series) -> None:
        self.spec, self.series, self._rows = rows.study.spec, series, rows
        self.keys, self.against_unit = self.spec.own(RegressionKeys), against_of(rows).unit
        self.measure = self.spec.measure[series.measure]
        self.system = System(series.system or self.measure.label, series.points.count, series.rows)
        self.settings = len(series.points.settings.x)
        #: None with fewer than two settings.
        self.curve = self._curve() if self.settings > 1 else None

    def _curve(self) -> Curve:
        line = Line(self.series.points, is_classical=self.spec.method == "textbook")
        line.allow_for_misfit()
        if self.spec.check_dependence:
            line.allow_for_drift()
        return Curve(line, self.keys.is_power, bool(self.measure.exact), self._between_runs)

    @property
    def _between_runs(self) -> float:
        if self.measure.exact:
            return 0.0
        if self.spec.between_runs is None:
            return USUAL_BETWEEN_RUNS if is_of_one_process(self._rows) else 0.0
        return self.spec.between_runs

    def as_measured(self, x: float) -> float:
        """From the line's scale to the column's."""
        return float(f"{math.exp(x):.13g}") if self.keys.is_power else float(x)

    @cached_property
    def range(self) -> tuple[float, float]:
        x = self.series.points.settings.x
        return self.as_measured(x[0]), self.as_measured(x[-1])

    @cached_property
    def caveats(self) -> tuple[Caveat, ...]:
        """Those of everything that is estimated from it."""
        return (*self.series.caveats, *filter(None, [self._doubt()]))

    def _doubt(self) -> Caveat | None:
        line = self.curve.line if self.curve else None
        if line is None or not line.errors:
            return TooFew(n=self.system.n, needed=None)
        if line.is_perfect and not self.measure.exact:
            return NoVariation()
        if line.has_poor_fit:
            return PoorFit(p_value=line.p_lack_of_fit or 0.0, settings=self.settings)
        return TwoSettings() if self.settings == 2 else None

    def widenings(self, method: Contrast, tail: float) -> list[Caveat]:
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

    def model(self) -> FittedLine:
        model = FittedLine(
            kind="regression",
            measure=self.measure.label,
            group=self.series.group,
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
        line, slope = self.curve.line, Contrast(self.curve)
        p_value = min(2 * slope.effect.p_above(0.0), 2 * slope.effect.p_below(0.0), 1.0)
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

    def _drawing(self) -> Drawing:
        points = self.series.points
        # Thinned in the order of x, so that no setting is skipped in every block.
        order = np.argsort(points.x, kind="stable")
        shown = order[np.linspace(0, len(order) - 1, min(len(order), MOST_DRAWN)).astype(int)]
        x, y = (list(map(self.as_measured, column[shown])) for column in (points.x, points.y))
        return Drawing(x, y, self._band)

    def _band(self, x: float) -> tuple[float, float, float]:
        assert self.curve
        fitted = Contrast(self.curve, x).effect
        return fitted.value, *fitted.bounds((1 - self.spec.level) / 2)
