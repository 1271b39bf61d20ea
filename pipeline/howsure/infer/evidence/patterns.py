"""Patterns in columns, and how unlikely each is by chance.

A column of labels is given as codes: 0 for its first value, 1 for the next, and so on.
A surprise is the number of zeros in a p-value: 3 for 0.001.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from howsure.numerics import codes as stats_codes
from howsure.numerics.series import Floats, Integers

#: Surprises: 1 in 10, in 100, in 300 and in 1,000.
FAINT, NOTABLE, CLEAR, SURE = 1, 2, 2.5, 3
#: Whole counts cannot be arbitrarily even, so each cell is allowed this much of a squared deviation.
_ROUNDING = 1 / 8


def surprise(p: float) -> float:
    return -math.log10(max(p, 1e-300))


def renumbered(codes: Integers) -> Integers:
    """With no gaps."""
    return stats_codes.renumbered(codes)[0]


def count(codes: Integers) -> int:
    return int(codes.max(initial=-1)) + 1


def combined(codes: Integers, *others: Integers) -> Integers:
    """A code for each combination that occurs."""
    for other in others:
        codes = renumbered(codes * count(other) + other)
    return codes


def determines(one: Integers, other: Integers) -> bool:
    """Whether rows that agree on `one` always agree on `other`."""
    return count(combined(one, other)) == count(one)


def counts_by(within: Integers, codes: Integers) -> Integers | None:
    """A row for each code of `within`. None where most combinations could not occur, for lack of rows."""
    shape = (count(within), count(codes))
    if math.prod(shape) > 2 * len(codes):
        return None
    return np.bincount(within * shape[1] + codes, minlength=math.prod(shape)).reshape(shape)


def _pearson(counts: Integers, expected: Floats, allowance: float = 0) -> float:
    return float((((counts - expected) ** 2 + allowance) / expected).sum())


def evenness(codes: Integers, within: Integers) -> float:
    """The surprise that the values come up so equally often, overall and for each code of `within`.

    Someone who runs each of five sizes exactly ten times leaves counts that are too even for chance. So this is the
    lower tail of Pearson's statistic.
    """
    counts = counts_by(within, codes)
    if counts is None or not 1 < count(codes) < len(codes):
        return 0
    totals = counts.sum(axis=0)
    statistic = _pearson(totals, totals.mean(keepdims=True), _ROUNDING) / _dispersion_of_seen(totals.mean())
    if len(counts) > 1:
        statistic += _pearson(counts, _independent(counts), _ROUNDING * (1 - 1 / len(counts)))
    return surprise(special.chdtr(counts.size - len(counts), statistic))


def _dispersion_of_seen(mean: float) -> float:
    """Values that never came up are not seen, which evens the counts. A zero-truncated Poisson's variance / mean."""
    rate = mean + special.lambertw(-mean * math.exp(-mean)).real
    return float(1 + rate - mean)


def _independent(counts: Integers) -> Floats:
    return np.asarray(np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum())


def unevenness(codes: Integers) -> float:
    """The surprise that some values come up so much more often than others."""
    counts = np.bincount(codes)
    return surprise(special.chdtrc(len(counts) - 1, _pearson(counts, counts.mean(keepdims=True))))


def association(one: Integers, other: Integers) -> float:
    """The surprise that the mix of `other` differs so much between the values of `one`."""
    counts = counts_by(one, other)
    if counts is None or min(counts.shape) < 2:
        return 0
    df = math.prod(size - 1 for size in counts.shape)
    return surprise(special.chdtrc(df, _pearson(counts, _independent(counts))))


def orderliness(codes: Integers) -> float:
    """The surprise that the values take turns as in a loop, one row at a time or in blocks. 0 if they do not."""
    starts = np.flatnonzero(np.diff(codes, prepend=-1))
    turns, values = codes[starts], count(codes)
    lengths = np.diff(starts, append=len(codes))
    is_cycle = 10 * np.count_nonzero(turns[values:] != turns[:-values]) <= len(turns[values:])
    # Two values always take turns, so only the length of their turns can show a loop.
    if not is_cycle or (values == 2 and len(turns) > 2 and np.ptp(lengths[:-1]) > 0):
        return 0
    # The chance that two rows agree. Each row that the loop predicts counts as one such coincidence.
    agreement = float(((np.bincount(codes) / len(codes)) ** 2).sum())
    repeats = len(codes) - len(turns)
    return (repeats or len(codes) - values) * surprise(agreement)


