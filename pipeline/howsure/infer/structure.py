"""Which rows belong together: groups, clusters and, only as a hint, pairs."""

import math
from collections import Counter
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import special

from howsure.bind import doubts, names
from howsure.bind.sampled import ORDER_IS_IGNORED, noun_of
from howsure.errors import Advice, Phrase, Setting, quoted, refusal
from howsure.infer.labels import labels
from howsure.infer.measure_options import Options
from howsure.infer.profile import Profile
from howsure.read import numbers
from howsure.read.cells import is_missing
from howsure.stats.series import Integers

_POOL = Phrase(for_flags="--pool", for_spec="removing it")


def split(profile: Profile, may_group: Callable[[str], bool] = lambda _: True) -> None:
    if "for_each" not in profile.keys:
        _group(profile, may_group)
    assume_clusters(profile)


def assume_clusters(profile: Profile) -> None:
    keys = profile.keys
    if "cluster_by" not in keys and "pair_by" not in keys and (unit := _cluster(profile)):
        profile.found.assume("cluster_by", [unit], Advice("its rows are not independent; ", _POOL, " counts each row"))


def _group(profile: Profile, may_group: Callable[[str], bool]) -> None:
    keys, found = profile.keys, profile.found
    measured = [
        _numbers(profile, name) for name in profile.chosen("measure") or profile.chosen("baseline", "candidate")[:1]
    ]
    amounts = [values for values in measured if values.nunique() > 2]
    keys["for_each"], pooled = [], list[str]()
    identified = [name for name in profile.free() if amounts and names.matches(names.WORKLOAD_ID, name)]
    for name in filter(may_group, [*labels(profile), *identified]):
        doubts.refuse_if_labelled_once(profile.table, profile.table.columns.index(name))
        if len(profile.rows_per_cell()) < len(profile.rows_per_cell(name)) <= profile.rows / 2:
            (keys["for_each"] if name in identified or _is_group(profile, name, amounts) else pooled).append(name)
    if groups := keys.pop("for_each"):
        found.assume("for_each", groups, Advice(_POOL, " puts them together"))
    if pooled:
        found.said.append(Advice("all rows together (", Setting(for_each=pooled[0]), " splits them)"))


def _numbers(profile: Profile, name: str) -> pd.Series:
    """Empty where the cells are outcomes, or have a fault that the analysis will report."""
    return pd.Series(numbers.parse_leniently(pa.array(profile.cells[name], pa.string())), dtype=float)


def _is_group(profile: Profile, name: str, amounts: list[pd.Series]) -> bool:
    """A benchmark is, since the experimenter chose it. A user's country is not, nor anything that a system causes."""
    if names.matches(names.WORKLOAD, name) or names.matches(names.FACTOR, name) or profile.is_numeric(name):
        return True
    counts = pd.crosstab(np.array(profile.systems()), np.array(profile.cells[name])).to_numpy()
    filled = counts[counts > 0].tolist()
    is_designed = 2 * Counter(filled).most_common(1)[0][1] > counts.size or (
        len(counts) > 1 and (counts == counts[0]).all()
    )
    sets_the_scale = any(_explained(values, profile.cells[name]) > 0.5 for values in amounts)
    if profile.sampled_ids:
        return is_designed and sets_the_scale
    if not is_designed and _mix_differs(counts):
        cause = f"the systems have different mixes of {quoted(name)}, which could be a setting or an outcome."
        pool = Phrase(for_flags="add --pool", for_spec="leave it out")
        remedy = Advice("If you chose it, add ", Setting(for_each=name), ". If the runs did, ", pool, ".")
        raise refusal(cause, remedy, profile.table.source.shown)
    return is_designed or sets_the_scale or len(counts) == 1


def _explained(values: pd.Series, labels: list[str]) -> float:
    """The share of the variance of the values' ranks that lies between labels."""
    ranks = values.rank()
    return float(1 - (ranks - ranks.groupby(np.array(labels)).transform("mean")).var() / ranks.var())


def _mix_differs(counts: Integers) -> bool:
    """Pearson's test, at 1%."""
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    df = math.prod(size - 1 for size in counts.shape)
    return df > 0 and bool(special.chdtrc(df, ((counts - expected) ** 2 / expected).sum()) < 0.01)


