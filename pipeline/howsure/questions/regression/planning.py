"""How many more measurements, spread over the same settings, a slope needs."""

import math
from collections.abc import Sequence
from dataclasses import replace

from howsure import verdict
from howsure.intervals.pivots import Pivot, WithAssumedSpread
from howsure.models.linear.estimates import Contrast
from howsure.numerics.reference import STUDENT
from howsure.planner import Goals, smallest_count
from howsure.results import Finding, Plan


def plan_of(finding: Finding, method: Contrast, goals: Goals, alpha: float) -> Plan:
    count, claim, target = finding.count, finding.claim, goals.target(method)
    if not method.has_interval:
        return Plan(met=None if goals.accuracy is None else False, target=target)
    # More replicates do not bring the settings' means any nearer to a line that does not fit.
    can_gain = not method.has_poor_fit

    def settles(n: int) -> bool:
        assert claim
        return verdict.judge(claim, *_forecast(method, count, n).bounds(alpha / claim.sides)) != "inconclusive"

    is_open = can_gain and finding.verdict == "inconclusive" and not settles(count)
    n_decide = smallest_count(settles, count + 1) if is_open else None
    if goals.accuracy is None:
        return Plan(n_decide=n_decide)
    half_width = method.effect.half_width(alpha / 2)
    is_met, n = half_width <= (target or 0.0), None
    if target and can_gain and not is_met:
        n = smallest_count(lambda n: _forecast(method, count, n).half_width(alpha / 2) <= target, count + 1)
    return Plan(
        met=is_met,
        n=n,
        more=n - count if n else None,
        n_decide=n_decide,
        target=target,
        half_width=half_width,
        target_share=goals.accuracy if goals.accuracy_is_relative else None,
    )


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


def _forecast(method: Contrast, count: int, n: int) -> Pivot:
    now = method.on_line
    own = now.within if isinstance(now, WithAssumedSpread) else now
    df = own.df if method.errors and method.errors.is_of_drift else own.df + n - count
    later = Pivot(own.value, own.se * math.sqrt(count / n), df, n, STUDENT)
    return WithAssumedSpread(later, now.sd) if isinstance(now, WithAssumedSpread) else later
