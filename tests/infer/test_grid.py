"""Tables that someone laid out, read with no flags. The data is simulated."""

import io
from itertools import product

import numpy as np
import pytest
from scipy import stats

from howsure.cli import picking
from howsure.files.locations import NamedFile
from howsure.infer import draft
from howsure.spec.keys import Read

SIZES, MODELS, TESTS = (10, 100, 1000, 10000), ("tree", "forest", "linear"), ("fib", "sort", "nbody")
ROLES = ("compare_by", "for_each", "against", "candidate", "pair_by", "cluster_by", "rank")


def grid(header, *levels):
    """A row for each combination. The columns that are left get measurements."""
    random, left = np.random.default_rng(0), header.count(",") + 1 - len(levels)
    rows = [[*row, *random.uniform(1, 9, left).round(4)] for row in product(*levels)]
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


@pytest.fixture
def drafted(write):
    return lambda text: draft([NamedFile("", str(write("d.csv", text)))], Read(), {}, {}).keys


def columns_of(keys):
    measures = keys["measure"] if isinstance(keys["measure"], list) else [keys["measure"]]
    return [one if isinstance(one, str) else one["column"] for one in measures]


KINDS = {
    "a name on each row": (grid("function,time_s", MODELS), {"compare_by": "function"}),
    "names beside a row number": ("id,name,ms\n1,ann,3.2\n2,bob,4.4\n3,cy,1.2\n", {"compare_by": "name"}),
    "names under no header": (grid(",accuracy,f1", MODELS), {"compare_by": "column 1"}),
    "names under the header of a counter": (grid("run,accuracy", MODELS), {"compare_by": "run"}),
    "numbered queries": (grid("query,pg_ms,my_ms", range(1, 23)), {"candidate": "my_ms", "for_each": "query"}),
    "a row for each quantity": (grid("metric,value", ("accuracy", "f1", "loss")), {"for_each": "metric"}),
    "a typed setting": (grid("load,time", (0.1, 0.55, 0.9, 0.95, 0.99)), {"against": "load"}),
    "many scores": (grid("model,accuracy,recall,mAP", MODELS), {"compare_by": "model", "rank": True}),
    "one curve": (grid("d,time_ms", SIZES), {"against": "d"}),
    "curves": (grid("n,Sorting algorithm,ms", SIZES, MODELS), {"against": "n", "compare_by": "Sorting algorithm"}),
    "curves in any language": (grid("art,menge,wert", MODELS, SIZES), {"against": "menge", "compare_by": "art"}),
    "a panel for each size": (
        grid("N,threads,run,time", SIZES[:3], (1, 2, 4, 8), (1, 2, 3)),
        {"against": "threads", "for_each": "N"},
    ),
    "a training log": (grid("epoch,train_loss,val_loss", range(1, 9)), {"against": "epoch"}),
    "seeds are repeats": (
        grid("method,dataset,seed,accuracy", "pq", TESTS, (42, 123, 2024)),
        {"compare_by": "method", "for_each": "dataset"},
    ),
    "a file for each seed": (
        "file,scenario,seed,seconds\n"
        + "".join(
            f"run_{one}_{seed}.gz,{one},{seed},{seed * 1.37 + len(one)}\n" for one in TESTS for seed in (7, 42, 123)
        ),
        {"compare_by": "scenario"},
    ),
    "hours that restate seconds": (
        "model,seconds,hours\n" + "".join(f"{one},{3711 * len(one)},{3711 * len(one) / 3600}\n" for one in TESTS),
        {"compare_by": "model"},
    ),
    "sizes and values with only spaces": (
        "".join(f"{2**at} {9000 / (at + 1.3):.3f}\n" for at in range(9)) + "1024 799.871\n",
        {"against": "column 1"},
    ),
    "a result that is named like a setting": (
        "method,size,seed,score,steps\n"
        + "".join(
            f"{m},{n},{s},{n / (s + ord(m) / 17):.4f},{(3, 3, 3, 4, 4, 7, 9, 3, 12, 5)[s + n - 1]}\n"
            for m, n, s in product("pq", (1, 2), range(1, 9))
        ),
        {"compare_by": "method", "for_each": "size", "pair_by": "seed"},
    ),
    "a column that follows from the size": (
        "nodes,edges,ann,cy,bob\n" + "".join(f"{n},{5 * n},{n // 70},0,{n * n // 900}\n" for n in range(100, 700, 100)),
        {"candidate": ["cy", "bob"], "against": "nodes"},
    ),
    "repeats of odd sizes": (
        "Bytes,Time\n"
        + "".join(f"{n},{n / 9e4 + at / 97:.3f}\n" for n in (813, 5630, 25692, 2352, 161322) for at in range(4)),
        {"against": "Bytes"},
    ),
    "a size given twice": (
        "size_bits,size_bytes,rsa_ms,aes_ms\n"
        + "".join(f"{n},{-(-n // 8)},{n / 71:.2f},{n / 97:.2f}\n" for n in SIZES),
        {"candidate": "aes_ms", "against": "size_bits"},
    ),
    "a pivot table's total": (
        "test,gcc,clang,Grand Total\nfib,1.5,2.25,3.75\nsort,3.5,3.25,6.75\nnbody,8.5,9.75,18.25\n",
        {"candidate": "clang", "for_each": "test"},
    ),
    "a system and a test in one name": (
        grid("name,ms", [f"{system}/{test}" for system, test in product(("old", "new"), TESTS)]),
        {"compare_by": "name 1", "for_each": "name 2"},
    ),
    "a count after a whole key": (
        "band,clock,n,win_rate\n"
        + "".join(
            f"{b},{c},{b % 97 + 9 * len(c)},{len(c) / b:.5f}\n" for b, c in product((800, 1200, 1600), MODELS[:2])
        ),
        {"compare_by": "clock", "for_each": "band"},
    ),
    "a column each, some named like measures": (
        grid("trace,lru,fifo,lru_cost_max,lru_pref_1,lru_pref_8", TESTS),
        {"candidate": ["fifo", "lru_cost_max", "lru_pref_1", "lru_pref_8"], "for_each": "trace"},
    ),
    "two columns of names under no header": (
        grid(",,minutes,km", ("low", "mid", "high"), ("old", "new")),
        {"compare_by": "column 2", "for_each": "column 1"},
    ),
    "a short setting that counts up": (
        "method,test,lead,score\n"
        + "".join(f"{m},{t},{k},{k + ord(m) / 97 + len(t) / 7:.3f}\n" for m, t, k in product("pq", TESTS, (1, 2, 3))),
        {"compare_by": "method", "for_each": ["test", "lead"]},
    ),
    "experiments that seldom meet": (
        "experiment,test,value\n"
        + "".join(f"{one},{chr(ord(one) + k) * 3},{ord(one) / (7 + k):.3f}\n" for one in "abcdefghij" for k in (0, 1)),
        {"for_each": ["experiment", "test"]},
    ),
    "two columns name a system": (
        grid("features,model,f1", "pq", MODELS),
        {"compare_by": ["features", "model"], "rank": True},
    ),
    "a setting of one system": (
        "mode,workers,ms\nserial,,99.1\npool,2,52.3\npool,4,27.2\npool,8,14.9\n",
        {"compare_by": ["mode", "workers"]},
    ),
    "a search": (
        grid("lr,batch,dropout,val_acc", (0.1, 0.01), (32, 64), (0.1, 0.5)),
        {"compare_by": ["lr", "batch", "dropout"], "rank": True},
    ),
    "quantities are no systems": (
        grid("model,metric,value", "pq", ("f1", "loss")),
        {"compare_by": "model", "for_each": "metric"},
    ),
    "a column each, over tests": (grid("test,gcc,clang", TESTS), {"candidate": "clang", "for_each": "test"}),
    "a column each, over a size": (grid("n,gpu,cpu", SIZES), {"candidate": "gpu", "against": "n"}),
    "a speed-up is no system": (
        grid("n,parallel_time,serial_time,speedup", SIZES),
        {"candidate": "parallel_time", "against": "n"},
    ),
    "unlike measures are no systems": (grid("n,time,swaps", SIZES), {"against": "n"}),
    "durations": ("system,time\nold,00:01:02.5\nnew,00:00:31.1\n", {"compare_by": "system"}),
}


