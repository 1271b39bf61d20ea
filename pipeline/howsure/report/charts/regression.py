"""Measurements with their fitted lines and bands, on logarithmic axes for a power law."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from howsure.report.charts.canvas import GREY, INK, Axes, Chart, axis_label
from howsure.report.charts.panels import Plot, Style, figure_of, set_settings_axis, set_values_axis
from howsure.report.names import short
from howsure.report.numbers import Scale, readable_unit
from howsure.report.wording.regression import bare_name, measure_name, shape
from howsure.report.wording.words import group_label
from howsure.results import Finding
from howsure.results.regression import Drawing, FittedLine

#: In one panel.
MOST_LINES = 15
_STEPS = 60


class Lines(NamedTuple):
    """One panel: the lines of a measure in a group, and the findings about them."""

    models: Sequence[FittedLine]
    findings: Sequence[Finding]


def fit_chart(name: str, panels: Sequence[Lines], styles: Mapping[str, Style]) -> Chart:
    """`panels` are of one measure."""
    first = panels[0].models[0]
    measure, against = short(measure_name(first.measure, first.unit), 44), bare_name(first.against)
    title = f"{measure} against {against}"
    assert first.drawing
    scale = Scale(*readable_unit(first.unit, float(np.median(np.abs(first.drawing().y)))), 0)
    plots = [
        Plot(group_label(one.models[0].group) or title, partial(_draw, one, styles, scale.factor)) for one in panels
    ]
    across = Scale(1.0, f" {first.against_unit}" if first.against_unit else "", 0)
    labels = axis_label(against, across), axis_label(measure, scale)
    shown = {model.system: styles[model.system] for panel in panels for model in panel.models}
    return figure_of(
        name, f"{title}: the measurements, and {shape(first)} through them with its band.", plots, labels, shown
    )


def _draw(panel: Lines, styles: Mapping[str, Style], factor: float, axes: Axes) -> None:
    is_power = panel.models[0].fit == "power"
    drawings = {model.system: model.drawing() for model in panel.models if model.drawing}
    settings = {at for drawing in drawings.values() for at in drawing.x}
    values = [value * factor for drawing in drawings.values() for value in drawing.y]
    # A measure that was never negative, such as a time, most likely cannot be.
    floor = 0.0 if min(values) >= 0 else -np.inf
    for system, drawing in drawings.items():
        predictions = [one for one in panel.findings if one.kind == "prediction" and one.systems[0].name == system]
        asked = [float(one.at or 0) for one in predictions]
        _draw_line(axes, drawing, asked, is_power, factor, floor, styles[system])
        settings.update(asked)
        values += [max(one.effect.value * factor, floor) for one in predictions if one.effect.value is not None]
    set_settings_axis(axes, sorted(settings), is_log=is_power)
    set_values_axis(axes, values, is_log=is_power)
    _mark_crossings(axes, [one for one in panel.findings if one.kind == "crossover"])


def _draw_line(
    axes: Axes, drawing: Drawing, asked: Sequence[float], is_power: bool, factor: float, floor: float, style: Style
) -> None:
    """Bold where it was measured, and faint on to its predictions."""
    (x, y, band), (colour, marker, dashes) = drawing, style
    spaced = np.geomspace if is_power else np.linspace
    grid = spaced(min(x[0], *asked, x[-1]), max(x[0], *asked, x[-1]), _STEPS)
    fitted, low, high = np.array([band(float(at)) for at in grid]).T * factor
    axes.plot(x, np.array(y) * factor, marker, color=colour, markersize=4, alpha=0.7, markeredgewidth=0.5)
    axes.plot([x[0], x[-1]], [band(x[0])[0] * factor, band(x[-1])[0] * factor], color=colour, linestyle=dashes)
    if np.isfinite([low, high]).all():
        axes.fill_between(grid, np.maximum(low, floor), np.maximum(high, floor), color=colour, alpha=0.18, linewidth=0)
    if asked:
        axes.plot(grid, fitted, color=colour, linewidth=0.6, alpha=0.6)
        axes.plot(asked, [band(at)[0] * factor for at in asked], marker, color=colour, markersize=7, fillstyle="none")


def _mark_crossings(axes: Axes, crossovers: Sequence[Finding]) -> None:
    """Those within the picture."""
    left, right = axes.get_xlim()
    for effect in (one.effect for one in crossovers):
        if effect.value is not None and effect.low is not None and effect.high and left <= effect.value <= right:
            axes.axvline(effect.value, color=INK, linewidth=0.8, linestyle=":")
            axes.axvspan(effect.low, effect.high, color=GREY, alpha=0.18, linewidth=0)
    axes.set_xlim(left, right)
