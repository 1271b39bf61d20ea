"""How often 95% intervals cover a PAR-k score, and show a slowdown of 35%. The times are simulated."""

import numpy as np
import pandas as pd

import howsure

LIMIT, TRIALS = 100, 500
#: Instances, the mean of their times' logarithms, and the penalty.
SCENARIOS = ((30, 2.3, 2), (30, 2.3, 10), (100, 2.3, 10), (30, 3.0, 10), (10, 3.5, 2), (30, 4.3, 2))
LAYOUTS = {
    "paired": {"compare_by": "solver", "baseline": "old", "pair_by": "instance"},
    "unpaired": {"compare_by": "solver", "baseline": "old"},
    "single": {"where": {"solver": "new"}},
}


def times(rng, design, count, centre):
    hardness = rng.normal(centre, 1, count)
    other = hardness if design == "paired" else rng.normal(centre, 1, count)
    return np.exp(hardness + rng.normal(0, 0.3, count)), np.exp(other + 0.3 + rng.normal(0, 0.3, count))


def row(rng, design, count, centre, penalty):
    old, new = times(rng, design, 10**6, centre)
    old_score, new_score = (np.where(one >= LIMIT, penalty * LIMIT, one).mean() for one in (old, new))
    truth = new_score if design == "single" else new_score - old_score
    keys = np.tile(np.arange(count * TRIALS), 2)
    data = pd.DataFrame({"trial": keys // count, "instance": keys, "solver": np.repeat(["old", "new"], len(keys) // 2)})
    data["time"] = np.concatenate(times(rng, design, count * TRIALS, centre))
    spec = {"design": design, "for_each": "trial", "multiplicity": "none", "sampled": "instances", **LAYOUTS[design]}
    spec["measure"] = {"column": "time", "timeout": LIMIT, "penalty": penalty}
    cells = [design, count, f"{(old >= LIMIT).mean():.0%}, {(new >= LIMIT).mean():.0%}", f"PAR-{penalty}"]
    for method in (None, "t"):
        effects = [one.effect for one in howsure.analyze(spec | {"method": method}, data).findings if one.is_bounded]
        cells.append(f"{np.mean([one.low <= truth <= one.high for one in effects]):.0%}")
        cells.append("" if design == "single" else f"{np.mean([one.low > 0 for one in effects]):.0%}")
    return f"| {' | '.join(map(str, cells))} |"


if __name__ == "__main__":
    generator = np.random.default_rng(11)
    print("| design | instances | time-outs | score | covers | shows it | `t` covers | `t` shows it |")
    print("|:--|--:|--:|:--|--:|--:|--:|--:|")
    for name in LAYOUTS:
        for scenario in SCENARIOS:
            print(row(generator, name, *scenario))
