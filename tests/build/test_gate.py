"""Ways in which a real regression could pass, or unchanged code be stopped. The data is simulated."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

import howsure
from helpers import codes, finding, frame_of, normal, refusal, spec_for
from howsure.caveats import TypicalDiffers
from howsure.numerics.losses import Loss, fisher_p
from howsure.spec.baselines import likelier_than_first

CLAIM = {"measure": {"column": "x", "better": "lower"}, "hypothesis": {"no_worse_than": "3%"}}
GATE = ("--better=lower", "--no-worse-than=3%")
SAME, ALSO_SAME, SLOWER = normal(0, 20, sd=1), normal(1, 20, sd=1), normal(2, 20, 150, 1)


def blanked(values, rows):
    return np.where(np.isin(np.arange(len(values)), rows), np.nan, values)


@pytest.fixture
def gate(cli, write):
    def run(frame, *flags):
        return cli("compare", write("d.csv", frame.to_csv(index=False)), *GATE, *flags)

    return run


@given(*[st.integers(0, 60)] * 4)
def test_fishers_test_is_scipys(a, b, c, d):
    assert fisher_p(Loss(a, a + b), Loss(c, c + d)) == approx(stats.fisher_exact([[a, b], [c, d]]).pvalue)


@pytest.mark.parametrize("design", ["paired", "unpaired"])
@pytest.mark.parametrize("loser", ["old", "new"])
def test_unequal_losses_withhold_support_and_its_p_value(design, loser):
    systems = {"old": SAME, "new": ALSO_SAME}
    systems[loser] = blanked(systems[loser], range(0, 20, 2))
    found = finding(design, *systems.values(), **CLAIM)
    assert (found.verdict, found.p_value, found.plan.n_decide) == ("inconclusive", 1, None)
    assert f"{loser} lost 10 of 20 rows" in found.conclusion


def test_a_refutation_stands_whatever_was_lost():
    assert finding("unpaired", SAME, blanked(SLOWER, range(10)), **CLAIM).verdict == "refuted"


def test_a_loss_spread_over_a_suite_adds_up(gate):
    def suite(old_lost):
        groups = (frame_of(blanked(SAME[:6], old_lost), blanked(ALSO_SAME[:6], [1, 3])) for _ in range(10))
        return pd.concat(group.drop(columns="id").assign(bench=f"b{at}") for at, group in enumerate(groups))

    assert (gate(suite([])).status, gate(suite([0, 2])).status) == (3, 0)


@pytest.mark.parametrize("block_bytes", [64, 1 << 20])
def test_a_short_column_is_no_loss_but_gaps_in_it_are(gate, monkeypatch, block_bytes):
    monkeypatch.setattr("howsure.read.streams.BLOCK_BYTES", block_bytes)
    short, gappy = (pd.DataFrame({"old": SAME, "new": blanked(ALSO_SAME, rows)}) for rows in (range(11, 20), range(9)))
    assert [gate(short).status, gate(gappy).status, gate(short, "--pair-by=row_order").status] == [0, 3, 3]


def test_a_row_with_no_key_is_its_systems_loss():
    frame = frame_of(SAME, ALSO_SAME)
    frame["id"] = frame.id.mask((frame.system == "new") & (frame.id < 10))
    assert "lost_rows" in codes(howsure.analyze(spec_for("unpaired", cluster_by="id", **CLAIM), frame).findings[0])


def test_one_system_with_many_blanks_meets_no_limit():
    verdicts = [finding("single", blanked(SAME, range(n)), hypothesis={"less_than": 200}).verdict for n in (2, 8)]
    assert verdicts == ["supported", "inconclusive"]


@pytest.mark.parametrize(
    ("column", "good", "bad"),
    [
        ("success", "TRUE", "FALSE"),
        ("ok", 1, 0),
        ("failed", "no", "yes"),
        ("timed_out", "false", "true"),
        ("error", "", "connection refused"),
        ("exit_status", 0, 137),
        ("Return Code", 0, -9),
        ("status", 200, 503),
        ("status", "running", "DEADLINE_EXCEEDED"),
        ("status", "OK", "WA"),
        ("status", 0, 137),
    ],
)
def test_quick_failures_are_not_speed(gate, column, good, bad):
    has_failed = np.arange(40) >= 28
    frame = frame_of(SAME, ALSO_SAME).drop(columns="id").assign(**{column: np.where(has_failed, bad, good)})
    frame = frame.assign(x=frame.x.mask(has_failed, 2)).rename(columns={"x": "time_ms"})
    done = gate(frame, "--measure=time_ms", "--json")
    assert (done.status, done.json["findings"][0]["systems"][1]["value"]) == (3, approx(ALSO_SAME[:8].mean()))
    assert gate(frame, "--measure=time_ms", "--failed=skip", "--strict").status == 0
    kept = gate(frame, "--measure=time_ms", "--failed=keep", "--json").json["findings"][0]
    assert kept["systems"][1]["value"] == approx(frame.time_ms[20:].mean())


def test_a_spec_leaves_failed_runs_out_too_whatever_they_wrote():
    frame = frame_of(SAME, [*ALSO_SAME[:8], *["timeout"] * 12]).assign(exit_code=[0] * 28 + [1] * 12)
    assert codes(howsure.analyze(spec_for("unpaired", **CLAIM), frame).findings[0]) == ["lost_rows", "failed_runs"]


def test_a_visitor_who_did_not_succeed_still_counts(cli, write):
    frame = frame_of(SAME, ALSO_SAME).drop(columns="id").assign(success=[0, 1] * 20).rename(columns={"x": "revenue"})
    assert howsure.analyze(spec_for("unpaired", measure="revenue"), frame).findings[0].count == 20
    assert "--failed keep" in cli("compare", write("d.csv", frame.to_csv(index=False)), "--measure=revenue").err


@pytest.mark.parametrize(("column", "values"), [("error", ALSO_SAME), ("timeout", 30), ("status", [1, 2] * 10)])
def test_a_name_alone_marks_no_failure(column, values):
    frame = pd.DataFrame({"time_ms": SAME, column: values})
    assert howsure.analyze({"design": "single", "measure": "time_ms"}, frame).findings[0].count == 20


@pytest.mark.parametrize("design", ["paired", "unpaired"])
@pytest.mark.parametrize(("n", "spike"), [(10, 1500), (5000, 1e7)])
def test_a_spike_hides_no_regression(design, n, spike):
    old, new = normal(0, n, sd=1), np.append(normal(1, n - 1, 150, 1), spike)
    found = finding(design, old, new, **CLAIM)
    assert (found.verdict, found.caveat(TypicalDiffers).details["shift"]) == ("inconclusive", approx(0.5, abs=0.02))


def test_ties_are_no_typical_regression():
    old, new = ([0] * 95 + list(normal(seed, 5)) for seed in (0, 1))
    assert "typical_differs" not in codes(finding("unpaired", old, new, hypothesis="greater"))


@pytest.mark.parametrize(
    "names",
    [
        ["before.csv", "after.csv"],
        ["bench-old.txt", "bench-new.txt"],
        ["main.json", "feature.json"],
        ["main.json", "3f9a1c.json"],
        ["base/out.csv", "pr/out.csv"],
        ["v1.0.csv", "main.csv"],
        ["v1.9.csv", "v1.10.csv"],
        ["v1.9.txt", "v2.0.txt"],
        ["stable.txt", "latest.txt"],
        ["main.txt", "fix-default-timeout.txt"],
        ["main.txt", "bump-go-1.22.txt"],
        ["oldParser.csv", "newParser.csv"],
    ],
)
def test_a_gate_asks_before_it_takes_the_later_file_for_the_baseline(cli, write, names):
    for name, values in zip(names, (SAME, SLOWER), strict=True):
        write(name, "\n".join(map(str, values)))
    assert cli("compare", *names, *GATE).status == 1
    asked = cli("compare", *reversed(names), *GATE)
    assert (asked.status, names[0] in asked.err) == (2, True)
    flag = asked.err.partition("Say which: ")[2].split()[:2]
    assert cli("compare", *reversed(names), *GATE, *flag).status == 1


@pytest.mark.parametrize("names", [["zlib", "brotli"], ["level 6", "level 1"], ["new-york", "new-delhi"], ["b", "a"]])
def test_an_order_that_the_names_do_not_contradict_is_trusted(names):
    assert likelier_than_first(names) is None


@pytest.mark.parametrize("names", [("stable", "master"), ("v0.9", "v1"), ("2.3.1", "main"), ("lib", "new_baseline")])
def test_a_table_whose_names_leave_the_baseline_open(gate, names):
    done = gate(frame_of(SAME, SLOWER).drop(columns="id").assign(system=np.repeat(names, 20)))
    assert (done.status, "--baseline" in done.err) == (2, True)


def hyperfine(**memory):
    runs = {"times": [1.0, 1.1, 0.9], "exit_codes": [0, 0, 0]}
    return {"results": [{"command": name, "memory_usage_byte": own} | runs for name, own in memory.items()]}


def test_the_first_system_of_a_spec_or_a_tool_is_doubted_too(cli, write):
    assert "--baseline old" in cli("compare", write("h.json", hyperfine(new=[], old=[])), *GATE).err
    assert "baseline: before" in refusal({"design": "unpaired", "data": {"after": "a", "before": "b"}} | CLAIM)
    run = {"commands": {"new": "true", "old": "true"}}
    assert "baseline: old" in refusal({"design": "paired", "data": "a.csv", "run": run} | CLAIM)


@pytest.mark.parametrize(
    ("memory", "status"),
    [
        ({"new": [900, 901, 902], "old": [902, 902, 902]}, 2),
        ({"old": [90, 91, 92], "new": [900, 901, 902]}, 1),
        ({"new": [900, 901, 902], "old": [92, 90, 91]}, 1),
    ],
    ids=["hidden by the first", "a clear rise", "each run's own"],
)
def test_hyperfines_memory(cli, write, memory, status):
    done = cli("compare", write("h.json", hyperfine(**memory)), "--measure=memory", "--baseline=old", *GATE)
    assert done.status == status, done.err


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize("last", [["sort", "hash"], ["sum", "total"]])
def test_benchmarks_may_be_named_like_summaries(cli, folder, suffix, last):
    names = ["parse", "render", "mean", "join", "split", "Total", *last]
    frame = pd.DataFrame({"benchmark": names, "old": SAME[:8].round(2), "new": SLOWER[:8].round(2)})
    real = pd.DataFrame([{"benchmark": "Average", **frame[["old", "new"]].mean().round(1)}])
    for table in (frame, *[pd.concat([frame, real])] * (last[0] == "sort")):
        getattr(table, f"to_{suffix}")(f"d.{suffix}", index=False)
        (found,) = cli("compare", f"d.{suffix}", "--pair-by=benchmark", "--json").json["findings"]
        assert found["effect"]["value"] == approx((frame.new - frame.old).mean())


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--no-worse-than=1%", "--margin=90%"], "--no-worse-than is given 2 times"),
        (["--no-worse-than", ""], "--no-worse-than is empty"),
        (["--strict"], "no claim"),
    ],
)
def test_no_flag_is_dropped(cli, write, flags, words):
    done = cli("compare", write("d.csv", frame_of(SAME, SLOWER).to_csv(index=False)), *flags)
    assert (done.status, words in done.err) == (2, True)


def test_the_remedy_for_several_measures_keeps_them_all(gate):
    frame = frame_of(SAME, ALSO_SAME).drop(columns="id").assign(y=normal(3, 40), z=normal(4, 40), w=normal(5, 40))
    assert gate(frame).err.count("--measure") == 4


@pytest.mark.parametrize("memory", [{}, {"memory_mb": "oom"}])
def test_a_gate_does_not_pass_on_the_measures_that_are_left(cli, write, memory):
    write("old.csv", pd.DataFrame({"time_ms": SAME, "memory_mb": ALSO_SAME}).to_csv(index=False))
    write("new.csv", pd.DataFrame({"time_ms": SAME, **memory}).to_csv(index=False))
    done = cli("compare", "old.csv", "new.csv", "--no-worse-than=3%")
    assert (done.status, "memory_mb" in done.err) == (2, True)


def test_a_gate_with_only_new_benchmarks_measured_nothing(cli, write):
    write("d.csv", "bench,system,x,y\na,old,,1\na,old,,2\na,new,1,1\na,new,2,2\n")
    measures = [{"column": "x", "hypothesis": "less"}, "y"]
    assert cli("check", write("s.yaml", spec_for("unpaired", data="d.csv", measure=measures))).status == 3


def test_one_row_for_each_benchmark_is_not_pooled(cli, write):
    old = pd.DataFrame({"benchmark": [f"b{at}" for at in range(15)], "time_ms": 2.0 ** np.arange(15)})
    files = write("old.csv", old.to_csv(index=False)), write("new.csv", old[:12].to_csv(index=False))
    assert "--pair-by benchmark" in cli("compare", *files, *GATE).err
    write("new.csv", old.assign(time_ms=old.time_ms * 0.99)[:14].to_csv(index=False))
    strictly = [*files, *GATE, "--pair-by=benchmark", "--strict"]
    assert "lacks some of the other's keys" in cli("compare", *strictly).err
    assert "lacks" not in cli("compare", *strictly, "--unmatched=skip").err


def test_a_column_of_units_is_heeded(cli, write):
    write("old.csv", pd.DataFrame({"value": SAME * 9, "unit": "ms"}).to_csv(index=False))
    write("new.csv", pd.DataFrame({"value": SLOWER * 9 / 1000, "unit": "s"}).to_csv(index=False))
    done = cli("compare", "old.csv", "new.csv", *GATE, "--json")
    assert (done.status, done.json["findings"][0]["relative"]["value"]) == (1, approx(SLOWER.mean() / SAME.mean() - 1))


def go(runs_of_b, extra=""):
    counts = {"A": 10, "B": runs_of_b}
    return "".join(f"Benchmark{name}-8\t100\t{x} ns/op{extra}\n" for name, n in counts.items() for x in SAME[:n])


@pytest.mark.parametrize("crash", ["panic: boom\n", "BenchmarkB-8   \tpanic: boom\n"])
def test_a_go_run_that_panics_loses_the_runs_that_were_to_come(cli, write, crash):
    files = write("old.txt", go(10)), write("new.txt", go(3) + crash + "exit status 2\nFAIL\n")
    done = cli("compare", *files, "--no-worse-than=3%")
    assert (done.status, "new lost 7 of 10 rows" in done.out) == (3, True)


def test_the_remedy_for_a_metric_with_no_direction_works(cli, write):
    files = [write(name, go(10, "\t42 items/op")) for name in ("old.txt", "new.txt")]
    flags = cli("compare", *files, "--no-worse-than=3%").err.partition("its own: ")[2].replace("...", "lower")
    assert cli("compare", *files, "--no-worse-than=3%", "--exact", *flags.split()).status == 0


def test_repetitions_that_google_benchmark_skipped_are_lost(cli, write):
    for name, skipped in (("old.json", 0), ("new.json", 7)):
        entries = [{"name": "a", "real_time": x, "cpu_time": x, "skipped": at < skipped} for at, x in enumerate(SAME)]
        write(name, {"context": {}, "benchmarks": entries})
    assert cli("compare", "old.json", "new.json", "--no-worse-than=30%").status == 3


def test_a_slow_tail_does_not_pass_because_the_baseline_is_too_short_to_show_one(gate):
    old, new = normal(0, 10, sd=2), normal(1, 300, sd=2)
    new[np.random.default_rng(2).choice(300, 15, replace=False)] *= 11
    assert stats.ttest_ind(new, 1.03 * old, equal_var=False, alternative="greater").pvalue < 0.001
    done = gate(frame_of(old, new).drop(columns="id"))
    assert done.status == 3
    assert "long tail" in done.out + done.err


@pytest.mark.parametrize(("column", "status"), [("time_ms", 3), ("latency", 3), ("memory_kb", 0), ("timeouts", 0)])
def test_a_candidate_that_takes_no_time_does_not_pass(cli, write, column, status):
    write("d.csv", f"system,{column}\n" + "".join(f"old,{value}\nnew,0\n" for value in SAME))
    done = cli("compare", "d.csv", "--measure", column, *GATE)
    assert done.status == status
    assert ("every time of new is zero" in done.out) == (status == 3)


def test_a_time_that_is_exactly_zero_passes(cli, write):
    write("d.csv", "system,time_ms\n" + "old,5\nnew,0\n" * 3)
    keys = "design: unpaired, data: d.csv, compare_by: system, baseline: old, hypothesis: {no_worse_than: 5%}"
    assert (
        cli("check", write("s.yaml", f"{{{keys}, measure: {{column: time_ms, better: lower, exact: true}}}}")).status
        == 0
    )


def test_a_name_with_no_number_comes_before_those_with_one():
    assert likelier_than_first(["run.xml", "run2.xml"]) is None
    assert likelier_than_first(["run-2.xml", "run.xml"]) == "run.xml"
