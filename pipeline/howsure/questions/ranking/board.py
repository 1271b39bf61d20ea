"""The findings about every pair of systems to their ranks."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from howsure.caveats import LostRows
from howsure.models.ranking.bounds import Wins, rank_bounds
from howsure.numerics.series import Integers
from howsure.questions.ranking.values import values_of
from howsure.results import Finding, System
from howsure.results.ranking import RankDoubt, RankedSystem, Ranking

#: Two estimates this close, as a share of their size, differ only by rounding.
_ROUNDING = 1e-13


def ranking_of(names: Sequence[str], pairs: Mapping[int, Finding], mean_ranks: Mapping[str, float]) -> Ranking:
    """`names` are all the study's systems, and `pairs` those of one measure and group, by their position."""
    findings = list(pairs.values())
    values = values_of(names, findings)
    ranked = sorted(_ranked(values.systems, findings), key=lambda one: (one.rank is None, one.rank, one.rank_low))
    systems = tuple(
        replace(one, mean_rank=mean_ranks.get(one.name), is_estimated=one.name in values.estimated) for one in ranked
    )
    best, first = tuple(one.name for one in systems if one.rank_low == 1), findings[0]
    assert first.better
    return Ranking(
        measure=first.measure,
        statistic=first.statistic,
        unit=first.unit,
        better=first.better,
        group=first.group,
        best=best,
        systems=systems,
        pairs=tuple(pairs),
        n_decide=_to_separate(best, findings),
        on_keys_of=values.on_keys_of,
    )


def _ranked(systems: Sequence[System], pairs: Sequence[Finding]) -> list[RankedSystem]:
    names, doubts = [one.name for one in systems], _doubts(systems, pairs)
    # Lost rows may be a system's worst or its best, so it neither beats nor loses to any other.
    sure = [pair for pair in pairs if pair.verdict == "supported" and not doubts.keys() & set(pair.id.systems)]
    lows, highs = rank_bounds(_wins(names, sure))
    ranks = np.clip(_places(systems, pairs[0].better == "lower"), lows, highs)
    return [
        RankedSystem(
            *(one.name, one.n, one.value, one.low, one.high),
            rank=None if one.value is None else rank,
            rank_low=low,
            rank_high=high,
            doubt=doubts.get(one.name),
        )
        for one, rank, low, high in zip(systems, ranks.tolist(), lows.tolist(), highs.tolist(), strict=True)
    ]


def _places(systems: Sequence[System], is_lower_better: bool) -> Integers:
    """By the values that are shown. Equals share the better place."""
    values = np.array([one.value for one in systems], dtype=float) * (1 if is_lower_better else -1)
    return np.asarray(1 + (values < (values - _ROUNDING * np.abs(values))[:, None]).sum(axis=1))


def _doubts(systems: Sequence[System], pairs: Sequence[Finding]) -> dict[str, RankDoubt]:
    doubts: dict[str, RankDoubt] = {one.name: "absent" for one in systems if one.value is None}
    for pair in pairs:
        if lost := pair.caveat(LostRows):
            doubts.setdefault(lost.system, "lost_rows")
    return doubts


def _wins(names: Sequence[str], pairs: Sequence[Finding]) -> Wins:
    position = {name: at for at, name in enumerate(names)}
    wins = np.zeros((len(names), len(names)), bool)
    for pair in pairs:
        earlier, later = (position[system.name] for system in pair.systems)
        later_is = "higher" if (pair.effect.value or 0) > 0 else "lower"
        wins[(later, earlier) if later_is == pair.better else (earlier, later)] = True
    return wins


def _to_separate(best: Sequence[str], pairs: Sequence[Finding]) -> int | None:
    rivalries = [pair for pair in pairs if best[0] in pair.id.systems and set(pair.id.systems) <= set(best)]
    counts = [pair.plan.n_decide or 0 for pair in rivalries]
    return max(counts) if counts and all(counts) else None
