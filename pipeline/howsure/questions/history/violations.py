"""How a move between two levels breaks a claim, and the violations that the search for steps cannot see."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from howsure import verdict
from howsure.models.change_points import sizes, today
from howsure.models.change_points.evidence import FEWEST_AT_LEVEL
from howsure.models.change_points.sizes import Level, LevelShift
from howsure.models.change_points.today import Move
from howsure.numerics.series import median
from howsure.questions.history.fitting import FittedSeries
from howsure.questions.history.window import Window
from howsure.results import Claim, Verdict
from howsure.results.history import Way

#: So many rows of the newest commit confirm it, if they all break the claim.
_FEWEST_REPEATS = 3


class Violation(NamedTuple):
    """From the level before the value at `since` to today's, on the claim's scale."""

    way: Way
    since: int
    value: float
    low: float
    high: float


def shift_for(claim: Claim, before: Level, after: Level) -> LevelShift | None:
    return sizes.relative(before, after) if claim.relative else sizes.difference(before, after)


def verdict_on(claim: Claim, before: Level, after: Level, tail: float) -> Verdict:
    shift = shift_for(claim, before, after)
    return verdict.judge(claim, *shift.bounds(tail)) if shift else "inconclusive"


def keeps(claim: Claim, before: Level, after: Level) -> bool:
    """Taking the two values at their word."""
    return verdict_on(claim, before._replace(se=0.0), after._replace(se=0.0), 0.5) == "supported"


@dataclass
class WithoutSteps:
    """Today's level against that before the recent commits, however it got there."""

    fit: FittedSeries
    claim: Claim
    window: Window
    #: As in `SeriesJudge`.
    tail: float

    def violation(self) -> Violation | None:
        fit, first = self.fit, max(self.window.first_recent(self.fit), FEWEST_AT_LEVEL)
        if fit.is_too_short or fit.measure.exact or first > fit.count - FEWEST_AT_LEVEL:
            return None
        if self._is_nowhere_near_the_limit(first):
            return None
        recent, level = fit.count - first, fit.scaled[fit.edges[-2] :]
        last_step = max(edge for edge in fit.edges if edge < first)
        return (
            self._violation("creep", first, today.by_creep(fit.scaled, recent, fit.alpha))
            or self._violation("climb", first, today.by_recent_level(level, recent, fit.noise, fit.alpha, self.tail))
            or self._violation("climb", first, today.by_newest_three(fit.scaled, first, last_step, fit.alpha))
            or self._confirmed_by_repeats()
        )

    def _is_nowhere_near_the_limit(self, first: int) -> bool:
        """Most series are, and are spared the work."""
        values, recent = self.fit.series.values, self.window.recent
        earlier = (values[-3 * recent :][:recent], values[max(first - recent, 0) : first])
        later = (values[-recent:], values[-today.FEWEST_LASTING :], values[-1:])
        now = self.fit.levels[-1]
        olds = [now._replace(value=median(part)) for part in earlier]
        news = [now._replace(value=median(part)) for part in later]
        return keeps(self.claim, min(olds), max(news)) and keeps(self.claim, max(olds), min(news))

    def _violation(self, way: Way, since: int, move: Move | None) -> Violation | None:
        if move is None:
            return None
        before, *ends = self.fit.unscaled(move)
        if self.claim.relative and not before > 0:
            return None
        scale = before if self.claim.relative else 1
        value, low, high = (sizes.tidied((end - before) / scale) for end in ends)
        return Violation(way, since, value, low, high) if verdict.judge(self.claim, low, high) == "refuted" else None

    @cached_property
    def newest_beyond_spikes(self) -> Violation | None:
        fit = self.fit
        if fit.measure.exact or fit.is_too_short:
            return None
        # The five commits before the newest two, which is the level that `today.beyond_spikes` starts from.
        before = fit.level(fit.count - 7, fit.count - 2)
        if keeps(self.claim, before, fit.level(fit.count - 1, fit.count)):
            return None
        return self._violation("repeats", fit.count - 1, today.beyond_spikes(fit.scaled, fit.alpha))

    def _confirmed_by_repeats(self) -> Violation | None:
        fit, repeats = self.fit, self.fit.series.newest_rows
        if len(repeats) < _FEWEST_REPEATS or (far := self.newest_beyond_spikes) is None:
            return None
        newest = fit.series.values[-1]
        before = newest / (1 + far.value) if self.claim.relative else newest - far.value
        # The suite's noise may have been taken out of the value, so each row is moved along with their mean.
        ends = newest + np.array([repeats.min(), repeats.max()]) - repeats.mean() - before
        low, high = (ends / before if self.claim.relative else ends).tolist()
        return far._replace(low=low, high=high) if verdict.judge(self.claim, low, high) == "refuted" else None
