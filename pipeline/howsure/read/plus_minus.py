"""Cells that hold a mean and its spread, such as 12.3 ± 0.4 ms."""

from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

Half = Literal["mean", "spread"]

SIGN = r"±|\+/?-|\$?\\pm\$?"
_CELL = (
    r"^\s*\(?(?P<mean>.*?\d)\s*(?P<mean_unit>[^\d\s±+$\\]*)\s*"
    rf"(?:{SIGN})\s*"
    r"(?P<spread>.*\d)\s*\)?\s*(?P<spread_unit>\D*?)\s*$"
)


def half_of(cells: pa.Array, half: Half) -> pa.Array:
    """As text. A unit that is written once serves both halves, and a cell with no ± is all mean."""
    text = cells.cast(pa.string())
    found = pc.extract_regex(text, _CELL)
    own, other = (pc.struct_field(found, f"{name}_unit") for name in (half, "spread" if half == "mean" else "mean"))
    unit = pc.if_else(pc.equal(own, ""), other, own)
    written = pc.utf8_trim_whitespace(pc.binary_join_element_wise(pc.struct_field(found, half), unit, " "))
    return pc.coalesce(written, text if half == "mean" else pa.scalar(""))
