"""The sentences that people act on."""

from collections import Counter

from howsure.caveats import (
    Absent,
    BaselineNearZero,
    FixedBaseline,
    LostRows,
    NoVariation,
    Skewed,
    TooFew,
    TypicalDiffers,
)
from howsure.report import numbers
from howsure.report.numbers import Scale
from howsure.report.wording.caveats import lost_shares, typical_shift
from howsure.report.wording.labels import Labeller
from howsure.report.wording.plans import plan_sentences, to_settle
from howsure.report.wording.voice import Voice, capitalised, group_label, outcome, plural, quantity
from howsure.results import Analysis, Effect, Finding, Geomean, Relative


def conclusion(voice: Voice) -> str:
    finding = voice.finding
    if voice.analysis.basis == "assumptions":
        return " ".join(["Nothing has been measured yet.", *plan_sentences(voice)[:1]])
    if absent := finding.caveat(Absent):
        sentences = [f"There is nothing to compare: {absent.details['system']} has no measurements here."]
    elif (lost := finding.caveat(LostRows)) and finding.verdict != "refuted":
        sentences = [f"No conclusion can be drawn, because {lost_shares(voice, lost.details)}.", _of_the_rest(voice)]
    else:
        verdict = _verdict(voice)
        sentences = [
            verdict,
            _estimate(voice, follows_claim=bool(verdict)),
            _skew(voice),
            _next_step(voice),
        ]
    text = " ".join(filter(None, sentences))
    return f"{group_label(finding.group)}: {text}" if finding.group else text


def _of_the_rest(voice: Voice) -> str:
    interval, scale = leading(voice)
    if interval.value is None:
        return ""
    if voice.is_single:
        return f"In the rest, {voice.subject} is {scale(interval.value)}."
    return f"In the rest, {voice.subject} differs by {scale(interval.value, True)}{_levels(voice)}."


def _next_step(voice: Voice) -> str:
    if typical := voice.finding.caveat(TypicalDiffers):
        return f"But {typical_shift(voice, typical.details)}, which breaks the claim."
    return to_settle(voice) if voice.finding.verdict == "inconclusive" else ""


def _verdict(voice: Voice) -> str:
    claim, verdict = voice.finding.claim, voice.finding.verdict
    if claim is None or (not claim.stated and verdict != "inconclusive"):
        return ""
    if verdict == "inconclusive":
        return f"The data cannot tell whether {voice.claim}."
    return f"The data {'supports' if verdict == 'supported' else 'refutes'} the claim that {voice.claim}."


def _sureness(voice: Voice, is_each_bound: bool) -> str:
    text = f"With {voice.confidence} confidence{' in each bound' if is_each_bound else ''}"
    count = len(voice.analysis.findings)
    return text if voice.analysis.multiplicity == "none" or count == 1 else f"{text}, allowing for {count:,} findings"


def leading(voice: Voice) -> tuple[Effect | Relative, Scale]:
    """The interval to say first: the one judged or, about zero, the percentage if it tells the same story."""
    finding, scales = voice.finding, voice.numbers
    effect, relative, claim = finding.effect, finding.relative, finding.claim
    if relative is None or claim is None:
        return effect, scales.effect
    if claim.relative:
        return relative, scales.change
    is_about_zero = (
        not claim.low and not claim.high and finding.statistic != "proportion" and not finding.caveat(FixedBaseline)
    )
    signs = [[end and end > 0 for end in (one.low, one.high)] for one in (effect, relative)]
    return (relative, scales.change) if is_about_zero and signs[0] == signs[1] else (effect, scales.effect)


