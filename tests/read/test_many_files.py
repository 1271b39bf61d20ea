"""Files that are alike share a dialect, a parse and a block. None of that may show in a result or an error."""

import gzip
import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import howsure
from helpers import LONG, assert_same, refusal
from howsure.columns import together
from howsure.read import open_table, source_of
from howsure.read.reuse import reading_once
from howsure.read.text import alike, csv_table
from howsure.spec.keys import Read

HEADER, FILES, ROWS, ODD = "run,system,x (ms),note", 7, 8, 3
SPEC = {"design": "unpaired", "data": "runs/*", **LONG, "measure": "x"}


def rows_of(file):
    values = np.random.default_rng(file).normal(100, 5, ROWS)
    return [f"{file * ROWS + at},{('old', 'new')[at % 2]},{value:.2f},clean" for at, value in enumerate(values)]


def text_of(file):
    return "\n".join([HEADER, *rows_of(file), ""])


def each_row(text, change):
    return "".join(",".join(change(*line.split(","))) + "\n" for line in text.splitlines())


def in_seconds(run, system, x, note):
    return run, system, "x (s)" if run == "run" else f"{float(x) / 1000:.5f}", note


def as_json_lines(text):
    return "".join(
        json.dumps(dict(zip(HEADER.split(","), row.split(","), strict=True))) + "\n" for row in text.split()[2:]
    )


def with_value(text, line, value):
    lines = text.split("\n")
    run, system, _, note = lines[line - 1].split(",")
    lines[line - 1] = f"{run},{system},{value},{note}"
    return "\n".join(lines)


