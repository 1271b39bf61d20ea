"""Simulated series, whose true changes are the ones put into them."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from helpers import benchmark
from howsure.models.change_points.noise import noise_around, normal_scores, robust_sd
from howsure.models.change_points.partition import optimal_partition
from howsure.models.change_points.search import exact_steps, find_steps

simulated = benchmark("history")


def noise(series, commits, spikes=0.0):
    return simulated.noise(np.random.default_rng(5), series, commits, spikes)


def places(found):
    return [step.location.at for step in found.steps]


def test_the_partition_is_the_best_of_all_by_brute_force():
    values = np.random.default_rng(1).normal(np.repeat([0, 5, 1], 4))

    def cost(cuts):
        return sum(part.var() * len(part) for part in np.split(values, cuts)) + 6 * len(cuts)

    every = [list(cuts) for count in range(12) for cuts in combinations(range(1, 12), count)]
    assert optimal_partition(values, 6) == min(every, key=cost) != []


def test_normal_scores_agree_with_scipy_on_ties():
    values = np.array([3.0, 1, 3, 7, 2, 3])
    expected = stats.norm.ppf(stats.rankdata(values) / 7)
    assert normal_scores(values) == pytest.approx(expected - expected.mean())


def test_the_spread_and_the_correlation_are_those_simulated():
    assert robust_sd(stats.norm.ppf(np.linspace(0.0001, 0.9999, 9999))) == pytest.approx(1, abs=0.02)
    assert noise_around(noise(1, 20_000)).correlation == pytest.approx(0.3, abs=0.04)


@pytest.mark.parametrize("commits", [30, 200])
def test_false_alarms_are_rare_despite_spikes(commits):
    assert np.mean([bool(find_steps(series, 0.05).steps) for series in noise(200, commits, 0.03)]) <= 0.07


def test_a_step_is_placed_and_bracketed():
    found = [find_steps(series, 0.05).steps[0].location for series in simulated.stepped(noise(60, 200), 2, 100)]
    assert np.mean([abs(one.at - 100) <= 5 for one in found]) >= 0.9
    assert np.mean([one.earliest <= 100 <= one.latest for one in found]) >= 0.9


def test_several_steps_are_each_found():
    levels = np.repeat([0, 12, 0, -10, 20], [40, 8, 50, 30, 3])
    assert places(find_steps(noise(1, 131)[0] + levels, 0.001)) == [40, 48, 98, 128]


@pytest.mark.parametrize("spike", [slice(50, 51), slice(50, 54), slice(98, 100), slice(0, 3)], ids=str)
def test_a_spike_is_no_change(spike):
    values = noise(1, 100)[0]
    values[spike] += 30
    assert places(find_steps(values, 0.01)) == []


def test_a_trend_is_gradual():
    steps = find_steps(noise(1, 200)[0] + np.linspace(0, 50, 200), 0.05).steps
    assert len(steps) > 1
    assert all(step.is_gradual for step in steps)


def test_values_without_noise_step_cleanly():
    values = np.repeat([7.0, 9, 7, 8, 12], [20, 1, 20, 20, 1])
    assert places(exact_steps(values)) == [41, 61]
    # Unless they are known to be exact, the last could be a spike.
    assert places(find_steps(values, 1e-6)) == [41]
    assert places(find_steps(np.full(50, 7.0), 0.05)) == []


def test_rounded_values_raise_few_alarms():
    flickering = np.random.default_rng(2).random((90, 100)) < np.repeat([0.03, 0.1, 0.4], 30)[:, None]
    assert np.mean([bool(find_steps(series + 10.0, 0.05).steps) for series in flickering]) <= 0.07