def means_by(codes: Integers, values: Floats) -> Floats:
    return np.asarray(np.bincount(codes, values) / np.bincount(codes))


def centred(values: Floats, within: Integers) -> Floats:
    return np.asarray(values - means_by(within, values)[within])


def ranks(values: Floats) -> Floats:
    """From 0 to 1. Ties share their mean rank."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2)[codes] / len(values))


class Likeness(NamedTuple):
    """How alike the rows that share a label are."""

    #: The share of the variance that lies between labels: the intraclass correlation.
    share: float = 0
    surprise: float = 0
    #: How many times too small a variance would be, if the rows counted as independent.
    design_effect: float = 1


def likeness(values: Floats, codes: Integers, within: Integers) -> Likeness:
    """By the analysis of variance of the labels inside each code of `within`."""
    units = combined(within, codes)
    between_df, within_df = count(units) - count(within), len(values) - count(units)
    if min(between_df, within_df) < 1:
        return Likeness()
    total, left = (float((centred(values, level) ** 2).sum()) for level in (within, units))
    between, noise = (total - left) / between_df, max(left, total * 1e-12) / within_df
    if between <= noise:
        return Likeness()
    rows = len(values) / count(units)
    share = (between - noise) / (between + (rows - 1) * noise)
    return Likeness(share, surprise(special.fdtrc(between_df, within_df, between / noise)), 1 + (rows - 1) * share)


def jaggedness(values: Floats, numbers: Floats, codes: Integers, within: Integers) -> float:
    """The surprise that `values` depend on which number a row has, and not on how large it is.

    That is how a score depends on a rater's number. One measurement follows another smoothly.
    """
    size = ranks(numbers)
    curve = np.column_stack([centred(size**power, within) for power in (1, 2, 3)])
    target = centred(ranks(values), within)
    smooth = curve @ np.linalg.lstsq(curve, target)[0]
    rest = likeness(target - smooth, codes, within)
    is_mostly_jagged = rest.share * (target - smooth).var() > smooth.var() / 2
    return rest.surprise if is_mostly_jagged and rest.share > 0.1 else 0


def correlation(one: Floats, other: Floats, within: Integers) -> float:
    """The surprise that two columns rise and fall together inside each code of `within`.

    Spearman's test is safe from outliers, but a few rows cannot surprise it much. So Pearson's may add a little.
    """
    x, y = centred(one, within), centred(other, within)
    # No order is more surprising than the very same one, which for n rows has a chance of 1 in n!.
    same_order = surprise(math.exp(-special.gammaln(np.bincount(within) + 1).sum()))
    x_ranks, y_ranks = centred(ranks(x), within), centred(ranks(y), within)
    spearman = min(_linear(x_ranks, y_ranks, count(within)), same_order)
    pearson = _linear(x, y, count(within))
    return max(spearman, min(pearson, 1.5 * spearman))


def _linear(x: Floats, y: Floats, means: int) -> float:
    """The surprise of a positive correlation, by the t test. `means` is how many were taken out to centre x and y."""
    df = len(x) - means - 1
    if df < 1 or x @ y <= 0:
        return 0
    r = min(float(x @ y / math.sqrt(x @ x) / math.sqrt(y @ y)), 1 - 1e-12)
    return surprise(special.stdtr(df, -r * math.sqrt(df / (1 - r * r))))


def could_be_flat(numbers: Floats) -> bool:
    """By Kolmogorov's test, at 0.1%."""
    shares = np.sort(numbers - numbers.min()) / np.ptp(numbers)
    gap = np.abs(shares - np.linspace(0, 1, len(shares))).max()
    return bool(special.kolmogorov(gap * math.sqrt(len(shares))) > 0.001)


def flatness(numbers: Floats) -> float:
    """How much better a flat spread fits whole numbers than a bell does, as the zeros of a likelihood ratio."""
    logs = np.log1p(numbers)
    spread = min(numbers.std(), logs.std() * math.exp(logs.mean()))
    if not spread:
        # Near 2^53, different numbers have the same logarithm.
        return 0
    # The mean log likelihood is -log(width) for a flat spread, and -log(sd × sqrt(2πe)) for a bell.
    bell_width = spread * math.sqrt(2 * math.pi * math.e)
    flat_width = np.ptp(numbers) + 1
    # The two ends of the flat spread were fitted to the data, which flatters it, so it loses 1.
    nats = len(numbers) * math.log(bell_width / flat_width) - 1
    return max(nats / math.log(10), 0)
