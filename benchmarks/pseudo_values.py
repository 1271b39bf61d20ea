"""How often the intervals built on pseudo-values hold, on simulated data. They claim 95%.

    python benchmarks/pseudo_values.py [--replications 2000] [--only TEXT...] [--units 60 300]

Each replication is a group of one table, which howsure reads and joins as it would any other. The true values come from
two million units of the same kind, by formulas that are written here and not taken from howsure.
A replication whose statistic is undefined, or that gets no interval, claims nothing. It is counted apart.
"""

import argparse
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from howsure.api.data import as_frames
from howsure.intervals.method import Estimator
from howsure.numerics.samples import Samples
from howsure.questions import load, question_of, sampled
from howsure.units import collect

TAIL = 0.025
#: From each row's luck in its unit and its own, both standard normal, and 0 or 1 for the system: its columns.
Rows = Callable[[np.random.Generator, np.ndarray, np.ndarray, int], dict[str, np.ndarray]]


def _mixed(shared: np.ndarray, own: np.ndarray) -> np.ndarray:
    """Standard normal. The halves of a pair have a correlation of 0.64."""
    return 0.8 * shared + 0.6 * own


def normal(random, shared, own, system):
    return {"y": 100 + 5 * system + (10 - 2 * system) * _mixed(shared, own), "before": shared}


def lognormal(sigma: float) -> Rows:
    def rows(random, shared, own, system):
        return {"y": np.exp(sigma * _mixed(shared, own) + 0.1 * system), "before": np.exp(sigma * shared)}

    return rows


def tokens(random, shared, own, system):
    """Prompts whose lengths have a long tail, and rates that do not depend on the length."""
    length = np.exp(5 + 0.8 * shared)
    return {"y": length, "z": length / (50 + 5 * system) * np.exp(0.3 * own), "before": length}


def orders(random, shared, own, system):
    count = random.poisson(2, len(own)) + 1.0
    usual = count * np.exp(0.6 * shared)
    return {"y": usual * np.exp(0.4 * own + 0.05 * system), "z": count, "before": usual}


def passes(rate: float) -> Rows:
    def rows(random, shared, own, system):
        trials = random.integers(2, 21, len(own))
        chance = stats.norm.cdf(stats.norm.ppf(rate) + 0.6 * shared + 0.2 * system)
        return {"y": random.binomial(trials, chance), "z": trials, "before": shared}

    return rows


def classifier(positive: float, gap: float) -> Rows:
    """The positive rows' scores lie `gap` standard deviations above the others'."""

    def rows(random, shared, own, system):
        # Both systems must see the same labels, so they come from the digits of the shared luck.
        label = (np.abs(shared) * 1e6) % 1 < positive
        score = (gap + 0.3 * system) * label + _mixed(shared, own)
        return {"y": (score > gap / 2 + 0.3).astype(int), "score": score, "label": label.astype(int), "before": shared}

    return rows


def _auc(rows: pd.DataFrame) -> float:
    positive, negative = rows.score[rows.label == 1], rows.score[rows.label == 0]
    return stats.mannwhitneyu(positive, negative).statistic / len(positive) / len(negative)


class Scenario(NamedTuple):
    name: str
    measure: dict[str, object]
    rows: Rows
    truth: Callable[[pd.DataFrame], float]


