"""Every key under `read`, on every format, changes the result or is refused. The data is simulated."""

import json
import random
import zipfile
from pathlib import Path
from typing import get_args

import openpyxl
import pandas as pd
import pytest

import howsure
from helpers import refusal
from howsure.errors import HowsureError
from howsure.read.tools import TOOLS
from howsure.spec.keys import Format, Read

# Three decimals, so that a decimal comma would make thousands of them.
X = [thousandths / 1000 for thousandths in random.Random(1).sample(range(1001, 2000, 2), 6)]
RECORDS = [{"x": x} for x in X]
SETTINGS = {
    "separator": ";",
    "decimal": ",",
    "encoding": "utf-16-le",
    "header_row": 2,
    "sheet": "Other",
    "hidden_rows": "skip",
    "transpose": True,
    "pattern": r"(?P<x>\d)\.",
    "split": {"x": "."},
    "missing_codes": [X[0]],
    "format": "jmh",
}


def lines(header, row):
    return header + "".join(row.replace("X", str(x)).replace("N", str(at)) + "\n" for at, x in enumerate(X))


def workbook():
    book = openpyxl.Workbook()
    for x in ("x", *X):
        book.active.append([x])
    book.active.row_dimensions[2].hidden = True
    book.save("data.xlsx")
    return "data.xlsx"


def parquet():
    pd.DataFrame(RECORDS).to_parquet("data.parquet")
    return "data.parquet"


def inspect_zip():
    with zipfile.ZipFile("data.eval", "w") as archive:
        archive.writestr("header.json", json.dumps(INSPECT))
        archive.writestr("summaries.json", json.dumps(INSPECT["samples"]))
    return "data.eval"


def criterion_folder():
    Path("sort/new").mkdir(parents=True)
    Path("sort/new/sample.json").write_text(json.dumps(CRITERION))
    Path("sort/new/benchmark.json").write_text(json.dumps({"group_id": "sort", "function_id": None, "value_str": None}))
    return "sort"


def asv_folder():
    Path("results/m").mkdir(parents=True)
    Path("results/benchmarks.json").write_text(json.dumps({"a": {"unit": "seconds", "param_names": []}, "version": 2}))
    for at, x in enumerate(X):
        run = {"commit_hash": str(at) * 40, "env_name": "py", "date": at, "params": {"machine": "m"}, "version": 2}
        run |= {"result_columns": ["result"], "results": {"a": [[x]]}}
        Path(f"results/m/{at}-py.json").write_text(json.dumps(run))
    return "results"


CRITERION = {"sampling_mode": "Flat", "iters": [1.0] * len(X), "times": X}
INSPECT = {
    "status": "success",
    "eval": {"task": "t", "model": "m"},
    "samples": [{"id": at, "epoch": 1, "scores": {"s": {"value": x}}} for at, x in enumerate(X)],
}
RUNS = [
    {"commit": {"id": str(at) * 40}, "date": at, "benches": [{"name": "a", "value": x, "unit": "s"}]}
    for at, x in enumerate(X)
]
TINYBENCH = {"name": "a", "period": X[0], "mean": X[0], "sd": 0.1, "df": 8}
#: By its format's name and any variant: a file's content, or a function that gives the data.
DATA = {
    "csv": lines("run,x\n", "N,X"),
    "tsv": lines("run\tx\n", "N\tX"),
    "csv spaced": lines("run  x\n", "N    X"),
    "xlsx": workbook,
    "parquet": parquet,
    "jsonl": lines("", '{"x": X}'),
    "records": RECORDS,
    "frame": lambda: pd.DataFrame(RECORDS),
    "hyperfine": {"results": [{"command": "a", "times": X}]},
    "go": lines("", "BenchmarkA-8 100 X ns/op"),
    "jmh": [{"benchmark": "a", "mode": "avgt", "primaryMetric": {"scoreUnit": "s/op", "rawData": [X]}}],
    "jmh csv": '"Benchmark","Mode","Threads","Samples","Score","Score Error (99.9%)","Unit"\n'
    f"a,avgt,1,5,{X[0]},0.1,s/op\n",
    "google-benchmark": {
        "context": {},
        "benchmarks": [{"name": "a", "iterations": 1, "real_time": x, "cpu_time": x, "time_unit": "ns"} for x in X],
    },
    "pytest-benchmark": {
        "machine_info": {},
        "benchmarks": [{"name": "a", "fullname": "a", "stats": {"rounds": len(X), "data": X}}],
    },
    "pyperf": {"version": "1.0", "metadata": {"name": "a"}, "benchmarks": [{"runs": [{"values": [x]} for x in X]}]},
    "criterion": CRITERION,
    "criterion folder": criterion_folder,
    "benchmarkdotnet": {
        "HostEnvironmentInfo": {},
        "Benchmarks": [{"Type": "A", "Method": "b", "Statistics": {"OriginalValues": X}}],
    },
    "catch2": '<Catch2TestRun><TestCase name="a"><BenchmarkResults name="b" samples="9">'
    f'<mean value="{X[0]}" ci="0.95"/><standardDeviation value="0.1"/></BenchmarkResults></TestCase></Catch2TestRun>',
    "vitest": {"files": [{"filepath": "/a", "groups": [{"fullName": "a", "benchmarks": [TINYBENCH]}]}]},
    "tinybench": [TINYBENCH],
    "locust": lines("request_type,name,response_time_ms,response_length,success\n", "GET,/,X,3,True"),
    "jmeter": lines("timeStamp,elapsed,label\n", "N,X,home"),
    "vegeta": "".join(f"{10**18 + at},200,{at + 5},0,2,,,,{at}\n" for at in range(6)),
    "vegeta lines": lines("", '{"attack":"","seq":N,"code":200,"latency":X,"error":""}'),
    "k6": lines(
        '{"metric":"http_req_duration","type":"Metric","data":{"type":"trend","contains":"time"}}\n',
        '{"metric":"http_req_duration","type":"Point","data":{"value":X,"tags":{"name":"a"}}}',
    ),
    "lm-eval": lines("", '{"doc_id": N, "filtered_resps": [], "metrics": ["f1"], "f1": X}'),
    "inspect": INSPECT,
    "inspect zip": inspect_zip,
    "github-action-benchmark": {"lastUpdate": 1, "entries": {"suite": RUNS}},
    "asv": asv_folder,
}
#: Where the usual value would rightly change nothing. No decimal mark changes the whole numbers of vegeta.
SPECIAL = {
    ("jmh", "format"): "csv",
    ("jmh csv", "format"): "go",
    ("vegeta", "missing_codes"): [5],
    ("vegeta", "decimal"): None,
}


