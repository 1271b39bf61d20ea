"""Tables whose rows are not single measurements."""

import math
import re
from functools import partial
from itertools import filterfalse

import numpy as np
import pandas as pd

from howsure.bind import names
from howsure.errors import Advice, Setting, listing, refusal
from howsure.infer import systems
from howsure.infer.measure_options import Options
from howsure.infer.measures import numeric_columns
from howsure.infer.profile import Profile
from howsure.read import columns
from howsure.read.cells import GROUPERS, is_missing
from howsure.read.table import folded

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


def _counts(profile: Profile, pattern: re.Pattern[str]) -> dict[str, list[float]]:
    """The columns with such a name that hold only whole numbers, and their counts."""
    named = [name for name in profile.cells if names.matches(pattern, name)]
    filled = {name: list(filterfalse(is_missing, profile.cells[name])) for name in named}
    return {
        name: [max(_whole(cell), 0) for cell in own]
        for name, own in filled.items()
        if own and all(map(_WHOLE.fullmatch, own))
    }


def read_totals(profile: Profile, options: Options) -> bool:
    """Whether rows count successes out of trials: one for each system, or one for each day or week."""
    stated = list(filter(None, map(profile.header, options.get("out_of", ()))))
    if "out_of" in options:
        _choose_successes(profile, stated)
    elif _are_about_values(options) or not _assume_totals(profile):
        return False
    profile.taken |= {*stated, *filter(partial(names.matches, names.PERIOD), profile.cells)}
    if len(profile.tables) == 1 and "compare_by" not in profile.keys and len(labels := _system_columns(profile)) == 1:
        profile.found.assume("compare_by", labels[0], f"it holds {listing(profile.values(labels[0]), 3)}")
    systems.settle(profile)
    return True


def _are_about_values(options: Options) -> bool:
    return bool(options.keys() & _OPTIONS_OF_VALUES or set(options.get("statistic", ())) - {"proportion"})


def _system_columns(profile: Profile) -> list[str]:
    if profile.keys.get("design") == "single":
        return []
    return profile.chosen("compare_by") or list(filter(partial(names.matches, names.SYSTEM), profile.free()))


def _choose_successes(profile: Profile, trials: list[str]) -> None:
    if "measure" in profile.keys:
        return
    found = [name for name in _counts(profile, names.SUCCESSES) if name not in trials]
    if len(found) != 1:
        remedy = Advice("Name it with ", Setting(measure=None), ".")
        raise refusal("it is not clear which column counts the successes.", remedy, profile.table.source.shown)
    profile.found.assume("measure", found, "by its name")


def _counted_columns(profile: Profile) -> tuple[str, str] | None:
    """Those of the successes and the trials, if their names and numbers leave no doubt."""
    trials, successes = _counts(profile, names.TRIALS), _counts(profile, names.SUCCESSES)
    if len(trials) != 1 or len(successes) != 1:
        return None
    (total, ns), (measure, wins) = trials.popitem(), successes.popitem()
    chosen = profile.chosen("measure")
    # With more successes than trials, daily counts are still read, so that the error names the row.
    may_fit = sum(wins) <= sum(ns) or (not chosen and _is_by_period(profile, measure))
    return (measure, total) if chosen in ([], [measure]) and max(ns) > 1 and may_fit else None


def _is_by_period(profile: Profile, measure: str) -> bool:
    """A dated row may also be one user's, or one run's that passed or failed."""
    is_dated = any(names.matches(names.PERIOD, name) for name in profile.cells)
    return is_dated and not profile.sampled_ids and any(_whole(cell) > 1 for cell in profile.values(measure))


def _assume_totals(profile: Profile) -> bool:
    keys, counted, labels = profile.keys, _counted_columns(profile), _system_columns(profile)
    if not counted or keys.keys() & _KEYS_ABOUT_ROWS or keys.get("design") == "paired":
        return False
    measure, total = counted
    held = profile.cells[labels[0]] if labels else profile.systems()
    if _is_by_period(profile, measure):
        _refuse_running_totals(profile, held, measure, total)
    elif len(labels) != 1:
        return False
    elif len(held) > len(set(held)):
        if "measure" in keys:
            return False
        cause = f"each row counts {measure} out of {total}, and a system has several rows."
        remedy = Advice("For the proportion of the totals, add ", Setting(out_of=total), ". Or name a ")
        raise refusal(cause, Advice(remedy, Setting(measure=None), " to average."), profile.table.source.shown)
    keys["measure"], profile.found.trials[measure] = [measure], total
    profile.taken.add(total)
    profile.found.said.append(f"each row counts {measure} out of {total}, and nobody is counted twice")
    return True


def _refuse_running_totals(profile: Profile, held: list[str], measure: str, total: str) -> None:
    """Added up, they would count each visitor many times."""
    counts = pd.DataFrame({name: map(_whole, profile.cells[name]) for name in (measure, total)})
    steps = counts.groupby(np.array(held)).diff().dropna()
    is_one_way = any((sign * steps[total] > 0).all() and (sign * steps[measure] >= 0).all() for sign in (1, -1))
    if len(steps) >= _FEWEST_STEPS and is_one_way:
        cause = f"{total} and {measure} move one way from row to row, so they may be running totals."
        remedy = Advice("If so, keep only the latest rows. If each row has its own counts, add ")
        raise refusal(cause, Advice(remedy, Setting(out_of=total), "."), profile.table.source.shown)


def refuse_other_shapes(profile: Profile) -> None:
    table, headers = profile.table, set(map(folded, profile.table.columns))
    if headers & names.SPREADS and headers & {"mean", "average", "avg"}:
        remedy = (
            "Export the individual measurements (BenchmarkDotNet: [CsvMeasurementsExporter]), "
            "or put n, mean and sd under `summary` in a spec."
        )
        raise refusal("each row is a summary (a mean and its spread), not a measurement.", remedy, table.source.shown)
    numeric = numeric_columns(profile)
    stems = [re.fullmatch(r"(\D{3,}?)[_ #]*\d+", name) for name in numeric]
    are_runs = len(numeric) > 2 and all(stem and columns.is_counter(stem[1]) for stem in stems)
    if are_runs or (not table.has_header and len(numeric) >= max(len(table.head.lines) + 1, 3)):
        remedy = "Put each measurement on its own line, with a column for each system."
        raise refusal("the measurements seem to run along the rows.", remedy, table.source.shown)
