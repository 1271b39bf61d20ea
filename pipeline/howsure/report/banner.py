"""A whole study in a few words."""

from howsure.report.wording.conclusions import tally
from howsure.report.wording.voice import Outcome, Tone, capitalised, outcome
from howsure.results import Analysis

_TONES: dict[str, Tone] = {"supported": "good", "refuted": "bad", "inconclusive": "unsure"}


def headline(analysis: Analysis) -> Outcome:
    """The verdict where the spec states a claim; otherwise what was found, since "supported" would say nothing."""
    findings = analysis.findings
    if analysis.basis == "assumptions":
        return Outcome("Plan", "neutral")
    if analysis.verdict is None:
        return Outcome("Estimate" + "s" * (len(findings) > 1), "neutral")
    if any(finding.has_stated_claim for finding in findings):
        return Outcome(capitalised(analysis.verdict), _TONES[analysis.verdict])
    outcomes = [outcome(finding) for finding in findings]
    order: tuple[Tone, ...] = ("bad", "good", "found", "unsure", "neutral")
    tone = next(tone for tone in order if any(one.tone == tone for one in outcomes))
    return Outcome(capitalised(outcomes[0].word) if len(findings) == 1 else tally(analysis), tone)
