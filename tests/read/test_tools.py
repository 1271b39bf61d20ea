"""Small made-up files in each benchmark tool's format."""

import gzip
import json

import pytest
from pytest import approx
from scipy import stats

import howsure
from helpers import bounds, codes, refusal


def alone(path, **keys):
    return howsure.analyze({"design": "single", "between_runs": 0} | keys, path).findings


def t_interval(values):
    return approx(tuple(stats.ttest_1samp(values, 0).confidence_interval()))


def hyperfine(*results):
    return {
        "results": [
            {"command": command, "times": times, "parameters": parameters} for command, times, parameters in results
        ]
    }


def test_hyperfine_commands_are_systems_and_parameters_are_groups(write):
    scan = [
        (f"{tool} -j{n} 1.txt", [n * slow, n * slow + 1], {"jobs": str(n)})
        for n in (1, 2, 4)
        for tool, slow in (("a", 1), ("b", 3))
    ]
    findings = howsure.analyze({"design": "unpaired"}, write("h.json", hyperfine(*scan))).findings
    assert [(one.group, one.effect.value) for one in findings] == [({"jobs": str(n)}, 2 * n) for n in (1, 2, 4)]
    assert [system.name for system in findings[0].systems] == ["a -j{jobs} 1.txt", "b -j{jobs} 1.txt"]
    assert (findings[0].unit, findings[0].better) == ("s", "lower")


def test_hyperfine_files_match_although_their_commands_differ(write):
    files = {
        name: write(f"{name}.json", hyperfine((f"./{name}", times, {})))
        for name, times in (("old", [1, 2]), ("new", [3, 5]))
    }
    assert howsure.analyze({"design": "unpaired"}, files).findings[0].effect.value == 2.5


def test_the_same_hyperfine_command_twice_is_two_systems(write):
    path = write("h.json", hyperfine(("a", [1, 2], {}), ("a", [3, 5], {})))
    assert [system.name for system in howsure.analyze({"design": "unpaired"}, path).findings[0].systems] == [
        "a",
        "a (2)",
    ]


GO = """goos: linux
pkg: example.com/codec
BenchmarkEncode/format=json-8   \t  900\t  1200 ns/op\t  64 B/op\t  1 allocs/op
BenchmarkEncode/format=json-8   \t  910\t  1260 ns/op\t  64 B/op\t  1 allocs/op
BenchmarkEncode/format=gob-8    \t  400\t  2500 ns/op\t  96 B/op\t  0 allocs/op
BenchmarkEncode/format=gob-8    \t  410\t  2400 ns/op\t  96 B/op\t  0 allocs/op
BenchmarkScan-8                 \t  100\t  50 ns/op
BenchmarkScan-8                 \t  100\t  54 ns/op
PASS
ok  \texample.com/codec\t3.1s
"""


@pytest.mark.parametrize("as_events", [False, True])
def test_go_has_a_measure_for_each_unit(write, as_events):
    events = "".join(
        json.dumps({"Action": "output", "Output": line}, separators=(",", ":")) + "\n" for line in GO.splitlines(True)
    )
    findings = alone(write("go.txt", events if as_events else GO), multiplicity="none")
    assert [one.measure for one in findings] == ["time"] * 3 + ["memory"] * 2 + ["allocations"] * 2
    assert (findings[0].group, bounds(findings[0].effect)) == (
        {"benchmark": "Encode", "format": "json"},
        t_interval([1200, 1260]),
    )
    assert (findings[5].statistic, bounds(findings[5].effect)) == ("mean", (1, 1))
    assert not any(one.caveats for one in findings)


def test_go_name_parts_can_be_the_systems(write):
    spec = {"design": "unpaired", "compare_by": "format", "measure": "ns/op"}
    (found,) = howsure.analyze(spec, write("go.txt", GO)).findings
    assert (found.group, found.effect.value) == ({"benchmark": "Encode"}, 1220)


