"""Small files that are read alike are cleaned as one block, since a block costs much the same whatever its size.

Each file keeps its own `Reading`. Only where two are equal, but for a label such as the file's name, do their rows go
through `clean_rows` together. If that meets any trouble the files are cleaned one by one, so an error is the same.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from howsure.columns.blocks import Cleaned, Tally
from howsure.columns.cleaning import clean, clean_rows, note_skipped
from howsure.columns.layout import Label, Reading
from howsure.columns.ledger import places
from howsure.errors import HowsureError
from howsure.read.streams import in_batches
from howsure.read.table import HEAD_ROWS, Block, Table, end_to_end, have_same_types


class Job(NamedTuple):
    table: Table
    reading: Reading


class _Part(NamedTuple):
    reading: Reading
    block: Block
    #: How many of its file's rows settled the reading.
    rows_seen: int


class Work(NamedTuple):
    """What one thread cleans at a time: a block of one file, or several small files."""

    parts: Sequence[_Part]

    def cleaned(self) -> list[Cleaned]:
        with suppress(HowsureError):
            if len(self.parts) > 1 and (together := _cleaned_together(self.parts)):
                return [together]
        return [clean(part.reading, part.block) for part in self.parts]


def batches(jobs: Sequence[Job]) -> Iterator[list[Job]]:
    """In order. Each is one file, or neighbours that can be cleaned together."""
    for _, alike in groupby(jobs, lambda job: _shared(job.reading)[0] if _is_small(job.table) else object()):
        yield from in_batches(alike, lambda job: job.table.size)


def work_in(batch: Sequence[Job]) -> Iterator[Work]:
    parts = (_Part(reading, block, len(table.head.lines)) for table, reading in batch for block in table.blocks())
    return iter([Work(list(parts))]) if len(batch) > 1 else (Work([part]) for part in parts)


def _is_small(table: Table) -> bool:
    """A tool's file is never joined to another, since which files a benchmark is in matters."""
    return not table.convention and len(table.head.lines) < HEAD_ROWS


def _shared(reading: Reading) -> tuple[Reading, list[str]]:
    """The reading with a column in place of each label that a whole file has, and the text of those labels.

    These columns are at the positions -1, -2 and so on, which no table has.
    """
    texts: list[str] = []

    def as_column(label: Label) -> Label:
        # In a column, a blank is a missing label, and spaces and an apostrophe are trimmed.
        if isinstance(label, int) or not label or label != label.strip().lstrip("'"):
            return label
        texts.append(label)
        return -len(texts)

    return replace(reading.relabelled(as_column), index=0), texts


def _cleaned_together(parts: Sequence[_Part]) -> Cleaned | None:
    """None where one file's rows could change how another's are read."""
    first = parts[0].reading
    each = [part.block.rows(first.request) for part in parts]
    counts = [len(rows.lines) for rows in each]
    # A decimal mark that a file's first rows left open must be settled by its own later ones.
    if not all(0 < count <= part.rows_seen for count, part in zip(counts, parts, strict=True)):
        return None
    if not have_same_types(each):
        return None
    tally = Tally(first.index, sum(part.block.size for part in parts), read=sum(counts))
    tally.later_files = [part.reading.index for part in parts[1:]]
    for at, (part, rows) in enumerate(zip(parts, each, strict=True)):
        note_skipped(part.reading, rows, tally)
        # `places` adds the first file's index later, so a line holds only how far its own file is from that.
        each[at] = rows._replace(lines=places(part.reading.index - first.index, rows.lines))
    rows, owners = end_to_end(each), np.repeat(np.arange(len(parts)), counts)
    for at, texts in enumerate(zip(*(_shared(part.reading)[1] for part in parts), strict=True), 1):
        rows.columns[-at] = pa.array(texts, pa.string()).take(owners)
    return clean_rows(replace(_shared(first)[0], index=first.index), rows, tally)
