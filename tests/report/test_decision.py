"""The opening of an A/B test, on simulated users."""

import re

import numpy as np
import pandas as pd
import pytest

import howsure
from howsure.report.summary import pull_request_summary

USERS = 2000
GOAL = {"column": "conversion", "better": "higher"}
COMPLAINT = {"column": "complaint", "better": "lower"}
WAIT = {"column": "wait", "unit": "ms", "better": "lower"}


def users(variant, conversion, complaint, wait=100):
    place = np.arange(USERS)
    columns = {"conversion": 1 * (place < conversion * USERS), "complaint": 1 * (place < complaint * USERS)}
    return pd.DataFrame({"variant": variant, **columns, "wait": wait + 10 * np.sin(place), "visits": 1 + place % 2})


def decided(candidates, *measures, **keys):
    spec = {"design": "unpaired", "compare_by": "variant", "baseline": "old", "sampled": "users"}
    frame = pd.concat([users("old", 0.10, 0.03), *candidates])
    return howsure.analyze(spec | {"measure": list(measures)} | keys, frame)


def limited(measure, margin):
    return measure | {"hypothesis": {"no_worse_than": margin}}


@pytest.mark.parametrize("claim", ["better", "different", None, {"greater_than": "1pp"}])
def test_an_open_guardrail_is_named_with_its_worst_case_whatever_the_goal(claim):
    goal = GOAL | {"hypothesis": claim}
    result = decided([users("new", 0.15, 0.03)], goal, limited(COMPLAINT, "0.5pp"), traffic="1000/day")
    worst = f"could have risen by up to {100 * result.findings[1].effect.high:.1f} points, past the limit of 0.5 points"
    assert result.conclusion.startswith("Not yet: the conversion rate rose by 5.0 points, ")
    assert f"but the complaint rate {worst}." in result.conclusion
    assert result.conclusion.endswith("more days would settle it.")
    assert worst in pull_request_summary([result]).splitlines()[0]


@pytest.mark.parametrize(
    ("guardrail", "words"),
    [
        (limited(WAIT, "0.1%"), r"risen by up to 0\.\d+%, past the limit of 0\.1%"),
        (limited(WAIT, "0.1 ms"), r"risen by up to 0\.\d+ ms, past the limit of 0\.1 ms"),
        (limited(WAIT | {"per": "visits"}, "1%"), r"risen by up to [\d.]+%, past the limit of 1%"),
        (limited(COMPLAINT, "9% relative"), r"up to \d+% \(relative\), past the limit of 9% \(relative\)"),
        (limited(COMPLAINT | {"better": "higher"}, "0.5pp"), r"fallen by up to [\d.]+ points, past the limit of 0\.5"),
    ],
)
def test_the_worst_case_is_in_the_limits_units(guardrail, words):
    assert re.search(words, decided([users("new", 0.15, 0.03)], GOAL, guardrail).conclusion)


@pytest.mark.parametrize(
    ("conversion", "complaint", "start"),
    [
        (0.15, 0.03, r"The goal is met: .* the guardrail on complaint rate \(limit 2 points\) held\.$"),
        (0.15, 0.09, r"A guardrail broke: the complaint rate rose by at least .* and up to .*, past the limit of 2 p"),
        (0.05, 0.03, r"The goal is missed: the conversion rate fell by 5\.0 points"),
        (0.10, 0.03, r"Not yet: the conversion rate showed no sure change"),
    ],
)
def test_the_opening_is_the_verdict(conversion, complaint, start):
    goal = GOAL | {"hypothesis": "better"}
    assert re.match(start, decided([users("new", conversion, complaint)], goal, limited(COMPLAINT, "2pp")).conclusion)


def test_a_difference_for_the_worse_is_no_goal_met():
    result = decided([users("new", 0.05, 0.03)], GOAL | {"hypothesis": "different"}, limited(COMPLAINT, "2pp"))
    assert result.conclusion.startswith("Something got worse: the conversion rate fell by 5.0 points, which is worse.")


def test_each_candidate_has_its_own_decision():
    candidates = [users("a", 0.15, 0.03), users("b", 0.15, 0.09)]
    result = decided(candidates, GOAL | {"hypothesis": "better"}, limited(COMPLAINT, "2pp"))
    assert re.match(r"A guardrail broke for b: .* The goal is met for a: ", result.conclusion)


def test_a_broken_split_leaves_no_decision():
    allocation = {"old": "80%", "new": "20%"}
    result = decided([users("new", 0.15, 0.03)], GOAL, limited(COMPLAINT, "2pp"), allocation=allocation)
    assert result.conclusion.startswith("No conclusion can be drawn")


def test_no_winner_is_picked_from_several_candidates_on_a_claim_that_holds_only_alone():
    candidates = [users("b", 0.118, 0.03), users("c", 0.10, 0.03), users("d", 0.10, 0.03)]
    result = decided(candidates, GOAL | {"hypothesis": "better"}, limited(WAIT, "5%"))
    assert (result.findings[0].verdict, result.findings[0].verdict_alone) == ("inconclusive", "supported")
    assert "Not yet for b" in result.conclusion and "goal is met" not in result.conclusion


@pytest.mark.parametrize("claim", [None, "different", {"differs_from": "1pp"}])
def test_sure_harm_is_told_first_though_it_breaks_no_claim(claim):
    measures = [GOAL | {"hypothesis": "better"}, COMPLAINT | {"hypothesis": claim}, limited(WAIT, "5%")]
    result = decided([users("new", 0.15, 0.09)], *measures)
    assert result.verdict == "supported"
    assert result.conclusion.startswith("Something got worse: the complaint rate rose by 6.0 points")
    assert "Supported, with harm" in result.to_markdown()


def test_a_guardrail_that_has_no_percentage_still_says_how_it_moved():
    spec = {"design": "unpaired", "compare_by": "variant", "baseline": "old", "sampled": "users"}
    frame = pd.concat([users("old", 0.10, 0), users("new", 0.15, 0.1)])
    result = howsure.analyze(spec | {"measure": [GOAL, limited(COMPLAINT, "20% relative")]}, frame)
    assert "the complaint rate rose by 10.0 points, and has no baseline surely above zero" in result.conclusion
