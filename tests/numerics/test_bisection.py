"""The search on simulated commits, whose step is planted, and its interval against SciPy's."""

from collections import Counter

import numpy as np
import pytest
from scipy.stats import mstats

from howsure.models.bisection.ends import PATIENCE, Ends, choose
from howsure.models.bisection.pairs import LOOKS, as_relative, contrast, trimmed_mean
from simulated_commits import ALPHA, COMMITS, bisected, with_steps


def outcome(seed, **conditions):
    draws = np.random.default_rng([seed, 1])
    step, broken = draws.integers(1, COMMITS + 1), draws.integers(1, COMMITS)
    search = bisected(with_steps({step: 0.15}), seed, broken={broken}, **conditions)
    if search is None:
        return "no change"
    answer = search.answer()
    if not answer.earliest <= step <= answer.latest:
        return "wrong commit" if answer.earliest == answer.latest else "wrong range"
    narrowest = (broken, broken + 1) if step in (broken, broken + 1) else (step, step)
    return "right" if (answer.state, answer.earliest, answer.latest) == ("confirmed", *narrowest) else "wider range"


@pytest.mark.parametrize(("noise", "spikes", "trials"), [(0.01, 0, 50), (0.03, 0.1, 50), (0.1, 0.05, 20)])
def test_a_step_of_15_percent_is_found_beside_a_broken_commit(noise, spikes, trials):
    outcomes = Counter(outcome(seed, noise=noise, spikes=spikes) for seed in range(trials))
    assert outcomes["right"] >= 0.95 * trials
    assert outcomes["wrong commit"] <= 0.02 * trials


def test_a_short_budget_gives_a_range_that_holds_the_step():
    outcomes = Counter(outcome(seed, noise=0.04, budget=18) for seed in range(60))
    assert outcomes["wider range"] >= 50
    assert (outcomes["wrong commit"], outcomes["wrong range"] <= 3) == (0, True)


def test_with_no_step_no_commit_is_named():
    searches = [bisected(with_steps({}), seed, noise=0.03, spikes=0.1, budget=70) for seed in range(100)]
    begun = list(filter(None, searches))
    assert len(begun) <= 5
    assert [search for search in begun if search.answer().state == "confirmed"] == []


def test_few_commits_are_built():
    searches = [bisected(with_steps({seed + 1: 0.15}), seed, noise=0.03) for seed in range(20)]
    # A bisection without noise builds the two ends and log2(32) others.
    assert np.mean([len(set().union(*search.blocks)) for search in searches]) <= 7.5


@pytest.mark.parametrize(
    ("steps", "named"), [({8: 0.1, 24: 0.1}, {8, 24}), ({8: 0.05, 24: 0.2}, {24}), ({11: -0.2}, {11})]
)
def test_of_several_steps_a_real_one_is_named_and_so_is_an_improvement(steps, named):
    for seed in range(8):
        answer = bisected(with_steps(steps), seed).answer()
        assert (answer.state, answer.at in named) == ("confirmed", True)


def test_a_creep_is_blamed_on_no_commit():
    creep = with_steps(dict.fromkeys(range(1, COMMITS + 1), 0.01))
    assert {bisected(creep, seed, noise=0.005).answer().state for seed in range(8)} == {"gradual"}


def test_a_row_of_broken_commits_around_the_step_is_the_range():
    answer = bisected(with_steps({15: 0.15}), 0, broken=range(12, 19)).answer()
    assert answer[:4] == ("confirmed", 19, 12, 19)


def test_a_quiet_improvement_waits_for_a_noisy_regression():
    noise = np.random.default_rng(0).lognormal(0, 0.15, PATIENCE)

    def choice(blocks, slowdown):
        noisy = [(1.0, slowdown * value) for value in noise[:blocks]]
        return choose([Ends([(1.0, 0.5)] * blocks, 1, 0.01), Ends(noisy, 1, 0.01)], ALPHA)[:3]

    assert choice(6, 1.2) == (0, -1, True)
    assert choice(PATIENCE, 1.2) == (1, 1, False)
    assert choice(PATIENCE, 1.0) == (0, -1, False)


def test_the_interval_is_scipys_for_a_trimmed_mean():
    values = np.random.default_rng(0).standard_t(3, 30)
    expected = mstats.trimmed_mean_ci(values, limits=(0.2, 0.2), alpha=ALPHA / (len(LOOKS) + 1))
    assert trimmed_mean(values, ALPHA)[1:] == pytest.approx(expected)


def test_a_contrast_turns_back_into_the_relative_change():
    assert [as_relative(contrast(4, newer)) for newer in (0, 3, 40)] == pytest.approx([-1, -0.25, 9])
