"""When a finding has been measured enough."""

import math

from howsure.results import Analysis, Finding

#: A handful of runs can agree by luck.
FEWEST_BLOCKS = 10
#: Stopping the moment an interval is narrow enough favours samples whose spread came out low, and such intervals
#: miss too often. Asking for the width that this many more blocks would give restores the coverage.
SPARE_BLOCKS = 10


def has_target(finding: Finding, until: str) -> bool:
    return finding.claim is not None if until == "verdict" else finding.plan.met is not None


def is_settled(analysis: Analysis, finding: Finding, until: str, is_final: bool = False) -> bool:
    """At the end of the budget no one is choosing when to stop, so no margin is needed."""
    plan = finding.plan
    if finding.count < FEWEST_BLOCKS:
        return False
    if until == "verdict":
        return finding.verdict != "inconclusive"
    if not plan.met or plan.half_width is None or plan.target is None:
        return bool(plan.met)
    margin = 1.0 if is_final or analysis.sequential else math.sqrt(1 + SPARE_BLOCKS / finding.count)
    return plan.half_width * margin <= plan.target


def next_look(blocks: int) -> int:
    """Every block at first, then every 4% more, so that analysing never costs more than measuring."""
    return blocks + max(blocks // 25, 1)
