"""The roles of a table's columns in a factorial experiment."""

from collections.abc import Mapping
from typing import Any

from howsure.bind import names
from howsure.infer import measures, structure
from howsure.infer.labels import is_counted_or_measured, labels
from howsure.infer.measure_options import Options
from howsure.infer.profile import Profile

#: With more levels than this, a column more likely holds measurements, or a suite's benchmarks.
FEW_LEVELS = 6


def is_asked(given: Mapping[str, Any]) -> bool:
    return given.get("design") == "factorial" or ("factors" in given and "design" not in given)


def settle(profile: Profile, may_split: bool, options: Options) -> None:
    keys, found = profile.keys, profile.found
    blocks = [name for name in profile.free() if names.matches(names.BLOCK, name)]
    if may_split and blocks and "block_by" not in keys:
        found.assume("block_by", blocks[0], "by its name")
    if "factors" not in keys and (factors := likely_factors(profile)):
        found.assume("factors", factors, "their values recur")
    if "measure" not in keys:
        measures.settle(profile, knows_blanks="missing" in options)
    if may_split:
        structure.assume_clusters(profile)
    structure.name_the_sampled(profile)
    measures.account_for_failures(profile, set(map(str.casefold, options.get("better", ()))) == {"lower"})


def likely_factors(profile: Profile) -> list[str]:
    """Labels, and numbers with a few values that nobody measured. The last column is left to be the measure."""
    named, free = labels(profile), profile.free()
    most = min(FEW_LEVELS, profile.rows // 2)
    few = [name for name in free if 2 <= len(profile.values(name)) <= most and profile.is_numeric(name)]
    unmeasured = [name for name in few if name not in profile.markers and not is_counted_or_measured(profile, name)]
    spared = [] if "measure" in profile.keys else free[-1:]
    return [name for name in free if name in named or (name in unmeasured and name not in spared)]
