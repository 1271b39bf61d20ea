"""Tables whose rows are not single measurements."""

import math
import re
from functools import partial
from itertools import filterfalse

import numpy as np

from howsure import statistics
from howsure.columns import counts, names
from howsure.errors import Advice, Setting, listing, quoted
from howsure.infer.reading import Options, TableReading, statistics_in
from howsure.numerics.series import Integers
from howsure.read.arrays import split_by
from howsure.read.cells import GROUPERS, is_missing

_KEYS_ABOUT_ROWS = {"pair_by", "cluster_by", "warmup"}
_OPTIONS_OF_VALUES = {"success", "unit", "exact", "combine", "per", "covariate", "cap"}
#: Fewer rises in a row are often chance.
_FEWEST_STEPS = 4
_SCIENTIFIC = r"\d(\.\d+)?[eE]\+?\d{1,2}"
_WHOLE = re.compile(rf"{_SCIENTIFIC}|-?\d{{1,15}}(\.0)?|\d{{1,3}}([,.{GROUPERS}]\d{{3}}){{1,4}}")


def _whole(cell: str) -> float:
    if re.fullmatch(_SCIENTIFIC, cell):
        return float(cell)
    return math.nan if is_missing(cell) else float(re.sub(r"\.0$|[^-\d]", "", cell))


def _counts(reading: TableReading, pattern: re.Pattern[str]) -> dict[str, list[float]]:
    """The columns with such a name that hold only whole numbers, and their counts."""
    named = [name for name in reading.profile.columns if names.matches(pattern, name)]
    filled = {name: list(filterfalse(is_missing, reading.profile[name].cells)) for name in named}
    return {
        name: [max(_whole(cell), 0) for cell in own]
        for name, own in filled.items()
        if own and all(map(_WHOLE.fullmatch, own))
    }


def read_totals(reading: TableReading) -> bool:
    """Whether rows count successes out of trials: one for each system, or one for each day or week."""
    options = reading.options
    stated = list(filter(None, map(reading.profile.header, options.get("out_of", ()))))
    if "out_of" in options:
        _choose_successes(reading, stated)
    elif _are_about_values(options) or not _assume_totals(reading):
        return False
    reading.taken |= {*stated, *filter(partial(names.matches, names.PERIOD), reading.profile.columns)}
    if (
        len(reading.profile.tables) == 1
        and "compare_by" not in reading.keys
        and len(labels := _system_columns(reading)) == 1
    ):
        reading.assume("compare_by", labels[0], f"it holds {listing(reading.profile[labels[0]].values, 3)}")
    return True


def read_totals_side_by_side(reading: TableReading) -> bool:
    """Whether each system has a column of successes and one of trials, as A_orders and A_visitors."""
    profile, keys, stated = reading.profile, reading.keys, reading.options.get("out_of", ())
    if reading.is_comparison or keys.keys() & {"measure", *_KEYS_ABOUT_ROWS} or _are_about_values(reading.options):
        return False
    numeric = [one.name for one in profile.columns.values() if one.is_numeric]
    systems = reading.chosen("baseline", "candidate")
    if len(systems) < 2:
        systems = [name for name in numeric if any(map(names.SUCCESSES.fullmatch, names.words_of(name)))]
    words = stated or [word for name in numeric for word in names.words_of(name) if names.TRIALS.fullmatch(word)]
    if len(systems) < 2 or keys.get("design", "unpaired") != "unpaired":
        return False
    for word in dict.fromkeys(words):
        trials = counts.beside_each(profile.table, systems, word) or ([word] if stated else None)
        if trials and set(trials).isdisjoint(systems):
            reading.wide, reading.trials[""] = systems, word
            reading.taken |= {*trials, *filter(partial(names.matches, names.PERIOD), profile.columns)}
            reading.said.append(f"a column for each system ({listing(systems, 4)}), out of {listing(trials, 4)}")
            return True
    return False


def _are_about_values(options: Options) -> bool:
    can_count = all(statistics.reading(statistic, "out_of") for statistic in statistics_in(options))
    return bool(options.keys() & _OPTIONS_OF_VALUES) or not can_count


def _system_columns(reading: TableReading) -> list[str]:
    if reading.keys.get("design") == "single":
        return []
    return reading.chosen("compare_by") or [one.name for one in reading.free() if names.matches(names.SYSTEM, one.name)]


