"""Whether an analysis lets a change through."""

from howsure.results import Analysis

PASSED, REFUTED, BAD_INPUT, UNDECIDED = 0, 1, 2, 3


def gate(analysis: Analysis, strict: bool) -> tuple[int, str]:
    """The exit status, and the reason in words."""
    if analysis.verdict == "refuted":
        return REFUTED, "a claim is refuted"
    for finding in analysis.findings:
        if not (finding.claim and finding.claim.stated) or finding.verdict_alone != "inconclusive":
            continue
        if absent := finding.caveat("absent"):
            # A benchmark that only the candidate has is new, and no regression.
            if absent.details["is_candidate"]:
                return UNDECIDED, "the candidate lacks a group that the baseline has"
        elif finding.caveat("no_variation"):
            return UNDECIDED, "values that do not vary cannot be judged unless the measure is exact"
        elif finding.judged is None and finding.caveat("baseline_near_zero"):
            return UNDECIDED, "a percentage cannot be judged against a baseline that is not surely positive"
        elif (judged := finding.judged) is None or (
            (judged.low is None and finding.claim.low is not None)
            or (judged.high is None and finding.claim.high is not None)
        ):
            return UNDECIDED, "there are too few values to judge"
    if strict and any(finding.caveat("failed_runs") for finding in analysis.findings):
        return UNDECIDED, "some runs failed"
    if not any(finding.count for finding in analysis.findings):
        return UNDECIDED, "there are too few values to judge"
    if analysis.verdict == "inconclusive":
        return (
            (UNDECIDED, "a claim is inconclusive")
            if strict
            else (PASSED, "nothing is refuted, but a claim is inconclusive")
        )
    return PASSED, "every claim is supported"


def worst(statuses: list[int]) -> int:
    return next((status for status in (BAD_INPUT, REFUTED, UNDECIDED) if status in statuses), PASSED)
