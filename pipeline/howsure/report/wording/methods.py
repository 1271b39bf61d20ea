"""Sentences about how a finding was computed, and how it could be wrong."""

from howsure.caveats import BrokenAssumption, Dependent
from howsure.report import numbers
from howsure.report.blocks import Item
from howsure.report.presenter import FindingPresenter
from howsure.report.wording.one_value import has_values_alone, is_gap
from howsure.report.wording.words import capitalised, joined, plural, several
from howsure.results import Analysis
from howsure.spec.run import INSTRUCTIONS

_OVERLAPS = {
    "apart": "The two systems' own intervals do not overlap.",
    "mean_inside": "One system's estimate lies inside the other's interval.",
    "partial": "The two systems' own intervals overlap, but neither holds the other's estimate.",
}


def method_sentences(presenter: FindingPresenter) -> list[str]:
    finding, effect = presenter.finding, presenter.finding.effect
    if effect.method == "none":
        return ["No interval could be computed."]
    df = f" ({numbers.plain(effect.df, 3)} degrees of freedom)" if effect.df else ""
    sentences = [f"{capitalised(effect.method)}{df}: {finding.evidence.formula}.", *finding.evidence.remarks]
    if finding.caveat(Dependent):
        sentences.append("Because the rows are dependent, the effective n takes the place of n.")
    if effect.sides == 1:
        sentences.append(f"Each bound is one-sided, at {numbers.level(effect.confidence)}.")
    if presenter.analysis.cluster_by:
        sentences.append(
            f"Rows with the same {', '.join(presenter.analysis.cluster_by)} form a cluster, and n counts clusters."
        )
    if finding.overlap:
        sentences.append(
            f"Visual test: {_OVERLAPS[finding.overlap]} The verdict uses the interval of the difference, "
            "which is sharper."
        )
    return sentences + evidence(presenter)


def evidence(presenter: FindingPresenter) -> list[str]:
    finding, alpha = presenter.finding, 1 - presenter.analysis.confidence
    if finding.p_value is None or finding.effect.method == "exact":
        return []
    if any(caveat.withholds_support for caveat in finding.caveats) and finding.verdict != "refuted":
        return []
    is_against = finding.p_refute is not None and finding.p_refute < finding.p_value
    p = numbers.p_value(finding.p_refute if is_against and finding.p_refute is not None else finding.p_value, alpha)
    # The labels use fixed levels, so at another confidence one could seem to contradict the verdict.
    agrees = (finding.significance == "not significant") == (finding.verdict == "inconclusive")
    label = f" ({finding.significance})" if agrees else ""
    return [
        f"Evidence {'against' if is_against else 'for'} the claim: {p}{label}; "
        f"this study asks for less than {numbers.plain(alpha, 6)}."
    ]


def error_items(presenter: FindingPresenter) -> list[Item]:
    """What a wrong conclusion either way would mean here."""
    finding, rate = presenter.finding, numbers.level(1 - presenter.analysis.confidence)
    if finding.effect.method in ("exact", "none"):
        return []
    if finding.claim is None:
        miss = f"The true {presenter.quantity} lies outside the interval."
        return [Item(f"{miss} That happens in {rate} of studies like this one.", "A miss"), *_unseen(presenter)]
    missed = f"Failing to show that {presenter.claim} when it is so."
    if finding.plan.detectable:
        size = presenter.scales.width.rough(finding.plan.detectable)
        is_from_zero = presenter.is_change and not finding.claim.low and not finding.claim.high
        truth = (
            f"the true difference were {size}" if is_from_zero else f"the truth were {size} clear of the claim's value"
        )
        missed += (
            f" If {truth}, a study of {presenter.count(finding.count)} would miss that one time in five. "
            "Smaller gaps are missed more often."
        )
    alarm = f"Concluding that {presenter.claim} when it is not so."
    return [
        Item(f"{alarm} If the method's assumptions hold, the chance is at most {rate}.", "False alarm (type I)"),
        Item(missed, "Miss (type II)"),
        *_unseen(presenter),
    ]


