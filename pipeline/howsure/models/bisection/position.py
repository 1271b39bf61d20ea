"""The chance that each commit brought the change, and the commit that is most worth measuring next.

This is probabilistic bisection. A **probe** is measured in a block with both ends. If it lies nearer the bad end, the
commits up to it become likelier, by as much as the noise allows. A probe that says little moves little.
"""

from collections.abc import Collection, Sequence

import numpy as np

from howsure.models.bisection.pairs import Block, contrast, pairs_of
from howsure.numerics.series import Floats

#: The noise is taken to be Student's t with so few degrees of freedom, under which a spike is no surprise.
DEGREES = 4
#: No block moves the log of the odds by more, so that none decides alone.
MOST_EVIDENCE = 2.0
#: The noise is taken to be at least this share of the change, as an exact measure has none to divide by.
LEAST_NOISE = 0.1
#: A normal distribution's standard deviation, in median absolute deviations.
SD_PER_MAD = 1.4826
#: A build may be slow. So a new commit is built only if it splits the chances this many times better than any built.
RELUCTANCE_TO_BUILD = 10


def chances(blocks: Sequence[Block], good: int, bad: int, ruled_out: Collection[int]) -> Floats:
    """For each commit up to `bad`, the chance that it is the first at the new level."""
    ends = np.array([contrast(*pair) for pair in pairs_of(blocks, good, bad)])
    change = float(np.median(ends))
    spread = SD_PER_MAD * float(np.median(np.abs(ends - change)))
    # A probe's lean is how much nearer it lies to the bad end than to the good: about 2 × probe - good - bad. That has
    # the variance of 4 + 1 + 1 runs, which is 3 times that of the contrast between the ends.
    noise = max(spread * 3**0.5, LEAST_NOISE * abs(change)) or 1.0
    log_odds = np.zeros(bad + 1)
    for block in blocks:
        if len(block) == 3 and good in block and bad in block:
            probe = sorted(block)[1]
            lean = contrast(block[good], block[probe]) - contrast(block[probe], block[bad])
            if good < probe < bad:
                log_odds[: probe + 1] += _evidence(lean / noise, change / noise)
    impossible = [*range(good + 1), *(commit for commit in ruled_out if commit <= bad)]
    log_odds[impossible] = -np.inf
    odds: Floats = np.exp(log_odds - log_odds.max())
    return odds / float(odds.sum())


def _evidence(lean: float, change: float) -> float:
    """The log of how much likelier the lean is if the probe has the change (+change) than if not (-change)."""
    misfit_if_bad = np.log1p((lean - change) ** 2 / DEGREES)
    misfit_if_good = np.log1p((lean + change) ** 2 / DEGREES)
    evidence = (DEGREES + 1) / 2 * float(misfit_if_good - misfit_if_bad)
    return min(max(evidence, -MOST_EVIDENCE), MOST_EVIDENCE)


def best_probe(chance: Floats, usable: Sequence[int], built: Collection[int], broken: Collection[int]) -> int:
    """The commit that splits the chances most evenly, for what it costs."""
    up_to = np.cumsum(chance)

    def worth(commit: int) -> float:
        evenness = float(min(up_to[commit], 1 - up_to[commit]))
        if commit in built:
            return evenness * RELUCTANCE_TO_BUILD
        # Broken commits come in rows, so the more have been met, the farther from them it is best to try.
        distance = min((abs(commit - other) for other in broken), default=1)
        return evenness * min(distance / max(len(broken), 1), 1.0)

    return max(usable, key=worth)


def likely_range(chance: Floats, alpha: float) -> tuple[int, int]:
    """The first and last commit of a range that leaves out `alpha` of the chances at most."""
    up_to = np.cumsum(chance)
    return int(np.searchsorted(up_to, alpha / 2, side="right")), int(np.searchsorted(up_to, 1 - alpha / 2))
