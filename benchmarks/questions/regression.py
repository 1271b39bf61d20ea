"""How often a regression's intervals hold the truth, and how its gate treats a curve that bends. All simulated."""

import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import signal, stats

import howsure
from howsure.build.gate import PASSED, gate

SIZES = 2.0 ** np.arange(5, 13)
Draw = Callable[[np.random.Generator], pd.DataFrame]


class Scenario(NamedTuple):
    name: str
    draw: Draw
    truth: float
    keys: dict[str, object]
    kind: str = "slope"


def growing_noise(random: np.random.Generator) -> pd.DataFrame:
    x = np.linspace(1, 30, 30)
    return pd.DataFrame({"x": x, "y": 5 + 2 * x + random.normal(0, 0.5 * x)})


def power_law(random: np.random.Generator, repeats: int = 4, jump: float = 0.0) -> pd.DataFrame:
    """`jump` is added to the exponent between the two largest sizes."""
    x = np.tile(SIZES, repeats)
    return pd.DataFrame({"x": x, "y": x * np.maximum(x / SIZES[-2], 1) ** jump * random.lognormal(0, 0.05, len(x))})


def skewed(random: np.random.Generator) -> pd.DataFrame:
    x = np.repeat(SIZES, [8, 8, 4, 4, 2, 2, 1, 1])
    return pd.DataFrame({"x": x, "y": x * np.exp(0.1 * random.lognormal(0, 1, len(x)))})


def crossing(random: np.random.Generator) -> pd.DataFrame:
    x = np.tile(np.linspace(100, 800, 8), 2)
    lines = {"simple": 5 + 0.2 * x + random.normal(0, 0.02 * x), "clever": 50 + 0.05 * x + random.normal(0, 2, len(x))}
    return pd.concat([pd.DataFrame({"system": name, "x": x, "y": y}) for name, y in lines.items()])


def machines(random: np.random.Generator) -> pd.DataFrame:
    x, machine = np.tile(np.arange(1.0, 11), 4), np.repeat(np.arange(4), 10)
    y = random.normal(2, 0.2, 4)[machine] * x + random.normal(0, 0.5, len(x))
    return pd.DataFrame({"x": x, "y": y, "machine": machine})


def wandering(random: np.random.Generator) -> pd.DataFrame:
    x = np.arange(100.0)
    return pd.DataFrame({"x": x, "y": 2 * x + signal.lfilter([1], [1, -0.7], random.normal(size=150))[50:]})


POWER: dict[str, object] = {"fit": "power"}
SCENARIOS = (
    Scenario("a slope, n = 30, noise grows with x", growing_noise, 2, {}),
    Scenario("an exponent, 8 sizes 4 times each", power_law, 1, POWER),
    Scenario("a crossover, 16 rows each, unequal noise", crossing, 300, {"compare_by": "system"}, "crossover"),
    Scenario("an exponent, skewed noise, 8 to 1 rows a size", skewed, 1, POWER),
    Scenario("a slope, 4 machines with their own slopes", machines, 2, {"cluster_by": "machine"}),
    Scenario("a slope, 100 rows in order, correlation 0.7", wandering, 2, {}),
    Scenario("a straight line, sizes double, noise in proportion", power_law, np.exp(0.05**2 / 2), {}),
)
GATES: dict[str, Draw] = {
    "n^1 throughout": power_law,
    "n^1, and n^1.5 in the last doubling": lambda random: power_law(random, jump=0.5),
    "n^1, and n^2 in the last doubling, each size once": lambda random: power_law(random, repeats=1, jump=1),
}


def _analysed(frame: pd.DataFrame, keys: dict[str, object]) -> howsure.Result:
    return howsure.analyze(
        {"design": "regression", "measure": "y", "against": "x", "multiplicity": "none"} | keys, frame
    )


def _covers(scenario: Scenario, frame: pd.DataFrame) -> bool:
    effect = next(one for one in _analysed(frame, scenario.keys).findings if one.kind == scenario.kind).effect
    return effect.low is None or effect.high is None or effect.low <= scenario.truth <= effect.high


def _plain_slope(frame: pd.DataFrame, is_power: bool) -> tuple[float, float]:
    """With its classical standard error."""
    x, y = (np.log(frame[name]) if is_power else frame[name] for name in "xy")
    coefficients, covariance = np.polyfit(x, y, 1, cov=True)
    return coefficients[0], np.sqrt(covariance[0, 0])


def _plain_covers(scenario: Scenario, frame: pd.DataFrame) -> bool:
    slope, se = _plain_slope(frame, "fit" in scenario.keys)
    return abs(slope - scenario.truth) <= stats.t.ppf(0.975, len(frame) - 2) * se


def _plain_passes(frame: pd.DataFrame) -> bool:
    slope, se = _plain_slope(frame, is_power=True)
    return slope - stats.t.ppf(0.95, len(frame) - 2) * se < 1.2


def _frames(draw: Draw, count: int) -> list[pd.DataFrame]:
    random = np.random.default_rng(14)
    return [draw(random) for _ in range(count)]


def rows(replications: int) -> Iterator[str]:
    for scenario in SCENARIOS:
        frames = _frames(scenario.draw, replications)
        own = np.mean([_covers(scenario, frame) for frame in frames])
        plain = f"{np.mean([_plain_covers(scenario, one) for one in frames]):.1%}" if scenario.kind == "slope" else "–"
        yield f"| {scenario.name} | covers {own:.1%} | {plain} |"
    for name, draw in GATES.items():
        frames, keys = _frames(draw, replications // 2), POWER | {"hypothesis": {"less_than": 1.2}}
        own = np.mean([gate(_analysed(frame, keys), strict=False)[0] == PASSED for frame in frames])
        yield f"| a gate at n^1.2; {name} | passes {own:.1%} | {np.mean(list(map(_plain_passes, frames))):.1%} |"


if __name__ == "__main__":
    print(*rows(int(sys.argv[1]) if sys.argv[1:] else 1000), sep="\n")
