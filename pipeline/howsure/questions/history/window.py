"""The recent commits, which a claim is about, and what can keep a series from being judged on them."""

from typing import NamedTuple

import numpy as np

from howsure.models.change_points.evidence import FEWEST_AT_LEVEL
from howsure.numerics.losses import Loss
from howsure.questions.history.fitting import FittedSeries
from howsure.questions.losses import is_lopsided
from howsure.results.history import Doubt


class Window(NamedTuple):
    commits: int
    recent: int
    #: As in `TidyRows`.
    moved_at: int | None

    def first_recent(self, fit: FittedSeries) -> int:
        """In a series that skips commits, a change is recent at least when it first can be confirmed."""
        first = int(fit.series.positions.searchsorted(self.commits - self.recent))
        return min(first, fit.count - FEWEST_AT_LEVEL) if first < fit.count else first

    def has_change(self, fit: FittedSeries) -> bool:
        return fit.edges[-2] >= max(self.first_recent(fit), 1)


def obstacle(fit: FittedSeries, window: Window) -> Doubt | None:
    if _has_stopped(fit, window):
        return "stopped"
    if _has_lost_rows(fit, window):
        return "lost_rows"
    if window.moved_at is not None and window.moved_at >= window.commits - window.recent:
        return "new_machine"
    return "too_short" if fit.is_too_short else None


def _has_stopped(fit: FittedSeries, window: Window) -> bool:
    """It has been silent through the recent commits, or for over twice its longest earlier gap."""
    positions = fit.series.positions
    silence = window.commits - 1 - int(positions[-1])
    longest_gap = int(np.diff(positions).max(initial=1)) - 1
    return silence >= window.recent or silence > 2 * longest_gap


def _has_lost_rows(fit: FittedSeries, window: Window) -> bool:
    """A timeout leaves only the fast runs. The test gets only the series' share of the error rate."""
    series, first = fit.series, window.commits - window.recent
    lost = int((series.lost >= first).sum())
    kept = int(series.rows[series.positions >= first].sum())
    recent = Loss(lost, lost + kept)
    whole = Loss(len(series.lost), len(series.lost) + int(series.rows.sum()))
    return is_lopsided(recent, whole.without(recent), fit.alpha)
