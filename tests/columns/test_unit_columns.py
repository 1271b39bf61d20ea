"""A column that gives each row's unit. The data is simulated, and the expected values are pandas' own means."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import howsure
from helpers import normal, refusal
from howsure.spec.dimensions import split_header

SPEC = {"design": "unpaired", "measure": "value", "compare_by": "system", "baseline": "old"}


def rows(system, unit, mean, n=8, **labels):
    return pd.DataFrame({"system": system, **labels, "value": normal(n, n, mean, mean / 100), "unit": unit})


def changes(frame, **keys):
    found = howsure.analyze(SPEC | keys, frame).findings
    return {(one.measure, one.unit, one.better, *one.group.values()): round(one.change, 1) for one in found}


@pytest.mark.parametrize("header", ["unit", "Units", "value_unit", "Einheit"])
def test_a_second_unit_counts_however_far_down(write, header):
    frame = pd.concat([rows("old", "ms", 800, 3000), rows("new", "s", 1.6)]).rename(columns={"unit": header})
    assert changes(write("d.csv", frame.to_csv(index=False))) == {("value", "ms", None): 1}


def test_a_stated_unit_is_converted_to():
    frame = pd.concat([rows("old", "s", 2), rows("new", "s", 3)])
    (found,) = howsure.analyze(SPEC | {"measure": {"column": "value", "unit": "ms"}}, frame).findings
    assert found.systems[0].value == approx(1000 * frame.value[:8].mean())


MIXED = pd.concat(
    [
        *(rows("old", "ms", 800, name="parse"), rows("new", "s", 1.6, name="parse")),
        *(rows("old", "MB", 2, name="heap"), rows("new", "kB", 1000, name="heap")),
        *(rows("old", "ops/s", 1000, name="serve"), rows("new", "ops/ms", 3, name="serve")),
    ]
)


@pytest.mark.parametrize("keys", [{}, {"design": "paired", "pair_by": "row_order"}])
def test_each_kind_is_a_measure_with_its_own_direction(keys):
    assert changes(MIXED, for_each="name", **keys) == {
        ("time", "ms", "lower", "parse"): 1,
        ("size", "MB", "lower", "heap"): -0.5,
        ("ops/s", "ops/s", "higher", "serve"): 2,
    }


def test_one_direction_for_times_and_speeds_is_refused_unless_where_leaves_one():
    keys = {"measure": {"column": "value", "better": "lower"}}
    assert "not all are better lower" in refusal(SPEC | keys, MIXED)
    assert changes(MIXED, where={"name": "parse"}, **keys) == {("value", "ms", "lower"): 1}


def test_a_benchmark_whose_unit_changes_in_kind_stops_a_gate(cli, write):
    frame = pd.concat([MIXED[MIXED.name == "heap"], rows("old", "ms", 8, name="lex"), rows("new", "MB", 8, name="lex")])
    assert cli("compare", write("d.csv", frame.to_csv(index=False)), "--no-worse-than=5%", "--better=lower").status == 3


def test_a_value_with_no_unit_among_several_is_refused_with_its_line(write):
    frame = pd.concat([rows("old", "ms", 800), rows("new", "s", 1.6), rows("new", "", 1.6, 1)])
    assert "line 18" in refusal(SPEC, write("d.csv", frame.to_csv(index=False)))


def test_the_units_of_an_experiment_are_not_units():
    frame = pd.concat([rows("old", list("ABCDEFGH"), 10), rows("new", list("IJKLMNOP"), 20)])
    assert changes(frame) == {("value", None, None): 1}


def test_a_column_of_times_units_is_not_about_a_count():
    frame = pd.concat([rows("old", "ms", 800), rows("new", "s", 1.6)]).assign(loops=np.arange(16) % 8 + 50)
    assert changes(frame, measure="loops") == {("loops", None, None): 0}


def test_it_applies_to_a_column_for_each_system():
    frame = pd.DataFrame({"old": [900, 1.1, 1000], "new": [1.8e3, 2.2, 2e3], "unit": ["ms", "s", "ms"]})
    (found,) = howsure.analyze({"design": "paired", "baseline": "old"}, frame).findings
    assert [system.value for system in found.systems] == approx([1000, 2000])


@pytest.mark.parametrize(
    "header",
    ["images_sec", "tokens_s", "img_sec", "Frames sec", "Core(s)", "speed_s", "opsPerSec", "params (B)", "mAP50(B)"],
)
def test_units_that_may_be_something_else_are_not_assumed(header):
    assert split_header(header) == (header, None)


@pytest.mark.parametrize(
    "header",
    ["parse_s", "Time(s)", "Core (s)", "sys_s", "gc_pauses_s", "process_sec", "seconds", "Time/s", "totalSeconds"],
)
def test_plain_seconds_are(header):
    assert split_header(header)[1] == "s"


def test_doubtful_seconds_are_seconds_once_the_measure_is_a_time():
    spec = {"design": "single", "measure": {"column": "tests", "unit": "ms"}}
    assert howsure.analyze(spec, pd.DataFrame({"tests_s": [1, 2, 3]})).findings[0].effect.value == 2000


def test_a_halved_rate_is_not_called_less_time():
    frame = pd.concat([rows("old", "", 100), rows("new", "", 50)]).drop(columns="unit")
    result = howsure.compare(frame.rename(columns={"value": "images_sec"}))
    assert "images_sec is 50" in result.conclusion and "lower" in result.conclusion


@pytest.mark.parametrize("units", [("Gbps", "Mbps"), ("kJ", "J"), ("Gbits/sec", "Mbits/sec")])
def test_metric_prefixes_convert(units):
    (change,) = changes(pd.concat([rows("old", units[0], 1.2), rows("new", units[1], 600)])).values()
    assert change == -0.5


def test_every_figure_of_a_measurement_has_its_unit():
    frame = pd.concat([rows("old", "ms", 800), rows("new", "s", 1.6)]).assign(p95=lambda own: 1.5 * own.value)
    assert set(changes(frame, measure=["value", "p95"]).values()) == {1}


def test_the_unit_of_a_setting_is_part_of_its_name():
    cells = [(system, unit) for system in ("old", "new") for unit in ("KB", "MB") for _ in range(5)]
    frame = pd.DataFrame(cells, columns=["system", "unit"]).assign(size=np.tile([1, 1, 1, 1, 1], 4))
    frame = pd.concat([frame, frame.assign(size=4)]).assign(time_ms=normal(0, 40, 10, 0.1))
    assert len(howsure.compare(frame[["system", "size", "unit", "time_ms"]]).findings) == 4


@pytest.mark.parametrize("column", ["value", "battery_life"])
def test_hours_are_not_taken_for_a_cost(column):
    frame = pd.concat([rows("old", "hours", 10), rows("new", "hours", 5)]).rename(columns={"value": column})
    with pytest.raises(howsure.HowsureError, match="which way is better"):
        howsure.compare(frame, no_worse_than="5%")
