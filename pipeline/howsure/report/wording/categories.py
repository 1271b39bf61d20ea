"""Sentences about labels' shares. A test that finds no difference never says that there is none."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from howsure.caveats import LostLabels, Untestable
from howsure.report import numbers
from howsure.report.numbers import Scale, Scales
from howsure.report.presenter import FindingPresenter
from howsure.report.wording.conclusions import why_withheld
from howsure.report.wording.methods import by_the_book
from howsure.report.wording.words import group_label, listed, plural, singular
from howsure.results import Analysis, Finding
from howsure.results.categories import Category, GoodnessOfFit

_MOST_PLACES = 5


class Share(NamedTuple):
    category: Category
    finding: Finding

    @property
    def excess(self) -> float:
        return (self.finding.effect.value or 0.0) - self.category.expected

    @property
    def oddness(self) -> float:
        variance = self.category.expected * (1 - self.category.expected)
        return self.excess**2 / variance if variance else 0.0

    @property
    def farthest(self) -> float:
        """The end of its interval that is farther from what was expected."""
        ends = (self.finding.effect.low or 0.0, self.finding.effect.high or 0.0)
        return max(ends, key=lambda end: abs(end - self.category.expected))

    @property
    def is_off(self) -> bool:
        """Surely not as expected or, given a margin, surely beyond it."""
        return self.finding.verdict == ("refuted" if has_margin(self.finding) else "supported")

    def percent(self, share: float | None) -> str:
        """An interval's end, which rounding must not move across the claim."""
        return Scales(self.finding, False).effect(share)

    @property
    def seen(self) -> str:
        return self._scale(self.finding.effect.value)

    @property
    def expected(self) -> str:
        return self._scale(self.category.expected)

    @property
    def _scale(self) -> Scale:
        of_interval = min(Scales(self.finding, False).effect.places, _MOST_PLACES)
        places = max(of_interval, numbers.places_for(100 * self.category.expected))
        return Scale(100.0, "%", places, (1.0,))


class Group(NamedTuple):
    model: GoodnessOfFit
    shares: Sequence[Share]

    @property
    def name(self) -> str:
        return group_label(self.model.group)

    @property
    def first(self) -> Finding:
        """It has the caveats and the plan, which are those of all."""
        return self.shares[0].finding

    @property
    def differs(self) -> bool:
        return self.model.verdict == "supported"

    @property
    def oddest_first(self) -> list[Share]:
        """Those surely off, then by their distance in standard errors."""
        return sorted(self.shares, key=lambda one: (not one.is_off, -one.oddness))


def has_margin(finding: Finding) -> bool:
    return finding.claim is not None and not finding.claim.excludes_point


def points(share: float) -> str:
    return f"{numbers.plain(100 * share, 2)} pp"


def _margin(group: Group) -> str:
    """As the spec has it: the same for every label, or in proportion to each one's expected share."""
    reaches = [
        (share.finding.claim.high or 0.0) - share.category.expected for share in group.shares if share.finding.claim
    ]
    if math.isclose(min(reaches), max(reaches)):
        return f"{numbers.plain(100 * reaches[0], 3)} pp"
    return f"a relative {numbers.plain(100 * reaches[0] / group.shares[0].category.expected, 3)}%"


def _named(share: Share) -> str:
    """A bare number would be read as an amount."""
    name = share.category.name
    return f"“{name}”" if name[0].isalpha() else f"{share.finding.measure} {name}"


