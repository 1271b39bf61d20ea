"""How often 95% intervals mislead on real measurements in which nothing changed, with default settings.

    python benchmarks/real_data.py FOLDER [--replications 4000]

FOLDER holds three files, which are other people's and not part of howsure; coverage.md names their sources.

pyperf_recordings.csv  pair,benchmark,recording,time_s: a row for each process, in two recordings of one commit
jmh_forks.csv          benchmark,fork,iteration,time_ns: ten forks of each benchmark, all of the same code
game_rounds.csv        rounds,players: how many players played each number of rounds
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from itertools import combinations, permutations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import howsure
from howsure.build.gate import PASSED, gate
from howsure.results import Finding
from scenarios import Scenario

FORKS, SPLITS, BENCHMARKS_PER_SUITE = 10, 40, 15
MARGIN = {"no_worse_than": "5%"}


def is_stopped(result: howsure.Result) -> bool:
    return gate(result, strict=False)[0] != PASSED


def as_jmh(times: np.ndarray, path: Path) -> Path:
    """`times` are by benchmark, fork and iteration."""
    entries = [
        {"benchmark": f"b{at}", "mode": "avgt", "primaryMetric": {"scoreUnit": "ns/op", "rawData": forks.tolist()}}
        for at, forks in enumerate(times)
    ]
    path.write_text(json.dumps(entries))
    return path


def compared(old: np.ndarray, new: np.ndarray, **keys: Any) -> howsure.Result:
    with tempfile.TemporaryDirectory() as folder:
        files = {name: as_jmh(times, Path(folder, f"{name}.json")) for name, times in (("old", old), ("new", new))}
        return howsure.analyze({"design": "unpaired"} | keys, files)


def share_found(comparisons: list[tuple[np.ndarray, np.ndarray]], **keys: Any) -> float:
    findings = [one for both in comparisons for one in compared(*both, multiplicity="none", **keys).findings]
    return float(np.mean([one.verdict == "supported" for one in findings]))


def fork_rows(folder: Path) -> Iterator[tuple[str, str, str]]:
    table = pd.read_csv(folder / "jmh_forks.csv")
    times = table.time_ns.to_numpy(float).reshape(table.benchmark.nunique(), FORKS, -1)
    single = [(times[:, [one]], times[:, [other]]) for one, other in combinations(range(FORKS), 2)]
    plain = {"between_runs": 0, "method": "t"}
    yield (
        "one JMH fork against another: false alarms",
        f"{share_found(single):.1%}",
        f"{share_found(single, **plain):.1%}",
    )
    slower = [(old, 1.5 * new) for old, new in single]
    yield "the same, 50% slower: found", f"{share_found(slower):.1%}", f"{share_found(slower, **plain):.1%}"
    suites = [
        (old[start : start + BENCHMARKS_PER_SUITE], new[start : start + BENCHMARKS_PER_SUITE])
        for old, new in single[::5]
        for start in range(0, len(times), BENCHMARKS_PER_SUITE)
    ]
    failing = [
        np.mean([is_stopped(compared(*suite, hypothesis=MARGIN, **keys)) for suite in suites]) for keys in ({}, plain)
    ]
    yield f"suites of {BENCHMARKS_PER_SUITE} such pairs: stopped by a 5% gate", f"{failing[0]:.1%}", f"{failing[1]:.1%}"
    random = np.random.default_rng(0)
    orders = [random.permutation(FORKS) for _ in range(SPLITS)]
    for name, chosen in (
        ("five forks against five, at random", orders),
        ("the first five forks against the last", [np.arange(FORKS)]),
    ):
        halves = [(times[:, order[:5]], times[:, order[5:]]) for order in chosen]
        yield f"{name}: false alarms", f"{share_found(halves):.1%}", f"{share_found(halves, **plain):.1%}"


def as_pyperf(recording: pd.DataFrame, factor: float, path: Path) -> Path:
    benchmarks = [
        {"metadata": {"name": name}, "runs": [{"values": [factor * time]} for time in rows.time_s]}
        for name, rows in recording.groupby("benchmark")
    ]
    path.write_text(json.dumps({"version": "1.0", "benchmarks": benchmarks}))
    return path


def recordings_compared(table: pd.DataFrame, factor: float, **keys: Any) -> Iterator[howsure.Result]:
    """Each pair of recordings, both ways round. The second's times are multiplied by `factor`."""
    for _, pair in table.groupby("pair"):
        for old, new in permutations(rows for _, rows in pair.groupby("recording")):
            with tempfile.TemporaryDirectory() as folder:
                files = as_pyperf(old, 1, Path(folder, "old.json")), as_pyperf(new, factor, Path(folder, "new.json"))
                yield howsure.analyze({"design": "unpaired"} | keys, dict(zip(("old", "new"), files, strict=True)))


