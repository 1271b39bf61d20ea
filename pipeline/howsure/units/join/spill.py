"""Tables sorted into numbered partitions, in memory up to a budget and in a temporary file beyond it."""

import tempfile
import threading
from collections.abc import Iterable
from itertools import pairwise
from typing import IO

import numpy as np
import pyarrow as pa

from howsure.errors import refusal
from howsure.numerics.series import Integers

MEMORY_BUDGET = 160 << 20

#: Partition numbers with their rows, serialised so that each is compact and can travel.
Pieces = list[tuple[int, bytes]]


def partitioned(table: pa.Table, partition_of: Integers | None) -> Pieces:
    """Rows keep their order within each partition. None puts them all in the first."""
    if partition_of is None or not table.num_rows:
        return [(0, _packed(table))] if table.num_rows else []
    lowest = int(partition_of.min())
    narrow = (partition_of - lowest).astype(np.min_scalar_type(int(partition_of.max()) - lowest))
    order = np.argsort(narrow, kind="stable")
    table, narrow = table.take(order), narrow[order]
    edges = [0, *(np.flatnonzero(narrow[1:] != narrow[:-1]) + 1).tolist(), len(order)]
    return [(lowest + int(narrow[start]), _packed(table.slice(start, end - start))) for start, end in pairwise(edges)]


def _packed(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue().to_pybytes())


def unpacked(pieces: Iterable[bytes]) -> pa.Table:
    """Pieces of measures with different columns get blanks in those that they lack."""
    tables = [pa.ipc.open_stream(piece).read_all() for piece in pieces]
    return pa.concat_tables(tables, promote_options="default").combine_chunks()


class Spill:
    def __init__(self) -> None:
        self._partitions: dict[int, list[bytes | tuple[int, int]]] = {}
        self._held = 0
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def close(self) -> None:
        if self._file:
            self._file.close()

    def add(self, pieces: Pieces) -> None:
        for number, piece in pieces:
            self._held += len(piece)
            self._partitions.setdefault(number, []).append(piece if self._held <= MEMORY_BUDGET else self._write(piece))

    def _write(self, piece: bytes) -> tuple[int, int]:
        try:
            self._file = self._file or tempfile.TemporaryFile(prefix="howsure-")  # noqa: SIM115 (see `close`)
            return self._file.tell(), self._file.write(piece)
        except OSError as error:
            remedy = "Free some space, or point TMPDIR at a larger disk."
            raise refusal(
                f"rows that do not fit in memory cannot be stored: {error.strerror}.", remedy, tempfile.gettempdir()
            ) from None

    @property
    def numbers(self) -> list[int]:
        return sorted(self._partitions)

    def take(self, number: int) -> list[bytes]:
        """A partition's pieces in the order added. They are then forgotten."""
        return [piece if isinstance(piece, bytes) else self._read(*piece) for piece in self._partitions.pop(number)]

    def _read(self, offset: int, length: int) -> bytes:
        assert self._file
        with self._lock:
            self._file.seek(offset)
            return self._file.read(length)
