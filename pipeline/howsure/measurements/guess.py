"""A spec for files that came without one. Every choice is reported, and rows are never paired by guesswork."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from howsure.errors import listing, quoted, refusal
from howsure.measurements import columns, numbers
from howsure.measurements.cells import is_missing, mostly_values
from howsure.measurements.census import no_rows
from howsure.measurements.streams import HEAD_BYTES
from howsure.measurements.table import HEAD_ROWS, Table, folded
from howsure.spec import units

_SYSTEM = re.compile(
    r"(system|version|variant|arm|treatment|condition|impl(ementation)?|config(uration)?|algo(rithm)?|model|method|library"
    r"|build|branch|commit|compiler|engine|command|cohort|group)([_ ]?name)?"
)
_FACTOR = re.compile(r"(input[_ ]?|batch[_ ]?)?size|threads?|workers?|cores?|batch|level|concurrency|depth|length|k|n")
_CLUSTER = re.compile(r"(run|fork|process|pid|invocation|session|seed|launch|trial)([_ ]?(id|no|nr|number))?")
_METRIC = re.compile(
    r"time|latency|duration|elapsed|memory|mem|rss|cpu|wall|throughput|accuracy|loss|score|bytes|size|count|rate|f1"
)
_BASELINE = re.compile(r"(old|base(line)?|before|control|main|master|default|reference|ref|original|current)([_ -].*)?")
_OUTCOMES = {"pass", "passed", "fail", "failed", "ok", "error", "success", "failure", "correct", "wrong", "incorrect"}
_SPREADS = {"stddev", "stdev", "sd", "std", "std dev", "standard deviation"}


@dataclass
class Guess:
    """`keys` are a spec's, with `measure` as a list of column names."""

    keys: dict[str, Any]
    said: list[str] = field(default_factory=list)

    def assume(self, key: str, value: str | list[str], why: str) -> None:
        self.keys[key] = value
        self.said.append(f"{key}: {value if isinstance(value, str) else ', '.join(value)} ({why})")


def guess(tables: Sequence[Table], given: Mapping[str, Any], may_split: bool) -> Guess:
    """With several tables each is a system. `may_split` allows groups and clusters to be inferred."""
    found = Guess(dict(given))
    if tables[0].convention:
        is_comparison = len(tables) > 1 or "compare_by" in given or tables[0].convention.systems is not None
    else:
        for table in tables:
            if not len(table.head.lines):
                raise no_rows(table)
        is_comparison = _Columns(tables, found, may_split).settle()
    design = "paired" if given.get("pair_by") else "unpaired" if is_comparison else "single"
    found.keys = {"design": design} | found.keys
    return found


def unit_of(table: Table, column: str) -> str | None:
    position = columns.find(table, column)
    if position is None:
        return None
    return units.split_header(table.columns[position])[1] or numbers.first_unit(table.head.column(position))


def _counts_up(cells: list[str]) -> bool:
    """1, 2, 3, perhaps starting again for each system."""
    if len(cells) < 3 or cells[0] not in ("0", "1") or not all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return False
    return len(set(cells)) > 2 and all(
        after == cells[0] or int(after) == int(before) + 1 for before, after in pairwise(cells)
    )


