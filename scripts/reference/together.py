"""What goes together. Nothing here knows a rule: each cell is whether a small spec loads."""

from collections.abc import Iterator, Sequence
from typing import Any

from howsure import statistics
from howsure.errors import HowsureError
from howsure.questions import load
from reference.markdown import names, table

Keys = dict[str, Any]

#: For each column of the table, the keys of a measure with that statistic.
STATISTICS: dict[str, Keys] = {
    one.name: {"statistic": one.name, "better": one.better or "lower"} | dict.fromkeys(one.reads, "other")
    for one in statistics.STATISTICS
}
#: What each option adds to an unpaired comparison.
OPTIONS: dict[str, Keys] = {
    "single": {"design": "single"},
    "paired": {"design": "paired"},
    "cluster_by": {"cluster_by": "user"},
    "rank": {"rank": True},
    "segment_by": {"segment_by": "device"},
    "sequential": {"sequential": True},
    "between_runs": {"between_runs": "2%"},
    "folds": {"design": "paired", "folds": 5},
    "warmup": {"warmup": 2},
    "summary": {"summary": {}},
    "assume": {"assume": {}},
    "run": {"run": {}},
    **{f"method: {method}": {"method": method} for method in ("t", "textbook", "wilson", "bootstrap")},
    "combine": {"cluster_by": "user", "measure": {"combine": "sum"}},
    "per": {"measure": {"per": "orders"}},
    "covariate": {"measure": {"covariate": "before"}},
    "cap": {"measure": {"cap": 500}},
    "cap: p99": {"measure": {"cap": "p99"}},
    "out_of": {"measure": {"out_of": "visitors"}},
    "sigma": {"measure": {"sigma": 2}},
}
#: The least spec of each design that does not compare samples.
DESIGNS: dict[str, Keys] = {
    "factorial": {"design": "factorial", "factors": ["cache", "cores"]},
    "regression": {"design": "regression", "against": "size"},
    "categories": {"design": "categories", "expected": "equal"},
    "history": {"design": "history", "compare_by": "commit"},
}
INTRODUCTION = """\
These tables come from loading a small spec for each combination. A ✓ means that the statistic takes the option. The
last column lists the options that it is refused with, whatever the statistic. `combine` stands for `cluster_by` with
`combine`. Some data brings further refusals, and each says why."""


def blocks() -> Iterator[str]:
    yield "## Statistics"
    yield table(["`statistic`", "Is"], ([f"`{one.name}`", one.meaning] for one in statistics.STATISTICS))
    yield "## What goes together"
    yield INTRODUCTION
    yield table(["Option", *(f"`{name}`" for name in STATISTICS), "Not with"], map(_option_row, OPTIONS))
    yield "Of those statistics and options, the other designs take only these:"
    yield table(["Design", "Statistics", "Options"], map(_design_row, DESIGNS))


def _option_row(option: str) -> list[str]:
    takers = _statistics_with([option])
    ticks = ["✓" if statistic in takers else "" for statistic in STATISTICS]
    clashes = [other for other in OPTIONS if _could_meet(option, other) and not _statistics_with([option, other])]
    return [f"`{option}`", *ticks, names(clashes)]


def _could_meet(option: str, other: str) -> bool:
    """Two values of one key, or options that no statistic shares, are no clash worth a mention."""
    first, second = _flat(OPTIONS[option]), _flat(OPTIONS[other])
    if option == other or any(first[key] != second[key] for key in first.keys() & second.keys()):
        return False
    return bool(set(_statistics_with([option])) & set(_statistics_with([other])))


def _flat(keys: Keys) -> Keys:
    return {key: value for key, value in keys.items() if key != "measure"} | dict(keys.get("measure", {}))


def _statistics_with(options: Sequence[str]) -> list[str]:
    chosen = [OPTIONS[option] for option in options]
    return [
        statistic
        for statistic, measure in STATISTICS.items()
        if _loads({"design": "unpaired", "measure": measure}, *chosen)
    ]


def _design_row(design: str) -> list[str]:
    least = DESIGNS[design]
    assert _loads(least), f"the least spec of {design} is refused"
    taken = [name for name, measure in STATISTICS.items() if _loads(least, {"measure": measure})]
    options = [name for name, keys in OPTIONS.items() if "design" not in keys and _loads(least, keys)]
    return [f"`{design}`", names(taken), names(options)]


def _loads(*parts: Keys) -> bool:
    keys: Keys = {"data": "data.csv"}
    measure: Keys = {"column": "value"}
    for part in parts:
        keys |= part
        measure |= part.get("measure", {})
    try:
        load(_filled_in(keys | {"measure": measure}))
    except HowsureError:
        return False
    return True


def _filled_in(keys: Keys) -> Keys:
    """Adds what the chosen options need, so that a spec is refused only for the combination."""
    design = keys["design"]
    is_comparison = design in ("paired", "unpaired")
    systems = ["old", "new"] if is_comparison else ["old"]
    for key in keys.keys() & {"summary", "assume"}:
        keys[key] = _figures(key, design, keys["measure"].get("statistic") == "proportion")
    if "assume" in keys:
        keys["accuracy"] = 0.1
    if "run" in keys:
        keys["run"] = {"commands": dict.fromkeys(systems, "true")} | _parameters(keys)
    elif "summary" in keys:
        del keys["data"]
    elif is_comparison:
        keys |= {"compare_by": "system", "baseline": None if keys.get("rank") else "old"}
        keys["pair_by"] = "input" if design == "paired" else None
    return keys


def _parameters(keys: Keys) -> Keys:
    varied = [*keys.get("factors", ()), *filter(None, [keys.get("against")])]
    return {"parameters": {name: [1, 2, 4] for name in varied}}


def _figures(key: str, design: str, is_proportion: bool) -> Keys:
    figures: Keys
    if key == "assume":
        figures = {"proportion": 0.4} if is_proportion else {"mean": 10, "sd": 2}
    elif is_proportion and design == "paired":
        return {"both": 40, "neither": 30, "baseline_only": 10, "candidate_only": 20}
    else:
        figures = {"n": 100, "successes": 40} if is_proportion else {"n": 100, "mean": 10, "sd": 2}
    is_for_each_system = design == "unpaired" or (design == "paired" and is_proportion)
    return {"old": figures, "new": figures} if is_for_each_system else figures
