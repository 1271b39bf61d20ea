"""Sentences about how much more to measure."""

from howsure import statistics
from howsure.caveats import CovariateDiffers, NoVariation, OneProcess, SampleRatio, Ties, TooFew
from howsure.report import numbers
from howsure.report.presenter import FindingPresenter
from howsure.report.wording.caveats import FindingWording
from howsure.report.wording.words import plural, several
from howsure.results.findings import WEEK


def more_in_all(presenter: FindingPresenter, total: int) -> str:
    """The subject of a sentence, as in: 89 more runs, 99 in all,"""
    have = presenter.finding.count
    if not have:
        return presenter.count(total)
    if len({system.n for system in presenter.finding.systems}) > 1:
        return f"{presenter.count(total)} in all"
    return f"{presenter.count(total - have, 'more')}, {total:,} in all,"


def target(presenter: FindingPresenter) -> str:
    plan = presenter.finding.plan
    if plan.target_share is None:
        return f"±{presenter.scales.width.stated(plan.target or 0)}"
    share = f"±{numbers.plain(100 * plan.target_share, 12)}%"
    return f"{share} relative" if statistics.named(presenter.finding.statistic).is_share else share


def to_settle(presenter: FindingPresenter) -> str:
    finding = presenter.finding
    if instead := instead_of_a_plan(presenter):
        return instead
    too_few, total = finding.caveat(TooFew), finding.plan.n_decide
    if total is not None and total <= 1000 * max(finding.count, 1000):
        days = f", in about {plural(finding.plan.more_days, 'more day')}" if finding.plan.more_days else ""
        return f"If the estimate holds, {more_in_all(presenter, total)} would settle it{days}."
    if too_few and too_few.needed:
        return f"An interval needs at least {presenter.count(too_few.needed)}."
    if finding.judged is None or any(map(finding.caveat, (TooFew, NoVariation, Ties))):
        return ""
    if beyond_one := beyond_one_process(presenter, "settle it"):
        return beyond_one
    if statistics.named(finding.statistic).is_share and {system.value for system in finding.systems} in ({0}, {1}):
        return "Every outcome so far is the same, so there is no telling how many more would settle it."
    if finding.claim and finding.claim.excludes_point:
        return (
            f"No practical number of {several(presenter.sampled)} would show so small a difference; "
            "to show that it is small, use a within hypothesis."
        )
    return (
        f"The estimate is so near the limit that no practical number of {several(presenter.sampled)} would settle it."
    )


def beyond_one_process(presenter: FindingPresenter, goal: str) -> str:
    caveat = presenter.finding.caveat(OneProcess)
    if caveat is None or not caveat.between_runs:
        return ""
    return caveat.what_it_takes(FindingWording(presenter), goal)


def instead_of_a_plan(presenter: FindingPresenter) -> str:
    """Where a fault withholds support, what to do about that. Otherwise nothing."""
    fault = presenter.finding.fault
    return fault.instead_of_a_plan(FindingWording(presenter)) if fault and fault.withholds_support else ""


def plan_sentences(presenter: FindingPresenter) -> list[str]:
    """The most useful first."""
    is_guess = presenter.analysis.basis == "assumptions"
    sentences = [*_accuracy(presenter), *_power(presenter), *_nesting(presenter)]
    plan = presenter.finding.plan
    if is_guess and plan.n_decide and not plan.n_power:
        sentences.append(
            f"If the guesses are right, {presenter.count(plan.n_decide)} give an even chance of settling whether "
            f"{presenter.claim}. "
            "For better odds, add power to the spec."
        )
    sentences += _duration(presenter)
    if presenter.finding.verdict == "inconclusive" or is_guess:
        sentences += _weeks(presenter)
    if is_guess and plan.n_non_overlap:
        sentences.append(
            f"The two systems' own intervals would stop overlapping at {presenter.count(plan.n_non_overlap)}."
        )
    return sentences


def next_steps(presenter: FindingPresenter) -> list[str]:
    """The plan, for a reader who asked for nothing else."""
    sentences = plan_sentences(presenter)
    if instead := instead_of_a_plan(presenter):
        return [instead, *sentences]
    if presenter.finding.verdict == "inconclusive" and presenter.finding.count:
        sentences.append(f"The data cannot yet tell whether {presenter.claim}. {to_settle(presenter)}")
    return (
        sentences
        or _weeks(presenter)
        or ["There is nothing to plan for. Add accuracy (how wide the interval may be) or power to the spec."]
    )


def _accuracy(presenter: FindingPresenter) -> list[str]:
    finding, plan = presenter.finding, presenter.finding.plan
    if plan.met is None:
        return []
    goal, at = target(presenter), f"at {numbers.level(finding.effect.confidence)} confidence"
    if plan.met:
        now = f": the interval is {achieved(presenter)} {at}" if plan.half_width else ""
        return [f"The accuracy target of {goal} is met{now}."]
    if plan.target is None:
        whole = "baseline" if presenter.is_change else "value"
        return [f"The accuracy target cannot be judged: there is no {whole} to take a percentage of."]
    if plan.n is not None:
        return _to_reach(presenter, plan.n, f"{goal} {at}")
    if finding.effect.method == "none":
        return [
            f"The accuracy target of {goal} is not met, and these values show no spread to plan from. "
            "Take a pilot of about ten."
        ]
    hopeless = f"No practical number of {several(presenter.sampled)} gives {goal} {at}."
    return [beyond_one_process(presenter, f"give {goal}") or hopeless]


