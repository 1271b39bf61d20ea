"""Writes history.csv: simulated timings of six benchmarks at 120 made-up commits."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter

COMMITS = 120
#: Each benchmark's first time in ms, and the factor by which it changes at a commit.
BENCHMARKS = {
    "parse": (12.0, {74: 1.18}),
    "validate": (4.1, {74: 1.07}),
    "render": (48.0, {31: 0.75}),
    "search": (230.0, {52: 1.3, 61: 1 / 1.3}),
    "export": (95.0, {}),
    "start": (310.0, {}),
}


def main() -> None:
    random = np.random.default_rng(0)
    table = pd.DataFrame({"commit": [hashlib.sha256(str(n).encode()).hexdigest()[:7] for n in range(COMMITS)]})
    for name, (first, changes) in BENCHMARKS.items():
        noise = 0.007 * lfilter([1], [1, -0.3], random.standard_t(4, COMMITS))
        spikes = 0.15 * (random.random(COMMITS) < 0.02)
        levels = first * np.cumprod([changes.get(commit, 1.0) for commit in range(COMMITS)])
        table[name] = levels * np.exp(noise + spikes)
    rows = table.melt("commit", var_name="benchmark", value_name="time_ms", ignore_index=False)
    rows.sort_index(kind="stable").to_csv(Path(__file__).with_name("history.csv"), index=False, float_format="%.4g")


if __name__ == "__main__":
    main()