def _unseen(presenter: FindingPresenter) -> list[Item]:
    share = presenter.finding.unseen
    if share is None:
        return []
    how_often = f"1 in {numbers.plain(1 / share, 2)}" if share < 0.5 else f"{share:.0%} of"
    text = (
        f"Something that happens in up to {how_often} {several(presenter.sampled)} could be missing from this sample. "
        "If it is large, it would move the mean."
    )
    return [Item(text, "A rare event")]


def study_sentences(analysis: Analysis) -> list[str]:
    """What applies to every finding."""
    sentences, count = [], analysis.family_size
    if analysis.sequential:
        sentences.append(
            "Looking early was allowed: checking the data as it grew and stopping at will add no error, provided that "
            "the measurements are independent and hide no rare extreme values."
        )
        sentences += _tuning(analysis)
    for measure, how in {finding.measure: finding.combine for finding in analysis.findings if finding.combine}.items():
        sentences.append(f"Each value of {measure} is the {how} of the rows with one {', '.join(analysis.cluster_by)}.")
    if any(finding.measure == INSTRUCTIONS for finding in analysis.findings):
        sentences.append("Counts of instructions see no waiting, so a new sleep, lock or cache miss does not show.")
    if analysis.stakes:
        loss, gain = (numbers.plain(analysis.stakes[key], 12) for key in ("loss", "gain"))
        sentences.append(
            f"A wrong conclusion costs {loss} and a right one gains {gain}, "
            f"which breaks even at {numbers.level(analysis.confidence)} confidence."
        )
    sentences += by_the_book(analysis)
    if count > 1 and not all(has_values_alone(one) or is_gap(one) for one in analysis.findings):
        sentences.append(_multiplicity(analysis, count))
    return sentences


def by_the_book(analysis: Analysis) -> list[str]:
    if analysis.method != "textbook":
        return []
    keys = analysis.beyond_the_book
    exception = f", except as the spec's {joined(keys)} {'asks' if len(keys) == 1 else 'ask'}" if keys else ""
    return [f"These are the textbook's numbers: nothing was adjusted or widened{exception}."]


def broken_assumptions(analysis: Analysis) -> list[str]:
    """To end a conclusion, since its reader may never reach the caveats."""
    caveats = (caveat for finding in analysis.findings for caveat in finding.caveats)
    seen = list(dict.fromkeys(caveat.seen for caveat in caveats if isinstance(caveat, BrokenAssumption)))
    return [f"The textbook's method may mislead here: {joined(seen)}."] if seen else []


def _tuning(analysis: Analysis) -> list[str]:
    planned = next((finding.plan.tuned_to for finding in analysis.findings if finding.plan.tuned_to), None)
    if planned is None:
        return []
    return [f"The intervals are tuned to the planned n of {planned:,}, so looking costs least near that size."]


def _multiplicity(analysis: Analysis, count: int) -> str:
    level, rate = numbers.level(analysis.confidence), numbers.level(1 - analysis.confidence)
    if analysis.multiplicity == "bonferroni":
        return f"The intervals are widened so that all {count:,} hold together with {level} confidence (Bonferroni)."
    if analysis.multiplicity == "fdr":
        return (
            f"The intervals are widened so that on average at most {rate} of the findings that are settled are false "
            "(Benjamini-Hochberg)."
        )
    if analysis.method == "textbook":
        return f"Among {count:,} intervals at {level}, some may be wrong by chance."
    return (
        f"Each interval is at {level} with no allowance for the others, so among {count:,} some may be wrong by chance."
    )


def rows_sentence(analysis: Analysis) -> list[str]:
    rows = analysis.rows
    if not rows.get("read"):
        return []
    reasons = {"filtered": "were not selected by the spec", "warmup": "were dropped as warm-up"}
    aside = [f"{rows[key]:,} {reason}" for key, reason in reasons.items() if rows[key]]
    return [f"{plural(rows['read'], 'row')} read{'; ' if aside else ''}{' and '.join(aside)}."]
