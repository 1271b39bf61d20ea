"""How often all the true ranks lie inside their intervals at once, in simulated data.

    python benchmarks/questions/ranking.py [REPLICATIONS]

Systems that are all but equal are the hardest case, since any pair that is separated is as likely wrong as right.
The plain formula counts the pairs that a t test separates, with no allowance for their number.
"""

import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

import howsure

#: From a generator and a count of systems: each system's noise, with a mean of zero.
Noise = Callable[[np.random.Generator, int], list[np.ndarray]]
NEARLY_EQUAL = 1e-6


def unequal_variances(random: np.random.Generator, systems: int) -> list[np.ndarray]:
    return [random.normal(0, 1 + at % 3, 20) for at in range(systems)]


def unequal_sizes(random: np.random.Generator, systems: int) -> list[np.ndarray]:
    """The smallest samples are the noisiest."""
    return [random.normal(0, 3 - at % 3, (6, 20, 60)[at % 3]) for at in range(systems)]


def skewed(random: np.random.Generator, systems: int) -> list[np.ndarray]:
    return [(1 + at % 3) * (random.lognormal(0, 1, 30) - np.exp(0.5)) for at in range(systems)]


def shared_drift(random: np.random.Generator, systems: int) -> list[np.ndarray]:
    drift = random.normal(0, 1, 30).cumsum()
    return [drift + random.normal(0, 1 + at % 3, 30) for at in range(systems)]


def five_clusters(random: np.random.Generator, systems: int) -> list[np.ndarray]:
    return [np.repeat(random.normal(0, 1 + at % 3, 5), 6) + random.normal(0, 1, 30) for at in range(systems)]


class Scenario(NamedTuple):
    name: str
    systems: int
    noise: Noise
    #: Between the true means of neighbours.
    gap: float = NEARLY_EQUAL
    keys: tuple[tuple[str, str], ...] = ()
    #: Of the replications asked for. The work grows with the square of the count of systems.
    share: float = 0.05


SCENARIOS = (
    Scenario("6 ranks at once, unequal variances, nearly equal means", 6, unequal_variances, share=0.125),
    Scenario("6 ranks at once, unequal variances, means 0.5 apart", 6, unequal_variances, 0.5),
    Scenario("30 ranks at once, unequal variances, nearly equal means", 30, unequal_variances, share=0.02),
    Scenario("6 ranks at once, n = 6 to 60, the smallest noisiest", 6, unequal_sizes),
    Scenario("6 ranks at once, lognormal with unequal spreads, n = 30", 6, skewed),
    Scenario("6 ranks at once, paired, shared drift", 6, shared_drift, keys=(("design", "paired"), ("pair_by", "id"))),
    Scenario("6 ranks at once, 5 clusters each", 6, five_clusters, keys=(("cluster_by", "process"),)),
)


def howsure_covers(samples: list[np.ndarray], scenario: Scenario) -> bool:
    sizes = list(map(len, samples))
    ids = np.concatenate(list(map(np.arange, sizes)))
    ranks = np.repeat(np.arange(1, len(samples) + 1), sizes)
    frame = pd.DataFrame({"system": ranks, "id": ids, "process": ids // 6, "x": np.concatenate(samples)})
    spec = {"design": "unpaired", "rank": True, "compare_by": "system", "measure": {"column": "x", "better": "lower"}}
    (ranking,) = howsure.analyze(spec | dict(scenario.keys), frame).rankings
    return all(one.rank_low <= int(one.name) <= one.rank_high for one in ranking.systems)


def plain_covers(samples: list[np.ndarray], is_paired: bool) -> bool:
    if is_paired:
        values = np.array(samples)
        with np.errstate(invalid="ignore"):
            test = stats.ttest_1samp(values[:, None] - values, 0, axis=2)
    else:
        figures = np.array([(one.mean(), one.std(ddof=1), len(one)) for one in samples]).T
        test = stats.ttest_ind_from_stats(*figures[:, :, None], *figures[:, None, :], equal_var=False)
    wins, truth = (test.pvalue < 0.05) & (test.statistic < 0), np.arange(1, len(samples) + 1)
    return bool(np.all((1 + wins.sum(axis=0) <= truth) & (truth <= len(samples) - wins.sum(axis=1))))


def row(scenario: Scenario, count: int) -> str:
    random, covered = np.random.default_rng(SCENARIOS.index(scenario)), []
    for _ in range(count):
        samples = [100 + at * scenario.gap + one for at, one in enumerate(scenario.noise(random, scenario.systems))]
        covered.append((howsure_covers(samples, scenario), plain_covers(samples, "pair_by" in dict(scenario.keys))))
    ours, plain = np.mean(covered, axis=0)
    return f"| {scenario.name} ({count:,} studies) | {ours:.1%} | {plain:.1%} |"


def rows(replications: int) -> Iterator[str]:
    for scenario in SCENARIOS:
        yield row(scenario, max(round(replications * scenario.share), 1))


if __name__ == "__main__":
    for line in rows(int(sys.argv[1]) if len(sys.argv) > 1 else 4000):
        print(line, flush=True)
