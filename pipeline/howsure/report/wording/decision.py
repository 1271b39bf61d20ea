"""A product experiment's decision: what improved, which guardrails held, and what is still open.

The **goal** is a measure that is claimed to get better. A **guardrail** is one that may get worse only up to a limit.
"""

from collections.abc import Sequence

from howsure.report.presenter import HOLDS_ALONE, FindingPresenter
from howsure.report.wording.conclusions import why_withheld
from howsure.report.wording.words import capitalised, joined, plural, sentence
from howsure.results import Finding

Presenters = Sequence[FindingPresenter]


def decision(presenters: Presenters) -> str:
    """Nothing unless one candidate has a goal and guardrails, and its data can be taken at its word."""
    stated = [one for one in presenters if one.finding.has_stated_claim]
    goals = [one for one in stated if _is_goal(one.finding)]
    guardrails = [one for one in stated if _is_guardrail(one.finding)]
    if len(goals) != 1 or not guardrails or len(guardrails) + 1 < len(stated) or not _is_one_experiment(presenters):
        return ""
    news = [_goal(goals[0]), _guardrails(guardrails)]
    if any(one.outcome.tone == "bad" for one in guardrails):
        news.reverse()
    return " ".join(filter(None, [*news, _still_open(stated)]))


def _is_one_experiment(presenters: Presenters) -> bool:
    cases = {(one.finding.id.group, one.finding.id.systems) for one in presenters}
    return len(cases) == 1 and presenters[0].analysis.basis == "data" and not any(map(why_withheld, presenters))


def _worse_end(finding: Finding) -> float | None:
    """The claim's only end, if that is on the side of harm."""
    claim = finding.claim
    if claim is None or finding.better is None:
        return None
    worse, better = (claim.low, claim.high) if finding.better == "higher" else (claim.high, claim.low)
    return worse if better is None else None


def _is_goal(finding: Finding) -> bool:
    return finding.claim is not None and _worse_end(finding) == 0 and not finding.claim.includes_ends


def _is_guardrail(finding: Finding) -> bool:
    return finding.claim is not None and _worse_end(finding) is not None and finding.claim.includes_ends


def _goal(goal: FindingPresenter) -> str:
    if goal.outcome == HOLDS_ALONE:
        return f"Taken alone, the goal is met with {goal.confidence} confidence: {goal.observation}."
    if goal.outcome.tone == "good":
        return f"The goal is met, with {goal.confidence} confidence: {goal.result}."
    if goal.outcome.tone == "bad":
        return f"The goal is missed, with {goal.confidence} confidence: {goal.result}."
    return sentence(f"the data cannot tell yet whether {goal.claim}{goal.values}")


def _guardrails(guardrails: Presenters) -> str:
    broken = [f"{one.result}, past its limit of {_limit(one)}" for one in guardrails if one.outcome.tone == "bad"]
    held = [_with_limit(one) for one in guardrails if one.outcome.tone == "good"]
    clauses = []
    if broken:
        clauses.append(f"{'a guardrail' if len(broken) == 1 else 'guardrails'} broke: {joined(broken)}")
    if held:
        clauses.append(f"the {'guardrail' if len(held) == 1 else 'guardrails'} on {joined(held)} held")
    return capitalised("; ".join(clauses)) + "." if clauses else ""


def _limit(guardrail: FindingPresenter) -> str:
    return guardrail.claim_scale.stated(abs(_worse_end(guardrail.finding) or 0))


def _with_limit(guardrail: FindingPresenter) -> str:
    alone = ", taken alone" if guardrail.outcome == HOLDS_ALONE else ""
    return f"{guardrail.quantity} (at most {_limit(guardrail)} worse{alone})"


def _still_open(stated: Presenters) -> str:
    undecided = [one for one in stated if one.outcome.tone == "unsure"]
    if not undecided:
        return ""
    if stated[0].analysis.verdict == "refuted":
        return f"Still open, though it cannot change the verdict: {joined([one.quantity for one in undecided])}."
    return f"Still open: {joined([f'{one.quantity} ({_wait(one)})' for one in undecided])}."


def _wait(presenter: FindingPresenter) -> str:
    plan = presenter.finding.plan
    if not plan.n_decide:
        return "no telling how much more data it needs"
    more = presenter.count(plan.n_decide - presenter.finding.count, "more")
    if plan.more_days:
        more = plural(plan.more_days, "more day")
    return f"about {more} if its estimate holds"