def _estimate(voice: Voice, follows_claim: bool) -> str:
    effect = voice.finding.effect
    if effect.value is None:
        return "There are no measurements to go on."
    interval, scale = leading(voice)
    value, low, high = interval.value or 0.0, interval.low, interval.high
    subject = "it" if follows_claim else voice.subject
    than = "" if voice.is_single or follows_claim else f" than that of {voice.baseline}"

    def said(number: float) -> str:
        if voice.is_single:
            return scale(number)
        return f"{scale.size(number)} {'lower' if number < 0 else 'higher'}" if number else "no change"

    if not voice.is_single and not value and low == high:
        if low is None:
            same = "The estimated shift is zero" if voice.finding.statistic == "shift" else "Both came out the same"
            return f"{same}{_levels(voice)}.{_no_bounds(voice)}"
        return f"{capitalised(subject)} is exactly equal to that of {voice.baseline}{_levels(voice)}."
    if low is None and high is None:
        came_out = f"came out {'at ' * voice.is_single}{said(value)}"
        return f"{capitalised(subject)} {came_out}{than}{_levels(voice)}.{_no_bounds(voice)}"
    if low == high and effect.method == "exact":
        return f"{capitalised(subject)} is exactly {said(value)}{than}{_levels(voice)}{_judgement(voice.finding)}."
    claim = voice.finding.claim
    # For a range both bounds matter, and "at most 1% lower and at most 2% higher" reads as a contradiction.
    spans_zero_in_range = claim is not None and None not in (claim.low, claim.high) and (low or 0) < 0 < (high or 0)
    if (effect.sides == 1 and (voice.is_single or not spans_zero_in_range)) or low is None or high is None:
        first, second = _one_sided(voice, low, high, scale)
        span = first + than + second
    elif voice.is_single:
        span = f"between {scale(low)} and {scale(high)}"
    elif low > 0 or high < 0:
        near, far = sorted((low, high), key=abs)
        span = f"{scale.size(near)} to {said(far)}{than}{_judgement(voice.finding)}"
    else:
        span = f"anywhere from {scale.size(low)} lower to {scale.size(high)} higher{than}"
    sureness = _sureness(voice, is_each_bound=spans_zero_in_range and effect.sides == 1)
    return f"{sureness}, {subject} is {span}. The best estimate is {said(value)}{_levels(voice)}."


def _one_sided(voice: Voice, low: float | None, high: float | None, scale: Scale) -> tuple[str, str]:
    """The bound that settles the claim, and what follows of the other."""

    def bound(end: float, is_low: bool) -> str:
        if voice.is_single:
            return f"{'at least' if is_low else 'at most'} {scale(end)}"
        is_lower = end < 0 or (end == 0 and is_low)
        return (
            f"{'at least' if is_low != is_lower else 'at most'} {scale.size(end)} {'lower' if is_lower else 'higher'}"
        )

    bounds = [bound(end, is_low) for end, is_low in ((low, True), (high, False)) if end is not None]
    if len(bounds) == 1:
        return bounds[0], f"; the data sets no {'lower' if low is None else 'upper'} limit"
    if voice.is_single and voice.finding.statistic == "proportion" and (low == 0 or high == 1):
        return bounds[low == 0], ""
    claim = voice.finding.claim
    if claim and None in (claim.low, claim.high) and (claim.low is None) != (voice.finding.verdict == "refuted"):
        bounds.reverse()
    if not voice.is_single and all(text.startswith("at most") for text in bounds):
        return bounds[0], f", and could be as much as {bounds[1].removeprefix('at most ')}"
    return bounds[0], f" and, just as surely, {bounds[1]}"


def _levels(voice: Voice) -> str:
    baseline, candidate = voice.finding.systems[0].value, voice.finding.systems[-1].value
    if voice.is_single or baseline is None or candidate is None:
        return ""
    against = "" if baseline == candidate else f" against {voice.numbers.value(baseline)}"
    return f" ({voice.numbers.value(candidate)}{against})"


def _judgement(finding: Finding) -> str:
    word = outcome(finding).word
    return f", which is {word}" if word in ("better", "worse") else ""


def _no_bounds(voice: Voice) -> str:
    if voice.finding.caveat(NoVariation):
        return " The values do not vary, so there is no telling how sure that is."
    if voice.finding.caveat(TooFew):
        return " There are too few measurements to say how sure that is."
    return " The data puts no bounds on that."


def _skew(voice: Voice) -> str:
    if skewed := voice.finding.caveat(Skewed):
        side, beyond = ("upper", "higher") if skewed.details["optimistic"] == "high" else ("lower", "lower")
        return f"The data is skewed, so the {side} bound is optimistic: the truth may be {beyond} still."
    if voice.finding.caveat(BaselineNearZero) and voice.finding.claim and voice.finding.claim.relative:
        return "A percentage has no meaning here, because the baseline is not surely above zero."
    return ""


