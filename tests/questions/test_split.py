import math

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from statsmodels.stats import power, proportion

import howsure
from helpers import codes, refusal
from howsure.build.gate import gate
from howsure.caveats import SampleRatio
from howsure.models.counts.split import split_p_value

ROWS = {"design": "unpaired", "compare_by": "variant", "baseline": "A", "measure": "spend", "sampled": "users"}
GUESSES = {"design": "unpaired", "assume": {"A": {"mean": 100, "sd": 10}, "B": {"mean": 100, "sd": 10}}}
TENTH = {"A": "90%", "B": "10%"}


def users(**counts):
    variants = np.repeat(list(counts), list(counts.values()))
    return pd.DataFrame({"variant": variants, "spend": np.random.default_rng(0).normal(100, 10, len(variants))})


def counted(a, b, **keys):
    summary = {"A": {"n": a, "successes": a // 10}, "B": {"n": b, "successes": b // 7}}
    return howsure.analyze({"design": "unpaired", "summary": summary, **keys})


def plan_of(spec, data=None):
    return howsure.analyze(spec, data).findings[0].plan


def test_the_p_value_is_scipys():
    expected = stats.chisquare([5100, 2500, 2400], [5000, 2500, 2500]).pvalue
    assert split_p_value([5100, 2500, 2400], [2, 1, 1]) == approx(expected)
    assert split_p_value([95, 5], [0.99, 0.01]) == approx(2 * stats.binom.sf(4, 100, 0.01))


@pytest.mark.parametrize("hypothesis", ["greater", "less"])
def test_a_broken_split_neither_supports_nor_refutes(hypothesis):
    result = counted(10000, 9000, hypothesis=hypothesis, allocation="equal")
    (found,) = result.findings
    assert (found.verdict, found.p_value, found.p_refute) == ("inconclusive", 1, 1)
    assert gate(result, strict=False)[0] == 3
    assert "B got 47.37%" in found.conclusion


@pytest.mark.parametrize(
    ("counts", "keys", "is_doubted"),
    [
        ((10000, 9000), {"sampled": "users"}, True),
        ((10000, 9900), {"sampled": "users"}, False),
        ((10000, 5000), {"sampled": "users"}, False),
        ((10000, 9000), {"sampled": "requests"}, False),
        ((10000, 9000), {"sampled": "users", "allocation": "unplanned"}, False),
    ],
)
def test_a_nearly_even_split_of_users_is_checked_unasked(counts, keys, is_doubted):
    assert counted(*counts, **keys).verdict == ("inconclusive" if is_doubted else "supported")


def test_a_rate_in_each_variant_is_taken_to_be_of_users():
    frame = users(A=1000, B=820).assign(spend=lambda rows: (rows.spend > 110).astype(int))
    assert "sample_ratio" in codes(howsure.analyze(ROWS | {"sampled": None}, frame).findings[0])


def test_a_ranking_has_no_allocation():
    spec = ROWS | {
        "baseline": None,
        "rank": True,
        "allocation": "equal",
        "measure": {"column": "spend", "better": "higher"},
    }
    assert "`allocation` does not apply" in str(refusal(spec, users(A=9, B=9, C=9)))


def test_one_broken_system_withholds_every_comparison():
    findings = howsure.analyze(ROWS | {"allocation": "equal"}, users(A=1000, B=1000, C=700)).findings
    expected = stats.chisquare([1000, 1000, 700]).pvalue
    assert [one.caveat(SampleRatio).p_value for one in findings] == approx([expected] * 2)


def test_the_segments_of_a_broken_split_are_withheld_too():
    frame = users(A=1000, B=800).assign(device=["web", "phone"] * 900)
    findings = howsure.analyze(ROWS | {"segment_by": "device"}, frame).findings
    assert ["sample_ratio" in codes(one) for one in findings] == [True] * 3


@pytest.mark.parametrize("is_clustered", [False, True])
def test_units_are_counted_before_blanks_are_dropped(is_clustered):
    frame = users(A=1000, B=1000).assign(user_id=range(2000))
    frame.loc[1600:, "spend"] = np.nan
    spec = ROWS | {"allocation": "equal", "measure": {"column": "spend", "missing": "skip"}}
    if is_clustered:
        frame, spec = pd.concat([frame, frame[:1000]]), spec | {"cluster_by": "user_id"}
    assert "sample_ratio" not in codes(howsure.analyze(spec, frame).findings[0])


def test_an_unequal_plan_is_statsmodels():
    plan = plan_of(GUESSES | {"allocation": TENTH, "power": {"effect": 1}, "traffic": "7000/week"})
    test = power.TTestIndPower()
    assert plan.n_power == approx(test.solve_power(0.1, power=0.8, alpha=0.05, ratio=9), rel=0.005)
    assert plan.n_by_system == {"A": 9 * plan.n_power, "B": plan.n_power}
    assert plan.days == math.ceil(plan.n_power / 100)
    for n, size in ((700, plan.detectable_in_week), (1400, plan.detectable_in_two_weeks)):
        assert test.power(size / 10, n, 0.05, ratio=9) == approx(0.8, abs=0.005)


def test_an_unequal_plan_of_proportions_is_statsmodels():
    guesses = {"A": {"proportion": 0.1}, "B": {"proportion": 0.1}}
    plan = plan_of(GUESSES | {"assume": guesses, "allocation": TENTH, "power": {"effect": "1pp"}})
    expected = proportion.samplesize_proportions_2indep_onetail(0.01, 0.1, 0.8, ratio=9)
    assert plan.n_power == approx(expected, rel=0.03)


@pytest.mark.parametrize("statistic", ["mean", "median", "shift"])
def test_todays_split_forecasts_todays_width(statistic):
    spec = ROWS | {"measure": {"column": "spend", "statistic": statistic}, "allocation": TENTH}
    (found,) = howsure.analyze(spec, users(A=1800, B=200)).findings
    assert found.evidence.half_width_at(200) == approx(found.plan.half_width, rel=0.05)


def test_the_days_left_follow_a_plainly_uneven_split():
    plan = plan_of(ROWS | {"traffic": "100/day"}, users(A=1800, B=200))
    assert plan.more_days == math.ceil((plan.n_decide - 200) / 10)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"allocation": {"A": "90%", "B": "20%"}}, "add up to 110%"),
        ({"allocation": {"A": "50%", "b": "50%"}}, "no such system"),
        ({"allocation": "50/50"}, "does not say how"),
        ({"traffic": 5000}, "for a day or a week"),
        ({"traffic": "0/day"}, "no traffic"),
        ({"traffic": "5/day", "for_each": "country"}, "cannot be combined"),
        ({"allocation": "equal", "warmup": 2}, "cannot be combined"),
        ({"allocation": "equal", "design": "paired"}, "pairs get both"),
        ({"traffic": "5/day", "design": "single"}, "does not apply"),
        ({"allocation": TENTH, "measure": {"statistic": "median"}}, "only for a mean or a proportion"),
    ],
)
def test_what_cannot_be_done_is_refused(keys, cause):
    assert cause in str(refusal(GUESSES | keys))


def test_every_system_in_the_data_needs_a_share():
    assert "no share to" in str(refusal(ROWS | {"allocation": TENTH}, users(A=9, B=9, C=9)))
