"""What must hold for any data. The examples are seeded."""

from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import howsure
from helpers import bounds, finding, frame_of, spec_for
from howsure.numerics.series import Series
from howsure.report import numbers

STATISTICS = st.sampled_from(["mean", "proportion", "median", "p75", "shift"])
DESIGNS = st.sampled_from(["paired", "unpaired"])
SEEDS = st.integers(0, 10_000)


def sample(seed, statistic, n=None):
    random = np.random.default_rng(seed)
    n = n or random.integers(2, 19)
    if statistic == "proportion":
        return [(random.random(n) < random.random()).astype(float) for _ in range(2)]
    old = random.lognormal(3, random.random(), n)
    return [
        values.round(random.choice([0, 6])) + 1
        for values in (old, old * random.lognormal(random.normal(0, 0.3), 0.2, n))
    ]


@given(SEEDS, DESIGNS, STATISTICS, st.booleans())
def test_shuffling_rows_changes_no_estimate(seed, design, statistic, bootstrap):
    method = "bootstrap" if bootstrap and statistic in ("mean", "median") else None
    frame, spec = frame_of(*sample(seed, statistic)), spec_for(design, statistic, method=method)
    one, other = (howsure.analyze(spec, rows).findings[0] for rows in (frame, frame.sample(frac=1, random_state=seed)))
    assert (other.effect.value, *bounds(other.effect)) == approx((one.effect.value, *bounds(one.effect)), abs=1e-9)
    assert other.verdict == one.verdict


@given(SEEDS, DESIGNS, STATISTICS)
def test_swapping_the_systems_mirrors_the_result(seed, design, statistic):
    old, new = sample(seed, statistic)
    one = finding(design, old, new, statistic=statistic, hypothesis="less")
    other = finding(design, new, old, statistic=statistic, hypothesis="greater")
    mirrored = [None if end is None else -end for end in reversed(bounds(other.effect))]
    assert list(bounds(one.effect)) == approx(mirrored, abs=1e-9)
    assert (one.verdict, one.p_value) == (other.verdict, approx(other.p_value, rel=1e-6))


@given(SEEDS, DESIGNS, STATISTICS.filter("proportion".__ne__), st.sampled_from([1e-9, 1e-3, 60.0, 1e12]))
def test_rescaling_the_unit_changes_no_verdict(seed, design, statistic, factor):
    systems, keys = sample(seed, statistic), {"statistic": statistic, "hypothesis": {"less_than": "7.3%"}}
    one, other = finding(design, *systems, **keys), finding(design, *(factor * x for x in systems), **keys)
    assert (other.verdict, other.p_value) == (one.verdict, approx(one.p_value, rel=1e-5))


@given(SEEDS, DESIGNS, STATISTICS, st.booleans(), st.sampled_from([0.6, 0.9, 0.999]), st.booleans())
def test_p_values_are_where_the_verdict_turns(seed, design, statistic, is_relative, confidence, sequential):
    systems = sample(seed, statistic, 30)
    limit = "10% relative" if is_relative else 0.1
    claim = [{"less_than": limit}, {"greater_than": limit}, {"within": limit}, {"differs_from": limit}, "less"][
        seed % 5
    ]
    keys = {
        "statistic": statistic,
        "hypothesis": claim,
        "sequential": sequential and statistic != "shift",
    }
    found = finding(design, *systems, confidence=confidence, **keys)
    for p, verdict in ((found.p_value, "supported"), (found.p_refute, "refuted")):
        assert (found.verdict == verdict) == (p is not None and p < 1 - confidence)
        if p is not None and 1e-6 < p < 0.4 and not is_relative:
            assert finding(design, *systems, confidence=1 - p * 1.001, **keys).verdict == verdict
            assert finding(design, *systems, confidence=1 - p * 0.999, **keys).verdict == "inconclusive"


@given(SEEDS, st.integers(2, 9000), st.lists(st.floats(0, 1), max_size=6))
def test_a_series_is_the_same_however_it_is_cut(seed, n, cuts):
    values = np.random.default_rng(seed).lognormal(0, 1, n)
    places = 3 * np.arange(n)
    edges = sorted({0, n, *(int(cut * n) for cut in cuts)})
    whole, *parts = Series.of(values, 0, places), *(Series.of(values[a:b], a, places[a:b]) for a, b in pairwise(edges))
    merged = parts.pop()
    while parts:
        merged = parts.pop().followed_by(merged)
    for name in Series.__dataclass_fields__:
        assert getattr(merged, name) == approx(getattr(whole, name), rel=1e-10, abs=1e-9), name


@given(st.floats(-1e9, 1e9), st.integers(-3, 6), st.floats(-1e-3, 1e-3))
def test_rounding_never_crosses_zero_or_a_threshold(line, places, offset):
    line = round(line, 2)
    value = float(f"{line + offset:.15g}")
    shown = float(numbers.rounded(value, places, [line]).replace(",", ""))
    assert (np.sign(shown - line), np.sign(shown)) == (np.sign(value - line), np.sign(value))
