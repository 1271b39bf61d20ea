import pandas as pd
import pytest

from helpers import normal

TIMES = pd.DataFrame({name: normal(at, 20, 100 + 30 * at).round(1) for at, name in enumerate(["gcc", "clang", "icx"])})
#: Prints its argument plus that turn's line of the file `noise`. The file `turn` counts the runs.
COST = """
echo >> turn
awk -v cost="$1" 'FILENAME == "turn" { turn++; next } FNR == turn { printf "{\\"cost\\": %f}", cost + $1 }' turn noise
"""


@pytest.mark.parametrize("shape", ["long", "wide", "files"])
def test_compare_saves_a_spec_that_gives_the_same_ranks(shape, cli, write):
    tables = {
        "long": {"all.csv": TIMES.melt(var_name="system", value_name="time_ms")},
        "wide": {"all.csv": TIMES},
        "files": {f"{name}.csv": TIMES[name].rename("time_ms") for name in TIMES},
    }[shape]
    files = [write(name, table.to_csv(index=False)) for name, table in tables.items()]
    done = cli("compare", *files, "--rank", "--better", "lower", "--json", "--save", "spec.yaml")
    assert done.json["rankings"][0]["best"] == ["gcc"]
    assert cli("analyze", "--json", "spec.yaml").json["rankings"] == done.json["rankings"]


def test_every_command_and_format(cli, write, folder):
    write("data/times.csv", TIMES.to_csv(index=False))
    spec = write("specs/s.yaml", "design: paired\nrank: true\ndata: ../data/times.csv\nmeasure: {better: lower}\n")
    assert "First place needs no more data" in " ".join(cli("plan", spec).out.split())
    for command in (["register", spec], ["build", "--format=tex", "--format=html", "--format=md"], ["verify"]):
        done = cli(*command)
        assert done.status == 0, done.err
    assert "<summary>The 3 pairs" in (folder / "reports/s.html").read_text()
    assert any("SGccRankHigh}{1" in path.read_text() for path in folder.glob("reports/*.tex"))
    assert cli("check", spec).status == 2


def bench(cli, write, costs, budget):
    write("cost.sh", COST)
    write("noise", "".join(f"{value:f}\n" for value in normal(0, 1000, 0, 1)))
    commands = [f"{name}=env LC_ALL=C sh cost.sh {cost}" for name, cost in costs.items()]
    return cli("bench", *commands, "--rank", "--measure", "cost", "--better", "lower", "--budget", budget, "--json")


def test_bench_stops_at_a_winner_and_leaves_the_rest_open(cli, write):
    done = bench(cli, write, {"b": 20, "a": 10, "c": 20}, 200)
    (ranking,) = done.json["rankings"]
    assert (ranking["best"], done.json["sequential"]) == (["a"], True)
    assert [(one["rank_low"], one["rank_high"]) for one in ranking["systems"]] == [(1, 1), (2, 3), (2, 3)]
    assert ranking["systems"][0]["n"] < 40
    assert "Stopped because first place is settled" in done.err


def test_bench_goes_on_while_the_leaders_are_level(cli, write):
    done = bench(cli, write, {"a": 10, "b": 10, "c": 20}, 35)
    assert sorted(done.json["rankings"][0]["best"]) == ["a", "b"]
    assert "is spent, before first place is settled" in done.err
