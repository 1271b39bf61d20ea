"""The same comparison of two means, from each format of table."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
from numpy.random import Generator

from matrix.inputs import files, tables
from matrix.workloads.rivals import WELCH, once, with_scipy
from matrix.workloads.workload import Target, Workload, table_in

TWO_SYSTEMS = {"design": "unpaired", "data": "data.csv", "measure": "x", "compare_by": "system", "baseline": "old"}
_ROWS_AT_ONCE = 2_000_000
_CSV = "d = pd.read_csv({name!r}, usecols=['system', 'x']%s)"
_UNITS = """
parts = d.x.str.partition(' ')
d['x'] = parts[0].astype(float) * parts[2].map({{'ms': 1, 's': 1000}})
"""
_SMALL_FILES = "d = pd.concat([pd.read_csv(file) for file in glob.glob({name!r})], ignore_index=True)"
_LOGS = r"""
runs = [run for file in glob.glob({name!r}) for run in re.findall(r'system: (\w+)\n.*\ntook (\S+)', open(file).read())]
d = pd.DataFrame(runs, columns=['system', 'x']).astype({{'x': float}})
"""
_PATTERNS = {"pattern": [r"^system: (?P<system>\w+)", r"^took (?P<x>\S+)"]}
_WIDE = "print(stats.ttest_rel(d.new, d.old))\neffects = [d.new.mean() - d.old.mean()]"


def _format(name: str, rows: int, file: str, save: Callable[[Path, pa.Table], None], load: str) -> Workload:
    load = load.format(name=file)
    write, rival = table_in(file, tables.runs, save), with_scipy(load, once(WELCH))
    return Workload(name, rows, "rows", write, TWO_SYSTEMS | {"data": file}, rival, load_frame=load)


def _logs(name: str, runs: int, counts: str, file: str, save: Callable[[Path, pa.Table], None]) -> Workload:
    workload = _format(name, runs, file, save, _LOGS)
    return replace(workload, counts=counts, spec={**workload.spec, "read": _PATTERNS}, load_frame=None)


def _write_in_parts(folder: Path, rows: int, random: Generator) -> None:
    with (folder / "data.csv").open("wb") as stream:
        for first in range(0, rows, _ROWS_AT_ONCE):
            part = tables.runs(min(_ROWS_AT_ONCE, rows - first), random, first)
            stream.write(files.as_text(part, has_header=first == 0))


_PLAIN = replace(_format("csv", 100_000, "data.csv", files.plain, _CSV % ""), write=_write_in_parts)
#: At 200 million rows the rival would need about 10 GB.
HUGE = replace(_PLAIN, name="huge", size=20_000_000, rival=None, target=Target(megabytes=400), tolerance=None)

FORMATS = [
    replace(_PLAIN, name="tiny", size=20, target=Target(0.5)),
    _PLAIN,
    replace(_PLAIN, name="large", size=2_000_000, target=Target(0.5, megabytes=400)),
    _format("gzip", 100_000, "data.csv.gz", files.gzipped, _CSV % ""),
    _format("tsv", 100_000, "data.tsv", files.tabs, _CSV % r", sep='\t'"),
    _format("quoted", 100_000, "data.csv", files.quoted, _CSV % ""),
    _format("spaces", 100_000, "data.txt", files.aligned, _CSV % r", sep=r'\s+'"),
    _format("decimal-commas", 100_000, "data.csv", files.decimal_commas, _CSV % ", sep=';', decimal=','"),
    replace(
        _format("units", 100_000, "data.csv", files.units_in_cells, _CSV % "" + _UNITS),
        spec=TWO_SYSTEMS | {"measure": {"column": "x", "unit": "ms"}},
    ),
    Workload(
        "wide",
        100_000,
        "rows",
        table_in("data.csv", tables.wide),
        {"design": "paired", "data": "data.csv", "baseline": "old", "candidate": "new"},
        with_scipy("d = pd.read_csv('data.csv')", _WIDE),
        load_frame="d = pd.read_csv('data.csv')",
    ),
    replace(
        _format("small-files", 5_000, "runs/*.csv", files.small_files, _SMALL_FILES),
        counts=f"rows, {files.ROWS_PER_SMALL_FILE} a file",
    ),
    _logs("log", 100_000, "runs", "data.log", files.log),
    _logs("small-logs", 500, "logs of one run", "runs/*.log", files.small_logs),
    _format("jsonl", 100_000, "data.jsonl", files.json_lines, "d = pd.read_json({name!r}, lines=True)"),
    _format("json", 30_000, "data.json", files.json_records, "d = pd.read_json({name!r})"),
    replace(
        _format(
            "parquet", 200_000, "data.parquet", files.columnar, "d = pd.read_parquet({name!r}, columns=['system', 'x'])"
        ),
        write=table_in("data.parquet", tables.with_unused_columns, files.columnar),
    ),
    _format("xlsx", 5_000, "data.xlsx", files.workbook, "d = pd.read_excel({name!r}, engine='calamine')"),
]
