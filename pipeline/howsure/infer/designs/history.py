"""The roles of a table's columns in a history: the commit, its order, and what tells the series apart."""

from howsure.bind import names
from howsure.errors import Advice, Phrase, Setting, listing, refusal
from howsure.infer import measures
from howsure.infer.labels import is_counted_or_measured, labels
from howsure.infer.measure_options import Options
from howsure.infer.profile import Profile


def settle(profile: Profile, may_split: bool, options: Options, has_named_files: bool) -> None:
    if "compare_by" not in profile.keys and not has_named_files:
        _choose_commit(profile)
    if "order_by" not in profile.keys:
        _choose_order(profile)
    if may_split and "for_each" not in profile.keys:
        _choose_series(profile)
    if "measure" not in profile.keys:
        measures.settle(profile, knows_blanks="missing" in options)


def _choose_commit(profile: Profile) -> None:
    """Several files with no column of commits are a commit each."""
    varying = [name for name in profile.free() if len(profile.values(name)) > 1]
    patterns = (names.COMMIT, names.BUILD, names.DATE) if len(profile.tables) == 1 else (names.COMMIT,)
    by_pattern = ([name for name in varying if names.matches(pattern, name)] for pattern in patterns)
    likely: list[str] = next(filter(None, by_pattern), [])
    if len(likely) == 1:
        profile.found.assume("compare_by", likely[0], f"it holds {listing(profile.values(likely[0]), 3)}")
    elif likely or len(profile.tables) == 1:
        remedy = Advice("Say which with ", Setting(compare_by=None), f": {listing(likely or profile.free())}.")
        raise refusal("it is not clear which column names the commit.", remedy, profile.table.source.shown)


def _choose_order(profile: Profile) -> None:
    dates = [name for name in (*profile.chosen("compare_by"), *profile.free()) if names.matches(names.DATE, name)]
    dates = [name for name in dates if len(profile.values(name)) > 1]
    if len(dates) > 1:
        remedy = Advice("Say which with ", Setting(order_by=None), f": {listing(dates)}.")
        raise refusal("several columns could give the order of the commits.", remedy, profile.table.source.shown)
    if dates:
        profile.found.assume("order_by", dates[0], "by its name")


def _choose_series(profile: Profile) -> None:
    """A column tells series apart if it splits the rows of a commit."""
    named = labels(profile)
    settings = [name for name in profile.free() if name not in named and _is_setting(profile, name)]
    chosen = profile.keys["for_each"] = list[str]()
    for name in (*named, *settings):
        if len(profile.rows_per_cell()) < len(profile.rows_per_cell(name)):
            chosen.append(name)
    if profile.keys.pop("for_each"):
        pool = Phrase(for_flags="--pool", for_spec="removing it")
        profile.found.assume("for_each", chosen, Advice(pool, " averages them"))


def _is_setting(profile: Profile, name: str) -> bool:
    """Nearly every commit has all of its values, where a measure's would differ from one to the next."""
    if names.matches(names.WORKLOAD_ID, name):
        return True
    if name in profile.markers or is_counted_or_measured(profile, name):
        return False
    commits = profile.systems()
    combinations = len(set(zip(commits, profile.cells[name], strict=True)))
    return profile.is_numeric(name) and combinations > 0.8 * len(set(commits)) * len(profile.values(name))
