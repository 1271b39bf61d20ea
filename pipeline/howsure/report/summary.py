"""Many studies as one Markdown comment on a pull request."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from howsure.report.blocks import Block, Outcome
from howsure.report.presenters import present
from howsure.report.presenters.study import StudyPresenter
from howsure.report.render import render
from howsure.report.wording import provenance
from howsure.report.wording.headline import worst_news
from howsure.results import Analysis

#: GitHub refuses a longer comment. It is held to in bytes, which are never fewer than characters.
LONGEST_COMMENT = 65_536
MOST_ROWS, FEWEST_ROWS = 25, 3
#: Texts are cut to this length only when the comment is too long with them whole.
LONGEST_TEXT = 400


class _Entry(NamedTuple):
    title: str
    headline: Outcome
    sentences: list[str]
    overview: list[Block]
    caveats: list[Block]


def pull_request_summary(
    analyses: Sequence[Analysis], status: str = "", failures: Sequence[str] = (), notes: Sequence[str] = ()
) -> str:
    """Give the worst news first: what does not fit is cut from the end of each list, and counted."""
    studies = [present(analysis) for analysis in analyses]
    count = max(len(analyses), len(failures), len(notes))
    entries = [_entry(study, MOST_ROWS) for study in studies]

    news = worst_news(studies)

    def comment(most: int, longest: int | None) -> str:
        omitted = {"studies": len(entries) - most, "failures": len(failures) - most, "notes": len(notes) - most}
        shown: dict[str, Any] = {"entries": entries[:most], "failures": failures[:most], "notes": notes[:most]}
        return render("check.md", longest=longest, status=status, news=news, omitted=omitted, **shown).rstrip()

    # First the long texts are cut, then the tables, and only then the lists.
    for longest in (None, LONGEST_TEXT):
        if _fits(text := comment(count, longest)):
            return text
    entries = [_entry(study, FEWEST_ROWS) for study in studies]
    while not _fits(text := comment(count, LONGEST_TEXT)):
        count = count * 3 // 4
    return text


def _fits(text: str) -> bool:
    return len(text.encode()) < LONGEST_COMMENT


def _entry(study: StudyPresenter, most_rows: int) -> _Entry:
    analysis = study.analysis
    departures = provenance.registration_sentences(analysis) if provenance.departs(analysis) else []
    overview = study.overview("summary", most_rows) if study.has_overview else []
    sentences = [analysis.conclusion, *departures, *provenance.revision_sentences(analysis)]
    return _Entry(analysis.title, study.headline(), sentences, overview, study.caveats())
