"""Every sentence that a result says."""

from dataclasses import replace

from howsure.report.wording.caveats import message
from howsure.report.wording.conclusions import conclusion, overall_conclusion
from howsure.report.wording.voice import Voice
from howsure.results import Analysis, Finding


def narrate(analysis: Analysis) -> Analysis:
    """The analysis with its conclusions and its caveats' messages filled in."""
    worded = replace(analysis, findings=tuple(_narrated(Voice(analysis, finding)) for finding in analysis.findings))
    return replace(worded, conclusion=overall_conclusion(worded))


def _narrated(voice: Voice) -> Finding:
    caveats = tuple(replace(caveat, message=message(voice, caveat)) for caveat in voice.finding.caveats)
    return replace(voice.finding, conclusion=conclusion(voice), caveats=caveats)
