"""The objects on the lines of JSON Lines."""

import json
from collections.abc import Callable, Mapping
from itertools import chain
from typing import Any

import numpy as np

from howsure.errors import refusal
from howsure.numerics.series import Integers
from howsure.read.formats.stored_cells import JsonNumber
from howsure.read.streams import Cut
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
