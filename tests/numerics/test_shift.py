"""The shift on data that fools a plain rank test."""

import numpy as np
from pytest import approx

from helpers import finding, normal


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
