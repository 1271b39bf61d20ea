"""What a gate does with a claim that the interval leaves open. The data is simulated."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import howsure
from helpers import codes, finding, frame_of, normal, spec_for
from howsure.build.gate import gate

TIME = {"column": "x", "better": "lower"}
CLAIM = {"measure": TIME, "hypothesis": {"no_worse_than": "5%"}}
GATE = ("--better=lower", "--no-worse-than=5%", "--design=unpaired")
WIDE = np.array([85, 115, 100, 80, 120, 95, 105, 100.0])
STEADY = 100 + (WIDE - 100) / 5


@pytest.fixture
def gated(cli, write):
    return lambda frame, *flags: cli("compare", write("d.csv", frame.to_csv(index=False)), *GATE, *flags)


def suite(**benchmarks):
    return pd.concat(
        frame_of(*systems).drop(columns="id").assign(benchmark=name) for name, systems in benchmarks.items()
    )


@pytest.mark.parametrize("shift", [8, 11, 13, 14, 16])
def test_a_gate_stops_exactly_where_welchs_test_finds_it_worse(gated, shift):
    is_worse = stats.ttest_ind(WIDE + shift, WIDE, equal_var=False, alternative="greater").pvalue < 0.05
    done = gated(frame_of(WIDE, WIDE + shift), "--json")
    assert done.json["verdict"] == "inconclusive"
    assert (done.status, "likely_worse" in str(done.json)) == (3 * is_worse, is_worse)


def test_a_sure_change_short_of_the_margin_passes(gated):
    done = gated(frame_of(STEADY, STEADY + 4))
    assert (done.status, "could have been missed" in done.err) == (0, True)


def test_it_is_the_first_thing_said_of_a_suite(gated):
    done = gated(suite(lex=(WIDE, WIDE), parse=(WIDE, WIDE + 17)), "--unit=ms", "--json")
    assert done.status == 3
    assert "parse is 17% slower in x, probably but not surely beyond the limit of 5%." in done.json["conclusion"]


def test_a_tripled_percentile_stops_the_gate(gated):
    old, new = (np.random.default_rng(seed).lognormal(0, 1, 100) for seed in (4, 5))
    assert gated(frame_of(old, 3 * new), "--statistic=p95").status in (1, 3)


def test_higher_is_better_too():
    claim = CLAIM | {"measure": TIME | {"better": "higher"}}
    assert "likely_worse" in codes(finding("unpaired", WIDE, WIDE - 15, **claim))
    assert "likely_worse" not in codes(finding("unpaired", WIDE, WIDE + 15, **claim))


@pytest.mark.parametrize("hypothesis", [{"no_worse_than": "5%"}, {"within": "5%"}])
def test_unchanged_noisy_suites_are_seldom_stopped(hypothesis):
    """At most 5% of 150, with room for chance: the binomial's 99th percentile."""
    random, spec = (
        np.random.default_rng(0),
        spec_for("unpaired", measure=TIME, hypothesis=hypothesis, for_each="benchmark"),
    )
    layout = suite(a=np.zeros((2, 8)), b=np.zeros((2, 8)))
    frames = (layout.assign(x=random.normal(100, 20, len(layout))) for _ in range(150))
    stopped = sum(gate(howsure.analyze(spec, frame), False)[0] != 0 for frame in frames)
    assert stopped <= stats.binom.ppf(0.99, 150, 0.05)


def test_the_last_line_names_the_largest_regression_that_could_have_been_missed(gated):
    done = gated(suite(lex=(100 + (WIDE - 100) / 2,) * 2, parse=(WIDE, WIDE)), "--json")
    highest = done.json["findings"][1]["relative"]["high"]
    assert done.status == 0
    assert done.err.endswith(f"a regression of up to {highest:.0%} in parse could have been missed)\n")


def test_noise_that_leaves_no_bound_passes_but_a_handful_of_values_does_not(gated):
    spiked = np.append(normal(0, 9, sd=1), 5000)
    done = gated(frame_of(spiked, normal(1, 10, sd=1)))
    assert (done.status, "a regression of any size could have been missed" in done.err) == (0, True)
    assert gated(frame_of([50, 150], [200, 400])).status == 3


@pytest.mark.parametrize(
    ("lost", "of", "is_stopped"),
    [
        ((0, 3), 5, True),
        ((0, 2), 10, True),
        ((0, 1), 4, False),
        ((1, 2), 10, False),
        ((6, 6), 10, True),
        ((5, 5), 10, False),
    ],
)
def test_a_few_failures_can_be_too_many(gated, lost, of, is_stopped):
    frame = frame_of(normal(0, of, sd=1), normal(1, of, sd=1)).rename(columns={"x": "ms"})
    frame["success"] = np.concatenate([np.arange(of) >= count for count in lost])
    assert gated(frame, "--measure=ms").status == 3 * is_stopped


def test_a_pair_that_lost_both_halves_is_counted_once():
    old, new = normal(0, 40), normal(1, 40)
    old[:8], new[:20] = np.nan, np.nan
    assert "new lost 20 of 40 rows, and old 8 of 40" in finding("paired", old, new, **CLAIM).conclusion


def test_a_claim_that_holds_only_alone_is_not_said_to_hold():
    frame = suite(lex=(STEADY, STEADY), dump=(STEADY, STEADY + 2.2), parse=(WIDE, WIDE))
    result = howsure.analyze(spec_for("unpaired", for_each="benchmark", **CLAIM), frame)
    assert [(one.verdict, one.verdict_alone) for one in result.findings][1] == ("inconclusive", "supported")
    assert "the claim holds in 1, and in 1 it holds only if each is taken alone." in result.conclusion


def test_exact_measures_take_no_share_of_the_error_rate():
    frame = frame_of(WIDE, WIDE + 3).assign(allocations=7)
    measures = ["x", {"column": "allocations", "exact": True}]
    found = howsure.analyze(spec_for("unpaired", measure=measures, method="t"), frame).findings[0].effect
    assert (found.low, found.high) == approx(stats.ttest_ind(WIDE + 3, WIDE, equal_var=False).confidence_interval())


@pytest.mark.parametrize(("new", "status"), [([250, 350], 3), ([110, 150], 0)])
def test_two_values_are_too_few_to_pass_a_doubling(gated, new, status):
    done = gated(frame_of([99, 101], new), "--json")
    assert (done.json["verdict"], done.status) == ("inconclusive", status)
