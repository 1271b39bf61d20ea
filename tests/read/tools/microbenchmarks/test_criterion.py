"""Small made-up folders and files in criterion's format."""

import shlex
import sys

import pytest
from pytest import approx

import howsure
from helpers import alone, bounds, codes, refusal, t_interval

FAST, SLOW, OTHER = [100, 101, 99, 102], [200, 203, 198, 201], [50, 51, 49, 52]
GATE = ("--no-worse-than", "50%")


@pytest.fixture
def save(write):
    def save(benchmark, times, *names, root="criterion"):
        """As criterion does: to new/, and a copy under the baseline's name."""
        group, function, value = (*benchmark.split("/"), None, None)[:3]
        iterations = [10.0 * (at + 1) for at in range(len(times))]
        totals = [time * count for time, count in zip(times, iterations, strict=True)]
        for name in ("new", *names):
            folder = f"{root}/{benchmark}/{name}"
            write(f"{folder}/sample.json", {"sampling_mode": "Linear", "iters": iterations, "times": totals})
            write(f"{folder}/benchmark.json", {"group_id": group, "function_id": function, "value_str": value})

    return save


def effects(done):
    return {one["group"]["benchmark"]: one["effect"]["value"] for one in done.json["findings"] if one["effect"]}


@pytest.mark.parametrize(
    "path", ["criterion", "criterion/sort", "criterion/sort/new", "criterion/sort/base/sample.json", "**/sample.json"]
)
def test_every_way_to_name_a_run_counts_it_once(save, path):
    save("sort", FAST, "base")
    (found,) = alone(path)
    assert (found.group, found.unit, found.better) == ({"benchmark": "sort"}, "ns", "lower")
    assert (bounds(found.effect), codes(found)) == (t_interval(FAST), ["one_process"])


@pytest.mark.parametrize("path", ["criterion", "criterion/*", "**/sample.json", "**/new"])
def test_benchmarks_are_never_pooled(save, path):
    save("sort/quick/10", FAST, "base")
    save("sum", OTHER, "base")
    assert [(one.group, one.systems[0].n) for one in alone(path)] == [
        ({"benchmark": "sort/quick/10"}, 4),
        ({"benchmark": "sum"}, 4),
    ]


@pytest.mark.parametrize(("old", "new"), [("main", ["pr"]), ("before", ["after"]), ("zebra", ["base"]), ("base", [])])
def test_saved_baselines_are_systems(save, cli, old, new):
    save("sort", FAST, old)
    save("sort", SLOW, *new)
    done = cli("compare", "criterion", *GATE, "--json", "--save", "specs/s.yaml")
    assert (done.status, effects(done)) == (1, {"sort": approx(100)})
    assert howsure.analyze("specs/s.yaml").findings[0].effect.value == approx(100)


def test_a_claim_asks_where_the_names_do_not_show_the_baseline(save, cli):
    save("sort", FAST, "zebra")
    save("sort", SLOW, "apple")
    done = cli("compare", "criterion", *GATE)
    assert (done.status, "--baseline" in done.err) == (2, True)
    assert cli("compare", "criterion", *GATE, "--baseline", "zebra").status == 1
    assert "different runs" in refusal({"design": "single"}, "**/sample.json")


@pytest.mark.parametrize("name", ["pr", "base"])
def test_a_benchmark_that_did_not_run_again_does_not_pass(save, cli, name):
    save("sort", FAST, "main")
    save("sum", OTHER, "main")
    save("sort", [*FAST, 100], name)
    done = cli("compare", "criterion", *GATE, "--json")
    assert (done.status, "absent" in [one["code"] for one in done.json["findings"][1]["caveats"]]) == (3, True)


def test_two_folders_are_two_systems_of_their_latest_runs(save, cli):
    save("sort", FAST, "main", root="old")
    save("sort", FAST, "main", root="new")
    done = cli("compare", "old", "new", *GATE)
    assert (done.status, "very same samples of 'sort'" in done.err.replace('"', "'")) == (2, True)
    save("sort", SLOW, "pr", root="new")
    assert effects(cli("compare", "old", "new", "--json")) == {"sort": approx(100)}
    assert "2 folders" in refusal({"design": "single"}, ".")


