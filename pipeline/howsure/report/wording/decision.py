"""A product experiment's decision: what improved, which guardrails held, and what is still open.

A **guardrail** is a measure that may change only up to a limit. A **goal** is one that is claimed to change or, where
none is, one without a claim. A **case** is one candidate in one group, with all its measures.
"""

import math
from collections.abc import Sequence

from howsure import statistics
from howsure.caveats import OneValue
from howsure.report.grouping import grouped
from howsure.report.presenter import HOLDS_ALONE, FindingPresenter
from howsure.report.wording.conclusions import allows_no_change, why_withheld
from howsure.report.wording.words import group_label, joined, listed, plural, system_name
from howsure.spec.keys import TIMED_UNITS

Presenters = Sequence[FindingPresenter]
_MOST_CASES, _MOST_NAMED = 3, 3
#: Nobody runs a test for longer.
_MOST_DAYS = 730


def decision(presenters: Presenters) -> str:
    """Nothing unless it is an experiment with guardrails, whose data can be taken at its word."""
    if not _is_experiment(presenters) or not all(map(_is_sound, presenters)):
        return ""
    members = grouped(presenters, lambda one: (one.finding.id.group, one.finding.id.systems))
    # For one candidate it is enough that each claim holds alone. Picking a winner that way would favour a lucky one.
    alone_is_enough = len(members) == 1 or presenters[0].analysis.verdict == "supported"
    cases = [_Case(own, alone_is_enough) for own in members.values()]
    cases.sort(key=lambda case: (not case.failed, not case.harms, not case.open))
    if len(cases) > _MOST_CASES and presenters[0].finding.group:
        # That is a suite, which is better told by its counts.
        return ""
    if len(cases) == 1:
        sentences = [cases[0].verdict(""), cases[0].how_sure()]
    else:
        sentences = [case.verdict(f" for {case.name}") for case in cases[:_MOST_CASES]]
        sentences.append(_how_sure_of_several(cases))
    return " ".join(filter(None, [*sentences, _next_step(cases)]))


def _is_experiment(presenters: Presenters) -> bool:
    """Benchmarks have limits too. They count only with a goal, and are otherwise worded as a suite."""
    analysis = presenters[0].analysis
    if analysis.basis != "data" or len({one.quantity for one in presenters}) < 2:
        return False
    stated = [one for one in presenters if one.finding.has_stated_claim]
    guardrails = [one for one in stated if allows_no_change(one.finding)]
    has_rate = any(statistics.named(one.finding.statistic).is_share for one in presenters)
    is_of_people = has_rate or analysis.sampled not in (None, *TIMED_UNITS)
    return bool(guardrails) and (len(guardrails) < len(stated) or is_of_people)


def _is_sound(presenter: FindingPresenter) -> bool:
    finding = presenter.finding
    return finding.effect.value is not None and not why_withheld(presenter) and not finding.caveat(OneValue)


def is_harm(presenter: FindingPresenter) -> bool:
    """Whether it is surely worse, whatever is claimed of it. A guardrail may get worse up to its limit."""
    if presenter.finding.has_stated_claim and allows_no_change(presenter.finding):
        return False
    value, better = presenter.leading[0].value, presenter.finding.better
    return bool(value and better and presenter.is_established and (value > 0) == (better == "lower"))


class _Case:
    def __init__(self, presenters: Presenters, alone_is_enough: bool) -> None:
        self.first = presenters[0]
        stated = [one for one in presenters if one.finding.has_stated_claim]
        self.guardrails = [one for one in stated if allows_no_change(one.finding)]
        self.stated_goals = [one for one in stated if one not in self.guardrails]
        self.goals = self.stated_goals or [one for one in presenters if one not in stated][:_MOST_NAMED]
        self.held = [one for one in presenters if one.finding.verdict == "supported"]
        if alone_is_enough:
            self.held += [one for one in presenters if one.outcome == HOLDS_ALONE]
        self.failed = [one for one in stated if one.finding.verdict == "refuted"]
        self.open = [one for one in stated if one not in (*self.failed, *self.held)]
        self.harms = list(filter(is_harm, presenters))
        self.candidate = system_name(self.first.finding.systems[-1].name)

    @property
    def name(self) -> str:
        group = group_label(self.first.finding.group)
        return f"{self.candidate} in {group}" if group else self.candidate

    def verdict(self, for_whom: str) -> str:
        """As in: Not yet: conversion rose, but complaints could have risen."""
        gains = [one for one in self.goals if one in self.held and one not in self.harms]
        good = joined([_goal(one) for one in gains]) if gains else ""
        worries = [_broken(one) for one in self.guardrails if one in self.failed]
        worries += [_goal(one) for one in dict.fromkeys([*self.harms, *self.goals]) if one not in gains]
        worries += [worst_case(one) for one in self.guardrails if one in self.open]
        bad = "; ".join(worries)
        if good and bad:
            news = f"{bad}, though {good}" if self.failed or self.harms else f"{good}, but {bad}"
        else:
            news = good or bad or joined([_kept(one) for one in self.guardrails])
        return f"{self._opening(len(gains) == len(self.goals))}{for_whom}: {news}."

    def _opening(self, is_all_gain: bool) -> str:
        if any(one in self.failed for one in self.guardrails):
            return "A guardrail broke"
        if self.failed:
            return "The goal is missed"
        if self.harms:
            return "Something got worse"
        if self.open:
            return "Not yet"
        # That a measure merely differs is no gain, unless it is known which way is better.
        are_aims = all(
            one.finding.better or not one.finding.claim.excludes_point for one in self.stated_goals if one.finding.claim
        )
        return "The goal is met" if self.stated_goals and is_all_gain and are_aims else "Every claim holds"

    def how_sure(self) -> str:
        text = f"That is {self.name} against {self.first.reference}, with {self.first.confidence} confidence"
        held = [_with_limit(one) for one in self.guardrails if one in self.held]
        if held and (self.goals or self.failed or self.open):
            text += f"; the {'guardrail' if len(held) == 1 else 'guardrails'} on {joined(held)} held"
        return f"{text}."


