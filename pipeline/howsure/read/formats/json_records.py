"""The objects on the lines of JSON Lines."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from howsure.errors import refusal
from howsure.read.table import Source


def record_in(text: bytes, source: Source, line: int, number: Callable[[str], Any] | None = None) -> dict[str, Any]:
    """With nested keys as `outer.inner`. `number` parses its numbers, in place of int and float."""
    try:
        record = json.loads(text, parse_float=number, parse_int=number)
        if isinstance(record, dict):
            return flattened(record)
    except (ValueError, RecursionError):
        pass
    raise refusal("this line is not a whole JSON object.", "Check whether the file was cut short.", source.shown, line)


def flattened(record: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        flat |= flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat
