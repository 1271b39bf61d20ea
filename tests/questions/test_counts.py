import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import howsure
from helpers import bounds, codes, from_figures, refusal

MEASURE = {"column": "conversions", "out_of": "visitors"}
SPEC = {"design": "unpaired", "compare_by": "variant", "baseline": "A", "measure": MEASURE}


def daily(a, b, visitors=(1000, 1000)):
    sides = zip("AB", visitors, (a, b), strict=True)
    columns = [{"day": range(len(won)), "variant": name, "visitors": n, "conversions": won} for name, n, won in sides]
    return pd.concat(map(pd.DataFrame, columns), ignore_index=True)


def found(frame, **keys):
    return howsure.analyze(SPEC | keys, frame).findings[0]


STEADY = daily([100, 200, 50, 120], [115, 220, 62, 131])


@pytest.mark.parametrize("keys", [{}, {"sequential": True}, {"accuracy": "0.5pp"}])
def test_days_that_move_together_are_their_totals(keys):
    summary = {"A": {"n": 4000, "successes": 470}, "B": {"n": 4000, "successes": 528}}
    ours, of_totals = found(STEADY, **keys), from_figures("unpaired", summary=summary, **keys)
    assert bounds(ours.effect) == approx(bounds(of_totals.effect))
    assert (ours.plan.more, codes(ours)) == (of_totals.plan.more, [])


def test_a_difference_that_swings_gets_the_interval_of_its_days():
    a, b = np.array([100, 104, 98, 101, 97, 103]), np.array([160, 70, 150, 90, 170, 80])
    ours = found(daily(a, b), hypothesis="different")
    assert (ours.verdict, codes(ours)) == ("inconclusive", ["overdispersed"])
    assert bounds(ours.effect) == approx(tuple(stats.ttest_rel(b / 1000, a / 1000).confidence_interval()), abs=0.002)


def test_a_changing_split_does_not_reverse_the_answer():
    visitors = np.array([[990_000, 500_000], [10_000, 500_000]])
    ours = found(daily([20_000, 5000], [230, 6000], visitors), hypothesis="greater")
    # statsmodels has no Mantel-Haenszel risk difference, so this is its definition.
    expected = np.average([0.023 - 20 / 990, 0.002], weights=visitors.prod(axis=0) / visitors.sum(axis=0))
    assert (ours.verdict, codes(ours), ours.effect.value) == ("supported", ["split_changes"], approx(expected))


def test_systems_counted_at_different_times():
    assert "no_shared_period" in codes(found(STEADY.assign(day=range(8))))


def test_groups_and_one_system():
    spec = {"design": "single", "measure": MEASURE, "for_each": ["variant", "day"], "multiplicity": "none"}
    first = howsure.analyze(spec, STEADY).findings[0]
    assert bounds(first.effect) == approx(tuple(stats.binomtest(100, 1000).proportion_ci()))


def test_a_row_without_its_trials_is_missing():
    ours = found(STEADY.assign(visitors=[np.nan, 1000, 1000, 1000] * 2))
    assert (ours.systems[0].value, codes(ours)) == (approx(370 / 3000), ["missing"])


@pytest.mark.parametrize(("cell", "cause"), [(1001, "more successes than"), (-1, "not a count"), (0.5, "not a count")])
def test_bad_counts(cell, cause):
    assert cause in refusal(SPEC, daily([10, cell], [10, 10]))


@pytest.mark.parametrize(
    "keys",
    [
        {"design": "history"},
        {"design": "regression", "against": "day"},
        {"sampled": "days"},
        {"measure": [MEASURE, "day"]},
        {"measure": MEASURE | {"statistic": "median"}},
        {"measure": MEASURE | {"success": 1}},
    ],
)
def test_what_does_not_go_with_counts(keys):
    assert "`out_of`" in refusal(SPEC | keys, STEADY)


def test_a_saved_spec_reads_the_file(cli, write):
    cli("compare", write("d.csv", STEADY.to_csv(index=False)), "--save", "s.yaml")
    write("d.csv", daily([10, 20], [12, 22]).to_csv(index=False))
    assert cli("analyze", "s.yaml", "--json").json["findings"][0]["effect"]["value"] == approx(0.002)


def test_running_totals_are_not_added_up(cli, write):
    running = STEADY.assign(**STEADY.groupby("variant")[["visitors", "conversions"]].cumsum())
    assert "running totals" in cli("compare", write("d.csv", running.to_csv(index=False))).err


def test_swapped_columns_are_named(cli, write):
    swapped = STEADY.rename(columns={"visitors": "conversions", "conversions": "visitors"})
    assert "more successes than trials" in cli("compare", write("d.csv", swapped.to_csv(index=False))).err


def test_dated_runs_that_passed_are_no_totals(cli, write):
    text = "date,n,passed,time_ms\n" + "".join(f"2024-03-0{day},500,1,{day}.5\n" for day in range(1, 7))
    assert cli("compare", write("d.csv", text), "--json").json["findings"][0]["statistic"] == "mean"
