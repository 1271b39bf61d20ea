"""What a simulated history's report says, in every command."""

import numpy as np
import pandas as pd
import pytest

import howsure
from howsure.report.summary import pull_request_summary

SPEC = {"design": "history", "measure": {"column": "time_ms", "better": "lower"}, "compare_by": "commit"}
YAML = """
design: history
data: ../data.csv
measure: {column: time_ms, better: lower}
compare_by: commit
hypothesis: {no_worse_than: 5%}
"""


def steps(**benchmarks):
    """Each benchmark steps from 100 to a level, at a commit of 40."""
    commits = np.arange(40)
    return pd.concat(
        pd.DataFrame({"benchmark": name, "commit": commits, "time_ms": np.where(commits < at, 100, level)})
        for name, (level, at) in benchmarks.items()
    )


def test_changes_come_newest_and_largest_first_by_commit():
    result = howsure.analyze(SPEC | {"for_each": "benchmark"}, steps(old=(200, 10), small=(110, 30), large=(150, 30)))
    rows = [line.split("|")[1].strip(" *") for line in result.to_markdown().splitlines() if line.startswith("|")]
    assert rows[2:7] == ["At 30: 2 changes", "large", "small", "At 10", "old"]
    assert result.conclusion.startswith("large became 50% slower at commit 30 (150 ms against 100 ms)")


def test_no_change_says_what_could_have_been_missed():
    table = steps(a=(100, 0)).assign(time_ms=np.random.default_rng(0).normal(100, 2, 40))
    result = howsure.analyze(SPEC, table)
    assert f"A step under {100 * result.history.series[0].detectable_relative:.2g}% " in result.conclusion
    assert result.to_frame().empty


def test_a_large_suite_stays_small():
    table = steps(**{f"<b>{n}": (110 + n, 10 + n % 20) for n in range(300)})
    result = howsure.analyze(SPEC | {"for_each": "benchmark"}, table)
    markdown = result.to_markdown()
    assert len(result.findings) >= 300
    assert f"The JSON has {len(result.findings) - 100} smaller or older changes." in markdown
    assert "<b>" not in markdown
    assert len(markdown) < 40_000


@pytest.mark.parametrize(("level", "status"), [(100, 0), (120, 1)])
def test_every_command(level, status, cli, write, folder):
    table = steps(a=(level, 33))
    write("specs/h.yaml", YAML)
    write("data.csv", table[:-1].to_csv(index=False))
    assert cli("register", "specs/h.yaml").status == 0
    write("data.csv", table.to_csv(index=False))
    assert cli("analyze", "specs/h.yaml", "--json").json["provenance"]["registrations"][0]["departures"] == []
    assert "could miss" in cli("plan", "specs/h.yaml").out
    assert (cli("check").status, cli("check", "--markdown").status) == (status, status)
    assert (cli("build", "--format", "tex").status, cli("verify").status) == (0, 0)
    assert "\\begin{tabular}" in (folder / "reports/h.tex").read_text()
    assert "<svg" in (folder / "reports/h.html").read_text()


def test_a_claim_that_holds_opens_with_what_is_still_slower():
    spec = SPEC | {"for_each": "benchmark", "hypothesis": {"no_worse_than": "5%"}}
    result = howsure.analyze(spec, steps(parse=(117, 12), lex=(80, 20)))
    assert result.verdict == "supported"
    assert result.conclusion.startswith("parse became 17% slower at commit 12, and still is.")
    assert "**≠ 1 older regression, none recent.**" in result.to_markdown()
    assert pull_request_summary([result]).startswith("### howsure: parse became 17% slower at commit 12, and still is")


def test_a_change_that_was_mostly_taken_back_is_not_said_to_stand():
    table = steps(parse=(200, 8))
    table.loc[table.commit >= 20, "time_ms"] = 110
    result = howsure.analyze(SPEC | {"hypothesis": {"no_worse_than": "5%"}}, table)
    assert "100% slower at commit 8, and has only partly recovered." in result.conclusion


@pytest.mark.parametrize(("name", "is_offered"), [("abc{:04d}", True), ("; rm {}", False)])
def test_an_uncertain_commit_gets_a_command_if_it_is_a_hash(name, is_offered):
    table = steps(parse=(120, 30), lex=(100, 0))
    table = table[(table.benchmark == "lex") | ~table.commit.isin([30, 31])]
    result = howsure.analyze(SPEC | {"for_each": "benchmark"}, table.assign(commit=table.commit.map(name.format)))
    assert ("howsure bisect abc0029 abc0032 COMMAND" in result.to_markdown()) == is_offered
    assert ("howsure bisect" in result.to_markdown()) == is_offered
