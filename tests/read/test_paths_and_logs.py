"""Columns that come from a file's path or from a log's lines. The same rows in a plain table are the reference."""

from itertools import product

import pandas as pd
import pytest

import howsure
from helpers import normal, refusal

SPEC = {"design": "unpaired", "measure": "ms", "compare_by": "system", "baseline": "old", "for_each": "threads"}
LINE = r"(?P<system>\w+) on (?P<threads>\d+) took (?P<ms>\S+) ms"


def runs():
    cells = enumerate(product(("new", "old"), (1, 4)))
    return {cell: normal(at, 5, 100 + 10 * at).round(3) for at, cell in cells}


def effects(spec, data=None):
    return {(one.group["threads"]): one.effect for one in howsure.analyze(spec, data).findings}


def expected():
    rows = [(*cell, ms) for cell, values in runs().items() for ms in values]
    return effects(SPEC, pd.DataFrame(rows, columns=["system", "threads", "ms"]))


def write_runs(write, path):
    for (system, threads), values in runs().items():
        write(path.format(system=system, threads=threads), "ms\n" + "\n".join(map(str, values)))


@pytest.mark.parametrize(
    ("path", "pattern"),
    [
        ("runs/{system}/t{threads}.csv", "./runs/{system}/t{threads}.csv"),
        ("{system}_{threads}.csv", "{system}_{threads}.*"),
        ("a/{system}/b/{system}-{threads}.csv", "**/{system}/?/{system}-{threads}.csv"),
    ],
)
def test_placeholders_are_columns(write, path, pattern):
    write_runs(write, path)
    write("a/old/b/new-9.csv", "ms\n1\n2\n")
    assert effects(SPEC | {"data": pattern}) == expected()


def test_compare_gives_placeholders_their_roles(write, cli):
    write_runs(write, "runs/{system}/t{threads}.csv")
    found = cli("compare", "runs/{system}/t{threads}.csv", "--json").json["findings"]
    assert {one["group"]["threads"]: one["effect"]["value"] for one in found} == pytest.approx(
        {threads: effect.value for threads, effect in expected().items()}
    )


@pytest.mark.usefixtures("blank_charts")
def test_build_sees_a_new_file_that_fits_the_placeholders(write, cli):
    write_runs(write, "runs/{system}/t{threads}.csv")
    write("specs/s.yaml", SPEC | {"data": "../runs/{system}/t{threads}.csv"})
    assert cli("build").status == 0
    assert "built" not in cli("build").out
    write("runs/old/t8.csv", "ms\n1.5\n2.5\n")
    assert "built s" in cli("build").out


def test_a_placeholder_may_not_hide_a_column(write):
    write("runs/old.csv", "system,ms\nnew,1\nnew,2\n")
    assert "has a column 'system' already" in refusal(
        {"design": "single", "measure": "ms", "data": "runs/{system}.csv"}
    )


def test_a_pattern_reads_a_log_and_counts_its_other_lines(write):
    lines = [
        f"[info] {one} on {n} took {ms} ms\r\n[debug] cache 7 of 9\r\n"
        for (one, n), own in runs().items()
        for ms in own
    ]
    spec = SPEC | {"data": write("run.log", "starting\n" + "".join(lines)), "read": {"pattern": LINE}}
    assert effects(spec) == expected()
    assert "the pattern fits 20 of the log's 41 lines" in str(howsure.analyze(spec))


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        (LINE, "line 3: '1x2'"),
        (r"(?P<ms>\d+) s$", "none of its lines"),
        (r"took \d+", "no named group"),
        (r"(?P<ms>\d+", "cannot be used"),
        (r"(old|new) (?P<ms>\d+)", "(?:...)"),
    ],
)
def test_a_pattern_that_gives_no_numbers_says_why(write, pattern, words):
    path = write("run.log", "starting\nold on 1 took 12 ms\nold on 1 took 1x2 ms\nold on 1 took 13 ms\n")
    assert words in refusal({"design": "single", "measure": "ms", "data": path, "read": {"pattern": pattern}})


