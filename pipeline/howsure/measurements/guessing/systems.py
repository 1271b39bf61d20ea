"""Where the systems are, and which is the baseline."""

from howsure.errors import listing, refusal
from howsure.measurements import columns, names
from howsure.measurements.cells import mostly_values
from howsure.measurements.census import MOST_SYSTEMS
from howsure.measurements.guessing.measures import may_be_wide, numeric_columns
from howsure.measurements.guessing.profile import Profile
from howsure.measurements.table import folded
from howsure.spec import units


def settle(profile: Profile) -> bool:
    """Whether each system is a column."""
    keys, is_guessed = profile.keys, False
    if len(profile.tables) == 1 and "compare_by" not in keys and keys.get("design") != "single":
        if "baseline" in keys and profile.header(keys["baseline"]):
            keys.setdefault("candidate", _candidates(numeric_columns(profile), profile.header(keys["baseline"]) or ""))
            return True
        named, measures = _named_as_systems(profile), numeric_columns(profile)
        if not named and "measure" not in keys and _are_systems(profile, measures):
            baseline = choose_baseline(profile, measures)
            keys.setdefault("candidate", _candidates(measures, baseline))
            profile.found.said.insert(0, f"a column for each system ({listing([baseline, *keys['candidate']], 4)})")
            return True
        if label := _only(profile, named or _could_name_systems(profile)):
            keys["compare_by"], is_guessed = label, True
    for label in profile.chosen("compare_by"):
        held = _all_values(profile, label)
        if is_guessed:
            profile.found.assume("compare_by", label, f"it holds {listing(held, 3)}")
        if held:
            choose_baseline(profile, held, is_order_arbitrary=True)
    return False


def _labels(profile: Profile) -> list[str]:
    """A few clients or prompts may be systems; many are a sample."""
    return [name for name in profile.labels() if name not in profile.sampled_ids or len(profile.values(name)) <= 5]


def _named_as_systems(profile: Profile) -> list[str]:
    labels = _labels(profile)
    return (
        [name for name in labels if profile.keys.get("baseline") in profile.values(name)]
        or [name for name in labels if any(names.matches(names.BASELINE, value) for value in profile.values(name))]
        or [name for name in labels if names.matches(names.SYSTEM, name)]
    )


def _could_name_systems(profile: Profile) -> list[str]:
    """A label with only a row or two for each value names inputs, not systems."""
    texts = [name for name in _labels(profile) if not mostly_values(profile.values(name))]
    texts = [name for name in texts if len(profile.values(name)) <= max(profile.rows / 3, 2)]
    return [
        name for name in texts if name not in profile.sampled_ids and not names.matches(names.WORKLOAD, name)
    ] or texts


def _only(profile: Profile, labels: list[str]) -> str | None:
    if len(labels) > 1:
        remedy = f"Say which with --compare-by: {listing(labels)}."
        raise refusal("several columns could name the systems.", remedy, profile.table.source.shown)
    return labels[0] if labels else None


def _are_systems(profile: Profile, measures: list[str]) -> bool:
    own_units = [columns.unit_of(profile.table, name) for name in measures]
    are_metrics = len({unit is None or units.is_time(unit) for unit in own_units}) > 1 or any(
        names.METRIC.fullmatch(folded(units.split_header(name)[0]).split("_")[-1]) for name in measures
    )
    return len(measures) > 1 and (may_be_wide(profile, measures) or not (profile.labels() or are_metrics))


def _candidates(measures: list[str], baseline: str) -> list[str]:
    """Not a column that was computed from the others, nor one that stands beside "before" and "after"."""
    others = [name for name in measures if name != baseline]
    others = [name for name in others if not names.matches(names.DERIVED, name)] or others
    return [name for name in others if names.matches(names.LATER, name)] or others


def _all_values(profile: Profile, label: str) -> list[str]:
    """The rest of a long file is read only if its first rows leave the baseline in doubt."""
    held = dict.fromkeys(profile.values(label))
    for rows in profile.beyond_head([label]) if profile.is_partial and "baseline" not in profile.keys else ():
        if len(held) > MOST_SYSTEMS or (len(held) > 1 and any(names.matches(names.BASELINE, name) for name in held)):
            break
        held |= dict.fromkeys(filter(None, (cell.strip() for cell in rows.iloc[:, 0].unique())))
    return list(held)


def choose_baseline(profile: Profile, systems: list[str], is_order_arbitrary: bool = False) -> str:
    keys = profile.keys
    if "baseline" not in keys:
        systems = [name for name in systems if name not in keys.get("candidate", ())] or systems
        named = [name for name in systems if names.matches(names.BASELINE, name)]
        named = named or [name for name in systems if names.matches(names.LESSER, name)]
        if not named and is_order_arbitrary and "hypothesis" in keys and len(systems) > 1:
            cause = "a claim depends on which system is the baseline, and the names do not tell."
            raise refusal(cause, f"Say which with --baseline: {listing(systems)}.", profile.table.source.shown)
        profile.found.assume("baseline", (named or systems)[0], "by its name" if named else "the first")
    return str(keys["baseline"])
