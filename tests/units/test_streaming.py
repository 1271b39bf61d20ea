"""A file read in many blocks and partitions gives what it gives in one."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import signal, stats

import howsure
from helpers import LONG, assert_same, bounds, refusal
from howsure.caveats import Dependent, Missing, SummaryRow, Unmatched
from howsure.numerics import series
from howsure.read import streams
from howsure.read.formats import arrow_tables
from howsure.units.join import by_key, joining, spill

UNPAIRED, PAIRED = {"design": "unpaired", **LONG}, {"design": "paired", **LONG, "pair_by": "id"}


def shrink_blocks(monkeypatch, size=20_000):
    monkeypatch.setattr(streams, "BLOCK_BYTES", size)
    monkeypatch.setattr(arrow_tables, "ROWS_PER_BLOCK", 1500)
    monkeypatch.setattr(by_key, "BYTES_PER_PARTITION", 60_000)
    monkeypatch.setattr(joining, "STRETCH_BITS", 11)
    monkeypatch.setattr(spill, "MEMORY_BUDGET", 50_000)
    monkeypatch.setattr(series, "SHORTEST_PART", 50)
    monkeypatch.setattr("howsure.units.accumulator.SHORTEST_PART", 50)


def messy_rows(n=6000):
    random = np.random.default_rng(0)
    parts = []
    for system in ("old", "new"):
        x = 100 + signal.lfilter([1], [1, -0.6], random.normal(0, 5, n))
        part = pd.DataFrame(
            {"id": [f"input-{'x' * (i % 20)}{i}" for i in range(n)], "system": system, "run": np.arange(n) // 150}
        )
        part = part.assign(bench=np.where(np.arange(n) % 3, "a", "b"), x=x.round(4), ok=(x > 95).astype(int))
        part["note"] = np.where(random.random(n) < 0.05, 'a "quoted",\nbroken line', "")
        part.loc[random.random(n) < 0.01, "x"] = np.nan
        parts.append(part[random.random(n) > 0.01])
    return pd.concat([parts[0], parts[1].sample(frac=1, random_state=0)], ignore_index=True)


SPECS = {
    "unpaired": UNPAIRED | {"for_each": "bench", "warmup": 700, "accuracy": "0.1%"},
    "percentile": UNPAIRED | {"measure": {"column": "x", "statistic": "p90"}, "where": {"bench": "a"}},
    "paired": PAIRED | {"for_each": "bench", "measure": ["x", "ok"]},
    "by order": PAIRED | {"pair_by": "row_order", "warmup": 5},
    "clusters": UNPAIRED
    | {"cluster_by": "run", "warmup": 3, "measure": ["x", "ok", {"column": "x", "statistic": "median"}]},
    "pairs in clusters": PAIRED | {"cluster_by": "run", "measure": ["x", "ok"]},
    "users": UNPAIRED | {"cluster_by": "run", "sampled": "users"},
    "sums": PAIRED | {"cluster_by": "run", "measure": {"column": "x", "combine": "sum", "statistic": "median"}},
}


@pytest.mark.parametrize("name", SPECS)
@pytest.mark.parametrize("container", ["csv", "parquet"])
def test_blocks_change_nothing(folder, monkeypatch, name, container):
    getattr(messy_rows(), f"to_{container}")("d.dat", index=False)
    whole = howsure.analyze(SPECS[name], "d.dat")
    shrink_blocks(monkeypatch)
    assert_same(howsure.analyze(SPECS[name], "d.dat").to_dict(), whole.to_dict(), 1e-9)
    assert whole.findings[0].caveat(Missing)


@pytest.mark.parametrize("keys", [{}, {"cluster_by": "id"}])
def test_blocks_change_nothing_where_systems_take_turns(folder, monkeypatch, keys):
    messy_rows().sort_values("run", kind="stable").to_csv("d.csv", index=False)
    whole = howsure.analyze(UNPAIRED | keys, "d.csv")
    shrink_blocks(monkeypatch)
    assert_same(howsure.analyze(UNPAIRED | keys, "d.csv").to_dict(), whole.to_dict(), 1e-9)
    assert whole.findings[0].caveat(Dependent)


def test_spilled_pairs_match_a_merge(folder, monkeypatch):
    rows = messy_rows()
    rows.to_csv("d.csv", index=False)
    shrink_blocks(monkeypatch)
    found = howsure.analyze(PAIRED | {"check_dependence": False}, "d.csv").findings[0]
    pairs = rows.pivot(index="id", columns="system", values="x").dropna()
    assert bounds(found.effect) == approx(tuple(stats.ttest_rel(pairs.new, pairs.old).confidence_interval()))
    assert found.caveat(Missing).details["rows"] == rows.x.isna().sum()
    assert found.caveat(Unmatched).details["rows"] == (~rows.id.duplicated(keep=False) & rows.x.notna()).sum()


@pytest.mark.parametrize(
    ("row", "words"),
    [("z,old,1,a,timeout,1,", "'timeout'"), ("z,old,1,a,inf,1,", "finite"), ("input-0,old,1,a,1,1,", "again")],
)
def test_an_error_deep_in_a_file_has_its_line(write, monkeypatch, row, words):
    rows = messy_rows()
    before = rows[:9000].to_csv(index=False) + row + "\n"
    shrink_blocks(monkeypatch)
    message = refusal(PAIRED, write("d.csv", before + rows[9000:].to_csv(index=False, header=False)))
    assert message.startswith(f"d.csv, line {before.count(chr(10))}:")
    assert words in message


def test_odd_rows_deep_in_a_file_are_cleaned_as_in_a_small_one(write, monkeypatch):
    plain = "".join(f"{run},{run % 7}.5\n" for run in range(30_000))
    odd = ["Average,999\n", "\n,\n", "run,x\n", "# paused\n", "7,\n"]
    path = write("d.csv", "run,x\n" + plain + plain.join(odd) + plain + "Max,6.5\n")
    shrink_blocks(monkeypatch, 100_000)
    found = howsure.analyze({"design": "single", "measure": "x"}, path).findings[0]
    assert (found.systems[0].n, found.effect.value) == (180_000, approx(np.mean(np.arange(30_000) % 7) + 0.5))
    assert (found.caveat(SummaryRow).details["rows"], found.caveat(Missing).details["rows"]) == (2, 1)


@pytest.mark.parametrize("size", [1000, 33_333, 4 << 20])
def test_a_large_offset_keeps_eight_digits(write, monkeypatch, size):
    """The construction of NIST's NumAcc4, whose standard deviation is 0.1."""
    path = write("d.csv", "x\n10000000.2\n" + "10000000.1\n10000000.3\n" * 20_000)
    shrink_blocks(monkeypatch, size)
    assert howsure.analyze({"design": "single"}, path).findings[0].systems[0].sd == approx(0.1, rel=1e-8)


def test_a_json_key_that_first_appears_in_a_late_block(write, monkeypatch):
    values = np.random.default_rng(0).normal(10, 1, 500)
    lines = ['{"event": "warming up"}\n'] * 5000 + [f'{{"event": "timed", "x": {x}}}\n' for x in values]
    shrink_blocks(monkeypatch)
    spec = {"design": "single", "measure": "x", "where": {"event": "timed"}}
    found = howsure.analyze(spec, write("d.jsonl", "".join(lines))).findings[0]
    assert bounds(found.effect) == approx(tuple(stats.ttest_1samp(values, 0).confidence_interval()))
