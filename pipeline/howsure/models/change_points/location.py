"""At which commit a change came, and how sure that is."""

from typing import NamedTuple

import numpy as np

from howsure.models.change_points.evidence import TAIL_DF
from howsure.models.change_points.noise import CLIP, Noise, Values
from howsure.numerics.series import median


class Location(NamedTuple):
    """Positions of the first value at the new level."""

    at: int
    earliest: int
    latest: int


def locate(values: Values, cut: int, noise: Noise, confidence: float = 0.95) -> Location:
    """The median and the central interval of the cut's likelihood, between the two levels on either side of `cut`."""
    before, after = median(values[:cut]), median(values[cut:])
    sd = max(noise.sd, 1e-6 * abs(after - before))
    if not sd:
        return Location(cut, cut, cut)
    fits_before = _log_density((values - before) / sd) - _log_density((values - after) / sd)
    # Correlated commits say less than their number suggests.
    likelihood = np.cumsum(fits_before)[:-1] / noise.inflation
    weights = np.cumsum(np.exp(likelihood - likelihood.max()))
    tail = (1 - confidence) / 2
    at, earliest, latest = weights.searchsorted(weights[-1] * np.array([0.5, tail, 1 - tail])) + 1
    return Location(int(at), int(earliest), int(latest))


def _log_density(errors: Values) -> Values:
    """Up to a constant, that of a Student's t, so that one spike cannot decide the place."""
    return -(TAIL_DF + 1) / 2 * np.log1p(errors**2 / (TAIL_DF - 1))


def is_gradual(values: Values, cut: int, noise: Noise) -> bool:
    """Whether a slope fits clearly better than a step."""
    low, high = sorted((median(values[:cut]), median(values[cut:])))
    reach = CLIP * noise.sd
    centred = np.clip(values, low - reach, high + reach)
    centred -= centred.mean()
    positions = np.arange(len(values)) - (len(values) - 1) / 2
    by_slope = float(centred @ positions) ** 2 / float(positions @ positions)
    by_step = float(centred[:cut].sum()) ** 2 * (1 / cut + 1 / (len(values) - cut))
    return by_slope > by_step
