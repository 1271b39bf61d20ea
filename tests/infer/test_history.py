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
    assert (saved["compare_by"], saved["measure"]) == ("sha", "time_ms")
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
    write("h.csv", f"{header},ms\nx,2026-01-01,2026-02-01,1.5\ny,2026-01-02,2026-01-31,2.5\n")
    outcome = cli("compare", "--history", "h.csv")
    assert outcome.status == 2
    assert flag in outcome.err


def test_a_benchmark_that_was_added_later_has_its_own_series(cli, write):
    for commit in range(40):
        later = f"lex,{value(commit) / 50}\n" if commit >= 10 else ""
        write(f"r/{commit}.csv", f"benchmark,ms\nparse,{value(commit, 1)}\n{later}")
    assert changes(cli("compare", "--history", "r/*.csv", "--json")) == [("25", {"benchmark": "lex"})]


def test_benchmarks_that_take_turns_have_their_own_series(cli, write):
    lines = [f"c{n},lex,{value(n) / 50}\n" if n % 2 else f"c{n},parse,{value(n, 1)}\n" for n in range(40)]
    write("h.csv", "commit,benchmark,ms\n" + "".join(lines))
    assert changes(cli("compare", "--history", "h.csv", "--json")) == [("c25", {"benchmark": "lex"})]


def test_a_claim_asks_about_a_column_that_was_added_later(cli, write):
    for commit in range(40):
        two = f"benchmark,ms\nparse,{value(commit, 1)}\nlex,{value(commit) / 50}\n"
        write(f"r/{commit}.csv", two if commit >= 10 else f"ms\n{value(commit, 1)}\n")
    outcome = cli("compare", "--history", "r/*.csv", "--no-worse-than", "5%")
    assert outcome.status == 2
    assert "only 30 of the 40 files have the column 'benchmark'" in outcome.err


def test_the_last_of_many_systems_is_studied_too(cli, write):
    for system in range(10):
        names = ["parse", "lex"] if system in (0, 9) else ["parse"]
        rows = [f"{name},{value(n, 1) / (50 if name == 'lex' else 1)}\n" for name in names for n in range(10)]
        write(f"s{system}.csv", "benchmark,ms\n" + "".join(rows if system else rows[:10]))
    outcome = cli("compare", *(f"s{system}.csv" for system in range(10)), "--json")
    assert any(line.startswith("for_each: benchmark") for line in outcome.json["implied"])


def add_asv_result(write, commit):
    document = {"commit_hash": f"c{commit}", "env_name": "py", "date": commit * 1000, "params": {"machine": "m"}}
    document |= {"version": 2, "result_columns": ["result"], "results": {"time_x": [[value(commit)]]}}
    write(f"results/m/c{commit}-py.json", document)


@pytest.mark.usefixtures("blank_charts")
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
