"""Simulated experiments whose truth is known, analysed through the public API.

All the replications of a scenario go through one call, as the groups of a suite with no multiplicity adjustment.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import signal, stats

import howsure
from howsure.results import Finding

#: Takes a generator and a shape (replications, rows).
Draw = Callable[[np.random.Generator, tuple[int, int]], np.ndarray]


def normal(random: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    return random.normal(100, 10, shape)


def lognormal(random: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    return random.lognormal(0, 1, shape)


def heavy_tailed(random: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    return 100 + 5 * random.standard_t(3, shape)


def tied(random: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    return 10.0 + random.binomial(6, 0.5, shape)


def events(rate: float) -> Draw:
    return lambda random, shape: (random.random(shape) < rate).astype(float)


def autocorrelated(correlation: float) -> Draw:
    def draw(random: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
        noise = random.normal(0, 10 * np.sqrt(1 - correlation**2), (shape[0], shape[1] + 300))
        return 100 + signal.lfilter([1], [1, -correlation], noise)[:, 300:]

    return draw


def in_runs(sizes: list[int]) -> Draw:
    """Equal variance between runs and within them."""

    def draw(random: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
        runs = random.normal(0, 10 / np.sqrt(2), (shape[0], len(sizes)))
        return random.normal(100, 10 / np.sqrt(2), shape) + np.repeat(runs, sizes, axis=1)

    return draw


def nested(iterations: int) -> Draw:
    """Runs of one size."""
    return lambda random, shape: in_runs([iterations] * (shape[1] // iterations))(random, shape)


def spiky(random: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    """Steady but for a pause in one run of fifty. Its mean is 10.4."""
    return random.normal(10, 0.2, shape) + 20 * (random.random(shape) < 0.02)


def outages(random: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    """Runs of 20 with 2% failures, of which one run in ten fails wholly. Its mean is 0.118."""
    is_down = np.repeat(random.random((shape[0], shape[1] // 20)) < 0.1, 20, axis=1)
    return (is_down | (random.random(shape) < 0.02)).astype(float)


def above(draw: Draw, rate: float) -> Draw:
    """Events from data whose margin is normal with mean 100 and sd 10."""
    return lambda random, shape: (draw(random, shape) > stats.norm.isf(rate, 100, 10)).astype(float)


def scaled(fresh: np.ndarray, baseline: np.ndarray) -> np.ndarray:
    return 1.2 * fresh


def partly_shared(fresh: np.ndarray, baseline: np.ndarray) -> np.ndarray:
    """For lognormal data: the same margin times 1.2, with correlation 0.9 between the logarithms."""
    return 1.2 * baseline**0.9 * fresh ** np.sqrt(1 - 0.9**2)


def mostly_same(fresh: np.ndarray, baseline: np.ndarray) -> np.ndarray:
    """Each fifth row is drawn afresh, so the margin is the baseline's."""
    return np.where(np.arange(fresh.shape[1]) % 5 == 0, fresh, baseline)


def some_mended(fresh: np.ndarray, baseline: np.ndarray) -> np.ndarray:
    """Each fourth row succeeds, and the others are the baseline's."""
    return np.where(np.arange(fresh.shape[1]) % 4 == 0, 1.0, baseline)


@dataclass(frozen=True)
class Scenario:
    data: str
    draw: Draw
    n: int
    truth: float
    design: str = "single"
    statistic: str = "mean"
    #: Judge the relative change, whose truth this is, and not the difference.
    is_relative: bool = False
    #: Makes the candidate from a fresh draw and the baseline.
    candidate: Callable[[np.ndarray, np.ndarray], np.ndarray] = lambda fresh, baseline: fresh
    #: One size for all, or each cluster's own.
    rows_per_cluster: int | list[int] = 0
    keys: dict[str, Any] = field(default_factory=dict)

    def systems(self, random: np.random.Generator, replications: int) -> list[np.ndarray]:
        baseline = self.draw(random, (replications, self.n))
        return (
            [baseline]
            if self.design == "single"
            else [baseline, self.candidate(self.draw(random, baseline.shape), baseline)]
        )

    def findings(self, systems: list[np.ndarray]) -> tuple[Finding, ...]:
        replications, n = systems[0].shape
        row = np.tile(np.arange(n), replications)
        sizes = self.rows_per_cluster
        run = np.repeat(range(len(sizes)), sizes)[row] if isinstance(sizes, list) else row // (sizes or 1)
        frame = pd.DataFrame({"study": np.repeat(np.arange(replications), n), "row": row, "run": run})
        frame = pd.concat(
            [frame.assign(system=name, x=values.ravel()) for name, values in zip("ab", systems, strict=False)]
        )
        spec = {
            "design": self.design,
            "measure": {"column": "x", "statistic": self.statistic},
            "for_each": "study",
            "multiplicity": "none",
        }
        spec |= {} if self.design == "single" else {"compare_by": "system", "baseline": "a"}
        spec |= ({"pair_by": "row"} if self.design == "paired" else {}) | (
            {"cluster_by": "run"} if self.rows_per_cluster else {}
        )
        return howsure.analyze(spec | self.keys, frame).findings

    def covers(self, finding: Finding) -> bool:
        """A bound that howsure declines to give is not wrong."""
        interval = finding.relative if self.is_relative else finding.effect
        if interval is None:
            return True
        return (interval.low is None or interval.low <= self.truth + 1e-9) and (
            interval.high is None or self.truth - 1e-9 <= interval.high
        )

    def is_bounded(self, finding: Finding) -> bool:
        interval = finding.relative if self.is_relative else finding.effect
        return interval is not None and interval.low is not None and interval.high is not None
