"""The roles of a table's columns in a factorial experiment, and the hint that a table holds one."""

import math
from collections.abc import Mapping
from typing import Any

from howsure.errors import Advice, Setting
from howsure.infer import measures, structure
from howsure.infer.labels import is_counted_or_measured, labels
from howsure.infer.measure_options import Options
from howsure.infer.profile import Profile
from howsure.read.table import folded

_BLOCKS = ("block", "blocks")
#: With more levels than this, a column more likely holds measurements, or a suite's benchmarks.
_FEW_LEVELS = 6


def is_asked(given: Mapping[str, Any]) -> bool:
    return given.get("design") == "factorial" or ("factors" in given and "design" not in given)


def settle(profile: Profile, may_split: bool, options: Options) -> None:
    keys, found = profile.keys, profile.found
    blocks = [name for name in profile.free() if folded(name) in _BLOCKS]
    if may_split and blocks and "block_by" not in keys:
        found.assume("block_by", blocks[0], "by its name")
    if "factors" not in keys and (factors := _likely_factors(profile)):
        found.assume("factors", factors, "their values recur")
    if "measure" not in keys:
        measures.settle(profile, knows_blanks="missing" in options)
    if may_split:
        structure.assume_clusters(profile)
    structure.name_the_sampled(profile)
    measures.account_for_failures(profile, set(map(str.casefold, options.get("better", ()))) == {"lower"})


def _likely_factors(profile: Profile) -> list[str]:
    """Labels, and numbers with a few values that nobody measured. The last column is left to be the measure."""
    named, free = labels(profile), profile.free()
    most = min(_FEW_LEVELS, profile.rows // 2)
    few = [name for name in free if 2 <= len(profile.values(name)) <= most and profile.is_numeric(name)]
    unmeasured = [name for name in few if name not in profile.markers and not is_counted_or_measured(profile, name)]
    spared = [] if "measure" in profile.keys else free[-1:]
    return [name for name in free if name in named or (name in unmeasured and name not in spared)]


def offer(profile: Profile) -> None:
    """Where several settings, each of a few levels, were measured in every combination."""
    columns = profile.chosen("compare_by", "for_each")
    sizes = [len(profile.values(name)) for name in columns]
    if len(columns) < 2 or max(sizes) > _FEW_LEVELS or "hypothesis" in profile.keys:
        return
    if len(set(zip(*(profile.cells[name] for name in columns), strict=True))) == math.prod(sizes):
        asking = Setting(design="factorial", factors=columns)
        profile.found.said.append(Advice("each setting by itself (", asking, " asks which factor matters)"))
