"""A figure of panels with one legend, in the style of a printed paper. Curves and fitted lines both use it."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import cycle, pairwise
from typing import Any, NamedTuple, TypeVar

from howsure.report import numbers
from howsure.report.charts.canvas import BLUE, GREEN, GREY, INK, ORANGE, VERMILION, Axes, Chart
from howsure.report.names import short
from howsure.results.curves import Curve
from howsure.results.regression import FittedLine

Panel = TypeVar("Panel")

#: In one figure. More would not fit a page.
MOST_PANELS = 12
#: In one report, since each takes seconds to draw.
MOST_FIGURES = 8
#: Okabe and Ito's, less the yellow. The three lists differ in length, so no two of 50 systems look alike in grey.
_COLOURS = (ORANGE, BLUE, GREEN, VERMILION, "#cc79a7", "#56b4e9", INK)
_MARKERS = ("s", "o", "^", "D", "v", "P", "X", "*", "<", ">", "p")
_DASHES = ("-", (0, (5, 2)), (0, (1, 1.5)), (0, (6, 1.5, 1, 1.5)), (0, (3, 1, 1, 1, 1, 1)))
_WIDTH, _LEGEND_ROW, _LONGEST_NAME = 7.2, 0.2, 40
#: An axis of values is logarithmic if the largest is this many times the smallest.
_WIDE_RANGE = 50


class Style(NamedTuple):
    color: str
    marker: str
    linestyle: Any

    @property
    def of_a_line(self) -> dict[str, Any]:
        """Matplotlib's keywords. The markers are hollow, so that none hides another."""
        return self._asdict() | {"markersize": 5, "fillstyle": "none", "linewidth": 1.3}


class Plot(NamedTuple):
    title: str
    draw: Callable[[Axes], None]


def styles_of(lines: Sequence[Curve] | Sequence[FittedLine]) -> dict[str, Style]:
    """By system. Each is the same in every panel, and is told apart by marker and dashes as well as by colour."""
    # Without systems, a line is named after its measure.
    systems = list(dict.fromkeys(line.system for line in lines if line.system != line.measure))
    styles = {line.system: Style(BLUE, "o", "-") for line in lines}
    if len(systems) > 1:
        styles.update(zip(systems, map(Style, cycle(_COLOURS), cycle(_MARKERS), cycle(_DASHES)), strict=False))
    return styles


def in_figures(by_measure: Iterable[list[Panel]]) -> list[list[Panel]]:
    """Each measure's first figure comes before any second one, so that the last measure is drawn too."""
    parts = [(at, panels[at : at + MOST_PANELS]) for panels in by_measure for at in range(0, len(panels), MOST_PANELS)]
    return [part for _, part in sorted(parts, key=lambda entry: entry[0])]


def figure_of(name: str, alt: str, plots: Sequence[Plot], labels: tuple[str, str], styles: dict[str, Style]) -> Chart:
    """`labels` are those of the horizontal axis and the vertical one."""
    columns = 2 if len(plots) == 4 else min(len(plots), 3)
    rows = math.ceil(len(plots) / columns)
    # About 105 characters of the legend fit across the figure, and a sample of the line takes 9.
    across = max(105 // (min(max(map(len, styles)), _LONGEST_NAME) + 9), 1)
    legend = _LEGEND_ROW * math.ceil(len(styles) / across) if len(styles) > 1 else 0.0
    height = {1: 3.3, 2: 2.4, 3: 1.9}[columns] * rows + 0.4 + legend
    return Chart(name, alt, partial(_draw, plots, (rows, columns), labels, styles, across), (_WIDTH, height))


def _draw(
    plots: Sequence[Plot],
    grid: tuple[int, int],
    labels: tuple[str, str],
    styles: dict[str, Style],
    across: int,
    whole: Axes,
) -> None:
    from matplotlib.lines import Line2D

    figure, columns = whole.figure, grid[1]
    whole.remove()
    for at, plot in enumerate(plots):
        axes = figure.add_subplot(*grid, at + 1)
        plot.draw(axes)
        axes.grid(color=GREY, alpha=0.25, linewidth=0.5)
        axes.set_axisbelow(True)
        axes.tick_params(labelsize=9.5 - columns / 2)
        axes.set_title(short(plot.title, 78 // columns), fontsize=10.5 - columns / 2)
        if at + columns >= len(plots):
            axes.set_xlabel(short(labels[0], 90 // columns))
        if len(plots) == 1:
            axes.set_ylabel(labels[1])
    if len(plots) > 1:
        figure.supylabel(labels[1], fontsize=9.5)
    if len(styles) > 1:
        samples = [Line2D([], [], **style.of_a_line) for style in styles.values()]
        # A leading underscore would hide a name from the legend.
        names = [f" {short(name, _LONGEST_NAME)}" for name in styles]
        figure.legend(samples, names, loc="outside lower center", ncols=across, handlelength=3, handletextpad=0.3)


def set_settings_axis(axes: Axes, settings: Sequence[float], is_log: bool | None = None) -> None:
    """Logarithmic where that spaces the settings more evenly, and then in base 2 if they are powers of two."""
    from matplotlib.ticker import FixedLocator, MaxNLocator, NullLocator

    # Fewer labels fit under a narrow panel.
    room = 64 // axes.get_subplotspec().get_gridspec().ncols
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


def series_styles(names: Iterable[str]) -> dict[str, Style]:
    return dict(zip(names, map(Style, cycle(_COLOURS), cycle(_MARKERS), cycle(_DASHES)), strict=False))
