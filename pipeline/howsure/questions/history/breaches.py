"""How a move between two levels breaks a claim, and the breaches that the search for steps cannot see."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from howsure import verdict
from howsure.models.change_points import sizes, today
from howsure.models.change_points.evidence import FEWEST_AT_LEVEL
from howsure.models.change_points.sizes import Level, Shift
from howsure.models.change_points.today import Move
from howsure.numerics.series import median
from howsure.questions.history.fitting import Fit
from howsure.questions.history.window import Window
from howsure.results import Claim, Verdict
from howsure.results.history import Way

#: So many rows of the newest commit confirm it, if they all break the claim.
_FEWEST_REPEATS = 3


class Breach(NamedTuple):
    """From the level before the value at `since` to today's, on the claim's scale."""

    way: Way
    since: int
    value: float
    low: float
    high: float


def shift_for(claim: Claim, before: Level, after: Level) -> Shift | None:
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

    fit: Fit
    claim: Claim
    window: Window
    #: As in `SeriesJudge`.
    tail: float

    def breach(self) -> Breach | None:
        fit, first = self.fit, max(self.window.first_recent(self.fit), FEWEST_AT_LEVEL)
        if fit.is_too_short or fit.measure.exact or first > fit.count - FEWEST_AT_LEVEL:
            return None
        if self._is_nowhere_near_the_limit(first):
            return None
        recent, level = fit.count - first, fit.scaled[fit.edges[-2] :]
        last_step = max(edge for edge in fit.edges if edge < first)
        return (
            self._breach("creep", first, today.by_creep(fit.scaled, recent, fit.alpha))
            or self._breach("climb", first, today.by_recent_level(level, recent, fit.noise, fit.alpha, self.tail))
            or self._breach("climb", first, today.by_newest_three(fit.scaled, first, last_step, fit.alpha))
            or self._confirmed_by_repeats()
        )

    def _is_nowhere_near_the_limit(self, first: int) -> bool:
        """Most series are, and are spared the work."""
        values, recent = self.fit.series.values, self.window.recent
        earlier = (values[-3 * recent :][:recent], values[max(first - recent, 0) : first])
        later = (values[-recent:], values[-today.FEWEST_LASTING :], values[-1:])
        olds, news = (
            [self.fit.levels[-1]._replace(value=median(part)) for part in parts] for parts in (earlier, later)
        )
        return keeps(self.claim, min(olds), max(news)) and keeps(self.claim, max(olds), min(news))

    def _breach(self, way: Way, since: int, move: Move | None) -> Breach | None:
        if move is None:
            return None
        before, *ends = self.fit.unscaled(move)
        if self.claim.relative and not before > 0:
            return None
        value, low, high = (sizes.tidied((end - before) / (before if self.claim.relative else 1)) for end in ends)
        return Breach(way, since, value, low, high) if verdict.judge(self.claim, low, high) == "refuted" else None

    @cached_property
    def newest_beyond_spikes(self) -> Breach | None:
        fit = self.fit
        if fit.measure.exact or fit.is_too_short:
            return None
        if keeps(self.claim, fit.level(fit.count - 7, fit.count - 2), fit.level(fit.count - 1, fit.count)):
            return None
        return self._breach("repeats", fit.count - 1, today.beyond_spikes(fit.scaled, fit.alpha))

    def _confirmed_by_repeats(self) -> Breach | None:
        fit, repeats = self.fit, self.fit.series.newest_rows
        if len(repeats) < _FEWEST_REPEATS or (far := self.newest_beyond_spikes) is None:
            return None
        # Each row, as far from the level as it is from their mean.
        before = fit.series.values[-1] / (1 + far.value) if self.claim.relative else fit.series.values[-1] - far.value
        ends = fit.series.values[-1] + np.array([repeats.min(), repeats.max()]) - repeats.mean() - before
        low, high = (ends / before if self.claim.relative else ends).tolist()
        return far._replace(low=low, high=high) if verdict.judge(self.claim, low, high) == "refuted" else None
