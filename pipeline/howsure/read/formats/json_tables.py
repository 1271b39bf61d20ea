"""JSON that no benchmark tool wrote."""

import re
from types import UnionType
from typing import Any, TypeGuard

from howsure.errors import refusal
from howsure.read.formats.arrow_tables import ArrowTable, arrow_table, columns_of
from howsure.read.formats.json_records import all_flattened
from howsure.read.streams import TextFile
from howsure.read.table import Source


def starts_as_json(file: TextFile) -> bool:
    return re.match(r'\s*(\{\s*("|\}|$)|\[\s*([\[{"\]]|-?[\d.]+\s*[,\]]\s*([-\d]|$)|$))', file.head) is not None


def _is_list_of(document: object, kind: type | UnionType) -> TypeGuard[list[Any]]:
    return (
        isinstance(document, list) and bool(document) and all(issubclass(one, kind) for one in set(map(type, document)))
    )


def json_table(source: Source, document: object, known_tools: str) -> ArrowTable:
    """A list of numbers, a list of records, or lists of numbers by name."""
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