def test_folders_of_one_system_count_once_each(save):
    for at, times in enumerate((FAST, SLOW, OTHER)):
        save("sort", times, "base", root=f"run{at}")
    assert bounds(alone("run*")[0].effect) == t_interval([100.5, 200.5, 50.5])


def test_functions_can_be_the_systems_within_each_baseline(save):
    for name, more in (("main", 0), ("pr", 7)):
        save("sort/quick/10", [time + more for time in FAST], name)
        save("sort/slow/10", [time + 2 * more for time in SLOW], name)
    findings = howsure.analyze({"design": "unpaired", "compare_by": "function"}, "criterion").findings
    assert [(one.group["saved_as"], one.effect.value) for one in findings] == [("main", 100), ("pr", 107)]
    claim = {"design": "unpaired", "compare_by": "function", "hypothesis": "less"}
    assert "nothing says which is the baseline" in refusal(claim, "criterion")


def test_samples_with_no_name_compare_but_do_not_pool(write, cli):
    write("a/sample.json", {"iters": [1, 2], "times": [10, 24]})
    write("b/sample.json", {"iters": [2, 4], "times": [40, 88]})
    assert effects(cli("compare", "a/sample.json", "b/sample.json", "--json")) == {"unnamed": 10}
    assert "benchmark.json" in refusal({"design": "single"}, "*/sample.json")


HEADER = "group,function,value,throughput_num,throughput_type,sample_measured_value,unit,iteration_count\n"


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "fib,loop,,,,100.0,ns,10\nfib,loop,,,,240.0,ns,20\n" + HEADER + "fib,loop,,,,420.0,ns,30\n",
        "sep=;\nIteration Count;Group;Function;Sample Time Nanos\n10;fib;loop;100\n20;fib;loop;240\n30;fib;loop;420\n",
        "group,function,value,sample_time_nanos,iteration_count\nfib,loop,,100,10\nfib,loop,,240,20\nfib,loop,,420,30\n",
    ],
)
def test_raw_csv_holds_totals(write, text):
    (found,) = alone(write("raw.csv", text))
    assert (found.group, bounds(found.effect)) == ({"benchmark": "fib/loop"}, t_interval([10, 12, 14]))


def test_a_folder_takes_its_unit_from_raw_csv(save, write):
    save("sort", FAST)
    write("criterion/sort/new/raw.csv", HEADER + "sort,,,,,1000.0,cycles,10\n")
    assert [(one.measure, one.unit) for one in alone("criterion")] == [("cycles", "cycles")]


@pytest.mark.parametrize("data", ["criterion", "criterion/*/new/sample.json", "criterion/*"])
@pytest.mark.usefixtures("blank_charts")
def test_build_sees_every_file_that_is_read(save, write, cli, folder, data):
    save("sort", FAST)
    write("specs/s.yaml", f"design: single\ndata: ../{data}\n")
    assert cli("build").status == 0
    write("criterion/sort/new/benchmark.json", {"group_id": "renamed", "function_id": None, "value_str": None})
    save("added", OTHER)
    assert cli("build").status == 0
    report = next(folder.glob("reports/**/s*.json")).read_text()
    assert "renamed" in report
    assert "added" in report
    write("criterion/sort/new/benchmark.json", "{")
    assert "benchmark.json" in cli("build").err


SUITE = """import json, pathlib, sys
time = int(sys.argv[2])
for name in ("new", "base"):
    folder = pathlib.Path(sys.argv[1], "sort", name)
    folder.mkdir(parents=True)
    (folder / "sample.json").write_text(json.dumps({"iters": [1, 2], "times": [time, 2 * time]}))
    (folder / "benchmark.json").write_text(json.dumps({"group_id": "sort", "function_id": None, "value_str": None}))
"""


def test_a_suite_may_write_a_folder_and_gets_a_fresh_one_each_time(write, cli):
    command = f"{shlex.quote(sys.executable)} -S {write('suite.py', SUITE)} {{results}}"
    done = cli("bench", f"old={command} 10", f"new={command} 30", "--budget=3", "--json")
    assert effects(done) == {"sort": 20}
