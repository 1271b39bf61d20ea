"""How large a regression a gate could have let pass, where its claims are open."""

import math
from typing import NamedTuple

from howsure.report import numbers
from howsure.report.escaping import one_line
from howsure.report.wording.labels import Labeller
from howsure.results import Analysis, Finding


class Missed(NamedTuple):
    #: As a share of the baseline.
    size: float
    words: str


def largest_missed(analysis: Analysis) -> Missed | None:
    """None where no open claim about a change leaves room for one in the wrong direction."""
    findings = analysis.overall_findings
    open_ones = [one for one in findings if one.kind == "comparison" and _is_open(one)]
    worst = max(open_ones, key=_reach, default=None)
    if worst is None or not (size := _reach(worst)):
        return None
    where = f" in {one_line(Labeller(findings)(worst))}" if len(findings) > 1 else ""
    # A claim with two limits may be open on the side that is better.
    what = "change" if worst.claim and worst.claim.is_range else "regression"
    return Missed(size, f"a {what} of {_amount(worst, size)}{where} could have been missed")


def _amount(finding: Finding, size: float) -> str:
    """In the units of the claim's limit."""
    if size == math.inf:
        return "any size"
    if finding.claim and not finding.claim.relative:
        return f"up to {numbers.Scales(finding, True).effect.rough(size * (finding.systems[0].value or 0))}"
    if size >= numbers.HUGE_RISE:
        return f"up to a factor of {numbers.plain(1 + size, 2)}"
    return f"up to {numbers.plain(100 * size, 2)}%"


def _is_open(finding: Finding) -> bool:
    return finding.has_stated_claim and finding.verdict_alone != "supported" and finding.change is not None


def _reach(finding: Finding) -> float:
    """How far the interval goes toward the claim's ends, from no change."""
    claim, interval, baseline = finding.claim, finding.judged, finding.systems[0].value
    if claim is None or claim.excludes_point or interval is None or not baseline:
        return 0.0
    up = math.inf if interval.high is None else interval.high
    down = math.inf if interval.low is None else -interval.low
    reach = max(0.0, up if claim.high is not None else 0.0, down if claim.low is not None else 0.0)
    return reach if claim.relative else reach / baseline
