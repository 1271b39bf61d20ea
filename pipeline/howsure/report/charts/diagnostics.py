"""Values in run order, and against the normal distribution."""

from functools import partial
from typing import Any

from howsure import statistics
from howsure.report.charts.canvas import INK, MOST_POINTS, SYSTEM_STYLES, Axes, Chart, axis_label, shown_values
from howsure.report.charts.layout import add_legend
from howsure.report.numbers import Scale
from howsure.report.presenter import FindingPresenter
from howsure.results import Trace

#: Small marks all look alike in grey, so the baseline's are hollow too.
_BASELINE, _CANDIDATE = (
    {"color": colour, "marker": marker, "fillstyle": fill, "markeredgewidth": 0.8}
    for (colour, marker), fill in zip(SYSTEM_STYLES, ("none", "full"), strict=True)
)
_Styled = list[tuple[Trace, dict[str, Any]]]


def diagnostic_charts(presenter: FindingPresenter, suffix: str) -> list[Chart]:
    finding = presenter.finding
    if not finding.evidence.systems or statistics.named(finding.statistic).is_share or finding.count < 3:
        return []
    order = "The values in the order of the file, where drift shows as a slope or as steps."
    normal = "A normal quantile plot: normal values follow the dashed line."
    return [
        Chart(f"order{suffix}", order, partial(_draw_order, presenter)),
        Chart(f"normal{suffix}", normal, partial(_draw_normal, presenter)),
    ]


def _analysed(presenter: FindingPresenter) -> tuple[_Styled, Scale]:
    """What the method saw, each with its style: the pairs' differences, or else each system's values."""
    evidence = presenter.finding.evidence
    if evidence.differences:
        return [(evidence.differences, _CANDIDATE)], presenter.scales.effect
    styles = (_BASELINE, _CANDIDATE)[-len(evidence.systems) :]
    return list(zip(evidence.systems, styles, strict=True)), presenter.scales.value


def _legend(axes: Axes, traces: _Styled) -> None:
    if len(traces) > 1:
        add_legend(axes.figure, axes.lines[: len(traces)], [trace.name for trace, _ in traces], sample_width=2)


def _draw_order(presenter: FindingPresenter, axes: Axes) -> None:
    traces, scale = _analysed(presenter)
    for trace, style in traces:
        values, step = shown_values(trace, scale.factor)
        axes.plot(range(1, len(values) * step + 1, step), values, markersize=2.8, linewidth=0.5, **style)
    what = "difference" if presenter.finding.evidence.differences else presenter.quantity.partition(" ")[2]
    axes.set(title="In run order", xlabel=presenter.sampled, ylabel=axis_label(what, scale))
    axes.locator_params(axis="x", nbins=5, integer=True)
    _legend(axes, traces)


def _draw_normal(presenter: FindingPresenter, axes: Axes) -> None:
    traces, scale = _analysed(presenter)
    ends = []
    for trace, style in traces:
        pairs = list(zip(trace.normal_quantiles(), sorted(trace.values), strict=True))
        # The tails are what the plot is for, so only the middle is thinned.
        if len(pairs) > MOST_POINTS:
            pairs = pairs[:40] + pairs[40:-40:8] + pairs[-40:]
        expected = [value * scale.factor for value, _ in pairs]
        observed = [value * scale.factor for _, value in pairs]
        axes.plot(expected, observed, linestyle="none", markersize=3, **style)
        ends += [expected[0], expected[-1]]
    axes.plot([min(ends), max(ends)], [min(ends), max(ends)], color=INK, linewidth=0.8, linestyle="--")
    axes.set(
        title="Normal quantile plot",
        xlabel=axis_label("expected if normal", scale),
        ylabel=axis_label("observed", scale),
    )
    axes.locator_params(axis="x", nbins=5)
    _legend(axes, traces)
