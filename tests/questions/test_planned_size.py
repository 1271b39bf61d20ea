"""Anytime-valid intervals that are tuned to a planned size. The data is simulated."""

import math

import numpy as np
import pytest
from scipy import integrate, stats

import howsure
from helpers import benchmark, bounds, finding, frame_of, from_figures, normal, spec_for
from howsure.intervals.binomial import BetaMixture
from howsure.numerics.reference import Anytime
from howsure.questions import sampled

GUESS = {"mean": 100, "sd": 10}
MEANS = {"old": GUESS, "new": GUESS}
RATES = {"old": {"proportion": 0.1}, "new": {"proportion": 0.1}}
PAIRS = {"baseline_mean": 100, "mean": 0, "sd": 14}
POWER = {"hypothesis": "different", "power": {"effect": "0.5%"}}
PLANS = [
    ("single", "mean", {"assume": GUESS, "accuracy": "0.2%"}),
    ("single", "median", {"assume": GUESS, "accuracy": "0.25%"}),
    ("single", "proportion", {"assume": RATES["old"], "accuracy": "0.6pp"}),
    ("paired", "mean", {"assume": PAIRS, **POWER}),
    ("paired", "proportion", {"assume": RATES, "accuracy": "1pp"}),
    ("unpaired", "mean", {"assume": MEANS, **POWER}),
    ("unpaired", "mean", {"assume": MEANS, "accuracy": "0.3%", "allocation": {"old": "75%", "new": "25%"}}),
    ("unpaired", "p90", {"assume": MEANS, "accuracy": "0.4%"}),
    ("unpaired", "proportion", {"assume": RATES, "accuracy": "1pp"}),
]


@pytest.fixture
def tunings(monkeypatch):
    """The size that each analysis was tuned to."""
    found, planned_size = [], sampled.planned_size
    monkeypatch.setattr(sampled, "planned_size", lambda *given: found.append(planned_size(*given)) or found[-1])
    return found


def systems_for(design, statistic, n, times=1):
    sizes = [n] if design == "single" else [n * times, n]
    values = [normal(seed, size) for seed, size in enumerate(sizes)]
    return [(one > 112.8).astype(int) for one in values] if statistic == "proportion" else values


def width(found):
    return found.effect.high - found.effect.low


def test_the_boundary_is_that_of_confseq():
    # Its tests give normal_mixture_bound(100, 0.05, 100, 0.05) as 30.35209, with a prior weight of 12.60056.
    assert 10 * Anytime(126).critical(0.025, math.inf, 100) == pytest.approx(30.35209, abs=1e-4)


@pytest.mark.parametrize(("tail", "factor"), [(0.025, 20), (0.05, 10)])
def test_a_bound_lies_at_the_bayes_factor_that_scipy_integrates(tail, factor):
    n, prior = 40, stats.norm(0, 1 / math.sqrt(50))
    t = Anytime(500).critical(tail, n - 1, n)
    mixed, _ = integrate.quad(lambda size: stats.nct.pdf(t, n - 1, size * math.sqrt(n)) * prior.pdf(size), -0.6, 1.2)
    assert mixed / stats.t.pdf(t, n - 1) == pytest.approx(factor, rel=1e-4)
    assert Anytime(500).beyond(t, n - 1, n) == pytest.approx(tail)


def test_a_proportions_bound_lies_at_the_bayes_factor_that_scipy_integrates():
    low, _ = BetaMixture(0.3, 400, Anytime(2000)).bounds(0.025)
    prior = stats.beta(200 * low, 200 * (1 - low))
    mixed, _ = integrate.quad(lambda share: stats.binom.pmf(120, 400, share) * prior.pdf(share), low, 0.6)
    assert mixed / prior.sf(low) / stats.binom.pmf(120, 400, low) == pytest.approx(40, rel=1e-4)


