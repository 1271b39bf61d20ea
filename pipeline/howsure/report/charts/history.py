"""A series through its commits, with its levels."""

from functools import partial

from howsure.report.charts.canvas import GREY, TONES, Axes, Chart, axis_label
from howsure.report.names import short
from howsure.report.wording.history import commit_name, value_scale
from howsure.report.wording.words import plural
from howsure.results import Finding
from howsure.results.history import History, Timeline
from howsure.spec.dimensions import split_header

_WIDE, _NARROW = (7.2, 2.7), (4.3, 2.2)


def tone_of(change: Finding) -> str:
    if change.better is None:
        return "found"
    went = "higher" if (change.effect.value or 0) > 0 else "lower"
    return "good" if went == change.better else "bad"


def series_chart(name: str, title: str, series: Timeline, history: History) -> Chart:
    alt = f"{title} at each commit, with a line for each level: {plural(series.changes, 'change')}."
    return Chart(name, alt, partial(_draw, title, series, history), _WIDE if len(history.series) == 1 else _NARROW)


def _draw(title: str, series: Timeline, history: History, axes: Axes) -> None:
    course, scale = series.course, value_scale(series)
    axes.plot(course.positions, [value * scale.factor for value in course.values], color=GREY, linewidth=0.7)
    for stretch, tone in zip(course.stretches, ["neutral", *map(tone_of, course.changes)], strict=True):
        ends = (stretch.first - 0.5, stretch.last + 0.5)
        axes.plot(ends, [stretch.value * scale.factor] * 2, color=TONES[tone], linewidth=2, solid_capstyle="butt")
    if series.claim:
        start = max(history.commits - history.recent, 0)
        axes.axvspan(start - 0.5, history.commits - 0.5, color=GREY, alpha=0.18, linewidth=0)
    ticks = _ticks(series, history.commits)
    axes.set_xticks(ticks, [short(commit_name(history.names[tick]), 10) for tick in ticks])
    axes.set(title=short(title, 42), ylabel=axis_label(short(split_header(series.measure)[0], 16), scale))
    axes.locator_params(axis="y", nbins=4)


def _ticks(series: Timeline, commits: int) -> list[int]:
    """The changes, newest first, and then the two ends, as far as their labels have room."""
    ticks: list[int] = []
    for position in (*(stretch.first for stretch in reversed(series.course.stretches)), commits - 1):
        if all(abs(position - tick) > commits / 4.5 for tick in ticks):
            ticks.append(position)
    return sorted(ticks)
