"""False alarms of `design: categories`, on simulated labels."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy import stats

from howsure.models.counts.fit import pearson_test
from howsure.models.counts.streaks import design_effect_of

ALPHA = 0.05
DIE = (1 / 6,) * 6
#: It takes many studies to tell 5% from 5.5%. One with streaks is dear, since it simulates its own p-value.
INDEPENDENT_EFFORT, STICKY_EFFORT = 10, 0.2
Draw = Callable[[np.random.Generator], np.ndarray]


def independent(n: int, shares: tuple[float, ...], generator: np.random.Generator) -> np.ndarray:
    return generator.choice(len(shares), n, p=shares)


def sticky(n: int, chance: float, generator: np.random.Generator) -> np.ndarray:
    """A fair die that is only thrown again some of the time."""
    return independent(n, DIE, generator)[np.cumsum(generator.random(n) > chance) - 1]


def false_alarms(draw: Draw, shares: tuple[float, ...], replications: int) -> tuple[float, float]:
    """Those of howsure, and of the chi-square curve."""
    generator, p_values, statistics = np.random.default_rng(0), [], []
    for _ in range(replications):
        labels = draw(generator)
        counts = np.bincount(labels, minlength=len(shares)).astype(float)
        fit = pearson_test(
            counts,
            np.array(shares),
            ALPHA,
            design_effect=design_effect_of(counts, int(np.count_nonzero(np.diff(labels)))),
        )
        p_values.append(fit.p_value)
        statistics.append(fit.statistic)
    plain = stats.chi2.sf(statistics, len(shares) - 1)
    return float(np.mean(np.array(p_values) < ALPHA)), float(np.mean(plain < ALPHA))


def _row(name: str, draw: Draw, shares: tuple[float, ...], replications: float) -> str:
    ours, plain = false_alarms(draw, shares, math.ceil(replications))
    return f"| false alarms: {name} | {ours:.1%} | {plain:.1%} |"


def rows(replications: int) -> Iterator[str]:
    scenarios = [(f"a fair die, {n:,} throws", n, DIE) for n in (12, 30, 120, 600, 6000)]
    scenarios += [
        ("a fair coin, 16 tosses", 16, (0.5, 0.5)),
        ("shares of 98%, 1% and 1%, n = 30", 30, (0.98, 0.01, 0.01)),
    ]
    for name, n, shares in scenarios:
        yield _row(name, partial(independent, n, shares), shares, replications * INDEPENDENT_EFFORT)
    for n, chance in ((300, 0.5), (100, 0.1)):
        name = f"a fair die that repeats {chance:.0%} of {n} throws"
        yield _row(name, partial(sticky, n, chance), DIE, replications * STICKY_EFFORT)


if __name__ == "__main__":
    print(*rows(4000), sep="\n")
