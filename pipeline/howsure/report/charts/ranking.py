"""A leaderboard: each system's rank with its interval or, where there are no intervals, its value."""

from collections.abc import Sequence
from functools import partial

from howsure.report.charts.canvas import BLUE, GREEN, GREY, PAPER, Axes, Chart
from howsure.report.charts.layout import name_rows
from howsure.report.escaping import one_line
from howsure.report.numbers import Scale
from howsure.results.ranking import RankedSystem, Ranking

MOST_DRAWN = 60
_SIZE = (6.4, 0.9)


def rank_chart(name: str, title: str, ranking: Ranking, confidence: str) -> Chart:
    drawn = ranking.systems[:MOST_DRAWN]
    alt = f"{title}: each system's rank with its {confidence} interval. The table gives the same numbers."
    return Chart(name, alt, partial(_draw_ranks, title, drawn, len(ranking.systems), confidence), _SIZE)


def value_chart(name: str, title: str, ranking: Ranking, scale: Scale) -> Chart:
    drawn = ranking.systems[:MOST_DRAWN]
    alt = f"{title}: each system's one value. The table gives the same numbers."
    return Chart(name, alt, partial(_draw_values, title, drawn, scale), _SIZE)


def _name_rows(title: str, drawn: Sequence[RankedSystem], axes: Axes) -> None:
    name_rows(axes, [system.name for system in drawn])
    axes.set_title(one_line(title))
    axes.spines["left"].set_visible(False)


def _draw_values(title: str, drawn: Sequence[RankedSystem], scale: Scale, axes: Axes) -> None:
    values = [system.value or 0.0 for system in drawn]
    colours = [GREEN if system.rank == 1 else BLUE for system in drawn]
    bars = axes.barh(range(len(drawn)), values, height=0.6, color=colours)
    axes.bar_label(bars, [scale(value) for value in values], padding=3)
    axes.margins(x=0.3)
    axes.set_xticks([])
    axes.spines["bottom"].set_visible(False)
    _name_rows(title, drawn, axes)


def _draw_ranks(title: str, drawn: Sequence[RankedSystem], count: int, confidence: str, axes: Axes) -> None:
    from matplotlib.ticker import MaxNLocator

    for row, system in enumerate(drawn):
        colour, marker = (GREEN, "o") if system.rank_low == 1 else (BLUE, "s")
        colour, fill, style = (GREY, PAPER, ":") if system.doubt else (colour, colour, "-")
        axes.plot([system.rank_low, system.rank_high], [row, row], color=colour, linewidth=2, linestyle=style)
        if system.rank:
            axes.plot(system.rank, row, marker, color=colour, markerfacecolor=fill, markersize=6)
    axes.axvline(1, color=GREY, linewidth=0.8, zorder=0)
    ticks = MaxNLocator(10, integer=True, steps=[1, 2, 5, 10]).tick_values(1, count)
    axes.set_xticks([1, *(tick for tick in ticks if 1 < tick <= count)])
    margin = 0.2 + count / 50
    axes.set_xlim(1 - margin, count + margin)
    axes.set_xlabel(f"rank, with its {confidence} interval;\na line that reaches 1 could be first")
    _name_rows(title, drawn, axes)
