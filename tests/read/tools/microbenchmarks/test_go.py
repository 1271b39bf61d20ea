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
