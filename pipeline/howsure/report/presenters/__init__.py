"""Presenters turn an analysis into blocks. A new question adds one file here, and one row to the table."""

from howsure.report.presenters.categories import CategoriesStudy
from howsure.report.presenters.comparison import ComparisonStudy
from howsure.report.presenters.estimate import EstimateStudy
from howsure.report.presenters.factorial import FactorialStudy
from howsure.report.presenters.history import HistoryStudy
from howsure.report.presenters.ranking import RankingStudy
from howsure.report.presenters.regression import RegressionStudy
from howsure.report.presenters.study import StudyPresenter
from howsure.results import Analysis

#: By `Analysis.question`. Each names the presenters of its findings, by their `kind`.
PRESENTERS: dict[str, type[StudyPresenter]] = {
    "categories": CategoriesStudy,
    "estimate": EstimateStudy,
    "compare": ComparisonStudy,
    "factorial": FactorialStudy,
    "history": HistoryStudy,
    "ranking": RankingStudy,
    "regression": RegressionStudy,
}


def present(analysis: Analysis) -> StudyPresenter:
    return PRESENTERS[analysis.question](analysis)


def narrate(analysis: Analysis) -> Analysis:
    """The analysis with its conclusions and its caveats' messages filled in."""
    return present(analysis).narrated()