@pytest.mark.parametrize(("text", "roles"), KINDS.values(), ids=KINDS)
def test_the_key_gives_the_roles(drafted, text, roles):
    keys = drafted(text)
    assert {key: keys[key] for key in ROLES if key in keys} == roles
    assert keys.get("fit") == ("none" if "against" in roles else None)


def test_a_lost_run_leaves_a_grid(drafted):
    text = grid("zu,ke,wo,x", SIZES, "AB", range(1, 7))
    keys = drafted(text[: text.rindex("\n", 0, -1)])
    assert (keys["against"], keys["compare_by"]) == ("zu", "ke")


def test_of_many_measures_a_few_lead(drafted):
    counts = ",".join(f"count_{letter}" for letter in "abcdefghijklmnop")
    assert columns_of(drafted(grid(f"model,{counts},time_max,accuracy,time", MODELS))) == ["accuracy", "time"]


def test_a_count_is_told_from_a_size(drafted):
    assert drafted("impl,runs,mean_ms,std_ms\np,30,4.1,0.9\nq,30,3.2,0.7\n")["measure"]["n"] == "runs"
    sized = drafted("impl,n,mean_ms,std_ms\np,100000,4,1\nq,100000,3.2,0.7\n")
    assert (sized["measure"], sized["between_runs"]) == ("mean_ms", "25%")


