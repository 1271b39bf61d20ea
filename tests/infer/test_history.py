"""`compare --history`, on simulated series with one planted step: at commit 25, in the first series only."""

import numpy as np
import pytest
import yaml

NOISE = np.random.default_rng(0).normal(0, 0.01, (40, 4))


def value(commit, series=0):
    return round((120 if series == 0 and commit >= 25 else 100) * (1 + NOISE[commit, series]), 3)


def changes(outcome):
    return [(finding["at"], finding["group"]) for finding in outcome.json["findings"]]


def test_a_table_newest_first_with_a_numeric_setting(cli, write, folder):
    series = list(enumerate([("parse", 10), ("parse", 50), ("dump", 10), ("dump", 50)]))
    lines = [
        f"c{commit},{np.datetime64('2026-01-01') + commit},{name},{rows},{value(commit, at)}\n"
        for commit in reversed(range(40))
        for at, (name, rows) in series
    ]
    write("h.csv", "sha,date,benchmark,rows,time_ms\n" + "".join(lines))
    outcome = cli("compare", "h.csv", "--history", "--json", "--save", "s.yaml")
    assert changes(outcome) == [("c25", {"benchmark": "parse", "rows": "10"})]
    saved = yaml.safe_load((folder / "s.yaml").read_text())
    assert (saved["compare_by"], saved["order_by"], saved["measure"]) == ("sha", "date", "time_ms")
    gate = ("compare", "h.csv", "--history", "--no-worse-than", "5%")
    assert (cli(*gate).status, cli(*gate, "--recent", "20").status) == (0, 1)


def test_a_table_for_each_commit(cli, write):
    for commit in range(40):
        write(f"r/{commit}.csv", f"benchmark,ms\nparse,{value(commit)}\ndump,{value(commit, 1)}\n")
    assert changes(cli("compare", "--history", "r/*.csv", "--json")) == [("25", {"benchmark": "parse"})]


@pytest.mark.parametrize(
    ("header", "flag"), [("a,b,c", "--compare-by"), ("commit,author_date,commit_date", "--order-by")]
)
def test_it_asks(cli, write, header, flag):
    write("h.csv", f"{header},ms\nx,2026-01-01,2026-02-01,1.5\ny,2026-01-02,2026-02-02,2.5\n")
    outcome = cli("compare", "--history", "h.csv")
    assert outcome.status == 2
    assert flag in outcome.err


def add_asv_result(write, commit):
    document = {"commit_hash": f"c{commit}", "env_name": "py", "date": commit * 1000, "params": {"machine": "m"}}
    document |= {"version": 2, "result_columns": ["result"], "results": {"time_x": [[value(commit)]]}}
    write(f"results/m/c{commit}-py.json", document)


def test_an_asv_folder_needs_no_flag_and_is_followed_by_build(cli, write, folder):
    write("results/benchmarks.json", {"time_x": {"unit": "seconds", "param_names": []}, "version": 2})
    for commit in range(39):
        add_asv_result(write, commit)
    outcome = cli("compare", "results", "--json")
    assert changes(outcome) == [("c25", {"benchmark": "time_x"})]
    assert len(outcome.json["provenance"]["data"]) == 40
    assert [cli("init", "results").status, cli("build").status, cli("verify").status] == [0, 0, 0]
    assert cli("build", "--depfile", "deps.mk").status == 0
    assert {"results", "results/m", "results/benchmarks.json"} <= set((folder / "deps.mk").read_text().split())
    add_asv_result(write, 39)
    assert cli("verify").status == 1
    assert [cli("build").status, cli("verify").status] == [0, 0]