def recording_rows(folder: Path) -> Iterator[tuple[str, str, str]]:
    table = pd.read_csv(folder / "pyperf_recordings.csv")

    def found(factor: float, keys: dict[str, Any]) -> str:
        findings = [one for result in recordings_compared(table, factor, **keys) for one in result.findings]
        return f"{np.mean([one.verdict == 'supported' for one in findings]):.1%}"

    def stopped(keys: dict[str, Any]) -> str:
        results = list(recordings_compared(table, 1, hypothesis=MARGIN, **keys))
        return f"{sum(map(is_stopped, results))} of {len(results)}"

    plain = {"between_runs": 0, "method": "t"}
    yield "two pyperf recordings of one commit: false findings", found(1, {}), found(1, plain)
    yield "the same, 15% slower: found", found(1.15, {}), found(1.15, plain)
    yield "the same, unchanged: suites stopped by a 5% gate", stopped({}), stopped(plain)


def split_findings(values: np.ndarray, large: int, **keys: Any) -> tuple[Finding, ...]:
    """Each row of `values` is one study, of which the first `large` values are the baseline's."""
    studies, n = values.shape
    systems = np.tile(np.where(np.arange(n) < large, "a", "b"), studies)
    frame = pd.DataFrame({"study": np.repeat(np.arange(studies), n), "system": systems, "x": values.ravel()})
    spec = {"design": "unpaired", "measure": "x", "compare_by": "system", "baseline": "a", "for_each": "study"}
    return howsure.analyze(spec | {"multiplicity": "none"} | keys, frame).findings


def game_rows(folder: Path, replications: int) -> Iterator[tuple[str, str, str]]:
    table = pd.read_csv(folder / "game_rounds.csv")
    rounds, random = np.repeat(table.rounds.to_numpy(float), table.players), np.random.default_rng(0)
    values = random.choice(rounds, (replications, 300))
    both = [split_findings(values, 270, **keys) for keys in ({}, {"method": "t"})]
    lower = [np.mean([one.effect.high < 0 for one in findings]) for findings in both]
    higher = [np.mean([one.effect.low > 0 for one in findings]) for findings in both]
    yield "rounds played, 30 players against 270: falsely lower", f"{lower[0]:.1%}", f"{lower[1]:.1%}"
    yield "the same: falsely higher", f"{higher[0]:.1%}", f"{higher[1]:.1%}"

    def players(random: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
        return random.choice(rounds, shape)

    for n in (10, 100):
        scenarios = [Scenario("", players, n, rounds.mean(), keys=keys) for keys in ({}, {"method": "t"})]
        draws = scenarios[0].systems(random, replications)
        ours, plain = (np.mean(list(map(one.covers, one.findings(draws)))) for one in scenarios)
        yield f"the mean of {n} players: covered", f"{ours:.1%}", f"{plain:.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--replications", type=int, default=4000)
    options = parser.parse_args()
    print("| data | howsure | plain t interval |\n|:--|--:|--:|")
    folder = options.folder
    for rows in (recording_rows(folder), fork_rows(folder), game_rows(folder, options.replications)):
        for row in rows:
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
