"""JSON that no benchmark tool wrote: a whole document, or the objects on the lines of JSON Lines."""

import json
import re
from collections.abc import Callable, Mapping
from itertools import chain
from types import UnionType
from typing import Any, TypeGuard

import numpy as np

from howsure.errors import refusal
from howsure.numerics.series import Integers
from howsure.read.formats.arrow_tables import ArrowTable, arrow_table, columns_of
from howsure.read.formats.stored_cells import JsonNumber
from howsure.read.streams import Cut, TextFile
from howsure.read.table import Source

#: An object, with nested keys as `outer.inner`.
Record = dict[str, Any]


def records_in(cut: Cut, source: Source) -> tuple[list[Record], Integers]:
    """A block's objects, with their numbers as written; and their lines."""
    texts = cut.content.split(b"\n")
    lines = np.flatnonzero(list(map(len, map(bytes.strip, texts)))) + cut.first_line
    texts = list(filter(bytes.strip, texts))
    try:
        # One call for all the lines is several times faster than one for each.
        records = json.loads(b"[%b]" % b",\n".join(texts), parse_float=JsonNumber, parse_int=JsonNumber)
        if len(records) == len(texts):
            return all_flattened(records), lines
    except (ValueError, TypeError, RecursionError):
        pass
    return [record_in(text, source, line, JsonNumber) for text, line in zip(texts, lines.tolist(), strict=True)], lines


def object_in(text: bytes, source: Source, line: int, number: Callable[[str], Any] | None = None) -> dict[str, Any]:
    """`number` parses its numbers, in place of int and float."""
    try:
        parsed = json.loads(text, parse_float=number, parse_int=number)
        if isinstance(parsed, dict):
            return parsed
    except (ValueError, RecursionError):
        pass
    raise _not_an_object(source, line)


def record_in(text: bytes, source: Source, line: int, number: Callable[[str], Any] | None = None) -> Record:
    try:
        return flattened(object_in(text, source, line, number))
    except RecursionError:
        raise _not_an_object(source, line) from None


def _not_an_object(source: Source, line: int) -> Exception:
    return refusal("this line is not a whole JSON object.", "Check whether the file was cut short.", source.shown, line)


def all_flattened(objects: list[Record]) -> list[Record]:
    """Anything but an object raises TypeError."""
    is_nested = dict in map(type, chain.from_iterable(map(dict.values, objects)))
    return list(map(flattened, objects)) if is_nested else objects


def flattened(record: Mapping[str, Any], prefix: str = "") -> Record:
    flat: Record = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= flattened(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat


def starts_as_json(file: TextFile) -> bool:
    return re.match(r'\s*(\{\s*("|\}|$)|\[\s*([\[{"\]]|-?[\d.]+\s*[,\]]\s*([-\d]|$)|$))', file.head) is not None


def _is_list_of(document: object, kind: type | UnionType) -> TypeGuard[list[Any]]:
    return (
        isinstance(document, list) and bool(document) and all(issubclass(one, kind) for one in set(map(type, document)))
    )


def json_table(source: Source, document: object, known_tools: str) -> ArrowTable:
    """A list of numbers, a list of records, or lists of numbers by name."""
    if isinstance(document, dict):
        lists = [item for item in document.values() if isinstance(item, list)]
        # Records are often wrapped with a title or some settings, as in {"model": ..., "outputs": [...]}.
        if len(lists) == 1 and _is_list_of(lists[0], dict):
            document = lists[0]
    if _is_list_of(document, dict):
        columns = columns_of(all_flattened(document))
    elif _is_list_of(document, int | float | None):
        columns = {"value": document}
    elif isinstance(document, dict) and document and all(isinstance(item, list) and item for item in document.values()):
        longest = max(map(len, document.values()))
        columns = {name: values + [None] * (longest - len(values)) for name, values in document.items()}
    else:
        remedy = f"howsure reads a list of records or numbers, and the output of {known_tools}."
        raise refusal("this JSON holds no measurements that howsure knows.", remedy, source.shown)
    return arrow_table(source, columns)
