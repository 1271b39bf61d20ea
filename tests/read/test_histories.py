"""A history's sources. The files are written here, laid out as asv 0.6 and github-action-benchmark write them."""

import json
import math

import numpy as np
import pytest

from howsure import questions
from howsure.errors import HowsureError
from howsure.spec.keys import Spec
from howsure.spec.study import Study
from howsure.units import TidyNeeds, collect_tidy


def write(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(document if isinstance(document, str) else json.dumps(document))


def history(folder, data):
    return collect_tidy(Study(Spec(design="history", data=data), folder), TidyNeeds(is_history=True))


def series_of(rows):
    """By measure and group: each row's commit and value."""
    found = {}
    for measure, values in zip(rows.study.spec.measure, rows.values, strict=True):
        for at in np.flatnonzero(~np.isnan(values)):
            key = (measure.label, *rows.groups[rows.group_codes[at]])
            found.setdefault(key, []).append((rows.system.names[rows.system.codes[at]], pytest.approx(values[at])))
    return found


def run(commit, added, *benches, tool="jmh"):
    listed = [{"name": name, "value": value, "unit": unit} for name, value, unit in benches]
    return {"commit": {"id": commit * 40}, "date": added, "tool": tool, "benches": listed}


def data_js(folder, **suites):
    write(folder / "data.js", "window.BENCHMARK_DATA = " + json.dumps({"lastUpdate": 1, "entries": suites}, indent=1))
    return "data.js"


def test_data_js_goes_by_units_and_by_when_runs_were_added(tmp_path):
    first = [run("b", 2, ("x", 2, "us/op"), ("x", 4, "us/op")), run("c", 3, ("x", 500, "ns/op"))]
    first += [run("b", 4, ("x", 7, "ops/s"))]
    rows = history(tmp_path, data_js(tmp_path, one=first, two=[run("a", 1, ("x", 9, "us/op"))]))
    assert rows.system.names == ["aaaaaaa", "bbbbbbb", "ccccccc"]
    assert [(one.unit, one.better) for one in rows.study.spec.measure] == [("us/op", "lower"), ("ops/s", "higher")]
    assert series_of(rows) == {
        ("time", "x", "two"): [("aaaaaaa", 9)],
        ("time", "x", "one"): [("bbbbbbb", 2), ("bbbbbbb", 4), ("ccccccc", 0.5)],
        ("throughput", "x", "one"): [("bbbbbbb", 7)],
    }


@pytest.mark.parametrize(
    ("tool", "unit", "name", "better"),
    [
        ("customSmallerIsBetter", "errors/min", "value in errors/min", "lower"),
        ("customBiggerIsBetter", "hours", "time", "higher"),
        ("customBiggerIsBetter", "MB", "size", "higher"),
        ("customBiggerIsBetter", "hits/op", "value in hits/op", "higher"),
    ],
)
def test_a_declared_direction_beats_the_unit(tmp_path, tool, unit, name, better):
    rows = history(tmp_path, data_js(tmp_path, one=[run("a", 1, ("x", 1, unit), tool=tool)]))
    assert [(one.label, one.better) for one in rows.study.spec.measure] == [(name, better)]


def test_aggregates_are_not_benchmarks(tmp_path):
    benches = [(name, 1, "ns/iter") for name in ("x", "x_mean", "x_stddev", "y_mean", "y_cv")]
    rows = history(tmp_path, data_js(tmp_path, one=[run("a", 1, *benches, tool="googlecpp")]))
    assert rows.groups == [("x",), ("y_mean",)]


def test_a_script_is_not_data(tmp_path):
    write(tmp_path / "data.js", "window.BENCHMARK_DATA = load()")
    with pytest.raises(HowsureError, match="not valid JSON"):
        history(tmp_path, "data.js")


def asv_result(folder, commit, date, results, machine="m"):
    document = {"commit_hash": commit * 40, "env_name": "py", "date": date, "params": {"machine": machine}}
    document |= {"result_columns": ["result", "params", "version", "samples"], "results": results, "version": 2}
    write(folder / "results" / machine / f"{commit * 8}-py.json", document)


@pytest.fixture
def asv(tmp_path):
    benchmarks = {
        "time_x": {"unit": "seconds", "param_names": ["n", "k"], "version": "new"},
        "peakmem_y": {"unit": "bytes", "param_names": [], "version": "new"},
        "version": 2,
    }
    write(tmp_path / "results/benchmarks.json", benchmarks)
    write(tmp_path / "results/m/machine.json", {"machine": "m", "version": 1})
    settings = [["1", "2"], ["'a'", "'b'"]]
    older = {"time_x": [[1, 2, None, math.nan], settings, "new"], "peakmem_y": [[8], [], "old"], "gone": [[1]]}
    asv_result(tmp_path, "b", 1000, older)
    asv_result(tmp_path, "a", 2000, {"time_x": [None, settings, "new"], "peakmem_y": [[9], [], "new"]})
    asv_result(tmp_path, "a", 2000, {"peakmem_y": [[5]]}, machine="other")
    return tmp_path


def test_an_asv_folder(asv):
    rows = history(asv, "results")
    assert rows.system.names == ["bbbbbbb", "aaaaaaa"]
    assert series_of(rows) == {
        ("time", "time_x(n=1, k='a')", "m", "current"): [("bbbbbbb", 1)],
        ("time", "time_x(n=1, k='b')", "m", "current"): [("bbbbbbb", 2)],
        ("size", "peakmem_y", "m", "old"): [("bbbbbbb", 8)],
        ("size", "peakmem_y", "m", "current"): [("aaaaaaa", 9)],
        ("size", "peakmem_y", "other", "current"): [("aaaaaaa", 5)],
    }
    failures = [rows.lost(rows.groups.index((f"time_x(n=2, k='{k}')", "m", "current"))) for k in "ab"]
    assert failures == [{"failed_runs": 2}, {"failed_runs": 1}]
    assert not rows.lost(rows.groups.index(("time_x(n=2, k='a')", "m", "current")), measure=1)
    assert "no longer has them: " in rows.implied[0]


@pytest.mark.parametrize("data", ["results", "results/m/aaaaaaaa-py.json", "data.js"])
def test_another_design_is_pointed_to_history(asv, data):
    data_js(asv, one=[run("a", 1, ("x", 1, "s"))])
    with pytest.raises(HowsureError, match="design: history"):
        questions.analyse(questions.load({"design": "single", "data": str(asv / data)}))


def pytest_file(mean, commit=None, time=None, rounds=None):
    stats = {"rounds": 2, "mean": mean, "stddev": 0.1, "data": rounds}
    benchmarks = [{"fullname": "t", "stats": stats}]
    return {"machine_info": {}, "commit_info": {"id": commit, "time": time}, "benchmarks": benchmarks}


@pytest.mark.parametrize("data", ["r*.json", ["r10.json", "r2.json", "r9.json"]])
def test_files_name_their_commits_in_natural_order(tmp_path, data):
    write(tmp_path / "r10.json", pytest_file(3))
    write(tmp_path / "r2.json", pytest_file(1.5, rounds=[1, 2]))
    write(tmp_path / "r9.json", pytest_file(4))
    assert series_of(history(tmp_path, data)) == {("time", "t"): [("r2", 1), ("r2", 2), ("r9", 4), ("r10", 3)]}


def test_recorded_commits_are_ordered_by_their_dates(tmp_path):
    write(tmp_path / "1.json", pytest_file(3, "a" * 40, "2026-01-01T10:00:00+00:00"))
    write(tmp_path / "2.json", pytest_file(4, "b" * 40, "2026-01-01T11:00:00+03:00"))
    assert history(tmp_path, "*.json").system.names == ["bbbbbbb", "aaaaaaa"]
    assert history(tmp_path, {"z": "1.json", "y": "2.json"}).system.names == ["z", "y"]


def test_summaries_in_different_units_are_converted(tmp_path):
    for name, unit, mean in (("1", "ms", 2.5), ("2", "us", 1500)):
        common = {"run_name": "x", "run_type": "aggregate", "repetitions": 3, "iterations": 3, "time_unit": unit}
        rows = [
            common | {"name": f"x_{kind}", "aggregate_name": kind, "real_time": value, "cpu_time": value}
            for kind, value in (("mean", mean), ("stddev", 0.1))
        ]
        write(tmp_path / f"{name}.json", {"context": {}, "benchmarks": rows})
    assert series_of(history(tmp_path, "*.json")) == {("real_time", "x"): [("1", 2.5), ("2", 1.5)]}


def test_hashes_give_no_order(tmp_path):
    names = [f"{letter * 7}.csv" for letter in "caebd"]
    for name in names:
        write(tmp_path / name, "ms\n1\n")
    assert history(tmp_path, names).system.names[0] == "ccccccc"
    with pytest.raises(HowsureError, match="do not tell their order"):
        questions.analyse(questions.load({"design": "history", "data": str(tmp_path / "*.csv")}))


def test_a_row_with_no_value_is_a_fit_or_a_failure(tmp_path):
    runs = [run(commit, at, ("x", 5, "ns/iter"), tool="googlecpp") for at, commit in enumerate("abc")]
    runs[0]["benches"] += [{"name": name, "unit": "undefined/iter"} for name in ("x_BigO", "x_RMS")]
    del runs[2]["benches"][0]["value"]
    rows = history(tmp_path, data_js(tmp_path, one=runs))
    assert series_of(rows) == {("time", "x"): [("aaaaaaa", 5), ("bbbbbbb", 5)]}
    assert (rows.groups, rows.lost(0)) == ([("x",)], {"failed_runs": 1})
