"""Runs that left no row, as a solver that is killed may not. With `timeout`, a measure's `n` says how many there were.

They are made into further tables, of rows that say "timeout", so that every later stage takes them as it does others.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa

from howsure.columns.blocks import Tally, encoded
from howsure.columns.cleaning import selected
from howsure.columns.layout import Binding
from howsure.errors import Advice, Setting, quoted
from howsure.read import headers
from howsure.read.formats.arrow_tables import arrow_table
from howsure.read.table import Source, Table

Names = tuple[str, ...]
_SHOWN = "the runs with no row"


class _Run(NamedTuple):
    #: The system that its whole file is of, if any, and its values in the columns of `compare_by`.
    system: tuple[str, Names]
    group: Names
    #: Its values in the columns of `pair_by`.
    key: Names


def with_unrecorded(binding: Binding) -> Binding:
    study = binding.study
    given = next((one.stated_n for one in binding.measures if one.timeout and one.stated_n), None)
    if given is None:
        return binding
    if binding.readings[0].side_by_side or binding.tables[0].convention:
        raise study.error("measure", "with `timeout`, `n` needs a plain table with a row for each run.", "Remove it.")
    by_file: dict[str, list[_Run]] = defaultdict(list)
    for run in _lacking(binding, given):
        by_file[run.system[0]].append(run)
    tables = [_table(binding, system, runs) for system, runs in by_file.items()]
    # Nothing says where among the others these runs came, so the order of the rows is no longer time.
    filled = Binding(study.changed(check_dependence=False), binding.needs, [*binding.tables, *tables])
    filled.implied = (*binding.implied, f"each system had {given:,} runs, and one with no row did not finish")
    return filled


def _recorded(binding: Binding) -> Iterator[_Run]:
    for table, reading in zip(binding.tables, binding.readings, strict=True):
        naming = reading.system if isinstance(reading.system, tuple) else (reading.system,)
        parts = (naming if binding.study.spec.compare_by else (), reading.groups, reading.pair)
        for block in table.blocks():
            rows = selected(reading, block.rows(reading.request), Tally(reading.index, 0))
            labels = [[encoded(rows, label) for label in part] for part in parts]
            for row in range(len(rows.lines)):
                system, group, key = (tuple(names[codes[row]] for codes, names in part) for part in labels)
                yield _Run((table.source.system, system), group, key)


def _lacking(binding: Binding, given: int) -> Iterator[_Run]:
    keys: dict[Names, dict[tuple[str, Names], list[Names]]] = defaultdict(lambda: defaultdict(list))
    spec = binding.study.spec
    for run in _recorded(binding):
        name = run.system[0] or " ".join(filter(None, run.system[1]))
        if not spec.candidate or name in (spec.baseline or next(iter(spec.data)), *spec.candidate):
            keys[run.group][run.system].append(run.key)
    systems = dict.fromkeys(system for own in keys.values() for system in own)
    width = len(binding.readings[0].pair)
    for group, own in keys.items():
        known = list(dict.fromkeys(key for system in systems for key in own[system]))
        if (most := len(known) if width else max(map(len, own.values()))) > given:
            where = f" in {quoted(' '.join(group))}" if group else ""
            cause = f"`n` says {given:,} runs for each system, but the data has {most:,}{where}."
            raise binding.study.error("measure", cause, Advice("Correct ", Setting(n=None), "."))
        # Nobody finished these, so their keys are unknown.
        unknown = [(f"unfinished {at + 1}",) * width for at in range(given - len(known))]
        for system in systems:
            had = set(own[system])
            lacking = [key for key in known + unknown if key not in had] if width else [()] * (given - len(own[system]))
            yield from (_Run(system, group, key) for key in lacking)


def _table(binding: Binding, system: str, runs: list[_Run]) -> Table:
    spec, first = binding.study.spec, binding.tables[0]
    constants = {column: accepted[0] for column, accepted in spec.where.items()}
    for measure in binding.measures:
        constants |= dict.fromkeys(measure.further_columns.values(), "")
        constants[measure.column or ""] = "timeout" if measure.timeout else "NA"
    columns = {name: [cell] * len(runs) for name, cell in constants.items()}
    labels = zip(*((*run.system[1], *run.group, *run.key) for run in runs), strict=True)
    columns |= zip((*spec.compare_by, *spec.for_each, *spec.pair_by), map(list, labels), strict=True)
    # Under the file's own headers, which have their units.
    named = {
        name if (at := headers.find(first, name)) is None else first.columns[at]: own for name, own in columns.items()
    }
    return arrow_table(Source("", _SHOWN, _SHOWN, system), pa.table(named))
