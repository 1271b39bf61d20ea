"""How much each machine adds to one series, from neighbouring commits that ran on different machines.

A change in the code falls between one pair of neighbours, so the median over the pairs holds next to none of it.
"""

from typing import NamedTuple

import numpy as np

from howsure.numerics.series import Floats, Integers
from howsure.read.arrays import Flags

#: With fewer switches to and from a machine, its effect cannot be told from a change in the code.
FEWEST_SWITCHES = 4
#: A smaller effect than this many standard errors may be noise, and taking it out would add to the noise.
_SURE = 3
#: For normal noise: one over the 75th percentile of the standard normal.
_SD_PER_MAD = 1.4826
#: How many times each effect is estimated again, once all of its family are known.
_REFINEMENTS = 2


class Effects(NamedTuple):
    #: By machine: what it adds, beside the commonest of its family.
    added: Floats
    #: By machine: the commonest of those that it could be compared with, directly or through others.
    family: Integers


class _Switches(NamedTuple):
    """Each one twice, once as seen from either machine."""

    own: Integers
    other: Integers
    excess: Floats


def effects_of(commits: Integers, machines: Integers, values: Floats, count: int) -> Effects:
    """There is a value for each commit and machine, oldest first. `machines` are codes below `count`."""
    added, family = np.zeros(count), np.arange(count)
    switches, noise = _switches(commits, machines, values)
    is_open = np.bincount(switches.own, minlength=count) >= FEWEST_SWITCHES
    uses = np.bincount(machines, minlength=count)
    while is_open.any():
        first = int(np.argmax(uses * is_open))
        is_open[first], members = False, []
        while (machine := _best_known(switches, family == first, is_open)) is not None:
            added[machine] = _effect(switches, machine, family == first, added, noise)
            family[machine], is_open[machine] = first, False
            members.append(machine)
        # The first to join were set against only a few of the others.
        refinements = _REFINEMENTS if len(members) > 1 else 0
        for machine in members * refinements:
            added[machine] = _effect(switches, machine, family == first, added, noise)
    return Effects(added, family)


def _switches(commits: Integers, machines: Integers, values: Floats) -> tuple[_Switches, float]:
    """Net of any steady creep, and with the standard deviation of a difference on one machine."""
    by_machine = np.argsort(machines, kind="stable")
    is_same = np.diff(machines[by_machine]) == 0
    steps, gaps = np.diff(values[by_machine])[is_same], np.diff(commits[by_machine])[is_same]
    creep = float(np.median(steps / gaps)) if len(steps) else 0.0
    noise = _SD_PER_MAD * float(np.median(np.abs(steps - creep * gaps))) if len(steps) else 0.0
    at = np.flatnonzero(np.diff(machines))
    before, after, rise = machines[at], machines[at + 1], np.diff(values - creep * commits)[at]
    return _Switches(np.append(after, before), np.append(before, after), np.append(rise, -rise)), noise


def _best_known(switches: _Switches, is_member: Flags, is_open: Flags) -> int | None:
    """The open machine with the most switches to the members, if it has enough."""
    links = np.bincount(switches.own[is_member[switches.other]], minlength=len(is_open)) * is_open
    return int(links.argmax()) if links.max() >= FEWEST_SWITCHES else None


def _effect(switches: _Switches, machine: int, is_member: Flags, added: Floats, noise: float) -> float:
    chosen = (switches.own == machine) & is_member[switches.other]
    effect = float(np.median(switches.excess[chosen] + added[switches.other[chosen]]))
    return effect if abs(effect) > _SURE * noise / np.sqrt(chosen.sum()) else 0.0
