"""What a finding means, in three sentences at most: the result, how sure it is, and the next step."""

from collections.abc import Sequence

from howsure import statistics
from howsure.caveats import (
    Absent,
    BaselineNearZero,
    Fault,
    LikeEmpty,
    LikelyWorse,
    NoVariation,
    OneValue,
    Skewed,
    TooFew,
    TypicalDiffers,
)
from howsure.report import numbers
from howsure.report.presenter import HOLDS_ALONE, FindingPresenter
from howsure.report.wording.caveats import FindingWording
from howsure.report.wording.one_value import how_firm, is_only_observed
from howsure.report.wording.plans import plan_sentences, to_settle
from howsure.report.wording.words import group_label, sentence, several, system_name
from howsure.results import Finding

EXTREME_VALUES = "A few extreme values may hide that in the mean: look for them, and measure again."


def conclusion(presenter: FindingPresenter) -> str:
    text, group = " ".join(filter(None, _sentences(presenter))), presenter.finding.group
    return f"{group_label(group)}: {text}" if group else text


def _sentences(presenter: FindingPresenter) -> list[str]:
    finding = presenter.finding
    if presenter.analysis.basis == "assumptions":
        return [*plan_sentences(presenter)[:1], _guesses(presenter)]
    if absent := finding.caveat(Absent):
        return [f"There is nothing to compare: {system_name(absent.system)} has no measurements here."]
    if isinstance(finding.fault, TypicalDiffers):
        return [
            sentence(f"{presenter.typically(finding.fault.shift)}, {which_breaks([presenter])}"),
            how_sure(presenter, f" on average{presenter.values}"),
            EXTREME_VALUES,
        ]
    if fault := finding.fault:
        return _no_conclusion(presenter, fault)
    if (empty := finding.caveat(LikeEmpty)) and len(finding.systems) > 1 and not finding.is_bounded:
        return _beside_an_empty_method(presenter, empty)
    if finding.caveat(LikelyWorse):
        return [
            sentence(f"{presenter.result}, {probably_past([presenter])}"),
            how_sure(presenter, ""),
            _next_step(presenter),
        ]
    if finding.caveat(OneValue) and finding.kind == "comparison":
        return _measured_once(presenter)
    if finding.verdict == "inconclusive" and presenter.is_striking and presenter.outcome != HOLDS_ALONE:
        doubt = (
            f"the data cannot tell whether {presenter.claim}" if finding.has_stated_claim else "that could be chance"
        )
        return [sentence(f"{presenter.observation}, but {doubt}"), how_sure(presenter, ""), _next_step(presenter)]
    if finding.verdict == "inconclusive":
        return [open_question(presenter), how_sure(presenter, presenter.values), _next_step(presenter)]
    return _settled(presenter)


def _settled(presenter: FindingPresenter) -> list[str]:
    """For a claim that has a verdict, or an estimate with no claim."""
    finding, (interval, _) = presenter.finding, presenter.leading
    if interval.low is None and interval.high is None:
        return [how_sure(presenter, "")]
    if presenter.is_established:
        return [sentence(presenter.result), how_sure(presenter, presenter.ruling if finding.has_stated_claim else "")]
    # The estimate could have either sign, so it would mislead as the first thing said.
    if finding.verdict == "supported":
        ruling = f"{presenter.claim}, as claimed"
    else:
        ruling = f"the claim that {presenter.claim} fails"
    return [sentence(ruling), how_sure(presenter, presenter.values)]


def _measured_once(presenter: FindingPresenter) -> list[str]:
    finding = presenter.finding
    firmness = how_firm([finding], "the gap to the limit" if finding.has_stated_claim else "that")
    if not finding.has_stated_claim:
        is_open = finding.verdict == "inconclusive" and not is_only_observed(finding)
        return [sentence(presenter.observation if is_open else presenter.result), firmness]
    if finding.verdict == "inconclusive" and presenter.is_striking:
        return [sentence(presenter.observation), firmness, "A verdict on the claim needs a second run of each."]
    if finding.verdict == "inconclusive":
        return [open_question(presenter), sentence(presenter.observation), firmness]
    return [*_settled(presenter), firmness]


def _beside_an_empty_method(presenter: FindingPresenter, empty: LikeEmpty) -> list[str]:
    if not (empty.is_slower or empty.is_faster):
        return ["The times are too near that of an empty method to be told apart."]
    name = system_name(presenter.finding.systems[0 if empty.is_slower else 1].name)
    return [sentence(presenter.observation), f"No percentage can be given: {name} cannot be told from an empty method."]


def _no_conclusion(presenter: FindingPresenter, fault: Fault) -> list[str]:
    words = FindingWording(presenter)
    sentences = [f"No conclusion can be drawn, because {fault.because(words)}."]
    if not fault.withholds_support:
        # The interval is sound as far as it goes.
        sentences.append(how_sure(presenter, presenter.values))
    return [*sentences, *fault.next_steps(words)]


def why_withheld(presenter: FindingPresenter) -> str:
    """What keeps the interval from being taken at its word, or nothing. It can follow "because"."""
    fault = presenter.finding.fault
    return fault.because(FindingWording(presenter)) if fault else ""


