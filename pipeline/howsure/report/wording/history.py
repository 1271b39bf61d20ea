"""What a history shows, in words."""

import math
import re
from collections.abc import Sequence

from howsure.caveats import DOUBTS, Gradual, Undone
from howsure.report import numbers
from howsure.report.names import shared_prefix, short
from howsure.report.numbers import Scale
from howsure.report.presenter import FindingPresenter
from howsure.report.wording.conclusions import of_limit
from howsure.report.wording.verbs import PLAIN, change_words, in_the_past
from howsure.report.wording.words import group_label, is_setting, joined, listed, plural, sentence
from howsure.results import Analysis, Finding, Relative
from howsure.results.history import History, Timeline, Way
from howsure.spec.dimensions import split_header

#: How a series came to break the claim where no one change did.
_WAYS: dict[Way, str] = {
    "steps": "Several changes from commit {since} on add up to {size} in {name}.",
    "creep": "{name} has crept by {size} from commit {since} on.",
    "climb": "{name} has moved by {size} at commit {since} or later.",
    "repeats": "{name} moved by {size} at the newest commit, {since}, in every run of it.",
}
#: With less than this share of a change left today, it has been partly undone.
_MOST_OF_IT = 0.8


def commit_name(name: str | float | None) -> str:
    """A full hash is cut short, as git does."""
    return re.sub(r"^([0-9a-f]{7})[0-9a-f]{33,57}$", r"\1", str(name or ""))


def commit_range(change: Finding, longest: int | None = None) -> str:
    earliest, latest = commit_name(change.earliest), commit_name(change.latest)
    if longest:
        earliest, latest = short(earliest, longest), short(latest, longest)
    return earliest if change.earliest == change.latest else f"{earliest} to {latest}"


def value_scale(series: Timeline) -> Scale:
    size = abs(series.value or 0.0)
    factor, suffix = numbers.readable_unit(series.unit, size)
    return Scale(factor, suffix, numbers.places_for(size * factor, 3))


def missed(series: Timeline) -> str:
    """How large a step could have been missed, or nothing."""
    if series.detectable_relative is not None:
        return f"{numbers.plain(100 * series.detectable_relative, 2)}%"
    return "" if series.detectable is None else value_scale(series).rough(series.detectable)


def method_sentences(analysis: Analysis, history: History) -> list[str]:
    scope = "in each series" if analysis.multiplicity == "none" or len(history.series) == 1 else "over all the series"
    shared = (
        "The series suite is what the benchmarks share. Its passing swings are taken out of those that it steadies."
    )
    return [
        *([shared] if any(series.is_suite for series in history.series) else []),
        f"A change is a new level that lasts {history.fewest_at_level} commits, or one if the measure is exact.",
        f"The chance of any false alarm is held to about {numbers.level(1 - analysis.confidence)} {scope}.",
    ]


def _why_harmless(change: Finding) -> str:
    if change.caveat(Undone):
        return "undone"
    return "within the limit" if change.claim else "not judged"


def _lasts_past_limit(change: Finding, series: Timeline) -> bool:
    claim, (before, after) = series.claim, (system.value or 0.0 for system in change.systems)
    if change.claim or not claim or (claim.relative and before <= 0):
        return False
    moves = [(level - before) / (before if claim.relative else 1) for level in (after, series.value or 0.0)]
    return (claim.high is not None and min(moves) > claim.high) or (claim.low is not None and max(moves) < claim.low)


def _names(names: Sequence[str]) -> str:
    if any("," in name for name in names):
        return listed(names, 3, "; ")
    return joined(names) if len(names) <= 3 else listed(names, 3)


