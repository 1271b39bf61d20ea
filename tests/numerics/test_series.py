"""The expected values are NumPy's."""

import numpy as np
from pytest import approx

from howsure.numerics.series import Series, quantile_of_sorted


def test_a_long_series_is_summarised_as_a_whole():
    values = np.random.default_rng(1).lognormal(size=700_001)
    series, centred = Series.of(values, places=np.arange(len(values))), values - values.mean()

    assert (series.mean, series.variance, series.m3) == approx((values.mean(), values.var(ddof=1), (centred**3).sum()))
    assert series.lag_one == approx(centred[1:] @ centred[:-1] / (centred @ centred))
    assert series.batches == approx(np.add.reduceat(centred, np.arange(0, len(values), series.stride)))
    assert np.array_equal(series.thinned, values[:: series.stride])
    assert np.array_equal(series.places, np.arange(0, len(values), series.stride))


def test_quantiles_are_numpys_to_the_last_bit():
    random = np.random.default_rng(2)
    for n in range(1, 60):
        ordered = np.sort(random.normal(size=n))
        for share in (0.1, 0.5, 0.9, 0.99):
            assert quantile_of_sorted(ordered, share) == np.quantile(ordered, share)
