"""The worst news of some studies in a few words, for the first line of a pull request's summary."""

from collections.abc import Sequence
from enum import IntEnum

from howsure.caveats import Absent, LikelyWorse, LostRows, TypicalDiffers
from howsure.report import numbers
from howsure.report.presenter import FindingPresenter
from howsure.report.presenters.study import StudyPresenter
from howsure.report.presenters.suite import harm
from howsure.report.wording.conclusions import why_withheld
from howsure.report.wording.labels import Labeller

_CHANGES = ("comparison", "change")


def worst_news(studies: Sequence[StudyPresenter]) -> str:
    """Nothing where no finding is a change."""
    changes = [(one, study.label) for study in studies for one in study.findings if one.finding.kind in _CHANGES]
    claimed = [pair for pair in changes if pair[0].finding.has_stated_claim] or changes
    if not claimed:
        return ""
    worst, label = max(claimed, key=lambda pair: (_gravity(pair[0]), harm(pair[0].finding)))
    others = sum(_gravity(one) > _Gravity.FINE for one, _ in claimed) - 1
    news = _news(worst, label, is_one_of_many=len(claimed) > 1)
    return f"{news}, and {others:,} more failed" if others > 0 else news


class _Gravity(IntEnum):
    FINE = 0
    UNJUDGED = 1
    PROBABLY_WORSE = 2
    WORSE = 3


def _gravity(presenter: FindingPresenter) -> _Gravity:
    finding = presenter.finding
    if presenter.outcome.tone == "bad":
        return _Gravity.WORSE
    if finding.caveat(LikelyWorse) or finding.caveat(TypicalDiffers):
        return _Gravity.PROBABLY_WORSE
    absent = finding.caveat(Absent)
    is_unjudged = absent.is_candidate if absent else finding.fault is not None
    return _Gravity.UNJUDGED if is_unjudged else _Gravity.FINE


def _news(presenter: FindingPresenter, label: Labeller, is_one_of_many: bool) -> str:
    finding, name = presenter.finding, label(presenter.finding)
    if typical := finding.caveat(TypicalDiffers):
        return presenter.as_brief(typical.shift, presenter.claim_scale, label)
    if _gravity(presenter) >= _Gravity.PROBABLY_WORSE and (brief := presenter.in_brief(label)):
        return brief
    if finding.change is None:
        lacking = finding.caveat(Absent) or finding.caveat(LostRows)
        return f"{name} has no result in {lacking.system}" if lacking else f"{name} has no percentage of change"
    change = numbers.change_scale(finding.change, None, None).rough(finding.change, 2)
    change = change if finding.change < 0 else f"+{change}"
    if reason := why_withheld(presenter):
        return f"{name} changed by {change}, but {reason}"
    if is_one_of_many:
        return f"the worst is {name}, at {change}"
    low, high = finding.effect.low, finding.effect.high
    is_sure = (low is not None and low > 0) or (high is not None and high < 0)
    return f"{name} changed by {change}" if is_sure else f"no sure change in {name} ({change})"