def _to_reach(presenter: FindingPresenter, total: int, goal: str) -> list[str]:
    have, assured, now = presenter.finding.count, presenter.finding.plan.n_assured, achieved(presenter)
    reach = f"{more_in_all(presenter, total)} {'gives' if total - have == 1 else 'give'} {goal}."
    so_far = f" ({now} so far)" if now else ""
    sentences = [f"The accuracy target is not met{so_far}: {reach}" if have else reach]
    if assured and assured > total:
        why = "The spread is only estimated" if have else "A sample's spread varies"
        sentences.append(f"{why}, so to meet the target nine times in ten, take {presenter.count(assured)} in all.")
    return sentences


def achieved(presenter: FindingPresenter) -> str:
    plan = presenter.finding.plan
    if plan.half_width is None or plan.target is None:
        return ""
    scale, suffix = presenter.scales.width.factor, presenter.scales.width.suffix
    if plan.target_share is not None:
        scale, suffix = 100 * plan.target_share / plan.target, "%"
    width = plan.half_width * scale
    return f"±{numbers.rounded(width, numbers.places_for(width), [plan.target * scale])}{suffix}"


def _power(presenter: FindingPresenter) -> list[str]:
    plan = presenter.finding.plan
    if plan.power_effect is None or plan.power_target is None:
        return []
    size = presenter.scales.effect.rough(plan.power_effect, 4)
    truth = (
        f"If the true {presenter.quantity} is {size}"
        if not presenter.is_change
        else f"If the true difference is {'+' if plan.power_effect > 0 else ''}{size}"
    )
    chance = f"support the claim {numbers.level(plan.power_target)} of the time"
    if plan.n_power is None:
        return [f"{truth}, no practical number of {several(presenter.sampled)} would {chance}."]
    have = presenter.finding.count
    progress = " (there are enough)" if have >= plan.n_power else f" ({plan.n_power - have:,} more than now)"
    if have < plan.n_power and len(set((plan.shares or {}).values())) > 1:
        progress = f" ({have / plan.n_power:.0%} of that so far)"
    return [f"{truth}, {presenter.count(plan.n_power)}{progress if have else ''} {chance}."]


def _duration(presenter: FindingPresenter) -> list[str]:
    finding, plan = presenter.finding, presenter.finding.plan
    # Where the only count is the one that settles the claim, `to_settle` gives the days that are left.
    if not plan.days or not plan.n_by_system or (finding.count and not (plan.n or plan.n_power)):
        return []
    total = plural(sum(plan.n_by_system.values()), presenter.sampled)
    text = f"At this traffic the experiment takes {plural(plan.days, 'day')} from its start, for {total} in all."
    if plan.days < WEEK:
        text += " Run it for a whole week even so, since weekdays and weekends differ."
    return [text]


def _weeks(presenter: FindingPresenter) -> list[str]:
    finding, plan = presenter.finding, presenter.finding.plan
    if finding.claim is None or any(map(finding.caveat, (SampleRatio, CovariateDiffers))):
        return []
    sizes = [
        f"{presenter.scales.width.rough(size)} in {period}"
        for period, size in (("one week", plan.detectable_in_week), ("two weeks", plan.detectable_in_two_weeks))
        if size
    ]
    if not sizes:
        return []
    if finding.claim.low or finding.claim.high:
        return [f"To support the claim four times in five, the truth must clear its limit by {', or '.join(sizes)}."]
    return [f"The smallest true difference that would show four times in five is {', or '.join(sizes)}."]


def _nesting(presenter: FindingPresenter) -> list[str]:
    variance, plan = presenter.finding.variance, presenter.finding.plan
    if variance is None:
        return []
    clusters = several(presenter.sampled)
    text = f"{variance.between:.0%} of the variance lies between {clusters} and {variance.within:.0%} within them."
    if plan.met is False and plan.n and statistics.named(presenter.finding.statistic).is_a_mean:
        now = f"{numbers.plain(variance.rows_per_cluster, 3)} now"
        if plan.rows_per_cluster is None:
            text += f" More rows in each {presenter.sampled} ({now}) cannot reach the target; add {clusters}."
        else:
            is_close = plan.rows_per_cluster * presenter.finding.count <= 1.5 * plan.n * variance.rows_per_cluster
            advice = (
                f"do that if a new {presenter.sampled} is costly to start"
                if is_close
                else f"more {clusters} get there with less measuring"
            )
            text += (
                f" The same {clusters} with {plan.rows_per_cluster:,} rows each ({now}) would also meet the target; "
                f"{advice}."
            )
    return [text]
