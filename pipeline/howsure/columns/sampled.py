"""What was sampled: runs, a process's iterations, whole files, or the people and questions that an id names.

This fills in the spec's `sampled`, which does two jobs. It is the noun that reports count in. And it says whether the
order of the rows is time: it is for runs, which are then checked for drift, and is not for users.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

from howsure.columns import names, warning_signs
from howsure.columns.ledger import Group
from howsure.read import headers
from howsure.read.cells import plain_number
from howsure.read.table import Table, folded
from howsure.spec.keys import Spec
from howsure.spec.study import Study

ORDER_IS_IGNORED = "so the order of the rows means nothing"
_SETTINGS = (names.FACTOR, names.SIZE, names.WORKLOAD, names.INPUT)


def with_sampled(study: Study, tables: Sequence[Table]) -> tuple[Study, list[str]]:
    """The study with `sampled` and `check_dependence` settled, and what was inferred in words."""
    spec, said = study.spec, []
    if spec.run:
        # howsure took these measurements itself, one after another.
        return study, []
    if spec.sampled is None and (inferred := _inferred(spec, tables)):
        noun, why = inferred
        study = study.changed(sampled=noun)
        said.append(f"sampled: {noun} ({why})")
    if "check_dependence" in spec.model_fields_set:
        return study, said
    setting = _setting_among_keys(spec, tables[0]) if study.spec.sampled is None else None
    if setting:
        said.append(f"{setting} does not tell the time, {ORDER_IS_IGNORED}")
    return study.changed(check_dependence=study.spec.is_ordered and not setting), said


def _setting_among_keys(spec: Spec, table: Table) -> str | None:
    """Pairs of sizes or of benchmarks come in whatever order someone listed them, often from small to large."""
    positions = {key: headers.find(table, key) for key in spec.pair_by}
    # Under a timeout the keys are problems, which are listed by family or size.
    are_problems = any(measure.timeout for measure in spec.measure)
    found = ((key, at) for key, at in positions.items() if at is not None)
    return next((key for key, at in found if _is_a_setting(table, at) or (are_problems and not _tells_time(key))), None)


def _tells_time(header: str) -> bool:
    return headers.is_counter(header) or any(names.matches(pattern, header) for pattern in names.IN_TIME)


def _is_a_setting(table: Table, position: int) -> bool:
    """Whether the column holds values that someone chose, such as sizes, and not a count of repeats or a time."""
    header = table.columns[position]
    # A single letter, such as n or k, as often counts the runs.
    if len(header) > 1 and any(names.matches(pattern, header) for pattern in _SETTINGS):
        return True
    if len(header) > 1 and _tells_time(header):
        return False
    values = list(dict.fromkeys(filter(None, headers.head_cells(table, position))))
    numbers = sorted(float(number) for value in values if (number := plain_number(value)) is not None)
    if len(numbers) < len(values):
        # Dates, hashes and numbered runs have digits.
        return not any(character.isdigit() for value in values for character in value)
    # Repeats are counted off one by one, and a clock's readings are all of a size.
    if len(numbers) < 2:
        return False
    smallest, largest = numbers[0], numbers[-1]
    has_gaps = largest - smallest > 2 * len(numbers)
    return has_gaps and largest > 2 * smallest > 0


def _counted(column: str) -> tuple[str, str]:
    is_plural = column.isalpha() and folded(column).endswith("s")
    return folded(column) if is_plural else "trials", f"from the column {column}"


def _inferred(spec: Spec, tables: Sequence[Table]) -> tuple[str, str] | None:
    """The noun, and the reason for it."""
    if spec.counts_trials:
        return _counted(spec.measure[0].out_of or "")
    keys = spec.cluster_by or spec.pair_by
    if tool := tables[0].convention:
        if tool.evaluation:
            return tool.evaluation.noun, f"as {tool.tool} records them, {ORDER_IS_IGNORED}"
        are_rows_the_units = keys == tool.cluster_by and _are_single_processes(tables)
        if tool.sampled and are_rows_the_units:
            return tool.sampled, f"as {tool.tool} records them"
        return None
    nouns = {key: noun for key in keys if (noun := noun_of(tables[0], key))}
    # With a seed or a repeat in the key, one question is several units.
    if not nouns or any(names.matches(names.REPEAT, key) for key in keys):
        is_a_test_set = all(measure.truth for measure in spec.measure) and spec.measure and not spec.cluster_by
        return ("examples", f"each has a true label, {ORDER_IS_IGNORED}") if is_a_test_set else None
    key, noun = nouns.popitem()
    return noun, f"from {key}, {ORDER_IS_IGNORED}"


def noun_of(table: Table, column: str) -> str | None:
    """What a column is the id of, if its name says."""
    position = headers.find(table, column)
    return names.sampled_noun(column) if position in set(warning_signs.sampled_ids(table)) else None


def id_columns(spec: Spec, table: Table) -> tuple[str, ...]:
    """The columns that say which of the sampled users, say, a row is of. Runs have no identity to check."""
    if spec.is_ordered or table.convention or spec.counts_trials:
        return ()
    if spec.cluster_by:
        return spec.cluster_by
    taken = [*spec.compare_by, *spec.for_each, *spec.where, *(measure.column for measure in spec.measure)]
    used = {headers.find(table, name) for name in taken if name}
    named = [at for at, header in enumerate(table.columns) if names.sampled_noun(header) == spec.sampled]
    return tuple(table.columns[at] for at in (*named, *warning_signs.sampled_ids(table)) if at not in used)[:1]


def _are_single_processes(tables: Sequence[Table]) -> bool:
    return all(table.convention and table.convention.sampled for table in tables)


def names_the_file(keys: Sequence[str], table: Table) -> bool:
    """Whether these keys are just `file`, and that is not a column of the table's own."""
    return list(map(folded, keys)) == [headers.FILE] and headers.find(table, headers.FILE) is None


def files_repeat_a_process(spec: Spec, tables: Sequence[Table]) -> bool:
    """Whether every system ran in several files. Those that each hold another part of a suite repeat nothing."""
    if not _are_single_processes(tables) or not all(names_the_file([headers.FILE], table) for table in tables):
        return False
    files = Counter(cell for table in tables for cell in _cells_in(spec, table))
    benchmarks = Counter(system for _, system in files)
    repeated = Counter(system for (_, system), count in files.items() if count > 1)
    return all(2 * repeated[system] >= count for system, count in benchmarks.items())


def _cells_in(spec: Spec, table: Table) -> set[tuple[Group, str]]:
    assert table.convention
    keys = filter(None, [*spec.compare_by, *spec.for_each])
    positions = {name: at for name in keys if (at := headers.find(table, name)) is not None}
    rows = table.head.distinct(list(positions.values()))
    labels: list[Mapping[str, str]] = [dict(zip(positions, row, strict=True)) for row in rows]
    labels += [summary.labels for summary in table.convention.summaries]
    return {cell_of(spec, table, own) for own in labels}


def cell_of(spec: Spec, table: Table, labels: Mapping[str, str]) -> tuple[Group, str]:
    """The group and the system of a tool's benchmark with these labels."""
    named = {headers.FILE: table.source.name} | {folded(name): text for name, text in labels.items()}
    system = named.get(folded(spec.compare_by[0]), "") if spec.compare_by else table.source.system
    return tuple(named.get(folded(name), "") for name in spec.for_each), system