def test_a_go_benchmark_that_fails_does_not_pass_the_gate(write, cli):
    broken = GO[: GO.index("BenchmarkScan")] + "--- FAIL: BenchmarkScan\n    scan_test.go:9: boom\nFAIL\n"
    done = cli("compare", write("old.txt", GO), write("new.txt", broken), "--no-worse-than", "50%", "--json")
    assert done.status == 3
    assert [caveat["code"] for caveat in done.json["findings"][2]["caveats"]] == ["failed_runs", "absent"]


def test_go_results_that_other_output_displaced(write, cli):
    text = (
        GO.replace("  100\t  54 ns/op", "warming up\n     100\t  54 ns/op")
        + "BenchmarkScan-8   \tpanic: boom\nexit status 2\n"
    )
    scan = alone(write("new.txt", text))[2]
    assert (scan.effect.value, codes(scan)) == (52, ["failed_runs"])
    done = cli("compare", write("old.txt", GO), "new.txt", "--measure=time", "--no-worse-than=9000%", "--strict")
    assert (done.status, "some runs failed" in done.err) == (3, True)


def jmh(forks, mode="avgt", unit="us/op", key="rawData"):
    return {
        "benchmark": "a.B.run",
        "mode": mode,
        "threads": 1,
        "forks": 0,
        "primaryMetric": {"scoreUnit": unit, key: forks},
    }


def test_jmh_counts_forks_and_keeps_modes_apart(write):
    findings = alone(
        write("j.json", [jmh([[1, 3], [4, 6], [5, 7]]), jmh([[9, 8], [7, 7]], "thrpt", "ops/s")]), multiplicity="none"
    )
    assert [(one.measure, one.better, one.systems[0].n) for one in findings] == [
        ("time", "lower", 3),
        ("throughput", "higher", 2),
    ]
    assert bounds(findings[0].effect) == t_interval([2, 5, 6])


def test_jmh_files_in_different_units_and_several_to_a_system(write):
    old = [write(f"old{n}.json", [jmh([[1000, 1000], [3000, 3000]])]) for n in (1, 2)]
    files = {"old": old, "new": write("new.json", [jmh([[3, 3], [5, 5]], unit="ms/op")])}
    found = howsure.analyze({"design": "unpaired"}, files).findings[0]
    assert (found.effect.value, found.systems[0].n) == (2000, 4)


def test_jmh_with_one_fork_or_histograms(write):
    (one_fork,) = alone(write("j.json", [jmh([[1, 3, 8]])]))
    assert (bounds(one_fork.effect), codes(one_fork)) == (t_interval([1, 3, 8]), ["one_process"])
    path = write("s.json", [jmh([[[[1, 3]], [[5, 1]]], [[[4, 2]]]], "sample", key="rawDataHistogram")])
    assert bounds(alone(path)[0].effect) == t_interval([2, 4])
    assert "histograms" in refusal({"design": "single", "measure": {"statistic": "p99"}}, path)


def test_jmh_csv_gives_back_its_own_error(write):
    text = '"Benchmark";"Mode";"Threads";"Samples";"Score";"Score Error (99,9%)";"Unit";"Param: n"\n'
    text += (
        '"a.run";"thrpt";1;25;"200,500000";"4,250000";"ops/s";10\n'
        '"a.run:gc.count";"thrpt";1;25;"3,0";"NaN";"counts";10\n'
    )
    (found,) = alone(write("j.csv", text), confidence="99.9%")
    assert (bounds(found.effect), codes(found)) == (approx((196.25, 204.75)), ["pooled_iterations"])


def test_google_benchmark_skips_aggregates_and_failures(write):
    def entry(time, unit="ns", **more):
        return {
            "name": "BM_a",
            "run_name": "BM_a",
            "run_type": "iteration",
            "iterations": 5000,
            "real_time": time,
            "cpu_time": time,
            "time_unit": unit,
        } | more

    aggregates = [
        entry(time, name=f"BM_a_{kind}", run_type="aggregate", aggregate_name=kind, iterations=3)
        for kind, time in (("mean", 12), ("stddev", 2))
    ]
    rows = [entry(10), entry(0.012, "us"), entry(0, error_occurred=True), entry(14), *aggregates]
    (found,) = alone(write("g.json", {"context": {}, "benchmarks": rows}))
    assert (bounds(found.effect), codes(found)) == (t_interval([10, 12, 14]), ["failed_runs", "one_process"])
    assert bounds(alone(write("only.json", {"context": {}, "benchmarks": aggregates}))[0].effect) == t_interval(
        [10, 12, 14]
    )


