"""How often `compare` recovers the design of a simulated table whose names say nothing in English.

python benchmarks/guessing.py [--tables 2000] [--seed 1]
"""

import argparse
import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from howsure.api.data import as_frames
from howsure.errors import HowsureError
from howsure.files.locations import NamedFile
from howsure.infer import UnclearTable, draft
from howsure.read.formats.arrow_tables import arrow_table
from howsure.read.sources import frame_source
from howsure.spec.keys import ROW_ORDER, Read

Random = np.random.Generator
HEADERS = (
    ["qa", "wo", "zu", "ke", "li", "mo", "xi", "fe"],
    ["Spalte", "Größe", "Wert", "Art", "Menge", "Stufe", "Kennung", "Folge"],
    ["甲", "乙", "丙", "丁", "戊", "己", "庚", "辛"],
    ["первый", "второй", "третий", "четвёртый", "пятый", "шестой", "седьмой", "восьмой"],
)
OUTCOMES = ("right", "turned", "asked", "wrong")
WORDS = ["".join(parts) for parts in itertools.product(("ka", "mi", "to", "ru", "se", "no", "ya"), repeat=3)]


@dataclass
class Design:
    """A table, and the roles of its columns. In a wide table the systems are `measures`."""

    frame: pd.DataFrame
    measures: list[str]
    system: str | None = None
    groups: list[str] = field(default_factory=list)
    cluster: str | None = None
    pair: str | None = None
    is_wide: bool = False


def words(random: Random, count: int) -> list[str]:
    return list(random.choice(WORDS, count, replace=False))


def system_names(random: Random) -> Sequence[object]:
    choices = [["alt", "neu"], ["A", "B"], [0, 1], [1, 2], ["旧", "新"], words(random, 2), words(random, 4)]
    return choices[random.integers(len(choices))]


def ids(random: Random, count: int) -> Sequence[object]:
    numbers = np.arange(1, count + 1)
    arbitrary = random.choice(900_000, count, replace=False) + 100_000
    choices = [
        numbers,
        numbers + 1000,
        arbitrary,
        [f"u{one}" for one in numbers],
        [f"{one * 7919:x}" for one in arbitrary],
    ]
    return list(choices[random.integers(len(choices))])


def crossed(**levels: Sequence[object]) -> pd.DataFrame:
    return pd.DataFrame(itertools.product(*levels.values()), columns=list(levels))


def effect(random: Random, labels: pd.Series, sd: float) -> pd.Series:
    return labels.map({label: random.normal(0, sd) for label in labels.unique()})


def measured(random: Random, frame: pd.DataFrame, **effects: float) -> pd.Series:
    """Lognormal. Each effect is a standard deviation on the log scale, and the noise's is 0.05."""
    logs = random.normal(0, 0.05, len(frame)) + sum(effect(random, frame[name], sd) for name, sd in effects.items())
    if random.random() < 0.2:
        return (np.exp(pd.Series(logs)) * 10 ** random.uniform(3, 7)).round().astype(np.int64)
    return (np.exp(pd.Series(logs)) * 10 ** random.uniform(1, 3)).round(3)


def one_sample(random: Random) -> Design:
    frame = pd.DataFrame({"run": ids(random, int(random.integers(12, 80)))}).sort_values("run", ignore_index=True)
    return Design(frame.assign(x=measured(random, frame)), ["x"])


def two_samples(random: Random) -> Design:
    frame = crossed(system=system_names(random), run=range(1, int(random.integers(9, 40))))
    frame["x"], frame["y"] = (measured(random, frame, system=0.1) for _ in range(2))
    kept = ["x", "y"][: random.integers(1, 3)]
    return Design(frame[["system", *kept, *(["run"] if random.random() < 0.5 else [])]], kept, "system")


