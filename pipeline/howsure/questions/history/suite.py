"""The series `suite`: what all the benchmarks of a measure share.

On shared runners they rise and fall together. Those passing swings are taken out of each, so that a slow runner hides
no step in one. A lasting change in all of them stays in each, and is reported once, as the suite's.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from howsure.models.change_points.search import FEWEST_COMMITS
from howsure.models.change_points.shared import FEWEST_SERIES, net_of, shared_by
from howsure.numerics.series import Floats, Integers
from howsure.questions.history.fitting import FittedSeries
from howsure.questions.history.series import CommitSeries
from howsure.results import Finding
from howsure.results.history import Timeline
from howsure.spec.keys import Measure

NAME = "suite"
#: A larger table of benchmarks by commits is nearly all gaps.
_MOST_CELLS = 20_000_000
#: A change of the suite stands for those of its benchmarks if over this share of them had it.
_NEARLY_ALL = 0.75
#: A benchmark's change is the suite's within this factor of its size, and a leap of its own beyond this one.
_ALIKE, _LEAP = 1.5, 4

Fitter = Callable[[CommitSeries], FittedSeries]
#: A series without the suite's swings, if that steadies it, and then as it was measured. Both are judged, because
#: a new change in many benchmarks looks like a swing at first.
Readings = list[CommitSeries]


def with_suites(
    series: Sequence[CommitSeries], measures: Sequence[Measure], commits: int, fitted: Fitter
) -> list[Readings]:
    """Each measure's series, and then its suite."""
    result = []
    for position, measure in enumerate(measures):
        own = [one for one in series if one.measure == position]
        result += [[one] for one in own] if measure.exact else _with_suite(own, commits, fitted)
    return result


def _with_suite(series: list[CommitSeries], commits: int, fitted: Fitter) -> list[Readings]:
    """There is no suite where they share neither noise nor a change."""
    readings = [[one] for one in series]
    members = {at: one for at, one in enumerate(series) if _can_share(one)}
    if len(members) < FEWEST_SERIES or len(members) * commits > _MOST_CELLS:
        return readings
    table = np.full((len(members), commits), np.nan)
    for row, one in zip(table, members.values(), strict=True):
        row[one.positions] = np.log(one.values)
    course, by_others = shared_by(table)
    positions, usual = np.flatnonzero(~np.isnan(course)), float(np.nanmedian(table, axis=1).mean())
    if len(positions) < FEWEST_COMMITS:
        return readings
    suite = fitted(_as_series(series[0], positions, np.exp(usual + course[positions])))
    swings = usual + by_others - _lasting(suite, commits)
    for (at, one), swing in zip(members.items(), swings, strict=True):
        if (net := net_of(np.log(one.values), swing[one.positions])) is not None:
            readings[at].insert(0, replace(one, values=np.exp(net), is_net_of_suite=True))
    is_shared = suite.steps or any(len(own) > 1 for own in readings)
    return [*readings, [suite.series]] if is_shared else readings


def _can_share(series: CommitSeries) -> bool:
    return bool(len(series.values) >= FEWEST_COMMITS and series.values.min() > 0 and np.ptp(series.values) > 0)


def _as_series(member: CommitSeries, positions: Integers, values: Floats) -> CommitSeries:
    group, rows = dict.fromkeys(list(member.group)[:1], NAME), np.ones_like(positions)
    return CommitSeries(member.measure, group, positions, values, rows, positions[:0], (), values[-1:], is_suite=True)


def _lasting(fit: FittedSeries, commits: int) -> Floats:
    """The logarithm of its level at each commit."""
    levels = np.repeat([level.value for level in fit.levels], np.diff(fit.edges))
    for _, earliest, latest in (step.location for step in fit.steps):
        # Nothing counts as a swing where the level is unsure, or every benchmark would step at the suite's guess.
        levels[earliest:latest] = fit.series.values[earliest:latest]
    return np.asarray(np.interp(np.arange(commits), fit.series.positions, np.log(levels)))


def told_once(timelines: Sequence[Timeline]) -> list[Finding]:
    """Every change, but for those that only repeat others."""
    repeats: set[int] = set()
    for suite in (one for one in timelines if one.is_suite):
        members = [one for one in timelines if one.measure == suite.measure and not one.is_suite]
        for shared in suite.course.changes:
            there = [own for one in members for own in one.course.changes if own.at == shared.at]
            alike = [own for own in there if _is_like(own, shared)]
            if len(alike) > _NEARLY_ALL * len(members):
                repeats.update(map(id, alike))
            elif _only_echoes(shared, there, len(members)) and any(_covers(own, shared) for own in there):
                repeats.add(id(shared))
    return [change for one in timelines for change in one.course.changes if id(change) not in repeats]


def _is_like(own: Finding, shared: Finding) -> bool:
    if not (own.change and shared.change):
        return False
    return 1 / _ALIKE < own.change / shared.change < _ALIKE and _covers(shared, own)


def _only_echoes(shared: Finding, there: Sequence[Finding], members: int) -> bool:
    """Most benchmarks tell it themselves, or a few that leapt have nudged the median."""
    leap = _LEAP * abs(shared.change or 0.0)
    return 2 * len(there) > members or all(abs(own.change or 0.0) > leap for own in there)


def _covers(told: Finding, untold: Finding) -> bool:
    """A broken claim is never left untold."""
    return told.verdict == "refuted" or untold.verdict != "refuted"
