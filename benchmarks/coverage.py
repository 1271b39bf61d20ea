"""How often 95% intervals hold on simulated data, beside the plain formula.

python benchmarks/coverage.py [--replications 4000] [--only targets | methods | questions]
"""

import argparse
import math
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

import howsure
from questions import adjustments, categories, counts, factorial, ranking, regression, segments, split
from scenarios import (
    Scenario,
    above,
    autocorrelated,
    events,
    heavy_tailed,
    in_runs,
    lognormal,
    mostly_same,
    nested,
    normal,
    outages,
    partly_shared,
    scaled,
    some_mended,
    spiky,
    tied,
)

QUESTIONS = (ranking, factorial, regression, categories, adjustments, counts, split, segments)
BOOTSTRAP = {"method": "bootstrap"}
LOGNORMAL_MEAN = math.exp(0.5)


def percentile(share: float) -> float:
    return float(stats.lognorm.ppf(share, 1))


def _scenarios() -> Iterator[Scenario]:
    shapes = [
        ("normal", normal, 100),
        ("skewed", lognormal, LOGNORMAL_MEAN),
        ("heavy-tailed", heavy_tailed, 100),
        ("tied", tied, 13),
    ]
    for name, draw, mean in shapes:
        yield from (Scenario(name, draw, n, mean) for n in (10, 100))
    yield from (Scenario("normal", normal, n, 100) for n in (8, 1000))
    for name, draw, mean in shapes[:2]:
        for n in (10, 100):
            yield Scenario(name, draw, n, 0.2 * mean, "unpaired", candidate=scaled)
            yield Scenario(name, draw, n, 0.2, "unpaired", is_relative=True, candidate=scaled)
    yield from (Scenario("2% spikes", spiky, n, 10.4) for n in (30, 300))
    yield Scenario("normal", normal, 10, 20, "paired", candidate=scaled)
    yield Scenario("skewed", lognormal, 30, 0.2, "paired", is_relative=True, candidate=partly_shared)
    yield Scenario("normal", normal, 30, 100, keys={"method": "textbook"})
    yield Scenario("normal", normal, 5, 100, keys={"measure": {"column": "x", "sigma": 10}})
    for correlation, n in ((0.5, 15), (0.5, 30), (0.8, 30), (0.5, 200), (0.8, 200), (0.95, 200), (0.95, 1000)):
        yield Scenario(f"AR(1) {correlation}", autocorrelated(correlation), n, 100)
    yield Scenario("AR(1) 0.8", autocorrelated(0.8), 200, 0, "unpaired")
    yield Scenario("AR(1) 0.8", autocorrelated(0.8), 200, 0, "paired")
    yield Scenario("5 runs × 50, undeclared", nested(50), 250, 0, "unpaired")
    yield Scenario("5 runs × 50", nested(50), 250, 0, "unpaired", rows_per_cluster=50)
    for name, draw, mean in shapes[:3]:
        yield Scenario(name, draw, 10, mean, keys=BOOTSTRAP)
    yield Scenario("skewed", lognormal, 100, LOGNORMAL_MEAN, keys=BOOTSTRAP)
    yield Scenario("skewed", lognormal, 30, 0.2, "paired", is_relative=True, candidate=partly_shared, keys=BOOTSTRAP)
    yield Scenario("skewed", lognormal, 30, 0.2 * LOGNORMAL_MEAN, "unpaired", candidate=scaled, keys=BOOTSTRAP)
    for rate, n in ((0.5, 20), (0.02, 100), (0.002, 500)):
        yield Scenario(f"rate {rate:.1%}", events(rate), n, rate, statistic="proportion")
        yield Scenario(f"rate {rate:.1%}", events(rate), n, 0, "unpaired", "proportion")
        yield Scenario(f"rate {rate:.1%}", events(rate), n, 0, "paired", "proportion", candidate=mostly_same)
    yield Scenario("rate 2.0%", events(0.02), 100, 0.02, statistic="proportion", keys={"method": "wilson"})
    yield Scenario("rate 10.0%", events(0.1), 100, 0, "unpaired", "proportion", is_relative=True)
    yield Scenario(
        "rate 20%, 10 runs × 20", above(nested(20), 0.2), 200, 0.2, statistic="proportion", rows_per_cluster=20
    )
    yield Scenario(
        "rate 20%, 10 runs × 20", above(nested(20), 0.2), 200, 0, "paired", "proportion", rows_per_cluster=20
    )
    yield Scenario(
        "10 runs × 20, 1 in 10 fails wholly", outages, 200, 0.118, statistic="proportion", rows_per_cluster=20
    )
    yield Scenario("rate 20%, AR(1) 0.8", above(autocorrelated(0.8), 0.2), 200, 0.2, statistic="proportion")
    for statistic, share, n in (("median", 0.5, 10), ("median", 0.5, 100), ("p90", 0.9, 100), ("p99", 0.99, 500)):
        yield Scenario("skewed", lognormal, n, percentile(share), statistic=statistic)
        yield Scenario("skewed", lognormal, n, 0.2, "unpaired", statistic, True, scaled)
    for statistic, share in (("median", 0.5), ("p90", 0.9)):
        yield Scenario("skewed", lognormal, 100, 0.2 * percentile(share), "paired", statistic, candidate=partly_shared)
        yield Scenario(
            "skewed", lognormal, 100, 0.2 * percentile(share), "unpaired", statistic, candidate=scaled, keys=BOOTSTRAP
        )
        level = float(stats.norm.ppf(share, 100, 10))
        yield Scenario("10 runs × 20", nested(20), 200, level, statistic=statistic, rows_per_cluster=20)
        yield Scenario("10 runs × 20", nested(20), 200, level, statistic=statistic, rows_per_cluster=20, keys=BOOTSTRAP)
        yield Scenario("AR(1) 0.8", autocorrelated(0.8), 200, level, statistic=statistic)
    yield Scenario("tied", tied, 30, 0, "unpaired", "median")
    yield Scenario("heavy-tailed", heavy_tailed, 10, 100, statistic="shift")
    yield Scenario("skewed", lognormal, 10, 0.2, "unpaired", "shift", True, scaled)
    yield Scenario("skewed", lognormal, 60, 0.2, "paired", "shift", True, partly_shared)
    yield Scenario("tied", tied, 30, 0, "unpaired", "shift")
    yield Scenario("AR(1) 0.8", autocorrelated(0.8), 200, 0, "unpaired", "shift")