def _cluster(profile: Profile) -> str | None:
    free, cells = profile.free(), len(profile.rows_per_cell())
    # Rows without an id would be left out, so they must be few.
    ids = [name for name in profile.sampled_ids if name in free and profile.cells[name].count("") <= profile.rows / 20]
    for name in ids + [name for name in free if names.matches(names.PROCESS, name)]:
        # A sample holds few of each cluster's rows.
        most = profile.rows - 1 if name in ids or profile.is_partial else profile.rows / 2
        units = profile.rows_per_cell(name)
        if cells < len(units) <= most and any(key[-1] and rows > 1 for key, rows in units.items()):
            return name
    return None


def name_the_sampled(profile: Profile) -> None:
    """From an id that is no key, where each has one row. A key's own noun is found when the spec is bound."""
    keys, free = profile.keys, profile.free()
    if (
        "sampled" in keys
        or "cluster_by" in keys
        or any(noun_of(profile.table, key) for key in profile.chosen("pair_by"))
    ):
        return
    ids = [name for name in profile.sampled_ids if name in free and len(profile.values(name)) > 1]
    name = next(filter(names.sampled_noun, ids), None)
    if name and all(len(profile.rows_per_cell(one)) == profile.rows for one in ids):
        profile.found.assume("sampled", names.sampled_noun(name) or "", f"from {name}, {ORDER_IS_IGNORED}")


def count_folds(profile: Profile, options: Options) -> None:
    """Where each pair is one fold of a cross-validation, which may have been repeated."""
    keys, pair_by = profile.keys, profile.chosen("pair_by")
    repeats = [name for name in pair_by if names.matches(names.REPEAT, name)]
    others = [name for name in pair_by if name not in repeats]
    if "folds" in keys or len(others) != 1 or not names.matches(names.FOLD, others[0]):
        return
    folds = max(
        Counter(cell[:-1] for cell in profile.rows_per_cell(*repeats, others[0]) if cell[-1]).values(), default=0
    )
    if not _is_t_interval(keys, options):
        profile.found.said.append(
            "folds count as independent, though they are not; only a mean's t interval is corrected"
        )
    elif folds > 1:
        keys["folds"] = folds
        profile.found.said.append(
            f"folds: {folds} (from {others[0]}; they share training data, so the interval is wider)"
        )


def _is_t_interval(keys: Mapping[str, object], options: Options) -> bool:
    is_mean = set(map(str.casefold, options.get("statistic", ()))) <= {"mean"} and "success" not in options
    return is_mean and str(keys.get("method", "t")).casefold() == "t" and "sequential" not in keys


def suggest_pairs(profile: Profile, is_wide: bool) -> None:
    clusters = [name for name in profile.chosen("cluster_by") if name in profile.sampled_ids]
    keys = [name for name in clusters + profile.free() if _could_pair(profile, name, name in clusters, is_wide)]
    keys.sort(key=lambda name: not profile.is_counter(name))
    if "hypothesis" in profile.keys and "design" not in profile.keys:
        _refuse_if_unlike_benchmarks(profile, keys)
    key = next(iter(keys), "row_order" if is_wide else "COLUMN")
    pairing = Advice(Phrase(for_flags="", for_spec="design: paired and "), Setting(pair_by=key))
    if keys and key in clusters:
        pairing = Advice(pairing, " ", Setting(cluster_by=key))
    profile.found.said.append(Advice("design: unpaired (if rows belong together in pairs, say so with ", pairing, ")"))


def _refuse_if_unlike_benchmarks(profile: Profile, keys: list[str]) -> None:
    """Unpaired, the differences between the benchmarks would drown any regression."""
    for name in keys:
        if names.matches(names.WORKLOAD, name):
            cause = f"each system has one row for each {quoted(name)}, and a claim depends on whether those are pairs."
            remedy = Advice("Say which: ", Setting(pair_by=name), " if they are, or ", Setting(design="unpaired"), ".")
            raise refusal(cause, remedy, profile.table.source.shown)


def _could_pair(profile: Profile, name: str, may_recur: bool, is_wide: bool) -> bool:
    own = profile.cells[name]
    if (profile.is_numeric(name) and not profile.is_counter(name)) or any(map(is_missing, own)):
        return False
    overlap = 1 if names.matches(names.WORKLOAD, name) else 1.5
    is_shared = is_wide or overlap * len(set(own)) < len(set(zip(own, profile.systems(), strict=True)))
    is_key = is_shared and not names.matches(names.PRODUCED, name)
    return is_key and (may_recur or max(profile.rows_per_cell(name).values()) == 1)
