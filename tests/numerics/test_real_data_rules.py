"""Skew, percentages, one process, folds and benchmarks like these. The data is simulated."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import howsure
from helpers import benchmark, bounds, codes, finding, frame_of, normal, refusal, spec_for
from howsure.caveats import OneProcess, Skewed

simulation = benchmark("coverage")
LONG_TAILED = np.random.default_rng(1).lognormal(0, 1.5, 30)


def agrees(found, alpha=0.05):
    return (found.p_value < alpha) == (found.verdict == "supported")


def test_only_the_long_side_is_widened_and_t_is_there_on_request():
    plain, found = stats.ttest_1samp(LONG_TAILED, 0).confidence_interval(), finding("single", LONG_TAILED)
    caveat = found.caveat(Skewed)
    assert (found.effect.low, caveat.plain_low, caveat.plain_high) == approx((plain.low, *plain))
    assert (found.effect.high > plain.high + 0.1, caveat.widened) == (True, True)
    assert bounds(finding("single", LONG_TAILED, method="t").effect) == approx(tuple(plain))


def test_a_short_lognormal_mean_is_covered():
    scenario = simulation.Scenario("", simulation.lognormal, 10, simulation.LOGNORMAL_MEAN)
    assert simulation.coverage(scenario, 1000)["covers"] >= 0.91


@pytest.mark.parametrize("small", ["old", "new"])
def test_a_small_system_that_lacks_its_tail_is_no_finding(small):
    random, sizes = np.random.default_rng(0), {"old": 90, "new": 90} | {small: 10}
    rows = pd.DataFrame(
        {"id": np.repeat(range(600), 100), "system": np.tile(np.repeat([*sizes], [*sizes.values()]), 600)}
    )
    spec = spec_for("unpaired", for_each="id", multiplicity="none")
    findings = howsure.analyze(spec, rows.assign(x=random.lognormal(0, 1, len(rows)))).findings
    assert np.mean([one.effect.high < 0 for one in findings]) <= 0.035
    assert np.mean([one.effect.low > 0 for one in findings]) <= 0.035
    assert all(map(agrees, findings))


@pytest.mark.parametrize("keys", [{}, {"sequential": True}, {"method": "bootstrap"}])
@pytest.mark.parametrize("design", ["paired", "unpaired"])
def test_a_change_of_positive_values_exists_and_stays_above_minus_100_percent(design, keys):
    for seed in range(12):
        found = finding(design, *np.random.default_rng(seed).lognormal(0, 1.5, (2, 6 + seed)), **keys)
        assert found.relative.low is None or found.relative.low >= -1
        assert "baseline_near_zero" not in codes(found)


@pytest.mark.parametrize("n", [60, 5000])
def test_a_load_that_both_halves_share_widens_nothing(n):
    load = 100 + 60 * np.sin(np.linspace(0, 5, n))
    old, new = load * normal(0, n, 1, 0.01), 1.15 * load * normal(1, n, 1, 0.01)
    found = finding("paired", old, new)
    assert not {"dependent", "drift"} & set(codes(found))
    assert bounds(found.relative) == approx((0.15, 0.15), abs=0.008)
    assert (found.effect.low, found.verdict) == (
        approx(stats.ttest_rel(new, old).confidence_interval().low, rel=1e-3),
        "supported",
    )


@pytest.mark.parametrize("statistic", ["mean", "median", "shift"])
def test_accuracy_is_that_of_the_percentage_shown(statistic):
    old = np.random.default_rng(0).uniform(50, 150, 40)
    found = finding("paired", old, 0.4 * old * normal(1, 40, 1, 0.05), statistic=statistic, accuracy="0.1%")
    shown = (found.relative.high - found.relative.low) / 2
    assert found.plan.half_width / found.plan.target == approx(shown / 0.001)
    assert found.plan.n == approx(40 * (shown / 0.001) ** 2, rel=0.15)


@pytest.mark.parametrize("keys", [{}, {"statistic": "median"}, {"statistic": "shift"}, {"method": "bootstrap"}])
def test_an_assumed_spread_between_processes_is_added_to_each_bound(keys):
    old, new = normal(0, 30, sd=1), normal(1, 30, 104, 1)
    within, found = (finding("unpaired", old, new, between_runs=share, **keys) for share in ("0%", "5%"))
    assumed = stats.norm.ppf(0.975) * 0.05 * np.hypot(100, 104)
    reach = np.hypot(within.effect.high - within.effect.value, assumed)
    assert (found.effect.high - found.effect.value, found.verdict) == (approx(reach, rel=0.01), "inconclusive")
    assert (found.caveat(OneProcess).plain_low, within.verdict) == (approx(within.effect.low), "supported")
    assert found.plan.n_decide is None
    at_bound = finding("unpaired", old, new, between_runs="5%", hypothesis={"differs_from": found.effect.high}, **keys)
    assert at_bound.p_value == approx(0.05, rel=1e-4)


def test_few_iterations_are_never_surer_for_the_assumption():
    widths = [finding("unpaired", [1, 2, 3], [2, 2.01, 2.02], between_runs=share).plan.half_width for share in (0, 0.1)]
    assert widths[0] < widths[1]


def test_folds_follow_nadeau_and_bengio():
    old, new = normal(0, 20, 0.8, 0.02), normal(1, 20, 0.81, 0.02)
    se = np.sqrt(np.var(new - old, ddof=1) * (1 / 20 + 1 / 4))
    assert bounds(finding("paired", old, new, folds=5).effect) == approx(
        stats.t.interval(0.95, 19, np.mean(new - old), se)
    )
    assert "same folds" in refusal(spec_for("unpaired", folds=5), frame_of(old, new))
    assert "does not apply" in refusal(spec_for("single", folds=5), frame_of(old))


@pytest.mark.parametrize(("column", "names", "of_settings"), [("bench", "abcd", False), ("size", [1, 2, 4, 8], True)])
def test_benchmarks_like_these(column, names, of_settings):
    ratios = np.array([0.8, 1.0, 1.1, 1.5])
    groups = [
        frame_of(normal(0, 5), ratio * normal(0, 5)).assign(**{column: name})
        for name, ratio in zip(names, ratios, strict=True)
    ]
    (geomean,) = howsure.analyze(spec_for("unpaired", for_each=column), pd.concat(groups)).geomeans
    assert bounds(geomean.across) == approx(np.expm1(stats.ttest_1samp(np.log(ratios), 0).confidence_interval()))
    assert geomean.of_settings == of_settings


def test_how_rare_an_event_could_have_been_missed():
    assert stats.binom.pmf(0, 30, finding("single", normal(0, 30)).unseen) == approx(0.05)


@pytest.mark.parametrize("rotation", [0, 1])
def test_rare_spikes_among_many_pairs_widen_a_percentage_in_any_order(rotation):
    old = normal(1, 4000, sd=1)
    new = old + normal(2, 4000, 0, 1)
    new[[101, 1003, 2005, 3007]] += 1000
    found = finding("paired", np.roll(old, -rotation), np.roll(new, -rotation), hypothesis={"less_than": "2%"})
    assert found.verdict == "inconclusive"
    assert found.relative.high == approx(found.effect.high / old.mean(), rel=0.01)


def test_a_percentage_does_not_refute_what_the_paired_t_test_leaves_open():
    old, new = [0.6, 0.6, 29.1, 1.7, 3.7, 0.6], [0.65, 0.87, 31.96, 2.49, 4.1, 0.71]
    found = finding("paired", old, new, hypothesis={"less_than": "0%"})
    assert found.verdict == "inconclusive"
    assert found.p_refute >= stats.ttest_rel(new, old, alternative="greater").pvalue > 0.05


def test_a_well_measured_baseline_bounds_the_change_though_it_lends_its_tail():
    draw = np.random.default_rng(3).lognormal
    old, new = draw(0, 1.5, 2000), draw(0, 1.5, 8) / 10
    found = finding("unpaired", old, new)
    assert found.relative.high == approx(found.effect.high / old.mean(), abs=0.05)


def test_a_plan_from_guesses_heeds_the_spread_between_runs():
    guesses = {"old": {"mean": 100, "sd": 5}, "new": {"mean": 98, "sd": 5}}
    spec = {"design": "unpaired", "assume": guesses, "accuracy": "1%"}
    assert howsure.analyze(spec).findings[0].plan.n
    assert howsure.analyze(spec | {"between_runs": "5%"}).findings[0].plan.n is None


@pytest.mark.parametrize(("orders", "is_clustered"), [(3, True), (1, False)])
def test_a_few_blank_ids_do_not_decide_whether_rows_are_independent(cli, write, orders, is_clustered):
    spent = iter(normal(0, 500))
    ids = [*(f"c{number}" for number in range(100) for _ in range(orders)), "", "", ""]
    rows = [f"{name},{'AB'[len(name) and int(name[1:]) % 2]},{next(spent):.2f}" for name in ids]
    done = cli("compare", write("d.csv", "\n".join(["customer_id,variant,revenue", *rows])))
    assert ("cluster_by: customer_id (" in done.out) == is_clustered
