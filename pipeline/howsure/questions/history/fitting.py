"""A series split into its levels."""

import math
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from howsure.models.change_points import sizes
from howsure.models.change_points.evidence import FEWEST_AT_LEVEL
from howsure.models.change_points.search import FEWEST_COMMITS, exact_steps, find_steps
from howsure.models.change_points.sizes import Level
from howsure.models.change_points.today import Move
from howsure.numerics.series import median
from howsure.questions.history.series import CommitSeries
from howsure.spec.keys import Measure


class FittedSeries:
    """Its indices count the series' own values, not the history's commits."""

    def __init__(self, series: CommitSeries, measure: Measure, alpha: float, confidence: float) -> None:
        self.series, self.measure, self.alpha, self.count = series, measure, alpha, len(series.values)
        self._confidence = confidence
        # The noise of a time or a size grows with it, and on a logarithmic scale it does not.
        self._is_logged = bool((series.values > 0).all())
        self.scaled = np.log(series.values) if self._is_logged else series.values
        self.is_too_short = self.count < (2 if measure.exact else FEWEST_COMMITS)
        found = exact_steps(series.values) if measure.exact else find_steps(self.scaled, alpha, confidence)
        self.steps, self.noise = found
        #: Level `i` runs from `edges[i]` up to `edges[i + 1]`, and step `i` ends it.
        self.edges = [0, *(step.location.at for step in self.steps), self.count]

    @cached_property
    def levels(self) -> list[Level]:
        return [self.level(start, end) for start, end in pairwise(self.edges)]

    def level(self, start: int, end: int) -> Level:
        if self.measure.exact:
            # Spikes may outnumber the level's own commits, but it ends on one of its own.
            return Level(float(self.series.values[end - 1]), 0.0, 0.0, math.inf, end - start)
        values, sd = self.series.values[start:end], self.noise.sd_of(self.scaled[start:end])
        return sizes.level_of(values, sd * median(values) if self._is_logged else sd, self.noise)

    def as_it_was(self, count: int) -> "FittedSeries":
        """When it had only so many values."""
        positions, values = self.series.positions[:count], self.series.values[:count]
        series = replace(self.series, positions=positions, values=values, newest_rows=values[-1:])
        return FittedSeries(series, self.measure, self.alpha, self._confidence)

    def unscaled(self, move: Move) -> Move:
        return Move(*(math.exp(min(value, sizes.LARGEST_LOG)) for value in move)) if self._is_logged else move

    def detectable(self, recent: int) -> float | None:
        """The step for the worse, in the measure's unit, that the recent commits would have shown."""
        sign = -1 if self.measure.better == "higher" else 1
        newest = max(min(recent, self.count // 2), FEWEST_AT_LEVEL)
        step = sizes.detectable(sign * self.scaled, newest, self.noise, self.alpha)
        if step is None or not self._is_logged:
            return step
        return abs(math.expm1(min(sign * step, sizes.LARGEST_LOG))) * self.levels[-1].value
