"""The roles of a table's columns in a regression: what the measure depends on, and whose lines there are."""

from collections import defaultdict
from itertools import compress

from howsure.errors import Advice, Setting, listing, refusal
from howsure.infer import measures, structure, systems
from howsure.infer.labels import labels
from howsure.infer.measure_options import Options
from howsure.infer.profile import Profile
from howsure.read import columns


def settle(profile: Profile, may_split: bool, options: Options) -> None:
    keys = profile.keys
    if "against" not in keys:
        _choose_against(profile)
    if columns.find(profile.table, keys["against"]) is None:
        raise columns.missing(profile.table, keys["against"])
    if len(profile.tables) == 1 and "compare_by" not in keys and (label := systems.naming_column(profile)):
        profile.found.assume("compare_by", label, f"it holds {listing(profile.values(label), 3)}")
    if "measure" not in keys:
        measures.settle(profile, knows_blanks="missing" in options)
    if may_split:
        structure.split(profile, may_group=lambda name: _leaves_lines(profile, name))
    structure.name_the_sampled(profile)
    measures.account_for_failures(profile, is_lower_better="lower" in options.get("better", ()))


def _leaves_lines(profile: Profile, name: str) -> bool:
    """Whether most rows would still be in a group with two settings. One short benchmark must not pool the rest."""
    names = (*profile.chosen("for_each"), name, *profile.chosen("against"))
    rows = zip(profile.systems(), *(profile.cells[one] for one in names), strict=True)
    groups = defaultdict[tuple[str, ...], list[str]](list)
    for *group, setting in compress(rows, _selected(profile)):
        groups[tuple(group)].append(setting)
    stranded = sum(len(settings) for settings in groups.values() if len(set(settings)) < 2)
    return not profile.chosen("against") or 2 * stranded <= sum(map(len, groups.values()))


def _selected(profile: Profile) -> list[bool]:
    """The rows that `where` keeps. A sample of a large file may hold too few of them to judge by."""
    where = {} if profile.is_partial else profile.keys.get("where", {})
    tests = [
        (profile.cells[header], {accepted} if isinstance(accepted, str) else set(accepted))
        for column, accepted in where.items()
        if (header := profile.header(column))
    ]
    return [all(cells[row] in accepted for cells, accepted in tests) for row in range(profile.rows)]


def _choose_against(profile: Profile) -> None:
    settings = list(filter(profile.is_numeric, labels(profile)))
    if len(settings) != 1:
        choices = settings or list(filter(profile.is_numeric, profile.free()))
        remedy = Advice("Say which with ", Setting(against=None), f": {listing(choices)}.")
        raise refusal("it is not clear which column the measure depends on.", remedy, profile.table.source.shown)
    profile.found.assume("against", settings[0], f"it holds {listing(profile.values(settings[0]), 3)}")
