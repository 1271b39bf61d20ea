"""How two series over the same units vary together. With their own summaries, that gives any blend of the two."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from howsure.numerics.series import Floats, Series


class Comoments(NamedTuple):
    n: int
    means: Floats
    #: Sums of the products of two deviations from the means, and of three. Each index picks a series.
    squares: Floats
    cubes: Floats
    #: Sums of the products of steps between neighbours.
    steps: Floats
    first: Floats
    last: Floats

    @staticmethod
    def of(values: Floats, companion: Floats) -> "Comoments":
        both = np.stack([values, companion])
        means = both.mean(axis=1)
        centred, steps = both - means[:, None], np.diff(both)
        cubes = np.array([_products(centred * own, centred) for own in centred])
        first, last = both[:, 0].copy(), both[:, -1].copy()
        return Comoments(len(values), means, _products(centred, centred), cubes, _products(steps, steps), first, last)

    def followed_by(self, later: "Comoments") -> "Comoments":
        n, step = self.n + later.n, later.first - self.last
        means = self.means + (later.means - self.means) * later.n / n
        (squares, cubes), (more_squares, more_cubes) = self._about(means), later._about(means)
        steps = self.steps + later.steps + np.outer(step, step)
        return Comoments(n, means, squares + more_squares, cubes + more_cubes, steps, self.first, later.last)

    def _about(self, centre: Floats) -> tuple[Floats, Floats]:
        gap = self.means - centre
        gaps, mixed = self.n * np.outer(gap, gap), np.multiply.outer(gap, self.squares)
        cubes = self.cubes + mixed + mixed.transpose(1, 0, 2) + mixed.transpose(1, 2, 0) + np.multiply.outer(gap, gaps)
        return self.squares + gaps, cubes


def _products(rows: Floats, others: Floats) -> Floats:
    return np.array([[row @ other for other in others] for row in rows])


class Companion(NamedTuple):
    """A measure's second column: its denominator, or its covariate."""

    units: Series
    comoments: Comoments


def blend(values: Series, companion: Companion, slope: float, scale: float, mean: float) -> Series:
    """The summary of scale × (values − slope × companion), moved to this mean. Its extremes stay those of `values`."""
    other, together = companion
    weights = np.array([scale, -scale * slope])
    m2 = float(weights @ together.squares @ weights)
    return replace(
        values,
        mean=mean,
        # Where the companion explains everything, what is left is rounding error.
        m2=m2 if m2 > 1e-12 * scale**2 * values.m2 else 0.0,
        m3=float(together.cubes @ weights @ weights @ weights),
        first=mean + float(weights @ (together.first - together.means)),
        last=mean + float(weights @ (together.last - together.means)),
        steps=max(float(weights @ together.steps @ weights), 0.0),
        batches=scale * (values.batches - slope * other.batches),
        thinned=mean + scale * (values.thinned - values.mean - slope * (other.thinned - other.mean)),
    )
