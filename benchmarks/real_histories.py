"""How a history's gate does on real CI histories, with a 5% margin.

    python benchmarks/real_histories.py FILE... [--trials 200] [--replay]

Each FILE is a github-action-benchmark data.js, or a CSV of suite,commit,benchmark,time_ns. They are other people's, and
not part of howsure; history.md names their sources.
"""

import argparse
import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd

import howsure
from howsure import verdict
from howsure.build.gate import gate
from howsure.results import Analysis, Claim

SPEC = {
    "design": "history",
    "measure": {"column": "time", "better": "lower"},
    "compare_by": "commit",
    "for_each": "benchmark",
    "hypothesis": {"no_worse_than": "5%"},
}
LONGEST_STRETCH, SHORTEST_STRETCH, STEP_AGE, MOST_BENCHMARKS = 120, 40, 8, 40


def suites_in(path: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each has a row for each commit and a column for each benchmark that always ran."""
    if path.suffix == ".csv":
        for name, rows in pd.read_csv(path).groupby("suite"):
            yield str(name), rows.pivot_table("time_ns", "commit", "benchmark")
        return
    entries = json.loads(path.read_text().partition("=")[2].strip().removesuffix(";"))["entries"]
    runs = max(entries.values(), key=len)[-300:]
    times = pd.DataFrame([{one["name"]: as_time(one) for one in run["benches"]} for run in runs])
    times = times.loc[:, times.notna().mean() > 0.7].dropna()
    times = times.loc[:, (times > 0).all()].iloc[:, :MOST_BENCHMARKS]
    if len(times) >= SHORTEST_STRETCH and len(times.columns):
        yield path.name.partition(".")[0], times


def as_time(bench: dict) -> float | None:
    value = bench.get("value")
    is_speed = str(bench.get("unit")).lower().endswith(("/s", "/sec", "/ms"))
    return (1 / value if is_speed else value) if isinstance(value, int | float) and value else None


def judged(times: pd.DataFrame) -> Analysis:
    rows = times.reset_index(drop=True).rename_axis(index="commit", columns="benchmark").stack().rename("time")
    return howsure.analyze(SPEC, rows.reset_index())


def stretch_of(times: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    end = random.integers(SHORTEST_STRETCH, len(times) + 1)
    return times.iloc[max(end - LONGEST_STRETCH, 0) : end].copy()


def is_found(times: pd.DataFrame, factor: float, random: np.random.Generator) -> bool:
    stretch, at = stretch_of(times, random), random.integers(len(times.columns))
    stretch.iloc[-STEP_AGE:, at] *= factor
    return judged(stretch).history.series[at].verdict == "refuted"


def planted(name: str, times: pd.DataFrame, trials: int) -> None:
    random = np.random.default_rng(7)
    found = [np.mean([is_found(times, factor, random) for _ in range(trials)]) for factor in (1.1, 1.3)]
    shuffled = [
        gate(judged(stretch_of(times, random).sample(frac=1, random_state=random)), False)[0] for _ in range(trials)
    ]
    shares = [*found, shuffled.count(1) / trials, shuffled.count(3) / trials]
    print(
        f"| {name} | {len(times)} × {len(times.columns)} | {' | '.join(f'{share:.0%}' for share in shares)} |",
        flush=True,
    )


def replayed(name: str, times: pd.DataFrame) -> None:
    """The gate after each commit, from the twentieth."""
    results = {count: judged(times.iloc[:count]) for count in range(20, len(times) + 1)}
    statuses = [gate(result, False)[0] for result in results.values()]
    spells = [len(list(run)) for is_red, run in groupby(statuses, bool) if is_red]
    limit = Claim(None, 0.05, includes_ends=True, relative=True)
    changes = [one for series in results[len(times)].history.series for one in series.course.changes]
    regressions = [
        one
        for one in changes
        if one.relative and verdict.judge(limit, one.relative.low, one.relative.high) == "refuted"
    ]

    def turned_it_red(change) -> bool:
        later = (result for count, result in results.items() if count > int(change.at))
        return any(
            one.verdict == "refuted" for result in later for one in result.history.series if one.group == change.group
        )

    judged_ones = [one for one in regressions if int(one.at) >= 10]
    caught = f"{sum(map(turned_it_red, judged_ones))} of {len(judged_ones)}"
    print(
        f"| {name} | {statuses.count(1) / len(statuses):.0%} | {statuses.count(3) / len(statuses):.0%} | "
        f"{np.median(spells or [0]):g} | {max(spells, default=0)} | {caught} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--replay", action="store_true")
    options = parser.parse_args()
    if options.replay:
        print(
            "| history | exit 1 | exit 3 | usual spell | longest | regressions that turned it red |\n|:--"
            + "|--:" * 5
            + "|"
        )
    else:
        print(
            "| history | commits × benchmarks | +10% refuted | +30% refuted | shuffled: exit 1 | exit 3 |\n|:--"
            + "|--:" * 5
            + "|"
        )
    for name, times in (suite for path in options.files for suite in suites_in(path)):
        if options.replay:
            replayed(name, times)
        else:
            planted(name, times, options.trials)


if __name__ == "__main__":
    main()
