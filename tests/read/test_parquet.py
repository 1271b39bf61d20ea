"""Datasets that pyarrow and pandas wrote. Expected means are worked by hand."""

import json
import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import dataset, parquet

from howsure.read.formats import arrow_tables
from howsure.read.formats.parquet import ParquetTable
from howsure.read.table import Request, Source

FRAME = pd.DataFrame({"system": ["old"] * 3 + ["new"] * 3, "time_ms": [10.5, 12, 13.5, 7.5, 8, 8.5]})
WRITERS = {
    "pandas": lambda frame: frame.to_parquet("runs", partition_cols=["system"]),
    "pyarrow": lambda frame: dataset.write_dataset(
        pa.Table.from_pandas(frame), "runs", format="parquet", partitioning=["system"], partitioning_flavor="hive"
    ),
}


def means(done):
    return {system["name"]: system["value"] for system in done.json["findings"][0]["systems"]}


def test_structs_become_columns_as_nested_json_does(cli):
    records = [{"run": {"system": name}, "stats": {"wall": {"time_ms": time}}} for name, time in FRAME.to_numpy()]
    parquet.write_table(pa.Table.from_pylist(records), "d.parquet")
    done = cli("compare", "d.parquet", "--json", "--measure", "stats.wall.time_ms", "--compare-by", "run.system")
    assert means(done) == {"old": 12, "new": 8}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("data", ["runs", "runs/", "runs/*/*.parquet", "runs/**/*.parquet"])
def test_folder_keys_are_columns(cli, writer, data):
    WRITERS[writer](FRAME)
    assert means(cli("compare", data, "--json", "--save", "specs/s.yaml")) == {"old": 12, "new": 8}
    assert means(cli("analyze", "specs/s.yaml", "--json")) == {"old": 12, "new": 8}


def test_keys_are_unescaped_and_a_null_key_is_missing(cli):
    WRITERS["pyarrow"](pd.concat([FRAME.replace("new", "a/b c"), pd.DataFrame({"system": [None], "time_ms": [99.5]})]))
    done = cli("compare", "runs", "--json", "--compare-by", "system")
    assert means(done) == {"old": 12, "a/b c": 8}
    assert '"missing"' in done.out


def test_what_a_failed_job_left_in_a_dataset_is_not_data(cli, write):
    WRITERS["pandas"](FRAME)
    write("runs/system=new/_temporary/part-0.parquet", FRAME[["time_ms"]].to_parquet())
    assert means(cli("compare", "runs", "--json")) == {"old": 12, "new": 8}


@pytest.mark.usefixtures("blank_charts")
def test_build_sees_a_part_that_joins_the_dataset(cli):
    WRITERS["pandas"](FRAME)
    cli("compare", "runs", "--save", "specs/s.yaml")
    assert [cli("build").status, cli("verify").status] == [0, 0]
    WRITERS["pandas"](FRAME[:1])
    assert "is new" in cli("build").out


def test_a_folder_of_unrelated_files_or_a_delta_table_is_not_pooled(cli, write):
    write("loose/old.parquet", FRAME.to_parquet())
    assert "this is a folder" in cli("compare", "loose").err
    WRITERS["pandas"](FRAME)
    write("runs/_delta_log/0.json", "{}")
    assert "Delta" in cli("compare", "runs").err


def test_an_empty_part_is_skipped_unless_its_folder_has_no_other(cli, write):
    WRITERS["pyarrow"](FRAME)
    empty = FRAME[["time_ms"]][:0].to_parquet()
    write("runs/system=new/part-00.parquet", empty)
    write("flat/part-0.snappy.parquet", FRAME[:0].to_parquet())
    write("flat/part-1.snappy.parquet", FRAME.to_parquet())
    for data in ("runs", "flat/*.parquet"):
        assert means(cli("compare", data, "--json")) == {"old": 12, "new": 8}
    write("runs/system=newer/part-0.parquet", empty)
    assert "no measurements" in cli("compare", "runs").err


@pytest.mark.parametrize("group_rows", [7, 25, 1000])
def test_blocks_give_their_own_rows_in_any_order_and_lose_a_summary_in_an_unused_column(
    tmp_path, monkeypatch, group_rows
):
    monkeypatch.setattr(arrow_tables, "ROWS_PER_BLOCK", 20)
    systems, runs = ["old", "new"] * 45 + ["new"], [*map(str, range(90)), "Average"]
    columns = {"system": systems, "ms": list(range(91)), "run": runs, "unused": [0.5] * 91}
    pd.DataFrame(columns).to_parquet(tmp_path / "d.parquet", row_group_size=group_rows)
    blocks = list(ParquetTable(Source(str(tmp_path / "d.parquet"), "d", "d")).blocks())
    for number in (2, 0, 4, 3, 1, 1):
        rows, expected = blocks[number].rows(Request((0,), (1,))), range(90)[20 * number : 20 * number + 20]
        assert rows.first(20) == [[systems[at], at] for at in expected]
        assert rows.lines.tolist() == [at + 1 for at in expected]


def test_a_command_reads_past_nanoseconds_inside_lists(folder):
    # In a process of its own, since Arrow converts nanoseconds only where pandas is at hand.
    nanoseconds = pa.timestamp("ns")
    columns = {
        "time_ms": [1.0, 2.0, 6.0],
        "list": pa.array([[123]] * 3, pa.list_(nanoseconds)),
        "pair": pa.array([[123, 456]] * 3, pa.list_(pa.duration("ns"), 2)),
        "records": pa.array([[{"at": 123}]] * 3, pa.list_(pa.struct([("at", nanoseconds)]))),
        "map": pa.array([[("start", 123)]] * 3, pa.map_(pa.string(), nanoseconds)),
    }
    parquet.write_table(pa.table(columns), "events.parquet")
    words = [sys.executable, "-m", "howsure", "compare", "events.parquet", "--json"]
    printed = subprocess.run(words, capture_output=True, check=True).stdout
    assert json.loads(printed)["findings"][0]["effect"]["value"] == 3
