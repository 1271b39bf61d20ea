"""What a bisection found, in words."""

from howsure.report import numbers
from howsure.report.names import short
from howsure.report.presenter import FindingPresenter
from howsure.report.wording.history import commit_name, commit_range
from howsure.report.wording.verbs import PLAIN, change_words, in_the_past
from howsure.report.wording.words import group_label, is_setting, listed, plural, sentence
from howsure.results import Finding
from howsure.results.bisection import Bisection

#: A share in this range is called all of the change. Both sizes are estimates, so it is seldom exactly 1.
ABOUT_ALL = (0.8, 1.25)
LONGEST_SUBJECT = 100
#: In a wider range, a guess at one commit would most likely be wrong.
FEW_COMMITS = 3


def conclusion(bisection: Bisection, change: FindingPresenter | None, whole: FindingPresenter) -> list[str]:
    if change is None:
        return _nothing_found(bisection, whole)
    at = commit_name(change.finding.at)
    described = f"{at} ({short(bisection.subject, LONGEST_SUBJECT)})" if bisection.subject else at
    place = f"in one of the {bisection.in_range:,} commits from {commit_range(change.finding)}"
    if bisection.found == "gradual":
        return [
            sentence(f"{_moved(change)} over several of the commits from {commit_range(change.finding)}"),
            f"With {change.confidence} confidence the whole change is {_span(change)}.",
            "To look for a single step, bisect between two of the commits that were measured.",
        ]
    if bisection.found == "unfinished":
        return [
            sentence(f"{_moved(change)} {place}"),
            *([f"The best guess is {described}, which is not confirmed."] if bisection.in_range <= FEW_COMMITS else []),
            *([] if change.finding.effect == whole.finding.effect else [_share(bisection, whole)]),
            "More runs would narrow it down: allow a larger --budget.",
        ]
    older, newer = (system.name for system in change.finding.systems)
    if bisection.found == "broken":
        return [
            sentence(f"{_moved(change)} {place}"),
            f"Only the last of them, {described}, can be measured, so they cannot be told apart.",
            f"Against {older} it is {_span(change)}, with {change.confidence} confidence.",
            _share(bisection, whole),
        ]
    sentences = [
        sentence(f"{_moved(change)} at {described}"),
        f"Against its parent the change is {_span(change)}, with {change.confidence} confidence.",
        _share(bisection, whole) if bisection.commits > 1 else "",
    ]
    if bisection.is_merge:
        sentences.append(f"It is a merge: to search the branch that it brought in, bisect {older} and {newer}^2.")
    return list(filter(None, sentences))


def _subject(finding: Finding) -> tuple[str, str]:
    """What changed, and what must follow its verb to tell the measure."""
    words = change_words(finding.measure, finding.statistic, finding.unit, finding.better)
    name = group_label(finding.group) or "the command"
    if is_setting(finding.group):
        name = f"the command at {name}"
    if words.verbs is PLAIN:
        return f"{words.measured} of {name}", ""
    return name, words.respect


def _moved(presenter: FindingPresenter) -> str:
    """As in: parse became 17% slower."""
    finding = presenter.finding
    words = change_words(finding.measure, finding.statistic, finding.unit, finding.better)
    subject, respect = _subject(finding)
    return f"{subject} {in_the_past(words.changed(*presenter.leading))}{respect}"


def _span(presenter: FindingPresenter) -> str:
    interval, scale = presenter.tabled
    return scale.span(interval.low, interval.high, signed=True)


def _share(bisection: Bisection, whole: FindingPresenter) -> str:
    interval, scale = whole.tabled
    total = f"the {scale(interval.value, True)} between the two ends"
    if bisection.share is None or bisection.share <= 0:
        return "Other commits have undone it."
    if bisection.share > ABOUT_ALL[1]:
        return f"That is more than {total}, so other commits may have undone a part."
    if bisection.share < ABOUT_ALL[0]:
        return (
            f"That explains about {round(100 * bisection.share, -1):.0f}% of {total}; other commits may hold the rest."
        )
    return f"That explains about all of {total}."


def _nothing_found(bisection: Bisection, whole: FindingPresenter) -> list[str]:
    ends = f"from {commit_name(bisection.good)} to {commit_name(bisection.bad)}"
    interval, (subject, respect) = whole.leading[0], _subject(whole.finding)
    if interval.low is None and interval.high is None:
        return [f"There were too few runs to tell whether anything changed {ends}.", "Allow a larger --budget."]
    if bisection.series > 1:
        subject = f"{subject}, which came nearest to being worse,"
    measured = f"With {numbers.level(whole.analysis.confidence)} confidence the change{respect} in {subject}"
    if bisection.found == "too_noisy":
        return [
            f"No sure change {ends} has shown yet, so no commit was looked for.",
            f"{measured} is {_span(whole)}.",
            "A larger --budget could tell.",
        ]
    return [f"There is no change to find {ends}.", f"{measured} is {_span(whole)}."]


def remarks(bisection: Bisection) -> list[str]:
    """What the reader should know of how the search went."""
    sentences = []
    if bisection.replaced:
        sentences.append(
            f"{bisection.replaced} is not among the first parents of {commit_name(bisection.bad)}, so the search "
            f"started from {commit_name(bisection.good)}, the newest of them that it contains."
        )
    if bisection.series > 1 and bisection.found not in ("no_change", "too_noisy"):
        name = group_label(bisection.whole.group) or bisection.whole.measure
        sentences.append(f"Of {bisection.series:,} results in the suite, {name} was followed, as the surest change.")
        if bisection.also_worse:
            sentences.append(f"Also changed, and not for the better: {listed(bisection.also_worse, 5, '; ')}.")
        sentences.append("--where and --measure choose another.")
    if bisection.merges:
        sentences.append("Only first parents were followed, so a merge stands for all that it brought in.")
    return sentences


def method_sentence(bisection: Bisection) -> str:
    return (
        f"Took {plural(bisection.blocks, 'block')} and {len(bisection.tried):,} checkouts, "
        f"for {plural(bisection.commits, 'commit')}."
    )


def progress_line(doing: str, commit: str, blocks: int, left: int) -> str:
    activity = {
        "building": f"setting up {commit}",
        "ends": "comparing the two ends",
        "searching": f"measuring {commit}",
        "confirming": f"comparing {commit} with its parent",
    }[doing]
    return f"{plural(blocks, 'block')}, {plural(left, 'commit')} left: {activity}"
