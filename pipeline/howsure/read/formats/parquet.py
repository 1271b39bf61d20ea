"""Parquet files, a batch of rows at a time."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import PurePath
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from howsure.errors import refusal
from howsure.files.locations import opened
from howsure.files.urls import is_http
from howsure.read.formats import arrow_tables
from howsure.read.formats.arrow_tables import ArrowTable, Frame, Piece, arrow_table, stacked
from howsure.read.table import Source

SIGNATURE = b"PAR1\x15"
#: How Hive, Spark and pyarrow name the folder of rows whose key is null.
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_PART = re.compile(r"part[-.]\d.*\.parquet")
_ROWS_SAMPLED, _FEWEST_ROWS_SAMPLED = 200_000, 100


@contextmanager
def _opened(source: Source) -> Iterator["pa.parquet.ParquetFile"]:
    from pyarrow import parquet

    with opened(source.location) as stream:
        try:
            yield parquet.ParquetFile(stream)
        except MemoryError:
            raise
        except (pa.ArrowException, OSError):
            raise refusal(
                "the Parquet file is cut short or damaged.", "Write or copy it again.", source.shown
            ) from None


def folder_keys(source: Source) -> dict[str, str]:
    """The columns that a dataset keeps in the names of its folders, as in system=old/part-0.parquet."""
    path = unquote(source.name) if is_http(source.name) else source.name
    pairs = (folder.split("=", 1) for folder in PurePath(path).parent.parts if "=" in folder[1:])
    return {unquote(key): "" if value == _NO_VALUE else unquote(value) for key, value in pairs}


def _flattened(table: pa.Table) -> pa.Table:
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def _pieces(source: Source, step: int | None = None) -> Iterator[Piece]:
    line, keys = 1, folder_keys(source)
    with _opened(source) as file:
        for batch in file.iter_batches(step or arrow_tables.ROWS_PER_BLOCK, use_threads=False):
            table = _flattened(pa.Table.from_batches([batch]))
            for key, value in reversed(keys.items()):
                if key not in table.column_names:
                    table = table.add_column(0, key, pa.repeat(value, len(table)))
            yield Piece(table.column_names, table.columns, np.arange(line, line + len(table)))
            line += len(table)


def _row_count(source: Source) -> int:
    with _opened(source) as file:
        return int(file.metadata.num_rows)


def without_empty_parts(sources: Sequence[Source]) -> list[Source]:
    """Spark writes a part even for a task with no rows. A folder of nothing else is kept, to be refused."""
    rows = {one: _row_count(one) for one in sources if _PART.fullmatch(PurePath(one.name).name)}
    filled = {_folder_of(one) for one, count in rows.items() if count}
    return [one for one in sources if rows.get(one) != 0 or _folder_of(one) not in filled]


def _folder_of(source: Source) -> tuple[str, PurePath]:
    return source.system, PurePath(source.name).parent


def dataset_sample(sources: Sequence[Source]) -> ArrowTable:
    """The same share of each file's rows, from its start, so that every folder's keys appear."""
    counts = list(map(_row_count, sources))
    share = _ROWS_SAMPLED / max(sum(counts), 1)
    starts = [
        Frame(piece.names, piece.columns)
        for source, count in zip(sources, counts, strict=True)
        for piece in islice(_pieces(source, max(math.ceil(count * share), _FEWEST_ROWS_SAMPLED)), 1)
    ]
    return arrow_table(sources[0], stacked(starts))


def parquet_table(source: Source) -> ArrowTable:
    return ArrowTable(source, partial(_pieces, source), _row_count(source))
