"""Whether a curve rises, falls or turns. Where its points have intervals, a turn counts only if it is sure."""

from collections.abc import Callable, Mapping
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from howsure.questions.curves.contrasts import between_settings, p_values
from howsure.results.curves import Shape
from howsure.units.cases import Case, Measurements

#: A turn that is smaller than this share of the curve's whole range is not its shape.
_WOBBLE = 0.02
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


def course_of(measurements: Measurements, cases: Mapping[float, Case], values: Mapping[float, float]) -> Course:
    """`values` are by setting, smallest first."""
    if len(values) < 2:
        return Course("unknown", is_tested=False)
    spec = measurements.study.spec
    # The highest point was picked from among the others, and so was the lowest.
    alpha = (1 - spec.level) / (1 if spec.multiplicity == "none" else len(values) - 1)

    @cache
    def p_value(one: float, other: float) -> float | None:
        return p_values(measurements, [between_settings(cases[one], cases[other])])[0]

    untested = []

    def is_above(one: float, other: float) -> bool:
        if values[one] <= values[other]:
            return False
        if (p := p_value(one, other)) is None:
            untested.append(one)
        return p is None or p < alpha

    course = _course(values, is_above)
    if course.shape == "flat":
        first, *_, last = values
        return course._replace(is_tested=p_value(first, last) is not None)
    return course._replace(is_tested=not untested)


def _course(values: Mapping[float, float], is_above: IsAbove) -> Course:
    settings = list(values)
    first, last = settings[0], settings[-1]
    top, bottom = max(settings, key=values.__getitem__), min(settings, key=values.__getitem__)
    ends = values[first], values[last]
    height = values[top] - max(ends) if is_above(top, first) and is_above(top, last) else 0.0
    depth = min(ends) - values[bottom] if is_above(first, bottom) and is_above(last, bottom) else 0.0
    # A curve that climbs far is not summed up by a wobble at its start.
    if max(height, depth) > _WOBBLE * (values[top] - values[bottom]):
        if height >= depth:
            return Course("peaks", top, *_run_around(settings, top, lambda at: not is_above(top, at)))
        return Course("dips", bottom, *_run_around(settings, bottom, lambda at: not is_above(at, bottom)))
    if is_above(last, first):
        return Course("rises")
    if is_above(first, last):
        return Course("falls")
    return Course("uneven" if is_above(top, bottom) else "flat")


def _run_around(settings: list[float], turn: float, is_alike: Callable[[float], bool]) -> tuple[float, float]:
    at = settings.index(turn)
    return [*takewhile(is_alike, settings[at::-1])][-1], [*takewhile(is_alike, settings[at:])][-1]
