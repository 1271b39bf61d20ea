"""A benchmark with 40 rows among millions would miss an even sample, and so be pooled with the rest."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howsure.numerics.series import Floats
from howsure.read.formats.stored_cells import as_text
from howsure.read.table import Rows

#: Their product is small beside the sample, which so stays nearly even.
MOST_LABELS, ROWS_EACH = 64, 20
_GLANCE = 1000


class RareLabels:
    """Counts the values of each column that has few."""

    def __init__(self, width: int) -> None:
        self._counts: dict[int, Counter[str]] = {position: Counter() for position in range(width)}

    def count(self, rows: Rows) -> None:
        for position, counts in list(self._counts.items()):
            found = _few_labels(rows.column(position))
            counts.update(found)
            if found is None or len(counts) > MOST_LABELS:
                del self._counts[position]

    def chances(self, rows: Rows, usual: float) -> Floats:
        """Each row's chance of a place, going by the rows counted so far. More rows can only lower it."""
        chances = np.full(len(rows.lines), usual)
        for position, counts in self._counts.items():
            if usual < 1 and any(count * usual < ROWS_EACH for count in counts.values()):
                encoded = rows.column(position).dictionary_encode(null_encoding="encode")
                totals = np.array([counts[label] for label in as_text(encoded.dictionary).to_pylist()])
                chances = np.maximum(chances, ROWS_EACH / totals[encoded.indices.to_numpy()])
        return chances


def _few_labels(cells: pa.Array) -> Counter[str] | None:
    if pa.types.is_nested(cells.type) or len(pc.unique(cells[:_GLANCE])) > MOST_LABELS:
        return None
    if len(found := pc.value_counts(cells)) > MOST_LABELS:
        return None
    labels: Counter[str] = Counter()
    for label, count in zip(as_text(found.field("values")).to_pylist(), found.field("counts").to_pylist(), strict=True):
        labels[label] += count
    return labels
