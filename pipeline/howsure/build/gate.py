"""Whether an analysis lets a change through.

A refuted claim fails the gate. An open one passes only if noise is all that keeps it open, and the gate is not strict.
Each caveat says for itself whether it is more than noise.
"""

from howsure.caveats import DOUBTS, Standing, TooFew, Weight, heaviest_first
from howsure.caveats.base import TOO_FEW
from howsure.report.wording.missed import largest_missed
from howsure.results import Analysis, Finding
from howsure.results.history import Timeline

PASSED, REFUTED, BAD_INPUT, UNDECIDED = 0, 1, 2, 3
#: With fewer values than this for a system, a wide interval is put down to the count and not to noise.
_ENOUGH_VALUES = 5


def gate(analysis: Analysis, strict: bool) -> tuple[int, str]:
    """The exit status, and the reason in words."""
    if analysis.verdict == "refuted":
        return REFUTED, "a claim is refuted"
    standings = _standings(analysis)
    claimed = [standing for standing in standings if standing.has_stated_claim]
    for standing in claimed:
        if obstacle := _obstacle(standing):
            return UNDECIDED, obstacle
    loss = _loss(standings)
    if strict and loss:
        return UNDECIDED, loss
    if not any(standing.has_values for standing in claimed):
        return UNDECIDED, "nothing was measured for both systems" if analysis.rows else TOO_FEW
    return _unobstructed(analysis, strict, loss)


def _unobstructed(analysis: Analysis, strict: bool, loss: str | None) -> tuple[int, str]:
    if analysis.verdict != "inconclusive":
        return PASSED, f"every claim is supported, but {loss}" if loss else "every claim is supported"
    if strict:
        return UNDECIDED, "a claim is inconclusive"
    reason = "nothing is refuted, but a claim is inconclusive"
    missed = largest_missed(analysis)
    return PASSED, f"{reason}: {missed.words}" if missed else reason


def _obstacle(standing: Standing) -> str | None:
    """Why a claim that is not refuted is more than a matter of noise."""
    for caveat in heaviest_first(standing.caveats):
        if caveat.stops_gate(standing):
            return caveat.gate_reason
        if caveat.weight is Weight.INCOMPARABLE:
            # Lighter caveats, such as too few values, only follow from this one.
            return None
    return TOO_FEW if standing.is_open and standing.has_too_few else None


def _loss(standings: list[Standing]) -> str | None:
    """One that the spec has not accepted, however small."""
    caveats = (caveat for standing in standings for caveat in heaviest_first(standing.caveats))
    return next((caveat.strict_gate_reason for caveat in caveats if caveat.stops_strict_gate()), None)


def _standings(analysis: Analysis) -> list[Standing]:
    """A history's claims are about its series, since one with no change has no finding."""
    if analysis.history:
        return [_of_series(series) for series in analysis.history.series]
    return [_of_finding(finding) for finding in analysis.overall_findings]


def _of_series(series: Timeline) -> Standing:
    doubts = [DOUBTS[series.doubt]()] if series.doubt else []
    return Standing(
        caveats=(*doubts, *series.caveats),
        has_stated_claim=series.claim is not None,
        is_open=series.verdict != "supported",
        is_percentage=series.claim is not None and series.claim.relative,
        has_values=series.commits > 0,
    )


def _of_finding(finding: Finding) -> Standing:
    return Standing(
        caveats=finding.caveats,
        has_stated_claim=finding.has_stated_claim,
        is_open=finding.verdict_alone != "supported",
        is_percentage=finding.claim is not None and finding.claim.relative,
        has_values=finding.count > 0,
        has_too_few=_has_too_few(finding),
    )


def _has_too_few(finding: Finding) -> bool:
    """Enough values may be so varied that a ratio has no bound. That is noise, and a handful cannot plead it."""
    if finding.count < _ENOUGH_VALUES:
        return not _is_bounded(finding) or _is_twofold_worse(finding)
    return not _is_bounded(finding) and (finding.judged is None or finding.caveat(TooFew) is not None)


def _is_twofold_worse(finding: Finding) -> bool:
    claim, change = finding.claim, finding.change
    estimate = finding.judged.value if finding.judged else None
    if claim is None or change is None or estimate is None or claim.excludes_point:
        return False
    is_above = claim.high is not None and estimate > claim.high
    is_below = claim.low is not None and estimate < claim.low
    return (is_above and change >= 1) or (is_below and change <= -0.5)


def _is_bounded(finding: Finding) -> bool:
    """On each side where the claim has an end."""
    claim, judged = finding.claim, finding.judged
    if claim is None or judged is None:
        return False
    return (claim.low is None or judged.low is not None) and (claim.high is None or judged.high is not None)


def worst(statuses: list[int]) -> int:
    return next((status for status in (BAD_INPUT, REFUTED, UNDECIDED) if status in statuses), PASSED)
