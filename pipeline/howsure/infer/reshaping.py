"""Tables that must be turned, or have a column split, before their columns can be given roles."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from howsure.errors import Advice, Problem, Setting
from howsure.infer.asking import UnclearTable
from howsure.infer.designs import categories, factorial
from howsure.infer.reading import Offer, TableReading
from howsure.read import headers
from howsure.read.cells import is_missing, is_value, mostly_values, plain_number
from howsure.read.table import Table
from howsure.read.transposing import filled_width, numbered_stem
from howsure.spec.keys import Read

#: A user who names a column means the table as it stands.
_KEYS_OF_COLUMNS = {"measure", "compare_by", "for_each", "pair_by", "cluster_by", "against", "where", "design"}
#: Fewer numbers of a size, under no header, may as well be several scores.
_FEWEST_UNNAMED_RUNS = 8
_MOST_SIDEWAYS, _MOST_JOINED = 30, 1000
_JOINTS = "/_:|-"
_MOST_TO_TYPE = 12


class Reshaping(NamedTuple):
    #: Those of `read`.
    keys: dict[str, Any]
    reason: Advice


def needed(tables: Sequence[Table], read: Read, given: Mapping[str, Any]) -> Reshaping | None:
    if len(tables) > 1 or read.transpose is not None or read.split or given.keys() & _KEYS_OF_COLUMNS:
        return None
    if factorial.is_asked(given) or categories.is_asked(given):
        return None
    is_of_columns = "baseline" in given and headers.find(tables[0], str(given["baseline"])) is not None
    if not is_of_columns and _lies_sideways(tables[0], has_claim="hypothesis" in given):
        turning = Setting("read", transpose=None)
        return Reshaping({"transpose": True}, Advice("a row for each system, with its values along it (", turning, ")"))
    # A claim or a baseline is about the names as they stand.
    joints = {} if given.keys() & {"hypothesis", "baseline", "candidate"} else _joined_names(tables[0])
    for name, joint in joints.items():
        whole = Setting(compare_by=name)
        return Reshaping({"split": joints}, Advice(f"{name} has parts, joined by {joint} (", whole, " keeps it whole)"))
    return None


def _lies_sideways(table: Table, has_claim: bool) -> bool:
    """Whether each row has a name of its own, and then numbered runs, or a value for each of several sizes."""
    rows = table.head.first(_MOST_SIDEWAYS + 1)
    if table.convention or not 1 < len(rows) <= _MOST_SIDEWAYS or len(table.columns) < 4:
        return False
    labels = {row[0].strip() for row in rows}
    if len(labels) <= 0.75 * len(rows) or any(is_value(label) or is_missing(label) for label in labels):
        return False
    # The analysis will report the odd cell that is no number.
    if not mostly_values([cell for row in rows for cell in row[1:]]):
        return False
    rest = table.columns[1 : filled_width(table)]
    if table.has_header:
        are_sizes = len(rest) > 3 and None not in map(plain_number, rest)
        are_runs = _number_runs(rest)
    else:
        sizes = [int(cell) for cell in rows[0][1:] if cell.strip().isdecimal()]
        are_sizes = len(sizes) == len(rest) > 3 and all(2 * one <= other for one, other in pairwise(sizes))
        are_runs = len(rest) >= _FEWEST_UNNAMED_RUNS and all(_are_of_a_size(row[1:]) for row in rows)
    # To a gate, numbered columns may be versions.
    return are_runs or (are_sizes and not has_claim)


def _joined_names(table: Table) -> dict[str, str]:
    """The column, and its joint, if its names are every combination of two things, as quick/sorted is one of."""
    rows = table.head.first(_MOST_JOINED + 1)
    if table.convention or not table.has_header or not 3 < len(rows) <= _MOST_JOINED:
        return {}
    texts = [
        at for at in range(len(table.columns)) if not all(is_value(row[at]) or is_missing(row[at]) for row in rows)
    ]
    if len(texts) != 1 or not table.columns[texts[0]]:
        return {}
    labels = {row[texts[0]].strip() for row in rows}
    joint = next((joint for joint in _JOINTS if _are_combinations([label.split(joint) for label in labels])), None)
    return {table.columns[texts[0]]: joint} if joint else {}


def _are_combinations(labels: Sequence[list[str]]) -> bool:
    """Two by two may be chance, as with ResNet_small, ResNet_large, ViT_small and ViT_large."""
    if len(set(map(len, labels))) > 1:
        return False
    counts = [count for part in zip(*labels, strict=True) if (count := len(set(part))) > 1]
    return len(counts) == 2 and math.prod(counts) == len(labels) > 4


def _number_runs(columns: Sequence[str]) -> bool:
    return (stem := numbered_stem(columns)) is not None and headers.is_counter(stem)


def _are_of_a_size(cells: Sequence[str]) -> bool:
    """As runs are, and unlike measures seldom are."""
    values = [abs(float(value)) for value in map(plain_number, cells) if value is not None]
    middle = float(np.median(values)) if values else 0.0
    return middle > 0 and sum(middle / 2 <= value <= 2 * middle for value in values) > 0.7 * len(values)


def refuse_runs_along_rows(reading: TableReading) -> None:
    """Columns such as seed 1, seed 2 and seed 3 are neither systems nor measures."""
    table = reading.profile.table
    numeric = [one.name for one in reading.free() if one.is_numeric and not one.counts_up]
    are_runs = len(numeric) > 2 and _number_runs(numeric)
    # Rows that share their first cell are cases of one setting, whatever else was printed after it.
    first = next(iter(reading.profile.columns.values()))
    is_long = len(numeric) >= max(len(table.head.lines) + 1, 3)
    are_lists = not table.has_header and first.distinct == first.rows and is_long
    if are_runs or (are_lists and any(map(_are_of_a_size, table.head.first(len(numeric))))):
        cause = "the measurements seem to run along the rows, and howsure reads them down the columns."
        as_systems = {"baseline": numeric[0], "candidate": numeric[1:]}
        ways = [Offer("reading", "estimate the last column", {"measure": numeric[-1:]}, {})]
        if len(numeric) <= _MOST_TO_TYPE:
            ways = [
                Offer("reading", "compare the columns", as_systems, {}),
                Offer("reading", "take each column for a measure", {"measure": numeric}, {}),
            ]
        remedy = Advice("If each row is a system, add ", Setting("read", transpose=None), ". Otherwise, choose.")
        raise UnclearTable([Problem(cause, remedy, table.source.shown)], ways, has_readings=True)
