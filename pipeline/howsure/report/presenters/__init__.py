"""Presenters turn an analysis into blocks. A new question adds one file here, and one row to the table."""

from dataclasses import replace

from howsure.report.presenter import FindingPresenter
from howsure.report.presenters.comparison import ComparisonStudy
from howsure.report.presenters.estimate import EstimateStudy
from howsure.report.presenters.study import StudyPresenter
from howsure.report.wording import caveats, conclusions
from howsure.results import Analysis, Finding

#: By `Analysis.question`. Each names the presenters of its findings, by their `kind`.
PRESENTERS: dict[str, type[StudyPresenter]] = {
    "estimate": EstimateStudy,
    "compare": ComparisonStudy,
}


def present(analysis: Analysis) -> StudyPresenter:
    return PRESENTERS[analysis.question](analysis)


def narrate(analysis: Analysis) -> Analysis:
    """The analysis with its conclusions and its caveats' messages filled in."""
    study = present(analysis)
    findings = tuple(map(_narrated, analysis.findings, study.findings))
    return replace(analysis, findings=findings, conclusion=study.conclusion())


def _narrated(finding: Finding, presenter: FindingPresenter) -> Finding:
    worded = tuple(replace(caveat, message=caveats.message(presenter, caveat)) for caveat in finding.caveats)
    return replace(finding, conclusion=conclusions.conclusion(presenter), caveats=worded)