def suite(random: Random) -> Design:
    count = int(random.integers(3, 13))
    cases = words(random, count) if random.random() < 0.7 else [16 * 2**power for power in range(count)]
    frame = crossed(system=system_names(random), case=cases, run=range(1, int(random.integers(5, 12))))
    frame["x"] = measured(random, frame, system=0.1, case=random.choice([0.3, 1.5]))
    return Design(frame if random.random() < 0.5 else frame.drop(columns="run"), ["x"], "system", ["case"])


def nested_clusters(random: Random) -> Design:
    systems = system_names(random)
    units = ids(random, len(systems) * int(random.integers(6, 20)))
    sizes = random.integers(3, 12, len(units) if random.random() < 0.5 else 1)
    frame = pd.DataFrame({"unit": units, "system": random.permutation(np.resize(systems, len(units)))})
    frame = frame.loc[frame.index.repeat(np.resize(sizes, len(units)))].reset_index(drop=True)
    return Design(frame.assign(x=measured(random, frame, system=0.1, unit=0.08)), ["x"], "system", cluster="unit")


def pairs(random: Random) -> Design:
    frame = crossed(system=system_names(random), unit=ids(random, int(random.integers(12, 60))))
    return Design(frame.assign(x=measured(random, frame, system=0.05, unit=0.2)), ["x"], "system", pair="unit")


def repeated_pairs(random: Random) -> Design:
    frame = crossed(system=system_names(random), unit=ids(random, int(random.integers(12, 40))), run=range(4))
    frame = frame.assign(x=measured(random, frame, system=0.05, unit=0.12)).drop(columns="run")
    return Design(frame, ["x"], "system", cluster="unit", pair="unit")


def visitors(random: Random) -> Design:
    rows = int(random.integers(300, 2000))
    frame = pd.DataFrame({"unit": ids(random, rows), "system": random.choice(system_names(random)[:2], rows)})
    frame["trait"] = random.choice(words(random, 9), rows, p=random.dirichlet([3] * 9))
    frame["x"] = measured(random, frame, system=0.02, trait=0.02)
    frame["y"] = (random.random(rows) < 0.15).astype(int)
    return Design(frame, ["x", "y"], "system")


def logged(random: Random) -> Design:
    frame = crossed(run=range(int(random.integers(10, 50))), system=system_names(random)).drop(columns="run")
    seconds = 1_700_000_000 + random.integers(1, 90, len(frame)).cumsum()
    frame["time"] = seconds if random.random() < 0.5 else pd.to_datetime(seconds, unit="s").astype(str)
    frame["x"], frame["y"] = measured(random, frame, system=0.1), random.poisson(4, len(frame))
    return Design(frame, ["x", "y"], "system")


def wide(random: Random) -> Design:
    is_paired, rows = random.random() < 0.5, int(random.integers(12, 50))
    long = crossed(system=["x", "y"], unit=range(rows))
    values = measured(random, long, system=0.08, unit=0.2 if is_paired else 0).to_numpy()
    frame = pd.DataFrame({"x": values[:rows], "y": values[rows:]})
    return Design(frame, ["x", "y"], pair=ROW_ORDER if is_paired else None, is_wide=True)


def unlike_columns(random: Random) -> Design:
    rows = int(random.integers(12, 200))
    sensors = {
        "x": random.normal(21, 3, rows).round(1),
        "y": random.normal(1013, 6, rows).round(1),
        "z": random.poisson(340, rows),
    }
    kept = sorted(random.choice(list(sensors), random.integers(2, 4), replace=False))
    return Design(pd.DataFrame(sensors)[kept], kept)


def unlike_metrics(random: Random) -> Design:
    metrics = words(random, 3)
    frame = crossed(metric=metrics, run=range(int(random.integers(6, 30)))).drop(columns="run")
    frame["x"] = frame.metric.map(dict(zip(metrics, (0.8, 35, 900), strict=True))) * random.normal(1, 0.05, len(frame))
    return Design(frame.round(3), ["x"], groups=["metric"])


