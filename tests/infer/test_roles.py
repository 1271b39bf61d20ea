"""Roles follow from the data. The tables are simulated, so the design of each is known."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import howsure
from helpers import benchmark, frame_of, normal
from howsure.infer.evidence import patterns


def test_a_design_is_recovered_or_asked_about_and_never_misread():
    guessing = benchmark("guessing")
    found = {(one.__name__, at): guessing.outcome(one, (7, at)) for one in guessing.LAYOUTS for at in range(20)}
    assert {table: reading for table, (outcome, reading) in found.items() if outcome == "wrong"} == {}
    assert Counter(outcome for outcome, _ in found.values())["asked"] <= len(found) / 4


def asked(frame, **keys):
    with pytest.raises(howsure.HowsureError, match="several ways") as error:
        howsure.compare(frame, **keys)
    return str(error.value)


def test_the_data_overrules_a_name():
    frame = frame_of(normal(0, 15), normal(1, 15)).rename(columns={"id": "score", "x": "trial"})
    frame["score"] = np.random.default_rng(0).permutation(30) + 5000
    frame = pd.concat([frame, frame.assign(score=frame.score + 30, trial=normal(2, 30))])
    assert [one.measure for one in howsure.compare(frame).findings] == ["trial"]


def test_a_rating_and_a_count_stay_measures():
    random = np.random.default_rng(0)
    frame = frame_of(normal(0, 90), normal(1, 90)).drop(columns="id")
    frame = frame.assign(q=random.integers(1, 6, 180), z=random.poisson(frame.x / 10))
    assert [one.measure for one in howsure.compare(frame).findings] == ["x", "q", "z"]


def test_a_measure_that_the_file_is_sorted_by_is_not_lost():
    frame = frame_of(normal(0, 30), normal(1, 30)).drop(columns="id").assign(y=normal(2, 60)).sort_values("x")
    assert [one.measure for one in howsure.compare(frame).findings] == ["x", "y"]


def test_an_exact_count_is_a_measure_though_it_is_as_even_as_a_setting():
    rows = [(system, case, size) for system in ("old", "new") for case, size in zip("abc", (7, 19, 46), strict=True)]
    frame = pd.DataFrame(rows * 6, columns=["system", "case", "z"]).assign(x=normal(0, 36))
    frame["z"] += frame.system == "new"
    assert {one.measure for one in howsure.compare(frame).findings} == {"z", "x"}


def test_unlike_benchmarks_that_were_measured_once_are_not_pooled():
    sizes = 10 ** np.linspace(0, 4, 12)
    frame = frame_of(sizes, sizes * normal(0, 12, 1.2, 0.01)).assign(id=list("abcdefghijkl") * 2)
    frame = frame.rename(columns={"id": "benchmark", "system": "commit"})
    assert howsure.compare(frame).findings[0].group == {"benchmark": "a"}
    message = asked(frame, no_worse_than="5%", better="lower")
    assert "for_each: benchmark" in message
    assert "pair_by: benchmark" in message


def test_rows_in_unlike_units_are_no_systems():
    frame = pd.DataFrame({"what": ["druck", "wind"] * 8, "unit": ["hPa", "km/h"] * 8, "x": normal(0, 16)})
    assert howsure.compare(frame).design == "single"


def test_runs_that_only_share_a_number_are_not_paired():
    frame = frame_of(normal(0, 20), normal(1, 20)).rename(columns={"id": "run"})
    assert howsure.compare(frame).design == "unpaired"


def test_only_the_rows_that_are_kept_are_evidence():
    frame = frame_of(normal(0, 12), normal(1, 12)).drop(columns="id").assign(site="here", mode="plain")
    other = frame.assign(site="there", mode=["tuned", "lean"] * 12)
    assert [one.group for one in howsure.compare(pd.concat([frame, other]), where={"site": "here"}).findings] == [{}]


def test_likeness_is_the_analysis_of_variance():
    codes = np.repeat(np.arange(8), 5)
    values = normal(0, 40) + normal(1, 8)[codes]
    expected = stats.f_oneway(*values.reshape(8, 5))
    found = patterns.likeness(values, codes, np.zeros_like(codes))
    assert 10**-found.surprise == approx(expected.pvalue)
    # Shrout and Fleiss's ICC(1,1), from the same F.
    assert found.share == approx((expected.statistic - 1) / (expected.statistic + 4))


@pytest.mark.parametrize(("values", "rows"), [(3, 60), (10, 200), (300, 500)])
def test_values_drawn_at_random_seldom_look_dealt_out(values, rows):
    random = np.random.default_rng(0)
    draws = [patterns.renumbered(random.integers(values, size=rows)) for _ in range(400)]
    surprises = np.array([patterns.evenness(codes, np.arange(rows) % 2) for codes in draws])
    assert (surprises > 2).mean() <= 0.02


def test_the_process_is_the_cluster_though_its_iterations_warm_up_alike():
    fork, iteration = np.repeat(np.arange(5), 20), np.tile(np.arange(20), 5)
    x = normal(0, 100, sd=1) + normal(1, 5, 0, 2)[fork] + 40 / (1 + iteration)
    assert howsure.compare(pd.DataFrame({"fork": fork, "iteration": iteration, "x": x})).cluster_by == ("fork",)


def test_classes_are_the_clusters_where_whole_classes_were_treated():
    pupil = np.repeat(np.arange(96), 3)
    x = normal(0, 288, sd=1) + normal(1, 96, 0, 3)[pupil] + normal(2, 12, 0, 5)[pupil // 8]
    frame = pd.DataFrame({"system": np.where(pupil < 48, "old", "new"), "student": pupil, "zu": pupil // 8, "x": x})
    assert howsure.compare(frame).cluster_by == ("zu",)


def test_a_table_of_frequencies_is_not_averaged(cli, write):
    done = cli("compare", write("d.csv", "goals,players\n0,812\n1,340\n2,95\n4,7\n"))
    assert "'players' seems to count how often each value of 'goals' came up" in done.err


def two_files(**columns):
    """Each column is given as the baseline's values and the candidate's."""
    runs = {"run": np.arange(1, 21), "time_ms": normal(0, 20, sd=1)}
    return [pd.DataFrame(runs | {name: own[side] for name, own in columns.items()}) for side in (0, 1)]


@pytest.mark.parametrize(
    "columns",
    [
        {"iterations": (normal(1, 20, 200, 5).astype(int), normal(2, 20, 300, 5).astype(int))},
        {"queries": (1, 2)},
        {"zu": tuple([f"0{hours}:10:{second:.0f}" for second in normal(1, 20, 30, 3)] for hours in (1, 2))},
    ],
)
def test_a_gate_asks_about_any_number_that_differs_between_the_systems(columns):
    with pytest.raises(howsure.HowsureError, match=rf"measure: \[time_ms, {next(iter(columns))}\]"):
        howsure.compare(*two_files(**columns), no_worse_than="5%", better="lower")


def test_a_constant_is_measured_before_a_counter_is():
    frame = pd.DataFrame({"run": range(1, 11), "time_ms": 18})
    assert [one.measure for one in howsure.compare(frame).findings] == ["time_ms"]


@pytest.mark.parametrize("lose", [lambda rows: rows.head(35), lambda rows: rows.assign(ms=rows.ms.head(35))])
def test_a_gate_does_not_choose_pairs_that_leave_rows_out(lose):
    old = pd.DataFrame(
        {"query_id": [f"q{at}" for at in range(40)], "ms": np.linspace(50, 90, 40) + normal(0, 40, 0, 1)}
    )
    with pytest.raises(howsure.HowsureError, match="pair_by: query_id"):
        howsure.compare(old, lose(old.assign(ms=old.ms + normal(1, 40, 0, 1))), no_worse_than="5%")


@pytest.mark.parametrize("own", [np.arange(12), pd.date_range("2024-03-01", periods=12).astype(str)])
def test_what_only_one_system_has_makes_the_clusters(own):
    unit, item = np.repeat(np.arange(12), 20), np.tile(np.arange(20), 12)
    x = normal(0, 240, sd=1) + normal(1, 12, 0, 4)[unit] + normal(2, 20, 0, 5)[item]
    frame = pd.DataFrame({"system": np.where(unit < 6, "old", "new"), "zu": own[unit], "item": item, "x": x})
    result = howsure.compare(frame)
    assert (result.cluster_by, result.design) == (("zu",), "unpaired")
    assert "rows with the same item are alike too, which the interval does not allow for" in result.implied


def test_a_number_that_follows_from_the_key_makes_no_clusters():
    sizes = np.arange(100, 1100, 100)
    frame = frame_of(sizes + normal(0, 10), 1.3 * sizes + normal(1, 10)).drop(columns="id")
    frame = frame.assign(query_id=np.tile(sizes, 2), iteration=[90, 40, 20, 12, 9, 6, 4, 3, 2, 2] * 2)
    result = howsure.compare(frame, hypothesis="different")
    assert (result.design, result.cluster_by, result.findings[0].systems[0].n) == ("paired", (), 10)
