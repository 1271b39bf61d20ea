import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import signal, stats
from statsmodels.stats import power, proportion

import howsure
from helpers import benchmark, finding, from_figures, normal
from howsure.planner import Accuracy, Goals

EQUAL = {"old": {"mean": 100, "sd": 10}, "new": {"mean": 100, "sd": 10}}


@given(st.floats(0.05, 50), st.floats(0.5, 0.999), st.sampled_from(["single", "paired", "unpaired"]))
def test_the_planned_n_meets_the_target_and_one_fewer_does_not(sd, confidence, design):
    guess, systems = {"mean": 0, "sd": sd}, 2 if design == "unpaired" else 1
    assume = {"a": guess, "b": guess} if systems == 2 else guess
    n = from_figures(design, assume=assume, accuracy=1, confidence=confidence).plan.n

    def half_width(n):
        return stats.t.ppf((1 + confidence) / 2, systems * (n - 1)) * sd * math.sqrt(systems / n)

    assert half_width(n) <= 1
    assert n == 2 or half_width(n - 1) > 1


@given(st.floats(0.01, 0.99), st.floats(0.002, 0.1))
def test_the_same_for_a_proportion(share, target):
    n = from_figures("single", assume={"proportion": share}, accuracy=target).plan.n
    widths = [np.ptp(proportion.proportion_confint(share * size, size, method="beta")) / 2 for size in (n, n - 1)]
    assert widths[0] <= target < widths[1]


@pytest.mark.parametrize(("claim", "alternative"), [("different", "two-sided"), ("greater", "larger")])
def test_power_matches_statsmodels(claim, alternative):
    keys = {"hypothesis": claim, "power": {"effect": 4, "target": "85%"}}
    solved = {"effect_size": 0.4, "alpha": 0.05, "power": 0.85, "alternative": alternative}
    assert from_figures("unpaired", assume=EQUAL, **keys).plan.n_power == math.ceil(
        power.TTestIndPower().solve_power(**solved)
    )
    assert from_figures("paired", assume={"sd": 10}, **keys).plan.n_power == math.ceil(
        power.TTestPower().solve_power(**solved)
    )


def test_power_for_equivalence_is_reached_in_simulation():
    n = from_figures("unpaired", assume=EQUAL, hypothesis={"within": 5}, power={"effect": 0}).plan.n_power
    old, new = np.random.default_rng(0).normal(100, 10, (2, 8000, n))
    low, high = stats.ttest_ind(new, old, axis=1, equal_var=False).confidence_interval(0.9)
    assert np.mean((low >= -5) & (high <= 5)) == approx(0.805, abs=0.015)


def test_power_for_proportions_is_near_statsmodels():
    found = from_figures(
        "unpaired", assume={"a": {"proportion": 0.1}, "b": {"proportion": 0.1}}, power={"effect": "2pp"}
    )
    assert found.plan.n_power == approx(proportion.samplesize_proportions_2indep_onetail(0.02, 0.1, 0.8), rel=0.01)


def test_the_detectable_effect_has_80_percent_power():
    values = normal(0, 15)
    detectable = finding("single", values, hypothesis={"greater_than": 100}).plan.detectable
    assert power.TTestPower().power(detectable / values.std(ddof=1), 15, 0.05, alternative="larger") == approx(0.8)


def test_n_decide_is_the_first_count_that_settles_the_claim():
    def at(n):
        return from_figures("single", summary={"n": n, "mean": 1, "sd": 4}, hypothesis="greater")

    n = at(10).plan.n_decide
    assert (at(n - 1).verdict, at(n).verdict) == ("inconclusive", "supported")


@pytest.mark.parametrize("statistic", ["median", "p90", "shift"])
def test_a_study_of_the_planned_size_has_about_the_planned_width(statistic):
    keys = {"statistic": statistic, "accuracy": 0.5, "check_dependence": False}
    from_pilot = finding("single", normal(0, 3000), **{**keys, "accuracy": 0.1}).plan.n / 25
    guessed = from_figures(
        "single", measure={"statistic": statistic}, assume={"mean": 100, "sd": 10}, accuracy=0.5
    ).plan.n
    widths = [finding("single", normal(seed, guessed), **keys).plan.half_width for seed in range(8)]
    assert np.mean(widths) == approx(0.5, rel=0.15)
    assert from_pilot == approx(guessed, rel=0.5)


def test_plans_allow_for_dependence_and_for_multiplicity():
    drifting = 100 + signal.lfilter([1], [1, -0.8], normal(0, 400, 0))
    assert (
        finding("single", drifting, accuracy=1).plan.n
        > 4 * finding("single", drifting, accuracy=1, check_dependence=False).plan.n
    )
    three = EQUAL | {"newer": EQUAL["new"]}
    assert (
        from_figures("unpaired", assume=three, accuracy=2).plan.n
        == from_figures("unpaired", assume=EQUAL, accuracy=2, confidence=0.975).plan.n
    )


