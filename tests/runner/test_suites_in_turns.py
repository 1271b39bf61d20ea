"""Whole suites, a process at a time. The suites are simulated, so each expected value is the one that they print."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import howsure
from howsure.errors import HowsureError
from howsure.questions import load
from howsure.runner.execution.executor import Execution
from howsure.runner.loop import Loop


class Suite:
    """A command is `SYSTEM FILE`. `report` gives the file's text, from the system and its count of processes."""

    def __init__(self, report, stop_after=None):
        self.report, self.stop_after, self.calls = report, stop_after, []

    def run(self, command, timeout):
        if len(self.calls) == self.stop_after:
            raise KeyboardInterrupt
        system, file = command.arguments[:2]
        self.calls.append(system)
        text = self.report(system, self.calls.count(system))
        Path(file).write_text(text)
        return Execution(1.0, status=int("FAIL" in text))


def spec(budget=12, until="accuracy", **keys):
    run = {"commands": {"old": "old {results}", "new": "new {results}"}, "budget": budget, "until": until}
    return {"design": "paired", "data": "runs.csv", "run": run} | keys


def measure(keys, report, stop_after=None):
    return Loop(load(keys), Suite(report, stop_after)).measure()


def findings(keys):
    return {(one.measure, *one.group.values()): one for one in howsure.analyze(keys).findings}


def codes(finding):
    return {caveat.code for caveat in finding.caveats}


def jitter(system, count):
    return np.random.default_rng([count, system == "new"]).normal(1, 0.01)


def go(system, count):
    time, size = {"old": (100, 64), "new": (130, 32)}[system]
    lines = [f"BenchmarkParse-8 1000 {(time + step) * jitter(system, count)} ns/op {size} B/op" for step in (-9, 0, 9)]
    return "\n".join([*lines, f"Benchmark{system.title()}-8 1000 {5 * jitter(system, count)} ns/op", ""])


def test_a_tools_measures_carry_over_and_each_process_counts_once(folder):
    keys = spec(500, "verdict", hypothesis={"no_worse_than": "5%"})
    assert measure(keys, go) == "met"
    found = findings(keys)
    assert set(found) == {("time", "Parse"), ("time", "Old"), ("time", "New"), ("memory", "Parse")}
    time, memory = found["time", "Parse"], found["memory", "Parse"]
    assert (time.unit, time.better, time.verdict) == ("ns/op", "lower", "refuted")
    assert time.count == pd.read_csv("runs.csv").block.nunique()
    assert time.relative.low < 0.3 < time.relative.high
    assert (memory.effect.value, memory.verdict) == (-32, "supported")
    assert "absent" in codes(found["time", "Old"]) & codes(found["time", "New"])


def test_an_accuracy_stops_it_and_an_interrupted_run_continues(folder):
    keys = spec(500, accuracy="2%")
    with pytest.raises(KeyboardInterrupt):
        measure(keys, go, stop_after=7)
    assert pd.read_csv("runs.csv").block.max() == 3
    assert measure(keys, go) == "met"
    rows = pd.read_csv("runs.csv")
    assert set(rows.groupby("block").size()) == {4}
    assert 10 <= rows.block.max() < 30


@pytest.mark.parametrize("design", ["paired", "unpaired"])
@pytest.mark.parametrize("loss", ["", "--- FAIL: BenchmarkB-8\n"])
def test_a_benchmark_that_fails_or_vanishes_is_a_lost_row(folder, design, loss):
    def report(system, count):
        line = f"BenchmarkA-8 10 {jitter(system, count)} ns/op\n"
        return line + (loss if system == "new" and count % 2 else line.replace("kA", "kB"))

    keys = spec(20, design=design, hypothesis={"no_worse_than": "50%"})
    measure(keys, report)
    found = findings(keys)
    assert (found["time", "A"].verdict, found["time", "B"].verdict) == ("supported", "inconclusive")
    assert "lost_rows" in codes(found["time", "B"])
    assert (~pd.read_csv("runs.csv").passed).sum() == 10


def test_suites_with_nothing_in_common_stop(folder):
    keys = spec(500, accuracy="2%")
    measure(keys, lambda system, count: f"name,time_ms\n{system},{count}\n")
    assert pd.read_csv("runs.csv").block.max() == 10


def test_a_change_of_unit_is_converted_and_summaries_are_read(folder):
    def report(system, count):
        time, unit = {"old": (2000, "us"), "new": (3, "ms")}[system]
        times = dict.fromkeys(("real_time", "cpu_time"), time * jitter(system, count))
        entry = {"name": "BM_a_mean", "run_name": "BM_a", "run_type": "aggregate", "iterations": 3, "time_unit": unit}
        entries = [entry | times | {"aggregate_name": kind} for kind in ("mean", "stddev")]
        return json.dumps({"context": {}, "benchmarks": entries})

    measure(spec(), report)
    assert findings(spec())["real_time", "BM_a"].change == pytest.approx(0.5, abs=0.03)


def test_hyperfine_may_time_another_command_for_each_system(folder):
    def report(system, count):
        return json.dumps({"results": [{"command": f"./{system}", "times": [count, count + 2]}]})

    measure(spec(3), report)
    assert [one.value for one in findings(spec())["time",].systems] == [3, 3]


def test_forks_of_jmh_are_one_process_and_modes_keep_their_measures(folder):
    def report(system, count):
        modes = (("a", "avgt", "ms/op"), ("b", "thrpt", "ops/s"))
        raw = [[count, count + 1], [count + 2, count + 3]]
        return json.dumps(
            [{"benchmark": b, "mode": m, "primaryMetric": {"scoreUnit": u, "rawData": raw}} for b, m, u in modes]
        )

    measure(spec(3), report)
    found = findings(spec()).values()
    assert [(one.better, one.count, one.systems[0].value) for one in found] == [("lower", 3, 3.5), ("higher", 3, 3.5)]


