"""Sentences about how a finding was computed, and how it could be wrong."""

from howsure.caveats import Dependent, LostRows
from howsure.report import numbers
from howsure.report.wording.voice import Voice, plural
from howsure.results import Analysis

#: By the last words of a method's name.
_FORMULAS = {
    "Student t": "mean ± t × se, where se = sd / √n",
    "paired t": "mean difference ± t × se, where se = sd / √n over the pairs' differences",
    "paired z": "mean difference ± z × se, where se = sd / √n over the pairs' differences",
    "Welch t": "difference ± t × se, where se = √(sd₁²/n₁ + sd₂²/n₂), with Satterthwaite's degrees of freedom",
    "two-sample t": "difference ± t × se, where se = √(sd₁²/n₁ + sd₂²/n₂)",
    "two-sample z": "difference ± z × se, where se = √(sd₁²/n₁ + sd₂²/n₂)",
    "z": "mean ± z × se, where se = sd / √n",
    "Clopper-Pearson": "the proportions that an exact binomial test does not reject",
    "score": "the values that a score test does not reject",
    "mixture": "the proportions that a beta-binomial Bayes factor has not ruled out",
    "approximation": "estimate ± z × se",
    "order statistics": "two of the sorted values, chosen by the binomial distribution",
    "MOVER": "each system's exact interval, combined by the method of variance estimates recovery",
    "signed-rank": "the shifts that Wilcoxon's signed-rank test does not reject",
    "rank-sum": "the shifts that Wilcoxon's rank-sum test does not reject",
    "bootstrap": "the spread of the estimate over seeded resamples of the independent units",
    "exact": "the values do not vary and are declared exact, so there is no uncertainty",
}
_OVERLAPS = {
    "apart": "The two systems' own intervals do not overlap.",
    "mean_inside": "One system's estimate lies inside the other's interval.",
    "partial": "The two systems' own intervals overlap, but neither holds the other's estimate.",
}


def method_sentences(voice: Voice) -> list[str]:
    finding, effect = voice.finding, voice.finding.effect
    if effect.method == "none":
        return ["No interval could be computed."]
    formula = next(text for ending, text in _FORMULAS.items() if effect.method.endswith(ending))
    df = f" ({numbers.plain(effect.df, 3)} degrees of freedom)" if effect.df else ""
    sentences = [f"{effect.method[0].upper()}{effect.method[1:]}{df}: {formula}."]
    if effect.method.startswith("anytime") and "±" in formula:
        sentences.append("The multiplier is that of a confidence sequence, and larger than the usual one.")
    if finding.caveat(Dependent):
        sentences.append("Because the rows are dependent, the effective n takes the place of n.")
    if finding.relative and finding.statistic == "mean" and "±" in formula:
        sentences.append("The relative change has Fieller's interval.")
    if effect.sides == 1:
        sentences.append(f"Each bound is one-sided, at {numbers.level(effect.confidence)}.")
    if voice.analysis.cluster_by:
        sentences.append(
            f"Rows with the same {', '.join(voice.analysis.cluster_by)} form a cluster, and n counts clusters."
        )
    if finding.overlap:
        sentences.append(
            f"Visual test: {_OVERLAPS[finding.overlap]} The verdict uses the interval of the difference, "
            "which is sharper."
        )
    return sentences + evidence(voice)


def evidence(voice: Voice) -> list[str]:
    finding, alpha = voice.finding, 1 - voice.analysis.confidence
    if finding.p_value is None or finding.effect.method == "exact":
        return []
    if finding.caveat(LostRows) and finding.verdict != "refuted":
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


def error_sentences(voice: Voice) -> list[tuple[str, str]]:
    """What a wrong conclusion either way would mean here."""
    finding, rate = voice.finding, numbers.level(1 - voice.analysis.confidence)
    if finding.effect.method in ("exact", "none"):
        return []
    if finding.claim is None:
        return [
            (
                "A miss",
                f"The true {voice.quantity} lies outside the interval. "
                f"That happens in {rate} of studies like this one.",
            )
        ]
    missed = f"Failing to show that {voice.claim} when it is so."
    if finding.plan.detectable:
        size = voice.numbers.width.rough(finding.plan.detectable)
        is_from_zero = not voice.is_single and not finding.claim.low and not finding.claim.high
        truth = f"a true difference of {size}" if is_from_zero else f"a truth {size} clear of the limit"
        missed += (
            f" With {voice.count(finding.count)}, {truth} is missed one time in five, and a smaller one more often."
        )
    return [
        (
            "False alarm (type I)",
            f"Concluding that {voice.claim} when it is not so. If the method's assumptions hold, "
            f"the chance is at most {rate}.",
        ),
        ("Miss (type II)", missed),
    ]


def study_sentences(analysis: Analysis) -> list[str]:
    """What applies to every finding."""
    sentences, count = [], len(analysis.findings)
    if analysis.sequential:
        sentences.append(
            "Looking early was allowed: checking the data as it grew and stopping at will add no error, provided that "
            "the measurements are independent and hide no rare extreme values."
        )
    if analysis.stakes:
        loss, gain = (numbers.plain(analysis.stakes[key], 12) for key in ("loss", "gain"))
        sentences.append(
            f"A wrong conclusion costs {loss} and a right one gains {gain}, "
            f"which breaks even at {numbers.level(analysis.confidence)} confidence."
        )
    if count > 1:
        each, rate = numbers.level(analysis.findings[0].effect.confidence), numbers.level(1 - analysis.confidence)
        sentences.append(
            {
                "bonferroni": (
                    f"Each interval is at {each}, so that the chance of any false finding among {count:,} is at most "
                    f"{rate} (Bonferroni)."
                ),
                "fdr": (
                    f"Each interval is at {each}, so that on average at most {rate} of the findings that are settled "
                    "are false (Benjamini-Hochberg)."
                ),
                "none": (
                    f"Each interval is at {each} with no allowance for the others, "
                    f"so among {count:,} some may be wrong by chance."
                ),
            }[analysis.multiplicity]
        )
    return sentences


def rows_sentence(analysis: Analysis) -> list[str]:
    rows = analysis.rows
    if not rows.get("read"):
        return []
    reasons = {"filtered": "were not selected by the spec", "warmup": "were dropped as warm-up"}
    aside = [f"{rows[key]:,} {reason}" for key, reason in reasons.items() if rows[key]]
    return [f"{plural(rows['read'], 'row')} read{'; ' if aside else ''}{' and '.join(aside)}."]
