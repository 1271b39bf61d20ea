"""Whether a curve rises, falls or turns. Where its points have intervals, a turn counts only if it is sure."""

from collections.abc import Callable, Mapping
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from howsure.questions.curves.contrasts import Contrasts
from howsure.results import Direction
from howsure.results.curves import Shape
from howsure.units.cases import Case

#: The share of the curve's range by which a turn must stand out from both ends. The best setting is worth telling
#: even if it is only a little better, but a curve that falls far is not summed up by a bump at its start.
_BEST_TURN, _WORST_TURN = 0.02, 1 / 3
#: Whether the curve is higher at the first setting than at the second.
IsAbove = Callable[[float, float], bool]


class Course(NamedTuple):
    shape: Shape
    #: For a peak or a dip: its setting, and the run of settings around it that it cannot be told from.
    at: float | None = None
    earliest: float | None = None
    latest: float | None = None
    #: False where the shape rests on points that have no interval.
    is_tested: bool = True


def course_of(
    contrasts: Contrasts, better: Direction, cases: Mapping[float, Case], values: Mapping[float, float]
) -> Course:
    """`values` are by setting, smallest first."""
    if len(values) < 2:
        return Course("unknown", is_tested=False)
    first, *_, last = values
    alpha = 1 - contrasts.spec.level
    # The highest point was picked from among the others, and so was the lowest. The two ends were not.
    picked = alpha if contrasts.spec.multiplicity_in_force == "none" else alpha / (len(values) - 1)
    untested: set[float] = set()

    @cache
    def differ(one: float, other: float) -> bool:
        p_value = contrasts.between_settings(cases[one], cases[other])
        if p_value is None:
            untested.add(one)
            return values[one] != values[other]
        return p_value < (alpha if {one, other} == {first, last} else picked)

    def is_above(one: float, other: float) -> bool:
        return one != other and values[one] >= values[other] and differ(one, other)

    course = _turn(values, better, is_above) or Course(_trend(values, is_above))
    return course._replace(is_tested=not untested)


def _turn(values: Mapping[float, float], better: Direction, is_above: IsAbove) -> Course | None:
    settings = list(values)
    ends = settings[0], settings[-1]
    top, bottom = max(settings, key=values.__getitem__), min(settings, key=values.__getitem__)
    reach = values[top] - values[bottom]
    to_peak, to_dip = (_BEST_TURN, _WORST_TURN) if better == "higher" else (_WORST_TURN, _BEST_TURN)
    height = min(values[top] - values[end] for end in ends)
    depth = min(values[end] - values[bottom] for end in ends)
    peaks = height > to_peak * reach and all(is_above(top, end) for end in ends)
    dips = depth > to_dip * reach and all(is_above(end, bottom) for end in ends)
    if peaks and (height >= depth or not dips):
        return Course("peaks", top, *_run_around(settings, top, lambda at: not is_above(top, at)))
    return Course("dips", bottom, *_run_around(settings, bottom, lambda at: not is_above(at, bottom))) if dips else None


def _trend(values: Mapping[float, float], is_above: IsAbove) -> Shape:
    first, *_, last = values
    if is_above(last, first):
        return "rises"
    if is_above(first, last):
        return "falls"
    return "uneven" if is_above(max(values, key=values.__getitem__), min(values, key=values.__getitem__)) else "flat"


def _run_around(settings: list[float], turn: float, is_alike: Callable[[float], bool]) -> tuple[float, float]:
    at = settings.index(turn)
    return [*takewhile(is_alike, settings[at::-1])][-1], [*takewhile(is_alike, settings[at:])][-1]
