"""False alarms of the check of the split, and the power that plans for unequal splits deliver, on simulated users."""

from collections.abc import Iterator

import numpy as np

import howsure

RATE = 0.1
TENTH = {"A": 0.9, "B": 0.1}


def analysed(counts: dict[str, int], rates: dict[str, float], generator: np.random.Generator, **keys: object):
    summary = {name: {"n": int(n), "successes": int(generator.binomial(n, rates[name]))} for name, n in counts.items()}
    return howsure.analyze({"design": "unpaired", "sampled": "users", "summary": summary, **keys}).findings[0]


def called_broken(users: int, shares: dict[str, float], kept: float, replications: int) -> float:
    """B keeps only the share `kept` of its users."""
    generator, alarms = np.random.default_rng(0), 0
    for _ in range(replications):
        counts = dict(zip(shares, generator.multinomial(users, list(shares.values())), strict=True))
        counts["B"] = generator.binomial(counts["B"], kept)
        found = analysed(counts, dict.fromkeys(shares, RATE), generator, allocation=shares)
        alarms += any(caveat.code == "sample_ratio" for caveat in found.caveats)
    return alarms / replications


def power_as_planned(replications: int) -> float:
    spec = {"design": "unpaired", "assume": {name: {"proportion": RATE} for name in TENTH}, "allocation": TENTH}
    counts = howsure.analyze(spec | {"power": {"effect": "2pp"}}).findings[0].plan.n_by_system
    generator, rates = np.random.default_rng(0), {"A": RATE, "B": RATE + 0.02}
    return float(np.mean([analysed(counts, rates, generator).verdict == "supported" for _ in range(replications)]))


def rows(replications: int) -> Iterator[str]:
    for name, users, shares, kept in (
        ("a sound 90/10 split of 20,000 users", 20_000, TENTH, 1.0),
        ("an even split of 100,000 users, of whom B loses 3%", 100_000, {"A": 0.5, "B": 0.5}, 0.97),
    ):
        yield f"| {name} | called broken in {called_broken(users, shares, kept, replications):.2%} | |"
    yield f"| a 90/10 split planned for 80% power, 10% against 12% | power {power_as_planned(replications):.1%} | |"


if __name__ == "__main__":
    print(*rows(2000), sep="\n")
