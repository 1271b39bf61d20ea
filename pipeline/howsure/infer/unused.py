"""The last check of an inferred reading: whether a column that it makes no use of would change the answer.

A label may tell apart rows that were pooled, as a benchmark's name or size does. A count may be what the measure should
be divided by. A claim then asks. An answer without one is given, and its conclusion names the doubt.
"""

from collections.abc import Collection, Iterator

from howsure.columns import names
from howsure.errors import Advice, Problem, quoted
from howsure.infer import denominators
from howsure.infer.asking import UnclearTable, as_a_way
from howsure.infer.evidence import patterns
from howsure.infer.evidence.column import ColumnProfile
from howsure.infer.evidence.heterogeneity import odd_one_out
from howsure.infer.evidence.observations import Observations
from howsure.infer.reading import ColumnKind, Doubt, Offer, TableReading
from howsure.infer.roles import groups, measures
from howsure.infer.roles.kinds import is_named_as_measure
from howsure.spec.keys import ROW_ORDER

#: Unless its name says otherwise, a key with more values than this is of a sample, some of which always stand out.
_LONGEST_LIST = 128


def account_for(reading: TableReading, given: Collection[str]) -> None:
    """`given` are the keys that the user chose."""
    if (doubt := _doubt(reading, given)) is None:
        return
    if reading.has_claim:
        problem = Problem(f"{doubt.cause}.", "Choose what you mean.", reading.profile.table.source.shown)
        raise UnclearTable([problem], [*filter(None, [doubt.use]), as_a_way(reading, given)], has_readings=True)
    remedy = Advice("; to ", doubt.use.purpose, ", add ", doubt.use.settings) if doubt.use else ""
    reading.doubts.append(Advice("But ", doubt.cause, remedy, "."))


def safer_way(reading: TableReading, given: Collection[str]) -> Offer | None:
    """The variant of an offered reading that uses its doubtful column, if it has one.

    An offer's command turns this check off, so the user must be shown both.
    """
    if not reading.wide and "measure" not in reading.keys:
        reading = reading.varied(keys=reading.keys | {"measure": measures.candidates(reading)})
    doubt = _doubt(reading, given)
    return doubt and doubt.use


def _doubt(reading: TableReading, given: Collection[str]) -> Doubt | None:
    if not reading.may_split:
        return None
    seen = reading.observations()
    return next(denominators.doubts(reading, seen, given), None) or next(_pooled(reading, seen, given), None)


def _pooled(reading: TableReading, seen: Observations, given: Collection[str]) -> Iterator[Doubt]:
    keys = [reading.profile[name] for name in reading.chosen(*({"pair_by", "cluster_by"} - set(given)))]
    for column in [*keys, *reading.free(ColumnKind.LABEL, ColumnKind.ID, ColumnKind.MEASURE)]:
        if not _could_name_groups(reading, seen, column):
            continue
        name = quoted(column.name)
        if (row := odd_one_out(seen, column)) is not None:
            cause = f"the change for {quoted(column.cells[row])} in {name} is unlike the rest, and an average hides it"
        elif column not in keys and groups.tells_rows_apart(seen, column) and not reading.profile.sampled_ids:
            cause = f"the rows differ widely by {name}, and are averaged together"
        else:
            continue
        yield Doubt(cause, _by_each(reading, column, given))


def _could_name_groups(reading: TableReading, seen: Observations, column: ColumnProfile) -> bool:
    profile, name = reading.profile, column.name
    is_shared = column.recurs or (seen.is_comparison and seen.overlap(seen.codes(column)) > 0.8)
    if name in profile.markers or not is_shared or not seen.splits_cells(column) or groups.is_caused(reading, column):
        return False
    if groups.is_named_as_groups(name):
        return name not in profile.sampled_ids or names.matches(names.WORKLOAD_ID, name)
    # Where the rows are people, a label describes them, and the claim is about them all.
    if profile.sampled_ids or groups.is_named_as_sample(reading, column) or _is_measured(reading, seen, column):
        return False
    is_a_list = (
        column.distinct <= _LONGEST_LIST
        or not column.looks_like_ids
        or (column.is_numeric and not column.is_serial and column.rise > patterns.NOTABLE)
    )
    return is_a_list and not any(names.matches(pattern, name) for pattern in names.IN_TIME)


def _is_measured(reading: TableReading, seen: Observations, column: ColumnProfile) -> bool:
    """Numbers that were taken for a measure may yet be a setting, if every system has the same ones."""
    if reading.kinds.get(column.name) is not ColumnKind.MEASURE:
        return False
    is_laid_out = seen.most_rows(column) == 1 or groups.is_by_design(reading, seen, column)
    return bool(column.unit) or is_named_as_measure(column) or not (column.is_whole and is_laid_out)


def _by_each(reading: TableReading, column: ColumnProfile, given: Collection[str]) -> Offer:
    now = as_a_way(reading, given)
    keys = {key: value for key, value in now.keys.items() if value not in ([column.name], [ROW_ORDER])}
    keys["for_each"] = [*keys.get("for_each", ()), column.name]
    return now._replace(purpose=f"judge each {quoted(column.name)} by itself", keys=keys)