class Narrator:
    def __init__(self, analysis: Analysis, history: History) -> None:
        self.analysis, self.history = analysis, history
        self._by_measure = len({series.measure for series in history.series}) > 1
        #: What every name starts with, and is shown without.
        self.prefix = shared_prefix([group_label(series.group) for series in history.series if not series.is_suite])
        self._series = {(series.measure, *series.group.items()): series for series in history.series}
        self._confidence = numbers.level(analysis.confidence)
        self._recent = f"the last {plural(min(history.recent, history.commits), 'commit')}"

    def name(self, series: Timeline | Finding) -> str:
        group, measure = group_label(series.group).removeprefix(self.prefix), split_header(series.measure)[0]
        return f"{group}, {measure}" if group and self._by_measure else group or measure

    def of_change(self, presenter: FindingPresenter) -> list[str]:
        change = presenter.finding
        sentences = [sentence(self._moved(presenter)), self._how_sure(presenter)]
        if undone := change.caveat(Undone):
            sentences.append("It has been undone." if undone.is_sure else "The newest commit may have undone it.")
        elif change.earliest != change.latest:
            sentences.append(f"It could have come at any commit from {commit_range(change)}.")
        return sentences

    def of_history(self, changes: Sequence[FindingPresenter]) -> list[str]:
        if self.analysis.verdict == "refuted":
            return self._refutation(changes)
        older = self._still_worse(changes) if self.analysis.verdict else []
        if self.analysis.verdict == "supported":
            holds = f"No change in {self._recent} breaks the claim, with {self._confidence} confidence."
            return [*older, holds] if older else [holds, *self._besides(changes)]
        if self.analysis.verdict == "inconclusive":
            if self._gravest_doubt() not in ("newest_differs", "too_noisy"):
                # What stops the gate comes first.
                older = []
            return [*older, f"No change in {self._recent} surely breaks the claim.", *self._doubts()][:3]
        if len(changes) == 1:
            return [*self.of_change(changes[0]), *self._doubts()][:3]
        return [*self._found(changes), *self._doubts()][:3]

    def bisect_advice(self, changes: Sequence[Finding]) -> list[str]:
        """For the gravest of these whose commit is uncertain. Only hashes are safe to paste, and sure to be git's."""
        names = self.history.names
        uncertain = [change for change in changes if change.earliest != change.latest and not change.caveat(Undone)]
        if not uncertain:
            return []
        change = max(uncertain, key=lambda one: (one.verdict == "refuted", bool(one.claim), abs(one.change or 0.0)))
        ends = names[names.index(str(change.earliest)) - 1], str(change.latest)
        if not all(re.fullmatch(r"(?!\d+$)[0-9a-f]{7,64}", end) for end in ends):
            return []
        command = f"howsure bisect {' '.join(map(commit_name, ends))} COMMAND"
        return [f"To find which commit near {commit_name(change.at)} changed {self.name(change)}, run: {command}"]

    def lasting(self, changes: Sequence[FindingPresenter]) -> list[FindingPresenter]:
        """The older changes that broke the limit, and from which their series have not come back. Largest first."""
        lasting = [change for change in changes if _lasts_past_limit(change.finding, self._series_of(change.finding))]
        return sorted(lasting, key=lambda change: -abs(change.finding.change or 0.0))

    def _series_of(self, change: Finding) -> Timeline:
        return self._series[change.measure, *change.group.items()]

    def _still_worse(self, changes: Sequence[FindingPresenter]) -> list[str]:
        lasting = self.lasting(changes)
        if not lasting:
            return []
        text = self.still_so(lasting[0])
        names = list(dict.fromkeys(self.name(change.finding) for change in lasting))
        if others := names[1:]:
            text += f"; {_names(others)} {'is' if len(others) == 1 else 'are'} also still past the limit"
        return [sentence(text)]

    def still_so(self, presenter: FindingPresenter) -> str:
        """As in: parse became 17% slower at eb624db, and still is."""
        change = presenter.finding
        left = (self._series_of(change).value or 0.0) - (change.systems[0].value or 0.0)
        if abs(left) < _MOST_OF_IT * abs(change.effect.value or 0.0):
            return f"{self.in_brief(presenter)}, and has only partly recovered"
        verb = "is" if self._predicate(presenter).startswith("is ") else "does"
        return f"{self.in_brief(presenter)}, and still {verb}"

    def in_brief(self, presenter: FindingPresenter) -> str:
        """As in: parse became 17% slower at eb624db."""
        change = presenter.finding
        words = change_words(change.measure, change.statistic, change.unit, change.better)
        subject, predicate = self.name(change), in_the_past(self._predicate(presenter))
        if not change.group or is_setting(change.group):
            subject = f"the {presenter.quantity}" if words.verbs is PLAIN else "the benchmark"
            subject += f" at {group_label(change.group)}" if change.group else ""
            predicate += words.respect if words.verbs is not PLAIN else ""
        when = "in a drift around" if change.caveat(Gradual) else "at"
        commit = commit_name(change.at)
        # A bare number would not read as a commit.
        return f"{subject} {predicate} {when} {f'commit {commit}' if commit.isdigit() else commit}"

    def _predicate(self, presenter: FindingPresenter) -> str:
        change = presenter.finding
        return change_words(change.measure, change.statistic, change.unit, change.better).changed(*presenter.leading)

    def _moved(self, presenter: FindingPresenter) -> str:
        before, after = (presenter.scales.value(system.value) for system in presenter.finding.systems)
        return f"{self.in_brief(presenter)} ({after} against {before})"

    def _how_sure(self, presenter: FindingPresenter) -> str:
        change, (interval, scale) = presenter.finding, presenter.tabled
        endings = {
            "refuted": f", past the limit{of_limit([presenter])}",
            "supported": ", which the claim allows",
            "inconclusive": ", which leaves the claim open",
        }
        ending = endings[change.verdict] if change.verdict else ""
        if interval.low == interval.high:
            return f"The change is exact{ending}."
        if change.verdict == "refuted" and interval.low is not None and interval.high is not None:
            least = min(interval.low, interval.high, key=abs)
            return f"With {self._confidence} confidence the change is at least {scale.size(least)}{ending}."
        span = scale.span(interval.low, interval.high, signed=True)
        sure = self._confidence if change.effect.sides == 2 else f"{self._confidence} one-sided"
        return f"With {sure} confidence the change is {span}{ending}."

    def _refutation(self, changes: Sequence[FindingPresenter]) -> list[str]:
        broken = [series for series in self.history.series if series.verdict == "refuted"]
        breaking = [change for change in changes if change.finding.verdict == "refuted"]
        if breaking:
            lead, sentences = self.name(breaking[0].finding), self.of_change(breaking[0])
        else:
            lead, sentences = self.name(broken[0]), self._added_up(broken[0])
        others = [name for name in map(self.name, broken) if name != lead]
        return [*sentences[:2], f"The claim also fails for {_names(others)}."] if others else sentences

    def _added_up(self, series: Timeline) -> list[str]:
        net, claim = series.net, series.claim
        assert net
        assert claim
        scale = numbers.change_scale(net.value, net.low, net.high) if claim.relative else value_scale(series)
        if claim.relative:
            scale = numbers.for_tables(Relative(net.value, net.low, net.high), scale)
        what = _WAYS[net.way].format(since=commit_name(net.since), size=scale(net.value, True), name=self.name(series))
        sure = "That" if net.way == "repeats" else f"With {self._confidence} confidence that"
        return [what, f"{sure} is at least {scale.size(min(net.low, net.high, key=abs))}, past the limit."]

    def _besides(self, changes: Sequence[FindingPresenter]) -> list[str]:
        """What a claim that holds leaves unsaid."""
        if not changes:
            return self._nothing_found()
        count, newest = plural(len(changes), "change"), commit_name(changes[0].finding.at)
        verb, which = ("is", "at") if len(changes) == 1 else ("are", "the newest at")
        reasons = " or ".join(dict.fromkeys(_why_harmless(change.finding) for change in changes))
        return [f"The history has {count} that {verb} {reasons}, {which} commit {newest}."]

    def _found(self, changes: Sequence[FindingPresenter]) -> list[str]:
        if not changes:
            return self._nothing_found()
        newest = changes[0]
        count = f"The {self.history.commits:,} commits hold {plural(len(changes), 'lasting change')}"
        together = sum(change.finding.at == newest.finding.at for change in changes)
        if together > 1:
            return [sentence(f"{self._moved(newest)}, the largest of {together:,} changes there"), f"{count} in all."]
        return [sentence(self._moved(newest)), f"{count}, of which that is the newest."]

    def _nothing_found(self) -> list[str]:
        searched = [series for series in self.history.series if series.detectable is not None]
        if not searched:
            return ["No change could be looked for."]
        count = len(self.history.series)
        where = plural(self.history.commits, "commit") + (f" of {count:,} series" if count > 1 else "")
        found = f"No lasting change was found in {where}."
        noisiest = max(
            searched, key=lambda one: math.inf if one.detectable_relative is None else one.detectable_relative
        )
        if not any(series.detectable for series in searched):
            return [found, "The values hardly vary, so a lasting step of any size would have shown."]
        which = f" in the noisiest, {self.name(noisiest)}" if count > 1 else ""
        return [found, f"A step under {missed(noisiest)} in {self._recent} could have been missed{which}."]

    def _gravest_doubt(self) -> str | None:
        found = {series.doubt for series in self.history.series}
        return next((doubt for doubt in DOUBTS if doubt in found), None)

    def _doubts(self) -> list[str]:
        if (doubt := self._gravest_doubt()) is None:
            return []
        names = [self.name(series) for series in self.history.series if series.doubt == doubt]
        subject = "the series" if len(self.history.series) == 1 else _names(names)
        opening = "But" if self.analysis.verdict else "Note that"
        return [f"{opening} {subject} {DOUBTS[doubt].summary}.", DOUBTS[doubt].advice(self.history)]