@pytest.mark.usefixtures("blank_charts")
def test_any_table_on_stdout_with_parameters_and_variables(cli, write):
    write("suite.sh", 'echo "test,system,size,time_ms"; echo "=a,x,1,$1$BASE"; echo "=a,x,2,$1$BASE$$"\n')
    run = {"commands": {"old": "sh suite.sh 1", "new": "sh suite.sh 2"}, "results": "stdout", "budget": 3}
    run |= {"parameters": {"n": [5, 7]}, "env": {"BASE": "{n}."}}
    write("s.yaml", {"design": "paired", "data": "runs.csv", "for_each": ["n", "test", "size"], "run": run})
    assert (ran := cli("run", "s.yaml")).status == 0, ran
    found = findings("s.yaml")
    assert len(found) == 4
    one = found["time_ms", "7", "=a", "1"]
    assert ([system.value for system in one.systems], one.unit, one.better) == ([17, 27], "ms", "lower")
    assert cli("build", "s.yaml").status == 0


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (":", "wrote no results"),
        ('test -e once || echo "a,t\nx,1" > "$1"; touch once', "wrote no results"),
        ('echo "a,t\nx,1" > "$1"; touch -t 200101010000 "$1"', "older than this run"),
        ('echo \'{"context": {}, "benchm\' > "$1"', "cannot be used"),
        ('echo "a,t\nx,1" > "$1"; exit 4', "exited with status 4"),
    ],
)
def test_bad_results_stop_with_the_output(cli, write, script, words):
    write("suite.sh", f"echo hello; echo trouble >&2; {script}\n")
    write(
        "s.yaml",
        {"design": "single", "data": "r.csv", "run": {"commands": {"a": "sh suite.sh {results}"}, "budget": 3}},
    )
    ran = cli("run", "s.yaml")
    assert (ran.status, words in ran.err, "| hello" in ran.err, "| trouble" in ran.err) == (2, True, True, True), ran


def test_a_percentile_of_too_few_values_is_refused(folder):
    with pytest.raises(HowsureError, match="a p99 takes 100 values"):
        measure(spec(measure={"statistic": "p99"}), go)


def requests(system, count):
    """Times of 1 to 100 ms, of which the new system's slowest tenth is ten times as slow."""
    times = [at * (10 if system == "new" and at > 90 else 1) * jitter(system, count) for at in range(1, 101)]
    return "endpoint,latency_ms\n" + "".join(f"home,{time}\n" for time in times)


@pytest.mark.parametrize(("statistic", "change"), [("mean", 8595 / 5050), ("median", 0), ("shift", 0), ("p95", 9)])
def test_a_statistic_is_taken_within_each_process(folder, statistic, change):
    keys = spec(4, measure={"statistic": statistic})
    measure(keys, requests)
    (found,) = howsure.analyze(keys).findings
    assert found.change == pytest.approx(change, abs=0.03, rel=0.03)


def test_a_median_can_be_asked_for_afterwards_but_another_percentile_cannot(folder):
    measure(spec(), requests)
    (found,) = howsure.analyze(spec(measure={"statistic": "median"})).findings
    assert [system.value for system in found.systems] == pytest.approx([50.5, 50.5], rel=0.02)
    with pytest.raises(HowsureError, match="p95 of each process was not recorded"):
        howsure.analyze(spec(measure={"statistic": "p95"}))


def phases(system, count):
    return (
        f"benchmark,build_ms,run_ms,memory_mb\nsort,{50 * jitter(system, count)},{9 * jitter(system, count)},{count}\n"
    )


@pytest.mark.parametrize("keys", [{"better": "lower"}, {"statistic": "median"}, {"unit": "s"}, {"missing": "skip"}])
def test_a_key_that_names_no_measure_drops_none(folder, keys):
    measure(spec(3, measure=keys), phases)
    assert [name for name, _ in findings(spec(3, measure=keys))] == ["build_ms", "run_ms", "memory_mb"]


def test_one_direction_for_measures_that_have_another_is_refused(folder):
    with pytest.raises(HowsureError, match="may not suit all of"):
        measure(spec(measure={"better": "higher"}), phases)


@pytest.mark.parametrize(("header", "sizes"), [("size", (10, 10000)), ("threads", (3, 7)), ("taille", (137, 50211))])
@pytest.mark.parametrize("keys", [{}, {"measure": "time_ms"}])
def test_a_numeric_setting_names_the_benchmark(folder, header, sizes, keys):
    def sized(system, count):
        rows = (f"sort,{run},{size},{size * jitter(system, count + run)}\n" for size in sizes for run in (1, 2))
        return f"benchmark,run,{header},time_ms\n" + "".join(rows)

    measure(spec(3, **keys), sized)
    assert list(findings(spec(3, **keys))) == [("time_ms", "sort", str(size)) for size in sizes]


def test_each_kind_of_unit_in_a_suite_is_a_measure(folder):
    def mixed(system, count):
        time = f"{800 * jitter(system, count)},ms" if system == "old" else f"{1.6 * jitter(system, count)},s"
        return f"benchmark,value,unit\nparse,{time}\nheap,{50 * jitter(system, count)},MB\n"

    measure(spec(), mixed)
    changes = {name: one.change for name, one in findings(spec()).items()}
    assert changes == {("time", "parse"): pytest.approx(1, abs=0.03), ("size", "heap"): pytest.approx(0, abs=0.02)}
