"""Whether several systems differ at all. Each test gives None where the data cannot support it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from howsure.numerics.series import Floats, Moments


class Tested(NamedTuple):
    p_value: float
    statistic: float
    df: float
    df_error: float | None = None


def welch_anova(samples: Sequence[Moments]) -> Tested | None:
    """Welch (1951), which lets each system have its own variance."""
    if len(samples) < 2 or any(one.is_constant() or not one.variance > 0 for one in samples):
        return None
    count, sizes = len(samples), np.array([one.n for one in samples])
    means, weights = np.array([one.mean for one in samples]), sizes / np.array([one.variance for one in samples])
    shares = weights / weights.sum()
    between = float(weights @ (means - shares @ means) ** 2) / (count - 1)
    unsteadiness = float(((1 - shares) ** 2 / (sizes - 1)).sum()) / (count**2 - 1)
    statistic, df_error = between / (1 + 2 * (count - 2) * unsteadiness), 1 / (3 * unsteadiness)
    return Tested(float(special.fdtrc(count - 1, df_error, statistic)), statistic, count - 1, df_error)


def chi_square(samples: Sequence[Moments]) -> Tested | None:
    """Pearson's test of equal proportions, where the counts meet Cochran's (1954) rule."""
    sizes, shares = np.array([one.n for one in samples]), np.array([one.mean for one in samples])
    if len(samples) < 2:
        return None
    pooled = float(sizes @ shares / sizes.sum())
    expected = np.outer(sizes, [pooled, 1 - pooled])
    if expected.min() < 1 or (expected < 5).mean() > 0.2:
        return None
    statistic = float(sizes @ (shares - pooled) ** 2) / (pooled * (1 - pooled))
    return Tested(float(special.chdtrc(len(samples) - 1, statistic)), statistic, len(samples) - 1)


@dataclass(frozen=True)
class RankSums:
    """The systems' ranks within blocks, lowest value first. Those of separate blocks add up."""

    systems: tuple[str, ...]
    blocks: int
    #: By system, about the middle rank.
    sums: Floats
    #: Of all ranks, about the middle rank. Ties lower it.
    squares: float

    @staticmethod
    def of(systems: tuple[str, ...], ranks: Floats) -> "RankSums":
        """`ranks` has a row for each block and a column for each system."""
        centred = ranks - (len(systems) + 1) / 2
        return RankSums(systems, len(ranks), centred.sum(axis=0), float(np.square(centred).sum()))

    def plus(self, other: "RankSums | None") -> "RankSums":
        if other is None:
            return self
        return RankSums(self.systems, self.blocks + other.blocks, self.sums + other.sums, self.squares + other.squares)

    def mean_ranks(self, is_lower_better: bool) -> dict[str, float]:
        offsets = self.sums / self.blocks * (1 if is_lower_better else -1)
        return dict(zip(self.systems, ((len(self.systems) + 1) / 2 + offsets).tolist(), strict=True))


def friedman(ranks: RankSums) -> Tested | None:
    """Friedman (1937), corrected for ties. On successes and failures it is Cochran's Q."""
    if ranks.blocks < 2 or not ranks.squares:
        return None
    df = len(ranks.systems) - 1
    statistic = df * float(ranks.sums @ ranks.sums) / ranks.squares
    return Tested(float(special.chdtrc(df, statistic)), statistic, df)
