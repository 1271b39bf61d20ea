"""False terms in factorial experiments, and how often the best setting is among those named. All simulated."""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

import howsure

Noise = Callable[[np.random.Generator, int], np.ndarray]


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
    false = [min(term["p_adjusted"] for term in model["terms"]) * len(model["terms"]) < 0.05 for model in models]
    kept = [
        one["could_be_best"] for model in models for one in model["settings"] if set(one["levels"].values()) == {"0"}
    ]
    return float(np.mean(false)), float(np.mean(kept))


def rows(replications: int) -> Iterator[str]:
    for scenario in SCENARIOS:
        own, plain = rates(scenario, replications), rates(scenario, replications, method="textbook")
        cells = (f"{false:.1%} false; best kept {kept:.1%}" for false, kept in (own, plain))
        yield f"| Factorial with no effect: {scenario.name} | {' | '.join(cells)} |"