def _how_sure_of_several(cases: Sequence[_Case]) -> str:
    first, rest = cases[0].first, cases[_MOST_CASES:]
    text = f"Each is against {first.reference}, with {first.confidence} confidence"
    if passed := [case.name for case in rest if not (case.failed or case.harms or case.open)]:
        text += f"; every claim holds for {listed(passed, _MOST_NAMED)}"
    if others := len(rest) - len(passed):
        text += f"; the table has {others:,} more that did not pass"
    return f"{text}."


def _subject(presenter: FindingPresenter) -> str:
    return f"the {presenter.quantity}"


def _moved(value: float) -> str:
    return "rose" if value > 0 else "fell"


def _goal(goal: FindingPresenter) -> str:
    (interval, scale), claim = goal.tabled, goal.finding.claim
    assert claim
    value = interval.value or 0.0
    if goal.outcome == HOLDS_ALONE and value:
        return f"{_subject(goal)} {_moved(value)} by {goal.size(value)} (sure only if taken alone)"
    if not goal.is_established or not value:
        text = f"{_subject(goal)} showed no sure change ({scale.span(interval.low, interval.high, signed=True)})"
    elif goal.is_striking:
        text = goal.observation
    else:
        text = f"{_subject(goal)} {_moved(value)} by {goal.size(value)}"
    margin = claim.low or claim.high
    if not margin:
        return f"{text}, which is worse" if goal.outcome.word == "worse" else text
    if claim.low is not None and claim.high is not None:
        return f"{text}, where the claim is that {goal.claim}"
    sureness = {"supported": "more than", "refuted": "short of"}.get(goal.finding.verdict or "", "perhaps short of")
    return f"{text}, {sureness} the {'rise' if margin > 0 else 'fall'} of {goal.limit(margin)} that is the goal"


def _nearest_limit(guardrail: FindingPresenter) -> tuple[int, float, float | None]:
    """The side on which the interval goes furthest past the claim: 1 or -1, the limit there, and the bound there."""
    claim, (interval, _) = guardrail.finding.claim, guardrail.leading
    assert claim
    sides = [(1, claim.high, interval.high), (-1, claim.low, interval.low)]
    limited = [(side, limit, bound) for side, limit, bound in sides if limit is not None]
    return max(limited, key=lambda one: math.inf if one[2] is None else one[0] * (one[2] - one[1]))


def _limit(guardrail: FindingPresenter) -> str:
    return guardrail.limit(_nearest_limit(guardrail)[1])


def worst_case(guardrail: FindingPresenter) -> str:
    """For a limit that is not surely kept."""
    side, _, bound = _nearest_limit(guardrail)
    subject, limit = _subject(guardrail), _limit(guardrail)
    value = guardrail.leading[0].value or 0.0
    if guardrail.finding.judged is None:
        change = f" {_moved(value)} by {guardrail.size(value)}, and" if guardrail.is_established and value else ""
        return f"{subject}{change} has no baseline surely above zero by which to judge its limit of {limit}"
    if guardrail.is_established and value * side > 0:
        subject += f" {_moved(value)} by {guardrail.size(value)} and"
    amount = "any amount" if bound is None else f"up to {guardrail.size(bound)}"
    return f"{subject} could have {'risen' if side > 0 else 'fallen'} by {amount}, past the limit of {limit}"


def _broken(guardrail: FindingPresenter) -> str:
    interval, _ = guardrail.leading
    value = interval.value or 0.0
    least, most = (interval.low, interval.high) if value > 0 else (interval.high, interval.low)
    amount = f"at least {guardrail.size(least or 0.0)}"
    if most is not None:
        amount = guardrail.size(most) if most == least else f"{amount} and up to {guardrail.size(most)}"
    return f"{_subject(guardrail)} {_moved(value)} by {amount}, past the limit of {_limit(guardrail)}"


def _kept(guardrail: FindingPresenter) -> str:
    return f"{_subject(guardrail)} kept within its limit of {_limit(guardrail)}"


def _with_limit(guardrail: FindingPresenter) -> str:
    alone = ", taken alone" if guardrail.outcome == HOLDS_ALONE else ""
    return f"{guardrail.quantity} (limit {_limit(guardrail)}{alone})"


def _next_step(cases: Sequence[_Case]) -> str:
    """More data is no use to a case that has failed, or done harm."""
    hopeful = [case for case in cases if case.open and not case.failed and not case.harms]
    undecided = [one for case in hopeful for one in case.open]
    if not undecided:
        return ""
    for one in undecided:
        plan = one.finding.plan
        if not plan.n_decide:
            return f"There is no telling how much more data would settle {_subject(one)}."
        if (plan.more_days or 0) > _MOST_DAYS:
            return f"No practical amount of data would settle {_subject(one)}, if its estimate holds."
    slowest = max(undecided, key=lambda one: (one.finding.plan.n_decide or 0) - one.finding.count)
    plan = slowest.finding.plan
    more = slowest.count((plan.n_decide or 0) - slowest.finding.count, "more")
    if plan.more_days:
        more = plural(plan.more_days, "more day")
    for_whom = f" for {listed([case.name for case in hopeful], _MOST_NAMED)}" if len(hopeful) < len(cases) else ""
    return f"If the estimates hold, about {more} would settle it{for_whom}."
