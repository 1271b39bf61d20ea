"""Coverage of `out_of`, on simulated daily counts of two systems that do not differ on average."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

import howsure

SPEC = {
    "design": "unpaired",
    "compare_by": "variant",
    "baseline": "A",
    "measure": {"column": "conversions", "out_of": "visitors"},
    "for_each": "study",
    "multiplicity": "none",
}


class Scenario(NamedTuple):
    name: str
    days: int
    visitors: int = 4000
    #: How far the rate that both systems share falls from the first day to the last.
    fall: float = 0.0
    #: The variance of a day's difference, over the binomial one.
    dispersion: float = 1.0
    #: The candidate's share of the first half of the days.
    early_share: float = 0.5


SCENARIOS = (
    Scenario("14 steady days", 14),
    Scenario("14 days of 20 visitors", 14, visitors=20),
    Scenario("14 days whose shared rate halves", 14, fall=0.07),
    Scenario("the same, with a ramp from 10% to 50%", 14, fall=0.07, early_share=0.1),
    Scenario("7 days whose difference has twice the binomial variance", 7, dispersion=2),
    Scenario("7 days, 10 times the variance", 7, dispersion=10),
    Scenario("28 days, 10 times the variance", 28, dispersion=10),
)


def simulated(scenario: Scenario, replications: int) -> pd.DataFrame:
    generator, days = np.random.default_rng(0), np.arange(scenario.days)
    shape = replications, scenario.days
    in_b = generator.binomial(scenario.visitors, np.where(days < scenario.days / 2, scenario.early_share, 0.5), shape)
    rate = 0.1 + scenario.fall * np.linspace(0.5, -0.5, scenario.days)
    extra = np.sqrt((scenario.dispersion - 1) * rate * (1 - rate) / (scenario.visitors / 2))
    study, day = (index.ravel() for index in np.indices(shape))
    sides = []
    for name, visitors in (("A", scenario.visitors - in_b), ("B", in_b)):
        won = generator.binomial(visitors, np.clip(generator.normal(rate, extra, shape), 0, 1))
        counts = {"visitors": visitors.ravel(), "conversions": won.ravel()}
        sides.append(pd.DataFrame({"study": study, "day": day, "variant": name, **counts}))
    return pd.concat(sides)


def coverage(frame: pd.DataFrame) -> tuple[float, float]:
    """That of howsure, and of the normal interval on the plain totals."""
    effects = [finding.effect for finding in howsure.analyze(SPEC, frame).findings]
    totals = frame.groupby(["study", "variant"]).sum().unstack()
    rates = totals.conversions / totals.visitors
    error = np.sqrt((rates * (1 - rates) / totals.visitors).sum(axis=1))
    ours = np.mean([effect.low <= 0 <= effect.high for effect in effects])
    return float(ours), float(((rates.B - rates.A).abs() < 1.96 * error).mean())


def rows(replications: int) -> Iterator[str]:
    for scenario in SCENARIOS:
        ours, plain = coverage(simulated(scenario, replications))
        yield f"| counts by day: {scenario.name} | covers {ours:.1%} | {plain:.1%} |"


if __name__ == "__main__":
    print(*rows(2000), sep="\n")
