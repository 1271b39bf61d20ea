"""Whether a label tends to follow itself, so that the rows are worth fewer than they number."""

import math

import numpy as np

from howsure.numerics.series import Floats

_FEWEST_ROWS = 20
#: Chance gives so many more repeats than usual about once in 200 sequences.
_CRITICAL_Z = 2.576


def design_effect_of(counts: Floats, changes: int) -> float:
    """How many rows are worth one independent row, if each repeats the last with a fixed chance.

    `counts` are by label, and `changes` is how many rows differ from the one before.
    It is 1 without clear evidence of streaks, and for rows sorted by label, whose order says nothing.
    """
    n = int(counts.sum())
    if n < _FEWEST_ROWS or changes < np.count_nonzero(counts):
        return 1.0
    squares, cubes = (float(((counts / n) ** power).sum()) for power in (2, 3))
    # The mean and the large-sample variance of the number of changes, over all orders of these rows.
    usual, variance = n * (1 - squares), n * (squares + squares**2 - 2 * cubes)
    # The half is a correction for continuity.
    if usual - changes - 0.5 <= _CRITICAL_Z * math.sqrt(max(variance, 0.0)):
        return 1.0
    correlation = 1 - changes / usual
    return (1 + correlation) / (1 - correlation)
