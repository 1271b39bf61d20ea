"""Where each system was measured once: what was seen, and how much runs would have to vary to overturn it."""

from collections.abc import Sequence

from howsure.caveats import OneValue
from howsure.report import numbers
from howsure.results import Finding

#: No benchmark that anyone would trust varies by this share from run to run.
_BEYOND_ORDINARY_NOISE = 0.5


def is_gap(finding: Finding) -> bool:
    """One of its systems has no value, as where a grid of results has an empty cell."""
    return not all(system.n for system in finding.systems)


def has_values_alone(finding: Finding) -> bool:
    """Nothing is assumed of how its runs vary, so it has no interval."""
    once = finding.caveat(OneValue)
    return once is not None and not once.between_runs


def is_only_observed(finding: Finding) -> bool:
    """It has no interval, and no claim that would need one."""
    return has_values_alone(finding) and not finding.has_stated_claim


def how_firm(findings: Sequence[Finding], what: str = "that") -> str:
    """Goes by the finding that is easiest to overturn."""
    spreads = [once.to_overturn if (once := finding.caveat(OneValue)) else None for finding in findings]
    least = min((spread or 0.0 for spread in spreads), default=0.0)
    if not least:
        return f"Each was measured once, so there is no telling how much of {what} is chance."
    if least >= _BEYOND_ORDINARY_NOISE:
        return "Each was measured once, but no ordinary noise is that large."
    return f"Each was measured once; runs that vary by {numbers.plain(100 * least, 2)}% or more could explain {what}."
