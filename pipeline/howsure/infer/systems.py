"""Where the systems are, and which is the baseline."""

from howsure.bind import names
from howsure.bind.census import MOST_SYSTEMS
from howsure.errors import Advice, Setting, listing, refusal
from howsure.infer.labels import labels
from howsure.infer.measures import may_be_wide, numeric_columns
from howsure.infer.profile import Profile
from howsure.read import columns
from howsure.read.cells import mostly_values
from howsure.read.table import folded
from howsure.spec import baselines, units


def settle(profile: Profile) -> bool:
    """Whether each system is a column."""
    keys = profile.keys
    if len(profile.tables) == 1 and "compare_by" not in keys and keys.get("design") != "single":
        measures = numeric_columns(profile)
        if "baseline" in keys and (baseline := profile.header(keys["baseline"])):
            if candidates := _candidates(measures, baseline):
                keys.setdefault("candidate", candidates)
            return True
        named = _named_as_systems(profile)
        if not named and "measure" not in keys and _are_systems(profile, measures):
            _refuse_several_measures(profile, measures)
            baseline = choose_baseline(profile, measures)
            keys.setdefault("candidate", _candidates(measures, baseline))
            systems = filter(None, [baseline, *keys["candidate"]])
            profile.found.said.insert(0, f"a column for each system ({listing(systems, 4)})")
            return True
        if label := _only(profile, named or _could_name_systems(profile)):
            profile.found.assume("compare_by", label, f"it holds {listing(profile.values(label), 3)}")
    for label in profile.chosen("compare_by"):
        if profile.values(label):
            choose_baseline(profile, profile.values(label))
    return False


def naming_column(profile: Profile) -> str | None:
    """The one column of labels that names systems, if there is one."""
    return _only(profile, _named_as_systems(profile) or _could_name_systems(profile))


def _labels(profile: Profile) -> list[str]:
    """A few clients or prompts may be systems; many are a sample."""
    return [name for name in labels(profile) if name not in profile.sampled_ids or len(profile.values(name)) <= 5]


def _named_as_systems(profile: Profile) -> list[str]:
    """A page called main or a setting called default says less than a column called variant."""
    ranks = {name: max(map(names.baseline_rank, profile.values(name)[:MOST_SYSTEMS])) for name in _labels(profile)}
    by_header = [name for name in ranks if names.matches(names.SYSTEM, name)]
    surest_first = (
        [name for name in ranks if profile.keys.get("baseline") in profile.values(name)],
        [name for name, rank in ranks.items() if rank > names.SURE_BASELINE],
        [name for name in by_header if ranks[name] == names.SURE_BASELINE],
        by_header,
        [name for name, rank in ranks.items() if rank >= names.LIKELY_BASELINE],
    )
    return next(filter(None, surest_first), [])


def _could_name_systems(profile: Profile) -> list[str]:
    """A label with only a row or two for each value names inputs, not systems."""
    texts = [name for name in _labels(profile) if not mostly_values(profile.values(name))]
    texts = [name for name in texts if len(profile.values(name)) <= max(profile.rows / 3, 2)]
    return [
        name for name in texts if name not in profile.sampled_ids and not names.matches(names.WORKLOAD, name)
    ] or texts


def _only(profile: Profile, labels: list[str]) -> str | None:
    if len(labels) > 1:
        remedy = Advice("Say which with ", Setting(compare_by=None), f": {listing(labels)}.")
        raise refusal("several columns could name the systems.", remedy, profile.table.source.shown)
    return labels[0] if labels else None


def _are_systems(profile: Profile, measures: list[str]) -> bool:
    own_units = [columns.unit_of(profile.table, name) for name in measures]
    are_metrics = len({unit is None or units.is_time(unit) for unit in own_units}) > 1 or any(
        names.METRIC.fullmatch(folded(units.split_header(name)[0]).split("_")[-1]) for name in measures
    )
    return len(measures) > 1 and (may_be_wide(profile, measures) or not (labels(profile) or are_metrics))


def _refuse_several_measures(profile: Profile, measures: list[str]) -> None:
    baselines = [name for name in measures if names.baseline_rank(name) >= names.SURE_BASELINE]
    if len(baselines) > 1:
        keys = Advice(Setting(baseline=None), " and ", Setting(candidate=None))
        remedy = Advice("Compare one measure at a time, naming its columns with ", keys, ".")
        raise refusal(
            f"several columns look like a baseline: {listing(baselines)}.", remedy, profile.table.source.shown
        )


def _candidates(measures: list[str], baseline: str | None) -> list[str]:
    others = [name for name in measures if name != baseline]
    return [name for name in others if not names.matches(names.BESIDE, name)] or others


def _is_in_doubt(baseline: str, others: list[str]) -> bool:
    """v1 is the baseline of v2, but not of v0.9."""
    is_later_version = baseline.casefold() == "v1" and any(name.casefold().startswith("v0") for name in others)
    return is_later_version or baselines.likelier_than_first([baseline, *others]) is not None


def choose_baseline(profile: Profile, systems: list[str]) -> str | None:
    keys = profile.keys
    if keys.get("rank"):
        return None
    if "baseline" not in keys:
        ranks = {name: names.baseline_rank(name) for name in systems if name not in keys.get("candidate", ())}
        highest = max(ranks.values(), default=0)
        best = [name for name, rank in ranks.items() if rank == highest] or systems
        others = [name for name in ranks if name != best[0]]
        if "hypothesis" in keys and (len(best) > 1 or _is_in_doubt(best[0], others)):
            cause = "a claim depends on which system is the baseline, and the names do not tell."
            remedy = Advice("Say which with ", Setting(baseline=None), f": {listing(systems)}.")
            raise refusal(cause, remedy, profile.table.source.shown)
        profile.found.assume("baseline", best[0], "by its name" if highest else "the first")
    return str(keys["baseline"])
