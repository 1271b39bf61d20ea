"""Runs that did not finish. The expected scores are worked by hand from the definition of PAR-k."""

import json
import sys

import numpy as np
import pytest
import yaml
from pytest import approx
from scipy import stats

import howsure
from helpers import bounds, codes, frame_of, normal, refusal, spec_for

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
    [
        ("status", "ok", "crash"),
        ("status", "0", "139"),
        ("status", "20", "1"),
        ("status", "false(unreach-call)", "ERROR"),
        ("result", "s SATISFIABLE", "s UNKNOWN"),
        ("result", "solved", "MO"),
        ("result", "true", "TO"),
        ("solved", "1", "0"),
        ("memout", "0", "1"),
        ("exit_code", "10", "137"),
    ],
)
def test_a_run_that_gave_up_early_is_not_a_fast_one(write, column, good, bad):
    write("d.csv", table(f"0.5,{bad}", f"time_s,{column}", "{}," + good))
    result = howsure.analyze(SPEC)
    assert_par2(result)
    assert f"the runs that failed are told by '{column}'" in result.implied


@pytest.mark.parametrize(("good", "bad"), [("1", "0"), ("solved", "stalled")])
def test_a_status_that_could_mean_either_is_asked_about_and_the_advice_works(write, good, bad):
    write("d.csv", table(f"0.5,{bad}", "time_s,status", "{}," + good))
    assert "no telling whether a run finished where 'status' is" in refusal(SPEC)
    derive = {"score_s": f"col('time_s') if col('status') in ['{good}'] else -1"}
    assert_par2(howsure.analyze(with_measure(column="score_s") | {"derive": derive, "failed": "keep"}))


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


def test_a_run_that_breaks_off_before_it_says_where_it_counts_is_not_filtered_out(write):
    for solver, ending in (("old", "threads=1 took 5"), ("new", "killed")):
        write(f"logs/{solver}/c0.log", "threads=1 took 4\n")
        write(f"logs/{solver}/c1.log", ending)
    logs = {"data": "logs/{solver}/{case}.log", "read": {"pattern": r"threads=(?P<threads>\d) took (?P<time_s>\d)"}}
    assert "breaks off before its 'threads' is found" in refusal(SPEC | logs | {"where": {"threads": 1}})


def gate_on(write, cli, old, new, **measure):
    rows = [f"c{at},{name},{time}" for name, times in (("old", old), ("new", new)) for at, time in enumerate(times)]
    write("d.csv", "case,solver,time_s\n" + "\n".join(rows))
    spec = with_measure(**measure) | {"method": None, "sampled": None, "hypothesis": {"no_worse_than": "10%"}}
    return cli("check", write("s.yaml", yaml.safe_dump(spec))).status


def test_no_gate_passes_a_candidate_that_got_much_worse(write, cli):
    old, again = normal(0, 60, 30, 3).tolist(), normal(0, 60, 30, 3) + normal(1, 60, 0, 0.3)
    assert gate_on(write, cli, old, again.tolist()) == 0
    # The hard cases come last in the file.
    assert gate_on(write, cli, old, [*again[:30], *["TO"] * 30]) == 1
    # A median does not notice a few time-outs.
    assert gate_on(write, cli, old, [*again[:50], *["TO"] * 10], statistic="median") == 3
    # One case that both fail leaves the rest to decide.
    assert gate_on(write, cli, [*old[:20], "TO"], [*(1.3 * again[:20]), "TO"]) in (1, 3)


def test_a_solver_that_is_faster_on_every_case_is_surely_better_though_both_time_out_on_some():
    old = np.append(np.exp(normal(0, 28, 3.8, 1.1)), [300, 300])
    new = np.where(old < 300, old * normal(1, 30, 0.6, 0.05), 300)
    spec = spec_for("paired", measure={"column": "x", "timeout": 300}, hypothesis="better")
    assert howsure.analyze(spec, frame_of(old, new)).verdict == "supported"


def test_intervals_allow_for_time_outs_that_a_sample_may_lack():
    rng = np.random.default_rng(0)

    def times(n):
        hardness = rng.normal(2.3, 1, n)
        return [np.exp(hardness + shift + rng.normal(0, 0.3, n)) for shift in (0, 0.3)]

    # About 2% of these time out. Plain t intervals cover PAR-10 half of the time.
    old, new = (np.where(one >= 100, 1000, one).mean() for one in times(10**6))
    spec = spec_for("paired", measure={"column": "x", "timeout": 100, "penalty": 10})
    effects = [howsure.analyze(spec, frame_of(*times(30))).findings[0].effect for _ in range(50)]
    assert sum(one.low <= new - old <= one.high for one in effects) >= 42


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


def test_compare_pairs_runs_that_time_out_together(write, cli):
    """The times that there are say nothing of the pairs. Which runs have none does."""
    old, new = normal(1, 60, 40, 3), normal(2, 60, 20, 3)
    rows = [
        f"f{at},{solver},{time if at % 2 else ''}"
        for solver, times in (("old", old), ("new", new))
        for at, time in enumerate(times)
    ]
    write("d.csv", "formula,solver,time_s\n" + "\n".join(rows))
    out = cli("compare", "d.csv", "--timeout", "100").out
    assert "pair_by: formula" in out
    assert "BETTER" in out


def test_a_solver_that_exits_with_its_answer_has_finished_under_hyperfine(write):
    runs = {"old": [10, 20, 10, None], "new": [0, 0, 1, 124]}
    results = [{"command": name, "times": [1.0, 1.2, 1.1, 1.3], "exit_codes": codes} for name, codes in runs.items()]
    write("h.json", json.dumps({"results": results}))
    spec = {"design": "unpaired", "data": "h.json", "baseline": "old", "measure": {"column": "time", "timeout": 10}}
    values = [system.value for system in howsure.analyze(spec).findings[0].systems]
    assert values == approx([(1.0 + 1.2 + 1.1 + 20) / 4, (1.0 + 1.2 + 20 + 20) / 4])


def test_a_row_of_units_is_no_run(write):
    header, rows = table("", header="time").split("\n", 1)
    write("d.csv", f"{header}\n,,s\n{rows}")
    finding = howsure.analyze(with_measure(column="time", timeout="100000 ms")).findings[0]
    assert [system.value for system in finding.systems] == approx([np.mean(OLD), np.mean(NEW)])
