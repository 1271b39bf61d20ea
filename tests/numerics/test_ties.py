"""Rounded, tied and constant values."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from helpers import bounds, codes, finding


def test_a_few_equal_values_are_not_taken_for_a_known_mean():
    new = [10, 11, 11, 10, 11, 10] * 3
    found, sd = finding("unpaired", [10] * 3, new), np.std(new, ddof=1)
    welch = stats.ttest_ind_from_stats(10.5, sd, 18, 10, sd, 3, equal_var=False)
    assert (found.verdict, found.p_value, codes(found)) == ("inconclusive", approx(welch.pvalue), ["one_constant"])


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
