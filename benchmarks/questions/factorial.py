"""False terms in factorial experiments, and how often the best setting is among those named. All simulated."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import howsure

Noise = Callable[[np.random.Generator, int], np.ndarray]

#: The classical errors, with the error rate shared as the default shares it.
CLASSICAL = {"method": "textbook", "multiplicity": "bonferroni"}


def normal(rng: np.random.Generator, n: int) -> np.ndarray:
    return rng.normal(size=n)


def skewed(rng: np.random.Generator, n: int) -> np.ndarray:
    return rng.lognormal(size=n) - np.exp(0.5)


def wandering(rng: np.random.Generator, n: int) -> np.ndarray:
    return rng.normal(size=n) + np.cumsum(rng.normal(0, 0.3, n))


def in_fives(rng: np.random.Generator, n: int) -> np.ndarray:
    return rng.normal(size=n) + np.repeat(rng.normal(size=n // 5), 5)


class Scenario(NamedTuple):
    name: str
    levels: tuple[int, ...]
    #: Both are repeated over the settings.
    counts: tuple[int, ...]
    spreads: tuple[float, ...] = (1,)
    noise: Noise = normal
    #: How often the whole list of settings is gone through.
    rounds: int = 1
    has_blocks: bool = False


SCENARIOS = (
    Scenario("2×2×2, 3 replicates", (2, 2, 2), (3,)),
    Scenario("3×2, 4 replicates, one setting 5 times as noisy", (3, 2), (4,), (5, 1, 1, 1, 1, 1)),
    Scenario("2×2, 4 to 16 replicates, the fewest the noisiest", (2, 2), (4, 8, 8, 16), (4, 2, 2, 1)),
    Scenario("3×3, 3 to 9 replicates, the fewest the noisiest", (3, 3), (3, 6, 9, 5), (4, 2, 1, 2)),
    Scenario("4×2 in 5 blocks, unequal spreads", (4, 2), (1,), (4, 4, 1, 1, 1, 1, 1, 1), rounds=5, has_blocks=True),
    Scenario("2×3, 5 to 12 replicates, log-normal", (2, 3), (5, 12, 8, 6), noise=skewed),
    Scenario("2×2×2, 15 replicates back to back, drifting", (2, 2, 2), (15,), noise=wandering),
    Scenario("2×2, 3 unnamed clusters of 5 each", (2, 2), (5,), noise=in_fives, rounds=3),
)


def _sample(scenario: Scenario, rng: np.random.Generator) -> pd.DataFrame:
    settings = np.array(list(itertools.product(*map(range, scenario.levels))))
    one_round = np.repeat(np.arange(len(settings)), np.resize(scenario.counts, len(settings)))
    own = np.tile(one_round, scenario.rounds)
    frame = pd.DataFrame(settings[own], columns=list("abc"[: len(scenario.levels)]))
    frame["y"] = 100 + np.resize(scenario.spreads, len(settings))[own] * scenario.noise(rng, len(own))
    if scenario.has_blocks:
        frame["block"] = np.repeat(np.arange(scenario.rounds), len(one_round))
        frame["y"] += rng.normal(0, 5, scenario.rounds)[frame["block"]]
    return frame


def rates(scenario: Scenario, replications: int, **keys: str) -> tuple[float, float]:
    """Of any false term, and of keeping the first setting, which ties for best, among those that could be."""
    rng, factors = np.random.default_rng(14), list("abc"[: len(scenario.levels)])
    samples = [_sample(scenario, rng).assign(trial=trial) for trial in range(replications)]
    # One study holds every trial, for speed. Each trial is then held to its own 5%.
    spec = {"design": "factorial", "factors": factors, "measure": {"column": "y", "better": "lower"}, **keys}
    spec |= {"for_each": "trial", "multiplicity": "none"} | ({"block_by": "block"} if scenario.has_blocks else {})
    models = howsure.analyze(spec, pd.concat(samples)).to_dict()["models"]
    kept = [
        one["could_be_best"] for model in models for one in model["settings"] if set(one["levels"].values()) == {"0"}
    ]
    return _share_false(models), float(np.mean(kept))


def _share_false(models: list[dict[str, Any]]) -> float:
    return float(
        np.mean([min(term["p_adjusted"] for term in one["terms"]) * len(one["terms"]) < 0.05 for one in models])
    )


class Trial(NamedTuple):
    """Groups of subjects, each measured at three visits. Their values spread out as time passes."""

    name: str
    sizes: tuple[int, ...]
    spreads: tuple[float, ...]
    #: The chance that a subject misses the last visit.
    leaving: float = 0.0


TRIALS = (
    Trial("3 groups of 6 subjects, 3 visits", (6, 6, 6), (1, 1, 1)),
    Trial("groups of 5 and 15 subjects, the smaller 3 times as noisy", (5, 15), (3, 1)),
    Trial("2 groups of 12 subjects, of whom a fifth leave", (12, 12), (1, 1), 0.2),
)


def _subjects(trial: Trial, rng: np.random.Generator) -> pd.DataFrame:
    groups = np.repeat(np.arange(len(trial.sizes)), trial.sizes)
    values = np.cumsum(rng.normal(0, (5, 0.5, 2), (len(groups), 3)), axis=1) * np.take(trial.spreads, groups)[:, None]
    values[rng.random(len(groups)) < trial.leaving, 2] = np.nan
    subjects, visits = np.nonzero(~np.isnan(values))
    return pd.DataFrame({"subject": subjects, "a": groups[subjects], "b": visits, "y": values[subjects, visits]})


def false_terms(trial: Trial, replications: int, **keys: str) -> float:
    rng = np.random.default_rng(14)
    samples = pd.concat(_subjects(trial, rng).assign(trial=at) for at in range(replications))
    spec = {"design": "factorial", "factors": ["a", "b"], "measure": "y", "cluster_by": "subject", **keys}
    return _share_false(
        howsure.analyze(spec | {"for_each": "trial", "multiplicity": "none"}, samples).to_dict()["models"]
    )


def rows(replications: int) -> Iterator[str]:
    for scenario in SCENARIOS:
        own, plain = rates(scenario, replications), rates(scenario, replications, **CLASSICAL)
        cells = (f"{false:.1%} false; best kept {kept:.1%}" for false, kept in (own, plain))
        yield f"| Factorial with no effect: {scenario.name} | {' | '.join(cells)} |"
    for trial in TRIALS:
        own, plain = false_terms(trial, replications), false_terms(trial, replications, **CLASSICAL)
        yield f"| Factorial with no effect: {trial.name} | {own:.1%} false | {plain:.1%} false |"
