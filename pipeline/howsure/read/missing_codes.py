"""Codes such as -999, which a file writes where it has no value."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_NUMBER = re.compile(r"(?P<sign>[-−]?)(?P<whole>\d+)(\.(?P<fraction>\d*?)0*)?")


def is_number(code: str) -> bool:
    return _NUMBER.fullmatch(code) is not None


def _pattern(code: str, mark: str) -> str:
    """-999 is also -999.0, as a column of decimals is exported."""
    number = _NUMBER.fullmatch(code)
    if number is None:
        return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", code)
    whole = f"[-−]{number['whole']}" if number["sign"] else number["whole"]
    if number["fraction"]:
        return f"{whole}[{mark}]{number['fraction']}0*"
    return f"{whole}([{mark}]0*)?"


def blanked(column: pa.Array, codes: Sequence[str], decimal: str | None = None) -> pa.Array:
    """With NA in place of each code. An empty cell would not do, since that may be declared to mean zero."""
    if not codes:
        return column
    if column.type == pa.string():
        pattern = "|".join(_pattern(code, decimal or ".") for code in codes)
        is_code = pc.match_substring_regex(pc.utf8_trim_whitespace(column), f"^({pattern})$", ignore_case=True)
        return pc.if_else(is_code, "NA", column)
    numbers = np.array([float(code.replace("−", "-")) for code in codes if is_number(code)])
    # A file that stores single precision holds only the nearest number to -99.9.
    fractions = numbers[numbers != np.rint(numbers)].astype(np.float32)
    return pc.if_else(np.isin(column.to_numpy(zero_copy_only=False), [*numbers, *fractions]), None, column)
