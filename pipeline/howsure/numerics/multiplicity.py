"""Sharing an error rate among findings: Bonferroni's bound, or Benjamini and Hochberg (1995)."""

from collections.abc import Sequence


def adjustment(kind: str, p_values: Sequence[float], alpha: float) -> tuple[float, list[float]]:
    """The error rate left to each interval, and what to multiply each finding's p-values by.

    `p_values` holds each finding's smaller one. An adjusted p-value is below `alpha` exactly when the plain one is
    below the returned rate.
    """
    m = len(p_values)
    if kind == "none":
        return alpha, [1.0] * m
    if kind == "bonferroni":
        return alpha / m, [float(m)] * m
    # Benjamini-Hochberg, from the largest p-value down.
    factors, discoveries, smallest = [1.0] * m, 0, 1.0
    for rank, at in reversed(list(enumerate(sorted(range(m), key=p_values.__getitem__), 1))):
        smallest = min(smallest, p_values[at] * m / rank)
        factors[at] = smallest / p_values[at] if p_values[at] else m / rank
        if not discoveries and smallest < alpha:
            discoveries = rank
    return alpha * max(discoveries, 1) / m, factors
