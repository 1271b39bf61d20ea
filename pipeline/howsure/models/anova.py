"""Sums of squares to the rows of Fisher's analysis of variance."""

from collections.abc import Sequence
from dataclasses import replace

from scipy import special

from howsure.numerics.series import Moments
from howsure.results.anova import AnovaRow, Source


def row(kind: Source, name: str, df: int, squares: float) -> AnovaRow:
    has_mean_square = df > 0 and kind != "total"
    return AnovaRow(kind, name, df, squares, squares / df if has_mean_square else None)


def stratum(effects: Sequence[AnovaRow], error: AnovaRow) -> list[AnovaRow]:
    """Each effect with its F test against this error, and then the error."""
    return [*(_tested(effect, error) for effect in effects), error]


def _tested(effect: AnovaRow, error: AnovaRow) -> AnovaRow:
    if effect.mean_square is None or not error.mean_square:
        return effect
    f = effect.mean_square / error.mean_square
    return replace(effect, f=f, p_value=float(special.fdtrc(effect.df, error.df, f)))


def one_way(name: str, samples: Sequence[Moments]) -> tuple[AnovaRow, ...]:
    count = sum(one.n for one in samples)
    mean = sum(one.n * one.mean for one in samples) / count
    between = sum(one.n * (one.mean - mean) ** 2 for one in samples)
    within = sum(one.m2 for one in samples if one.n > 1 and not one.is_constant())
    systems = row("term", name, len(samples) - 1, between)
    error = row("error", "error", count - len(samples), within)
    return (*stratum([systems], error), row("total", "total", count - 1, between + within))
