"""Values in run order, and against the normal distribution."""

from typing import Any

from howsure.report.charts.axes import MOST_POINTS, SYSTEM_STYLES, axis_label, shown_values
from howsure.report.charts.canvas import INK, short
from howsure.report.numbers import Scale
from howsure.report.wording.voice import Voice
from howsure.results import Trace


def _analysed(voice: Voice) -> tuple[list[tuple[Trace, str, str]], Scale]:
    evidence = voice.finding.evidence
    if evidence.differences:
        return [(evidence.differences, *SYSTEM_STYLES[1])], voice.numbers.effect
    return [
        (trace, *SYSTEM_STYLES[at - len(evidence.systems)]) for at, trace in enumerate(evidence.systems)
    ], voice.numbers.value


def _legend(axes: Any, traces: list[tuple[Trace, str, str]]) -> None:
    if len(traces) > 1:
        axes.figure.legend(
            axes.lines[: len(traces)],
            [short(trace.name, 18) for trace, _, _ in traces],
            loc="outside lower center",
            ncols=2,
        )


def draw_order(voice: Voice, axes: Any) -> None:
    traces, scale = _analysed(voice)
    for trace, colour, marker in traces:
        values, step = shown_values(trace, scale.factor)
        axes.plot(
            range(1, len(values) * step + 1, step), values, marker=marker, color=colour, markersize=2.5, linewidth=0.6
        )
    what = "difference" if voice.finding.evidence.differences else voice.quantity.partition(" ")[2]
    axes.set(title="In run order", xlabel=voice.noun, ylabel=axis_label(short(what), scale))
    axes.locator_params(axis="x", nbins=5, integer=True)
    _legend(axes, traces)


def draw_normal(voice: Voice, axes: Any) -> None:
    traces, scale = _analysed(voice)
    ends = []
    for trace, colour, marker in traces:
        pairs = list(zip(trace.normal_quantiles(), sorted(trace.values), strict=True))
        # The tails are what the plot is for, so only the middle is thinned.
        pairs = pairs if len(pairs) <= MOST_POINTS else pairs[:40] + pairs[40:-40:8] + pairs[-40:]
        axes.plot(
            *([value * scale.factor for value in axis] for axis in zip(*pairs, strict=True)),
            marker,
            color=colour,
            markersize=3.5,
            markeredgewidth=0,
        )
        ends += [pairs[0][0] * scale.factor, pairs[-1][0] * scale.factor]
    axes.plot([min(ends), max(ends)], [min(ends), max(ends)], color=INK, linewidth=0.8, linestyle="--")
    axes.set(
        title="Normal quantile plot",
        xlabel=axis_label("expected if normal", scale),
        ylabel=axis_label("observed", scale),
    )
    axes.locator_params(axis="x", nbins=5)
    _legend(axes, traces)
