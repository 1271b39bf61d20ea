"""Counting instructions, with whichever of perf and Valgrind this machine has."""

import re
import subprocess

import pandas as pd
import pytest

from howsure.runner.execution import instructions


def loop(turns):
    return f"awk 'BEGIN {{ for (i = 0; i < {turns}; i++) n += i }}'"


def test_a_count_settles_a_gate_in_a_few_blocks_and_includes_children(cli, program):
    program("valgrind")
    commands = f'old=sh -c "{loop(20000)}; :"', f'new=sh -c "{loop(22000)}; :"'
    done = cli(
        "bench", *commands, "--measure=instructions", "--no-worse-than=5%", "--warmup=0", "--json", "--save=s.yaml"
    )
    (finding,) = done.json["findings"]
    assert (done.status, finding["systems"][0]["n"] <= 10) == (1, True)
    # A tenth more turns, beside a start-up that stays the same.
    assert 0.05 < finding["relative"]["value"] < 0.1
    assert "see no waiting" in cli("analyze", "s.yaml").out
    assert pd.read_csv("s.csv").columns[-2:].tolist() == ["instructions", "exit_status"]


def test_cachegrinds_count_is_the_one_that_it_prints(tmp_path, program):
    program("valgrind")
    subprocess.run([*instructions.CACHEGRIND.words(tmp_path), "true"], check=True)
    (log,), (counts,) = tmp_path.glob("log.*"), tmp_path.glob("count.*")
    printed = re.search(r"I\s+refs:\s+([\d,]+)", log.read_text())[1].replace(",", "")
    assert instructions.CACHEGRIND.pattern.findall(counts.read_text()) == [printed]


@pytest.mark.parametrize(
    ("line", "counts"), [("412,,page-faults,6,100.00,,", ["412"]), ("<not supported>,,instructions:u,0,100.00,,", [])]
)
def test_perfs_lines(line, counts):
    """As perf 6.1 wrote them."""
    assert instructions.PERF.pattern.findall(f"# started on Sat\n\n{line}\n") == counts


def test_without_either_it_says_what_to_install(cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    done = cli("bench", "/bin/sh -c :", "--measure=instructions")
    assert (done.status, "apt-get install valgrind" in done.err) == (2, True)


def test_a_command_that_prints_its_own_count_is_believed(cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    done = cli(
        "bench", """/bin/sh -c 'echo {\\"instructions\\": 7}'""", "--measure=instructions", "--budget=3", "--json"
    )
    assert done.json["findings"][0]["effect"]["value"] == 7
