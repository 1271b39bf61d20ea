import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import signal, stats

import howsure
from helpers import bounds, codes, finding, normal
from howsure.caveats import Dependent, Drift, LooksPaired, Outliers

DRIFTING = 100 + signal.lfilter([1], [1, -0.8], normal(0, 200, 0))


def test_dependence_gives_the_plain_interval_and_the_remedies():
    found = finding("single", DRIFTING)
    caveat, plain = found.caveat(Dependent), stats.ttest_1samp(DRIFTING, 0).confidence_interval()
    assert (caveat.details["plain_low"], caveat.details["plain_high"]) == approx(tuple(plain))
    assert found.effect.low < plain.low < plain.high < found.effect.high
    assert all(key in caveat.message for key in ("cluster_by", "for_each", "warmup", "check_dependence: false"))
    assert bounds(finding("single", DRIFTING, check_dependence=False).effect) == approx(tuple(plain))


def test_drift_that_both_halves_of_a_pair_share_is_no_dependence():
    assert codes(finding("paired", DRIFTING, DRIFTING + normal(1, 200, 0, 1))) == []
    assert "dependent" in codes(finding("paired", normal(1, 200), normal(1, 200) + DRIFTING))


@pytest.mark.parametrize(
    "values", [[1] * 30 + [0] * 70, [3] * 20 + [1] * 20 + [2] * 20, sorted(DRIFTING, reverse=True)]
)
def test_rows_sorted_or_grouped_by_value_are_not_dependent(values):
    assert not {"dependent", "drift"} & set(codes(finding("single", values)))


def test_a_huge_value_does_not_hide_dependence_from_a_median():
    assert "dependent" in codes(finding("single", np.append(DRIFTING, 1e6), statistic="median"))


def test_drift_suggests_the_warmup_that_cures_it():
    values = np.concatenate([[190, 160, 140], normal(0, 40, sd=2)])
    assert finding("single", values).caveat(Drift).details["warmup"] == 3
    assert finding("single", values, warmup=1).caveat(Drift).details["warmup"] == 3
    assert codes(finding("single", values, warmup=3)) == []


def test_a_warm_up_inside_each_process_is_seen():
    values = normal(0, 200, sd=1).reshape(10, 20) + np.r_[30, 15, np.zeros(18)]
    rows = pd.DataFrame({"process": np.repeat(range(10), 20), "x": values.ravel()})
    spec = {"design": "single", "measure": "x", "cluster_by": "process"}
    assert "warmup: 2" in howsure.analyze(spec, rows).findings[0].caveat(Drift).message
    assert howsure.analyze(spec | {"warmup": 2}, rows).findings[0].effect.value == approx(values[:, 2:].mean())


@pytest.mark.parametrize(("sign", "bound"), [(1, "higher"), (-1, "lower")])
def test_the_conclusion_says_which_bound_skew_makes_optimistic(sign, bound):
    found = finding("single", sign * np.random.default_rng(1).lognormal(0, 1.2, 40), method="t")
    assert "skewed" in codes(found)
    assert f"the truth may be {bound} still" in found.conclusion


def test_an_outlier_is_named_and_kept():
    values = np.insert(normal(0, 20, sd=1), 9, 150)
    found = finding("single", values)
    assert found.caveat(Outliers).details["farthest"] == 150
    assert found.effect.value == approx(values.mean())


def test_overlooked_pairing():
    old = normal(0, 12)
    assert "pair_by" in finding("unpaired", old, old + normal(1, 12, 1, 1)).caveat(LooksPaired).message


def test_a_success_value_that_never_occurs():
    found = finding("single", ["pass", "fail"], measure={"column": "x", "success": "passed"})
    assert codes(found) == ["no_successes"]


def test_the_outlier_named_is_the_one_that_moves_the_result_most():
    old, new = np.insert(normal(0, 20, sd=1), 9, 120), np.insert(normal(1, 20, sd=1), 9, 900)
    caveat = finding("unpaired", old, new).caveat(Outliers)
    assert (caveat.system, caveat.farthest) == ("new", 900)
