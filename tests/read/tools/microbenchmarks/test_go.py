"""Small made-up files in Go's format."""

import json

import pytest

import howsure
from helpers import alone, bounds, codes, t_interval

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


def results(*names, time=100):
    return "".join(f"Benchmark{name} \t 1000\t {time + step} ns/op\n" for name in names for step in (0, 1, 2))


@pytest.mark.parametrize(
    "names",
    [
        # Go's benchmarkName adds -N unless N is 1.
        [("Sum/sha-256", 1), ("Sum/sha-512", 1)],
        [("Sum/sha-1", 1), ("Sum/sha-3", 1)],
        [("Sum/sha-256", 1)],
        [("Sum/n-10", 1), ("Sum/n-100", 1)],
        [("Sum/n", 1), ("Sum/n-2", 1), ("Scan", 1)],
        [("Sum/sha-256", 8), ("Sum/sha-512", 8)],
        [("Sum/sha-256", 1), ("Sum/sha-256", 2)],
        [("Sum/n-2", 1), ("Sum/n-2", 2), ("Sum/n-4", 1), ("Sum/n-4", 2), ("Scan", 1), ("Scan", 2)],
        [("Sum/small", 2), ("Sum/small", 4)],
        [("Sum/small", 256), ("Sum/large", 256)],
        [("Scan", 256)],
    ],
)
def test_go_names_keep_their_own_numbers(write, names):
    path = write("go.txt", results(*(name if count == 1 else f"{name}-{count}" for name, count in names)))
    found = alone(path, for_each=["benchmark", "gomaxprocs"])
    assert [(one.group["benchmark"], int(one.group["gomaxprocs"])) for one in found] == names


def test_go_files_from_one_processor_and_from_eight(write):
    files = {"old": write("a.txt", results("Sum/sha-256", "Sum/sha-512"))}
    files["new"] = write("b.txt", results("Sum/sha-256-8", "Sum/sha-512-8", time=110))
    assert [one.effect.value for one in howsure.analyze({"design": "unpaired"}, files).findings] == [10, 10]


#: As Go 1.26 prints a benchmark that calls Skip once it has started.
SKIP = "BenchmarkGPU-8 \t       0\t               NaN ns/op\n--- BENCH: BenchmarkGPU-8\n    a_test.go:7: no GPU\n"


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        (SKIP * 3, SKIP * 3, 0),
        (results("GPU-8"), SKIP * 3, 3),
        (results("GPU-8"), "BenchmarkGPU-8 \t 0\t 0 ns/op\n" * 3, 3),
        (results("GPU-8") * 4, results("GPU-8") + SKIP * 9, 3),
    ],
)
def test_a_go_skip_passes_the_gate_only_if_both_skip(write, cli, old, new, status):
    files = write("old.txt", results("Scan-8") + old), write("new.txt", results("Scan-8") + new)
    done = cli("compare", *files, "--no-worse-than", "20%")
    assert (done.status, "GPU" in done.out) == (status, True)


def test_go_downloads_are_not_results(write):
    fetching = "go: downloading example.com/x v1.2.0\n"
    events = (json.dumps({"Action": "output", "Output": line}, separators=(",", ":")) for line in GO.splitlines(True))
    expected = [(one.group, one.effect.value) for one in alone(write("plain.txt", GO))]
    for text in (fetching + "\n".join(events) + "\n", GO.replace("BenchmarkScan", fetching + "BenchmarkScan", 1)):
        assert [(one.group, one.effect.value) for one in alone(write("go.txt", text))] == expected
