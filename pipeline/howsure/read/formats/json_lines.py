"""JSON Lines, a block at a time. Arrow parses a block if it can, and Python's `json` any that Arrow would alter."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howsure.errors import refusal
from howsure.read import streams
from howsure.read.formats.arrow_tables import ArrowBlock, ArrowTable, Piece, keys_of, unnested
from howsure.read.formats.json_records import Record, records_in
from howsure.read.formats.stored_cells import JsonNumber, as_floats_or_text, as_text
from howsure.read.numbers import LARGEST
from howsure.read.streams import NEWLINE, Cut, TextFile
from howsure.read.table import HEAD_ROWS, MOST_COLUMNS, Block, Request, Rows, Source, folded_stem

#: Each dot doubles the ways in which a key can be nested.
_MOST_DOTS = 5
#: Arrow would read the label -0 as 0.
_MINUS_ZERO = re.compile(rb"-0\s*[,}]")


class JsonKey(NamedTuple):
    name: str
    #: What its first values were.
    kind: pa.DataType


def is_json_lines(file: TextFile) -> bool:
    lines = [line.strip() for line in file.head.lstrip().split("\n", 20)[:20] if line.strip()]
    if len(lines) == 1:
        return file.source.name.endswith((".jsonl", ".ndjson", ".jsonl.gz"))
    return lines[0].startswith("{") and lines[0].endswith("}") and lines[1].startswith("{")


@dataclass(frozen=True)
class JsonLinesBlock:
    source: Source
    cut: Cut
    keys: Sequence[JsonKey]

    @property
    def size(self) -> int:
        return len(self.cut.content)

    def rows(self, request: Request) -> Rows:
        return self.by_arrow(request) or self.by_python(request)

    def by_python(self, request: Request) -> Rows:
        records, lines = records_in(self.cut, self.source)
        wanted = {*request.texts, *request.numbers}
        columns = [_cells(records, key.name) if at in wanted else [] for at, key in enumerate(self.keys)]
        return ArrowBlock(Piece([key.name for key in self.keys], columns, lines)).rows(request)

    def by_arrow(self, request: Request) -> Rows | None:
        """None unless the rows are what `by_python` would give, but for numbers as floats."""
        texts = {at: self.keys[at] for at in request.texts}
        keys = {at: _as_measure(self.keys[at]) for at in request.numbers} | texts
        if _alters_labels(self.cut.content, texts.values()) or not _has_an_object_a_line(self.cut.content):
            return None
        parsed = _parsed(self.cut, list(keys.values()))
        if parsed is None:
            return None
        columns = {}
        for at, key in keys.items():
            convert = as_floats_or_text if key.kind == pa.float64() else as_text
            columns[at] = convert(parsed[key.name])
        return Rows(columns, np.arange(self.cut.line_count) + self.cut.first_line)


def _as_measure(key: JsonKey) -> JsonKey:
    return key._replace(kind=pa.float64()) if key.kind == pa.int64() else key


def _alters_labels(content: bytes, labels: Iterable[JsonKey]) -> bool:
    """Arrow does not keep a number's text, and 1.10 is not the label 1.1."""
    kinds = {key.kind for key in labels}
    return pa.float64() in kinds or (pa.int64() in kinds and _MINUS_ZERO.search(content) is not None)


def _has_an_object_a_line(content: bytes) -> bool:
    """Arrow skips blank lines and joins broken ones, so that its rows would not be the lines."""
    codes = np.frombuffer(content, np.uint8)
    breaks = np.flatnonzero(codes[:-1] == NEWLINE)
    ends = breaks - 1 - (codes[breaks - 1] == ord("\r"))
    return content.startswith(b"{") and bool(((codes[ends] == ord("}")) & (codes[breaks + 1] == ord("{"))).all())


