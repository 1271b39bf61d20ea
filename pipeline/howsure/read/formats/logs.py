"""A log, read by `read.pattern`. Each line that the pattern is found in is a row, and its named groups are the columns.

Arrow matches with RE2, whose time grows only with the text, whatever a spec's pattern is.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howsure.errors import Advice, Setting, refusal
from howsure.read import streams
from howsure.read.arrays import flags
from howsure.read.formats.arrow_tables import arrow_table
from howsure.read.table import Table

_CHECK = Advice("Check ", Setting("read", pattern=None), ". A column is a named group, as in (?P<ms>[\\d.]+).")


def log_table(file: streams.TextFile, pattern: str) -> Table:
    found, lines, count = [], [], 0
    with file.utf8() as stream:
        while block := stream.read(streams.HEAD_BYTES * 16) + stream.readline():
            matches = _matches(file, block, pattern)
            is_row = flags(matches.is_valid())
            found.append(matches.filter(is_row))
            lines.append(count + 1 + np.flatnonzero(is_row))
            count += len(matches)
    rows = sum(map(len, found))
    if not rows:
        raise refusal("the pattern is found in none of its lines.", _CHECK, file.source.shown)
    table = arrow_table(file.source, pa.Table.from_struct_array(pa.concat_arrays(found)), lines=np.concatenate(lines))
    table.used_keys = frozenset({"pattern", "encoding"})
    table.remark = f"{file.source.name}: the pattern fits {rows:,} of its {count:,} lines, and the rest are skipped"
    return table


def _matches(file: streams.TextFile, block: bytes, pattern: str) -> pa.Array:
    """For each line, a struct of its groups, or null."""
    lines = pa.array([line.decode(errors="replace") for line in block.splitlines()], pa.string())
    try:
        matches = pc.extract_regex(lines, pattern)
    except pa.ArrowInvalid as error:
        remedy = Advice(_CHECK, " Write (?:...) for a group that is no column.")
        raise refusal(f"the pattern cannot be used: {str(error).rstrip('.')}.", remedy, file.source.shown) from None
    if not matches.type.num_fields:
        raise refusal("the pattern has no named group.", _CHECK, file.source.shown)
    return matches