def scenarios() -> Iterator[Scenario]:
    shapes = {"normal": normal, "lognormal 0.5": lognormal(0.5), "lognormal 1": lognormal(1)}
    of_values = {
        "iqm": lambda rows: stats.trim_mean(rows.y, 0.25),
        "geomean": lambda rows: stats.gmean(rows.y),
        "sd": lambda rows: rows.y.std(),
    }
    for statistic, truth in of_values.items():
        for shape, rows in shapes.items():
            yield Scenario(f"{statistic}, {shape}", {"statistic": statistic}, rows, truth)

    classes = {"40% positive": classifier(0.4, 1.2), "10% positive": classifier(0.1, 2)}
    of_labels = {
        "precision": lambda rows: rows.label[rows.y == 1].mean(),
        "recall": lambda rows: rows.y[rows.label == 1].mean(),
        "f1": lambda rows: 2 * (rows.y & rows.label).sum() / (rows.y.sum() + rows.label.sum()),
    }
    for shape, rows in classes.items():
        for statistic, truth in of_labels.items():
            yield Scenario(f"{statistic}, {shape}", {"statistic": statistic, "truth": "label"}, rows, truth)
        yield Scenario(f"auc, {shape}", {"column": "score", "statistic": "auc", "truth": "label"}, rows, _auc)

    def ratio(rows: pd.DataFrame) -> float:
        return rows.y.sum() / rows.z.sum()

    def capped(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(y=rows.y.clip(upper=8))

    adjusted = {"covariate": "before"}
    yield Scenario("per, long-tailed lengths", {"per": "z"}, tokens, ratio)
    yield Scenario("per and covariate", {"per": "z", **adjusted}, orders, ratio)
    yield Scenario("per and cap", {"per": "z", "cap": 8}, orders, lambda rows: ratio(capped(rows)))
    yield Scenario("cap, lognormal 1", {"cap": 8}, lognormal(1), lambda rows: capped(rows).y.mean())
    yield Scenario("covariate, lognormal 0.5", adjusted, lognormal(0.5), lambda rows: rows.y.mean())
    yield Scenario("out_of, 3% succeed", {"out_of": "z"}, passes(0.02), ratio)
    yield Scenario("out_of and covariate", {"out_of": "z", **adjusted}, passes(0.3), ratio)
    yield Scenario("iqm and covariate", {"statistic": "iqm", **adjusted}, lognormal(0.5), of_values["iqm"])


class Design(NamedTuple):
    name: str
    is_paired: bool
    is_clustered: bool


DESIGNS = (
    Design("unpaired", False, False),
    Design("paired", True, False),
    Design("clustered", False, True),
    Design("paired, clustered", True, True),
)


def table(scenario: Scenario, design: Design, units: int, replications: int, seed: int) -> pd.DataFrame:
    """A cluster has 1 to 7 rows, and half of their shared luck is its own."""
    random, parts = np.random.default_rng(seed), []
    for system in (0, 1):
        if not system or not design.is_paired:
            sizes = random.integers(1, 8 if design.is_clustered else 2, units * replications)
            unit = np.repeat(np.arange(len(sizes)), sizes)
            shared = (random.normal(size=len(sizes))[unit] + random.normal(size=len(unit))) / np.sqrt(2)
        columns = scenario.rows(random, shared, random.normal(size=len(unit)), system)
        keys = {"system": "ab"[system], "group": unit // units, "row": np.arange(len(unit))}
        parts.append(pd.DataFrame(keys | {"unit": unit if design.is_paired else 2 * unit + system} | columns))
    return pd.concat(parts, ignore_index=True)


def _holds(estimator: Estimator | None, truth: float) -> bool:
    return estimator is None or min(estimator.p_above(truth), estimator.p_below(truth)) >= TAIL


class Coverage(NamedTuple):
    """Of the replications that have an interval, the share in which each holds."""

    alone: float
    difference: float
    relative: float
    with_no_interval: float


def coverage(scenario: Scenario, design: Design, units: int, replications: int, truths: list[float]) -> Coverage:
    keys = {"design": "paired", "pair_by": "row"} if design.is_paired else {"design": "unpaired"}
    keys |= {"cluster_by": "unit"} if design.is_clustered else {}
    keys |= {"compare_by": "system", "baseline": "a", "for_each": "group", "sampled": "units", "multiplicity": "none"}
    frames = as_frames(table(scenario, design, units, replications, seed=units))
    study = load(keys | {"measure": {"column": "y"} | scenario.measure}, frames)
    drafts = sampled.drafts(collect(study, question_of(study.spec).needs(study.spec)))

    before, after = truths
    held = [
        (
            _holds(draft.chooser.for_one_system.choose(Samples(draft.samples.systems[1:]), (None,)).effect, after),
            _holds(draft.method.effect, after - before),
            _holds(draft.method.relative(TAIL), after / before - 1),
        )
        for draft in drafts
        if draft.method.has_interval
    ]
    return Coverage(*np.mean(held, axis=0), 1 - len(held) / replications)


def _cell(found: Coverage) -> str:
    lacking = f" ({found.with_no_interval:.0%} none)" if found.with_no_interval >= 0.005 else ""
    return " / ".join(f"{100 * share:.1f}" for share in found[:3]) + lacking


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--replications", type=int, default=2000)
    parser.add_argument("--only", nargs="+", default=[""], help="scenarios whose name starts so")
    parser.add_argument("--units", type=int, nargs="+", default=[60, 300])
    options = parser.parse_args()
    print("Each cell: one system's own interval / the difference / the relative change, in percent.\n")
    print("| Scenario | Units |", " | ".join(design.name for design in DESIGNS), "|\n|:--|--:|" + "--:|" * len(DESIGNS))
    for scenario in (one for one in scenarios() if one.name.startswith(tuple(options.only))):
        everyone = table(scenario, DESIGNS[1], 2_000_000, 1, seed=0)
        truths = [float(scenario.truth(rows)) for _, rows in everyone.groupby("system")]
        for units in options.units:
            cells = []
            for design in DESIGNS:
                # Without pairs, clusters or a covariate, the trials are the units, which `questions/counts.py` tries.
                is_of_trials = scenario.measure.keys() == {"out_of"} and design is DESIGNS[0]
                found = None if is_of_trials else coverage(scenario, design, units, options.replications, truths)
                cells.append(_cell(found) if found else "")
            print(f"| {scenario.name} | {units} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
