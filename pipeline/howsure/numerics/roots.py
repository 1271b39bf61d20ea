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


def find_root_from(function: Callable[[float], float], one: float, other: float, starts: tuple[float, float]) -> float:
    """As `find_root`, in half the steps, for a smooth function with one root and two points that are near it.

    It takes secant steps from those points. Should they stray or stall, it searches the whole bracket.
    """
    root = _by_secants(function, *starts, min(one, other), max(one, other))
    return find_root(function, one, other) if root is None else root


def _by_secants(
    function: Callable[[float], float], previous: float, latest: float, lowest: float, highest: float
) -> float | None:
    if not (lowest <= previous <= highest and lowest <= latest <= highest):
        return None
    at_previous = function(previous)
    for _ in range(8):
        at_latest = function(latest)
        if not 0 < abs(rise := at_latest - at_previous) < math.inf:
            return None
        guess = latest - at_latest * (latest - previous) / rise
        if not lowest < guess < highest:
            return None
        # The error that is left is about the product of the last two steps.
        if abs(guess - latest) <= 1e-10 * abs(guess) and abs(latest - previous) <= 1e-4 * abs(guess):
            return guess
        previous, at_previous, latest = latest, at_latest, guess
    return None


def last_positive(function: Callable[[int], float], near: int, far: int) -> int | None:
    """The last whole number before `far` at which a falling function is above zero. None if it is not at `near`.

    It is what bisection would find, in a third of the steps where the function is about straight.
    """
    at_near = function(near)
    if not at_near > 0:
        return None
    latest, at_latest, guess, steps = near, at_near, near + (far - near) // 16, 0
    while far - near > 1:
        guess = min(max(guess, near + 1), far - 1)
        at_guess, steps = function(guess), steps + 1
        near, far = (guess, far) if at_guess > 0 else (near, guess)
        fall = at_latest - at_guess
        crossing = guess + at_guess * (guess - latest) / fall if 0 < abs(fall) < math.inf else math.nan
        latest, at_latest = guess, at_guess
        guess = math.floor(crossing) if near <= crossing <= far and steps % 8 else (near + far) // 2
    return near
