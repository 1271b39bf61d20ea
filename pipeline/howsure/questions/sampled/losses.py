"""Which findings lost so many rows that the rest cannot support a claim. A timeout leaves the fast runs."""

from collections.abc import Sequence

from howsure.caveats import Caveat, LostRows
from howsure.numerics.losses import Loss, are_unequal, is_surely_over
from howsure.spec.keys import Spec
from howsure.units.cases import Case

#: With no other system to compare with, these shares of failed runs and of blanks are too many.
MOST_FAILED, MOST_BLANK = 0.01, 0.1


def loss_caveats(spec: Spec, cases: Sequence[Case]) -> list[Caveat | None]:
    """One for each case. A loss that is spread thinly over a suite shows only when its groups are added up."""
    losses = [_losses(spec, case) for case in cases]
    suites: dict[tuple[int | str, ...], list[list[Loss]]] = {}
    for case, own in zip(cases, losses, strict=True):
        if len(own) == 2:
            suites.setdefault(_suite_of(case), []).append(own)
    pooled = {suite: [_added(side) for side in zip(*members, strict=True)] for suite, members in suites.items()}
    unequal = {suite: both for suite, both in pooled.items() if are_unequal(*both)}
    return [_caveat(spec, case, own, unequal.get(_suite_of(case))) for case, own in zip(cases, losses, strict=True)]


def _suite_of(case: Case) -> tuple[int | str, ...]:
    return case.measure, *(system.name for system in case.samples.systems)


def _added(losses: Sequence[Loss]) -> Loss:
    return Loss(sum(loss.lost for loss in losses), sum(loss.total for loss in losses))


def _causes(spec: Spec, case: Case) -> list[str]:
    """The codes of the losses that the spec has not accepted."""
    accepted = {"missing": spec.measure[case.measure].missing, "failed_runs": spec.failed, "unmatched": spec.unmatched}
    return [code for code, way in accepted.items() if not way and any(lost.get(code) for lost in case.lost)]


def _losses(spec: Spec, case: Case) -> list[Loss]:
    if not case.lost or any(caveat.code == "absent" for caveat in case.caveats):
        return []
    causes = _causes(spec, case)
    counts = [sum(lost.get(code, 0) for code in causes) for lost in case.lost]
    if spec.design != "paired":
        return [Loss(count, system.rows + count) for count, system in zip(counts, case.samples.systems, strict=True)]
    # Its kept rows would leave out those whose partner was lost.
    accepted = [sum(lost.values()) - count for lost, count in zip(case.lost, counts, strict=True)]
    wanted = [read + lost.get("unmatched", 0) for read, lost in zip(case.rows_read, case.lost, strict=True)]
    return [Loss(count, total - harmless) for count, total, harmless in zip(counts, wanted, accepted, strict=True)]


def _worse_off(losses: Sequence[Loss]) -> int:
    return 1 if losses[-1].share > losses[0].share else 0


def _caveat(spec: Spec, case: Case, own: list[Loss], suite: list[Loss] | None) -> Caveat | None:
    if not any(loss.lost for loss in own):
        return None
    causes = _causes(spec, case)
    if len(own) == 1:
        failed = case.lost[0].get("failed_runs", 0) if "failed_runs" in causes else 0
        if failed <= MOST_FAILED * own[0].total and not is_surely_over(own[0], MOST_BLANK):
            return None
    elif not are_unequal(*own) and not any(loss.is_most for loss in own):
        if suite is None or own[_worse_off(suite)].share <= own[1 - _worse_off(suite)].share:
            return None
        return _described(case, suite, causes, is_of_suite=True)
    return _described(case, own, causes, is_of_suite=False)


def _described(case: Case, losses: list[Loss], causes: list[str], is_of_suite: bool) -> Caveat:
    systems = [{"name": one.name, **loss._asdict()} for one, loss in zip(case.samples.systems, losses, strict=True)]
    worse_off = case.samples.systems[_worse_off(losses)].name
    return LostRows(system=worse_off, systems=systems, causes=causes, in_all_groups=is_of_suite)