class _Columns:
    def __init__(self, tables: Sequence[Table], found: Guess, may_split: bool) -> None:
        self._tables, self._found, self._keys, self._may_split = tables, found, found.keys, may_split
        table = tables[0]
        shared = [
            at for at, name in enumerate(table.columns) if all(folded(name) in map(folded, t.columns) for t in tables)
        ]
        self._cells = {
            table.columns[at]: columns.head_cells(table, at)
            for at in shared or range(len(table.columns))
            if table.columns[at]
        }
        self._rows = len(table.head.lines)
        self._is_partial = table.size > HEAD_BYTES or self._rows > HEAD_ROWS * 0.9

    def _free(self) -> list[str]:
        taken = [self._keys.get("compare_by", ""), *self._keys.get("where", ())]
        taken += [name for key in ("measure", "pair_by", "cluster_by", "for_each") for name in self._keys.get(key, ())]
        positions = {columns.find(self._tables[0], name) for name in taken if name}
        return [name for name in self._cells if self._tables[0].columns.index(name) not in positions]

    def _values(self, name: str) -> list[str]:
        return list(dict.fromkeys(cell for cell in self._cells[name] if cell))

    def _labels(self) -> list[str]:
        """Columns whose few values recur."""
        labels = []
        for name in self._free():
            values, is_numeric = self._values(name), mostly_values(self._cells[name][:200])
            recurs = (
                (1 if self._is_partial else 2)
                <= len(values)
                <= max(self._rows / 2, 2 * (self._rows <= 3 and not is_numeric))
            )
            is_named = _SYSTEM.fullmatch(folded(name)) or _FACTOR.fullmatch(folded(name))
            is_text = not is_numeric and not columns.is_counter(name) and not set(map(folded, values)) <= _OUTCOMES
            if recurs and (is_text or (is_named and len(values) <= 100)):
                labels.append(name)
        return labels

    def _measures(self) -> list[str]:
        labels = self._labels()
        numeric = [name for name in self._free() if mostly_values(self._cells[name][:200]) and name not in labels]

        for is_doubtful in (
            columns.is_counter,
            lambda name: _counts_up(self._cells[name]),
            lambda name: (
                sum(not is_missing(cell) for cell in self._values(name)) < 2 < self._rows and not self._is_partial
            ),
        ):
            if numeric != [name for name in numeric if is_doubtful(name)] and (
                len(numeric) > 2 or is_doubtful is columns.is_counter or not self._may_be_wide(numeric)
            ):
                numeric = [name for name in numeric if not is_doubtful(name)]
        return numeric

    def _may_be_wide(self, names: list[str]) -> bool:
        return (
            len(self._tables) == 1
            and "compare_by" not in self._keys
            and any(_BASELINE.fullmatch(folded(n)) for n in names)
        )

    def settle(self) -> bool:
        """Whether there are systems to compare."""
        keys, table = self._keys, self._tables[0]
        names = set(map(folded, table.columns))
        if names & _SPREADS and names & {"mean", "average", "avg"} and "measure" not in keys:
            remedy = (
                "Export the individual measurements (BenchmarkDotNet: [CsvMeasurementsExporter]), "
                "or put n, mean and sd under `summary` in a spec."
            )
            raise refusal(
                "each row is a summary (a mean and its spread), not a measurement.", remedy, table.source.shown
            )
        if not table.has_header and len(self._measures()) >= max(self._rows + 1, 3) and "measure" not in keys:
            remedy = "Put each measurement on its own line, with a column for each system."
            raise refusal("the measurements seem to run along the rows.", remedy, table.source.shown)
        is_wide = (
            self._systems_are_columns()
            if len(self._tables) == 1 and "compare_by" not in keys and keys.get("design") != "single"
            else False
        )
        if "measure" not in keys and not is_wide:
            measures = self._measures()
            if not measures:
                remedy = (
                    f"Give a table with a column of numbers, or name one of {listing(table.columns)} with --measure "
                    "(and --success for outcomes)."
                )
                near = [
                    cell
                    for name in self._free()
                    if not columns.is_counter(name)
                    for cell in self._values(name)[:1]
                    if cell[0].isdigit()
                ]
                example = f"; cells such as {quoted(near[0])} are not plain numbers" if near else ""
                raise refusal(f"no measurements were found in it{example}.", remedy, table.source.shown)
            if len(table.columns) > 1:
                self._found.assume(
                    "measure",
                    measures,
                    "the only column of measurements" if len(measures) == 1 else "every column of measurements",
                )
        if (
            "compare_by" in keys
            and "baseline" not in keys
            and (position := columns.find(table, keys["compare_by"])) is not None
        ):
            self._choose_baseline([name for name in dict.fromkeys(columns.head_cells(table, position)) if name])
        is_comparison = is_wide or len(self._tables) > 1 or "compare_by" in keys
        if self._may_split:
            self._split()
        if is_comparison and not keys.get("pair_by") and keys.get("design") != "paired":
            key = next((name for name in self._free() if self._could_pair(name)), "row_order" if is_wide else "COLUMN")
            self._found.said.append(f"design: unpaired (if rows belong together in pairs, say so with --pair-by {key})")
        return is_comparison

    def _systems_are_columns(self) -> bool:
        keys, table = self._keys, self._tables[0]
        if "baseline" in keys and columns.find(table, keys["baseline"]) is not None:
            return True
        labels, measures = self._labels(), self._measures()
        chosen = [name for name in labels if keys.get("baseline") in self._values(name)]
        chosen = chosen or [
            name for name in labels if any(_BASELINE.fullmatch(folded(value)) for value in self._values(name))
        ]
        chosen = chosen or [name for name in labels if _SYSTEM.fullmatch(folded(name))]
        has_unlike_units = (
            len({unit_of(table, name) is None or units.is_time(unit_of(table, name)) for name in measures}) > 1
        )
        are_metrics = has_unlike_units or any(
            _METRIC.fullmatch(folded(units.split_header(name)[0]).split("_")[-1]) for name in measures
        )
        if (
            len(measures) > 1
            and "measure" not in keys
            and not chosen
            and (self._may_be_wide(measures) or not (labels or are_metrics))
        ):
            self._found.said.append(f"each column of numbers is a system ({listing(measures, 4)})")
            self._choose_baseline(measures)
            keys.setdefault("candidate", [name for name in measures if name != keys["baseline"]])
            return True
        # A label with only a row or two for each value names inputs, not systems.
        named = [name for name in labels if not mostly_values(self._values(name))]
        chosen = chosen or [name for name in named if len(self._values(name)) <= max(self._rows / 3, 2)]
        if len(chosen) > 1:
            remedy = f"Say which with --compare-by: {listing(chosen)}."
            raise refusal("several columns could name the systems.", remedy, table.source.shown)
        if chosen:
            self._found.assume("compare_by", chosen[0], f"it holds {listing(self._values(chosen[0]), 3)}")
        return False

    def _choose_baseline(self, names: list[str]) -> None:
        names = [name for name in names if name not in self._keys.get("candidate", ())]
        if "baseline" not in self._keys and names:
            named = [name for name in names if _BASELINE.fullmatch(folded(name))]
            self._found.assume("baseline", (named or names)[0], "by its name" if named else "the first")

    def _rows_per_cell(self, *more: str) -> Counter[tuple[str, ...]]:
        table = self._tables[0]
        names = [*filter(None, [self._keys.get("compare_by")]), *self._keys.get("for_each", ()), *more]
        positions = [position for name in names if (position := columns.find(table, name)) is not None]
        return (
            Counter(zip(*(columns.head_cells(table, at) for at in positions), strict=True))
            if positions
            else Counter({(): self._rows})
        )

    def _split(self) -> None:
        if "for_each" not in self._keys:
            groups: list[str] = []
            for name in self._labels():
                counts = self._rows_per_cell(*groups, name)
                if len(counts) > len(self._rows_per_cell(*groups)) - self._is_partial and 2 * len(counts) <= self._rows:
                    groups.append(name)
            if groups:
                self._found.assume("for_each", groups, "--pool puts them together")
        if "cluster_by" not in self._keys and "pair_by" not in self._keys:
            for name in filter(lambda name: _CLUSTER.fullmatch(folded(name)), self._free()):
                clusters = len(self._rows_per_cell(name))
                if len(self._rows_per_cell()) - self._is_partial < clusters <= self._rows / 2:
                    self._found.assume(
                        "cluster_by", [name], "its rows are averaged and count once; --pool counts each row"
                    )
                    break

    def _could_pair(self, name: str) -> bool:
        is_key = not mostly_values(self._cells[name][:200]) or columns.is_counter(name)
        return is_key and not any(map(is_missing, self._cells[name])) and max(self._rows_per_cell(name).values()) == 1