class Narrator:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._confidence = analysis, numbers.level(analysis.confidence)
        self.unit = singular(analysis.sampled or "observations")

    def of_share(self, share: Share) -> str:
        effect = share.finding.effect
        interval = f"{share.percent(effect.low)} to {share.percent(effect.high)}"
        seen = f"{share.seen} ({interval})"
        text = f"The share of {_named(share)} is {seen}, against {share.expected} expected."
        if reason := self._why_withheld(share.finding):
            text += f" No conclusion can be drawn, because {reason}."
        return text

    def _why_withheld(self, finding: Finding) -> str:
        return why_withheld(FindingPresenter(self._analysis, finding))

    def _rest(self, groups: Sequence[Group], opening: str) -> str:
        """Of the groups that are not shown to differ: a fault if one has any, or else what could have been missed."""
        for group in groups:
            if reason := self._why_withheld(group.first):
                return f"No conclusion can be drawn for {group.name}, because {reason}."
        return self._missed(groups, opening)

    def of_study(self, groups: Sequence[Group]) -> list[str]:
        if has_margin(groups[0].first):
            return self._of_margin(groups)
        if len(groups) == 1:
            return self._of_group(groups[0])
        if self._analysis.verdict == "supported":
            return [f"The shares differ from those expected in all {len(groups)} groups.", self._oddest(groups)]
        differing, others = [one for one in groups if one.differs], [one for one in groups if not one.differs]
        if not differing:
            return [
                f"The shares are not shown to differ from those expected in any of the {len(groups)} groups.",
                self._rest(others, "That does not show that they match"),
            ]
        names = listed([one.name for one in differing], 3)
        result = f"The shares differ from those expected in {len(differing)} of {len(groups)} groups: {names}."
        return [result, self._oddest(differing), self._rest(others, "The rest are not shown to match")]

    def _of_group(self, group: Group) -> list[str]:
        model, subject = group.model, f"The shares of {group.model.measure}"
        counted = plural(model.n, self.unit)
        evidence = f"({counted}, {self._p_value(model)})"
        if lost := group.first.caveat(LostLabels):
            return [f"{subject} cannot be judged, since {lost.lost:,} of {lost.total:,} rows have no label."]
        if group.first.caveat(Untestable):
            return [
                f"{subject} cannot be tested with {counted}: no result would have shown a difference.",
                "Count more.",
            ]
        if group.differs:
            return [f"{subject} differ from those expected {evidence}.", self._oddest([group])]
        sentences = [
            f"{subject} are not shown to differ from those expected {evidence}.",
            self._missed([group], "That does not show that they match"),
        ]
        if (oddest := group.oddest_first[0]).is_off:
            sentences.append(f"Taken alone, {_named(oddest)} stands out, so check it in new data.")
        return sentences

    def _of_margin(self, groups: Sequence[Group]) -> list[str]:
        margin = _margin(groups[0])
        if self._analysis.verdict == "supported":
            return [f"With {self._confidence} confidence, every share is within {margin} of what was expected."]
        if self._analysis.verdict == "refuted":
            group = next(group for group in groups if group.oddest_first[0].is_off)
            return [
                self._oddest([group]),
                f"With {self._confidence} confidence it is off by more than {margin}, so the claim fails.",
            ]
        if any(group.first.caveat(LostLabels) for group in groups):
            return [f"The shares cannot be shown to be within {margin}, since too many rows have no label."]
        opening = f"The shares are not shown to be within {margin} of those expected, nor beyond that"
        return [self._missed(groups, opening), f"More {self._analysis.sampled or 'observations'} would narrow that."]

    def _oddest(self, groups: Sequence[Group]) -> str:
        group = min(groups, key=lambda one: one.model.p_value or 0.0)
        share, where = group.oddest_first[0], f" in {group.name}" if group.name else ""
        seen = f"{share.seen} against {share.expected}"
        if not share.is_off:
            return f"No one label is surely the cause{where}; the furthest off is {_named(share)}, at {seen}."
        how = "too common" if share.excess > 0 else "too rare"
        return f"Most clearly{where}, {_named(share)} is {how}, at {seen} expected."

    def _missed(self, groups: Sequence[Group], opening: str) -> str:
        group = max(groups, key=lambda one: one.model.could_miss)
        share = max(group.shares, key=lambda one: abs(one.farthest - one.category.expected))
        way, where = (
            "high" if share.farthest > share.category.expected else "low",
            f" in {group.name}" if group.name else "",
        )
        return (
            f"{opening}: a share could be off by up to {points(group.model.could_miss)}, with {_named(share)}{where} "
            f"as {way} as {share.percent(share.farthest)} against {share.expected} expected."
        )

    def _p_value(self, model: GoodnessOfFit) -> str:
        assert model.p_value is not None
        return numbers.p_value(model.p_value, 1 - self._analysis.confidence)

    def of_test(self, model: GoodnessOfFit) -> str:
        statistic = f"χ² = {numbers.plain(model.statistic)} on {model.df:,} df"
        return f"{model.method}: {statistic}, {self._p_value(model)}."

    def of_method(self, groups: Sequence[Group]) -> list[str]:
        model, is_adjusted = groups[0].model, self._analysis.multiplicity != "none"
        sentences = []
        if not model.has_listed_labels:
            labels = listed([category.name for category in model.categories], 30)
            sentences.append(
                f"Equal shares were expected of the {len(model.categories):,} labels in the data: {labels}. "
                "If another could have come up, list them all under expected."
            )
        sentences += by_the_book(self._analysis)
        if not is_adjusted and self._analysis.method == "textbook":
            return [*sentences, "Each share has its exact binomial interval."]
        if not is_adjusted:
            return [*sentences, "The exact binomial intervals are not adjusted for one another."]
        each = "on each side " if has_margin(groups[0].first) else ""
        sentences.append(f"The exact binomial intervals hold all at once, {each}with {self._confidence} confidence.")
        if len(groups) > 1:
            alpha = numbers.plain((1 - self._analysis.confidence) / len(groups), 2)
            sentences.append(f"A group differs if its p-value is below {alpha}.")
        return sentences

    def of_plan(self, group: Group) -> list[str]:
        plan = group.first.plan
        if plan.target is None:
            return []
        goal = f"every share{f' in {group.name}' if group.name else ''} to within ±{points(plan.target)}"
        if plan.n is None:
            return [f"No study could be large enough to know {goal}."]
        today = f"the {group.model.n:,} counted are enough" if plan.met else f"that is {plan.more:,} more"
        return [f"Knowing {goal} takes about {plural(plan.n, self.unit)}; {today}."]
