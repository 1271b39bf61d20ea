"""JSON Lines, and JSON that no benchmark tool wrote."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from types import UnionType
from typing import Any, TypeGuard

import numpy as np

from howsure.errors import refusal
from howsure.read import streams
from howsure.read.formats.arrow_tables import ArrowTable, Piece, arrow_table, columns_of
from howsure.read.formats.json_records import flattened, record_in
from howsure.read.formats.stored_cells import JsonNumber
from howsure.read.streams import TextFile
from howsure.read.table import MOST_COLUMNS, Source, folded
from howsure.spec.units import split_header
from howsure.stats.series import Integers


def starts_as_json(file: TextFile) -> bool:
    return re.match(r'\s*(\{\s*("|\}|$)|\[\s*([\[{"\]]|-?[\d.]+\s*[,\]]\s*([-\d]|$)|$))', file.head) is not None


def is_json_lines(file: TextFile) -> bool:
    lines = [line.strip() for line in file.head.lstrip().split("\n", 20)[:20] if line.strip()]
    if len(lines) == 1:
        return file.source.name.endswith((".jsonl", ".ndjson", ".jsonl.gz"))
    return lines[0].startswith("{") and lines[0].endswith("}") and lines[1].startswith("{")


def _is_list_of(document: object, kind: type | UnionType) -> TypeGuard[list[Any]]:
    return isinstance(document, list) and bool(document) and all(isinstance(item, kind) for item in document)


def json_table(source: Source, document: object, known_tools: str) -> ArrowTable:
    """A list of numbers, a list of records, or lists of numbers by name."""
    if _is_list_of(document, dict):
        columns = columns_of([flattened(item) for item in document])
    elif _is_list_of(document, int | float | None):
        columns = {"value": document}
    elif isinstance(document, dict) and document and all(isinstance(item, list) and item for item in document.values()):
        longest = max(map(len, document.values()))
        columns = {name: values + [None] * (longest - len(values)) for name, values in document.items()}
    else:
        remedy = f"howsure reads a list of records or numbers, and the output of {known_tools}."
        raise refusal("this JSON holds no measurements that howsure knows.", remedy, source.shown)
    return arrow_table(source, columns)


def json_lines_table(file: TextFile, wanted: Sequence[str]) -> ArrowTable:
    """The columns are the keys of the first block, and of as many more as it takes to meet the wanted ones."""
    table = ArrowTable(file.source, partial(_pieces, file, ()), 0)
    if not _stems(wanted) <= _stems(table.columns):
        keys: list[str] = []
        for records, _ in _blocks(file):
            keys = _with_keys_of(records, keys, file.source)
            if _stems(wanted) <= _stems(keys):
                break
        table = ArrowTable(file.source, partial(_pieces, file, keys), 0)
    table.size = streams.size_of(file.source)
    return table


def _stems(names: Iterable[str]) -> set[str]:
    return {folded(split_header(name)[0]) for name in names}


def _with_keys_of(records: list[dict[str, Any]], keys: Sequence[str], source: Source) -> list[str]:
    keys = list(dict.fromkeys([*keys, *(key for record in records for key in record)]))
    if len(keys) > MOST_COLUMNS:
        raise refusal(f"the records have over {MOST_COLUMNS:,} keys.", "Keep the ones you need.", source.shown)
    return keys


def _pieces(file: TextFile, keys: Sequence[str]) -> Iterator[Piece]:
    for records, lines in _blocks(file):
        keys = keys or _with_keys_of(records, keys, file.source)
        yield Piece(keys, [[record.get(key) for record in records] for key in keys], lines)


def _blocks(file: TextFile) -> Iterator[tuple[list[dict[str, Any]], Integers]]:
    for content, first_line, _, _ in streams.cut_into_blocks(file, 0, "", has_short_end=False):
        texts = {line: text for line, text in enumerate(content.split(b"\n"), first_line) if text.strip()}
        yield (
            [record_in(text, file.source, line, JsonNumber) for line, text in texts.items()],
            np.array(list(texts), dtype=np.int64),
        )
