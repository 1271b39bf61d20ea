"""A cactus plot: how long each system needs to finish so many of its runs. Lower and further right is better."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

from howsure.caveats import TimedOut
from howsure.report.charts.canvas import GREY, Axes, Chart
from howsure.report.charts.panels import MOST_PANELS, Plot, Style, figure_of, series_styles, set_values_axis
from howsure.report.wording.words import group_label
from howsure.results import Finding, Finishes

#: More lines could not be told apart. Those that finished most are drawn.
_MOST_SYSTEMS = 12
_MARKERS_ON_A_LINE = 8


def cactus_chart(groups: Sequence[Sequence[Finding]]) -> Chart:
    """A panel for each group of findings."""
    first, shown = groups[0][0], groups[:MOST_PANELS]
    note, panels = first.caveat(TimedOut), list(map(_finishes, shown))
    assert note
    finished: Counter[str] = Counter()
    for panel in panels:
        finished.update({name: max(own.counts, default=0) for name, own in panel.items()})
    styles = series_styles([name for name, _ in finished.most_common(_MOST_SYSTEMS)])
    titles = [group_label(findings[0].group) or "Runs finished within a time" for findings in shown]
    plots = [
        Plot(title, partial(_draw, panel, styles, note.limit)) for title, panel in zip(titles, panels, strict=True)
    ]
    labels = "runs finished", f"time ({first.unit})" if first.unit else "time"
    return figure_of(
        "cactus", "A cactus plot: the time within which each number of runs finished.", plots, labels, styles
    )


def _finishes(findings: Sequence[Finding]) -> dict[str, Finishes]:
    """Each system's, as its fullest pair has them."""
    places = [(system, finding, at) for finding in findings for at, system in enumerate(finding.systems)]
    fullest = {system.name: (finding, at) for system, finding, at in sorted(places, key=lambda one: one[0].rows)}
    return {name: one.evidence.finishes(at) for name, (one, at) in fullest.items() if one.evidence.finishes}


def _draw(panel: Mapping[str, Finishes], styles: Mapping[str, Style], limit: float, axes: Axes) -> None:
    for name, style in styles.items():
        if name in panel:
            counts, times = panel[name]
            # From the end, so that the count which finished in all is marked.
            marked = list(range(len(counts) - 1, -1, -max(math.ceil(len(counts) / _MARKERS_ON_A_LINE), 1)))
            axes.plot(counts, times, markevery=marked, **style.of_a_line)
    axes.axhline(limit, color=GREY, linewidth=0.8)
    axes.annotate("timeout", (0.01, limit), xycoords=("axes fraction", "data"), va="top", color=GREY)
    set_values_axis(axes, [limit, *(time for own in panel.values() for time in own.times)])
    axes.set_xlim(left=0)
    axes.locator_params("x", integer=True)
