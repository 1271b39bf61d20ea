"""Whether a series keeps to its claim: no recent change that breaks it, and little room for one to hide."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from howsure import verdict
from howsure.questions.history.fitting import Fit
from howsure.results import Claim, Verdict
from howsure.results.history import Doubt
from howsure.stats.changes import sizes
from howsure.stats.changes.evidence import FEWEST_AT_LEVEL
from howsure.stats.changes.sizes import Level, Shift
from howsure.stats.losses import Loss, fisher_p

#: A value this many standard deviations from its level is not its usual noise.
_FAR = 3.0


class Window(NamedTuple):
    commits: int
    recent: int


@dataclass
class Ruling:
    verdict: Verdict | None = None
    doubt: Doubt | None = None
    #: The steps, by number, that the claim applies to.
    standing: list[int] = field(default_factory=list)
    #: Those that broke it and no longer do, and whether that is sure.
    undone: dict[int, bool] = field(default_factory=dict)
    #: The step since which the series surely breaks the claim.
    refuted_since: int | None = None


def shift_for(claim: Claim, before: Level, after: Level) -> Shift | None:
    return sizes.relative(before, after) if claim.relative else sizes.difference(before, after)


def verdict_on(claim: Claim, before: Level, after: Level, tail: float) -> Verdict:
    shift = shift_for(claim, before, after)
    return verdict.judge(claim, *shift.bounds(tail)) if shift else "inconclusive"


def obstacle(fit: Fit, window: Window) -> Doubt | None:
    if _has_stopped(fit, window):
        return "stopped"
    if _has_lost_rows(fit, window):
        return "lost_rows"
    return "too_short" if fit.is_too_short else None


def _has_stopped(fit: Fit, window: Window) -> bool:
    """It has been silent through the recent commits, or for over twice its longest earlier gap."""
    positions = fit.series.positions
    silence = window.commits - 1 - int(positions[-1])
    longest_gap = int(np.diff(positions).max(initial=1)) - 1
    return silence >= window.recent or silence > 2 * longest_gap


def _has_lost_rows(fit: Fit, window: Window) -> bool:
    """The recent commits lost more than the others did. A timeout leaves only the fast runs."""
    series, first = fit.series, window.commits - window.recent
    lost, kept = int((series.lost >= first).sum()), int(series.rows[series.positions >= first].sum())
    recent = Loss(lost, lost + kept)
    older = Loss(len(series.lost) - lost, len(series.lost) + int(series.rows.sum()) - recent.total)
    return lost > 0 and older.total > 0 and recent.share > older.share and fisher_p(older, recent) < fit.alpha


class SeriesJudge:
    """A refutation is held to the series' share of the error rate. That every series holds needs no such share."""

    def __init__(self, fit: Fit, claim: Claim, window: Window, confidence: float) -> None:
        self.fit, self.claim, self.window, self.tail_alone = fit, claim, window, 1 - confidence
        self.now, self.newest = fit.levels[-1], fit.level(fit.count - 1, fit.count)

    def ruling(self) -> Ruling:
        ruling = Ruling()
        for number in self._recent_steps():
            self._weigh(number, ruling)
        if ruling.refuted_since is not None:
            ruling.verdict = "refuted"
            return ruling
        ruling.doubt = obstacle(self.fit, self.window) or self._doubt(ruling)
        ruling.verdict = "inconclusive" if ruling.doubt else "supported"
        return ruling

    def _recent_steps(self) -> list[int]:
        """In a series that skips commits, a change is recent at least when it first can be confirmed."""
        fit, window = self.fit, self.window
        first = int(fit.series.positions.searchsorted(window.commits - window.recent))
        if first < fit.count:
            first = min(first, fit.count - FEWEST_AT_LEVEL)
        return [number for number, step in enumerate(fit.steps) if step.location.at >= first]

    def _weigh(self, number: int, ruling: Ruling) -> None:
        """It goes by today's level, so that small steps add up and a reverted one does not count."""
        before, after = self.fit.levels[number : number + 2]
        if any(self._direction(earlier) != self._direction(number) for earlier in ruling.undone):
            return
        is_still_broken = self._breaks(before, self.now)
        if is_still_broken and self._newest_is_far() and self._keeps(before, self.newest):
            ruling.undone[number] = False
        elif self._breaks(before, after) and not is_still_broken:
            ruling.undone[number] = True
        else:
            ruling.standing.append(number)
            if is_still_broken:
                ruling.refuted_since = number

    def _doubt(self, ruling: Ruling) -> Doubt | None:
        if shift_for(self.claim, self.now, self.now) is None:
            return "no_percentage"
        if not all(ruling.undone.values()) or (self._newest_is_far() and not self._keeps(self.now, self.newest)):
            return "newest_differs"
        since_steps = [(self.fit.levels[number], self.now) for number in (*ruling.standing, *ruling.undone)]
        verdicts = {verdict_on(self.claim, *pair, self.tail_alone) for pair in since_steps + self._hiding_places()}
        return None if verdicts <= {"supported"} else "too_noisy"

    def _hiding_places(self) -> list[tuple[Level, Level]]:
        """Today's level, split where a change that was not found could be."""
        if self.fit.measure.exact:
            return []
        start, end = self.fit.edges[-2:]
        cuts = {end - min(newest, (end - start) // 2) for newest in (FEWEST_AT_LEVEL, self.window.recent)}
        return [(self.fit.level(start, cut), self.fit.level(cut, end)) for cut in sorted(cuts) if cut < end]

    def _direction(self, number: int) -> float:
        return float(np.sign(self.fit.levels[number + 1].value - self.fit.levels[number].value))

    def _breaks(self, before: Level, after: Level) -> bool:
        return verdict_on(self.claim, before, after, self.fit.alpha) == "refuted"

    def _keeps(self, before: Level, after: Level) -> bool:
        """Taking the two values at their word."""
        return verdict_on(self.claim, before._replace(se=0.0), after._replace(se=0.0), 0.5) == "supported"

    def _newest_is_far(self) -> bool:
        return abs(self.newest.value - self.now.value) > _FAR * self.now.sd
