"""Whether the change from one system to another is the same for every value of a label."""

import math

import numpy as np

from howsure.infer.evidence import patterns
from howsure.infer.evidence.column import ColumnProfile
from howsure.infer.evidence.observations import Observations
from howsure.numerics.series import Floats, Integers
from howsure.read.arrays import Flags, split_by

#: A change stands apart at this many standard deviations. Lone values have none, so twofold always does.
_FAR, _TWOFOLD = 4, math.log(2)
#: However alike the others are, changes are taken to scatter by this much.
_LEAST_SCATTER = 0.03
#: The median absolute deviation of normal values, times this, is their standard deviation.
_MAD_TO_SD = 1.4826
_MOST_SYSTEMS = 20


def odd_one_out(seen: Observations, column: ColumnProfile) -> int | None:
    """A row of the value whose relative change stands apart from the others', if one does."""
    keys = patterns.combined(seen.groups, seen.codes(column))
    for values in seen.measures:
        is_usable = (values > 0) & column.is_filled[seen.rows]
        logs = np.log(np.where(is_usable, values, 1.0))
        sides = [
            _means(keys, logs, is_usable & (seen.systems == system))
            for system in range(min(patterns.count(seen.systems), _MOST_SYSTEMS))
        ]
        for means, variances in sides[1:]:
            changes, errors = means - sides[0][0], np.sqrt(variances + sides[0][1])
            if (key := _farthest(changes, errors, _group_of(keys, seen.groups))) is not None:
                return int(seen.rows[np.argmax(keys == key)])
    return None


def _group_of(keys: Integers, groups: Integers) -> Integers:
    found = np.zeros(patterns.count(keys), np.int64)
    found[keys] = groups
    return found


def _means(keys: Integers, logs: Floats, chosen: Flags) -> tuple[Floats, Floats]:
    """Each key's mean, or NaN, and that mean's variance by the scatter within all the keys."""
    rows = np.bincount(keys[chosen], minlength=patterns.count(keys))
    means = np.bincount(keys[chosen], logs[chosen], len(rows)) / np.where(rows > 0, rows, np.nan)
    spare = rows.sum() - np.count_nonzero(rows)
    within = ((logs[chosen] - means[keys[chosen]]) ** 2).sum() / spare if spare else 0.0
    return means, within / np.maximum(rows, 1)


def _farthest(changes: Floats, errors: Floats, groups: Integers) -> int | None:
    """Each group has a change of its own, so keys are held against the others of their group."""
    for keys in split_by(groups, np.flatnonzero(~np.isnan(changes))):
        if len(keys) < 2:
            continue
        own = changes[keys]
        # Two changes are equally far from their median, so the larger is taken.
        distances = np.abs(own - np.median(own)) + 1e-9 * np.abs(own)
        odd = keys[np.argmax(distances)]
        rest = changes[keys[keys != odd]]
        usual = np.median(rest)
        scatter = max(_MAD_TO_SD * float(np.median(np.abs(rest - usual))), _LEAST_SCATTER)
        # It must be far both for the others' scatter and for its own noise.
        limit = max(min(_FAR * scatter, _TWOFOLD), _FAR * errors[odd])
        if abs(changes[odd] - usual) > limit:
            return int(odd)
    return None
