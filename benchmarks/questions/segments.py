"""How often `segment_by` says that an effect differs, on simulated users in eight segments."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

import howsure

#: Users per system in each segment.
SIZES = (20, 30, 50, 80, 100, 150, 200, 300)
SEGMENT = np.tile(np.arange(len(SIZES)).repeat(SIZES), 2)
IS_NEW = np.arange(len(SEGMENT)) >= sum(SIZES)
#: Each study is a group of one analysis, since loading a spec takes longer than answering it.
STUDIES_AT_ONCE = 100
#: A study has nine findings, so each scenario gets only a share of the replications.
EFFORT = 0.25
Draw = Callable[[np.random.Generator], np.ndarray]
SCENARIOS: dict[str, Draw] = {
    "one amount, unequal spreads": lambda rng: rng.normal(100 + 2 * IS_NEW, 5 + 2 * SEGMENT),
    "one percentage, lognormal": lambda rng: rng.lognormal(SEGMENT / 4 + 0.2 * IS_NEW, 1),
    "conversion from 10% to 12%": lambda rng: rng.binomial(1, 0.1 + 0.02 * IS_NEW),
}


def false_alarms(draw: Draw, replications: int) -> tuple[float, float]:
    """Those of howsure, and of calling it a difference when some segments are significant and others are not."""
    generator, ours, plain = np.random.default_rng(0), [], []
    spec = {"design": "unpaired", "measure": "x", "compare_by": "system", "baseline": "old", "sampled": "users"}
    spec |= {"segment_by": "segment", "for_each": "study", "multiplicity": "none"}
    users = pd.DataFrame({"system": np.where(IS_NEW, "new", "old"), "segment": SEGMENT})
    for done in range(0, replications, STUDIES_AT_ONCE):
        studies = range(min(STUDIES_AT_ONCE, replications - done))
        result = howsure.analyze(spec, pd.concat([users.assign(study=at, x=draw(generator)) for at in studies]))
        for test in result.models:
            ours.append(bool(test.differs))
            plain.append(len({one.verdict for one in result.findings[test.finding + 1 :][: test.segments]}) > 1)
    return float(np.mean(ours)), float(np.mean(plain))


def rows(replications: int) -> Iterator[str]:
    for name, draw in SCENARIOS.items():
        ours, plain = false_alarms(draw, max(round(replications * EFFORT), 1))
        yield f"| false alarms: eight segments differ, {name} | {ours:.1%} | {plain:.1%} |"


if __name__ == "__main__":
    print(*rows(4000), sep="\n")
