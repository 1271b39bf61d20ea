"""A factorial experiment's effect and interaction plots."""

import math
from functools import partial

from howsure.report.charts.canvas import BLUE, GREY, PANEL, PAPER, Axes, Chart, axis_label
from howsure.report.charts.layout import add_legend, name_columns, name_rows
from howsure.report.charts.panels import series_styles
from howsure.report.escaping import one_line
from howsure.report.wording.factorial import largest_first, measure_name, other_shares, share, value_scale
from howsure.results.factorial import FactorialModel, ModelTerm

MOST_BARS, MOST_FACTORS, MOST_INTERACTIONS, MOST_LINES, MOST_TICKS = 12, 6, 4, 12, 12


def model_charts(model: FactorialModel, suffix: str) -> list[Chart]:
    """`suffix` ends each one's name."""
    ranked = largest_first(model.terms)
    factors = [term for term in ranked if len(term.factors) == 1 and term.means][:MOST_FACTORS]
    pairs = [term for term in ranked if len(term.factors) == 2]
    pairs = [term for term in pairs if term.matters][:MOST_INTERACTIONS] or pairs[:1]
    shares = Chart(
        f"shares{suffix}", "Each term's share of the variation.", partial(_draw_shares, model), (PANEL[0], 0.6)
    )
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
    axes.bar_label(drawn, list(map(share, sizes)), padding=3)
    name_rows(axes, names)
    axes.set(title="Share of the variation", xticks=[], xlim=(0, 1.2 * max(sizes) or 1))
    axes.spines["bottom"].set_visible(False)


def _draw_means(model: FactorialModel, term: ModelTerm, axes: Axes) -> None:
    """The factor with more levels runs along the axis, and the other gets a line for each of its own."""
    across, *others = sorted(term.factors, key=lambda factor: -len(model.levels[factor]))
    levels, scale = model.levels[across], value_scale(model)
    lines: dict[str, dict[int, float]] = {}
    for mean in term.means:
        own = dict(zip(term.factors, mean.levels, strict=True))
        line = lines.setdefault(own[others[0]] if others else "", {})
        line[levels.index(own[across])] = mean.value * scale.factor
    styles = series_styles(list(lines)[:MOST_LINES])
    for name, style in styles.items():
        # Dots say that the term could be noise, so only the markers tell these lines apart.
        dashes = {"linestyle": "-" if term.matters else ":"}
        axes.plot(list(lines[name]), list(lines[name].values()), **style.of_a_line | dashes)
    ticks = range(0, len(levels), math.ceil(len(levels) / MOST_TICKS))
    name_columns(axes, ticks, [levels[at] for at in ticks])
    axes.set(xlim=(-0.5, len(levels) - 0.5), xlabel=one_line(across), title=one_line(" and ".join(term.factors)))
    _share_vertical_axis(model, scale.factor, axes)
    axes.set_ylabel(axis_label(measure_name(model), scale))
    if others:
        add_legend(axes.figure, axes.get_lines(), list(styles), sample_width=2, title=others[0])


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
