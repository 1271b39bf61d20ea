"""Text of many blocks, which is read in bulk. Expected values are worked out from the lists here."""

import random

import numpy as np
import pyarrow as pa
import pytest
from pytest import approx

from helpers import alone, refusal
from howsure.read import numbers, streams
from howsure.read.arrays import holds
from howsure.read.text import spaced
from howsure.read.text.dialect import ALIGNED, split_lines
from howsure.spec.keys import NO_SEPARATOR, SPACES

VALUES = np.random.default_rng(3).lognormal(3, 1, 600).round(2).tolist()
ROWS = {
    "commas": "{run},a,{x}",
    "runs of spaces": "  {run} a   {x}",
    "spaces, quotes and units": '"{run}" "a b" {x} ms',
    "aligned": "{run:<6}a b  {x:>9} ms\r",
    "a label that holds a summary's word": "{run},total time,{x}",
}


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 500)
    monkeypatch.setattr(streams, "SHORTEST_LAST_BLOCK", 100)


def lines_like(row):
    header = row.replace(" ms", "").replace("total time", "name").format(run="run", x="x")
    return [header, *(row.format(run=run, x=x) for run, x in enumerate(VALUES))]


@pytest.mark.parametrize("row", ROWS.values(), ids=ROWS)
def test_comments_blanks_and_headers_among_the_rows_are_skipped(write, row):
    lines = lines_like(row)
    for at, odd in {550: lines[0], 500: "", 450: '# a "note', 400: "-----", 350: f"# {lines[1]}"}.items():
        lines.insert(at, odd)
    (found,) = alone(write("a.txt", "\n".join(lines)), measure="x")
    assert found.effect.value == approx(np.mean(VALUES), rel=1e-12)


@pytest.mark.parametrize("row", ROWS.values(), ids=ROWS)
def test_a_bad_cell_below_a_comment_is_named_with_its_line(write, row):
    lines = lines_like(row)
    lines[400:400] = ["# a note", row.format(run=1, x="1..2")]
    message = refusal({"design": "single", "measure": "x"}, write("a.txt", "\n".join(lines)))
    assert "line 402" in message and "1..2" in message


def test_a_summary_is_found_in_a_column_that_is_not_wanted(write):
    lines = lines_like(ROWS["commas"])
    lines.insert(400, "Total,,99999")
    (found,) = alone(write("a.csv", "\n".join(lines)), measure="x")
    assert found.effect.value == approx(np.mean(VALUES), rel=1e-12)


def test_a_line_of_a_quoted_cell_is_no_comment(write):
    lines = lines_like(ROWS["commas"])
    lines.insert(400, '1,"b\n# c\nd",7')
    found = alone(write("a.csv", "\n".join(lines)), measure="x", for_each="a")
    assert {one.group["a"] for one in found} == {"a", "b\n# c\nd"}


@pytest.mark.parametrize("separator", [SPACES, ALIGNED, NO_SEPARATOR])
def test_a_block_splits_as_its_lines_do_one_by_one(separator):
    words = ["1", "2.5", "ms", "(a)", "é", "MB/s", '"a b"', '""', '"', 'a"b', "x\u00a0y", "a", "b"]
    choose, accepted = random.Random(1), 0
    for _ in range(1500):
        line = "".join(choose.choice([" ", " ", "  ", "\t"]) + word for word in choose.choices(words, k=3))
        ((_, cells),) = split_lines([line], separator)
        if columns := spaced.columns_of(f"{line}\r\n{line}".encode(), separator, len(cells), range(len(cells))):
            assert [column.to_pylist() for column in columns.values()] == [[cell, cell] for cell in cells]
            accepted += 1
    assert accepted > 500


def test_cells_of_one_shape_keep_their_own_values():
    cells = {"1.234,5 ms": 1234.5, "9.870,1 ms": 9870.1, "0,25 s": 250, "−7,5e1ms": -75, "1:02,5": 62500, "0": 0}
    parsed = numbers.parse(pa.array(list(cells)), np.arange(len(cells)), numbers.Style("a", "x", unit="ms"))
    assert (parsed.values.tolist(), parsed.decimal) == (approx(list(cells.values())), ",")


def test_a_leading_zero_proves_a_decimal_mark():
    assert [numbers.proven_decimal(pa.array(["7", cell])) for cell in ("0,250", "1,250", "10,250")] == [",", None, None]


@pytest.mark.parametrize("padding", [0, 50_000])
def test_a_fragment_is_found_where_python_finds_it(padding):
    for text in (b"mean", b"meal, an", b"ean", b"ea", b"n ea", b""):
        for content in (text + b"." * padding, b"." * padding + text):
            assert holds(content, b"ean") == (b"ean" in content)


def test_a_no_break_space_after_a_key_leaves_it_the_same_key(cli, write):
    rows = [f"{key},old,{key % 7}\n{key}\u00a0,new,{key % 5}\n" for key in range(3000)]
    path = write("pairs.csv", "id,version,x\n" + "".join(rows))
    found = cli("compare", path, "--measure", "x", "--compare-by", "version", "--pair-by", "id", "--json").json
    assert [system["n"] for system in found["findings"][0]["systems"]] == [3000, 3000]
