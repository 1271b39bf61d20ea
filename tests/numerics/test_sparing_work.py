"""Short cuts for large studies give what the long way does. The data is simulated."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import fft, stats

import howsure
from howsure.intervals.method import FromBounds
from howsure.intervals.percentiles.order_statistics import OrderStatistics
from howsure.intervals.percentiles.paired import PairedPercentile
from howsure.models.counts import fit
from howsure.models.counts.curve import CorrectedChiSquare, curve_holds, moments_of
from howsure.numerics.roots import last_positive
from howsure.numerics.samples import Sample
from howsure.numerics.series import Series

SHAPES = {
    "straight": lambda at: 700.5 - at,
    "curved": lambda at: 5 - at**0.25,
    "steps": lambda at: 3 - at // 100,
    "unbounded": lambda at: 1.0 if at < 333 else -np.inf,
    "never zero": lambda at: 1.0,
    "never above zero": lambda at: -at,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_last_positive_is_what_trying_every_number_finds(shape):
    expected = max((at for at in range(4096) if SHAPES[shape](at) > 0), default=None)
    assert last_positive(SHAPES[shape], 0, 4096) == expected


def test_a_paired_medians_p_value_is_the_error_rate_at_which_its_interval_reaches_zero():
    random = np.random.default_rng(1)
    before = random.lognormal(size=60)
    data = {"before": before, "after": before * random.lognormal(0.2, 0.2, 60)}
    spec = {"design": "paired", "baseline": "before", "measure": {"name": "time", "statistic": "median"}}
    p_value = howsure.analyze(spec, pd.DataFrame(data)).findings[0].p_value
    effect = howsure.analyze(spec | {"confidence": 1 - p_value}, pd.DataFrame(data)).findings[0].effect
    assert effect.low == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(("n", "places"), list(product([9, 50, 500], [0, 1, 2, 12])))
def test_a_paired_medians_p_values_are_those_of_plain_bisection_with_or_without_ties(n, places):
    random = np.random.default_rng(1)
    for change in np.linspace(-0.3, 0.3, 15):
        before = random.lognormal(2, 0.5, n)
        halves = np.round([before, before * random.lognormal(change, 0.1, n)], places)
        parts = (OrderStatistics(Sample("", Series.of(half), n, columns={"value": half}), 0.5, None) for half in halves)
        effect = PairedPercentile(*parts).effect
        plain = FromBounds(effect.value, effect.bound)
        assert (effect.p_above(0), effect.p_below(0)) == (plain.p_above(0), plain.p_below(0))


def test_haldanes_moments_are_those_of_scipys_multinomial():
    n, shares = 7, np.array([0.1, 0.3, 0.6])
    tables = np.array([table for table in product(range(n + 1), repeat=3) if sum(table) == n])
    chances, values = stats.multinomial.pmf(tables, n, shares), stats.chisquare(tables, n * shares, axis=1).statistic
    mean = chances @ values
    assert moments_of(n, shares) == pytest.approx((mean, *(chances @ (values - mean) ** power for power in (2, 3))))


def exact_distribution(labels_by_count):
    """Of Pearson's statistic, by convolution. Multinomial counts are SciPy's Poisson counts, given their sum."""
    n, grid = sum(mean * labels for mean, labels in labels_by_count.items()), max(labels_by_count)
    sums, steps, transform = int(7 * n**0.5), grid * 512, 1
    for mean, labels in labels_by_count.items():
        gaps, chances = np.arange(-mean, 60), np.zeros((sums, steps))
        np.add.at(chances, (gaps % sums, gaps**2 * (grid // mean) % steps), stats.poisson.pmf(gaps + mean, mean))
        transform = transform * fft.rfft2(chances) ** labels
    chances = fft.irfft(transform.mean(axis=0))
    return np.arange(steps) / grid, chances / chances.sum()


@pytest.mark.parametrize(
    "labels_by_count",
    [{1: 100}, {5: 100}, {20: 100}, {4: 25}, {20: 25}, {2: 1, 8: 29}, {4: 1, 16: 24}, {1: 1, 8: 99}, {2: 50, 8: 50}],
    ids=str,
)
def test_the_corrected_curve_keeps_to_its_error_rate(labels_by_count):
    expected = np.repeat(list(labels_by_count), list(labels_by_count.values()))
    n, shares = expected.sum(), expected / expected.sum()
    values, chances = exact_distribution(labels_by_count)
    p_values = np.vectorize(CorrectedChiSquare(n, shares).p_value)(values)
    for alpha in (0.05, 0.01, 1e-3, 2.5e-4, 4e-5):
        assert curve_holds(n, shares, alpha)
        assert 0.25 * alpha < chances[p_values < alpha].sum() <= alpha


@pytest.mark.parametrize(("n", "labels", "alpha"), [(200, 20, 0.01), (90, 100, 0.01), (30, 30, 0.01), (500, 100, 1e-5)])
def test_no_curve_serves_few_labels_sparse_counts_or_the_far_tail(n, labels, alpha):
    assert not curve_holds(n, np.full(labels, 1 / labels), alpha)


@pytest.mark.parametrize(("groups", "method"), [(2, "simulated p-value"), (60, "corrected for small counts")])
def test_only_a_study_too_large_to_simulate_takes_the_curve(groups, method):
    tables = np.random.default_rng(1).multinomial(np.arange(400, 400 + groups), np.full(40, 1 / 40))
    rows = [(f"g{group}", f"l{label}", count) for (group, label), count in np.ndenumerate(tables)]
    spec = {"design": "categories", "measure": "label", "count": "count", "for_each": "group", "expected": "equal"}
    models = howsure.analyze(spec, pd.DataFrame(rows, columns=["group", "label", "count"])).models
    assert all(model.method.endswith(method) for model in models)
    assert [model.p_value for model in models] == pytest.approx(stats.chisquare(tables, axis=1).pvalue, abs=0.02)


def test_groups_of_many_sizes_share_a_few_simulations(monkeypatch):
    random = np.random.default_rng(1)
    rows = [
        (f"g{size}", f"l{label}", count)
        for size in range(200, 220)
        for label, count in enumerate(random.multinomial(size, np.full(20, 0.05)))
    ]
    frame = pd.DataFrame(rows, columns=["group", "label", "count"])
    spec = {"design": "categories", "measure": "label", "count": "count", "for_each": "group", "expected": "equal"}
    monkeypatch.setattr(fit, "_MOST_CELLS_IN_ALL", 1_000_000)
    fit._simulated.cache_clear()
    found = [model.p_value for model in howsure.analyze(spec, frame).models]
    expected = [stats.chisquare(own["count"]).pvalue for _, own in frame.groupby("group")]
    assert (fit._simulated.cache_info().misses, found) == (1, pytest.approx(expected, abs=0.03))
