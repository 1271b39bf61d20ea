"""The sentences that people act on."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from howsure.caveats import (
    Absent,
    BaselineNearZero,
    LostRows,
    NoVariation,
    Skewed,
    TooFew,
    TypicalDiffers,
)
from howsure.report import numbers
from howsure.report.numbers import Scale
from howsure.report.presenter import FindingPresenter
from howsure.report.wording.caveats import lost_shares, typical_shift
from howsure.report.wording.labels import Labeller
from howsure.report.wording.plans import plan_sentences, to_settle
from howsure.report.wording.words import capitalised, group_label, plural
from howsure.results import Analysis, Finding


def conclusion(presenter: FindingPresenter) -> str:
    finding = presenter.finding
    if presenter.analysis.basis == "assumptions":
        return " ".join(["Nothing has been measured yet.", *plan_sentences(presenter)[:1]])
    if absent := finding.caveat(Absent):
        sentences = [f"There is nothing to compare: {absent.system} has no measurements here."]
    elif (lost := finding.caveat(LostRows)) and finding.verdict != "refuted":
        sentences = [f"No conclusion can be drawn, because {lost_shares(presenter, lost)}.", _of_the_rest(presenter)]
    else:
        verdict = _verdict(presenter)
        sentences = [
            verdict,
            _estimate(presenter, follows_claim=bool(verdict)),
            _skew(presenter),
            _next_step(presenter),
        ]
    text = " ".join(filter(None, sentences))
    return f"{group_label(finding.group)}: {text}" if finding.group else text


def _of_the_rest(presenter: FindingPresenter) -> str:
    interval, scale = presenter.leading
    if interval.value is None:
        return ""
    if not presenter.is_change:
        return f"In the rest, {presenter.subject} is {scale(interval.value)}."
    return f"In the rest, {presenter.subject} differs by {scale(interval.value, True)}{_levels(presenter)}."


def _next_step(presenter: FindingPresenter) -> str:
    if typical := presenter.finding.caveat(TypicalDiffers):
        return f"But {typical_shift(presenter, typical)}, which breaks the claim."
    return to_settle(presenter) if presenter.finding.verdict == "inconclusive" else ""


def _verdict(presenter: FindingPresenter) -> str:
    claim, verdict = presenter.finding.claim, presenter.finding.verdict
    if claim is None or (not claim.stated and verdict != "inconclusive"):
        return ""
    if verdict == "inconclusive":
        return f"The data cannot tell whether {presenter.claim}."
    return f"The data {'supports' if verdict == 'supported' else 'refutes'} the claim that {presenter.claim}."


def _sureness(presenter: FindingPresenter, is_each_bound: bool) -> str:
    text = f"With {presenter.confidence} confidence{' in each bound' if is_each_bound else ''}"
    count = len(presenter.analysis.findings)
    return (
        text if presenter.analysis.multiplicity == "none" or count == 1 else f"{text}, allowing for {count:,} findings"
    )


def _estimate(presenter: FindingPresenter, follows_claim: bool) -> str:
    effect = presenter.finding.effect
    if effect.value is None:
        return "There are no measurements to go on."
    interval, scale = presenter.leading
    value, low, high = interval.value or 0.0, interval.low, interval.high
    subject = "it" if follows_claim else presenter.subject
    than = "" if not presenter.is_change or follows_claim else f" than that of {presenter.finding.systems[0].name}"

    def said(number: float) -> str:
        if not presenter.is_change:
            return scale(number)
        return f"{scale.size(number)} {'lower' if number < 0 else 'higher'}" if number else "no change"

    if presenter.is_change and not value and low == high:
        if low is None:
            same = "The estimated shift is zero" if presenter.finding.statistic == "shift" else "Both came out the same"
            return f"{same}{_levels(presenter)}.{_no_bounds(presenter)}"
        baseline = presenter.finding.systems[0].name
        return f"{capitalised(subject)} is exactly equal to that of {baseline}{_levels(presenter)}."
    if low is None and high is None:
        came_out = f"came out {'' if presenter.is_change else 'at '}{said(value)}"
        return f"{capitalised(subject)} {came_out}{than}{_levels(presenter)}.{_no_bounds(presenter)}"
    if low == high and effect.method == "exact":
        return f"{capitalised(subject)} is exactly {said(value)}{than}{_levels(presenter)}{_judgement(presenter)}."
    claim = presenter.finding.claim
    # For a range both bounds matter, and "at most 1% lower and at most 2% higher" reads as a contradiction.
    spans_zero_in_range = claim is not None and None not in (claim.low, claim.high) and (low or 0) < 0 < (high or 0)
    if (effect.sides == 1 and (not presenter.is_change or not spans_zero_in_range)) or low is None or high is None:
        first, second = _one_sided(presenter, low, high, scale)
        span = first + than + second
    elif not presenter.is_change:
        span = f"between {scale(low)} and {scale(high)}"
    elif low > 0 or high < 0:
        near, far = sorted((low, high), key=abs)
        span = f"{scale.size(near)} to {said(far)}{than}{_judgement(presenter)}"
    else:
        span = f"anywhere from {scale.size(low)} lower to {scale.size(high)} higher{than}"
    sureness = _sureness(presenter, is_each_bound=spans_zero_in_range and effect.sides == 1)
    return f"{sureness}, {subject} is {span}. The best estimate is {said(value)}{_levels(presenter)}."


def _one_sided(presenter: FindingPresenter, low: float | None, high: float | None, scale: Scale) -> tuple[str, str]:
    """The bound that settles the claim, and what follows of the other."""

    def bound(end: float, is_low: bool) -> str:
        if not presenter.is_change:
            return f"{'at least' if is_low else 'at most'} {scale(end)}"
        is_lower = end < 0 or (end == 0 and is_low)
        return (
            f"{'at least' if is_low != is_lower else 'at most'} {scale.size(end)} {'lower' if is_lower else 'higher'}"
        )

    bounds = [bound(end, is_low) for end, is_low in ((low, True), (high, False)) if end is not None]
    if len(bounds) == 1:
        return bounds[0], f"; the data sets no {'lower' if low is None else 'upper'} limit"
    if not presenter.is_change and presenter.finding.statistic == "proportion" and (low == 0 or high == 1):
        return bounds[low == 0], ""
    claim = presenter.finding.claim
    if claim and None in (claim.low, claim.high) and (claim.low is None) != (presenter.finding.verdict == "refuted"):
        bounds.reverse()
    if presenter.is_change and all(text.startswith("at most") for text in bounds):
        return bounds[0], f", and could be as much as {bounds[1].removeprefix('at most ')}"
    return bounds[0], f" and, just as surely, {bounds[1]}"


def _levels(presenter: FindingPresenter) -> str:
    baseline, candidate = presenter.finding.systems[0].value, presenter.finding.systems[-1].value
    if not presenter.is_change or baseline is None or candidate is None:
        return ""
    against = "" if baseline == candidate else f" against {presenter.scales.value(baseline)}"
    return f" ({presenter.scales.value(candidate)}{against})"


def _judgement(presenter: FindingPresenter) -> str:
    word = presenter.outcome.word
    return f", which is {word}" if word in ("better", "worse") else ""


def _no_bounds(presenter: FindingPresenter) -> str:
    if presenter.finding.caveat(NoVariation):
        return " The values do not vary, so there is no telling how sure that is."
    if presenter.finding.caveat(TooFew):
        return " There are too few measurements to say how sure that is."
    return " The data puts no bounds on that."


def _skew(presenter: FindingPresenter) -> str:
    if skewed := presenter.finding.caveat(Skewed):
        side, beyond = ("upper", "higher") if skewed.optimistic == "high" else ("lower", "lower")
        return f"The data is skewed, so the {side} bound is optimistic: the truth may be {beyond} still."
    if presenter.finding.caveat(BaselineNearZero) and presenter.finding.claim and presenter.finding.claim.relative:
        return "A percentage has no meaning here, because the baseline is not surely above zero."
    return ""


def tally(presenters: Sequence[FindingPresenter]) -> str:
    counts = Counter(presenter.outcome.word for presenter in presenters)
    order = ["refuted", "worse", "absent", "higher", "lower", "better", "supported", "inconclusive", "same", "estimate"]
    return ", ".join(
        plural(counts[word], word) if word == "estimate" else f"{counts[word]:,} {word}"
        for word in order
        if counts[word]
    )


def overall_conclusion(presenters: Sequence[FindingPresenter], totals: Sequence[Any]) -> str:
    analysis, of = presenters[0].analysis, {id(one.finding): one for one in presenters}
    findings = analysis.findings
    if len(findings) == 1:
        return conclusion(presenters[0])
    if analysis.basis == "assumptions":
        return f"Nothing has been measured yet. The plan covers {len(findings)} comparisons."
    stated = [finding for finding in findings if finding.has_stated_claim]
    sentences = _about_claims(analysis, of, stated) if stated else _about_changes(analysis, of)
    if len(analysis.geomeans) <= 2:
        sentences += [f"{total.sentence} {total.remark}".strip() for total in totals]
    return " ".join(sentences)


def _named(analysis: Analysis, of: Any, findings: list[Finding]) -> str:
    """The three largest, with their sizes."""
    label, names = Labeller(analysis.findings), []
    for finding in sorted(findings, key=lambda one: -abs(one.relative.value) if one.relative else 0.0)[:3]:
        presenter = of[id(finding)]
        interval, scale = presenter.leading
        names.append(
            label(finding) + ("" if interval.value is None else f" ({scale(interval.value, presenter.is_change)})")
        )
    return "; ".join(names) + (f"; and {len(findings) - 3:,} more" if len(findings) > 3 else "")


def _about_claims(analysis: Analysis, of: Any, stated: list[Finding]) -> list[str]:
    is_one_claim = len({(f.claim, f.measure, f.statistic, f.systems[-1].name) for f in stated}) == 1
    claim = f"the claim that {of[id(stated[0])].claim}" if is_one_claim else "the claims"
    at, cases = f"At {numbers.level(analysis.confidence)} confidence the data", plural(len(stated), "case")
    if analysis.verdict == "supported":
        every = {1: "", 2: " in both cases"}.get(len(stated), f" in all {cases}")
        sentences = [f"{at} supports {claim}{every}."]
        if any(finding.verdict == "inconclusive" for finding in stated):
            sentences.append("Each holds on its own, which is all that this needs; the table's intervals are stricter.")
        return sentences
    failing = [
        finding for finding in stated if finding.verdict == analysis.verdict and finding.verdict_alone != "supported"
    ]
    verb = "refutes" if analysis.verdict == "refuted" else "cannot confirm"
    sentences = [f"{at} {verb} {claim} in {len(failing):,} of {cases}: {_named(analysis, of, failing)}."]
    if spared := sum(finding.verdict == analysis.verdict for finding in stated) - len(failing):
        sentences.append(f"In {spared:,} more it holds taken alone, though not by the table's stricter intervals.")
    return sentences


def _about_changes(analysis: Analysis, of: Any) -> list[str]:
    findings, at = analysis.findings, f"at {numbers.level(analysis.confidence)} confidence"
    if analysis.design == "single":
        return [f"{len(findings):,} estimates, each with its interval {at}."]
    by_word: dict[str, list[Finding]] = {}
    for finding in findings:
        by_word.setdefault(of[id(finding)].outcome.word, []).append(finding)
    sentences = [
        f"{capitalised(word)}: {_named(analysis, of, by_word[word])}."
        for word in ("worse", "better", "higher", "lower", "absent")
        if word in by_word
    ]
    if sentences:
        word, _, rest = sentences[0].partition(": ")
        against = f"{'from the comparison with' if word == 'Absent' else 'than'} {findings[0].systems[0].name}"
        sentences[0] = f"{word} {against}, {at}: {rest}"
    else:
        sentences = [
            "Every value is exactly the same." if set(by_word) == {"same"} else f"No change is established {at}."
        ]
    if "inconclusive" in by_word:
        sentences.append("Inconclusive does not mean unchanged: any change inside the interval is still possible.")
    return sentences
