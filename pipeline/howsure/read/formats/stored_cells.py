"""Cells that were stored with a type, as the text or the floats that a block gives."""

import re
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from howsure.read.arrays import in_one_piece

#: A column, or part of one. A list may mix types. In a list or a NumPy array, None and NaN are blank.
Cells: TypeAlias = pa.Array | pa.ChunkedArray | NDArray[Any] | Sequence[object]
_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
_NOT_ONE_TYPE = (pa.ArrowException, OverflowError, UnicodeError)


class JsonNumber(str):
    """A number as the JSON wrote it, so that the labels 1.1 and 1.10 differ."""

    __slots__ = ()


def _is_number(cell: object) -> bool:
    return isinstance(cell, int | float | JsonNumber)


def has_comma(cell: object) -> bool:
    return isinstance(cell, str) and re.search(r"\d,\d", cell) is not None


def unmistakable(cell: object) -> object:
    """The cell, with a 0 after it if it is a number such as 2.125. Beside decimal commas that would be read as 2125."""
    return f"{cell}0" if _is_number(cell) and re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", str(cell)) else cell


def as_list(cells: Cells) -> list[object]:
    if isinstance(cells, pa.Array | pa.ChunkedArray):
        if pa.types.is_nested(cells.type) and "[ns" in str(cells.type):
            cells = cells.cast(_nanoseconds_counted(cells.type))
        return list(cells.to_pylist())
    return list(cells.tolist() if isinstance(cells, np.ndarray) else cells)


def _nanoseconds_counted(kind: pa.DataType) -> pa.DataType:
    """Python's own times cannot hold nanoseconds, so those inside lists become whole numbers."""
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_nanoseconds_counted(field.type)) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(_nanoseconds_counted(kind.key_type), _nanoseconds_counted(kind.item_type))
    if pa.types.is_nested(kind):
        return pa.large_list(_nanoseconds_counted(kind.value_type))
    return pa.int64() if getattr(kind, "unit", None) == "ns" else kind


def are_numbers(cells: Cells) -> bool:
    if isinstance(cells, pa.Array | pa.ChunkedArray):
        kind = cells.type.value_type if pa.types.is_dictionary(cells.type) else cells.type
        return is_numeric(kind) or cells.null_count == len(cells)
    return all(cell is None or _is_number(cell) for cell in as_list(cells))


def as_text(cells: Cells) -> pa.Array:
    """With "" for a blank."""
    try:
        text = _arrow_text(_as_arrow(cells))
    except _NOT_ONE_TYPE:
        text = _mixed_text(as_list(cells))
    return pc.fill_null(text, "") if text.null_count else text


def as_floats_or_text(cells: Cells) -> pa.Array:
    """Floats, with NaN for a blank, if the column's own type is of numbers."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "biuf":
        return pa.array(cells.astype(float, copy=False))
    if isinstance(cells, pa.Array | pa.ChunkedArray) and is_numeric(cells.type):
        floats = _as_arrow(cells).cast(pa.float64(), safe=False)
        return pc.fill_null(floats, np.nan) if floats.null_count else floats
    return as_text(cells)


def as_stored_or_text(cells: Cells) -> pa.Array:
    """The cells as they are stored, if turning some of them into text later gives the same as doing it now."""
    if isinstance(cells, pa.Array | pa.ChunkedArray) and _may_stay(cells.type):
        return _as_arrow(cells)
    return as_text(cells)


def _may_stay(kind: pa.DataType) -> bool:
    # Arrow 18 cannot count half floats.
    is_countable_number = is_numeric(kind) and not pa.types.is_float16(kind)
    return bool(is_countable_number or pa.types.is_temporal(kind) or pa.types.is_nested(kind))


def is_numeric(kind: pa.DataType) -> bool:
    return bool(pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_boolean(kind))


def _as_arrow(cells: Cells) -> pa.Array:
    if isinstance(cells, pa.Array | pa.ChunkedArray):
        return in_one_piece(cells)
    array = pa.array(cells)
    if pa.types.is_floating(array.type):
        return pc.if_else(pc.is_nan(array), None, array)
    if pa.types.is_string(array.type) and _holds_comma(array):
        return pa.array(list(map(unmistakable, cells)))
    return _as_arrow(array)


def _holds_comma(text: pa.Array) -> bool:
    # Searching all the bytes at once is far faster, and usually settles it.
    has_any = any(b"," in chunk.buffers()[2].to_pybytes() for chunk in getattr(text, "chunks", [text]))
    return has_any and bool(pc.any(pc.match_substring_regex(text, r"\d,\d")).as_py())


def _arrow_text(array: pa.Array) -> pa.Array:
    if not pa.types.is_duration(array.type):
        return array.cast(pa.string())
    seconds = pc.divide(array.cast(pa.int64()).cast(pa.float64(), safe=False), _PER_SECOND[array.type.unit])
    return pa.array([None if one is None else f"{one!r} s" for one in seconds.to_pylist()], pa.string())


def _mixed_text(cells: list[object]) -> pa.Array:
    if any(map(has_comma, cells)):
        cells = list(map(unmistakable, cells))
    return pa.array(list(map(_written, cells)), pa.string())


def _written(cell: object) -> str:
    if cell is None or (isinstance(cell, float) and cell != cell):
        return ""
    return str(cell).encode(errors="backslashreplace").decode()
