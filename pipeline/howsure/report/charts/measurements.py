"""Each system's measurements, beside its estimate and interval."""

import math
from functools import partial

from howsure import statistics
from howsure.report import numbers
from howsure.report.charts.canvas import GREY, INK, MOST_POINTS, SYSTEM_STYLES, Axes, Chart, axis_label, shown_values
from howsure.report.charts.layout import LINE, fitted_names, grow
from howsure.report.presenter import FindingPresenter
from howsure.report.wording.words import several
from howsure.results import System, Trace

#: In ems.
_NAME_ROOM = 10.5


def measurement_charts(presenter: FindingPresenter, suffix: str) -> list[Chart]:
    systems = presenter.finding.systems
    if any(system.value is None for system in systems) or (len(systems) < 2 and not _traces(presenter)):
        return []
    values = " and ".join(f"{system.name} at {presenter.scales.value(system.value)}" for system in systems)
    alt = f"The measurements, with the {presenter.quantity} of {values}."
    if len(systems) == 1:
        alt = f"The measurements, with the {presenter.quantity} at {presenter.scales.value(systems[0].value)}."
    return [Chart(f"data{suffix}", alt, partial(_draw, presenter))]


def _traces(presenter: FindingPresenter) -> tuple[Trace, ...]:
    """Zeros and ones are not worth drawing."""
    is_binary = statistics.named(presenter.finding.statistic).is_share and not presenter.analysis.cluster_by
    return () if is_binary else presenter.finding.evidence.systems


def _draw(presenter: FindingPresenter, axes: Axes) -> None:
    systems, traces, scale = presenter.finding.systems, _traces(presenter), presenter.scales.value
    is_paired = presenter.analysis.design == "paired" and len(traces) == 2
    if is_paired:
        _join_pairs(axes, traces, scale.factor)
    for at, system in enumerate(systems):
        colour, marker = SYSTEM_STYLES[at - len(systems)]
        if not traces:
            _draw_estimate(axes, system, at, scale.factor, colour)
            continue
        xs, ys = _points(traces[at], at, scale.factor, is_paired)
        axes.plot(xs, ys, marker, color=colour, markersize=4, alpha=0.65, markeredgewidth=0)
        # Beside the points, on the side away from the other system.
        offset = 0.28 if at == len(systems) - 1 else -0.28
        _draw_estimate(axes, system, at + offset, scale.factor, INK)
    axes.set_xlim(-0.55, len(systems) - 0.45)
    names = fitted_names([system.name for system in systems], _NAME_ROOM, 3)
    labels = [f"{name}\nn = {system.n:,}" for name, system in zip(names, systems, strict=True)]
    axes.set_xticks(range(len(systems)), labels)
    grow(axes.figure, LINE * max(name.count("\n") for name in names))
    if traces:
        _label_points(presenter, axes, traces)
    else:
        title = f"Each system's {presenter.confidence} interval"
        axes.set(ylabel=axis_label(presenter.quantity, scale), title=title)


def _join_pairs(axes: Axes, traces: tuple[Trace, ...], factor: float) -> None:
    pairs = list(zip(*(shown_values(trace, factor)[0] for trace in traces), strict=True))
    ys = [y for pair in pairs for y in (*pair, math.nan)]
    axes.plot([0, 1, math.nan] * len(pairs), ys, color=GREY, linewidth=0.6, alpha=0.55)


def _points(trace: Trace, x: int, factor: float, is_paired: bool) -> tuple[list[float], list[float]]:
    if is_paired:
        values = shown_values(trace, factor)[0]
        return [x] * len(values), values
    # Thinned evenly by rank, so that the extremes are among those drawn.
    ordered = sorted(trace.values, reverse=True)
    stride = math.ceil(len(ordered) / MOST_POINTS)
    values = [value * factor for value in (*ordered[:-1:stride], ordered[-1])]
    # The golden ratio spreads points evenly, and the same way every time.
    return [x + 0.3 * (index * 0.618034 % 1 - 0.5) for index in range(len(values))], values


def _draw_estimate(axes: Axes, system: System, x: float, factor: float, colour: str) -> None:
    if system.low is not None and system.high is not None:
        axes.plot([x, x], [system.low * factor, system.high * factor], color=colour, linewidth=1.8)
    axes.plot(x, (system.value or 0) * factor, "D", color=colour, markersize=5)


def _label_points(presenter: FindingPresenter, axes: Axes, traces: tuple[Trace, ...]) -> None:
    scale = presenter.scales.value
    series = [shown_values(trace, scale.factor) for trace in traces]
    everything = [value for values, _ in series for value in values]
    if 0 < 200 * min(everything) < max(everything):
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter(lambda value, _: numbers.plain(value))
    title = f"Means of {several(presenter.sampled)}" if presenter.analysis.cluster_by else "Measurements"
    if (step := max(step for _, step in series)) > 1:
        title += f" (1 in {step:,})"
    axes.set(ylabel=axis_label(presenter.quantity.partition(" ")[2], scale), title=title)