def _choose_successes(reading: TableReading, trials: list[str]) -> None:
    if "measure" in reading.keys:
        return
    found = [name for name in _counts(reading, names.SUCCESSES) if name not in trials]
    if len(found) != 1:
        remedy = Advice("Name it with ", Setting(measure=None), ".")
        raise reading.refusal("it is not clear which column counts the successes.", remedy)
    reading.assume("measure", found, "by its name")


def _counted_columns(reading: TableReading) -> tuple[str, str] | None:
    """Those of the successes and the trials, if their names and numbers leave no doubt."""
    trials, successes = _counts(reading, names.TRIALS), _counts(reading, names.SUCCESSES)
    if len(trials) != 1 or len(successes) != 1:
        return None
    (total, ns), (measure, wins) = trials.popitem(), successes.popitem()
    chosen = reading.chosen("measure")
    # With more successes than trials, daily counts are still read, so that the error names the row.
    may_fit = sum(wins) <= sum(ns) or (not chosen and _is_by_period(reading, measure))
    return (measure, total) if chosen in ([], [measure]) and max(ns) > 1 and may_fit else None


def _is_by_period(reading: TableReading, measure: str) -> bool:
    """A dated row may also be one user's, or one run's that passed or failed."""
    is_dated = any(names.matches(names.PERIOD, name) for name in reading.profile.columns)
    return (
        is_dated
        and not reading.profile.sampled_ids
        and any(_whole(cell) > 1 for cell in reading.profile[measure].values)
    )


def _assume_totals(reading: TableReading) -> bool:
    keys, counted, labels = reading.keys, _counted_columns(reading), _system_columns(reading)
    if not counted or keys.keys() & _KEYS_ABOUT_ROWS or keys.get("design") == "paired":
        return False
    measure, total = counted
    held = reading.profile[labels[0]].codes if labels else reading.systems()
    if _is_by_period(reading, measure):
        _refuse_running_totals(reading, held, measure, total)
    elif len(labels) != 1:
        return False
    elif len(held) > len(set(held)):
        if "measure" in keys or reading.profile.sampled_ids:
            return False
        cause = f"each row counts {measure} out of {total}, and a system has several rows."
        remedy = Advice("For the proportion of the totals, add ", Setting(out_of=total), ". Or name a ")
        raise reading.refusal(cause, Advice(remedy, Setting(measure=None), " to average."))
    keys["measure"], reading.trials[measure] = [measure], total
    reading.taken.add(total)
    reading.said.append(f"each row counts {measure} out of {total}, and nobody is counted twice")
    return True


def _refuse_running_totals(reading: TableReading, held: Integers, measure: str, total: str) -> None:
    """Added up, they would count each visitor many times."""
    totals = np.array([list(map(_whole, reading.profile[name].cells)) for name in (measure, total)]).T
    steps = np.concatenate([np.diff(totals[rows], axis=0) for rows in split_by(held, np.arange(len(held)))])
    steps = steps[~np.isnan(steps).any(axis=1)]
    is_one_way = any((sign * steps[:, 1] > 0).all() and (sign * steps[:, 0] >= 0).all() for sign in (1, -1))
    if len(steps) >= _FEWEST_STEPS and is_one_way:
        cause = f"{total} and {measure} move one way from row to row, so they may be running totals."
        remedy = Advice(
            "If so, keep only the latest rows, with ", Setting(where=None), ". If each row has its own counts, add "
        )
        raise reading.refusal(cause, Advice(remedy, Setting(out_of=total), "."))


def refuse_frequencies(reading: TableReading) -> None:
    """Values in order, and how often each came up. The mean of either column would answer nothing."""
    if len(reading.profile.columns) != 2:
        return
    values, tally = reading.profile.columns.values()
    is_count = names.matches(names.FREQUENCY, tally.name) or names.matches(names.SAMPLED, tally.name.removesuffix("s"))
    are_in_order = values.is_numeric and values.is_sorted and values.distinct == values.rows > 2
    if is_count and tally.is_whole and are_in_order and not names.matches(names.PERIOD, values.name):
        cause = f"{quoted(tally.name)} seems to count how often each value of {quoted(values.name)} came up."
        remedy = Advice("Such a tally cannot be averaged. If the counts are the measurements, add ")
        raise reading.refusal(cause, Advice(remedy, Setting(measure=tally.name), "."))