#: Each holds the same measurements as the text that it is given.
SAVED_OTHERWISE = {
    "utf-16": lambda text: text.encode("utf-16"),
    "windows": lambda text: text.replace("clean", "café").replace("\n", "\r\n").encode("cp1252"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "semicolons": lambda text: text.replace(",", ";").replace(".", ","),
    "quoted decimal commas": lambda text: each_row(text, lambda a, b, x, c: (a, b, f'"{x.replace(".", ",")}"', c)),
    "column order": lambda text: each_row(text, lambda *cells: cells[::-1]),
    "seconds": lambda text: each_row(text, in_seconds),
    "units in cells": lambda text: text.replace(",clean", " ms,clean"),
    "title": lambda text: "Run 3\n\n" + text,
    "comment": lambda text: "# Run 3\n" + text,
    "no last line end": str.rstrip,
    "two lines in a cell": lambda text: text.replace("clean", '"very\nclean"', 1),
    "repeated header": lambda text: text.replace("clean\n", f"clean\n{HEADER}\n", 1),
    "json lines": as_json_lines,
}
#: Each loses a row, which a caveat names.
WITH_LOSSES = {
    "mean": lambda text: text + "Mean,,100.0,\n",
    "numbered average": lambda text: text + "99,Average,100.0,\n",
    "numbered median": lambda text: text + "99,,100.0,median\n",
    "no number": lambda text: text + "all,old,100.0,clean\n",
    "comment": lambda text: text + "#99,old,100.0,clean\n",
    "merge conflict": lambda text: text.replace("\n25,", "\n<<<<<<< HEAD\n25,") + "=======\n>>>>>>> main\n",
    "mean among the rows": lambda text: text.replace("clean\n", "clean\nMean time,,100.0,\n", 1),
    "blank value": lambda text: with_value(text, 4, ""),
    "blank label": lambda text: text.replace(",old,", ",,", 1),
}


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("runs").mkdir()

    def write_files(odd=str, usual=str):
        for file in range(FILES):
            content = (odd if file == ODD else usual)(text_of(file))
            Path(f"runs/{file}.csv").write_bytes(content if isinstance(content, bytes) else content.encode())

    return write_files


def result(spec):
    return json.loads(howsure.analyze(spec).to_json())


def assert_same_as_one_by_one(spec, monkeypatch):
    shared = result(spec)
    monkeypatch.setattr(alike, "_are_plain", lambda *_: False)
    monkeypatch.setattr(together, "_is_small", lambda _: False)
    assert_same(shared, result(spec), 1e-9)
    return shared


@pytest.mark.parametrize("way", SAVED_OTHERWISE)
def test_a_file_saved_otherwise_gives_the_result_of_all_the_rows_in_one_file(write, way):
    write(SAVED_OTHERWISE[way])
    Path("all.csv").write_text("\n".join([HEADER, *(row for file in range(FILES) for row in rows_of(file))]))
    assert_same(result(SPEC)["findings"], result(SPEC | {"data": "all.csv"})["findings"], 1e-9)


@pytest.mark.parametrize("way", WITH_LOSSES)
def test_a_row_that_is_left_out_is_named_by_its_own_file(write, way, monkeypatch):
    write(WITH_LOSSES[way])
    assert f'"file": "runs/{ODD}.csv"' in json.dumps(assert_same_as_one_by_one(SPEC, monkeypatch)["findings"])


@pytest.mark.parametrize(
    "keys",
    [
        {"cluster_by": "file"},
        {"for_each": "file"},
        {"where": {"file": ["runs/2.csv", "runs/4.csv"]}},
        {"design": "paired", "pair_by": "file", "cluster_by": "file"},
        {"data": {"old": "runs/[0-3].csv", "new": "runs/[4-6].csv"}, "compare_by": None, "warmup": 10},
        {"design": "history", "compare_by": None, "baseline": None},
        {"design": "regression", "against": "run", "compare_by": None, "baseline": None, "cluster_by": "file"},
    ],
)
def test_each_file_keeps_its_own_labels(write, keys, monkeypatch):
    write(WITH_LOSSES["blank value"])
    assert_same_as_one_by_one({key: value for key, value in (SPEC | keys).items() if value}, monkeypatch)


def test_blanks_that_end_a_column_are_counted_in_each_file(write, monkeypatch):
    write(odd=lambda text: with_value(text, 3, ""), usual=lambda text: with_value(text, ROWS + 1, ""))
    assert_same_as_one_by_one({"design": "single", "data": "runs/*", "measure": ["x", "run"]}, monkeypatch)


@pytest.mark.parametrize(
    ("odd", "expected"),
    [
        (lambda text: with_value(text, 5, "fast"), "is not a finite number"),
        (lambda text: with_value(text, 5, "1e200"), "below 1e100"),
        (lambda text: with_value(text, 5, "1,5"), "has 5 cells"),
        (lambda text: text.replace("27,new", "27,New"), "only by case"),
    ],
)
def test_an_error_names_its_own_file_and_line(write, odd, expected):
    write(odd)
    message = refusal(SPEC)
    assert expected in message
    assert f"{ODD}.csv, line 5:" in message


def test_comments_above_the_header_move_only_their_own_files_lines(write):
    write(lambda text: "# a\n# b\n# c\n" + with_value(text, 5, "1e200"), lambda text: "# a\n" + text)
    assert f"{ODD}.csv, line 8:" in refusal(SPEC)


def test_other_files_do_not_settle_a_decimal_mark(write):
    write(lambda _: "run;system;x (ms);note\n1;old;1,250;a\n2;new;1,375;a\n", SAVED_OTHERWISE["semicolons"])
    assert f"{ODD}.csv, line 2:" in refusal(SPEC)


def test_alike_files_are_parsed_and_cleaned_together(write, monkeypatch):
    write()
    calls = []

    def count(module, name):
        original = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *args, **keys: calls.append(name) or original(*args, **keys))

    for module, name in ((alike, "find_dialect"), (csv_table.arrow_csv, "read_csv"), (together, "clean_rows")):
        count(module, name)
    howsure.compare("runs/*", measure="x", compare_by="system", cluster_by="file")
    assert calls.count("find_dialect") <= 2
    assert calls.count("read_csv") < FILES
    assert calls.count("clean_rows") == 1


def test_a_worker_is_sent_only_its_own_file(write):
    write()
    with reading_once([], Path()):
        tables = [open_table(source_of(f"runs/{file}.csv", Path(), ""), Read(), []) for file in range(FILES)]
    rows = tables[ODD].head.first(ROWS)
    sent = pickle.dumps(tables[ODD])
    assert pickle.loads(sent).head.first(ROWS) == rows
    assert rows_of(ODD + 1)[0].split(",")[2].encode() not in sent
