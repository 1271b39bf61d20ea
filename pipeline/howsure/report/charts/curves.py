"""A line through each system's points, with their intervals, and a panel for each group."""

import math
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from howsure.report.charts.canvas import INK, Axes, Chart, axis_label
from howsure.report.charts.panels import Plot, Style, figure_of, set_settings_axis, set_values_axis
from howsure.report.curves import Panel, scale_of
from howsure.report.numbers import Scale
from howsure.results import Finding

#: A longer curve gets a band in place of bars, and a marker on only some of its points.
_MOST_BARS = 25


def curves_chart(name: str, panels: Sequence[Panel], styles: Mapping[str, Style]) -> Chart:
    """`panels` are of one measure."""
    first, scale = panels[0], scale_of([finding for panel in panels for finding in panel.findings])
    title, unit = f"{first.quantity} against {first.against}", first.curves[0].against_unit
    plots = [Plot(panel.group or title, partial(_draw, panel, styles, scale.factor)) for panel in panels]
    labels = axis_label(first.against, Scale(1.0, f" {unit}" if unit else "", 0)), axis_label(first.quantity, scale)
    shown = {system: style for system, style in styles.items() if any(system in panel.points for panel in panels)}
    return figure_of(name, f"{title}: a line through each system's points, with their intervals.", plots, labels, shown)


def _draw(panel: Panel, styles: Mapping[str, Style], factor: float, axes: Axes) -> None:
    values = [value * factor for own in panel.values.values() for value in own.values()]
    for system, points in panel.points.items():
        _draw_curve(axes, points, styles[system], factor)
    if claim := panel.findings[0].claim:
        limits = [end * factor for end in (claim.low, claim.high) if end is not None]
        for limit in limits:
            axes.axhline(limit, color=INK, linewidth=1, linestyle="--")
        values += limits
    set_settings_axis(axes, panel.settings)
    if values:
        set_values_axis(axes, values)


def _draw_curve(axes: Axes, points: Mapping[float, Finding], style: Style, factor: float) -> None:
    """The line breaks at a point whose runs all failed."""
    x = list(points)
    effects = [(one.effect.value, one.effect.low, one.effect.high) for one in points.values()]
    y, low, high = np.array(effects, dtype=float).T * factor
    axes.plot(x, y, markevery=math.ceil(len(x) / _MOST_BARS), **style.of_a_line)
    if len(x) > _MOST_BARS:
        axes.fill_between(x, low, high, color=style.color, alpha=0.18, linewidth=0)
    else:
        reaches = np.maximum([y - low, high - y], 0)
        axes.errorbar(x, y, reaches, fmt="none", ecolor=style.color, elinewidth=0.8, capsize=2, capthick=0.8)
