"""Who is first at each setting.

The system that came out first is tested against each of the others, and leads only if it surely beats them all. Those
two-sided tests need no allowance for one another, or for the choice of the winner (Hung and Fithian 2019, "Rank
verification for exponential families"). The settings do share the error rate.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from howsure.numerics.multiplicity import adjustment
from howsure.questions.curves.contrasts import Contrasts, first_is
from howsure.questions.curves.panels import Panel
from howsure.results.curves import Lead
from howsure.spec.keys import Measure

#: A panel's estimates, by system and by setting. A point with no estimate is not among them.
Values = Mapping[str, Mapping[float, float]]


@dataclass(frozen=True)
class _Race:
    panel: Panel
    at: float
    #: The systems that have a value here, the first one first.
    order: list[str]


def leads_of(contrasts: Contrasts, panels: Sequence[Panel], values: Sequence[Values]) -> list[Lead]:
    spec = contrasts.spec
    races = [
        race
        for panel, own in zip(panels, values, strict=True)
        for at in panel.settings
        if len((race := _race(panel, own, at, spec.measure[panel.measure])).order) > 1
    ]
    pairs = [race.panel.pair(race.at, race.order[0], other) for race in races for other in race.order[1:]]
    found = iter(contrasts.p_values(pairs))
    tests = [{other: next(found) for other in race.order[1:]} for race in races]
    tested = [p for p in map(_weakest, tests) if p is not None]
    alpha = adjustment(spec.multiplicity_in_force, tested, 1 - spec.level)[0] if tested else 0.0
    return [_lead(race, spec.measure[race.panel.measure], own, alpha) for race, own in zip(races, tests, strict=True)]


def _race(panel: Panel, values: Values, at: float, measure: Measure) -> _Race:
    here = {name: own[at] for name, own in values.items() if at in own}
    return _Race(panel, at, sorted(here, key=here.__getitem__, reverse=first_is(measure) == "higher"))


def _weakest(tests: Mapping[str, float | None]) -> float | None:
    known = [p for p in tests.values() if p is not None]
    return max(known) if len(known) == len(tests) else None


def _lead(race: _Race, measure: Measure, tests: Mapping[str, float | None], alpha: float) -> Lead:
    p_value = _weakest(tests)
    return Lead(
        kind="lead",
        measure=measure.label,
        group=race.panel.group,
        p_value=p_value,
        method="none" if p_value is None else "the first against each of the others",
        statistic=measure.likely_statistic.name,
        at=race.at,
        first_is=first_is(measure),
        order=tuple(race.order),
        could_lead=(race.order[0], *(name for name, p in tests.items() if p is None or p >= alpha)),
    )
