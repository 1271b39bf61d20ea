"""Runs that did not finish. The expected scores are worked by hand from the definition of PAR-k."""

import json
import sys

import pytest
import yaml
from pytest import approx
from scipy import stats

import howsure
from helpers import bounds, codes, refusal

SPEC = {"design": "paired", "data": "d.csv", "compare_by": "solver", "baseline": "old", "pair_by": "case"}
SPEC |= {"sampled": "cases", "method": "t", "measure": {"column": "time_s", "timeout": 100}}
OLD, NEW = [10, 20, 200, 200, 50, 7], [5, 200, 30, 200, 20, 4]
FINISHED = [{"name": "old", "finished": 4, "total": 6}, {"name": "new", "finished": 4, "total": 6}]


def table(unfinished, header="time_s", finished="{}"):
    """`unfinished` is the end of the line of a run that did not finish, or None if it left no line."""
    lines = [f"case,solver,{header}"]
    for solver, times in (("old", OLD), ("new", NEW)):
        cells = [unfinished if time == 200 else finished.format(time) for time in times]
        lines += [f"c{at},{solver},{cell}" for at, cell in enumerate(cells) if cell is not None]
    return "\n".join(lines) + "\n"


def with_measure(**keys):
    return SPEC | {"measure": SPEC["measure"] | keys}


def assert_par2(result):
    (found,) = result.findings
    assert [system.value for system in found.systems] == approx([487 / 6, 459 / 6])
    assert bounds(found.effect) == approx(tuple(stats.ttest_rel(NEW, OLD).confidence_interval()))
    assert codes(found)[0] == "timed_out" and found.caveats[0].systems == FINISHED
    assert not {"lost_rows", "failed_runs", "missing", "unmatched", "outliers"} & set(codes(found))


@pytest.mark.parametrize("cell", ["100", "100.3", "10000", "", "NA", "-", "-1", "inf", "TO", "T/O", "MEMOUT", ">100"])
def test_however_a_time_out_is_written_it_counts_as_twice_the_limit(write, cell):
    write("d.csv", table(cell))
    assert_par2(howsure.analyze(SPEC))


@pytest.mark.parametrize(
    ("column", "good", "bad"),
    [("status", "ok", "crash"), ("result", "SAT", "UNKNOWN"), ("solved", "1", "0"), ("exit_code", "10", "137")],
)
def test_a_run_that_gave_up_early_is_not_a_fast_one(write, column, good, bad):
    write("d.csv", table(f"0.5,{bad}", f"time_s,{column}", "{}," + good))
    result = howsure.analyze(SPEC)
    assert_par2(result)
    assert f"the runs that failed are told by '{column}'" in result.implied


def test_the_limit_may_have_another_unit_and_the_penalty_another_factor(write):
    write("d.csv", table("timeout"))
    assert_par2(howsure.analyze(with_measure(timeout="100000 ms")))
    result = howsure.analyze(with_measure(penalty=10))
    assert result.findings[0].systems[0].value == approx((87 + 2000) / 6)
    assert "PAR-10" in result.to_markdown()


def test_runs_with_no_row_count_only_where_the_spec_says_how_many_there_were(write):
    write("d.csv", table(None))
    assert_par2(howsure.analyze(with_measure(n=6)))
    assert "unmatched" in codes(howsure.analyze(SPEC).findings[0])
    unpaired = with_measure(n=6) | {"design": "unpaired", "pair_by": None}
    assert [system.value for system in howsure.analyze(unpaired).findings[0].systems] == approx([487 / 6, 459 / 6])
    assert "`n` says 4 runs for each system, but the data has 5" in refusal(with_measure(n=4))


def test_a_log_with_no_result_is_a_run_that_did_not_finish(write):
    for solver, times in (("old", OLD), ("new", NEW)):
        for at, time in enumerate(times):
            write(f"logs/{solver}/c{at}.log", "parsing\n" + ("killed\n" if time == 200 else f"solved in {time} s\n"))
    logs = {"data": "logs/{solver}/{case}.log", "read": {"pattern": r"solved in (?P<time_s>\d+)"}}
    assert_par2(howsure.analyze(SPEC | logs))
    assert "give the measure its `timeout`" in refusal(SPEC | logs | {"measure": "time_s"})


def test_a_blank_is_a_loss_where_the_spec_says_so(write):
    write("d.csv", table(""))
    assert [system.n for system in howsure.analyze(with_measure(missing="skip")).findings[0].systems] == [3, 3]


def test_a_gate_fails_a_candidate_that_is_quick_only_where_it_finishes(write, cli):
    rows = [f"c{at},old,{40 + at % 7}\nc{at},new,{'timeout' if at % 2 else 20 + at % 5}" for at in range(30)]
    write("d.csv", "case,solver,time_s\n" + "\n".join(rows))
    gate = cli("compare", "d.csv", "--pair-by", "case", "--timeout", "100", "--no-worse-than", "5%")
    assert gate.status == 1
    assert "old finished 30 of 30 runs and new 15" in " ".join(gate.out.split())


def test_a_report_has_the_counts_and_a_cactus_plot_of_the_finished_runs(write):
    write("d.csv", table("TO"))
    result = howsure.analyze(SPEC | {"baseline": None, "rank": True})
    assert "| old | 6 | 4 | 81 s |" in result.to_markdown()
    assert "A cactus plot" in result.to_html()
    assert result.findings[0].evidence.finishes(0) == ([1, 2, 3, 4], [7, 10, 20, 50])


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"timeout": None, "penalty": 2}, "there is none"),
        ({"timeout": "5%"}, "not a time limit"),
        ({"timeout": "3 MB"}, "is in MB, but the measure is in s"),
        ({"timeout": "100 ms"}, "no run has a 'time_s' under the timeout of 100 ms"),
        ({"penalty": 0.5}, "not from 1 to 1,000"),
        ({"better": "higher"}, "a lower time is better"),
        ({"statistic": "sd"}, "needs a typical time"),
        ({"cap": 50}, "cannot be combined"),
        ({"n": "cases"}, "`n` is a number"),
    ],
)
def test_what_makes_no_sense_is_refused(write, keys, cause):
    write("d.csv", table("TO"))
    assert cause in refusal(with_measure(**keys))


@pytest.mark.skipif(sys.platform == "win32", reason="run needs POSIX")
def test_run_ends_a_command_at_the_limit_and_records_that(write, cli, folder):
    run = {"commands": {"quick": "true", "stuck": "sleep 30"}, "budget": 2, "warmup": 0}
    spec = {"design": "paired", "data": "d.csv", "measure": {"timeout": "250 ms"}, "run": run}
    write("s.yaml", yaml.safe_dump(spec))
    cli("run", "s.yaml")
    stuck = [line for line in (folder / "d.csv").read_text().splitlines() if ",stuck," in line]
    assert [line.rpartition(",")[2] for line in stuck] == ["124", "124"]
    assert json.loads(cli("analyze", "s.yaml", "--json").out)["findings"][0]["systems"][1]["value"] == approx(0.5)

    write("s.yaml", yaml.safe_dump(spec | {"measure": {"timeout": "1 s"}}))
    assert "it was measured with `timeout: 0.25`" in cli("run", "s.yaml").err
