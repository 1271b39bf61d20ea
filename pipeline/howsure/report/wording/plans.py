"""Sentences about how much more to measure."""

from howsure.caveats import LostRows, NoVariation, Ties, TooFew
from howsure.report import numbers
from howsure.report.wording.voice import Voice, capitalised, several


def _verb(voice: Voice, total: int, verb: str) -> str:
    return verb + "s" * (total - voice.finding.count == 1)


def _total(voice: Voice, total: int) -> str:
    phrase = voice.more(total)
    return phrase + "," * phrase.endswith(f", {total:,} in all")


def target(voice: Voice) -> str:
    plan = voice.finding.plan
    if plan.target_share is not None:
        return f"±{numbers.plain(100 * plan.target_share, 12)}%" + " relative" * (
            voice.finding.statistic == "proportion"
        )
    return f"±{voice.numbers.width.stated(plan.target or 0)}"


def to_settle(voice: Voice, estimate: str = "that estimate") -> str:
    finding = voice.finding
    too_few, total = finding.caveat(TooFew), finding.plan.n_decide
    if total is not None and total <= 1000 * max(finding.count, 1000):
        return f"If {estimate} holds, {_total(voice, total)} would settle it."
    if too_few and too_few.details["needed"]:
        return f"Bounds need at least {voice.count(too_few.details['needed'])}."
    if (
        too_few
        or finding.caveat(NoVariation)
        or finding.caveat(Ties)
        or finding.caveat(LostRows)
        or finding.judged is None
    ):
        return ""
    if finding.statistic == "proportion" and {system.value for system in finding.systems} in ({0}, {1}):
        return "Every outcome so far is the same, so there is no telling how many more would settle it."
    if finding.claim and finding.claim.excludes_point:
        return (
            "No practical number of measurements would show so small a difference; to show that it is small, "
            "use a within hypothesis."
        )
    return "The estimate is so near the limit that no practical number of measurements would settle it."


def plan_sentences(voice: Voice) -> list[str]:
    """The most useful first."""
    is_guess = voice.analysis.basis == "assumptions"
    sentences = [*_accuracy(voice), *_power(voice), *_nesting(voice)]
    plan = voice.finding.plan
    if is_guess and plan.n_decide and not plan.n_power:
        sentences.append(
            f"If the guesses are right, {voice.count(plan.n_decide)} give an even chance of settling whether "
            f"{voice.claim}. "
            "For better odds, add power to the spec."
        )
    if is_guess and plan.n_non_overlap:
        sentences.append(f"The two systems' own intervals would stop overlapping at {voice.count(plan.n_non_overlap)}.")
    return sentences


def _accuracy(voice: Voice) -> list[str]:
    finding, plan = voice.finding, voice.finding.plan
    if plan.met is None:
        return []
    if plan.target is None and not plan.met:
        return [
            f"The accuracy target cannot be judged: there is no {'value' if voice.is_single else 'baseline'} to "
            "take a percentage of."
        ]
    # A relative change has an interval of its own, so say what this percentage is of.
    is_share = plan.target_share is not None and not voice.is_single and finding.statistic != "proportion"
    goal = target(voice) + (
        f" of the baseline{f' (±{voice.numbers.width.rough(plan.target)})' if plan.target else ''}" if is_share else ""
    )
    at = f"at {numbers.level(finding.effect.confidence)} confidence"
    now = achieved(voice)
    if plan.met:
        return [f"The accuracy target of {goal} is met{f': the interval is {now} {at}' if plan.half_width else ''}."]
    if plan.n is None:
        if finding.effect.method == "none":
            return [
                f"The accuracy target of {goal} is not met, and these values show no spread to plan from. "
                "Take a pilot of about ten."
            ]
        return [f"No practical number of measurements gives {goal} {at}."]
    reach = f"{_total(voice, plan.n)} {_verb(voice, plan.n, 'give')} {goal} {at}."
    sentences = [
        f"The accuracy target is not met{f' ({now} so far)' if now else ''}: {reach}"
        if finding.count
        else capitalised(reach)
    ]
    if plan.n_assured and plan.n_assured > plan.n:
        why = "The spread is only estimated" if finding.count else "A sample's spread varies"
        sentences.append(f"{why}, so to meet the target nine times in ten, take {voice.count(plan.n_assured)} in all.")
    return sentences


def achieved(voice: Voice) -> str:
    plan = voice.finding.plan
    if plan.half_width is None or plan.target is None:
        return ""
    scale, suffix = voice.numbers.width.factor, voice.numbers.width.suffix
    if plan.target_share is not None:
        scale, suffix = 100 * plan.target_share / plan.target, "%"
    width = plan.half_width * scale
    return f"±{numbers.rounded(width, numbers.places_for(width), [plan.target * scale])}{suffix}"


def _power(voice: Voice) -> list[str]:
    plan = voice.finding.plan
    if plan.power_effect is None or plan.power_target is None:
        return []
    size = voice.numbers.effect.rough(plan.power_effect, 4)
    truth = (
        f"If the true {voice.quantity} is {size}"
        if voice.is_single
        else f"If the true difference is {'+' * (plan.power_effect > 0)}{size}"
    )
    chance = f"support the claim {numbers.level(plan.power_target)} of the time"
    if plan.n_power is None:
        return [f"{truth}, no practical number of measurements would {chance}."]
    have = voice.finding.count
    progress = (
        ""
        if not have
        else " (there are enough)"
        if have >= plan.n_power
        else f" ({plan.n_power - have:,} more than now)"
    )
    return [f"{truth}, {voice.count(plan.n_power)}{progress} {chance}."]


def _nesting(voice: Voice) -> list[str]:
    variance, plan = voice.finding.variance, voice.finding.plan
    if variance is None:
        return []
    clusters = several(voice.noun)
    text = f"{variance.between:.0%} of the variance lies between {clusters} and {variance.within:.0%} within them."
    if plan.met is False and plan.n and voice.finding.statistic == "mean":
        now = f"{numbers.plain(variance.rows_per_cluster, 3)} now"
        if plan.rows_per_cluster is None:
            text += f" More rows in each {voice.noun} ({now}) cannot reach the target; add {clusters}."
        else:
            is_close = plan.rows_per_cluster * voice.finding.count <= 1.5 * plan.n * variance.rows_per_cluster
            advice = (
                f"do that if a new {voice.noun} is costly to start"
                if is_close
                else f"more {clusters} get there with less measuring"
            )
            text += (
                f" The same {clusters} with {plan.rows_per_cluster:,} rows each ({now}) would also meet the target; "
                f"{advice}."
            )
    return [text]
