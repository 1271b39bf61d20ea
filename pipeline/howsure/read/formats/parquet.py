"""Parquet files, a batch of rows at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from howsure.errors import refusal
from howsure.files.locations import opened
from howsure.read.formats import frames
from howsure.read.table import Source
from howsure.stats.series import Integers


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


def _pieces(source: Source) -> Iterator[tuple[pd.DataFrame, Integers]]:
    line = 1
    with _opened(source) as file:
        for batch in file.iter_batches(frames.ROWS_PER_BLOCK, use_threads=False):
            frame = batch.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)
            yield frame, np.arange(line, line + len(frame))
            line += len(frame)


def parquet_table(source: Source) -> frames.FrameTable:
    with _opened(source) as file:
        rows = file.metadata.num_rows
    return frames.FrameTable(source, partial(_pieces, source), rows)
