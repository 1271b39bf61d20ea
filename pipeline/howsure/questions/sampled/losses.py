"""What each case's systems lost, put to the tests of `questions/losses.py`."""

from collections.abc import Sequence

from howsure.caveats import Absent, Caveat, FailedRuns, Unmatched
from howsure.numerics.losses import Loss
from howsure.questions.losses import is_lopsided, is_too_much, lost_more, lost_rows, unaccepted
from howsure.spec.keys import Spec
from howsure.units.cases import Case

#: The cases of one measure and the same systems, over all groups.
_Suite = tuple[int | str, ...]


def loss_caveats(spec: Spec, cases: Sequence[Case]) -> list[Caveat | None]:
    """One for each case."""
    losses = [_losses(spec, case) for case in cases]
    uneven = _uneven_suites(cases, losses)
    return [_caveat(spec, case, own, uneven.get(_suite_of(case))) for case, own in zip(cases, losses, strict=True)]


def _losses(spec: Spec, case: Case) -> list[Loss]:
    """One for each system, of the rows whose loss the spec has not accepted."""
    if not case.lost or any(isinstance(caveat, Absent) for caveat in case.caveats):
        return []
    causes, losses = unaccepted(spec, case.measure, *case.lost), []
    for at, tally in enumerate(case.lost):
        lost = sum(tally.get(code, 0) for code in causes)
        if spec.design == "paired":
            # The kept rows would leave out those whose partner was lost.
            harmless = sum(tally.values()) - lost
            total = case.rows_read[at] + tally.get(Unmatched.code, 0) - harmless
        else:
            total = case.samples.systems[at].rows + lost
        losses.append(Loss(lost, total))
    return losses


def _suite_of(case: Case) -> _Suite:
    return case.measure, *(system.name for system in case.samples.systems)


def _uneven_suites(cases: Sequence[Case], losses: Sequence[list[Loss]]) -> dict[_Suite, list[Loss]]:
    """A loss that is spread thinly over a suite shows only when its groups are added up."""
    totals: dict[_Suite, list[Loss]] = {}
    for case, own in zip(cases, losses, strict=True):
        if len(own) == 2:
            baseline, candidate = totals.get(_suite_of(case), [Loss(0, 0)] * 2)
            totals[_suite_of(case)] = [baseline.plus(own[0]), candidate.plus(own[1])]
    return {suite: both for suite, both in totals.items() if lost_more(*_worst_first(both))}


def _worst_first(both: Sequence[Loss]) -> tuple[Loss, Loss]:
    worse = _worse_off(both)
    return both[worse], both[1 - worse]


def _worse_off(both: Sequence[Loss]) -> int:
    return 1 if both[1].share > both[0].share else 0


def _caveat(spec: Spec, case: Case, own: list[Loss], suite: list[Loss] | None) -> Caveat | None:
    if not any(loss.lost for loss in own):
        return None
    causes = unaccepted(spec, case.measure, *case.lost)
    names = [system.name for system in case.samples.systems]
    if len(own) == 1:
        failed = case.lost[0][FailedRuns.code] if FailedRuns.code in causes else 0
        is_grave = is_too_much(own[0], failed)
    else:
        is_grave = is_lopsided(*_worst_first(own))
    if is_grave:
        return lost_rows(dict(zip(names, own, strict=True)), causes)
    if suite and _leans_like(own, suite):
        return lost_rows(dict(zip(names, suite, strict=True)), causes, in_all_groups=True)
    return None


def _leans_like(own: Sequence[Loss], suite: Sequence[Loss]) -> bool:
    """Whether the system that lost more over the whole suite lost more here too."""
    worse = _worse_off(suite)
    return own[worse].share > own[1 - worse].share
