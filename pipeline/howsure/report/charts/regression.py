"""Measurements with their fitted lines and bands, on logarithmic axes for a power law."""

from collections.abc import Sequence
from functools import partial
from itertools import cycle

import numpy as np

from howsure.report import numbers
from howsure.report.charts.canvas import BLUE, GREEN, GREY, INK, SYSTEM_STYLES, VERMILION, Axes, Chart, axis_label
from howsure.report.names import short
from howsure.report.numbers import Scale, readable_unit
from howsure.report.wording.regression import bare_name, shape
from howsure.results import Finding
from howsure.results.regression import FittedLine

_STYLES = (*SYSTEM_STYLES, (GREEN, "^"), (VERMILION, "D"), (GREY, "v"))
MOST_LINES = len(_STYLES)
_SIZE, _STEPS = (7.2, 3.6), 40


def fit_chart(name: str, title: str, models: Sequence[FittedLine], findings: Sequence[Finding]) -> Chart:
    """`findings` are those about these lines."""
    alt = f"{title}: the measurements, and {shape(models[0])} through them with its band."
    return Chart(name, alt, partial(_draw, title, models, findings), _SIZE)


def _draw(title: str, models: Sequence[FittedLine], findings: Sequence[Finding], axes: Axes) -> None:
    first = models[0]
    assert first.drawing
    scale = Scale(*readable_unit(first.unit, float(np.median(np.abs(first.drawing().y)))), 0)
    for model, (colour, marker) in zip(models, cycle(_STYLES if len(models) > 1 else [(BLUE, "o")])):
        own = [one for one in findings if one.kind == "prediction" and one.systems[0].name == model.system]
        _draw_line(axes, model, own, scale.factor, colour, marker)
    if first.fit == "power":
        axes.set(xscale="log", yscale="log")
        _label_plainly(axes.xaxis)
        _label_plainly(axes.yaxis)
    _mark_crossings(axes, [one for one in findings if one.kind == "crossover"])
    against = Scale(1.0, f" {first.against_unit}" if first.against_unit else "", 0)
    axes.set(title=short(title, 70), xlabel=axis_label(bare_name(first.against), against))
    axes.set_ylabel(axis_label(short(bare_name(first.measure), 30), scale))
    if len(axes.get_legend_handles_labels()[0]) > 1:
        axes.legend()


def _draw_line(
    axes: Axes, model: FittedLine, predictions: Sequence[Finding], factor: float, colour: str, marker: str
) -> None:
    """Solid where it was measured, and dashed on to its predictions."""
    assert model.drawing
    x, y, band = model.drawing()
    asked = [float(one.at or 0) for one in predictions]
    spaced = np.geomspace if model.fit == "power" else np.linspace
    grid = spaced(min(x[0], *asked, x[-1]), max(x[0], *asked, x[-1]), _STEPS)
    fitted, low, high = np.array([band(float(at)) for at in grid]).T * factor
    # A leading underscore would hide a name from the legend.
    label = short(model.system, 40)
    if model.system.startswith("_"):
        label = label.replace("_", " _", 1)
    axes.plot(x, np.array(y) * factor, marker, color=colour, markersize=3.5, alpha=0.6, markeredgewidth=0, label=label)
    axes.plot(grid, fitted, color=colour, linewidth=1, linestyle="--")
    axes.plot([x[0], x[-1]], [band(x[0])[0] * factor, band(x[-1])[0] * factor], color=colour, linewidth=1.5)
    if np.isfinite([low, high]).all():
        axes.fill_between(grid, low, high, color=colour, alpha=0.18, linewidth=0)
    axes.plot(asked, [band(at)[0] * factor for at in asked], marker, color=colour, markersize=7, fillstyle="none")


def _mark_crossings(axes: Axes, crossovers: Sequence[Finding]) -> None:
    """Those within the picture."""
    left, right = axes.get_xlim()
    for effect in (one.effect for one in crossovers):
        if effect.value is not None and effect.low is not None and left <= effect.value <= right:
            axes.axvline(effect.value, color=INK, linewidth=0.8, linestyle=":")
            axes.axvspan(effect.low, effect.high or right, color=GREY, alpha=0.18, linewidth=0)
    axes.set_xlim(left, right)


def _label_plainly(axis: Axes) -> None:
    """Matplotlib's own labels for a logarithmic axis are TeX, which our charts do not parse."""
    from matplotlib.ticker import LogLocator, NullFormatter

    low, high = axis.get_view_interval()
    # A short axis has too few powers of ten to go by.
    if high < 300 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter(lambda value, _: numbers.plain(value))
    axis.set_minor_formatter(NullFormatter())