def test_a_summary_is_asked_only_for_what_it_lacks(cli, write):
    cells = write("d.csv", "model,score\nold,71.2 ± 0.8\nnew,73.0 ± 0.6\n")
    assert "--plus-minus sd" in cli("compare", cells).err
    assert cli("compare", cells, "--plus-minus=sd", "--n=5", "--json").json["findings"][0]["systems"][0]["n"] == 5
    gate = ("compare", write("e.csv", "impl,mean_ms,sd_ms\nold,4.1,0.2\nnew,6.2,0.2\n"), "--no-worse-than=5%")
    assert "--n with that number" in cli(*gate).err
    assert cli(*gate, "--n=10").status == 1


def test_a_word_among_the_numbers_is_never_dropped_in_silence(cli, write):
    once = "instance,solver,time_s\na,p,1.5\na,q,2.5\nb,p,TIMEOUT\nb,q,7.1\n"
    assert "'TIMEOUT'" in cli("compare", write("d.csv", once), "--json").json["conclusion"]
    assert "--missing-code TIMEOUT" in cli("compare", write("e.csv", once + once.partition("\n")[2])).err


def test_a_person_at_a_terminal_picks_by_number(cli, write, monkeypatch):
    path = write("d.csv", grid("id,p.get_ms,p.put_ms,q.get_ms,q.put_ms,r.get_ms,r.put_ms", range(6)))
    monkeypatch.setattr(picking, "can_ask", lambda: True)
    monkeypatch.setattr("sys.stdin", io.StringIO("9\n2\n"))
    picked = cli("compare", path, "--json")
    assert "  2. " in picked.err
    assert picked.status == 0
    assert cli("compare", path).status == 2


def test_a_word_for_a_spread_needs_something_to_be_of(drafted):
    assert drafted(grid("max_depth,accuracy,dev_accuracy", (2, 4, 8, 16)))["against"] == "max_depth"
    assert drafted(grid("n,std_sort,radix_sort", SIZES))["candidate"] == "radix_sort"


def test_a_gate_sets_no_measure_aside(cli, write):
    path = write("d.csv", grid("run,old_ms,new_ms,old_nodes,new_nodes", range(1, 9)))
    assert "--baseline old_nodes" in cli("compare", path, "--no-worse-than=5%", "--better=lower").err


def test_minus_one_among_times_is_a_missing_run(write, cli):
    rows = ["size,ann,bob", "1,0:01.50,0:09.10", "2,0:02.50,0:19.20", "4,-1,0:39.30", "8,0:08.50,1:19.40"]
    result = cli("compare", "--json", write("d.csv", "\n".join(rows))).json
    values = {(one["name"], one["at"]): one["effect"]["value"] for one in result["findings"]}
    assert (values["ann", 8], values.get(("ann", 4)), values["bob", 8]) == (8.5, None, 79.4)
    assert "lead changes" not in result["conclusion"]


def test_hyperfines_csv_gets_intervals_once_its_runs_are_counted(write, cli):
    header = "command,mean,stddev,median,user,system,min,max\n"
    path = write("h.csv", header + "old,1.51,0.11,1.52,1.3,0.21,1.4,1.7\nnew,1.02,0.12,1.01,0.9,0.11,0.9,1.2\n")
    bare, counted = (cli("compare", "--json", path, *flags).json["findings"][0] for flags in ([], ["--n", "10"]))
    test = stats.ttest_ind_from_stats(1.02, 0.12, 10, 1.51, 0.11, 10, equal_var=False)
    assert (bare["effect"]["low"], counted["p_value"]) == (None, pytest.approx(test.pvalue))


