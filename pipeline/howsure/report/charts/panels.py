"""A figure of panels with one legend, in the style of a printed paper. Curves and fitted lines both use it."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import cycle, pairwise
from typing import Any, NamedTuple, TypeVar

from howsure.report import numbers
from howsure.report.charts.canvas import BLUE, GREEN, GREY, INK, ORANGE, VERMILION, Axes, Chart
from howsure.report.charts.layout import add_legend, column_room, fitted, fitted_names, room_across, set_height
from howsure.results.curves import Curve
from howsure.results.regression import FittedLine

Panel = TypeVar("Panel")

#: In one figure. More would not fit a page.
MOST_PANELS = 12
#: In one report, since each takes seconds to draw.
MOST_FIGURES = 8
#: Okabe and Ito's, less the yellow. The three lists differ in length, so no two of 50 systems look alike in grey.
_COLOURS = (ORANGE, BLUE, GREEN, VERMILION, "#cc79a7", "#56b4e9", INK)
_MARKERS = ("s", "o", "^", "D", "v", "P", "X", "*", "<", ">", "p", "1")
_DASHES = ("-", (0, (5, 2)), (0, (1, 1.5)), (0, (6, 1.5, 1, 1.5)), (0, (3, 1, 1, 1, 1, 1)))
_WIDTH = 7.2
#: In ems: the least width for three panels side by side, and the most height for all of them on a page.
_WIDE, _ALL_PANELS = 45, 62
#: An axis of values is logarithmic if the largest is this many times the smallest.
_WIDE_RANGE = 50


class Style(NamedTuple):
    color: str
    marker: str
    linestyle: Any

    @property
    def of_a_line(self) -> dict[str, Any]:
        """Matplotlib's keywords. The markers are hollow, so that none hides another."""
        return self._asdict() | {"markersize": 4.5, "fillstyle": "none", "linewidth": 1.3}


_ALONE = Style(BLUE, "o", "-")


class Plot(NamedTuple):
    title: str
    draw: Callable[[Axes], None]


def series_styles(names: Iterable[str]) -> dict[str, Style]:
    """By name. Each is told apart by marker and dashes as well as by colour."""
    distinct = list(dict.fromkeys(names))
    if len(distinct) == 1:
        return {distinct[0]: _ALONE}
    return dict(zip(distinct, map(Style, cycle(_COLOURS), cycle(_MARKERS), cycle(_DASHES)), strict=False))


def styles_of(lines: Sequence[Curve] | Sequence[FittedLine]) -> dict[str, Style]:
    """By system, so that each is the same in every panel."""
    # Without systems, a line is named after its measure.
    systems = [line.system for line in lines if line.system != line.measure]
    return {line.system: _ALONE for line in lines} | series_styles(systems)


def in_figures(by_measure: Iterable[list[Panel]]) -> list[list[Panel]]:
    """Each measure's first figure comes before any second one, so that the last measure is drawn too."""
    parts = [(at, panels[at : at + MOST_PANELS]) for panels in by_measure for at in range(0, len(panels), MOST_PANELS)]
    return [part for _, part in sorted(parts, key=lambda entry: entry[0])]


def figure_of(name: str, alt: str, plots: Sequence[Plot], labels: tuple[str, str], styles: dict[str, Style]) -> Chart:
    """`labels` are those of the horizontal axis and the vertical one."""
    return Chart(name, alt, partial(_draw, plots, labels, styles), (_WIDTH, _WIDTH / 2))


def _columns(count: int, room: float) -> int:
    if room < _WIDE:
        return 1 if count <= 3 else 2
    return 2 if count == 4 else min(count, 3)


def _draw(plots: Sequence[Plot], labels: tuple[str, str], styles: dict[str, Style], whole: Axes) -> None:
    from matplotlib.lines import Line2D

    figure, room = whole.figure, room_across(whole.figure)
    whole.remove()
    columns = _columns(len(plots), room)
    rows = math.ceil(len(plots) / columns)
    # In ems, with its title and ticks.
    panel_height = 22 if len(plots) == 1 else 16
    height = min(rows * panel_height, _ALL_PANELS) + 3
    set_height(figure, height)
    panels = [figure.add_subplot(rows, columns, at + 1) for at in range(len(plots))]
    if len(plots) == 1:
        panels[0].set_ylabel(labels[1])
    else:
        figure.supylabel(fitted(labels[1], height - 2))
    titles = fitted_names([plot.title for plot in plots], column_room(panels[0]), 2, "bold")
    for axes, plot, title in zip(panels, plots, titles, strict=True):
        plot.draw(axes)
        axes.grid(color=GREY, alpha=0.25, linewidth=0.5)
        axes.set_axisbelow(True)
        axes.set_title(title)
    for axes in panels[-columns:]:
        axes.set_xlabel(labels[0])
    if len(styles) > 1:
        samples = [Line2D([], [], **style.of_a_line) for style in styles.values()]
        add_legend(figure, samples, list(styles), sample_width=3.4)


