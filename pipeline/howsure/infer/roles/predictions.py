"""Which columns are a classifier's output, once the user has named the column of true labels."""

import re

from howsure.errors import Advice, Setting, listing, quoted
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
    named, predicted = truth.name, _predicted_labels(reading, truth)
    # What a model predicted never splits the rows, whichever column is scored.
    reading.taken |= set(predicted)
    if "measure" in reading.keys:
        return
    are_labels = all(statistic.reads_outcomes for statistic in statistics_in(reading.options))
    found = predicted if are_labels else _scores(reading)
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
    return [one.name for one in [one for one in numeric if not one.is_whole] or numeric]
