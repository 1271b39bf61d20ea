"""What a history shows, in words."""

import math
import re
from collections.abc import Sequence

from howsure.caveats import DOUBTS, Gradual, Undone
from howsure.report import numbers
from howsure.report.names import shared_prefix
from howsure.report.numbers import Scale
from howsure.report.presenter import FindingPresenter
from howsure.report.wording.verbs import PLAIN, change_words
from howsure.report.wording.words import group_label, listed, plural
from howsure.results import Analysis, Finding
from howsure.results.history import History, Timeline, Way
from howsure.spec.dimensions import split_header

#: How a series came to break the claim where no one change did.
_WAYS: dict[Way, str] = {
    "steps": "Several changes from commit {since} on add up to {size} in {name}.",
    "creep": "{name} has crept by {size} from commit {since} on.",
    "climb": "{name} has moved by {size} at commit {since} or later.",
    "repeats": "{name} moved by {size} at the newest commit, {since}, in every run of it.",
}


def commit_name(name: str | float | None) -> str:
    """A full hash is cut short, as git does."""
    return re.sub(r"^([0-9a-f]{7})[0-9a-f]{33,57}$", r"\1", str(name or ""))


def commit_range(change: Finding) -> str:
    earliest, latest = commit_name(change.earliest), commit_name(change.latest)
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


class Narrator:
    def __init__(self, analysis: Analysis, history: History) -> None:
        self.analysis, self.history = analysis, history
        self._by_measure = len({series.measure for series in history.series}) > 1
        #: What every name starts with, and is shown without.
        self.prefix = shared_prefix([group_label(series.group) for series in history.series if not series.is_suite])
        self._confidence = numbers.level(analysis.confidence)
        self._recent = f"the last {plural(min(history.recent, history.commits), 'commit')}"

    def name(self, series: Timeline | Finding) -> str:
        group, measure = group_label(series.group).removeprefix(self.prefix), split_header(series.measure)[0]
        return f"{group}, {measure}" if group and self._by_measure else group or measure

    def of_change(self, presenter: FindingPresenter) -> list[str]:
        change = presenter.finding
        sentences = [f"{self._moved(presenter)}.", self._how_sure(presenter)]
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

    def _still_worse(self, changes: Sequence[FindingPresenter]) -> list[str]:
        """The largest older change that broke the limit, and from which its series has not come back."""
        series = {(one.measure, *one.group.items()): one for one in self.history.series}
        lasting = [
            change
            for change in changes
            if _lasts_past_limit(change.finding, series[change.finding.measure, *change.finding.group.items()])
        ]
        if not lasting:
            return []
        worst = max(lasting, key=lambda change: abs(change.finding.change or 0.0))
        others = "" if len(lasting) == 1 else f" It is the largest of {len(lasting):,} that do."
        return [f"{self._moved(worst)}, and that change still stands.{others}"]

    def _moved(self, presenter: FindingPresenter) -> str:
        change, value = presenter.finding, presenter.scales.value
        (interval, scale), (before, after) = presenter.leading, change.systems
        verbs = change_words(change.measure, change.statistic, change.unit, change.better)
        predicate = verbs.predicate(interval.value or 0, scale.size(interval.value or 0))
        subject = self.name(change)
        if not change.group:
            subject = f"The {presenter.quantity}" if verbs.verbs is PLAIN else "The benchmark"
            predicate += verbs.respect if verbs.verbs is not PLAIN else ""
        when = "after a drift around" if change.caveat(Gradual) else "from"
        onwards = "" if change.caveat(Gradual) else " on"
        values = f"{value(after.value)} against {value(before.value)}"
        return f"{subject} {predicate} {when} commit {commit_name(change.at)}{onwards} ({values})"

    def _how_sure(self, presenter: FindingPresenter) -> str:
        change, (interval, scale) = presenter.finding, presenter.leading
        endings = {
            "refuted": ", past the limit",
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
        return [*sentences[:2], f"The claim also fails for {listed(others, 3, '; ')}."] if others else sentences

    def _added_up(self, series: Timeline) -> list[str]:
        net, claim = series.net, series.claim
        assert net
        assert claim
        scale = numbers.change_scale(net.value, net.low, net.high) if claim.relative else value_scale(series)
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
        if len(changes) == 1:
            return [f"{self._moved(newest)}."]
        together = sum(change.finding.at == newest.finding.at for change in changes)
        if together > 1:
            return [f"{self._moved(newest)}, the largest of {together:,} changes there.", f"{count} in all."]
        return [f"{self._moved(newest)}.", f"{count}, of which that is the newest."]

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
        subject = "the series" if len(self.history.series) == 1 else listed(names, 3, "; ")
        opening = "But" if self.analysis.verdict else "Note that"
        return [f"{opening} {subject} {DOUBTS[doubt].summary}.", DOUBTS[doubt].advice(self.history)]
