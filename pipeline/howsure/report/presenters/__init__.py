"""Presenters turn an analysis into blocks, such as paragraphs, tables and charts. Each format knows only blocks.

A `StudyPresenter` shows a whole analysis: its headline, its conclusion, an **overview** with a row for each finding,
and the **details** of each. It holds a `FindingPresenter` for each finding, which knows how to name and scale that
finding's numbers. The sentences themselves are mostly in `wording/`.

`study.py` has the default layout, made of `suite.py` for many findings and `details.py` for one. Each question has a
file here that overrides what differs, and a row in `PRESENTERS`. `estimate.py` is the shortest to copy.
"""

from dataclasses import replace
from pkgutil import resolve_name

from howsure.report.presenters.study import StudyPresenter
from howsure.results import Analysis
from howsure.results.labels import Labels, relabelled, with_words_of

#: By `Analysis.question`. Each names the presenters of its findings, by their `kind`. A run loads only its own.
PRESENTERS = {
    "bisect": "howsure.report.presenters.bisection:BisectionStudy",
    "categories": "howsure.report.presenters.categories:CategoriesStudy",
    "curves": "howsure.report.presenters.curves:CurvesStudy",
    "estimate": "howsure.report.presenters.estimate:EstimateStudy",
    "compare": "howsure.report.presenters.comparison:ComparisonStudy",
    "factorial": "howsure.report.presenters.factorial:FactorialStudy",
    "history": "howsure.report.presenters.history:HistoryStudy",
    "ranking": "howsure.report.presenters.ranking:RankingStudy",
    "regression": "howsure.report.presenters.regression:RegressionStudy",
}


def present(analysis: Analysis) -> StudyPresenter:
    presenter: type[StudyPresenter] = resolve_name(PRESENTERS[analysis.question])
    if labels := analysis.labels:
        analysis = replace(relabelled(analysis, labels), labels=Labels(heading=labels.heading))
    return presenter(analysis)


def narrate(analysis: Analysis) -> Analysis:
    """The analysis with its conclusions and its caveats' messages filled in."""
    worded = present(analysis).narrated()
    return with_words_of(worded, analysis) if analysis.labels else worded
