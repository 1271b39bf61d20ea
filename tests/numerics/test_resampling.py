import numpy as np
import pytest

from howsure.intervals.resampling import resampled


@pytest.mark.parametrize("sizes", [(7, 12), (5000, 4000)], ids=["shared", "too large to share"])
def test_counts_are_those_of_numpys_seeded_picks_among_the_sorted_units(sizes):
    """Released reports depend on this stream. The systems take turns, in batches of 2 ** 21 cells."""
    units = [np.random.default_rng(n).normal(size=n) for n in sizes]
    parts = list(resampled(units, False, max(sizes), 4999, seed=5))
    random, batch = np.random.default_rng(5), min(2**21 // max(sizes), 4999)

    for at, values in enumerate(units):
        counts = np.concatenate([part[at] for part in parts])
        picks = np.argsort(values)[random.integers(len(values), size=(batch, len(values)))]
        assert len(counts) == 4999
        assert np.array_equal(counts[:batch], [np.bincount(row, minlength=len(values)) for row in picks])
