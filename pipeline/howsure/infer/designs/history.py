"""The roles of a table's columns in a history: the commit, its order, and what tells the series apart."""

from howsure.bind import names
from howsure.errors import Advice, Phrase, Setting, listing
from howsure.infer.evidence.column import Column
from howsure.infer.reading import Kind, Reading
from howsure.infer.roles.kinds import is_named_as_numbering
from howsure.infer.weighing import Option, certain


def choose_commits(reading: Reading, has_named_files: bool) -> None:
    if "compare_by" not in reading.keys and not has_named_files:
        _choose_commit(reading)
    if "order_by" not in reading.keys:
        _choose_order(reading)


def _choose_commit(reading: Reading) -> None:
    """Several files with no column of commits are a commit each."""
    is_one_file = len(reading.profile.tables) == 1
    varying = [column.name for column in reading.free() if column.distinct > 1]
    patterns = (names.COMMIT, names.BUILD, names.DATE) if is_one_file else (names.COMMIT,)
    by_pattern = ([name for name in varying if names.matches(pattern, name)] for pattern in patterns)
    likely: list[str] = next(filter(None, by_pattern), [])
    if len(likely) == 1:
        reading.assume("compare_by", likely[0], f"it holds {listing(reading.profile[likely[0]].values, 3)}")
    elif likely or is_one_file:
        choices = likely or [column.name for column in reading.free()]
        remedy = Advice("Say which with ", Setting(compare_by=None), f": {listing(choices)}.")
        raise reading.refusal("it is not clear which column names the commit.", remedy)


def _choose_order(reading: Reading) -> None:
    columns = [*(reading.profile[name] for name in reading.chosen("compare_by")), *reading.free()]
    dates = [one.name for one in columns if names.matches(names.DATE, one.name) and one.distinct > 1]
    if len(dates) > 1:
        remedy = Advice("Say which with ", Setting(order_by=None), f": {listing(dates)}.")
        raise reading.refusal("several columns could give the order of the commits.", remedy)
    if dates:
        reading.assume("order_by", dates[0], "by its name")


def choose_series(reading: Reading) -> list[Option]:
    """A column tells series apart if it splits the rows of a commit."""
    if not reading.may_split or "for_each" in reading.keys:
        return certain(reading)
    split = reading.varied()
    for column in (*reading.free(Kind.LABEL), *(one for one in reading.free(Kind.ID) if _is_setting(reading, one))):
        if split.observations().splits_cells(column):
            split.groups.append(column.name)
    pool = Advice(Phrase(for_flags="--pool", for_spec="removing it"), " averages them")
    return certain(reading.assuming("for_each", split.groups, pool) if split.groups else reading)


def _is_setting(reading: Reading, column: Column) -> bool:
    """Numbers that nearly every commit has, and that are not named as those of repetitions."""
    if names.matches(names.WORKLOAD_ID, column.name):
        return True
    seen = reading.observations()
    is_in_most = seen.overlap(seen.codes(column)) > 0.8
    return column.recurs and is_in_most and not is_named_as_numbering(reading.profile, column.name)
