"""Writing a table in each format."""

import gzip
import json
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

ROWS_PER_SMALL_FILE = 50


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as stream:
        stream.writelines(f"{line}\n" for line in lines)


def write_json(path: Path, document: object) -> None:
    write_lines(path, [json.dumps(document)])


def as_text(table: pa.Table, separator: str = ",", has_header: bool = True) -> bytes:
    sink = pa.BufferOutputStream()
    if has_header:
        sink.write(f"{separator.join(table.column_names)}\n".encode())
    csv.write_csv(table, sink, csv.WriteOptions(include_header=False, delimiter=separator, quoting_style="none"))
    return sink.getvalue().to_pybytes()


def plain(path: Path, table: pa.Table) -> None:
    path.write_bytes(as_text(table))


def gzipped(path: Path, table: pa.Table) -> None:
    path.write_bytes(gzip.compress(as_text(table), compresslevel=1, mtime=0))


def tabs(path: Path, table: pa.Table) -> None:
    path.write_bytes(as_text(table, "\t"))


def quoted(path: Path, table: pa.Table) -> None:
    noted = table.append_column("note", pa.repeat('warm, "pinned"', len(table)))
    csv.write_csv(noted, path, csv.WriteOptions(quoting_style="all_valid"))


def aligned(path: Path, table: pa.Table) -> None:
    columns = [pa.chunked_array([[name], *table[name].cast(pa.string()).chunks]) for name in table.column_names]
    write_lines(path, pc.binary_join_element_wise(*(pc.utf8_lpad(own, 10) for own in columns), " ").to_pylist())


def decimal_commas(path: Path, table: pa.Table) -> None:
    path.write_bytes(as_text(table, ";").replace(b".", b","))


def units_in_cells(path: Path, table: pa.Table) -> None:
    cells = [f"{ms} ms" if ms < 110 else f"{ms / 1000:.8f} s" for ms in table["x"].to_pylist()]
    plain(path, table.drop_columns("x").append_column("x", pa.array(cells)))


def small_files(pattern: Path, table: pa.Table) -> None:
    pattern.parent.mkdir(exist_ok=True)
    for start in range(0, len(table), ROWS_PER_SMALL_FILE):
        plain(pattern.with_stem(f"run-{start:07}"), table.slice(start, ROWS_PER_SMALL_FILE))


def log(path: Path, table: pa.Table) -> None:
    """Three lines to a run, of which one says nothing."""
    write_lines(path, (f"system: {run['system']}\nload {run['load']}\ntook {run['x']} ms" for run in table.to_pylist()))


def small_logs(pattern: Path, table: pa.Table) -> None:
    for at in range(len(table)):
        log(pattern.with_stem(f"run-{at:07}"), table.slice(at, 1))


def json_lines(path: Path, table: pa.Table) -> None:
    table.to_pandas().to_json(path, orient="records", lines=True)


def json_records(path: Path, table: pa.Table) -> None:
    table.to_pandas().to_json(path, orient="records")


def columnar(path: Path, table: pa.Table) -> None:
    parquet.write_table(table, path)


def workbook(path: Path, table: pa.Table) -> None:
    table.to_pandas().to_excel(path, index=False, engine="xlsxwriter")
