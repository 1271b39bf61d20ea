"""`compare` judges a table by all of its rows. The data is simulated, and only `render` is slower, by 30%."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from howsure.infer.evidence import sampling
from howsure.infer.evidence.sampling import MOST_ROWS, sampled_rows
from howsure.read.sources import open_table
from howsure.read.table import Source
from howsure.spec.keys import Read


@pytest.mark.parametrize("rows", [10, MOST_ROWS, 6 * MOST_ROWS])
def test_the_sample_is_the_rows_with_the_lowest_lots_as_text(folder, rows):
    path = str(folder / "long.parquet")
    halves = pd.array(np.arange(rows) + 0.5, "Float64")
    halves[::7] = None
    pq.write_table(pa.table({"id": np.arange(rows), "half": halves}), path, row_group_size=20_000)

    sample = sampled_rows(open_table(Source(path, path, path), Read(), []), 1, {})

    # One draw for the whole file, sorted at once.
    expected = np.sort(np.argsort(np.random.default_rng(0).random(rows))[:MOST_ROWS]).tolist()
    assert sample.columns["id"].to_pylist() == list(map(str, expected))
    assert sample.columns["half"].to_pylist() == [f"{at}.5" if at % 7 else "" for at in expected]
    assert sample.share == len(expected) / rows


def runs(parse, render):
    table = pd.DataFrame({"benchmark": ["parse"] * 2 * parse + ["render"] * 2 * render})
    table["version"] = ["old", "new"] * (parse + render)
    is_slower = (table.benchmark == "render") & (table.version == "new")
    return table.assign(time_ms=np.random.default_rng(0).normal(100, 2, len(table)) + 30 * is_slower)


def assert_render_fails_the_gate(cli, *arguments):
    outcome = cli("compare", *arguments, "--no-worse-than", "5%", "--json")
    verdicts = {found["group"].get("benchmark"): found["verdict"] for found in outcome.json["findings"]}
    assert (outcome.status, verdicts) == (1, {"parse": "supported", "render": "refuted"})


@pytest.mark.parametrize("name", ["runs.csv", "runs.parquet"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_benchmark_too_rare_for_an_even_sample_is_still_judged_apart(cli, monkeypatch, name, order):
    monkeypatch.setattr("howsure.read.streams.BLOCK_BYTES", 20_000)
    monkeypatch.setattr("howsure.read.formats.arrow_tables.ROWS_PER_BLOCK", 1000)
    monkeypatch.setattr(sampling, "MOST_ROWS", 1000)
    table = runs(50_000, 5)[::order]
    (table.to_csv if name.endswith("csv") else table.to_parquet)(name, index=False)
    assert_render_fails_the_gate(cli, name)


@pytest.mark.parametrize("files", [["*.csv"], ["parse.csv", "render.csv", "--compare-by", "version"]])
def test_a_label_that_differs_only_between_files_is_seen_in_any_order_of_columns(cli, files):
    table = runs(500, 10)
    table[table.benchmark == "parse"].to_csv("parse.csv", index=False)
    table[table.benchmark == "render"].to_csv("render.csv", index=False, columns=table.columns[::-1])
    assert_render_fails_the_gate(cli, *files)


def test_every_file_of_each_system_is_seen(cli):
    for (version, benchmark), rows in runs(500, 10).groupby(["version", "benchmark"]):
        rows.drop(columns="version").to_csv(f"{version}-{benchmark}.csv", index=False)
    assert_render_fails_the_gate(cli, "old=old-*.csv", "new=new-*.csv")


def test_the_end_of_each_part_of_a_dataset_is_seen(cli):
    runs(150_000, 100).to_parquet("runs", partition_cols=["version"], use_threads=False)
    assert_render_fails_the_gate(cli, "runs")


@pytest.mark.parametrize("kind", ["float16", "timestamp[ns]", "duration[ms]", "date32", "bool"])
def test_a_column_of_any_type_may_be_a_label(folder, kind):
    path = str(folder / "labels.parquet")
    cells = pa.array(np.array([0, 1, 1], {"float16": "float16", "date32": "int32"}.get(kind, "int64")))
    pq.write_table(pa.table({"label": cells.cast(pa.type_for_alias(kind))}), path)
    first, second, third = sampled_rows(open_table(Source(path, path, path), Read(), []), 1, {}).columns["label"]
    assert first != second == third
