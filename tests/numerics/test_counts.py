from itertools import product

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from howsure.models.counts.fit import pearson_test
from howsure.models.counts.share import count_for
from howsure.models.counts.streaks import design_effect_of


def fit(counts, shares, **keys):
    return pearson_test(np.array(counts, float), np.array(shares), 0.05, **keys)


def test_large_counts_match_scipy():
    counts, shares = [315, 108, 101, 32], np.array([9, 3, 3, 1]) / 16
    assert fit(counts, shares)[:2] == pytest.approx(tuple(stats.chisquare(counts, 556 * shares)))


def test_small_counts_match_a_sum_over_scipys_multinomial():
    counts, shares = (2, 3, 4), np.array([0.6, 0.3, 0.1])
    tables = np.array([table for table in product(range(10), repeat=3) if sum(table) == 9])
    statistics = stats.chisquare(tables, 9 * shares, axis=1).statistic
    extreme = tables[statistics >= stats.chisquare(counts, 9 * shares).statistic - 1e-9]
    found = fit(counts, shares)
    assert (found.reference, found.p_value) == ("exact", pytest.approx(stats.multinomial.pmf(extreme, 9, shares).sum()))


def test_a_simulated_p_value_is_near_the_curves_and_never_zero():
    counts, shares = [25, 12, 14, 20, 18, 11], [1 / 6] * 6
    found = fit(counts, shares)
    assert (found.reference, found.p_value) == ("simulated", pytest.approx(stats.chisquare(counts).pvalue, abs=0.01))
    assert fit([100, 0, 0, 0, 0, 0], shares).p_value == pytest.approx(1 / 50_001)


@pytest.mark.parametrize("n", [6, 16, 100, 599, 600, 640, 900])
def test_a_fair_coin_keeps_its_error_rate(n):
    alarms = [heads for heads in range(n + 1) if fit([heads, n - heads], [0.5, 0.5]).p_value < 0.05]
    assert 0.015 < stats.binom.pmf(alarms, n, 0.5).sum() <= 0.055


def test_a_planned_count_gives_its_width_in_statsmodels():
    n = count_for(0.02, 0.25, 0.025, 1.0)
    low, high = proportion_confint(n / 4, n, method="beta")
    assert (high - low) / 2 == pytest.approx(0.02, rel=1e-3)


def effect_of_order(codes):
    return design_effect_of(np.bincount(codes), np.count_nonzero(np.diff(codes)))


def test_only_streaks_in_unsorted_rows_have_a_design_effect():
    throws = np.random.default_rng(0).integers(6, size=5000)
    assert effect_of_order(throws) == effect_of_order(np.sort(throws)) == 1
    # Every other row repeats the last, which is a correlation of 1/2: (1 + r) / (1 - r) = 3.
    assert effect_of_order(throws.repeat(2)) == pytest.approx(3, rel=0.05)