def geomean_sentence(analysis: Analysis, geomean: Geomean) -> str:
    scale, baseline = (
        numbers.change_scale(geomean.value, geomean.low, geomean.high),
        analysis.findings[0].systems[0].name,
    )
    size = (
        f"{scale.size(geomean.value)} {'lower' if geomean.value < 0 else 'higher'} than"
        if geomean.value
        else "equal to"
    )
    bounds = (
        "no interval"
        if geomean.low is None
        else f"{numbers.level(geomean.confidence)} interval {scale.span(geomean.low, geomean.high, True)}"
    )
    text = (
        f"By the geometric mean of {plural(geomean.groups, 'group')}, "
        f"the {quantity(geomean.measure, geomean.statistic)} of "
        f"{geomean.candidate} is {size} that of {baseline} "
        f"({'exact' if geomean.low is not None and geomean.low == geomean.high else bounds})."
    )
    return text + left_out_sentence(geomean)


def left_out_sentence(geomean: Geomean) -> str:
    names = [group_label(group) for group in geomean.left_out[:10]]
    rest = f" and {len(geomean.left_out) - 10:,} more" if len(geomean.left_out) > 10 else ""
    return f" Left out for want of a ratio: {', '.join(names)}{rest}." if names else ""


def tally(analysis: Analysis) -> str:
    counts = Counter(outcome(finding).word for finding in analysis.findings)
    order = ["refuted", "worse", "absent", "higher", "lower", "better", "supported", "inconclusive", "same", "estimate"]
    return ", ".join(
        plural(counts[word], word) if word == "estimate" else f"{counts[word]:,} {word}"
        for word in order
        if counts[word]
    )


def overall_conclusion(analysis: Analysis) -> str:
    findings = analysis.findings
    if len(findings) == 1:
        return findings[0].conclusion
    if analysis.basis == "assumptions":
        return f"Nothing has been measured yet. The plan covers {len(findings)} comparisons."
    stated = [finding for finding in findings if finding.has_stated_claim]
    sentences = _about_claims(analysis, stated) if stated else _about_changes(analysis)
    if len(analysis.geomeans) <= 2:
        sentences += [geomean_sentence(analysis, geomean) for geomean in analysis.geomeans]
    return " ".join(sentences)


def _named(analysis: Analysis, findings: list[Finding]) -> str:
    """The three largest, with their sizes."""
    label, names = Labeller(analysis.findings), []
    for finding in sorted(findings, key=lambda one: -abs(one.relative.value) if one.relative else 0.0)[:3]:
        voice = Voice(analysis, finding)
        interval, scale = leading(voice)
        names.append(
            label(finding) + ("" if interval.value is None else f" ({scale(interval.value, not voice.is_single)})")
        )
    return "; ".join(names) + (f"; and {len(findings) - 3:,} more" if len(findings) > 3 else "")


def _about_claims(analysis: Analysis, stated: list[Finding]) -> list[str]:
    is_one_claim = len({(f.claim, f.measure, f.statistic, f.systems[-1].name) for f in stated}) == 1
    claim = f"the claim that {Voice(analysis, stated[0]).claim}" if is_one_claim else "the claims"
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
    sentences = [f"{at} {verb} {claim} in {len(failing):,} of {cases}: {_named(analysis, failing)}."]
    if spared := sum(finding.verdict == analysis.verdict for finding in stated) - len(failing):
        sentences.append(f"In {spared:,} more it holds taken alone, though not by the table's stricter intervals.")
    return sentences


def _about_changes(analysis: Analysis) -> list[str]:
    findings, at = analysis.findings, f"at {numbers.level(analysis.confidence)} confidence"
    if analysis.design == "single":
        return [f"{len(findings):,} estimates, each with its interval {at}."]
    by_word: dict[str, list[Finding]] = {}
    for finding in findings:
        by_word.setdefault(outcome(finding).word, []).append(finding)
    sentences = [
        f"{capitalised(word)}: {_named(analysis, by_word[word])}."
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