def outcome(name, data, read):
    """The findings or series, or the words of the refusal."""
    design = "history" if name in ("github-action-benchmark", "asv") else "single"
    read = {"hidden_rows": "keep"} | read if name == "xlsx" else read
    try:
        result = howsure.analyze({"design": design, "read": read}, data)
    except HowsureError as error:
        return str(error)
    return json.loads(result.to_json())["history" if design == "history" else "findings"]


def test_no_key_or_format_is_left_out():
    assert set(SETTINGS) == set(Read.model_fields)
    assert {*get_args(Format), *(tool.format for tool in TOOLS)} <= set(DATA)


@pytest.mark.parametrize("name", DATA)
def test_a_key_changes_the_result_or_is_refused(write, name):
    data = DATA[name]() if callable(DATA[name]) else write("data", DATA[name])
    plain = outcome(name, data, {})
    assert not isinstance(plain, str), plain
    settings = {key: SPECIAL.get((name, key), value) for key, value in SETTINGS.items()}
    assert [key for key, value in settings.items() if value and outcome(name, data, {key: value}) == plain] == []
    if (own := name.split()[0]) in get_args(Format):
        assert outcome(name, data, {"format": own}) == plain


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("tsv", {"format": "tsv", "separator": "tab", "decimal": ".", "encoding": "utf-8", "header_row": 1}),
        ("xlsx", {"sheet": "Sheet", "header_row": 1}),
        ("jmeter", {"decimal": ".", "header_row": 1, "missing_codes": [-1]}),
        ("vegeta", {"header_row": 0}),
        ("go", {"encoding": "utf-8", "missing_codes": [-1], "separator": ","}),
    ],
)
def test_a_key_that_is_heeded_may_say_what_was_guessed(write, name, read):
    data = DATA[name]() if callable(DATA[name]) else write("data", DATA[name])
    assert outcome(name, data, read) == outcome(name, data, {})


def test_a_frames_text_takes_a_decimal_mark():
    frame = pd.DataFrame({"x": ["1,250", "1,750"]})
    assert howsure.analyze({"design": "single", "read": {"decimal": ","}}, frame).findings[0].effect.value == 1.5


def test_a_format_that_fixes_the_separator_refuses_another(write):
    spec = {"design": "single", "read": {"format": "tsv", "separator": ";"}}
    assert "`separator` would do nothing" in refusal(spec, write("data", DATA["tsv"]))


def test_one_file_that_heeds_a_key_is_enough(write, cli):
    old, new = write("old.csv", lines("x\n", "X")), write("new.csv", lines("x\n", "X"))
    assert cli("compare", old, workbook(), "--hidden-rows", "skip", "--save", "s.yaml").status == 0
    assert cli("analyze", "s.yaml").status == 0
    done = cli("compare", old, new, "--hidden-rows", "skip")
    assert (done.status, "Remove --hidden-rows" in done.err) == (2, True)