def _uneven() -> Iterator[Scenario]:
    for name, sizes in (
        ("a run of 100, 19 of 10", [100] + [10] * 19),
        ("20 runs of 100 / k", [100 // k for k in range(1, 21)]),
    ):
        yield Scenario(
            name, above(in_runs(sizes), 0.5), sum(sizes), 0.5, statistic="proportion", rows_per_cluster=sizes
        )
        yield Scenario(name, in_runs(sizes), sum(sizes), 100, statistic="median", rows_per_cluster=sizes)
    yield Scenario(
        "rate 50%, 20 runs × 20", above(nested(20), 0.5), 400, 0.25, "paired", "proportion", True, some_mended, 20
    )


UNEVEN = list(_uneven())
SCENARIOS = [*_scenarios(), *UNEVEN]


def plain_bounds(scenario: Scenario, systems: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray] | None:
    """Student's or Welch's t on all rows, or p ± z √(p(1 - p) / n); a change is then divided by the baseline."""
    if scenario.statistic not in ("mean", "proportion"):
        return None
    series = [systems[1] - systems[0]] if scenario.design == "paired" else systems
    centre = series[-1].mean(axis=1) - (series[0].mean(axis=1) if len(series) == 2 else 0)
    errors = [values.var(axis=1, ddof=int(scenario.statistic == "mean")) / scenario.n for values in series]
    with np.errstate(divide="ignore", invalid="ignore"):
        df = (
            sum(errors) ** 2 / sum(error**2 / (scenario.n - 1) for error in errors)
            if scenario.statistic == "mean"
            else np.inf
        )
        half_width = stats.t.ppf(0.975, df) * np.sqrt(sum(errors))
        level = systems[0].mean(axis=1) if scenario.is_relative else 1
        return (centre - half_width) / level, (centre + half_width) / level


def coverage(scenario: Scenario, replications: int, seed: int = 0) -> dict[str, float]:
    systems = scenario.systems(np.random.default_rng(seed), replications)
    findings, plain = scenario.findings(systems), plain_bounds(scenario, systems)
    found = {
        "covers": np.mean([scenario.covers(one) for one in findings]),
        "bounded": np.mean([scenario.is_bounded(one) for one in findings]),
    }
    found["caveats"] = np.mean([bool(one.caveats) for one in findings])
    if plain:
        found["plain"] = np.mean((plain[0] <= scenario.truth) & (scenario.truth <= plain[1]))
        found["same"] = np.mean(np.isclose([one.effect.low or 0 for one in findings], plain[0], rtol=1e-9))
    return {key: float(value) for key, value in found.items()}


def _suite(benchmarks: int, runs: int, random: np.random.Generator, change: float) -> tuple[howsure.Result, np.ndarray]:
    sizes = np.geomspace(1, 1000, benchmarks)[:, None, None] * np.array([1, 1 + change])[:, None]
    values = sizes * random.normal(1, np.linspace(0.01, 0.1, benchmarks)[:, None, None], (benchmarks, 2, runs))
    frame = pd.DataFrame(
        {
            "x": values.ravel(),
            "bench": np.repeat(np.arange(benchmarks), 2 * runs),
            "system": np.tile(np.repeat(["a", "b"], runs), benchmarks),
        }
    )
    spec = {"design": "unpaired", "measure": "x", "compare_by": "system", "baseline": "a", "for_each": "bench"}
    return howsure.analyze(spec, frame), values


def geomean_coverage(replications: int, seed: int = 0) -> float:
    random = np.random.default_rng(seed)
    geomeans = [_suite(10, 6, random, 0.1)[0].geomeans[0] for _ in range(replications)]
    return float(np.mean([one.low <= 0.1 <= one.high for one in geomeans]))


def shared_drift(replications: int, seed: int = 0) -> tuple[float, float]:
    """Two systems mixed at random through a random walk: the coverage, and the median width over Welch's."""
    random, shape = np.random.default_rng(seed), (replications, 400)
    is_candidate = random.permuted(np.tile(np.arange(400) % 2 == 1, (replications, 1)), axis=1)
    values = np.cumsum(random.normal(0, 1, shape), axis=1) + random.normal(100, 1, shape)
    studies = np.repeat(np.arange(replications), 400)
    frame = pd.DataFrame({"study": studies, "system": np.where(is_candidate, "b", "a").ravel(), "x": values.ravel()})
    spec = {"design": "unpaired", "measure": "x", "compare_by": "system", "baseline": "a", "for_each": "study"}
    effects = [one.effect for one in howsure.analyze(spec | {"multiplicity": "none"}, frame).findings]
    sides = (values[chosen].reshape(replications, -1) for chosen in (is_candidate, ~is_candidate))
    plain = stats.ttest_ind(*sides, axis=1, equal_var=False).confidence_interval()
    widths = np.array([one.high - one.low for one in effects]) / (plain.high - plain.low)
    return float(np.mean([one.low <= 0 <= one.high for one in effects])), float(np.median(widths))


def false_alarms(replications: int, seed: int = 0) -> tuple[float, float]:
    """The share of suites of 30 unchanged benchmarks with any finding: howsure's, and unadjusted t tests'."""
    random, alarms = np.random.default_rng(seed), []
    for _ in range(replications):
        result, values = _suite(30, 10, random, 0.0)
        plain = stats.ttest_ind(values[:, 0], values[:, 1], axis=1, equal_var=False).pvalue
        alarms.append((any(one.verdict == "supported" for one in result.findings), plain.min() < 0.05))
    ours, theirs = np.mean(alarms, axis=0)
    return float(ours), float(theirs)


def assurance(replications: int, seed: int = 0) -> tuple[float, float]:
    """How often a fresh study of size n_assured, and of size n, meets a target planned from a pilot of 10."""
    random, pilot = np.random.default_rng(seed), Scenario("normal", normal, 10, 100, keys={"accuracy": "2%"})

    def meets(n: int) -> bool:
        values = normal(random, (1, n))[0]
        return bool(stats.t.ppf(0.975, n - 1) * stats.sem(values) <= 0.02 * values.mean())

    plans = [one.plan for one in pilot.findings(pilot.systems(random, replications))]
    return float(np.mean([meets(plan.n_assured) for plan in plans])), float(np.mean([meets(plan.n) for plan in plans]))


def _target_row(replications: int, which: int) -> list[str]:
    def covers(name: str, scenario: Scenario) -> str:
        found = coverage(scenario, replications, which)
        return (
            f"| {name} | covers {found['covers']:.1%} | {format(found['plain'], '.1%') if 'plain' in found else ''} |"
        )

    if which == 0:
        rows = []
        for design in ("single", "unpaired"):
            found = coverage(Scenario("normal", normal, 30, 100 * (design == "single"), design), 4 * replications)
            ours = (
                f"covers {found['covers']:.1%}; equals the plain interval in {found['same']:.1%}; "
                f"any caveat in {found['caveats']:.1%}"
            )
            rows.append(f"| independent normal, n = 30, {design} | {ours} | {found['plain']:.1%} |")
        return [
            *rows,
            covers("AR(1), correlation 0.8, n = 200", Scenario("", autocorrelated(0.8), 200, 100)),
            covers("10 runs × 20 iterations, no `cluster_by`", Scenario("", nested(20), 200, 100)),
            covers("the same with `cluster_by`", Scenario("", nested(20), 200, 100, rows_per_cluster=20)),
            *(
                covers(
                    f"difference of {name}, lognormal, n = 100",
                    Scenario("", lognormal, 100, 0.2 * percentile(share), "unpaired", statistic, candidate=scaled),
                )
                for name, statistic, share in (("medians", "median", 0.5), ("p90", "p90", 0.9))
            ),
            f"| geometric mean, 10 benchmarks × 6 runs | covers {geomean_coverage(replications):.1%} | |",
        ]
    alarms, assured, mixed = false_alarms(replications), assurance(replications), shared_drift(replications)
    return [
        f"| two systems mixed through a shared drift | covers {mixed[0]:.1%}, at {mixed[1]:.2f}× the plain width | |",
        f"| 30 unchanged benchmarks × 10 runs | any false finding in {alarms[0]:.1%} | {alarms[1]:.1%} |",
        f"| size `n_assured`, from a pilot of 10 | meets the target in {assured[0]:.1%} | {assured[1]:.1%} at "
        "size `n` |",
    ]


def _method_row(replications: int, position: int) -> str:
    scenario = SCENARIOS[position]
    # Each bootstrap replication is itself 5,000 resamples.
    found = coverage(scenario, replications // (2 if scenario.keys is BOOTSTRAP else 1), position)
    method = scenario.keys.get("method", "known sigma" if scenario.keys else "")
    what = ", ".join(filter(None, [scenario.statistic, scenario.design, "relative" * scenario.is_relative, method]))
    ours = f"**{found['covers']:.1%}**" if found["covers"] < 0.93 else f"{found['covers']:.1%}"
    ours += f" (unbounded in {1 - found['bounded']:.0%})" * (found["bounded"] < 0.98)
    return (
        f"| {what} | {scenario.data} | {scenario.n} | {ours} | "
        f"{format(found['plain'], '.1%') if 'plain' in found else ''} |"
    )


def _question_rows(replications: int, position: int) -> list[str]:
    return list(QUESTIONS[position].rows(replications))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--replications", type=int, default=4000)
    parser.add_argument("--only", choices=["targets", "methods", "questions"])
    options = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        if options.only in (None, "targets"):
            print("| data | howsure | plain formula |\n|:--|:--|--:|")
            for rows in pool.map(partial(_target_row, options.replications), range(2)):
                print(*rows, sep="\n", flush=True)
        if options.only in (None, "methods"):
            print("\n| quantity | data | n | howsure | plain formula |\n|:--|:--|--:|--:|--:|")
            for row in pool.map(partial(_method_row, options.replications), range(len(SCENARIOS))):
                print(row, flush=True)
        if options.only in (None, "questions"):
            print("\n| data | howsure | plain formula |\n|:--|:--|--:|")
            for rows in pool.map(partial(_question_rows, options.replications // 2), range(len(QUESTIONS))):
                print(*rows, sep="\n", flush=True)


if __name__ == "__main__":
    main()
