"""Ratios of totals, covariates and caps, on simulated users."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from howsure.intervals.method import Method
from howsure.numerics.samples import VALUE, Columns, Sample, Samples
from howsure.numerics.series import Series
from howsure.questions import load
from howsure.questions.sampled import drafts
from howsure.units import Case, Measurements

TAIL = 0.025
Draw = Callable[[np.random.Generator], list[Columns]]


def methods(measure: dict[str, object], draw: Draw, replications: int) -> Iterator[Method]:
    """All of an analysis but the reading of a file."""
    layout = {"design": "unpaired", "data": "any", "compare_by": "arm", "sampled": "users"}
    study = load(layout | {"measure": {"column": "y", "statistic": "mean", **measure}})
    generator = np.random.default_rng(0)
    for _ in range(replications):
        systems = tuple(
            Sample(name, Series.of(columns[VALUE]), len(columns[VALUE]), columns=columns)
            for name, columns in zip("AB", draw(generator), strict=True)
        )
        yield drafts(Measurements(study, [Case(0, {}, Samples(systems))], "data"))[0].method


def clicks(generator: np.random.Generator) -> list[Columns]:
    views = generator.integers(1, 51, (2, 100))
    clicked = generator.binomial(views, generator.beta(2, 8, views.shape))
    return [{VALUE: own.astype(float), "per": per.astype(float)} for own, per in zip(clicked, views, strict=True)]


def spend(correlation: float, gain: float, generator: np.random.Generator) -> list[Columns]:
    before, noise = generator.normal(size=(2, 2, 200))
    after = 5 + correlation * before + np.sqrt(1 - correlation**2) * noise
    return [{VALUE: after[0], "covariate": before[0]}, {VALUE: after[1] + gain, "covariate": before[1]}]


def revenue(generator: np.random.Generator) -> list[Columns]:
    values = generator.lognormal(3, 1.2, (2, 2000)) * (generator.random((2, 2000)) < 0.05)
    return [{VALUE: own} for own in values]


def _covered(bounds: np.ndarray, truth: float) -> str:
    return f"{np.mean((bounds[:, 0] <= truth) & (truth <= bounds[:, 1])):.1%}"


def _effects(measure: dict[str, object], draw: Draw, replications: int) -> np.ndarray:
    return np.array([method.effect.bounds(TAIL) for method in methods(measure, draw, replications)])


def rows(replications: int) -> Iterator[str]:
    ratio = _effects({"per": "z"}, clicks, replications)
    yield f"| coverage: a ratio over 200 users with 1 to 50 events each | {_covered(ratio, 0)} | |"
    adjusted, plain = (_effects(keys, partial(spend, 0.7, 0), replications) for keys in ({"covariate": "z"}, {}))
    yield f"| coverage: a covariate with correlation 0.7 | {_covered(adjusted, 0)} | {_covered(plain, 0)} |"
    yield f"| width over the plain width: the same | {np.diff(adjusted).mean() / np.diff(plain).mean():.3f} | 1 |"
    doubled = (one.relative(TAIL) for one in methods({"covariate": "z"}, partial(spend, 0.95, 5), replications))
    changes = np.array([change.bounds(TAIL) for change in doubled if change])
    yield f"| coverage: a change of +100%, covariate with correlation 0.95 | {_covered(changes, 1)} | |"
    for name, keys in (("not capped", {}), ("capped at p99", {"cap": "p99"})):
        low, high = _effects(keys, revenue, replications).T
        tails = f"{np.mean(low > 0):.1%} and {np.mean(high < 0):.1%}"
        yield f"| false alarms in each tail: revenue that is 95% zeros, {name} | {tails} | |"


if __name__ == "__main__":
    print(*rows(4000), sep="\n")
