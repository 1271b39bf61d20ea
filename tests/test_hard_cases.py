"""Data on which the plain form of a method gives a confident wrong answer."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import howsure
from helpers import LONG, benchmark, bounds, codes, finding, from_figures, normal

simulation = benchmark("coverage")


def test_a_paired_clustered_proportion_is_the_difference_of_the_shares_shown():
    clusters = [(200, 0.9, 0.5)] * 2 + [(10, 0.3, 0.8)] * 10
    rows = [
        (at, system, int(row < share * size))
        for at, (size, *shares) in enumerate(clusters)
        for system, share in zip(("old", "new"), shares, strict=True)
        for row in range(size)
    ]
    frame = pd.DataFrame(rows[:-1], columns=["id", "system", "x"])
    found = howsure.analyze({"design": "paired", **LONG, "pair_by": "id", "cluster_by": "id"}, frame).findings[0]
    shares = frame.groupby("system").x.mean()
    assert found.effect.value == approx(shares["new"] - shares["old"])


@pytest.mark.parametrize("statistic", ["shift", "median"])
def test_ties_do_not_refute_a_change_smaller_than_their_step(statistic):
    found = finding("unpaired", [1] * 190 + [2] * 10, [1] * 130 + [2] * 70, statistic=statistic, hypothesis="greater")
    assert (found.verdict, bounds(found.effect), codes(found)) == ("inconclusive", (-0.5, 0.5), ["ties"])


def test_benchmarks_that_share_their_runs_do_not_fool_the_geometric_mean():
    random, covered = np.random.default_rng(0), []
    labels = pd.MultiIndex.from_product(
        [["old", "new"], range(10), range(6)], names=["system", "bench", "run"]
    ).to_frame(index=False)
    for _ in range(60):
        x = 100 + random.normal(0, 2, (2, 1, 6)) + random.normal(0, 1, (2, 10, 6))
        (geomean,) = howsure.analyze(
            {"design": "unpaired", **LONG, "for_each": "bench"}, labels.assign(x=x.ravel())
        ).geomeans
        covered.append(geomean.low < 0 < geomean.high)
    assert np.mean(covered) >= 0.88


def test_inputs_in_order_of_size_do_not_hide_dependence():
    sizes, wander = 100 + 10.0 * np.arange(200), simulation.autocorrelated(0.8)(np.random.default_rng(0), (1, 200))[0]
    assert "dependent" in codes(finding("paired", sizes, sizes + wander))


def test_a_wandering_baseline_widens_the_relative_change():
    def less_thirty(fresh, baseline):
        return baseline - 30 + np.random.default_rng(1).normal(0, 1, baseline.shape)

    scenario = simulation.Scenario(
        "", simulation.autocorrelated(0.8), 200, -0.3, "paired", is_relative=True, candidate=less_thirty
    )
    assert simulation.coverage(scenario, 300)["covers"] >= 0.9


def test_one_wild_value_does_not_flatten_a_shift():
    old, new = normal(0, 30, sd=5), np.append(normal(1, 29, 130, 5), 2.0**64)
    assert finding("unpaired", old, new, statistic="shift").effect.value == approx(
        np.median(np.subtract.outer(new, old))
    )


def test_a_small_wide_sample_does_not_fool_the_rank_sum():
    findings = [
        finding("unpaired", normal(seed, 60, sd=1), normal(seed + 999, 10, sd=5), statistic="shift")
        for seed in range(150)
    ]
    assert np.mean([one.verdict == "inconclusive" for one in findings]) >= 0.92


@pytest.mark.parametrize("design", ["paired", "unpaired"])
def test_no_events_are_no_evidence(design):
    found = finding(design, [0] * 20, [0] * 20, hypothesis="less")
    assert (found.p_value, found.p_refute) == approx((0.5, 0.5))


@pytest.mark.parametrize(
    ("old", "new", "margin"), [(100, 102.9, "2.9%"), (100.1, 100.3, 0.2), (10, 11, "10%"), (0.1, 0.4, 0.3)]
)
@pytest.mark.parametrize("statistic", ["mean", "median"])
def test_rounding_error_does_not_breach_a_margin(old, new, margin, statistic):
    measure, stray = (
        {"column": "x", "exact": True, "better": "lower", "statistic": statistic},
        [500] * (statistic == "median"),
    )
    found = finding(
        "unpaired", [old] * 30 + stray, [new] * 30 + stray, measure=measure, hypothesis={"no_worse_than": margin}
    )
    assert found.verdict == "supported"


@pytest.mark.parametrize(
    ("truth", "limit", "claim"), [(0.99, 0.95, "greater"), (0.001, 0.01, "less"), (0.01, 0.001, "greater")]
)
def test_power_near_the_ends_of_a_proportion(truth, limit, claim):
    """The real power is summed from SciPy's binomial test."""
    keys = {"assume": {"proportion": truth}, "hypothesis": {f"{claim}_than": limit}, "power": {"effect": truth}}
    n = from_figures("single", **keys).plan.n_power

    def real_power(n):
        likely = range(*map(int, np.add(stats.binom.interval(1 - 1e-9, n, truth), [0, 1])))
        return sum(stats.binom.pmf(k, n, truth) for k in likely if stats.binomtest(k, n, limit, claim).pvalue < 0.05)

    assert real_power(n - 1) < 0.8 <= real_power(n)


def test_what_is_detectable_within_a_margin_heeds_both_ends():
    def detectable(margin):
        return from_figures(
            "single", summary={"n": 40, "mean": 0, "sd": 1}, hypothesis={"within": margin}
        ).plan.detectable

    assert detectable(0.4) is None
    draws = np.random.default_rng(0).normal(0.55 - detectable(0.55), 1, (8000, 40))
    low, high = stats.ttest_1samp(draws, 0, axis=1).confidence_interval(0.9)
    assert np.mean((low >= -0.55) & (high <= 0.55)) == approx(0.8, abs=0.02)


@pytest.mark.parametrize("statistic", ["median", "p90", "shift"])
def test_an_assured_size_from_guesses_is_assured(statistic):
    guess = {"mean": 100, "sd": 10}
    n = from_figures(
        "unpaired", measure={"statistic": statistic}, assume={"a": guess, "b": guess}, accuracy=5
    ).plan.n_assured
    scenario = simulation.Scenario("", simulation.normal, n, 0, "unpaired", statistic, keys={"check_dependence": False})
    findings = scenario.findings(scenario.systems(np.random.default_rng(0), 150))
    assert np.mean([one.plan.half_width <= 5 for one in findings]) >= 0.8


def test_no_count_is_promised_where_more_data_would_not_help():
    with_zero = finding(
        "unpaired", np.append(normal(0, 20), 0), normal(1, 20), statistic="shift", hypothesis={"less_than": "5%"}
    )
    assert (with_zero.verdict, with_zero.plan.n_decide) == ("inconclusive", None)
