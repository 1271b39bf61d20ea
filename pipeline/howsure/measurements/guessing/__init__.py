"""A spec for files that came without one. Every choice is reported, and rows are never paired by guesswork."""

from collections.abc import Mapping, Sequence
from typing import Any

from howsure.measurements.census import no_rows
from howsure.measurements.guessing import measures, shapes, structure, systems
from howsure.measurements.guessing.profile import Guess, Profile
from howsure.measurements.table import Table

__all__ = ["Guess", "guess"]


def guess(tables: Sequence[Table], given: Mapping[str, Any], may_split: bool) -> Guess:
    """With several tables each is a system. `may_split` allows groups and clusters to be inferred."""
    found = Guess(dict(given))
    if tables[0].convention:
        is_comparison = len(tables) > 1 or "compare_by" in given or tables[0].convention.systems is not None
    else:
        for table in tables:
            if not len(table.head.lines):
                raise no_rows(table)
        is_comparison = _settle(Profile(tables, found), may_split)
    design = "paired" if given.get("pair_by") else "unpaired" if is_comparison else "single"
    found.keys = {"design": design} | found.keys
    return found


def _settle(profile: Profile, may_split: bool) -> bool:
    """Whether there are systems to compare."""
    keys = profile.keys
    if "measure" not in keys:
        if shapes.read_totals(profile):
            return True
        shapes.refuse_other_shapes(profile)
    is_wide = systems.settle(profile)
    if "measure" not in keys and not is_wide:
        measures.settle(profile)
    is_comparison = is_wide or len(profile.tables) > 1 or "compare_by" in keys
    if may_split:
        structure.split(profile)
    if unused := [name for name in profile.free() if len(profile.values(name)) > 1 and not profile.is_counter(name)]:
        profile.found.said.append(f"not used: {', '.join(unused[:8])}{', …' if len(unused) > 8 else ''}")
    if is_comparison and not keys.get("pair_by") and keys.get("design") != "paired":
        structure.suggest_pairs(profile, is_wide)
    return is_comparison