@pytest.mark.parametrize(("between", "advice"), [(5.0, "cannot reach the target"), (0.0, "would also meet the target")])
def test_nested_runs_say_where_the_variance_is(between, advice):
    values = np.repeat(normal(0, 15, 100, between), 10) + normal(1, 150, 0, 5)
    rows = pd.DataFrame({"run": np.repeat(range(15), 10), "x": values})
    result = howsure.analyze({"design": "single", "measure": "x", "cluster_by": "run", "accuracy": 0.4}, rows)
    # The intraclass correlation, from SciPy's one-way analysis of variance.
    ratio = stats.f_oneway(*values.reshape(15, 10)).statistic
    assert result.findings[0].variance.between == approx(max((ratio - 1) / (ratio + 9), 0))
    assert advice in result.to_markdown()


def test_the_plan_is_a_sentence(cli, write):
    spec = write("s.yaml", "design: single\nmeasure: {unit: ms}\nsummary: {n: 10, mean: 20, sd: 5}\naccuracy: 5%\n")
    assert "89 more runs, 99 in all, give ±5% at 95%" in cli("plan", spec).out


def test_settling_a_tail_percentile_heeds_the_bound_that_decides():
    refutable = finding("single", normal(0, 20), statistic="p95", hypothesis={"greater_than": 150})
    # The largest of n values bounds p95 from above once 0.95 ** n < 0.05.
    assert refutable.plan.n_decide == 59
    values = stats.lognorm.ppf(np.random.default_rng(0).permutation(100) / 100 + 0.005, 1)
    far = finding("single", values, statistic="p95", hypothesis={"less_than": 7})
    assert far.plan.n_decide == approx(
        100 * ((far.effect.high - far.effect.value) / (7 - far.effect.value)) ** 2, abs=1
    )


def test_a_percentile_plan_grows_the_system_that_is_noisy():
    keys = {"statistic": "median", "accuracy": 0.8}
    n = finding("unpaired", normal(0, 1000, sd=20), normal(1, 30, sd=2), **keys).plan.n
    # A normal median's standard error is sd √(π / 2n).
    assert n == approx((1.96 * np.hypot(20, 2) / 0.8) ** 2 * np.pi / 2, rel=0.4)


def test_the_power_for_a_tail_percentile_is_the_binomial_one():
    keys = {"assume": {"mean": 10, "sd": 1}, "hypothesis": {"less_than": 12.9}, "power": {"effect": 12.326}}
    n = from_figures("single", measure={"statistic": "p99"}, **keys).plan.n_power
    counts = np.arange(2, 1000)
    real = stats.binom.cdf(stats.binom.ppf(0.05, counts, 0.01) - 1, counts, stats.norm.sf(2.9))
    assert n == counts[real >= 0.8][0]


def test_a_range_that_ends_at_all_plans_as_a_limit_does():
    plans = [
        from_figures("single", summary={"n": 100, "successes": 99}, hypothesis=claim, power={"effect": "99.9%"}).plan
        for claim in ({"between": ["95%", "100%"]}, {"greater_than": "95%"})
    ]
    assert plans[0] == plans[1] and plans[0].n_power == 59


def test_what_is_detectable_for_a_ratio_of_proportions_is_detected():
    from statsmodels.stats.proportion import score_test_proportions_2indep

    summary = {"old": {"n": 500, "successes": 25}, "new": {"n": 500, "successes": 60}}
    beyond = from_figures("unpaired", summary=summary, hypothesis={"greater_than": "100% relative"}).plan.detectable
    counts = np.random.default_rng(0).binomial(500, [0.1 + beyond, 0.05], (1000, 2))
    tests = [score_test_proportions_2indep(new, 500, old, 500, 2, "ratio", "larger") for new, old in counts]
    assert np.mean([test.pvalue < 0.05 for test in tests]) == approx(0.8, abs=0.04)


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
    simulation, guess = benchmark("coverage"), {"mean": 100, "sd": 10}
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


@pytest.mark.parametrize(
    ("half_width", "needed", "expected"),
    [(1.0, 7, (True, 7, 0)), (1.0, None, (True, None, 0)), (3.0, 25, (False, 25, 15)), (2.1, 10, (False, 11, 1))],
)
def test_every_question_counts_what_more_a_target_needs_alike(half_width, needed, expected):
    plan = Accuracy(Goals(accuracy=2.0), 2.0, 10, half_width).plan(needed)
    assert (plan.met, plan.n, plan.more) == expected
