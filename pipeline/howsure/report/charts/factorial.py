"""A factorial experiment's effect and interaction plots."""

import math
from functools import partial
from itertools import cycle

from howsure.report.charts.canvas import BLUE, GREEN, GREY, INK, ORANGE, PAPER, VERMILION, Axes, Chart, axis_label
from howsure.report.names import short
from howsure.report.wording.factorial import largest_first, measure_name, other_shares, share, value_scale
from howsure.results.factorial import FactorialModel, ModelTerm

MOST_BARS, MOST_FACTORS, MOST_INTERACTIONS, MOST_LINES, MOST_TICKS = 12, 6, 4, 6, 8
_STYLES = ((BLUE, "o"), (ORANGE, "s"), (GREEN, "^"), (VERMILION, "D"), (GREY, "v"), (INK, "P"))


def model_charts(model: FactorialModel, suffix: str) -> list[Chart]:
    """`suffix` ends each one's name."""
    ranked = largest_first(model.terms)
    factors = [term for term in ranked if len(term.factors) == 1 and term.means][:MOST_FACTORS]
    pairs = [term for term in ranked if len(term.factors) == 2]
    pairs = [term for term in pairs if term.matters][:MOST_INTERACTIONS] or pairs[:1]
    shares = Chart(f"shares{suffix}", "Each term's share of the variation.", partial(_draw_shares, model))
    charts = [shares]
    for number, term in enumerate([*factors, *pairs], 1):
        alt = f"The mean {measure_name(model)} at each level of {' and '.join(term.factors)}."
        charts.append(Chart(f"term-{number}{suffix}", alt, partial(_draw_means, model, term)))
    return charts


def _draw_shares(model: FactorialModel, axes: Axes) -> None:
    bars = [(term.name, term.share, BLUE if term.matters else PAPER) for term in largest_first(model.terms)[:MOST_BARS]]
    bars += [(name, size, GREY) for name, size in other_shares(model)]
    names, sizes, colours = zip(*bars, strict=True)
    drawn = axes.barh(range(len(bars)), sizes, color=colours, edgecolor=GREY, linewidth=0.6)
    axes.bar_label(drawn, list(map(share, sizes)), padding=3, fontsize=8.5)
    axes.set_yticks(range(len(bars)), [short(name, 26) for name in names])
    axes.set(title="Share of the variation", xticks=[], xlim=(0, 1.2 * max(sizes) or 1))
    axes.spines["bottom"].set_visible(False)
    axes.invert_yaxis()


def _draw_means(model: FactorialModel, term: ModelTerm, axes: Axes) -> None:
    """The factor with more levels runs along the axis, and the other gets a line for each of its own."""
    across, *others = sorted(term.factors, key=lambda factor: -len(model.levels[factor]))
    levels, scale = model.levels[across], value_scale(model)
    lines: dict[str, dict[int, float]] = {}
    for mean in term.means:
        own = dict(zip(term.factors, mean.levels, strict=True))
        line = lines.setdefault(own[others[0]] if others else "", {})
        line[levels.index(own[across])] = mean.value * scale.factor
    for (name, line), (colour, marker) in zip(list(lines.items())[:MOST_LINES], cycle(_STYLES)):
        style = "-" if term.matters else ":"
        axes.plot(list(line), list(line.values()), color=colour, marker=marker, linestyle=style, label=short(name, 14))
    ticks = range(0, len(levels), math.ceil(len(levels) / MOST_TICKS))
    # The labels share about 40 characters.
    room = max(40 // len(ticks), 6)
    axes.set_xticks(ticks, [short(levels[at], room) for at in ticks])
    axes.set(xlim=(-0.3, len(levels) - 0.7), xlabel=short(across, 40), title=short(" and ".join(term.factors), 40))
    _share_vertical_axis(model, scale.factor, axes)
    axes.set_ylabel(axis_label(short(measure_name(model), 16), scale))
    if others:
        handles = axes.get_lines()
        names = [line.get_label() for line in handles]
        axes.legend(handles, names, title=short(others[0], 14), loc="center left", bbox_to_anchor=(1, 0.5))


def _share_vertical_axis(model: FactorialModel, factor: float, axes: Axes) -> None:
    """One range for all of a model's plots, so that a small effect looks small."""
    from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

    values = [mean.value * factor for term in model.terms for mean in term.means]
    low, high = min(values), max(values)
    if model.scale == "log" and high > 3 * low:
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axes.yaxis.set_minor_formatter(NullFormatter())
    axes.update_datalim([(0, low), (0, high)])
    axes.autoscale(axis="y")