LAYOUTS: tuple[Callable[[Random], Design], ...] = (
    *(one_sample, two_samples, suite, nested_clusters, pairs, repeated_pairs, visitors, logged, wide),
    *(unlike_columns, unlike_metrics),
)


def roles_of(design: Design) -> dict[str, set[str]]:
    roles = {"wide" if design.is_wide else "measure": set(design.measures), "for_each": set(design.groups)}
    roles |= {"compare_by": {design.system}, "cluster_by": {design.cluster}, "pair_by": {design.pair}}
    return {key: names - {None} for key, names in roles.items() if names - {None}}


def roles_in(keys: dict, true_names: dict[str, str]) -> dict[str, set[str]]:
    listed = {key: [value] if isinstance(value, str) else value for key, value in keys.items()}
    if "candidate" in listed:
        listed["wide"] = [*listed["baseline"], *listed["candidate"]]
    if "against" in listed:
        # A curve keeps its settings apart, as groups do.
        listed["for_each"] = [*listed.get("for_each", ()), *listed["against"]]
    wanted = ("measure", "wide", "for_each", "compare_by", "cluster_by", "pair_by")
    return {key: {true_names.get(name, name) for name in listed[key]} for key in wanted if key in listed}


def disguised(random: Random, design: Design) -> tuple[pd.DataFrame, dict[str, str]]:
    """With other headers, in any order. Some tables have their rows shuffled, or a few missing."""
    frame = design.frame[random.permutation(design.frame.columns)]
    if random.random() < 0.3:
        frame = frame.drop(random.choice(frame.index, len(frame) // 40, replace=False))
    if random.random() < 0.4 and not {"time", "run"} & set(frame):
        frame = frame.iloc[random.permutation(len(frame))]
    headers = random.permutation(HEADERS[random.integers(len(HEADERS))])[: frame.shape[1]].tolist()
    return frame.set_axis(headers, axis=1).reset_index(drop=True), dict(zip(headers, frame.columns, strict=True))


def outcome(layout: Callable[[Random], Design], seed: Sequence[int]) -> tuple[str, object]:
    """One of `OUTCOMES`, and what was drafted. A question counts only if the truth is among its choices."""
    random = np.random.default_rng(seed)
    design = layout(random)
    frame, true_names = disguised(random, design)
    try:
        keys = draft(
            [NamedFile("", "DataFrame")], Read(), {}, {}, True, [arrow_table(frame_source(""), as_frames(frame))]
        ).keys
    except UnclearTable as unclear:
        ways = [roles_in(dict(way.keys), true_names) for way in unclear.ways if way.question == "reading"]
        truth = roles_of(design)
        is_offered = any(way in (truth, {key: truth[key] for key in truth.keys() - {"measure"}}) for way in ways)
        return "asked" if is_offered else "wrong", ways
    except HowsureError as error:
        return "wrong", str(error)
    found = roles_in(keys, true_names)
    if found == roles_of(design):
        return "right", found
    return "turned" if kept_apart(found) == kept_apart(roles_of(design)) else "wrong", found


def kept_apart(roles: dict[str, set[str]]) -> dict[str, set[str]]:
    """With systems and groups as one role. To swap them gives the same values, laid out the other way."""
    labels = roles.get("compare_by", set()) | roles.get("for_each", set())
    return roles | {"compare_by": labels, "for_each": labels}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=2200)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    print("| Layout | Right | Turned | Asked | Wrong |\n|:--|--:|--:|--:|--:|")
    total = Counter[str]()
    for layout in LAYOUTS:
        counts = Counter(outcome(layout, (arguments.seed, at))[0] for at in range(arguments.tables // len(LAYOUTS)))
        total += counts
        print(f"| {layout.__name__.replace('_', ' ')} | {' | '.join(str(counts[one]) for one in OUTCOMES)} |")
    print(f"| all | {' | '.join(str(total[one]) for one in OUTCOMES)} |")


if __name__ == "__main__":
    main()
