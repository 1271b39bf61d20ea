"""Paired and anytime-valid percentiles, and their relative change. The data is simulated."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import integrate, signal, stats

import howsure
from helpers import bounds, codes, finding, frame_of, from_figures, spec_for


def pairs(seed, n, correlation=0.9):
    """Lognormal, with every percentile 20% higher in the candidate."""
    one, other = np.random.default_rng(seed).normal(size=(2, n))
    return np.exp(one), 1.2 * np.exp(correlation * one + np.sqrt(1 - correlation**2) * other)


def studies(draw, count, statistic):
    frame = pd.concat([frame_of(*draw(seed)).assign(study=seed) for seed in range(count)])
    spec = spec_for("paired", statistic, for_each="study", multiplicity="none")
    return howsure.analyze(spec, frame).findings


def test_a_paired_median_is_narrower_with_closer_pairs_and_still_covers():
    loose, close = (studies(lambda seed, r=r: pairs(seed, 100, r), 150, "median") for r in (0, 0.9))
    assert 0.93 <= np.mean([one.relative.low <= 0.2 <= one.relative.high for one in close]) < 1
    # In large samples the ratio is √(1 - 2 arcsin(0.9) / π) = 0.54, by Sheppard's formula.
    widths = [np.mean([one.plan.half_width for one in found]) for found in (loose, close)]
    assert widths[1] / widths[0] == approx(0.54, abs=0.06)


def test_a_median_beside_a_gap_between_two_modes_is_covered():
    def draw(seed):
        old, new = np.log(pairs(seed, 100)) - [[0], [np.log(1.2)]]
        return [scale * (100 + 3 * z + 30 * (z > 0.1)) for scale, z in ((1, old), (1.2, new))]

    assert np.mean([one.effect.low <= 20 <= one.effect.high for one in studies(draw, 150, "median")]) >= 0.93


@pytest.mark.parametrize("sequential", [False, True])
def test_pairs_in_any_order_give_one_interval(sequential):
    old, new = pairs(1, 80)
    one, other = (
        finding("paired", old[order], new[order], statistic="p75", sequential=sequential, check_dependence=False)
        for order in (np.arange(80), np.argsort(old))
    )
    assert (*bounds(one.effect), *bounds(one.relative)) == approx((*bounds(other.effect), *bounds(other.relative)))


@pytest.mark.parametrize("design", ["single", "paired", "unpaired"])
@pytest.mark.parametrize("sequential", [False, True])
def test_the_p_value_is_the_confidence_at_which_the_verdict_turns(design, sequential):
    old, new = pairs(2, 200)
    systems, claim = ([old], {"less_than": 1.6}) if design == "single" else ([old, 1.3 * new], "greater")
    keys = {"statistic": "median", "sequential": sequential, "hypothesis": claim}
    p = finding(design, *systems, **keys).p_value
    verdicts = [finding(design, *systems, confidence=1 - p * factor, **keys).verdict for factor in (1.1, 0.9)]
    assert verdicts == ["supported", "inconclusive"]


def test_an_anytime_bound_is_where_the_mixture_reaches_its_limit():
    def factor(below):
        """By numerical integration over the shares under a half, with the prior Beta(15, 15)."""
        mixed = integrate.quad(lambda p: stats.binom.pmf(below, 100, p) * 2 * stats.beta.pdf(p, 15, 15), 0, 0.5)[0]
        return mixed / stats.binom.pmf(below, 100, 0.5)

    values = np.random.default_rng(0).permutation(100) + 1.0
    low, high = bounds(finding("single", values, statistic="median", sequential=True).effect)
    assert factor(low - 1) > 40 > factor(low) and high == 101 - low


def test_an_anytime_plan_comes_true():
    old, new = pairs(3, 20_000)
    keys = {"statistic": "median", "sequential": True, "accuracy": "5%"}
    n = finding("paired", old[:1000], new[:1000], **keys).plan.n
    later = finding("paired", old[:n], new[:n], **keys).relative
    assert (later.high - later.low) / 2 == approx(0.05, rel=0.3)


def test_a_plan_from_guesses_pays_for_looking():
    keys = {"measure": {"column": "x", "statistic": "median"}, "assume": {"mean": 100, "sd": 10}, "accuracy": "2%"}
    fixed, anytime = (from_figures("single", sequential=sequential, **keys).plan.n for sequential in (False, True))
    assert anytime / fixed == approx(1.6**2, rel=0.15)


def test_clusters_widen_an_anytime_median():
    random = np.random.default_rng(4)
    rows = pd.DataFrame({"x": np.repeat(random.normal(100, 10, 40), 10) + random.normal(0, 3, 400)})
    rows["run"] = rows.index // 10
    spec = spec_for("single", "median", check_dependence=False)
    widths = [
        howsure.analyze(spec | keys, rows).findings[0].plan.half_width
        for keys in ({"sequential": True}, {"sequential": True, "cluster_by": "run"})
    ]
    assert widths[1] > 2 * widths[0]


@pytest.mark.parametrize("design", ["paired", "unpaired"])
@pytest.mark.parametrize("keys", [{}, {"sequential": True}, {"method": "bootstrap"}])
@pytest.mark.parametrize(("statistic", "n"), [("median", 5), ("p10", 20), ("p90", 20), ("median", 40)])
def test_positive_values_always_have_a_relative_change(design, keys, statistic, n):
    old, new = pairs(5, n)
    found = finding(design, old, new, statistic=statistic, **keys)
    share = {"median": 0.5, "p10": 0.1, "p90": 0.9}[statistic]
    assert found.relative.value == approx(np.quantile(new, share) / np.quantile(old, share) - 1)
    assert (found.relative.low is None, found.relative.high is None) == tuple(
        end is None for end in bounds(found.effect)
    )
    assert "baseline_near_zero" not in codes(found) and (found.relative.low is None or found.relative.low >= -1)


@pytest.mark.parametrize("statistic", ["median", "shift"])
def test_only_a_drift_in_the_ratio_widens_pairs(statistic):
    random = np.random.default_rng(6)
    load = 100 * np.exp(signal.lfilter([1], [1, -0.95], random.normal(0, 0.1, 200)))
    old, new = load * random.lognormal(0, 0.01, (2, 200))
    assert "dependent" not in codes(finding("paired", old, 1.5 * new, statistic=statistic))
    assert "dependent" in codes(finding("paired", old, new * load / 50, statistic=statistic))
