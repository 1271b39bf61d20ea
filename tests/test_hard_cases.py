"""Data on which the plain form of a method gives a confident wrong answer."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import howsure
from helpers import LONG, benchmark, bounds, codes, finding, frame_of, from_figures, normal, spec_for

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
    by_key = frame.groupby(["id", "system"]).x
    shares = np.average(by_key.mean().unstack()[["old", "new"]], axis=0, weights=by_key.size().unstack().min(axis=1))
    assert [system.value for system in found.systems] == approx(shares)
    assert found.effect.value == approx(shares[1] - shares[0])


@pytest.mark.parametrize(("statistic", "method"), [("proportion", None), ("median", None), ("median", "bootstrap")])
def test_unequal_repeats_of_a_key_change_nothing(statistic, method):
    """Simpson's paradox: the candidate is lower on every key, but ran the high keys more often."""

    def analysed(copies):
        rows = [
            (key, system, int(row < level) if statistic == "proportion" else level + (row + key / 60) / 100)
            for key in range(60)
            for system, level in (("old", 3 + 6 * (key % 3 == 0)), ("new", 2 + 6 * (key % 3 == 0)))
            for row in list(range(10)) * (copies if (system == "new") == (key % 3 == 0) else 1)
        ]
        spec = spec_for("paired", statistic, cluster_by="id", method=method)
        return howsure.analyze(spec, pd.DataFrame(rows, columns=["id", "system", "x"])).findings[0]

    even, uneven = analysed(1), analysed(4)
    assert uneven.effect.value == approx(-0.1 if statistic == "proportion" else -1)
    assert bounds(uneven.effect) == approx(bounds(even.effect))


@pytest.mark.parametrize("scenario", simulation.UNEVEN, ids=lambda one: f"{one.statistic}, {one.design}, {one.data}")
def test_clusters_of_any_size_are_covered(scenario):
    assert simulation.coverage(scenario, 200)["covers"] >= 0.91


def test_groups_where_nothing_fails_are_no_discoveries():
    rows = [
        (task, system, int(task > 0 or row < wins))
        for task in range(20)
        for system, wins in (("old", 160), ("new", 145))
        for row in np.random.default_rng(task).permutation(200)
    ]
    spec = spec_for("unpaired", for_each="id", multiplicity="fdr", hypothesis="greater")
    result = howsure.analyze(spec, pd.DataFrame(rows, columns=["id", "system", "x"]))
    assert (result.verdict, result.findings[0].effect.confidence) == ("inconclusive", approx(1 - 0.05 / 20))


def test_a_few_equal_values_are_not_taken_for_a_known_mean():
    new = [10, 11, 11, 10, 11, 10] * 3
    found, sd = finding("unpaired", [10] * 3, new), np.std(new, ddof=1)
    welch = stats.ttest_ind_from_stats(10.5, sd, 18, 10, sd, 3, equal_var=False)
    assert (found.verdict, found.p_value, codes(found)) == ("inconclusive", approx(welch.pvalue), ["one_constant"])


def test_a_cluster_that_the_warmup_swallows_is_named():
    frame = pd.DataFrame({"id": [1] * 5 + [2] * 2 + [3] * 5, "x": normal(0, 12)})
    found = howsure.analyze(spec_for("single", cluster_by="id", warmup=2), frame).findings[0]
    details = found.caveat("only_warmup").details
    assert (details["rows"], [(one["row"], one["key"]) for one in details["first"]]) == (2, [(6, "2"), (7, "2")])


def test_the_geometric_mean_of_many_groups_with_unequal_counts():
    random, covered = np.random.default_rng(0), []
    labels = pd.DataFrame({"id": np.repeat(range(200), 33), "system": (["old"] * 30 + ["new"] * 3) * 200})
    for _ in range(12):
        frame = labels.assign(x=random.gamma(3, 1, len(labels)))
        (geomean,) = howsure.analyze(spec_for("unpaired", for_each="id"), frame).geomeans
        covered.append(geomean.low < 0 < geomean.high)
    assert sum(covered) >= 11


def test_there_is_no_geometric_mean_where_a_group_fell_to_zero():
    frame = pd.concat(frame_of([40, 41, 39], new).assign(id=at) for at, new in enumerate([[0, 0, 0], [60, 61, 59]]))
    assert howsure.analyze(spec_for("unpaired", for_each="id"), frame).geomeans == ()


@pytest.mark.parametrize("seed", range(20))
def test_pairs_that_all_change_by_the_margin_are_within_it(seed):
    old, measure = 10 * np.random.default_rng(seed).integers(1, 100, 6), {"column": "x", "better": "lower"}
    assert (
        finding("paired", old, old * 11 // 10, measure=measure, hypothesis={"no_worse_than": "10%"}).verdict
        == "supported"
    )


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
