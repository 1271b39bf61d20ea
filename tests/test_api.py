"""`howsure.compare`, and a result's tables. The data is simulated."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import howsure
from helpers import bounds, frame_of, normal

OLD, NEW = normal(0, 12, sd=2), normal(1, 12, 110, 2)


@pytest.mark.parametrize(
    "data", [(OLD, NEW), ({"a": list(OLD), "b": pd.Series(NEW)},), (frame_of(OLD, NEW).drop(columns="id"),)]
)
def test_each_way_to_give_two_systems_gives_welchs_interval(data):
    found = howsure.compare(*data, method="t").findings[0]
    assert bounds(found.effect) == approx(tuple(stats.ttest_ind(NEW, OLD, equal_var=False).confidence_interval()))


def test_it_answers_as_the_command_does(cli, write):
    frame = frame_of(OLD, NEW)
    path = write("d.csv", frame.to_csv(index=False))
    typed = cli("compare", path, "--pair-by=id", "--better=lower", "--no-worse-than=5%", "--json").json
    for data in (frame, path):
        called = howsure.compare(data, pair_by="id", better="lower", no_worse_than="5%").to_dict()
        assert called["verdict"] == typed["verdict"] == "refuted"
        assert called["findings"][0]["relative"] == approx(typed["findings"][0]["relative"])


@pytest.mark.parametrize(
    ("data", "keys", "words"),
    [
        ((), {}, "cannot be compared"),
        ((OLD, "new.csv"), {}, "cannot be compared"),
        (({"dose": [1, 2], "x": [3, 4]},), {"compare_by": "dose"}, "maps columns"),
        ((OLD, NEW), {"within": "1%", "hypothesis": "less"}, "more than one claim"),
        ((OLD, NEW), {"beter": "lower"}, "'beter' is not a key"),
    ],
)
def test_mistakes_are_named(data, keys, words):
    with pytest.raises(howsure.HowsureError, match=words):
        howsure.compare(*data, **keys)


def test_the_table_of_geometric_means():
    suite = pd.concat([frame_of(OLD, OLD * ratio).assign(benchmark=f"b{ratio}") for ratio in (2, 8)])
    result = howsure.compare(suite.drop(columns="id"))
    assert result.to_frame("geomeans").value.tolist() == approx([stats.gmean([2, 8]) - 1])
    assert result.to_frame("series").empty
    with pytest.raises(howsure.HowsureError, match="no table 'geomean'"):
        result.to_frame("geomean")


def test_the_tables_of_a_ranking_and_of_factors():
    rows = [(name, size, mean * size) for name, mean in {"a": 30, "b": 10, "c": 20}.items() for size in (1, 2)]
    frame = pd.DataFrame(rows * 5, columns=["system", "size", "x"])
    frame["x"] += normal(2, len(frame), 0, 0.1)
    ranked = howsure.compare(frame, rank=True, better="lower", for_each="size").to_frame("rankings")
    assert ranked.name.tolist() == ["b", "c", "a"] * 2
    terms = howsure.compare(frame, factors=["system", "size"]).to_frame("terms")
    assert dict(zip(terms.name, terms.df, strict=True)) == {"system": 2, "size": 1, "system:size": 2}


@pytest.mark.parametrize(
    "holder", [list, lambda times: [{"time": one} for one in times], lambda times: pd.DataFrame(times, dtype=object)]
)
def test_durations_keep_their_nanoseconds(holder):
    times = [pd.Timedelta(count, "ns") for count in (10_900, 11_900, 600)]
    found = howsure.compare(holder([*times, float("nan")])).findings[0]
    assert (found.effect.value, found.unit) == (approx(7.8e-6), "s")


@pytest.mark.parametrize(
    "minutes", [np.array([1, 2, 6], "m8[m]"), [*(timedelta(minutes=n) for n in (1, 2, 6)), np.nan]]
)
def test_durations_of_numpy_and_of_python_are_read_as_seconds(minutes):
    assert howsure.compare(minutes).findings[0].effect.value == approx(180)


def test_a_blank_does_not_change_how_the_other_labels_are_spelled():
    records = [{"cached": np.nan if at == 5 else bool(at % 2), "time_ms": time} for at, time in enumerate(OLD.tolist())]
    found = howsure.compare(records, compare_by="cached", baseline="false").findings[0]
    assert [(system.name, system.n) for system in found.systems] == [("false", 6), ("true", 5)]


def test_whole_numbers_as_large_as_floats_can_hold_are_a_measure():
    values = 2**53 - np.random.default_rng(0).integers(1, 20, 40)
    assert howsure.compare(pd.DataFrame({"y": values})).findings[0].effect.value == approx(values.mean())