def set_settings_axis(axes: Axes, settings: Sequence[float], is_log: bool | None = None) -> None:
    """Logarithmic where that spaces the settings more evenly, and then in base 2 if they are powers of two."""
    from matplotlib.ticker import FixedLocator, MaxNLocator, NullLocator

    # In characters. Fewer labels fit under a narrow panel.
    room = int(1.3 * room_across(axes.figure)) // axes.get_subplotspec().get_gridspec().ncols
    if is_log is None:
        is_log = settings[0] > 0 and _widest_gap([math.log(at) for at in settings]) < _widest_gap(settings) - 1e-9
    is_binary = is_log and 4 * sum(math.log2(at).is_integer() for at in settings) >= 3 * len(settings)
    if is_log:
        axes.set_xscale("log", base=2 if is_binary else 10)
    if is_binary:
        powers = range(math.floor(math.log2(settings[0])), math.ceil(math.log2(settings[-1])) + 1)
        ticks = [2.0**power for power in powers]
        step = math.ceil(len(ticks) * (max(len(_binary(at)) for at in ticks) + 2) / room)
        axes.xaxis.set_major_locator(FixedLocator(ticks[::step]))
        axes.xaxis.set_major_formatter(lambda at, _: _binary(at))
        axes.xaxis.set_minor_locator(NullLocator())
    elif is_log:
        _label_logarithms(axes.xaxis, room // 6)
    else:
        is_whole = all(float(at).is_integer() for at in settings)
        fits = (max(len(_decimal(at)) for at in settings) + 2) / room <= min(_gaps(settings), default=1)
        axes.xaxis.set_major_locator(
            FixedLocator(settings) if fits else MaxNLocator(room // 6, integer=is_whole, steps=[1, 2, 5, 10])
        )
        axes.xaxis.set_major_formatter(lambda at, _: _decimal(at))


def set_values_axis(axes: Axes, values: Sequence[float], is_log: bool | None = None) -> None:
    """Call it once all is drawn. Intervals may run off the panel, so that a wide one does not flatten the curves."""
    low, high = min(values), max(values)
    if is_log is None:
        # A few times too short for the clock are left off, so that they do not flatten all the others.
        positive = [value for value in values if value > 0]
        is_log = low >= 0 and len(positive) >= 0.8 * len(values) and high >= _WIDE_RANGE * min(positive)
        low = min(positive) if is_log else low
    if is_log:
        axes.set_yscale("log", nonpositive="mask")
        bottom, top = axes.get_ylim()
        axes.set_ylim(max(bottom, low / 4), min(top, high * 4))
        _label_logarithms(axes.yaxis, 9)
        return
    (bottom, top), reach = axes.get_ylim(), (high - low) or abs(high) or 1.0
    # From zero, unless that would squeeze the curves into the top half.
    bottom = 0 if 0 <= low <= high / 2 else max(bottom, low - 2 * reach, 0 if low >= 0 else -math.inf)
    axes.set_ylim(bottom, min(top, high + 2 * reach))
    axes.yaxis.set_major_formatter(lambda value, _: _decimal(value))


def _gaps(positions: Sequence[float]) -> list[float]:
    """As shares of the whole axis."""
    return [(right - left) / (positions[-1] - positions[0]) for left, right in pairwise(positions)]


def _widest_gap(positions: Sequence[float]) -> float:
    return max(_gaps(positions), default=1.0)


def _label_logarithms(axis: Axes, most: int) -> None:
    """Matplotlib's own labels for a logarithmic axis are TeX, which our charts do not parse."""
    from matplotlib.ticker import LogLocator, NullFormatter

    low, high = axis.get_view_interval()
    # A short axis has too few powers of ten to go by.
    is_short = 3 * math.log10(high / low) < most
    axis.set_major_locator(LogLocator(subs=(1, 2, 5)) if is_short else LogLocator(numticks=most + 1))
    axis.set_major_formatter(lambda value, _: _decimal(value))
    axis.set_minor_formatter(NullFormatter())


def _decimal(value: float) -> str:
    """As in 20k. A value that needs more digits than that keeps them."""
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if size <= abs(value) < 1e12 and (value / size * 10).is_integer():
            return numbers.plain(value / size, 6) + suffix
    return numbers.plain(round(value, 14), 8)


def _binary(power_of_two: float) -> str:
    """As in 64Ki."""
    for size, suffix in ((2**30, "Gi"), (2**20, "Mi"), (2**10, "Ki")):
        if power_of_two >= max(size, 2**14):
            return numbers.plain(power_of_two / size, 12) + suffix
    return numbers.plain(power_of_two, 6)
