"""Whether intervals stay valid when people look as they go, on simulated data.

    python benchmarks/sequential.py [--replications 2000] [--tables default tuned widths gates stops]

Looking a thousand times at each of thousands of studies is too slow for the public API, so the first two tables feed
the same boundary with running sums. They are checked against the API at n = 300.
"""

import argparse
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import stats

import howsure
from howsure.intervals.binomial import BetaMixture
from howsure.intervals.percentiles.anytime import AnytimeOrderStatistics
from howsure.intervals.percentiles.mover import Percentile
from howsure.intervals.percentiles.order_statistics import OrderStatistics
from howsure.intervals.percentiles.paired import PairedPercentile
from howsure.intervals.scores import miettinen_nurminen, tango
from howsure.numerics.reference import ANYTIME, Anytime
from howsure.numerics.samples import Sample
from howsure.numerics.series import Moments
from howsure.numerics.skew import Tail
from howsure.results import Finding
from howsure.runner import stopping
from scenarios import Scenario, events, heavy_tailed, lognormal, normal, partly_shared, scaled, spiky

FIRST, LAST, MIDDLE = 10, 1000, 300
COUNTS = np.arange(1, LAST + 1)
SEQUENTIAL = {"sequential": True}


def exponential(random: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    return random.exponential(1, shape)


SCENARIOS = [
    Scenario("normal", normal, LAST, 100),
    Scenario("heavy-tailed", heavy_tailed, LAST, 100),
    Scenario("exponential", exponential, LAST, 1),
    Scenario("lognormal", lognormal, LAST, float(np.exp(0.5))),
    Scenario("normal", normal, LAST, 20, "paired", candidate=scaled),
    Scenario("normal", normal, LAST, 20, "unpaired", candidate=scaled),
    Scenario("lognormal", lognormal, LAST, 0.2, "paired", is_relative=True, candidate=partly_shared),
    Scenario("lognormal", lognormal, LAST, 0.2, "unpaired", is_relative=True, candidate=scaled),
    *(
        Scenario(f"rate {rate:.0%}", events(rate), LAST, rate * (design == "single"), design, "proportion")
        for design in ("single", "paired", "unpaired")
        for rate in (0.5, 0.05)
    ),
    Scenario("2% spikes", spiky, LAST, 10.4),
]
PERCENTILES = [
    Scenario("lognormal", lognormal, LAST, 1, statistic="median"),
    Scenario("lognormal", lognormal, LAST, float(stats.lognorm.ppf(0.9, 1)), statistic="p90"),
    Scenario("lognormal", lognormal, LAST, 0.2, "unpaired", "median", True, scaled),
    Scenario("lognormal", lognormal, LAST, 0.2, "paired", "median", True, partly_shared),
    Scenario("lognormal", lognormal, LAST, 0.2, "paired", "p90", True, partly_shared),
]


def _running(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean, its squared standard error and the skewness, after each value."""
    mean, square, cube = (np.cumsum(values**power, axis=1) / COUNTS for power in (1, 2, 3))
    variance = square - mean**2
    with np.errstate(divide="ignore", invalid="ignore"):
        return mean, variance / np.maximum(COUNTS - 1, 1), (cube - 3 * mean * variance - mean**3) / variance**1.5


def _skewness_of_residuals(baseline: np.ndarray, candidate: np.ndarray) -> np.ndarray:
    """Of candidate - ratio × baseline after each pair, with the ratio as estimated so far."""
    ratio = np.cumsum(candidate, axis=1) / np.cumsum(baseline, axis=1)

    def moment(power: int) -> np.ndarray:
        return sum(
            math.comb(power, k) * (-ratio) ** k * np.cumsum(candidate ** (power - k) * baseline**k, axis=1) / COUNTS
            for k in range(power + 1)
        )

    with np.errstate(divide="ignore", invalid="ignore"):
        return moment(3) / moment(2) ** 1.5


def _per_state(function: Callable[..., float], *states: np.ndarray) -> np.ndarray:
    """Counts repeat across studies, so each distinct state is computed once."""
    keys = np.ravel_multi_index(
        [np.broadcast_to(state, states[0].shape).astype(int) for state in states], [LAST + 1] * len(states)
    )
    distinct, where = np.unique(keys, return_inverse=True)
    results = np.array(
        [
            function(*map(int, state))
            for state in zip(*np.unravel_index(distinct, [LAST + 1] * len(states)), strict=True)
        ]
    )
    return results[where].reshape(keys.shape)


def misses(scenario: Scenario, systems: list[np.ndarray], anytime: Anytime = ANYTIME) -> tuple[np.ndarray, np.ndarray]:
    """For each study and each n: whether the sequence excludes the truth, and whether the plain interval does."""
    ratio, offset = (1 + scenario.truth, 0) if scenario.is_relative else (1, scenario.truth)
    series = {
        "single": systems,
        "paired": [systems[-1] - ratio * systems[0]],
        "unpaired": [-ratio * systems[0], systems[-1]],
    }
    means, errors, skews = zip(*map(_running, series[scenario.design]), strict=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        statistic = np.abs(sum(means) - offset) / np.sqrt(sum(errors))
        df = np.nan_to_num(sum(errors) ** 2 / sum(error**2 for error in errors), nan=1.0) * np.maximum(COUNTS - 1, 1)
    plain = statistic > stats.t.isf(0.025, np.maximum(COUNTS - 1, 1) * len(means))
    if scenario.statistic == "mean":
        # The boundary is never below z, so only these few need it.
        suspect, wrong = statistic > 2, np.zeros(statistic.shape, bool)
        n = np.broadcast_to(COUNTS, statistic.shape)
        critical = np.vectorize(anytime.critical, otypes=[float])(0.025, df[suspect], n[suspect])
        if scenario.design == "paired" and scenario.is_relative:
            skews = (_skewness_of_residuals(*systems),)
        weight = np.array([Tail(1.0, is_watched=True).weight(count) for count in COUNTS])
        with np.errstate(divide="ignore", invalid="ignore"):
            skew_weight = weight * sum(
                skew * (error / sum(errors)) ** 1.5 for skew, error in zip(skews, errors, strict=True)
            )
            towards_truth = np.maximum(skew_weight * np.sign(offset - sum(means)), 0)[suspect]
            wrong[suspect] = statistic[suspect] > critical * (1 + towards_truth * critical)
        return wrong, plain
    sums = [np.cumsum(values, axis=1) for values in systems]
    if scenario.design == "single":

        def p_value(wins: int, n: int) -> float:
            mixture = BetaMixture(wins / n, n, anytime)
            return min(mixture.p_above(scenario.truth), mixture.p_below(scenario.truth))

        return _per_state(p_value, sums[0], COUNTS) < 0.025, plain
    if scenario.design == "paired":
        changes = [np.cumsum(systems[at] > systems[1 - at], axis=1) for at in (0, 1)]
        score = _per_state(lambda lost, gained, n: tango(lost / n, gained / n, n, 0.0), *changes, COUNTS)
    else:
        # A score statistic is within a hair of the plain one, so the rest cannot be near the boundary.
        near = [np.where(statistic > 2, wins, 0) for wins in sums]
        score = _per_state(lambda one, other, n: miettinen_nurminen(one / n, n, other / n, n, 0.0), *near, COUNTS)
    return np.abs(score) > np.array([anytime.critical(0.025, np.inf, n) for n in COUNTS]), plain


def _percentile_misses(
    scenario: Scenario, systems: list[np.ndarray], kind: Callable[..., OrderStatistics]
) -> np.ndarray:
    """For each study and each n, whether the interval excludes the truth.

    One system is judged at every n, by its running count. A comparison has no running form, so it is judged each time
    the data has grown by a tenth.
    """
    quantile = {"median": 0.5, "p90": 0.9}[scenario.statistic]

    def part(values: np.ndarray) -> OrderStatistics:
        return kind(Sample("", Moments(len(values), 0.0, 1.0), len(values), columns={"value": values}), quantile, None)

    if scenario.design == "single":
        parts = [part(np.zeros(n)) for n in COUNTS]
        below = np.cumsum(systems[0] < scenario.truth, axis=1)
        p_values = _per_state(lambda k, n: min(parts[n - 1].chance(k, 0), parts[n - 1].chance(n - k, 1)), below, COUNTS)
        return p_values < 0.025
    wrong = np.zeros(systems[0].shape, bool)
    looks = {MIDDLE, *np.geomspace(FIRST, LAST, 49).round().astype(int)}
    for study, n in itertools.product(range(len(wrong)), looks):
        baseline, candidate = (part(values[study, :n]) for values in systems)
        is_paired = scenario.design == "paired"
        method = PairedPercentile(baseline, candidate) if is_paired else Percentile((baseline, candidate))
        low, high = method.relative(0.025).bounds(0.025)
        wrong[study, n - 1] = not low <= scenario.truth <= high
    return wrong


def _ever(wrong: np.ndarray) -> float:
    return float(wrong[:, FIRST - 1 :].any(axis=1).mean())


def _check_against_api(scenario: Scenario, findings: Sequence[Finding], wrong: np.ndarray) -> None:
    if [not scenario.covers(finding) for finding in findings] != wrong[: len(findings), MIDDLE - 1].tolist():
        raise AssertionError("the running sums disagree with the API")


def ever_wrong(scenario: Scenario, replications: int, seed: int = 0) -> tuple[float, float, float]:
    """The share of studies ever wrong, the same for the plain interval, and the ratio of widths at n = 300."""
    systems = scenario.systems(np.random.default_rng(seed), replications)
    if scenario in PERCENTILES:
        wrong, plain = (
            _percentile_misses(scenario, systems, kind) for kind in (AnytimeOrderStatistics, OrderStatistics)
        )
    else:
        wrong, plain = misses(scenario, systems)
    early = [values[:200, :MIDDLE] for values in systems]
    keys = {"check_dependence": False}
    fixed, anytime = (replace(scenario, keys=keys | more).findings(early) for more in ({}, SEQUENTIAL))
    _check_against_api(scenario, anytime, wrong)
    widths = np.median([one.plan.half_width / other.plan.half_width for one, other in zip(anytime, fixed, strict=True)])
    return _ever(wrong), _ever(plain), float(widths)


def ever_wrong_tuned(scenario: Scenario, replications: int, tuned_to: int, seed: int = 0) -> float:
    systems, anytime = scenario.systems(np.random.default_rng(seed), replications), Anytime(tuned_to)
    if scenario in PERCENTILES:
        wrong = _percentile_misses(scenario, systems, partial(AnytimeOrderStatistics, anytime=anytime))
    else:
        wrong, _ = misses(scenario, systems, anytime)
    # A budget that nothing cuts short is the plainest way to state a size. The commands are never run.
    run = {"commands": dict.fromkeys("ab"[: len(systems)], "true"), "budget": tuned_to}
    planned = replace(scenario, keys=SEQUENTIAL | {"check_dependence": False, "run": run})
    _check_against_api(scenario, planned.findings([values[:200, :MIDDLE] for values in systems]), wrong)
    return _ever(wrong)


def ever_wrong_in_a_large_study(replications: int, seed: int = 0) -> float:
    """Normal values, with a plan for a million. They are looked at after every thousand, up to ten million."""
    random, anytime, step = np.random.default_rng(seed), Anytime(10**6), 1000
    counts = np.arange(step, 10**7 + 1, step)
    # With so many values the spread is as good as known, and a thousand of them can be drawn as their sum.
    limits = np.array([anytime.critical(0.025, math.inf, n) for n in counts]) * np.sqrt(counts / step)
    return float(np.mean([(abs(random.normal(size=len(counts)).cumsum()) > limits).any() for _ in range(replications)]))


def width_with_a_plan(n: int, planned: int | None) -> float:
    """Of the interval for two rates of 10% with n users each, over the ordinary interval's."""
    counts = {"n": n, "successes": n // 10}
    fixed = {"design": "unpaired", "summary": {"a": counts, "b": counts}}
    plan = {}
    if planned:
        # The accuracy that takes about this many users, at 3.04 standard errors.
        accuracy = f"{304 * math.sqrt(2 * 0.1 * 0.9 / planned):.6f}pp"
        plan = {"assume": {"a": {"proportion": 0.1}, "b": {"proportion": 0.1}}, "accuracy": accuracy}
    anytime, plain = (howsure.analyze(spec).findings[0].plan.half_width for spec in (fixed | SEQUENTIAL | plan, fixed))
    return anytime / plain


def blocks_to_decide(anytime: Anytime, gap: float, replications: int, seed: int = 0) -> float:
    """The median, for a one-sided 95% bound on normal pairs whose mean is `gap` standard deviations from the limit."""
    mean, error, _ = _running(np.random.default_rng(seed).normal(gap, 1, (replications, LAST)))
    limits = np.array([anytime.critical(0.05, n - 1, n) if n >= FIRST else math.inf for n in COUNTS])
    with np.errstate(invalid="ignore"):
        is_decided = mean > limits * np.sqrt(error)
    return float(np.median(np.where(is_decided.any(axis=1), is_decided.argmax(axis=1) + 1, math.inf)))


def coverage_at_stop(scenario: Scenario, replications: int, seed: int = 0) -> tuple[float, float]:
    """The coverage when `until: accuracy` stops, by the loop's own rule and looks, and the mean n."""
    systems = scenario.systems(np.random.default_rng(seed), replications)
    stopper, covered, counts, n = stopping.Stopper("accuracy", is_sequential=False), [], [], 1
    studies = np.arange(replications)
    while len(studies):
        findings = scenario.findings([values[studies, :n] for values in systems])
        findings = [replace(one, group={"study": str(study)}) for one, study in zip(findings, studies, strict=True)]
        stops = np.array([stopper.is_settled(one) or n >= scenario.n for one in findings])
        covered += [scenario.covers(one) for one, stop in zip(findings, stops, strict=True) if stop]
        counts += [n] * int(stops.sum())
        studies, n = studies[~stops], stopping.next_look(n)
    return float(np.mean(covered)), float(np.mean(counts))


def _what(scenario: Scenario) -> str:
    return f"{scenario.statistic}, {scenario.design}{', relative' * scenario.is_relative} | {scenario.data}"


def default_table(replications: int) -> None:
    print("| quantity | data | ever wrong | plain interval ever wrong | width at n = 300 |\n|:--|:--|--:|--:|--:|")
    for seed, scenario in enumerate(SCENARIOS + PERCENTILES):
        ours, plain, width = ever_wrong(scenario, replications, seed)
        print(f"| {_what(scenario)} | {ours:.1%} | {plain:.1%} | {width:.2f}× |", flush=True)


def tuned_table(replications: int) -> None:
    print("| quantity | data | ever wrong, tuned to 1,000 |\n|:--|:--|--:|")
    for seed, scenario in enumerate(SCENARIOS + PERCENTILES):
        print(f"| {_what(scenario)} | {ever_wrong_tuned(scenario, replications, LAST, seed):.1%} |", flush=True)
    print(f"\nTuned to a million, and watched to ten million: {ever_wrong_in_a_large_study(replications):.1%}")


def widths_table(replications: int) -> None:
    print("| users in each system | no plan | planned for these | planned for a million |\n|--:|--:|--:|--:|")
    for n in (10**3, 10**4, 10**5, 10**6, 10**7):
        print(f"| {n:,} | " + " | ".join(f"{width_with_a_plan(n, plan):.2f}×" for plan in (None, n, 10**6)) + " |")


def gates_table(replications: int) -> None:
    gaps = (3, 1, 0.5, 0.25, 0.1)
    print("| tuned to | " + " | ".join(f"{gap} sd" for gap in gaps) + " |\n|--:|" + "--:|" * len(gaps))
    for size in (100, 200, 500, 1000, 10_000):
        blocks = (blocks_to_decide(Anytime(size), gap, replications) for gap in gaps)
        print(f"| {size:,} | " + " | ".join(f"{count:.0f}" for count in blocks) + " |")


def stops_table(replications: int) -> None:
    print("| design | data | accuracy | mean n at the stop | covers |\n|:--|:--|--:|--:|--:|")
    stops = [replace(SCENARIOS[0], keys={"accuracy": accuracy}) for accuracy in ("6%", "4%", "2%")]
    stops += [replace(SCENARIOS[4], keys={"accuracy": "7%"}), replace(SCENARIOS[2], keys={"accuracy": "30%"})]
    for seed, scenario in enumerate(stops):
        covers, n = coverage_at_stop(scenario, replications, seed)
        print(
            f"| {scenario.design} | {scenario.data} | {scenario.keys['accuracy']} | {n:.0f} | {covers:.1%} |",
            flush=True,
        )


TABLES = {
    "default": default_table,
    "tuned": tuned_table,
    "widths": widths_table,
    "gates": gates_table,
    "stops": stops_table,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--replications", type=int, default=2000)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    arguments = parser.parse_args()
    for name in arguments.tables:
        TABLES[name](arguments.replications)
        print()


if __name__ == "__main__":
    main()
