"""Small made-up files in JMH's format."""

import pytest
from pytest import approx

import howsure
from helpers import alone, bounds, codes, refusal, t_interval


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


@pytest.mark.parametrize(("mode", "unit", "status"), [("avgt", "ops/s", 0), ("thrpt", "ms/op", 1)])
def test_the_unit_says_which_way_is_better(write, cli, mode, unit, status):
    old, new = ([jmh([[x, x + 1], [x + 2, x], [x, x - 1]], mode, unit)] for x in (100, 200))
    assert cli("compare", write("old.json", old), write("new.json", new), "--no-worse-than", "5%").status == status


def two_samples(score):
    header = '"Benchmark","Mode","Threads","Samples","Score","Score Error (99.9%)","Unit"\n'
    return f'{header}"a.run","avgt",1,2,{score},NaN,"ms/op"\n'


def test_two_samples_have_no_interval(write, cli):
    (found,) = alone(write("old.csv", two_samples(5)))
    assert (found.systems[0].n, found.effect.value, bounds(found.effect)) == (2, 5, (None, None))
    assert found.caveats[0].details == {"n": 2, "needed": 3}
    done = cli("compare", "old.csv", write("new.csv", two_samples(4)), "--no-worse-than", "5%", "--json")
    assert done.json["verdict"] == "inconclusive"


def test_files_without_a_spread_each_count_once(write):
    (found,) = alone([write(f"{score}.csv", two_samples(score)) for score in (4, 5, 9)])
    assert bounds(found.effect) == t_interval([4, 5, 9])


def test_a_parameter_is_one_cluster_in_every_file(write):
    entries = [jmh([[x, x], [x, x]]) | {"params": {"seed": str(x)}} for x in (1, 2, 4)]
    (found,) = alone([write(name, entries) for name in ("a.json", "b.json")], cluster_by="seed")
    assert bounds(found.effect) == t_interval([1, 2, 4])
