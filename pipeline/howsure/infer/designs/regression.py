"""The roles of a table's columns in a regression: what the measure depends on, and whose lines there are."""

import numpy as np

from howsure.errors import Advice, Setting, listing
from howsure.infer.evidence.column import ColumnProfile
from howsure.infer.reading import ColumnKind, TableReading
from howsure.infer.weighing import Option, certain
from howsure.read import headers


def choose_against(reading: TableReading) -> list[Option]:
    table = reading.profile.table
    if "against" in reading.keys:
        if headers.find(table, reading.keys["against"]) is None:
            raise headers.missing(table, reading.keys["against"])
        return certain(reading)
    settings = [column for column in reading.free(ColumnKind.LABEL) if column.is_numeric]
    if not settings:
        numeric = [column.name for column in reading.free() if column.is_numeric]
        remedy = Advice("Say which with ", Setting(against=None), f": {listing(numeric)}.")
        raise reading.refusal("it is not clear which column the measure depends on.", remedy)
    return [Option(0, reading.assuming("against", one.name, f"it holds {listing(one.values, 3)}")) for one in settings]


def leaves_lines(reading: TableReading, column: ColumnProfile) -> bool:
    """Whether most rows would still be in a group with two settings. One short benchmark must not pool the rest."""
    lines = reading.observations().units(column)
    for name in reading.chosen("against"):
        points = np.unique(np.column_stack([lines, reading.profile[name].codes]), axis=0)
        return bool((np.bincount(points[:, 0])[lines] > 1).mean() >= 0.5)
    return True
