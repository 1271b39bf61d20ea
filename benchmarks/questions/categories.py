"""False alarms of `design: categories`, on simulated labels."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

import howsure

DIE = (1 / 6,) * 6
#: Each study is a group of one analysis, since loading a spec takes longer than answering it.
STUDIES_AT_ONCE = 200
Draw = Callable[[np.random.Generator], np.ndarray]


def independent(n: int, shares: tuple[float, ...], generator: np.random.Generator) -> np.ndarray:
    return generator.choice(len(shares), n, p=shares)


def sticky(n: int, chance: float, generator: np.random.Generator) -> np.ndarray:
    """A fair die that is only thrown again some of the time."""
    return independent(n, DIE, generator)[np.cumsum(generator.random(n) > chance) - 1]


def false_alarms(draw: Draw, shares: tuple[float, ...], replications: int) -> tuple[float, float]:
    """Those of howsure, and of the chi-square curve."""
    generator, ours, plain = np.random.default_rng(0), [], []
    spec = {"design": "categories", "measure": "label", "expected": dict(enumerate(shares))}
    spec |= {"for_each": "study", "multiplicity": "none"}
    for done in range(0, replications, STUDIES_AT_ONCE):
        studies = np.array([draw(generator) for _ in range(min(STUDIES_AT_ONCE, replications - done))])
        frame = pd.DataFrame({"study": np.arange(len(studies)).repeat(studies.shape[1]), "label": studies.ravel()})
        for model in howsure.analyze(spec, frame).models:
            ours.append(model.verdict == "supported")
            plain.append(stats.chi2.sf(model.statistic, model.df) < 0.05)
    return float(np.mean(ours)), float(np.mean(plain))


def rows(replications: int) -> Iterator[str]:
    scenarios = [(f"a fair die, {n:,} throws", partial(independent, n, DIE), DIE) for n in (12, 30, 120, 600, 6000)]
    for name, n, shares in (
        ("a fair coin, 16 tosses", 16, (0.5, 0.5)),
        ("shares of 98%, 1% and 1%, n = 30", 30, (0.98, 0.01, 0.01)),
    ):
        scenarios.append((name, partial(independent, n, shares), shares))
    scenarios.append(("a fair die that repeats half its throws, n = 300", partial(sticky, 300, 0.5), DIE))
    for name, draw, shares in scenarios:
        ours, plain = false_alarms(draw, shares, replications)
        yield f"| false alarms: {name} | {ours:.1%} | {plain:.1%} |"


if __name__ == "__main__":
    print(*rows(4000), sep="\n")