RECORDS = {"design": "single", "data": "a.log", "for_each": "threads", "measure": ["tps", "ms"]}
PATTERNS = [r"threads: (?P<threads>\d+)", r"tps: (?P<tps>\d+)", r"latency: (?P<ms>\d+)"]


def test_a_record_may_span_lines_and_one_that_breaks_off_is_a_loss(write):
    runs = ["threads: 1", "tps: 10", "latency: 7", "tps: 20", "noise", "latency: 9"]
    runs += ["threads: 2", "tps: 30", "crash", "threads: 2", "latency: 5", "threads: 2", "tps: 50", "latency: 3"]
    write("a.log", "\n".join(runs))
    found = howsure.analyze(RECORDS | {"read": {"pattern": PATTERNS}}).findings
    assert [(one.effect.value, one.count) for one in found] == [(15, 2), (40, 2), (8, 2), (4, 2)]
    assert [one.caveats[0].first[0]["line"] for one in found[1::2]] == [11, 8]


def test_a_run_never_takes_the_measurement_of_the_one_before(write):
    write("a.log", "threads: 1\ntps: 10\nlatency: 7\nlatency: 8\ntps: 20\nlatency: 9\n")
    tps, ms = howsure.analyze(RECORDS | {"read": {"pattern": PATTERNS}}).findings
    assert (tps.count, ms.count) == (2, 3)
    write("a.log", "threads: 1 threads: 2\ntps: 10\nlatency: 7\n")
    assert "a.log, line 1: the pattern is found twice" in refusal(RECORDS | {"read": {"pattern": PATTERNS}})


@pytest.mark.parametrize("order", [(2, 1, 0), (0, 2, 1)])
def test_patterns_out_of_the_logs_order_are_refused(write, order):
    write("a.log", "threads: 1\ntps: 10\nlatency: 7\n" * 3)
    assert "in the order of the log" in refusal(RECORDS | {"read": {"pattern": [PATTERNS[at] for at in order]}})


def test_many_logs_are_read_as_one_and_each_line_keeps_its_own_place(write):
    spec = {"design": "single", "data": "logs/{case}.log", "measure": "ms", "read": {"pattern": r"took (?P<ms>\S*)"}}
    write("logs/a.log", "took 1\ntook 2")
    write("logs/b.log", "noise\r\ntook \r\ntook 6\r\n")
    (found,) = howsure.analyze(spec).findings
    assert (found.effect.value, found.caveats[0].first) == (3, [{"file": "logs/b.log", "line": 2}])
    write("logs/c.log", "noise\nnoise\ntook long\n")
    assert refusal(spec).startswith("logs/c.log, line 3: 'long'")
    write("logs/c.log", "")
    assert refusal(spec).startswith("logs/c.log: the pattern is found in none")
    assert howsure.analyze(spec | {"where": "case != 'c'"}).findings[0].effect.value == 3


def test_a_record_without_a_line_that_only_marks_its_progress_has_no_measurement(write):
    write("a.log", "run 1\nanswer yes\ntook 4\nrun 2\ntook 1\nrun 3\nanswer no\ntook 6\n")
    patterns = [r"run (?P<run>\d)", r"answer (?P<answer>\w+)", r"took (?P<ms>\d)"]
    (found,) = howsure.analyze(
        {"design": "single", "data": "a.log", "measure": "ms", "read": {"pattern": patterns}}
    ).findings
    assert (found.effect.value, found.count) == (5, 2)


def test_answers_wrapped_in_json_are_matched_whether_they_are_words_or_numbers(write):
    pairs = [("Yes", "Yes"), ("No", "Yes"), ("unsure", "No"), ("1.0", "1"), ("7", "8")]
    write("a.json", {"model": "m", "outputs": [{"said": said, "target": target} for said, target in pairs]})
    spec = {"design": "single", "data": "a.json", "derive": {"right": "said == target"}, "measure": "right"}
    assert howsure.analyze(spec).findings[0].effect.value == 0.4
