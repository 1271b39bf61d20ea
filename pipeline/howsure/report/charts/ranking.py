"""Each system's rank, with its interval."""

from collections.abc import Sequence
from functools import partial

from howsure.report.charts.canvas import BLUE, GREEN, GREY, PAPER, Axes, Chart
from howsure.report.names import short
from howsure.results.ranking import RankedSystem, Ranking

MOST_DRAWN, _LONGEST_LABEL = 60, 36


def rank_chart(name: str, title: str, ranking: Ranking, confidence: str) -> Chart:
    drawn = ranking.systems[:MOST_DRAWN]
    alt = f"{title}: each system's rank with its {confidence} interval. The table gives the same numbers."
    width = 5.4 + 0.07 * min(max(len(system.name) for system in drawn), _LONGEST_LABEL)
    draw = partial(_draw, title, drawn, len(ranking.systems), confidence)
    return Chart(name, alt, draw, (width, 1.4 + 0.19 * len(drawn)))


def _draw(title: str, drawn: Sequence[RankedSystem], count: int, confidence: str, axes: Axes) -> None:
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
    axes.set_yticks(range(len(drawn)), [short(system.name, _LONGEST_LABEL) for system in drawn])
    margin = 0.2 + count / 50
    axes.set(xlim=(1 - margin, count + margin), ylim=(len(drawn) - 0.4, -0.6), title=short(title, 52))
    axes.set_xlabel(f"rank, with its {confidence} interval; a line that reaches 1 could be first")
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
