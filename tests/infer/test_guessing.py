"""What `compare` assumes of a table that comes with no spec. The data is simulated."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from statsmodels.stats.proportion import test_proportions_2indep as two_proportions

import howsure
from helpers import LONG, codes, frame_of, normal


@pytest.fixture
def compare(cli, write):
    def run(frame, *flags):
        return cli("compare", write("d.csv", frame.to_csv(index=False)), "--json", *flags)

    return run


def visitors(n=1500):
    random = np.random.default_rng(0)
    variant = random.choice(["B", "A"], n)
    bought = random.random(n) < np.where(variant == "A", 0.25, 0.1)
    return pd.DataFrame(
        {
            "User ID": random.permutation(n) + 1000,
            "Variant": variant,
            "Country": random.choice(["US", "DE", "FR"], n),
            "Converted": bought.astype(int),
            "Revenue": (bought * random.gamma(9, 5, n)).round(2),
        }
    )


def values(finding):
    return [system["value"] for system in finding["systems"]]


@pytest.mark.parametrize(
    ("text", "systems", "groups", "n"),
    [
        ("run,new,old\n1,1.5,2\n2,2.5,3\n3,2,5\n", ["old", "new"], 1, 3),
        ("lib,x\nq,1\np,2\nq,2\np,4\nq,4\np,5\n", ["q", "p"], 1, 3),
        ("variant,x\nB,1\nA,2\nB,2\nA,4\nB,4\nA,5\n", ["A", "B"], 1, 3),
        (
            "bench,version,x\n" + "".join(f"{b},{v},{x}\n" for b in "pq" for v in ("1.9", "1.10") for x in (1.5, 2, 4)),
            ["1.9", "1.10"],
            2,
            3,
        ),
        (
            "system,run,x\n" + "".join(f"{s},{r},{r + x}\n" for s in "ab" for r in (1, 2, 3) for x in (0.1, 0.3, 0.7)),
            ["a", "b"],
            1,
            3,
        ),
        (
            "file,level,x\n" + "".join(f"f{f},level {v},{f + v}.5\n" for f in range(5) for v in (6, 1)),
            ["level 6", "level 1"],
            5,
            1,
        ),
        ("run,RTT,width\n1,4.5,200\n2,5.5,200\n3,7,200\n", ["RTT"], 1, 3),
    ],
)
def test_what_compare_makes_of_one_table(cli, write, text, systems, groups, n):
    result = cli("compare", write("d.csv", text), "--json").json
    assert [(system["name"], system["n"]) for system in result["findings"][0]["systems"]] == [
        (name, n) for name in systems
    ]
    assert (len(result["findings"]), bool(result["implied"])) == (groups, True)


@pytest.mark.parametrize("columns", [["User ID", "Country"], ["Country"]])
def test_users_are_not_split_by_their_country(compare, columns):
    frame = visitors()
    (found,) = compare(frame[["Variant", "Converted", *columns]]).json["findings"]
    assert values(found) == approx(frame.groupby("Variant").Converted.mean().tolist())


def test_rows_are_never_grouped_by_an_outcome(compare):
    frame = visitors().assign(result=lambda rows: rows.Converted.map({1: "passed", 0: "failed: timeout"}))
    gate = ["--better=higher", "--no-worse-than=5pp"]
    assert compare(frame[["Variant", "result", "Converted"]], *gate).status == 1
    slower = frame_of(np.r_[normal(0, 45, 10, 1), normal(1, 5)], np.r_[normal(2, 20, 10, 1), normal(3, 30)])
    slower = slower.drop(columns="id").assign(cache=np.where(slower.x < 30, "hit", "miss"))
    assert "--for-each cache --pool" in compare(slower).err
    assert compare(slower, "--pool", "--better=lower", "--no-worse-than=5%", "--no-check-dependence").status == 1


@pytest.mark.parametrize("name", ["test", "query_id", "problem", "codec"])
def test_benchmarks_are_split_whatever_their_column_is_called(compare, name):
    parts = [
        frame_of(normal(at, 8, 10**at, 0.1), normal(at + 9, 8, 10**at, 0.1))[["system", "x"]].assign(**{name: f"b{at}"})
        for at in range(3)
    ]
    findings = compare(pd.concat(parts).iloc[1:]).json["findings"]
    assert [finding["group"] for finding in findings] == [{name: f"b{at}"} for at in range(3)]


@pytest.mark.parametrize("users", [100, 40_000])
def test_a_user_counts_once(compare, users):
    random = np.random.default_rng(0)
    # With many users, none recurs in the first rows.
    user = np.r_[np.arange(users), random.integers(users, size=3000)]
    x = random.normal(100, 10, users)[user] + random.normal(0, 1, len(user))
    frame = pd.DataFrame({"user_id": user, "system": np.where(user % 2, "new", "old"), "x": x})
    means = frame.groupby(["system", "user_id"]).x.mean()
    (found,) = compare(frame, "--combine", "mean").json["findings"]
    assert found["p_value"] == approx(stats.ttest_ind(means["new"], means["old"], equal_var=False).pvalue)


def test_a_spec_that_counts_a_user_many_times_is_told_so():
    frame = frame_of(normal(0, 30), normal(2, 30))
    assert codes(howsure.analyze({"design": "unpaired", **LONG}, frame).findings[0]) == []
    frame["id"] //= 3
    assert codes(howsure.analyze({"design": "unpaired", **LONG}, frame).findings[0]) == ["looks_clustered"]


def test_user_time_is_no_user(compare):
    frame = frame_of(normal(0, 8), normal(1, 8)).drop(columns="id").assign(user=[0.01, 0.02] * 8)
    assert compare(frame).json["cluster_by"] == []


def test_a_few_clients_are_the_systems(compare):
    frame = pd.DataFrame({"client": ["curl", "wget"] * 6, "x": normal(0, 12)})
    assert [system["name"] for system in compare(frame).json["findings"][0]["systems"]] == ["curl", "wget"]


@pytest.mark.parametrize(("suffix", "n"), [("jsonl", 1000), ("jsonl", 5000), ("csv", 5000)])
def test_the_baseline_may_come_late_in_the_file(cli, write, suffix, n):
    frame = frame_of(normal(0, n), normal(1, n))[["system", "x"]][::-1]
    text = frame.to_csv(index=False) if suffix == "csv" else frame.to_json(orient="records", lines=True)
    (found,) = cli("compare", write(f"d.{suffix}", text), "--json").json["findings"]
    assert [(system["name"], system["n"]) for system in found["systems"]] == [("old", n), ("new", n)]


def test_a_gate_does_not_take_its_baseline_from_the_first_row(compare):
    frame = pd.DataFrame({"system": ["red", "blue"] * 6, "time_ms": normal(0, 12)})
    assert "--baseline: 'red', 'blue'" in compare(frame, "--no-worse-than=5%").err


def test_each_measure_has_its_own_direction(compare):
    frame = frame_of(normal(0, 10, sd=1), normal(1, 10, 200, 1)).rename(columns={"x": "latency_ms"})
    frame["requests_per_s"] = normal(2, 20, sd=1)
    flags = "--measure latency_ms --better lower --measure requests_per_s --better higher"
    for claim in (["--better=higher"], ["--better=lower"], []):
        assert flags in compare(frame, "--no-worse-than=5%", *claim).err
    findings = compare(frame, "--no-worse-than=5%", *flags.split()).json["findings"]
    assert [(one["better"], one["verdict"]) for one in findings] == [("lower", "refuted"), ("higher", "supported")]
    assert "given 2 times" in compare(frame, "--statistic=median", "--statistic=p90").err


def test_a_size_that_is_constant_in_each_file_is_compared(cli, write):
    files = [
        write(f"{size}.csv", pd.DataFrame({"time_ms": normal(size, 9, sd=1), "binary_kb": size}).to_csv(index=False))
        for size in (800, 1200)
    ]
    assert [cli("compare", *files, "--no-worse-than=5%", *more).status for more in ([], ["--exact"])] == [3, 1]


@pytest.mark.parametrize(
    ("column", "written", "flags"),
    [
        ("Converted", lambda x: "Y" if x else "N", []),
        ("Converted", lambda x: "pass" if x else "fail", []),
        ("Converted", lambda x: "1" if x else "", ["--measure", "Converted", "--missing", "zero"]),
        ("Revenue", lambda x: f" ${x:.2f} " if x else " $-   ", []),
        ("Revenue", lambda x: f" {x:.2f} " if x else " -   ", ["--measure", "Revenue", "--missing", "zero"]),
        ("Revenue", lambda x: x or "", ["--measure", "Revenue", "--missing", "zero"]),
    ],
)
def test_zeros_as_spreadsheets_write_them(compare, column, written, flags):
    frame = visitors()[["User ID", "Variant", column]]
    saved = frame.assign(**{column: frame[column].map(written)})
    if flags:
        assert " ".join(flags) in compare(saved).err
    (found,) = compare(saved, *flags).json["findings"]
    assert values(found) == approx(frame.groupby("Variant")[column].mean().tolist())


def test_totals_for_each_variant(cli, write):
    path = write("d.csv", 'Variant,Visitors,Conversions\nB,"10,198",587\nControl,"10,234",512\n')
    expected = two_proportions(587, 10198, 512, 10234, method="score").pvalue
    assert cli("compare", path, "--json").json["findings"][0]["p_value"] == approx(expected)
    cli("init", path)
    assert cli("analyze", "specs/d.yaml", "--json").json["findings"][0]["effect"]["value"] == approx(
        587 / 10198 - 512 / 10234
    )


def test_columns_beside_before_and_after_are_no_systems(compare):
    frame = pd.DataFrame({"Age": [20, 19, 23, 30], "Before": normal(0, 4), "After": normal(1, 4)})
    result = compare(frame.assign(Difference=frame.After - frame.Before)).json
    assert [one["systems"][1]["name"] for one in result["findings"]] == ["After"]
    assert "not used: Age, Difference" in result["implied"]


def test_subtotals_are_no_systems(cli, write):
    text = "Variant,x\nA,5\nA,6.5\nA,4\nA Total,15.5\nB,7\nB,9\nB,8\nB Total,24\nGrand Total,39.5\n"
    (found,) = cli("compare", write("d.csv", text), "--json").json["findings"]
    assert (values(found), found["caveats"][0]["details"]["rows"]) == (approx([15.5 / 3, 8]), 3)


def test_a_merged_label_belongs_to_all_its_rows(cli, folder):
    frame = frame_of([5, 6.5, 4], [7, 9, 8]).set_index(["system", "id"])
    frame.to_excel("d.xlsx", merge_cells=True)
    assert values(cli("compare", "d.xlsx", "--json").json["findings"][0]) == approx([15.5 / 3, 8])


def two_versions(names, **more):
    """The second is a fifth slower."""
    frame = frame_of(normal(0, 12, sd=1), normal(1, 12, 120, 1)).drop(columns="id").rename(columns={"x": "time_ms"})
    return frame.assign(system=np.repeat(names, 12), **more)


@pytest.mark.parametrize(
    "frame",
    [
        two_versions(["previous", "current"])[::-1],
        two_versions(["A", "B"], page=["main", "checkout"] * 12)[::-1],
        two_versions(["old", "new"], warmup=3),
        pd.DataFrame({"time_new_ms": normal(1, 12, 120, 1), "time_old_ms": normal(0, 12, sd=1)}),
    ],
)
def test_a_gate_finds_the_baseline(compare, frame):
    assert compare(frame, "--no-worse-than=5%").status == 1


@pytest.mark.parametrize("setting", ["clients", "query", "rows"])
def test_a_setting_may_be_a_number(compare, setting):
    frame = two_versions(["old", "new"], **{setting: [1, 8, 64] * 8}, process=[1, 2] * 12)
    result = compare(frame).json
    assert [one["group"] for one in result["findings"]] == [{setting: value} for value in ("1", "8", "64")]
    assert result["cluster_by"] == ["process"]


def test_a_long_file_is_judged_by_all_of_its_length(compare, monkeypatch):
    monkeypatch.setattr("howsure.infer.evidence.sampling.MOST_ROWS", 2000)
    result = ["pass"] * 5000 + list(np.random.default_rng(0).choice(["pass", "fail", "timeout"], 5000))
    frame = pd.DataFrame({"host": "ci", "model": np.repeat(["base", "tuned"], 5000), "result": result})
    done = compare(frame, "--no-worse-than=5pp")
    assert (done.status, values(done.json["findings"][0])) == (1, approx([1, result[5000:].count("pass") / 5000]))


def test_daily_totals_are_not_averaged_as_counts(compare):
    frame = pd.DataFrame(
        {"variant": ["A", "B"] * 3, "visitors": [100, 300] * 3, "conversions": [10, 15, 11, 14, 9, 16]}
    )
    assert "--out-of visitors" in compare(frame).err


def test_a_column_that_one_file_lacks_is_named(cli, write):
    files = [write(f"{name}.csv", f"time_ms,{name}\n1.5,7\n2,8\n4,9.5\n") for name in ("mem_mb", "memory_mb")]
    assert "not in every file, so not used: 'mem_mb', 'memory_mb'" in cli("compare", *files).out