def test_google_benchmark_csv(write):
    text = (
        "Running ./b\nLoad Average: 0.1, 0.2, 0.3\nname,iterations,real_time,cpu_time,time_unit,label,error_occurred\n"
    )
    text += (
        '"BM_a",9,10,10,ns,,\n"BM_a",9,14,14,ns,,\n"BM_a_mean",2,12,12,ns,,\n"BM_a_stddev",2,2.8,2.8,ns,,\n'
        '"BM_a_BigO",,1,1,N^3,,\n'
    )
    (found,) = alone(write("g.csv", text))
    assert bounds(found.effect) == t_interval([10, 14])


@pytest.mark.parametrize("data", [[1.0, 2.0, 3.0], None])
def test_pytest_benchmark_raw_or_summarised(write, data):
    benchmark = {
        "fullname": "t.py::test_a",
        "stats": {"mean": 2.0, "stddev": 1.0, "rounds": 3, "iterations": 50, "data": data},
    }
    path = write("p.json", {"machine_info": {}, "benchmarks": [benchmark]})
    assert bounds(alone(path)[0].effect) == t_interval([1, 2, 3])
    if data is None:
        assert "only each benchmark's mean" in refusal({"design": "single", "measure": {"statistic": "median"}}, path)


def test_pyperf_counts_processes(write):
    runs = [{"warmups": [[1, 99]]}, {"warmups": [[8, 50]], "values": [1, 3]}, {"values": [4, 6]}, {"values": [5, 7]}]
    document = {"version": "1.0", "metadata": {"name": "loop"}, "benchmarks": [{"runs": runs}]}
    (found,) = alone(write("p.json.gz", gzip.compress(json.dumps(document).encode())))
    assert (found.group, bounds(found.effect)) == ({"benchmark": "loop"}, t_interval([2, 5, 6]))


def test_jmeter_keeps_failures_out_of_the_times(write):
    path = write(
        "r.jtl",
        'timeStamp,elapsed,label,responseMessage,success\n1,100,home,OK,true\n2,5,home,"no, '
        'sorry",false\n3,120,home,OK,true\n',
    )
    assert (alone(path)[0].effect.value, codes(alone(path)[0])) == (110, ["failed_runs", "one_test_run"])
    assert alone(path, measure="success")[0].effect.value == approx(2 / 3)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("command,mean,stddev,median,user,system,min,max\na,1,0.1,1,0,0,1,1\n", "--export-json"),
        ("# example.com/codec\n./a.go:3:1: syntax error\nFAIL\texample.com/codec [build failed]\n", "build failed"),
        ("goos: linux\nPASS\nok  \texample.com/codec\t0.1s\n", "no results"),
        ("BenchmarkA-8 100 50 ns/op\nBenchmarkA-8 100 54 ns", "cut short"),
        (json.dumps(hyperfine(("a", [1, 2], {})))[:-9], "not valid JSON"),
        ({"results": [{"command": "a"}]}, "has no 'times'"),
        ({"results": [{"command": "a", "times": ["fast"]}]}, "wrong shape"),
        ({"results": [{"command": "a", "times": [1], "exit_codes": [None]}]}, "every run failed"),
        ({"name": "package", "version": "1"}, "no measurements that howsure knows"),
        ('<?xml version="1.0"?>\n<testResults/>', "XML"),
        ("cc -O2 main.c\nmain.c:3:1: error: expected ';'\nmake: *** [all] Error 1\n", "bad.txt"),
    ],
)
def test_output_that_cannot_be_used_exits_2(write, cli, content, words):
    done = cli("compare", write("bad.txt", content))
    assert (done.status, done.out) == (2, "")
    assert words in done.err
