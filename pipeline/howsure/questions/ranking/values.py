"""The value that stands for each system. Paired systems that answered different keys are put on the same ones,
where that makes a difference.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from howsure.caveats import Adjusted, TimedOut
from howsure.numerics.series import Floats
from howsure.results import Finding, System
from howsure.statistics import named

#: As a share of a 95% interval's width, this is under half a standard error.
_NEGLIGIBLE = 0.1


class Values(NamedTuple):
    systems: list[System]
    #: The system whose keys they are for, if the keys differ.
    on_keys_of: str | None = None
    #: The systems that lack some of those keys.
    estimated: frozenset[str] = frozenset()


def values_of(names: Sequence[str], pairs: Sequence[Finding]) -> Values:
    #: Each system, as its pair with each other one saw it.
    seen: dict[str, dict[str, System]] = {name: {} for name in names}
    for pair in pairs:
        for own, other in (pair.systems, pair.systems[::-1]):
            if own.value is not None:
                seen[own.name][other.name] = own
    fullest = {name: max(seen[name].values(), key=lambda one: one.rows, default=System(name, 0, 0)) for name in names}
    plain = Values(list(fullest.values()))
    # Each pair fits its own slope to a covariate, which moves a system's value though its rows are the same.
    is_adjusted = any(pair.caveat(Adjusted) for pair in pairs)
    views = [(one, fullest[name]) for name in names for one in seen[name].values()]
    if all(one.rows == whole.rows and (is_adjusted or _are_equal(one, whole)) for one, whole in views):
        return plain
    most = max(one.n for one in fullest.values())
    # The fewer keys a system has, the likelier that the others have them all, and that no value is an estimate.
    choices = sorted((one for one in fullest.values() if 2 * one.n >= most), key=lambda one: one.n)
    tried = (_on_keys_of(one, seen, fullest, pairs[0]) for one in choices)
    signs = _signs(names, pairs)
    common = min(tried, key=lambda values: _contradictions(values, signs))
    is_harmless = all(map(_is_near, plain.systems, common.systems))
    return plain if is_harmless and _contradictions(plain, signs) <= _contradictions(common, signs) else common


def _is_near(own: System, moved: System) -> bool:
    """Whether the keys that it lacks move its value by too little to matter, beside its interval."""
    if own.value is None or moved.value is None or own.low is None or own.high is None:
        return own.value == moved.value
    return abs(moved.value - own.value) <= _NEGLIGIBLE * (own.high - own.low)


def _are_equal(one: System, other: System) -> bool:
    return math.isclose(one.value or 0.0, other.value or 0.0)


def _on_keys_of(
    reference: System, seen: dict[str, dict[str, System]], fullest: dict[str, System], example: Finding
) -> Values:
    systems, estimated = [], set()
    for name, whole in fullest.items():
        own, shared = seen[name].get(reference.name), seen[reference.name].get(name)
        if own and shared and not _are_equal(shared, reference):
            # A penalty is the same on any key, so it cannot be scaled.
            carried = _carried(own, shared, reference, named(example.statistic).is_share)
            own = replace(own, value=own.value if example.caveat(TimedOut) else carried, low=None, high=None)
            estimated.add(name)
        systems.append(own or whole)
    return Values(systems, reference.name, frozenset(estimated))


def _carried(own: System, shared: System, whole: System, is_share: bool) -> float:
    """Moved as the reference's value moves, from the keys that the two share to all of its own."""
    value, start, end = (one.value or 0.0 for one in (own, shared, whole))
    if is_share:
        return min(max(value + end - start, 0.0), 1.0)
    return value * end / start if min(value, start, end) > 0 else value + end - start


def _signs(names: Sequence[str], pairs: Sequence[Finding]) -> Floats:
    """Of each column's system less each row's, on the keys that the two share."""
    position, signs = {name: at for at, name in enumerate(names)}, np.zeros((len(names), len(names)))
    for pair in pairs:
        earlier, later = (position[system.name] for system in pair.systems)
        signs[earlier, later] = np.sign(pair.effect.value or 0)
    return signs


def _contradictions(values: Values, signs: Floats) -> int:
    """How many pairs the values put the other way round."""
    shown = np.array([one.value for one in values.systems], dtype=float)
    return int(((shown - shown[:, None]) * signs < 0).sum())
