"""How many more measurements, spread over the same settings, a slope needs."""

import math
from collections.abc import Sequence
from dataclasses import replace

from howsure import verdict
from howsure.intervals.pivots import Pivot, WithAssumedSpread
from howsure.models.linear.estimates import LineEstimate
from howsure.numerics.reference import STUDENT
from howsure.planner import Accuracy, Goals, plan_without_interval, smallest_count
from howsure.results import Finding, Plan, finite


def plan_of(finding: Finding, method: LineEstimate, goals: Goals, alpha: float) -> Plan:
    if not method.has_interval:
        return plan_without_interval(goals, method.level)
    plan = Plan() if goals.accuracy is None else _for_accuracy(method, goals, finding.count, alpha / 2)
    return replace(plan, n_decide=_to_decide(finding, method, alpha))


def _for_accuracy(method: LineEstimate, goals: Goals, count: int, tail: float) -> Plan:
    accuracy = Accuracy(goals, goals.target(method), count, finite(method.effect.half_width(tail)))
    # More replicates do not bring the settings' means any nearer to a line that does not fit.
    if accuracy.is_met or method.has_poor_fit:
        return accuracy.plan()
    return accuracy.plan(accuracy.search(lambda n: _forecast(method, count, n).half_width(tail), fewest=count + 1))


def _to_decide(finding: Finding, method: LineEstimate, alpha: float) -> int | None:
    claim, count = finding.claim, finding.count
    if claim is None or finding.verdict != "inconclusive" or finding.fault or method.has_poor_fit:
        return None

    def settles(n: int) -> bool:
        low, high = _forecast(method, count, n).bounds(alpha / claim.sides)
        return verdict.judge(claim, low, high) != "inconclusive"

    return None if settles(count) else smallest_count(settles, count + 1)


def with_shared_counts(findings: Sequence[Finding]) -> list[Finding]:
    """Predictions and crossovers rest on their slopes' rows, so a registration must plan those counts for them too."""
    planned = {
        (one.measure, one.id.group, one.systems[0].name): one.plan.n or one.count
        for one in findings
        if one.kind == "slope"
    }

    def shared(finding: Finding) -> Finding:
        n = min(planned[finding.measure, finding.id.group, system.name] for system in finding.systems)
        return replace(finding, plan=Plan(n=n)) if finding.kind != "slope" and n > finding.count else finding

    return list(map(shared, findings))


def _forecast(method: LineEstimate, count: int, n: int) -> Pivot:
    """The slope from `n` measurements in place of `count`. A spread that is assumed between processes stays."""
    now = method.on_line
    own = now.within if isinstance(now, WithAssumedSpread) else now
    # More rows under the same drift give no more independent stretches.
    df = own.df if method.errors and method.errors.is_of_drift else own.df + n - count
    later = Pivot(own.value, own.se * math.sqrt(count / n), df, n, STUDENT)
    return WithAssumedSpread(later, now.sd) if isinstance(now, WithAssumedSpread) else later
