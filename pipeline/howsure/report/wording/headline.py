"""The worst news of some studies in a few words, for the first line of a pull request's summary and a gate's last."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from howsure.caveats import Absent, LikelyWorse, LostRows, TypicalDiffers
from howsure.report import numbers
from howsure.report.presenter import FindingPresenter
from howsure.report.presenters import present
from howsure.report.presenters.history import HistoryStudy
from howsure.report.presenters.study import StudyPresenter
from howsure.report.presenters.suite import harm
from howsure.report.wording.conclusions import allows_no_change, why_withheld
from howsure.report.wording.decision import decision, worst_case
from howsure.report.wording.labels import Labeller
from howsure.results import Analysis, Relative

_CHANGES = ("comparison", "change")


class _Gravity(IntEnum):
    FINE = 0
    UNJUDGED = 1
    PROBABLY_WORSE = 2
    WORSE = 3


class _News(NamedTuple):
    has_claim: bool
    gravity: _Gravity
    #: How many findings are not fine.
    troubles: int
    words: str
    #: Each of those troubles is a claim that does not hold.
    are_failures: bool = True


def worst_news(studies: Sequence[StudyPresenter]) -> str:
    """Nothing where no finding is a change."""
    return _worst([one for one in map(_news_of, studies) if one.words])


def _worst(news: Sequence[_News]) -> str:
    claimed = [one for one in news if one.has_claim] or news
    if not claimed:
        return ""
    worst = max(claimed, key=lambda one: one.gravity)
    others = sum(one.troubles for one in claimed) - 1
    if others < 1:
        return worst.words
    have_failed = worst.has_claim and all(one.are_failures for one in claimed)
    return f"{worst.words}, and {others:,} more {'failed' if have_failed else 'to look at'}"


def why_stopped(analysis: Analysis, reason: str) -> str:
    """The change that stops a gate, in place of the gate's own `reason` where that is only the name of a rule."""
    if analysis.verdict != "refuted" and reason not in (LikelyWorse.gate_reason, TypicalDiffers.gate_reason):
        return reason
    news = _news_of(present(analysis))
    return _worst([news]) if news.words and news.gravity >= _Gravity.PROBABLY_WORSE else reason


def _news_of(study: StudyPresenter) -> _News:
    analysis = study.analysis
    if isinstance(study, HistoryStudy):
        assert analysis.history
        broken = sum(series.verdict == "refuted" for series in analysis.history.series)
        return _News(bool(analysis.verdict), _Gravity.WORSE if broken else _Gravity.FINE, broken, study.news())
    changes = [one for one in study.findings if one.finding.kind in _CHANGES]
    stated = [one for one in changes if one.finding.has_stated_claim]
    # That one of a ranking's systems is behind another is no bad news.
    judged = stated if stated or analysis.question == "ranking" else changes
    if not judged:
        return _News(False, _Gravity.FINE, 0, "")
    if stated and all(_gravity(one) == _Gravity.FINE for one in stated) and decision(study.findings):
        # In an experiment, harm is news though no claim forbids it.
        judged = [one for one in changes if _gravity(one) == _Gravity.WORSE] or judged
    worst = max(judged, key=lambda one: (_gravity(one), harm(one.finding)))
    troubles = [one for one in judged if _gravity(one) > _Gravity.FINE]
    words = _trouble(worst, study.label) if troubles else _no_trouble(worst, judged, study)
    are_failures = all(one.finding.verdict != "supported" for one in troubles)
    return _News(bool(stated), _gravity(worst), len(troubles), words, are_failures)


def _gravity(presenter: FindingPresenter) -> _Gravity:
    finding = presenter.finding
    if presenter.outcome.tone == "bad":
        return _Gravity.WORSE
    if finding.caveat(LikelyWorse) or finding.caveat(TypicalDiffers):
        return _Gravity.PROBABLY_WORSE
    absent = finding.caveat(Absent)
    is_unjudged = absent.is_candidate if absent else finding.fault is not None
    return _Gravity.UNJUDGED if is_unjudged else _Gravity.FINE


def _trouble(presenter: FindingPresenter, label: Labeller) -> str:
    finding, name = presenter.finding, label(presenter.finding)
    # A regression speaks for itself. A gain that falls short of its claim does not.
    is_short_of_goal = finding.has_stated_claim and finding.verdict != "supported" and not allows_no_change(finding)
    ending = ", which breaks the claim" if is_short_of_goal else ""
    if isinstance(finding.fault, TypicalDiffers):
        return presenter.typically(finding.fault.shift, label) + ending
    is_trusted = not why_withheld(presenter)
    if is_trusted and _gravity(presenter) >= _Gravity.PROBABLY_WORSE and (brief := presenter.in_brief(label)):
        return brief + (ending if finding.verdict != "inconclusive" else ", probably past the limit")
    if finding.change is None:
        return _without_change(presenter, name) + (ending if finding.verdict == "refuted" else "")
    if reason := why_withheld(presenter):
        return f"{name} changed by {_change(presenter)}, but {reason}"
    return f"{name} changed by {_change(presenter)}{ending}"


def _no_trouble(worst: FindingPresenter, judged: Sequence[FindingPresenter], study: StudyPresenter) -> str:
    """An open guardrail, else the largest sure change where nothing is claimed, else the nearest to being worse."""
    label, has_claim = study.label, worst.finding.has_stated_claim
    guardrails = [one for one in judged if allows_no_change(one.finding) and one.outcome.tone == "unsure"]
    if guardrails and decision(study.findings):
        return f"a guardrail is still open: {worst_case(guardrails[0])}"
    sure = [one for one in judged if one.in_brief(label)]
    if sure and (len(judged) == 1 or not has_claim):
        return max(sure, key=lambda one: numbers.fold(one.finding.change or 0.0)).in_brief(label)
    name = label(worst.finding)
    if worst.finding.change is None:
        return _without_change(worst, name)
    if len(judged) > 1:
        nearest = f"the worst is {name}, at {_change(worst)}"
        return nearest if has_claim else f"no sure change; {nearest}"
    if worst.is_established:
        return f"{name} changed by {_change(worst)}"
    if worst.is_striking:
        return f"{worst.as_seen(label)}, but that could be chance"
    return f"no sure change in {name} ({_change(worst)})"


def _without_change(presenter: FindingPresenter, name: str) -> str:
    lacking = presenter.finding.caveat(Absent) or presenter.finding.caveat(LostRows)
    if lacking:
        return f"{name} has no result in {lacking.system}"
    if presenter.finding.effect.value is None:
        return f"{name} has no result"
    return f"{name} changed by {_change(presenter)}"


def _change(presenter: FindingPresenter) -> str:
    """In the units of its row."""
    interval, scale = presenter.tabled
    if isinstance(interval, Relative):
        return numbers.rough_change(interval.value)
    return scale.coarse(interval.value or 0.0)(interval.value, signed=True)
