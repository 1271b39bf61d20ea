"""Choosing and grouping the rows of Arrow and NumPy arrays."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from howsure.stats.series import Integers

Flags = NDArray[np.bool_]
#: By their position in the file.
Columns = dict[int, pa.Array]


def flags(array: pa.Array) -> Flags:
    """Arrow's booleans as NumPy's, with false for null."""
    return np.array(pc.fill_null(array, False).to_numpy(zero_copy_only=False), dtype=bool)


def split_by(codes: Integers, rows: Integers) -> list[Integers]:
    """The rows that share each code, in their given order."""
    rows = rows[np.argsort(codes[rows], kind="stable")]
    return np.split(rows, np.flatnonzero(np.diff(codes[rows])) + 1) if len(rows) else []
