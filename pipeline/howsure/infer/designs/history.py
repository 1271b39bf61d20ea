"""The roles of a table's columns in a history: the commit, the machine, and what tells the series apart."""

from howsure.columns import history_columns, names
from howsure.errors import Advice, Phrase, Setting, listing, quoted
from howsure.infer.evidence import patterns
from howsure.infer.evidence.column import ColumnProfile
from howsure.infer.reading import ColumnKind, TableReading
from howsure.infer.roles.kinds import is_named_as_measure, is_named_as_numbering
from howsure.infer.weighing import Option, certain
from howsure.read import headers
from howsure.read.cells import mostly_values


def choose_commits(reading: TableReading, has_named_files: bool) -> None:
    if "compare_by" not in reading.keys and not has_named_files:
        _choose_commit(reading)
    _set_order_aside(reading)


def _choose_commit(reading: TableReading) -> None:
    """Several files with no column of commits are a commit each."""
    is_one_file = len(reading.profile.tables) == 1
    varying = [column.name for column in reading.free() if column.distinct > 1]
    patterns = (names.COMMIT, names.BUILD, history_columns.BUILD_NUMBER, names.DATE) if is_one_file else (names.COMMIT,)
    by_pattern = ([name for name in varying if names.matches(pattern, name)] for pattern in patterns)
    likely: list[str] = next(filter(None, by_pattern), [])
    if len(likely) == 1:
        reading.assume("compare_by", likely[0], f"it holds {listing(reading.profile[likely[0]].values, 3)}")
    elif likely or is_one_file:
        choices = likely or [column.name for column in reading.free()]
        remedy = Advice("Say which with ", Setting(compare_by=None), f": {listing(choices)}.")
        raise reading.refusal("it is not clear which column names the commit.", remedy)


def _set_order_aside(reading: TableReading) -> None:
    """The analysis chooses among these, and git, as it does for a spec. Here they only must not be given a role."""
    commits = reading.systems()
    for column in reading.free():
        is_dated = names.matches(names.DATE, column.name) or history_columns.are_mostly_dates(column.values[:50])
        is_counted = names.matches(history_columns.BUILD_NUMBER, column.name)
        is_release = headers.holds_versions(column.name) and patterns.determines(commits, column.codes)
        if is_dated or is_release or (is_counted and patterns.determines(column.codes, commits)):
            reading.taken.add(column.name)


def choose_series(reading: TableReading) -> list[Option]:
    """A column tells series apart if it names benchmarks, or splits the rows of a commit."""
    if not reading.may_split:
        return certain(reading)
    _refuse_columns_that_some_files_lack(reading)
    machines = [column for column in reading.free() if _names_machines(column)]
    if "for_each" not in reading.keys:
        reading = _split(reading, machines)
    if "block_by" not in reading.keys:
        reading = _blocked(reading, [column for column in machines if column in reading.free()])
    return certain(reading)


def _split(reading: TableReading, machines: list[ColumnProfile]) -> TableReading:
    split = reading.varied()
    labels = (
        *reading.free(ColumnKind.LABEL),
        *(one for one in reading.free(ColumnKind.ID) if _is_setting(reading, one)),
    )
    for column in (one for one in labels if one not in machines):
        # One benchmark may have replaced another, so that no commit has both.
        is_benchmark = names.matches(names.WORKLOAD, column.name) and not split.groups and not column.is_numeric
        if split.observations().splits_cells(column) or (is_benchmark and column.recurs):
            split.groups.append(column.name)
    for column in machines:
        seen = split.observations()
        if seen.splits_cells(column) and seen.overlap(seen.codes(column)) > 0.8:
            split.groups.append(column.name)
    pool = Advice(Phrase(for_flags="--pool", for_spec="removing it"), " averages them")
    return reading.assuming("for_each", split.groups, pool) if split.groups else reading


def _names_machines(column: ColumnProfile) -> bool:
    """Numbers under `cpu` are times or loads."""
    is_label = not column.is_numeric or (column.is_whole and column.recurs and not is_named_as_measure(column))
    return names.matches(history_columns.MACHINE, column.name) and is_label and column.distinct > 1


def _blocked(reading: TableReading, machines: list[ColumnProfile]) -> TableReading:
    """A name that is new at nearly every commit says nothing of the machine."""
    commits = reading.systems()
    recurring = [one for one in machines if patterns.count(patterns.combined(commits, one.codes)) >= 2 * one.distinct]
    if not recurring:
        return reading
    first, *others = sorted(recurring, key=lambda column: column.distinct)
    if reading.has_claim and not all(patterns.determines(first.codes, other.codes) for other in others):
        remedy = Advice("Say which with ", Setting(block_by=None), f": {listing(one.name for one in recurring)}.")
        raise reading.refusal("several columns could name the machine.", remedy)
    return reading.assuming("block_by", first.name, "it names the machine")


def _refuse_columns_that_some_files_lack(reading: TableReading) -> None:
    """They cannot be used, and a claim must not pass without a measure, or on the average of several benchmarks."""
    for name in reading.profile.unshared if reading.has_claim else ():
        owners = [table for table in reading.profile.tables if name in table.columns]
        cells = headers.head_cells(owners[-1], owners[-1].columns.index(name))
        if mostly_values(cells):
            key, matters = "measure", names.is_metric(name) or bool(headers.unit_of(owners[-1], name))
        else:
            key, matters = "for_each", len(set(cells)) > 1 and not history_columns.are_mostly_dates(cells)
        if matters and key not in reading.keys:
            cause = f"only {len(owners)} of the {len(reading.profile.tables)} files have the column {quoted(name)}."
            remedy = Advice("Give only those files, or choose other columns with ", Setting(**{key: None}), ".")
            raise reading.refusal(cause, remedy)


def _is_setting(reading: TableReading, column: ColumnProfile) -> bool:
    """Numbers that nearly every commit has, and that are not named as those of repetitions."""
    if names.matches(names.WORKLOAD_ID, column.name):
        return True
    seen = reading.observations()
    is_in_most = seen.overlap(seen.codes(column)) > 0.8
    return column.recurs and is_in_most and not is_named_as_numbering(reading.profile, column.name)