def _parsed(cut: Cut, keys: Sequence[JsonKey]) -> dict[str, pa.ChunkedArray] | None:
    from pyarrow import json

    if not keys or any(key.name.count(".") > _MOST_DOTS for key in keys):
        return None
    try:
        # Arrow does not check the encoding.
        cut.content.decode()
        schema = pa.schema(_fields([(path, key.kind) for key in keys for path in _nestings(key.name)]))
        table = json.read_json(
            pa.BufferReader(cut.content),
            json.ReadOptions(use_threads=False, block_size=len(cut.content) + 1),
            json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
        )
        table.validate(full=True)
        table = unnested(table)
        return {key.name: _only_filled(table, key.name) for key in keys} if len(table) == cut.line_count else None
    except (ValueError, pa.ArrowNotImplementedError):
        return None


def _nestings(name: str) -> Iterator[list[str]]:
    """The column a.b may be the key b within a, or a key that has a dot."""
    first, *others = name.split(".")
    for nests in product((True, False), repeat=len(others)):
        path = [first]
        for part, is_nested in zip(others, nests, strict=True):
            if is_nested:
                path.append(part)
            else:
                path[-1] += f".{part}"
        yield path


def _fields(leaves: Sequence[tuple[list[str], pa.DataType]]) -> list[pa.Field]:
    fields = {path[0]: kind for path, kind in leaves if len(path) == 1}
    for outer in dict.fromkeys(path[0] for path, _ in leaves if len(path) > 1):
        if outer in fields:
            raise ValueError("a key holds both values and objects")
        fields[outer] = pa.struct(_fields([(path[1:], kind) for path, kind in leaves if path[0] == outer]))
    return [pa.field(name, kind) for name, kind in fields.items()]


def _only_filled(table: pa.Table, name: str) -> pa.ChunkedArray:
    """The column of this name that has values. There is one for each way in which the key might have been nested."""
    columns = [table.column(at) for at in table.schema.get_all_field_indices(name)]
    column, *others = [one for one in columns if one.null_count < len(one)] or columns[:1]
    if others:
        raise ValueError("a key is nested in several ways")
    if column.type == pa.float64() and pc.any(pc.greater(pc.abs(column), LARGEST)).as_py():
        raise ValueError("the refusal of this number quotes it as written")
    return column


class JsonLinesTable(ArrowTable):
    """The columns are the keys of the first block, and of as many more as it takes to meet the wanted ones."""

    def __init__(self, file: TextFile, wanted: Sequence[str]) -> None:
        blocks = (records_in(cut, file.source) for cut in _cuts(file))
        records, lines = next(blocks, ([], np.zeros(0, np.int64)))
        names = _with_keys_of(records, [], file.source)
        while not _stems(wanted) <= _stems(names) and (block := next(blocks, None)):
            names = _with_keys_of(block[0], names, file.source)
        columns = [_cells(records[:HEAD_ROWS], name) for name in names]
        super().__init__(file.source, partial(iter, [Piece(names, columns, lines[:HEAD_ROWS])]), 0)
        self._file, self._keys = file, list(map(JsonKey, names, map(_kind_of, columns)))
        self.size = streams.size_of(file.source)

    def blocks(self) -> Iterator[Block]:
        return (JsonLinesBlock(self.source, cut, self._keys) for cut in _cuts(self._file))


def _cuts(file: TextFile) -> Iterator[Cut]:
    return streams.cut_into_blocks(file, 0, "", has_short_end=False)


def _cells(records: Sequence[Record], name: str) -> list[object]:
    return [record.get(name) for record in records]


def _kind_of(cells: Sequence[object]) -> pa.DataType:
    """A wrong guess costs only time, since Arrow then refuses the block."""
    if numbers := [cell for cell in cells if isinstance(cell, JsonNumber)]:
        return pa.int64() if all(cell.lstrip("-").isdecimal() for cell in numbers) else pa.float64()
    return pa.bool_() if any(isinstance(cell, bool) for cell in cells) else pa.string()


def _stems(names: Iterable[str]) -> set[str]:
    return set(map(folded_stem, names))


def _with_keys_of(records: Sequence[Record], keys: Sequence[str], source: Source) -> list[str]:
    keys = list(dict.fromkeys([*keys, *keys_of(records)]))
    if len(keys) > MOST_COLUMNS:
        raise refusal(f"the records have over {MOST_COLUMNS:,} keys.", "Keep the ones you need.", source.shown)
    return keys
