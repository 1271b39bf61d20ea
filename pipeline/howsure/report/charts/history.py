"""A series through its commits, with its levels."""

from functools import partial

from howsure.report.charts.canvas import GREY, TONES, Axes, Chart, axis_label, mark_of
from howsure.report.charts.layout import add_legend, room_across, width_of
from howsure.report.escaping import one_line
from howsure.report.names import short
from howsure.report.wording.history import commit_name, value_scale
from howsure.report.wording.words import plural
from howsure.results import Finding
from howsure.results.history import History, Timeline
from howsure.spec.dimensions import split_header

_WIDE, _NARROW = (7.2, 2.7), (4.3, 2.2)
_CHANGES = {"bad": "got worse", "good": "got better", "found": "changed"}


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
    _mark_changes(axes, series, scale.factor)
    if series.claim:
        start = max(history.commits - history.recent, 0)
        axes.axvspan(start - 0.5, history.commits - 0.5, color=GREY, alpha=0.18, linewidth=0)
    ticks = _ticks(series, history, room_across(axes.figure))
    axes.set_xticks(list(ticks), list(ticks.values()))
    axes.set(title=one_line(title), ylabel=axis_label(split_header(series.measure)[0], scale))
    axes.locator_params(axis="y", nbins=4)


def _mark_changes(axes: Axes, series: Timeline, factor: float) -> None:
    """Where each new level starts."""
    samples = {}
    for stretch, change in zip(series.course.stretches[1:], series.course.changes, strict=True):
        tone = tone_of(change)
        (samples[_CHANGES[tone]],) = axes.plot(stretch.first - 0.5, stretch.value * factor, **mark_of(tone))
    if samples:
        add_legend(axes.figure, list(samples.values()), list(samples))


def _ticks(series: Timeline, history: History, room: float) -> dict[int, str]:
    """The changes, newest first, and then the two ends, as far as their labels have room."""
    positions = [*(stretch.first for stretch in reversed(series.course.stretches)), history.commits - 1]
    names = {position: short(commit_name(history.names[position]), 10) for position in positions}
    # The vertical axis and the margins take about 10 ems.
    apart = history.commits * (max(map(width_of, names.values())) + 1) / (room - 10)
    ticks: list[int] = []
    for position in positions:
        if all(abs(position - tick) > apart for tick in ticks):
            ticks.append(position)
    return {tick: names[tick] for tick in sorted(ticks)}
