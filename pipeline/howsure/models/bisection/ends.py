"""Whether the two ends differ, and in which metric. A metric is one measure of one benchmark."""

from collections.abc import Sequence
from typing import NamedTuple

from howsure.models.bisection.pairs import Pair, TrimmedMean, compare

#: A quiet improvement shows sooner than a noisy regression, so it waits this many blocks for one to appear.
PATIENCE = 30


class Ends(NamedTuple):
    """One metric's runs at the two ends."""

    pairs: Sequence[Pair]
    #: 1 if higher is worse, -1 if lower is, and 0 if nobody has said.
    worse: int
    #: Two builds of the same code can differ by this share, so a smaller change is not looked for.
    smallest: float


class Choice(NamedTuple):
    #: The position of the metric to search. With no change, that of the one that came nearest to being worse.
    metric: int
    #: 1 if it rose, -1 if it fell, and 0 if no metric surely changed.
    sign: int
    #: Whether more blocks should be taken before acting on this.
    is_open: bool
    #: The other metrics that surely got worse.
    others: tuple[int, ...] = ()


def sign_of(change: TrimmedMean, smallest: float) -> int:
    """0 unless the change is sure, and either exact or large enough."""
    if abs(change.value) < smallest and change.low != change.high:
        return 0
    if change.low > 0:
        return 1
    return -1 if change.high < 0 else 0


def choose(metrics: Sequence[Ends], alpha: float) -> Choice:
    """The metric to search: of those that surely got worse, the one with the highest lower bound.

    If none got worse, the same among those that surely got better.
    """
    changes = [compare(metric.pairs, alpha / len(metrics)) for metric in metrics]
    signs = [sign_of(change, metric.smallest) for change, metric in zip(changes, metrics, strict=True)]
    blocks = max(len(metric.pairs) for metric in metrics)
    changed = [at for at, sign in enumerate(signs) if sign]
    changed.sort(key=lambda at: changes[at].times(signs[at]).low, reverse=True)
    if worse := [at for at in changed if signs[at] != -metrics[at].worse]:
        return Choice(worse[0], signs[worse[0]], is_open=False, others=tuple(worse[1:]))
    could_yet_change = any(
        not sign and max(-change.low, change.high) >= metric.smallest
        for sign, change, metric in zip(signs, changes, metrics, strict=True)
    )
    if changed:
        return Choice(changed[0], signs[changed[0]], is_open=could_yet_change and blocks < PATIENCE)
    nearest = max(range(len(changes)), key=lambda at: changes[at].times(metrics[at].worse or 1).high)
    return Choice(nearest, 0, is_open=could_yet_change)
