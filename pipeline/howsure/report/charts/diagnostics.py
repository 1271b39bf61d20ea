"""Values in run order, and against the normal distribution."""

from functools import partial

from howsure import statistics
from howsure.report.charts.canvas import INK, MOST_POINTS, SYSTEM_STYLES, Axes, Chart, axis_label, shown_values
from howsure.report.names import short
from howsure.report.numbers import Scale
from howsure.report.presenter import FindingPresenter
from howsure.results import Trace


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


def _analysed(presenter: FindingPresenter) -> tuple[list[tuple[Trace, str, str]], Scale]:
    """What the method saw, each with a colour and a marker: the pairs' differences, or else each system's values."""
    evidence = presenter.finding.evidence
    if evidence.differences:
        return [(evidence.differences, *SYSTEM_STYLES[1])], presenter.scales.effect
    styles = SYSTEM_STYLES[-len(evidence.systems) :]
    traces = [(trace, *style) for trace, style in zip(evidence.systems, styles, strict=True)]
    return traces, presenter.scales.value


def _legend(axes: Axes, traces: list[tuple[Trace, str, str]]) -> None:
    if len(traces) > 1:
        axes.figure.legend(
            axes.lines[: len(traces)],
            [short(trace.name, 18) for trace, _, _ in traces],
            loc="outside lower center",
            ncols=2,
        )


def _draw_order(presenter: FindingPresenter, axes: Axes) -> None:
    traces, scale = _analysed(presenter)
    for trace, colour, marker in traces:
        values, step = shown_values(trace, scale.factor)
        axes.plot(
            range(1, len(values) * step + 1, step), values, marker=marker, color=colour, markersize=2.5, linewidth=0.6
        )
    what = "difference" if presenter.finding.evidence.differences else presenter.quantity.partition(" ")[2]
    axes.set(title="In run order", xlabel=presenter.sampled, ylabel=axis_label(short(what), scale))
    axes.locator_params(axis="x", nbins=5, integer=True)
    _legend(axes, traces)


def _draw_normal(presenter: FindingPresenter, axes: Axes) -> None:
    traces, scale = _analysed(presenter)
    ends = []
    for trace, colour, marker in traces:
        pairs = list(zip(trace.normal_quantiles(), sorted(trace.values), strict=True))
        # The tails are what the plot is for, so only the middle is thinned.
        if len(pairs) > MOST_POINTS:
            pairs = pairs[:40] + pairs[40:-40:8] + pairs[-40:]
        expected = [value * scale.factor for value, _ in pairs]
        observed = [value * scale.factor for _, value in pairs]
        axes.plot(expected, observed, marker, color=colour, markersize=3.5, markeredgewidth=0)
        ends += [expected[0], expected[-1]]
    axes.plot([min(ends), max(ends)], [min(ends), max(ends)], color=INK, linewidth=0.8, linestyle="--")
    axes.set(
        title="Normal quantile plot",
        xlabel=axis_label("expected if normal", scale),
        ylabel=axis_label("observed", scale),
    )
    axes.locator_params(axis="x", nbins=5)
    _legend(axes, traces)
