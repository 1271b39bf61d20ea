"""Which columns are a classifier's output, once the user has named the column of true labels."""

import re

from howsure.columns import names
from howsure.errors import Advice, Setting, listing, quoted
from howsure.infer.evidence import patterns
from howsure.infer.evidence.column import ColumnProfile
from howsure.infer.reading import TableReading, statistics_in
from howsure.read.table import folded
from howsure.spec.keys import ROW_ORDER

#: Where the labels are 0 and 1, so is a column that says whether each prediction was right. Only its name tells.
_MARK = re.compile(r"(is[_ ]?)?((in)?correct|right|wrong|hit|match|error|misclassified)", re.I)


def true_labels(reading: TableReading) -> ColumnProfile | None:
    named = filter(None, map(reading.profile.header, reading.options.get("truth", ())))
    return next((reading.profile[name] for name in named), None)


def settle(reading: TableReading) -> None:
    """One such column is the measure. Several are a column for each model, and each row is a pair."""
    if (truth := true_labels(reading)) is None:
        return
    if "measure" not in reading.keys:
        _choose(reading, truth)
    reading.taken |= {column.name for column in reading.free() if not _lays_out_the_rows(reading, column)}


def _lays_out_the_rows(reading: TableReading, column: ColumnProfile) -> bool:
    """Such files often hold the examples' features too, and other models' outputs. Those split no rows."""
    profile, name = reading.profile, column.name
    if profile.is_named_as_counter(name) or any(names.matches(one, name) for one in (names.SYSTEM, names.WORKLOAD)):
        return True
    if column.is_numeric:
        return False
    # Where every example has a row for each system, the systems' names are dealt out exactly evenly.
    is_dealt_out = column.recurs and profile.evenness(column) > patterns.CLEAR
    return column.looks_like_ids or is_dealt_out or reading.keys.get("baseline") in column.values


def _choose(reading: TableReading, truth: ColumnProfile) -> None:
    named = truth.name
    are_labels = all(statistic.reads_outcomes for statistic in statistics_in(reading.options))
    found = _predicted_labels(reading, truth) if are_labels else _scores(reading)
    stated = reading.chosen("baseline", "candidate")
    if len(stated) > 1:
        found = stated
    is_one_each = len(found) > 1 and not reading.is_comparison and (are_labels or stated or reading.keys.get("rank"))
    if is_one_each:
        reading.wide = list(dict.fromkeys([*stated, *found]))
        reading.said.append(f"a column for each system ({listing(reading.wide, 4)})")
        reading.keys.setdefault("pair_by", [ROW_ORDER])
    elif len(found) == 1:
        reading.assume("measure", found, f"it has the labels of {named}" if are_labels else "the only column of scores")
    else:
        cause = (
            f"it is not clear which column holds the {'predictions' if are_labels else 'scores'} for {quoted(named)}."
        )
        choices = listing(found or [column.name for column in reading.free()])
        remedy = Advice("Name it with ", Setting(measure=None), ", or one model's with ", Setting(baseline=None))
        raise reading.refusal(cause, Advice(remedy, f": {choices}."))


def _predicted_labels(reading: TableReading, truth: ColumnProfile) -> list[str]:
    labels = set(map(folded, truth.values))
    alike = [one for one in reading.free() if one.values and set(map(folded, one.values)) <= labels]
    return [one.name for one in alike if not _MARK.fullmatch(one.name)]


def _scores(reading: TableReading) -> list[str]:
    numeric = [one for one in reading.free() if one.is_numeric and one.distinct > 2]
    fractional = [one for one in numeric if not one.is_whole]
    chances = [one for one in fractional if one.ascending[0] >= 0 and one.ascending[-1] <= 1]
    return [one.name for one in chances or fractional or numeric]
