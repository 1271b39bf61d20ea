"""Tables whose rows are not single measurements."""

import re
from functools import partial
from pathlib import Path

from howsure.bind import names
from howsure.errors import Advice, Setting, refusal
from howsure.infer import systems
from howsure.infer.measures import numeric_columns
from howsure.infer.profile import Profile
from howsure.read import columns
from howsure.read.cells import GROUPERS
from howsure.read.table import folded

_KEYS_ABOUT_ROWS = {"design", "where", "for_each", "segment_by", "pair_by", "cluster_by"}
_WHOLE = re.compile(rf"\d{{1,15}}|\d{{1,3}}([,.{GROUPERS}]\d{{3}}){{1,4}}")


def _counts(profile: Profile, pattern: re.Pattern[str]) -> dict[str, list[int]]:
    """The columns with such a name that hold only whole numbers."""
    return {
        name: [int(re.sub(r"\D", "", cell)) for cell in cells]
        for name, cells in profile.cells.items()
        if names.matches(pattern, name) and all(map(_WHOLE.fullmatch, cells))
    }


def read_totals(profile: Profile) -> bool:
    """A row for each system, with its trials and successes, becomes a `summary`."""
    trials, successes = _counts(profile, names.TRIALS), _counts(profile, names.SUCCESSES)
    labels = profile.chosen("compare_by") or list(filter(partial(names.matches, names.SYSTEM), profile.cells))
    is_plain = len(profile.tables) == 1 and not profile.keys.keys() & _KEYS_ABOUT_ROWS
    if not (is_plain and len(trials) == len(successes) == len(labels) == 1):
        return False
    (total, ns), (measure, wins), held = trials.popitem(), successes.popitem(), profile.cells[labels[0]]
    if not all(n > 0 and won <= n for n, won in zip(ns, wins, strict=True)):
        return False
    if len(held) > len(set(held)) and "measure" not in profile.keys and max(ns) > 1:
        cause = f"each row counts {measure} out of {total}, and a system has several rows."
        remedy = "Add them up to one row for each system, or give each row's rate in a column and name it with "
        raise refusal(cause, Advice(remedy, Setting(measure=None), "."), profile.table.source.shown)
    if not 1 < len(held) == len(set(held)) or profile.chosen("measure") not in ([], [measure]):
        return False
    profile.keys["description"] = (
        f"The counts are a copy of those in {Path(profile.table.source.name).name}, which is not read again."
    )
    profile.found.said.append(f"each row is one system's {measure} out of {total}, all independent")
    systems.choose_baseline(profile, held)
    profile.keys.pop("compare_by", None)
    profile.keys["measure"] = [measure]
    profile.keys["summary"] = {name: {"n": n, "successes": won} for name, n, won in zip(held, ns, wins, strict=True)}
    return True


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