def test_uneven_settings_are_not_taken_for_repeats(drafted):
    ways = {size: (1, 2, 4, size // 32) for size in (1024, 2048, 4096, 8192)}
    rows = [f"{size},{way},{3 / size**0.5 / way**0.1:.5f}" for size, own in ways.items() for way in own]
    rows += [f"{size},{way},{4 / size**0.5:.5f}" for size in (512, 256, 128, 64) for way in (1, 2, 4, 32)]
    keys = drafted("\n".join(["size,ways,miss_rate", *rows]))
    assert {"size", "ways"} <= {keys.get(role) for role in ("against", "for_each", "compare_by")}


@pytest.mark.parametrize("header", ["method,seed 1,seed 2,seed 3\n", "method;Run1;Run2;Run3\n", ""])
def test_runs_along_the_rows_are_repeats(write, cli, header):
    text = header + "baseline,81.2,80.7,81.5\nours,82.0,81.9,82.1\n".replace(",", ";" if ";" in header else ",")
    flags = [] if header else ["--transpose"]
    (found,) = cli("compare", "--json", write("d.csv", text), *flags).json["findings"]
    expected = stats.ttest_ind([82.0, 81.9, 82.1], [81.2, 80.7, 81.5], equal_var=False)
    assert [one["name"] for one in found["systems"]] == ["baseline", "ours"]
    assert found["p_value"] == pytest.approx(expected.pvalue)


@pytest.mark.parametrize("corner", ["sort", ""])
def test_sizes_along_the_rows_give_curves(write, cli, corner):
    text = f"{corner},10,100,1000,10000\nmerge,0.04,0.12,1.39,17.88\ninsertion,0.02,0.30,24.10\n"
    points = cli("compare", "--json", write("d.csv", text)).json["findings"]
    values = {(one["name"], one["at"]): one["effect"]["value"] for one in points}
    assert (values["merge", 10000], values["insertion", 1000]) == (17.88, 24.1)


def test_unlike_measures_along_a_row_are_not_runs(drafted):
    assert "read" not in drafted("model,accuracy,f1,recall\nann,0.91,0.92,0.93\nbob,0.81,0.82,0.83\n")


def test_a_split_column_gives_what_two_columns_would(write, cli):
    text = grid("system,test,run,ms", ("old", "new"), TESTS, range(3))
    joined = "name" + text.removeprefix("system,test").replace("old,", "old/").replace("new,", "new/")
    flags = ["--json", "--measure", "ms", "--baseline", "old", "--design", "unpaired"]
    whole = cli("compare", write("a.csv", text), *flags, "--compare-by", "system", "--for-each", "test")
    parts = ["--split", "name=/", "--compare-by", "name 1", "--for-each", "name 2"]
    split = cli("compare", write("b.csv", joined), *flags, *parts)
    assert [one["effect"] for one in split.json["findings"]] == [one["effect"] for one in whole.json["findings"]]


def test_a_log_with_no_epochs_is_doubted(write, cli):
    losses = 0.3 * 0.9 ** np.arange(20) + np.random.default_rng(0).normal(0, 0.01, 20)
    done = cli("compare", "--json", write("d.csv", "loss\n" + "\n".join(map(str, losses.round(4)))))
    assert "loss moves steadily" in done.json["conclusion"]


def test_a_bad_cell_among_runs_along_a_row_is_reported(write, cli):
    done = cli("compare", write("d.csv", "method,run 1,run 2,run 3,\nold,8.2,#DIV/0!,8.5,\nnew,7.0,7.9,7.1,\n"))
    assert (done.status, "#DIV/0!" in done.err) == (2, True), done.out + done.err


def test_a_baseline_among_numbered_columns_keeps_the_table_as_it_stands(write, cli):
    path = write("d.csv", grid("test,2021,2022,2023,2024", [f"t{at}" for at in range(6)]))
    found = cli("compare", "--json", path, "--baseline", "2023", "--candidate", "2024", "--pool").json
    assert [one["name"] for one in found["findings"][0]["systems"]] == ["2023", "2024"]