@pytest.mark.parametrize(("design", "statistic", "keys"), PLANS)
def test_the_plan_is_the_tuning_before_and_after_data(design, statistic, keys, tunings):
    plan = from_figures(design, measure={"name": "x", "statistic": statistic}, sequential=True, **keys).plan
    n, times = plan.n or plan.n_power, 3 if "allocation" in keys else 1
    finding(design, *systems_for(design, statistic, 50, times), statistic=statistic, sequential=True, **keys)
    systems = systems_for(design, statistic, n, times)
    tuned = finding(design, *systems, statistic=statistic, sequential=True, check_dependence=False, **keys)
    assert tunings == [n, n, n]
    fixed, untuned = (
        finding(design, *systems, statistic=statistic, sequential=is_sequential, check_dependence=False)
        for is_sequential in (False, True)
    )
    assert width(tuned) < 0.9 * width(untuned)
    # A percentile's bounds are values of the sample, so their ratio is noisy.
    assert width(tuned) / width(fixed) < (1.6 if statistic in ("mean", "proportion") else 1.7)


def test_a_million_users():
    looking = benchmark("sequential")
    assert looking.width_with_a_plan(10**6, None) == pytest.approx(2.13, abs=0.01)
    assert looking.width_with_a_plan(10**6, 10**6) < 1.56


def test_groups_systems_and_a_split_that_only_the_data_has_leave_the_tuning_alone(tunings):
    keys = {"assume": MEANS, "accuracy": "0.3%", "sequential": True}
    n = from_figures("unpaired", **keys).plan.n
    rows = frame_of(normal(0, 3000), normal(1, 600))
    howsure.analyze(spec_for("unpaired", traffic="1000/day", **keys), rows)
    rows.loc[:300, "system"] = "other"
    rows["site"] = np.arange(len(rows)) % 3
    howsure.analyze(spec_for("unpaired", for_each="site", **keys), rows)
    assert tunings == [n, n, n]


def test_a_count_that_has_been_only_0_or_1_keeps_the_tuning(tunings):
    keys = {"assume": {"mean": 2, "sd": 3}, "accuracy": 0.1, "sequential": True}
    n = from_figures("single", **keys).plan.n
    assert finding("single", [0, 1] * 20, **keys).statistic == "proportion"
    assert tunings == [n, n]


@pytest.mark.parametrize(
    "keys",
    [
        {"accuracy": "0.1%"},
        {"assume": GUESS},
        {"assume": {"sd": 10}, "accuracy": "0.1%"},
        {"assume": GUESS, "accuracy": "10%"},
        {"run": {"commands": {"a": "true"}, "budget": 12}},
        {"run": {"commands": {"a": "true"}, "budget": "1 min"}},
        {"run": {"commands": {"a": "true"}, "budget": 5000}, "accuracy": "1%"},
        {"run": {"commands": {"a": "true"}, "budget": 5000, "until": "verdict"}},
    ],
    ids=["no guess", "no goal", "no plan", "small plan", "small budget", "time", "limit", "gate"],
)
def test_the_default_tuning_stays(keys):
    values, common = normal(0, 15), {"sequential": True, "hypothesis": {"less_than": 120}}
    found = finding("single", values, **common, **keys)
    assert found.verdict == "supported"
    assert bounds(found.effect) == bounds(finding("single", values, **common).effect)


def test_a_budget_that_is_always_spent_is_the_size(tunings):
    systems = systems_for("paired", "median", 5000)
    keys = {"statistic": "median", "sequential": True, "check_dependence": False}
    tuned = finding("paired", *systems, run={"commands": {"old": "true", "new": "true"}, "budget": 5000}, **keys)
    assert width(tuned) < width(finding("paired", *systems, **keys))
    assert tunings == [5000, None]


def test_too_few_values_for_a_large_plan_say_how_many_give_bounds():
    keys = {"assume": GUESS, "accuracy": "0.1%", "sequential": True}
    early = finding("single", normal(0, 50), **keys)
    assert bounds(early.effect) == (None, None)
    (needed,) = (caveat.needed for caveat in early.caveats if caveat.code == "too_few")
    assert finding("single", normal(0, needed), **keys).effect.low is not None


def test_skewed_data_is_seldom_ever_wrong():
    looking = benchmark("sequential")
    lognormal = next(one for one in looking.SCENARIOS if one.data == "lognormal")
    assert 0 < looking.ever_wrong_tuned(lognormal, 1000, 1000) < 0.05
