"""Bracketed root finding. Importing `scipy.optimize` for this would add a sixth to start-up."""

import math
from collections.abc import Callable


def find_root(function: Callable[[float], float], one: float, other: float) -> float:
    """Where `function` changes sign between two points; the end nearer to zero if it does not.

    The Illinois variant of false position, bisecting where the function is infinite or progress stalls.
    """
    at_one, at_other = function(one), function(other)
    if at_one == 0 or at_other == 0 or (at_one > 0) == (at_other > 0):
        return one if abs(at_one) <= abs(at_other) else other
    for step in range(400):
        guess = other - at_other * (other - one) / (at_other - at_one)
        if step % 8 == 7 or not math.isfinite(at_one + at_other + guess):
            guess = (one + other) / 2
        at_guess = function(guess)
        if (at_guess > 0) == (at_other > 0):
            at_one /= 2
        else:
            one, at_one = other, at_other
        other, at_other = guess, at_guess
        if at_guess == 0 or abs(other - one) <= 1e-14 * abs(other):
            break
    return other
