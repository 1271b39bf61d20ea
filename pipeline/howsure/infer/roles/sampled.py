"""What the independent units are called, and whether they are the folds of a cross-validation."""

from collections import Counter

from howsure.columns import names
from howsure.columns.sampled import ORDER_IS_IGNORED, noun_of
from howsure.infer.evidence import patterns
from howsure.infer.reading import TableReading


def name_the_units(reading: TableReading) -> None:
    """From an id that is no key, where each has one row. A key's own noun is found when the spec is bound."""
    profile = reading.profile
    is_named_by_key = any(noun_of(profile.table, key) for key in reading.chosen("pair_by"))
    if reading.keys.keys() & {"sampled", "cluster_by"} or is_named_by_key:
        return
    seen = reading.observations()
    ids = [one for one in reading.free() if one.name in profile.sampled_ids and not one.is_constant]
    name = next((one.name for one in ids if names.sampled_noun(one.name)), None)
    if name and all(patterns.count(seen.units(one)) == len(seen.rows) for one in ids):
        reading.assume("sampled", names.sampled_noun(name) or "", f"from {name}, {ORDER_IS_IGNORED}")


def count_folds(reading: TableReading) -> None:
    """Where each pair is one fold of a cross-validation, which may have been repeated."""
    pair_by = reading.chosen("pair_by")
    repeats = [name for name in pair_by if names.matches(names.REPEAT, name)]
    others = [name for name in pair_by if name not in repeats]
    if "folds" in reading.keys or len(others) != 1 or not names.matches(names.FOLD, others[0]):
        return
    distinct = set(zip(*(reading.profile[name].cells for name in (*repeats, others[0])), strict=True))
    folds = max(Counter(key[:-1] for key in distinct if key[-1]).values(), default=0)
    if not _is_t_interval(reading):
        reading.said.append("folds count as independent, though they are not; only a mean's t interval is corrected")
    elif folds > 1:
        reading.keys["folds"] = folds
        reading.said.append(f"folds: {folds} (from {others[0]}; they share training data, so the interval is wider)")


def _is_t_interval(reading: TableReading) -> bool:
    keys, options = reading.keys, reading.options
    is_mean = set(map(str.casefold, options.get("statistic", ()))) <= {"mean"} and "success" not in options
    return is_mean and str(keys.get("method", "t")).casefold() == "t" and "sequential" not in keys
