"""The roles of a table's columns in a study of categories: the labels, and perhaps their counts."""

from collections.abc import Mapping

from howsure.columns import names
from howsure.errors import Advice, Setting, listing
from howsure.infer.evidence.column import ColumnProfile
from howsure.infer.evidence.profile import Profile
from howsure.infer.reading import TableReading


def is_asked(given: Mapping[str, object]) -> bool:
    if "design" in given:
        return given["design"] == "categories"
    return "expected" in given or "count" in given


def settle(reading: TableReading) -> None:
    keys = reading.keys
    counts = [column for column in count_columns(reading.profile) if column in reading.free()]
    if "count" not in keys and len(counts) == 1:
        reading.assume("count", counts[0].name, "by its name")
    if "measure" not in keys:
        _choose_labels(reading)
    if "count" not in keys:
        _refuse_if_each_comes_once(reading)
    if "expected" not in keys:
        reading.assume("expected", "equal", "no shares are given")
    if len(reading.profile.tables) > 1 and "for_each" not in keys:
        reading.said.append(Advice("all files together (", Setting(for_each="file"), " splits them)"))


def count_columns(profile: Profile) -> list[ColumnProfile]:
    """A lone column is the labels, whatever its name."""
    named = [one for one in profile.columns.values() if one.is_numeric and names.matches(names.FREQUENCY, one.name)]
    return named if len(profile.columns) > 1 else []


def _label_columns(reading: TableReading) -> list[ColumnProfile]:
    """Those that could hold the labels. Text is likelier than numbers."""
    profile, free = reading.profile, reading.free()
    if len(free) == 1:
        return free
    recurring = [one for one in free if 1 < one.distinct < profile.rows and not profile.is_named_as_counter(one.name)]
    return [one for one in recurring or free if not one.is_numeric] or recurring


def _choose_labels(reading: TableReading) -> None:
    likely = _label_columns(reading)
    if len(likely) != 1:
        choices = [column.name for column in likely] or reading.profile.columns
        remedy = Advice("Say which with ", Setting(measure=None), f": {listing(choices)}.")
        raise reading.refusal("it is not clear which column holds the labels.", remedy)
    if len(reading.profile.columns) == 1:
        reading.keys["measure"] = [likely[0].name]
    else:
        reading.assume("measure", [likely[0].name], f"it holds {listing(likely[0].values, 3)}")


def _refuse_if_each_comes_once(reading: TableReading) -> None:
    """Read as raw labels, a table of counts would always look perfectly even."""
    numeric = [column.name for column in reading.free() if column.is_numeric]
    for name in reading.chosen("measure"):
        if numeric and reading.observations().most_rows(reading.profile[name]) == 1:
            remedy = Advice("Name the column of counts with ", Setting(count=None), f": {listing(numeric)}.")
            raise reading.refusal("each label has one row, as in a table of counts.", remedy)
