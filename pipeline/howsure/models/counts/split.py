"""Whether units fell to the systems in the planned shares."""

from collections.abc import Sequence

from scipy import special

#: Below this expected count the chi-square curve's far tail is too thin.
_FEWEST_EXPECTED = 100


def split_p_value(counts: Sequence[int], weights: Sequence[float]) -> float:
    """Pearson's chi-square test. With few units, some system's exact binomial test must agree."""
    total = sum(counts)
    if not total:
        return 1.0
    shares = [weight / sum(weights) for weight in weights]
    pairs = list(zip(counts, shares, strict=True))
    statistic = sum((count - total * share) ** 2 / (total * share) for count, share in pairs)
    p_value = float(special.chdtrc(len(counts) - 1, statistic))
    if total * min(shares) >= _FEWEST_EXPECTED:
        return p_value
    # Two systems' tests are one and the same.
    tests = 1 if len(counts) == 2 else len(counts)
    exact = tests * min(_binomial_p_value(count, total, share) for count, share in pairs)
    return min(max(p_value, exact), 1.0)


def _binomial_p_value(count: int, total: int, share: float) -> float:
    at_most = special.betainc(total - count, count + 1, 1 - share) if count < total else 1.0
    at_least = special.betainc(count, total - count + 1, share) if count else 1.0
    return 2 * float(min(at_most, at_least))
