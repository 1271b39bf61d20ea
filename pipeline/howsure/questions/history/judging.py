"""Whether a series keeps to its claim: no recent change that breaks it, and little room for one to hide."""

from dataclasses import dataclass, field

import numpy as np

from howsure.models.change_points.evidence import FEWEST_AT_LEVEL
from howsure.models.change_points.sizes import Level
from howsure.questions.history.fitting import FittedSeries
from howsure.questions.history.violations import Violation, WithoutSteps, keeps, shift_for, verdict_on
from howsure.questions.history.window import Window, obstacle
from howsure.results import Claim, Verdict
from howsure.results.history import Doubt

#: A value this many standard deviations from its level is not its usual noise.
_FAR = 3.0
#: About so many of a series' earlier states are searched again, to learn whether a step is news.
_LOOKS_BACK = 20


@dataclass
class SeriesRuling:
    verdict: Verdict | None = None
    doubt: Doubt | None = None
    #: The steps, by number, that the claim applies to.
    standing: list[int] = field(default_factory=list)
    #: Those that broke it and no longer do, and whether that is sure.
    undone: dict[int, bool] = field(default_factory=dict)
    #: How the series surely breaks the claim.
    violation: Violation | None = None


class SeriesJudge:
    """That a series changed is held to its share of the error rate among all the series, which is `fit.alpha`.

    That the change is past the limit is held to `tail`, its share among those that changed. That every series keeps
    to the claim needs no share.
    """

    def __init__(self, fit: FittedSeries, claim: Claim, window: Window, tail: float, confidence: float) -> None:
        self.fit, self.claim, self.window, self.tail, self.tail_alone = fit, claim, window, tail, 1 - confidence
        self.now, self.newest = fit.levels[-1], fit.level(fit.count - 1, fit.count)
        self._first_recent = window.first_recent(fit)
        self._without_steps = WithoutSteps(fit, claim, window, tail)

    def violation(self) -> Violation | None:
        return self._weighed().violation

    def _weighed(self) -> SeriesRuling:
        ruling = SeriesRuling()
        for number in self._steps_to_judge():
            self._weigh(number, ruling)
        ruling.violation = ruling.violation or self._without_steps.violation()
        return ruling

    def ruling(self) -> SeriesRuling:
        ruling = self._weighed()
        if ruling.violation:
            ruling.verdict = "refuted"
            return ruling
        ruling.doubt = obstacle(self.fit, self.window) or self._doubt(ruling)
        ruling.verdict = "inconclusive" if ruling.doubt else "supported"
        return ruling

    def _steps_to_judge(self) -> list[int]:
        steps = enumerate(self.fit.steps)
        return [number for number, step in steps if step.location.at >= self._first_recent or self._is_late(number)]

    def _is_late(self, number: int) -> bool:
        """Whether an older step breaks the claim, on evidence that came only with the recent commits."""
        fit, at = self.fit, self.fit.steps[number].location.at
        before, after = fit.levels[number : number + 2]
        if fit.measure.exact or not (self._is_evident(before, after) and self._is_evident(before, self.now)):
            return False
        # It has been judged if it was evident before the recent commits, or while it was one of them.
        latest = max(self._first_recent, at + fit.count - self._first_recent)
        if latest >= fit.count:
            return False
        # Evidence that is barely enough comes and goes, and should fail the gate only the first time.
        counts = range(latest, at + FEWEST_AT_LEVEL - 1, -max((latest - at) // _LOOKS_BACK, 1))
        near = range(fit.edges[number] + 1, fit.edges[number + 2])
        if any(self._had_evident_step(fit.as_it_was(count), near) for count in counts):
            return False
        then = fit.as_it_was(latest)
        window = self.window._replace(commits=int(then.series.positions[-1]) + 1)
        return not WithoutSteps(then, self.claim, window, self.tail).violation()

    def _had_evident_step(self, then: FittedSeries, near: range) -> bool:
        befores = [then.levels[own] for own, step in enumerate(then.steps) if step.location.at in near]
        return any(self._is_evident(before, then.levels[-1]) for before in befores)

    def _is_evident(self, before: Level, after: Level) -> bool:
        """Unlike `tail`, this error rate was the same at earlier commits."""
        return verdict_on(self.claim, before, after, self.fit.alpha) == "refuted"

    def _weigh(self, number: int, ruling: SeriesRuling) -> None:
        """It goes by today's level, so that small steps add up and a reverted one does not count."""
        before, after = self.fit.levels[number : number + 2]
        if any(self._direction(earlier) != self._direction(number) for earlier in ruling.undone):
            return
        is_still_broken = self._breaks(before, self.now)
        if is_still_broken and self._newest_is_far() and keeps(self.claim, before, self.newest):
            ruling.undone[number] = False
        elif self._breaks(before, after) and not is_still_broken:
            ruling.undone[number] = True
        else:
            ruling.standing.append(number)
            if is_still_broken:
                shift = shift_for(self.claim, before, self.now)
                assert shift
                ruling.violation = Violation("steps", self.fit.edges[number + 1], shift.value, *shift.bounds(self.tail))

    def _doubt(self, ruling: SeriesRuling) -> Doubt | None:
        if shift_for(self.claim, self.now, self.now) is None:
            return "no_percentage"
        if self._without_steps.newest_beyond_spikes:
            return "newest_far"
        if not all(ruling.undone.values()) or (self._newest_is_far() and not keeps(self.claim, self.now, self.newest)):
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
        return verdict_on(self.claim, before, after, self.tail) == "refuted"

    def _newest_is_far(self) -> bool:
        return abs(self.newest.value - self.now.value) > _FAR * self.now.sd
