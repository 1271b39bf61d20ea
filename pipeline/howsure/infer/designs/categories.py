"""The roles of a table's columns in a study of categories: the labels, and perhaps their counts."""

import re
from collections.abc import Mapping

from howsure.bind import names
from howsure.errors import Advice, Setting, listing, refusal
from howsure.infer.profile import Profile
from howsure.read.cells import is_missing

_COUNT = re.compile(r"n|counts?|times|freq(uency)?|observed|occurrences|tally|votes|total")


def is_asked(given: Mapping[str, object]) -> bool:
    if "design" in given:
        return given["design"] == "categories"
    return "expected" in given or "count" in given


def settle(profile: Profile) -> None:
    keys = profile.keys
    counts = [name for name in count_columns(profile) if name in profile.free()]
    if "count" not in keys and len(counts) == 1:
        profile.found.assume("count", counts[0], "by its name")
    if "measure" not in keys:
        _choose_labels(profile)
    if "count" not in keys:
        _refuse_if_each_comes_once(profile)
    if "expected" not in keys:
        profile.found.assume("expected", "equal", "no shares are given")
    if len(profile.tables) > 1 and "for_each" not in keys:
        profile.found.said.append(Advice("all files together (", Setting(for_each="file"), " splits them)"))


def count_columns(profile: Profile) -> list[str]:
    """A lone column is the labels, whatever its name."""
    named = [name for name in profile.cells if profile.is_numeric(name) and names.matches(_COUNT, name)]
    return named if len(profile.cells) > 1 else []


def label_columns(profile: Profile) -> list[str]:
    """Those that could hold the labels. Text is likelier than numbers."""
    free = profile.free()
    if len(free) == 1:
        return free
    recurring = [name for name in free if 1 < len(profile.values(name)) < profile.rows and not profile.is_counter(name)]
    return [name for name in recurring or free if not profile.is_numeric(name)] or recurring


def _choose_labels(profile: Profile) -> None:
    likely = label_columns(profile)
    if len(likely) != 1:
        remedy = Advice("Say which with ", Setting(measure=None), f": {listing(likely or profile.cells)}.")
        raise refusal("it is not clear which column holds the labels.", remedy, profile.table.source.shown)
    if len(profile.cells) == 1:
        profile.keys["measure"] = likely
    else:
        profile.found.assume("measure", likely, f"it holds {listing(profile.values(likely[0]), 3)}")


def _refuse_if_each_comes_once(profile: Profile) -> None:
    """Read as raw labels, a table of counts would always look perfectly even."""
    numeric = list(filter(profile.is_numeric, profile.free()))
    for name in profile.chosen("measure"):
        rows = {count for cell, count in profile.rows_per_cell(name).items() if not is_missing(cell[-1])}
        if numeric and rows == {1}:
            remedy = Advice("Name the column of counts with ", Setting(count=None), f": {listing(numeric)}.")
            raise refusal("each label has one row, as in a table of counts.", remedy, profile.table.source.shown)