def probably_past(presenters: Sequence[FindingPresenter]) -> str:
    """To follow estimates that break their claims, though the intervals do not."""
    return f"probably but not surely beyond the limit{of_limit(presenters)}"


def which_breaks(presenters: Sequence[FindingPresenter]) -> str:
    """To follow values that break their claims."""
    if all(one.is_change and allows_no_change(one.finding) for one in presenters):
        return f"past the limit{of_limit(presenters)}"
    claims = {one.claim for one in presenters}
    return f"against the claim that {claims.pop()}" if len(claims) == 1 else "against the claim"


def allows_no_change(finding: Finding) -> bool:
    """Whether its claim only sets a limit to a change, as `no_worse_than` and `within` do."""
    claim = finding.claim
    if claim is None or claim.excludes_point:
        return False
    if 0 in (claim.low, claim.high):
        return claim.includes_ends
    return (claim.low is None or claim.low < 0) and (claim.high is None or claim.high > 0)


def of_limit(presenters: Sequence[FindingPresenter]) -> str:
    """As in " of 5%", where they all have the same."""
    limits = set()
    for one in presenters:
        if claim := one.finding.claim:
            limits |= {one.limit(end) for end in (claim.low, claim.high) if end}
    return f" of {limits.pop()}" if len(limits) == 1 else ""


def open_question(presenter: FindingPresenter) -> str:
    if presenter.outcome == HOLDS_ALONE:
        return f"Taken alone, the claim that {presenter.claim} holds, but not once the other findings are allowed for."
    return f"The data cannot tell whether {presenter.claim}."


def _guesses(presenter: FindingPresenter) -> str:
    factor, suffix = (100, "%") if statistics.named(presenter.finding.statistic).is_share else (1, "")
    guesses = [
        f"{name} {numbers.plain(value * factor)}{suffix}" for name, value in presenter.finding.effect.inputs.items()
    ]
    return "Nothing has been measured yet" + (
        f", so this rests on the guesses: {', '.join(guesses)}." if guesses else "."
    )


def _next_step(presenter: FindingPresenter) -> str:
    if presenter.finding.judged is None and presenter.finding.caveat(BaselineNearZero):
        return "A percentage has no meaning here, because the baseline is not surely above zero."
    return to_settle(presenter)


def how_sure(presenter: FindingPresenter, ending: str, subject: str = "it") -> str:
    finding, (interval, _) = presenter.finding, presenter.leading
    if interval.value is None:
        return "There are no measurements to go on."
    if interval.low is None and interval.high is None:
        return sentence(f"{presenter.observation}, but {_why_unbounded(presenter)}")
    if interval.low == interval.high:
        exact = "The values are exact" if finding.effect.method == "exact" else "The interval is that one point"
        return f"{exact}{ending}."
    low, high = _telling_bounds(presenter)
    sureness = f"With {presenter.confidence} confidence"
    if low is None:
        extent = presenter.bound(high or 0.0, is_low=False)
    elif high is None:
        extent = presenter.bound(low, is_low=True)
    else:
        extent = presenter.span(low, high)
        if finding.effect.sides == 1:
            sureness += " in each bound"
    return f"{sureness}{_allowance(presenter)} {subject} {extent}{ending}{_open_side(presenter)}{_skew(presenter)}."


def _telling_bounds(presenter: FindingPresenter) -> tuple[float | None, float | None]:
    """Of a settled claim's interval, the bound that settles it. Otherwise both."""
    (interval, _), claim, verdict = presenter.leading, presenter.finding.claim, presenter.finding.verdict
    low, high = interval.low, interval.high
    if claim is None or claim.excludes_point or verdict == "inconclusive" or low is None or high is None:
        return low, high
    if verdict == "refuted":
        is_above = claim.high is not None and low >= claim.high
        return (low, None) if is_above else (None, high)
    return (None if claim.low is None else low), (None if claim.high is None else high)


def _allowance(presenter: FindingPresenter) -> str:
    count = presenter.analysis.family_size
    return "" if presenter.analysis.multiplicity == "none" or count <= 1 else f", allowing for {count:,} findings,"


def _open_side(presenter: FindingPresenter) -> str:
    interval, _ = presenter.leading
    if interval.low is None:
        return "; the data sets no lower limit"
    return "; the data sets no upper limit" if interval.high is None else ""


def _skew(presenter: FindingPresenter) -> str:
    if (skewed := presenter.finding.caveat(Skewed)) and not skewed.widened:
        return f"; the data is skewed, so the truth may be {'higher' if skewed.optimistic == 'high' else 'lower'} still"
    return ""


def _why_unbounded(presenter: FindingPresenter) -> str:
    if presenter.finding.caveat(NoVariation):
        return "the values do not vary, so there is no telling how sure that is"
    if presenter.finding.caveat(OneValue):
        return "it was measured once, so there is no telling how sure that is"
    if presenter.finding.caveat(TooFew):
        return f"there are too few {several(presenter.sampled)} to say how sure that is"
    return "the data puts no bounds on that"
