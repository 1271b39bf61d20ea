"""The order in which a table's columns are given their roles."""

from collections.abc import Mapping, Sequence
from typing import Any

from howsure.bind.census import no_rows
from howsure.errors import HowsureError, listing
from howsure.infer import measures, offers, shapes, structure, systems
from howsure.infer.designs import categories, factorial, history, regression
from howsure.infer.measure_options import Options
from howsure.infer.profile import Guess, Profile
from howsure.read.table import Table


def guess(tables: Sequence[Table], given: Mapping[str, Any], may_split: bool, options: Options) -> Guess:
    """With several tables each is a system."""
    if given.get("design") == "regression" or "against" in given:
        return _guess_regression(tables, given, may_split, options)
    found = Guess(dict(given))
    if tool := tables[0].convention:
        has_systems = tool.systems not in (None, *given.get("cluster_by", ())) and not tool.only_system
        is_comparison = len(tables) > 1 or "compare_by" in given or has_systems
        if is_comparison and tool.exam:
            found.keys.setdefault("design", "paired")
    else:
        profile = _profile_of(tables, found)
        found.offers = offers.for_table(profile) if offers.is_open(given) else []
        try:
            is_comparison = _settle(profile, may_split, options)
        except HowsureError as error:
            raise (offers.UnclearTable(error, found.offers) if found.offers else error) from None
    design = "unpaired" if is_comparison else "single"
    found.keys = {"design": "paired" if given.get("pair_by") else design} | found.keys
    return found


def guess_factorial(tables: Sequence[Table], given: Mapping[str, Any], may_split: bool, options: Options) -> Guess:
    found = Guess({"design": "factorial"} | dict(given))
    if not tables[0].convention:
        profile = _profile_of(tables, found)
        factorial.settle(profile, may_split, options)
        _mention_unused(profile)
    return found


def guess_history(
    tables: Sequence[Table], given: Mapping[str, Any], may_split: bool, options: Options, has_named_files: bool
) -> Guess:
    found = Guess(dict(given) | {"design": "history"})
    if not tables[0].convention:
        profile = _profile_of(tables, found)
        history.settle(profile, may_split, options, has_named_files)
        _mention_unused(profile)
    return found


def _guess_regression(tables: Sequence[Table], given: Mapping[str, Any], may_split: bool, options: Options) -> Guess:
    found, tool = Guess({"design": "regression"} | dict(given)), tables[0].convention
    if tool is None:
        profile = _profile_of(tables, found)
        regression.settle(profile, may_split, options)
        _mention_unused(profile)
    elif tool.systems and not tool.parts_of_name and len(tables) == 1 and "compare_by" not in given:
        found.assume("compare_by", tool.systems, f"as {tool.tool} names them")
    return found


def guess_categories(tables: Sequence[Table], given: Mapping[str, Any]) -> Guess:
    found = Guess({"design": "categories"} | dict(given))
    profile = _profile_of(tables, found)
    categories.settle(profile)
    _mention_unused(profile)
    return found


def _profile_of(tables: Sequence[Table], found: Guess) -> Profile:
    for table in tables:
        if not len(table.head.lines):
            raise no_rows(table)
    return Profile(tables, found)


def _settle(profile: Profile, may_split: bool, options: Options) -> bool:
    """Whether there are systems to compare."""
    keys = profile.keys
    has_companions = _take_companions(profile, options)
    if not has_companions and shapes.read_totals(profile, options):
        _mention_unused(profile)
        return len(profile.tables) > 1 or "compare_by" in keys
    if "measure" not in keys:
        shapes.refuse_other_shapes(profile)
    is_wide = systems.settle(profile)
    if "measure" not in keys and not is_wide:
        measures.settle(profile, knows_blanks="missing" in options)
    for name in profile.chosen("measure"):
        if success := profile.success(name):
            profile.found.successes[name] = success
    is_comparison = is_wide or len(profile.tables) > 1 or "compare_by" in keys
    if may_split:
        structure.split(profile)
    structure.name_the_sampled(profile)
    structure.count_folds(profile, options)
    measures.account_for_failures(
        profile, is_lower_better=set(map(str.casefold, options.get("better", ()))) == {"lower"}
    )
    _mention_unused(profile)
    if is_comparison and not keys.get("pair_by") and keys.get("design") != "paired":
        structure.suggest_pairs(profile, is_wide)
    return is_comparison


def _take_companions(profile: Profile, options: Options) -> bool:
    """A denominator or a covariate is neither a measure nor a label. Whether there is any."""
    companions = (*options.get("per", ()), *options.get("covariate", ()))
    profile.taken |= set(filter(None, map(profile.header, companions)))
    return bool(companions)


def _mention_unused(profile: Profile) -> None:
    left = [name for name in profile.free() if name not in profile.markers and not profile.is_counter(name)]
    if len(profile.cells) > 1 and (unused := [name for name in left if len(profile.values(name)) > 1]):
        profile.found.said.append(f"not used: {', '.join(unused[:8])}{', …' if len(unused) > 8 else ''}")
    if profile.unshared:
        profile.found.said.append(f"not in every file, so not used: {listing(profile.unshared, 8)}")
